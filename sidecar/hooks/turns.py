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
from sidecar.service import Snapshot
from sidecar.service.agents.conversation import Conversation

BRIEF_DECISIONS = 8


def _checkpoint(conversation: Conversation, snapshot: Snapshot) -> Path:
    return conversation.file("checkpoint", str(snapshot.project.root))


def on_start(snapshots: list[Snapshot], conversation: Conversation, event: Event) -> Reply:
    conversation.prune_others()
    if event.source == "resume":
        conversation.forget("turn")
    elif event.source in ("compact", "clear"):  # the agent has lost what it was told
        conversation.forget("told")
    for snapshot in snapshots:
        if not _checkpoint(conversation, snapshot).exists():
            audit.take_checkpoint(snapshot, _checkpoint(conversation, snapshot))
    briefs = [
        wording.brief(snapshot.project.name, count, surfaces.foremost(snapshot, BRIEF_DECISIONS))
        for snapshot in snapshots
        if (count := snapshot.count(BINDING))
    ]
    problems = [problem for snapshot in snapshots for problem in snapshot.problems]
    return Reply(context="\n\n".join(briefs[:2]), notice=wording.unreadable(problems))


def on_prompt(snapshots: list[Snapshot], conversation: Conversation, event: Event) -> Reply:
    if conversation.first("turn"):
        conversation.forget("audited")
        for snapshot in snapshots:
            audit.take_checkpoint(snapshot, _checkpoint(conversation, snapshot))
    if event.from_cursor or not snapshots[0].count():  # Cursor takes no context here
        return Reply()

    from sidecar.service.agents import context

    def is_news(match: Match) -> bool:
        """That something was rejected is worth saying even of a decision that has come up before."""
        key = match.node.change_id
        return conversation.first("told", key) | (bool(match.reason) and conversation.first("told", key, match.reason))

    return Reply(
        context=wording.relevant(list(filter(is_news, context.worth_volunteering(snapshots[0], event.prompt))))
    )


def on_stop(snapshots: list[Snapshot], conversation: Conversation, event: Event) -> Reply:
    """It objects once a turn at most. What is still wrong after that goes to the user."""
    if event.status != "completed":
        return Reply()
    may_object = not event.stop_hook_active and not event.loop_count
    remaining, orphans = [], []
    for snapshot in filter(surfaces.is_audited, snapshots):
        found = audit.since(snapshot, _checkpoint(conversation, snapshot))
        if not found:
            audit.take_checkpoint(snapshot, _checkpoint(conversation, snapshot))
            continue
        blocking = found.blocking
        due = surfaces.governing(snapshot, "stop", found.paths)
        subjects = {(finding.id, finding.path) for finding in blocking} | {(node.id, "") for node in due}
        if may_object and [subject for subject in subjects if conversation.first("audited", *subject)]:
            return Reply(objection=wording.audit(snapshot, blocking, due))
        remaining += blocking
        orphans += [text for text in audit.orphaned(snapshot, found.paths) if conversation.first("orphaned", text)]
    conversation.forget("turn")
    loosened = [
        name for snapshot in snapshots for name in audit.loosened(snapshot, _checkpoint(conversation, snapshot))
    ]
    return Reply(notice=wording.left_standing(remaining, orphans, loosened))


HANDLERS = {"sessionstart": on_start, "userpromptsubmit": on_prompt, "beforesubmitprompt": on_prompt, "stop": on_stop}
