"""What a call that changes decisions would weaken. Nothing is written."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from sidecar.disk.settings import Policy
from sidecar.model.decision_calls import DecisionCall
from sidecar.model.errors import InvalidError, NotFoundError
from sidecar.model.records import Node
from sidecar.model.weakening import Weakening
from sidecar.relevance import surfaces
from sidecar.relevance.rules import Rules
from sidecar.relevance.weakening import sides
from sidecar.service.agents import guard
from sidecar.service.agents.conversation import Conversation
from sidecar.workspace.sidecar import Sidecar
from sidecar.workspace.snapshot import Snapshot

_NEW = "The new decision"


def judge(conversation: Conversation, folder: Path, calls: Sequence[DecisionCall]) -> tuple[list[Weakening], Policy]:
    """A call that will be refused anyway weakens nothing."""
    sidecar, found = Sidecar(conversation.home, folder), list[Weakening]()
    project = sidecar.project()
    for call in calls:
        with suppress(InvalidError, NotFoundError):
            project = sidecar.project(call.project)
            if surfaces.denying(snapshot := project.snapshot()):
                found += guard.leading_to(snapshot, _after(snapshot, call), Rules(snapshot).tree(), (), conversation)
    return found, guard.policy(project)


def _after(snapshot: Snapshot, call: DecisionCall) -> dict[str, Node]:
    nodes = {node.key: replace(node, path="") for node in sides.unfiled(snapshot)} | snapshot.files.nodes
    if call.verb == "delete":
        nodes.pop(snapshot.get(call.id).key, None)
        return sides.with_lineage(nodes)
    from sidecar.service.arguments import DecisionFields
    from sidecar.service.drafts import with_fields

    fields = DecisionFields.parse(call.fields)
    if call.verb == "add":
        status = "abandoned" if fields.kind == "abandoned" else "active"
        old = Node(change_id=_NEW, id=_NEW.lower(), title="", status=status, path="" if fields.private else _NEW)
    else:
        old = nodes.get((shown := snapshot.get(call.id)).key, shown)
    return sides.with_lineage(nodes | {old.key: with_fields(snapshot, old, fields)})
