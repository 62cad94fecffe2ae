"""Undoing what history shows."""

from msgspec.structs import replace

from sidecar.formats.config import GRAPH
from sidecar.model import handles
from sidecar.model.edits import differences
from sidecar.model.errors import NotFoundError, RefusedError
from sidecar.model.records import READ_FROM_FILE, Caller, Node
from sidecar.service.history import ever_named
from sidecar.sharing import following
from sidecar.workspace.project import Project
from sidecar.workspace.writing import writing


def restore(project: Project, caller: Caller, reference: str, revision: int | None = None) -> Node:
    """Bring back a node that is gone, or undo its last edit, or return it to a given revision."""
    try:
        owner, node = ever_named(project, reference)
    except NotFoundError:
        if revision or not (removed := _removed_in_git(project, reference)):
            raise
        with writing(project, caller) as change:
            return change.update(change.keep(removed, READ_FROM_FILE, in_file=True), "restored")
    with writing(owner, caller) as change:
        present = change.snapshot.by_key(node.change_id) and change.current(node.change_id)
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
            wanted = [old for _, old in past if not present or differences(old, present).keys() - {"id"}]
        if not wanted:
            raise RefusedError(f"{node.id} has no earlier state to restore.")
        return change.update(replace(wanted[0], id=handles.short(node), private=node.private), "restored")


def _removed_in_git(project: Project, reference: str) -> Node | None:
    """A decision whose file this branch once had, and that this machine never saw."""
    if not (git := project.git):
        return None
    paths = git.committed().here - {node.path for node in project.snapshot().filed.values()} - {GRAPH}
    for path in sorted(path for path in paths if path.endswith(".md")):
        last = next(filter(None, following.versions(git.checkout, "", path, "HEAD")), None)
        if isinstance(last, Node) and handles.normalise(reference) in (last.id, handles.long(last), last.key):
            return last
    return None
