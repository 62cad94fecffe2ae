"""An intent is a piece of work: a goal that decisions point to, with the decisions that bear on its start and end."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from sidecar.model.errors import InvalidError
from sidecar.model.query import Query
from sidecar.model.records import Caller, Node, Value
from sidecar.model.results import Match
from sidecar.relevance import audit, checkpoints, surfaces
from sidecar.service import drafts
from sidecar.service.agents import context, review
from sidecar.service.agents.conversation import Conversation
from sidecar.workspace.project import Project
from sidecar.workspace.retries import call_digest, retried
from sidecar.workspace.snapshot import Snapshot
from sidecar.workspace.story import IMPLIED_COMMIT
from sidecar.workspace.writing import new_change_id, writing

_RELATED = 5
_EARLY = {"intent-create", "pre-edit"}


class Started(Value, frozen=True):
    intent: Node
    shaping: context.Context
    related: Sequence[Node]
    """Decisions that match the work, and ask for no particular moment."""
    retry: bool


class Completed(Value, frozen=True):
    intent: Node
    review: review.Review
    has_checkout: bool


def _checkpoint(project: Project, intent: Node) -> Path:
    return Conversation(project.sidecar.home, intent.change_id).file("intent", str(project.root))


def create(project: Project, caller: Caller, title: str, description: str = "", files: Sequence[str] = ()) -> Started:
    draft = Node(
        change_id=new_change_id(),
        node_type="goal",
        title=title,
        description=description,
        files=drafts.anchors(project, tuple(files)),
        source="agent",
        extra={IMPLIED_COMMIT: True},
    )
    call = call_digest(caller, draft, "intent")
    snapshot = project.snapshot()
    shaping, related = _shaping(snapshot, draft)  # before the write, so that a refusal leaves no intent behind
    with writing(project, caller) as change:
        earlier = retried(change.project, call)
        intent = earlier or change.create(draft, call=call)
    if not earlier:
        Conversation(project.sidecar.home, intent.change_id).prune_others()
        if checkpoint := checkpoints.take(snapshot):
            checkpoint.save(_checkpoint(project, intent))
    return Started(intent, shaping, related, retry=bool(earlier))


def _shaping(snapshot: Snapshot, intent: Node) -> tuple[context.Context, list[Node]]:
    """Those that match the work come first. One of no particular surface is only pointed to."""
    paths = [file.partition("::")[0].lstrip("/") for file in intent.files if not file.startswith("!")]
    found = context.gather(snapshot, f"{intent.title}\n{intent.description}", paths[: context.MOST_FILES])
    shaping = [one for one in found.matches if one.signal == "rejected" or _EARLY.intersection(surfaces.of(one.node))]
    standing = [
        Match(node, reason="it applies to any work here")
        for node in surfaces.standing(snapshot)
        if not paths or surfaces.governs(snapshot.project, node, paths)
    ]
    others = [one.node for one in found.matches if one not in shaping and not one.node.surface]
    return replace(found, matches=[*shaping, *standing]), others[:_RELATED]


def complete(
    project: Project, caller: Caller, reference: str, files: Sequence[str] = (), abandoned: bool = False
) -> Completed:
    """Say what to review, and close the intent unless its changes break a decision. It may be called again."""
    snapshot = project.snapshot()
    intent = snapshot.get(reference)
    if intent.node_type != "goal":
        raise InvalidError(f"{intent.id} is a {intent.node_type}. Give the intentId that create_intent returned.")
    named = [context.file_path(project, file) for file in files]
    checkpoint = checkpoints.load(_checkpoint(project, intent)) if project.checkout else None
    work = audit.since(snapshot, checkpoint) if checkpoint else _without_checkpoint(snapshot, intent)
    status = "abandoned" if abandoned else "completed"
    if intent.status != status and (abandoned or not work.blocking):
        with writing(project, caller) as change:
            intent = change.update(replace(change.snapshot.get(intent.change_id), status=status), status)
    decisions = snapshot.nodes(Query(node_type="decision", intent_id=intent.change_id))
    paths = [*work.paths, *named]
    due = surfaces.governing(snapshot, "stop", paths) if paths else surfaces.unanchored(snapshot, "stop")
    return Completed(intent, review.of(snapshot, decisions, due, work), bool(project.checkout))


def _without_checkpoint(snapshot: Snapshot, intent: Node) -> audit.Audit:
    """The intent was made in another checkout, or long ago. Its commit is the next best start."""
    if not snapshot.project.checkout:
        return audit.Audit((), ())
    known = intent.commit and snapshot.project.checkout.commit_named(intent.commit)
    return audit.against(snapshot, known or "HEAD")
