"""What a call that changes decisions would weaken. Nothing is written."""

import glob
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from sidecar.disk import settings
from sidecar.disk.settings import Policy
from sidecar.formats.config import POLICIES
from sidecar.model.decision_calls import DecisionCall
from sidecar.model.errors import InvalidError, NotFoundError, RefusedError
from sidecar.model.file_changes import Edit
from sidecar.model.records import Node
from sidecar.model.weakening import Weakening
from sidecar.relevance import surfaces
from sidecar.relevance.rules import tree_of
from sidecar.relevance.weakening import sides
from sidecar.service.agents import guard
from sidecar.service.agents.conversation import Conversation
from sidecar.workspace.sidecar import Sidecar
from sidecar.workspace.snapshot import Snapshot

_NEW = "The new decision"


def judge(conversation: Conversation, folder: Path, calls: Sequence[DecisionCall]) -> tuple[list[Weakening], Policy]:
    """A call that will be refused anyway weakens nothing."""
    project, found = Sidecar(conversation.home, folder).project(), list[Weakening]()
    for call in calls:
        with suppress(InvalidError, NotFoundError, RefusedError):
            if (here := folder / os.path.expanduser(call.folder)).is_dir():
                project = Sidecar(conversation.home, here).project(call.project)
                found += _weakened(project.snapshot(), call, here, conversation)
    return found, guard.policy(project)


def _weakened(snapshot: Snapshot, call: DecisionCall, here: Path, conversation: Conversation) -> list[Weakening]:
    if call.verb == "set weakening":
        return _lowered(settings.load(conversation.home).weakening, call.words[0])
    if not surfaces.denying(snapshot):
        return []
    if call.verb == "baseline":
        from sidecar.service import baseline

        old, fresh, _ = baseline.unrecorded(snapshot.project, call.words)
        written = {path: Edit(None, text) for path, text in old.additions(fresh).items()}
        return guard.of_edits(snapshot, written, conversation=conversation)
    if call.verb == "remove files":
        return guard.of_edits(snapshot, _removed(snapshot, here, call.words), conversation=conversation)
    after = _after(snapshot, call)
    deleted = [(node.path, "") for key, node in snapshot.files.nodes.items() if key not in after and not node.is_adr]
    return guard.leading_to(snapshot, after, tree_of(snapshot.project), deleted, conversation)


def _lowered(old: Policy, new: str) -> list[Weakening]:
    if new not in POLICIES[: POLICIES.index(old)]:
        return []
    message = "Your own setting would ask less of an agent that weakens a check, in every project."
    before, after = f"weakening: {old}", f"weakening: {new}"
    return [Weakening("config", "demoted", "", message, title="Settings", before=before, after=after)]


def _removed(snapshot: Snapshot, here: Path, words: Sequence[str]) -> dict[str, Edit]:
    tree, project = tree_of(snapshot.project), snapshot.project
    named = [project.relative(str(here / path)) for word in words for path in glob.glob(word, root_dir=here)]
    paths = project.checkout.files(*named) if named and project.checkout else []
    return {path: Edit(tree.text(path), None) for path in paths if tree.is_file(path)}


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
