"""Reading the log as history, and undoing what it shows."""

import msgspec
from msgspec.structs import replace

from sidecar.model import handles
from sidecar.model.errors import NotFoundError, RefusedError
from sidecar.model.records import Caller, Document, Edge, Entity, Node, Revision, Theme
from sidecar.model.wording import shorten
from sidecar.present import shapes
from sidecar.present.shapes import Json
from sidecar.service import replies
from sidecar.workspace.project import Project
from sidecar.workspace.writing import Change, writing

_BOOKKEEPING = {"updated_at", "deleted_at", "number"}


def ever_named(project: Project, reference: str) -> tuple[Project, Node]:
    """A node that may have been deleted, or have no file on this branch, and the project whose log holds it."""
    owner = project.sidecar.global_project if reference.lower().startswith(handles.GLOBAL_PREFIX) else project
    snapshot = project.snapshot()
    gone = [] if snapshot.named(reference) else owner.log.refresh().named(reference, handles.normalise(reference))
    node = gone[-1] if gone else snapshot.get(reference)
    return project.owner_of(node), node


def entries(projects: list[Project], *, limit: int, reference: str = "", via: str = "") -> Json:
    """The newest changes to one record, or to all that the projects see, global decisions included."""
    key = ""
    if not reference:
        projects = list(dict.fromkeys([*projects, projects[0].sidecar.global_project]))
    else:
        owner, node = ever_named(replies.holder(projects, reference), reference)
        projects, key = [owner], node.change_id
    found = [(p, revision) for p in projects for revision in p.log.refresh().history(key=key, via=via, limit=limit)]
    if len(projects) > 1:
        found.sort(key=lambda pair: pair[1].at, reverse=True)
    return {"entries": [_entry(project, revision) for project, revision in found[:limit]]}


def _previous(project: Project, revision: Revision) -> Entity | None:
    stored, before = project.log.stored, revision.seq
    while earlier := stored.history(key=revision.record.key, before=before, limit=1):
        if not earlier[0].lost:
            return earlier[0].record
        before = earlier[0].seq
    return None


def _entry(project: Project, revision: Revision) -> Json:
    record, caller = revision.record, revision.caller
    identifier, title = _label(project, record)
    return {
        "revision": revision.seq,
        "at": revision.at,
        "action": revision.action,
        "id": identifier,
        "title": shorten(title),
        "source": caller.via,
        "workspace": project.name,
        **shapes.filled(
            agent=caller.agent,
            user=caller.user,
            branch=caller.branch,
            lost=revision.lost,
            changes=_differences(_previous(project, revision), record),
        ),
    }


def _label(project: Project, record: Entity) -> tuple[str, str]:
    def handle(key: str) -> str:
        node = project.snapshot().by_key(key) or project.log.stored.record(key)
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


def _differences(before: Entity | None, after: Entity) -> Json:
    if not before:
        return {}
    pairs = {name: (getattr(before, name), getattr(after, name)) for name in after.__struct_fields__}
    return {
        "decision" if name == "title" else name: {"before": _brief(old), "after": _brief(new)}
        for name, (old, new) in pairs.items()
        if old != new and name not in _BOOKKEEPING
    }


def _brief(value: object) -> object:
    return shorten(value) if isinstance(value, str) else msgspec.to_builtins(value)


def restore(project: Project, caller: Caller, reference: str, revision: int | None = None) -> Node:
    """Bring back a node that is gone, or undo its last edit, or return it to a given revision."""
    from sidecar.service.decisions import retire_replaced
    from sidecar.workspace import helpers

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
            wanted = [old for _, old in past if not present or _differences(old, present).keys() - {"path", "id"}]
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
