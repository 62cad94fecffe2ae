"""The start of a conversation, and the start and end of each turn.

A turn is audited against a checkpoint from its own start, so what the user edits between turns isn't blamed. A turn
that is interrupted has no end, and the next one keeps its checkpoint.
"""

from pathlib import Path

from sidecar.hooks import wording
from sidecar.hooks.events import Event, Reply
from sidecar.model.query import BINDING
from sidecar.model.results import Match
from sidecar.relevance import audit, surfaces
from sidecar.service.agents.conversation import Conversation
from sidecar.workspace.project import Project

BRIEF_DECISIONS = 8


def _checkpoint(conversation: Conversation, project: Project) -> Path:
    return conversation.file("checkpoint", str(project.root))


def on_start(projects: list[Project], conversation: Conversation, event: Event) -> Reply:
    conversation.prune_others()
    if event.source == "resume":
        conversation.forget("turn")
    elif event.source in ("compact", "clear"):  # the agent has lost what it was told
        conversation.forget("told")
    for project in projects:
        if not _checkpoint(conversation, project).exists():
            audit.take_checkpoint(project, _checkpoint(conversation, project))
    briefs = [
        wording.brief(project.name, count, surfaces.foremost(project, BRIEF_DECISIONS))
        for project in projects
        if (count := project.snapshot().count(BINDING))
    ]
    problems = [problem for project in projects for problem in project.snapshot().problems]
    return Reply(context="\n\n".join(briefs[:2]), notice=wording.unreadable(problems))


def on_prompt(projects: list[Project], conversation: Conversation, event: Event) -> Reply:
    if conversation.first("turn"):
        conversation.forget("audited")
        for project in projects:
            audit.take_checkpoint(project, _checkpoint(conversation, project))
    if event.from_cursor or not projects[0].snapshot().count():  # Cursor takes no context here
        return Reply()

    from sidecar.service.agents import context

    def is_news(match: Match) -> bool:
        """That something was rejected is worth saying even of a decision that has come up before."""
        key = match.node.change_id
        return conversation.first("told", key) | (bool(match.reason) and conversation.first("told", key, match.reason))

    return Reply(context=wording.relevant(list(filter(is_news, context.worth_volunteering(projects[0], event.prompt)))))


def on_stop(projects: list[Project], conversation: Conversation, event: Event) -> Reply:
    """It objects once a turn at most. What is still wrong after that goes to the user."""
    if event.status != "completed":
        return Reply()
    may_object = not event.stop_hook_active and not event.loop_count
    remaining, orphans = [], []
    for project in filter(surfaces.is_audited, projects):
        found = audit.since(project, _checkpoint(conversation, project))
        if not found:
            audit.take_checkpoint(project, _checkpoint(conversation, project))
            continue
        blocking = found.blocking
        due = surfaces.governing(project, "stop", found.paths)
        subjects = {(finding.id, finding.path) for finding in blocking} | {(node.id, "") for node in due}
        if may_object and [subject for subject in subjects if conversation.first("audited", *subject)]:
            return Reply(objection=wording.audit(project.snapshot(), blocking, due))
        remaining += blocking
        orphans += [text for text in audit.orphaned(project, found.paths) if conversation.first("orphaned", text)]
    conversation.forget("turn")
    loosened = [name for project in projects for name in audit.loosened(project, _checkpoint(conversation, project))]
    return Reply(notice=wording.left_standing(remaining, orphans, loosened))


HANDLERS = {"sessionstart": on_start, "userpromptsubmit": on_prompt, "beforesubmitprompt": on_prompt, "stop": on_stop}
