"""Reading the log as history."""

from sidecar.model import handles
from sidecar.model.errors import InvalidError
from sidecar.model.records import LOCAL_FIELDS, Document, Edge, Entity, Node, Revision, Theme, Value
from sidecar.service import reading
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

_BOOKKEEPING = {*LOCAL_FIELDS, "updated_at", "deleted_at"} - {"path"}


class Entry(Value, frozen=True):
    revision: Revision
    workspace: str
    id: str
    title: str
    changes: dict[str, tuple[object, object]]
    """Each field that changed, before and after."""


def ever_named(project: Project, reference: str) -> tuple[Project, Node]:
    """A node that may have been deleted, or have no file on this branch, and the project whose log holds it."""
    node = _ever_named(project.snapshot(), reference)
    return project.owner_of(node), node


def _ever_named(snapshot: Snapshot, reference: str) -> Node:
    gone = [] if snapshot.named(reference) else snapshot.once_named(reference)
    if len(gone) > 1:
        choices = "; ".join(f"{handles.long(node)} ({node.title[:60]})" for node in gone)
        raise InvalidError(f"{reference} named several records. Use one of: {choices}")
    return gone[0] if gone else snapshot.get(reference)


def entries(projects: list[Project], *, limit: int, reference: str = "", via: str = "") -> list[Entry]:
    """The newest changes to one record, or to all that the projects see, global decisions included."""
    if reference:
        snapshot = reading.holder([project.snapshot() for project in projects], reference)
        return of_node(snapshot, _ever_named(snapshot, reference), limit=limit, via=via)
    snapshots = [project.snapshot() for project in dict.fromkeys([*projects, projects[0].sidecar.global_project])]
    found = [(one, revision) for one in snapshots for revision in one.stored.history(via=via, limit=limit)]
    if len(snapshots) > 1:
        found.sort(key=lambda pair: pair[1].at, reverse=True)
    return [_entry(snapshot, revision) for snapshot, revision in found[:limit]]


def of_node(snapshot: Snapshot, node: Node, *, limit: int, via: str = "") -> list[Entry]:
    if (owner := snapshot.project.owner_of(node)) is not snapshot.project:
        snapshot = owner.snapshot()
    return [
        _entry(snapshot, revision) for revision in snapshot.stored.history(key=node.change_id, via=via, limit=limit)
    ]


def _previous(snapshot: Snapshot, revision: Revision) -> Entity | None:
    stored, before = snapshot.stored, revision.seq
    while earlier := stored.history(key=revision.record.key, before=before, limit=1):
        if not earlier[0].lost:
            return earlier[0].record
        before = earlier[0].seq
    return None


def _entry(snapshot: Snapshot, revision: Revision) -> Entry:
    changes = differences(_previous(snapshot, revision), revision.record)
    return Entry(revision, snapshot.project.name, *_label(snapshot, revision.record), changes)


def _label(snapshot: Snapshot, record: Entity) -> tuple[str, str]:
    def handle(key: str) -> str:
        node = snapshot.by_key(key) or snapshot.stored.record(key)
        return node.id if isinstance(node, Node) else key

    match record:
        case Node():
            return record.id, record.title
        case Edge():
            return handle(record.source), f"{record.edge_type} → {handle(record.target)}"
        case Document():
            return handle(record.node), f"document {record.name}"
        case Theme():
            return record.name, "theme"


def differences(before: Entity | None, after: Entity) -> dict[str, tuple[object, object]]:
    if not before:
        return {}
    pairs = {name: (getattr(before, name), getattr(after, name)) for name in after.__struct_fields__}
    return {
        "decision" if name == "title" else name: (old, new)
        for name, (old, new) in pairs.items()
        if old != new and name not in _BOOKKEEPING
    }
