"""Undoing what history shows."""

from msgspec.structs import replace

from sidecar.model.errors import NotFoundError, RefusedError
from sidecar.model.records import Caller, Node
from sidecar.service.decisions import retire_replaced
from sidecar.service.history import differences, ever_named
from sidecar.workspace import helpers
from sidecar.workspace.project import Project
from sidecar.workspace.writing import Change, writing


def restore(project: Project, caller: Caller, reference: str, revision: int | None = None) -> Node:
    """Bring back a node that is gone, or undo its last edit, or return it to a given revision."""
    owner, node = ever_named(project, reference)
    with writing(owner, caller) as change:
        present = change.snapshot.by_key(node.change_id)
        past = [
            (found.seq, found.record)
            for found in change.snapshot.stored.history(key=node.change_id)
            if isinstance(found.record, Node) and not found.record.deleted_at and (revision or not found.lost)
        ]
        if revision:
            wanted = [old for seq, old in past if seq == revision]
            if not wanted:
                raise NotFoundError(f"{node.id} has no revision {revision}. See `decide history {node.id}`.")
        else:
            wanted = [old for _, old in past if not present or differences(old, present).keys() - {"path", "id"}]
        if not wanted:
            raise RefusedError(f"{node.id} has no earlier state to restore.")
        restored = change.update(replace(wanted[0], id=node.id, path=node.path), "restored")
        if present:
            helpers.follow(change, present, restored)
            _reinstate_replaced(change, present, restored)
        retire_replaced(change, restored)
        return restored


def _reinstate_replaced(change: Change, undone: Node, restored: Node) -> None:
    """What only the undone state superseded gets back the status that it had."""
    for old in change.snapshot.by_keys(set(undone.supersedes) - set(restored.supersedes)).values():
        if old.status == "superseded" and change.snapshot.successors(old) == [undone]:
            states = (found.record for found in change.snapshot.stored.history(key=old.change_id) if not found.lost)
            statuses = (state.status for state in states if isinstance(state, Node) and state.status != "superseded")
            if status := next(statuses, ""):
                change.update(replace(old, status=status), "restored")
