"""Reading the log as history."""

import msgspec

from sidecar.model import handles
from sidecar.model.records import Document, Edge, Entity, Node, Revision, Theme
from sidecar.model.wording import shorten
from sidecar.present import shapes
from sidecar.present.shapes import Json
from sidecar.service import replies
from sidecar.workspace.project import Project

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
            changes=differences(_previous(project, revision), record),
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


def differences(before: Entity | None, after: Entity) -> Json:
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
