"""An edit that was made here, and not yet sent, while someone changed the same node on the server.

The merge rule would keep one of the two whole. Only this side knows the revision that both began from, so it combines
them field by field into a new edit, which then wins under that rule.
"""

from collections.abc import Iterable
from contextlib import suppress

from msgspec.structs import replace

from sidecar.model import clock
from sidecar.model.errors import InvalidError
from sidecar.model.records import Caller, Entity, Node
from sidecar.sharing import merge
from sidecar.sharing.remote_records import PULLED, aligned
from sidecar.store.stored import Stored
from sidecar.workspace.project import Project


def combine(table: Project, caller: Caller, records: Iterable[Entity], sent: int) -> None:
    """`records` are the server's changes, and `sent` is the last seq here that it has acknowledged."""
    stored = table.log.refresh()
    if contested := [node for node in records if isinstance(node, Node) and _combined(stored, node, sent)]:
        from sidecar.workspace.writing import writing

        with writing(table, caller) as change:
            for node in contested:
                if both := _combined(change.snapshot.stored, node, sent):
                    with suppress(InvalidError):  # together they are over a limit, so the later one stands
                        change.keep(both, "combined")


def _combined(stored: Stored, theirs: Node, sent: int) -> Node | None:
    """None where the merge rule loses nothing that could be kept. A field that both changed goes to the later edit."""
    history = stored.history(key=theirs.key)
    standing = [revision for revision in history if not revision.lost]
    base = next((one.record for one in standing if one.seq <= sent or one.action == PULLED), None)
    ours = standing[0].record if standing else None
    if not (isinstance(base, Node) and isinstance(ours, Node)) or ours is base:
        return None
    if ours.deleted_at or theirs.deleted_at or ours.path or theirs.path:  # git merges the edits of a file
        return None
    seen = any(merge.same(aligned(theirs, one.record), one.record) for one in history)
    if seen or merge.beats(base, theirs):
        return None
    base, theirs = replace(base, id=ours.id), replace(theirs, id=ours.id)  # handles are settled by the pull
    both, _ = merge.combine(base, ours, theirs)
    if both in (ours, theirs):
        return None
    return replace(both, author=ours.author, folder=ours.folder, updated_at=clock.after(both.updated_at))
