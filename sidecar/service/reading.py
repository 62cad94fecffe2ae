"""Reading decisions: a page of them, or one whole."""

from functools import partial

from sidecar.model.errors import InvalidError
from sidecar.model.query import Query
from sidecar.model.records import Node, Value
from sidecar.model.wording import counted
from sidecar.service import paging
from sidecar.workspace.names import EVERY
from sidecar.workspace.project import Project
from sidecar.workspace.sidecar import Sidecar
from sidecar.workspace.snapshot import Snapshot


class Page(Value, frozen=True):
    rows: paging.Rows
    total: int
    next_cursor: str
    notice: str = ""


class Whole(Value, frozen=True):
    """A decision, with the ids of the records that it is tied to."""

    node: Node
    intent: str
    supersedes: list[str]
    partly_supersedes: list[str]
    superseded_by: list[str]
    workspace: str = ""


def listing(
    sidecar: Sidecar, reference: str, query: Query, limit: int | None = None, cursor: str = "", enforcement: str = ""
) -> Page:
    """A page of decisions. Across workspaces, global ones come once, at the end.

    With `enforcement` and no status, it is of those that bind, as coverage counts them.
    """
    across = reference == EVERY
    projects = [*sidecar.projects(reference), sidecar.global_project] if across else sidecar.projects(reference)
    # A snapshot lists global decisions last, so a size that doesn't count them leaves them out.
    sizes = {snapshot: snapshot.count(query, own_only=across) for snapshot in map(Project.whole_snapshot, projects)}
    if enforcement:
        every = (row for row in _rows(sizes, query, across, 0, None) if query.statuses or not row[1].caveat)
        kept = [row for row in every if row[1].enforcement == enforcement]
        _, rows, following = paging.page(lambda offset, size: kept[offset:][:size], limit, cursor)
    else:
        _, rows, following = paging.page(partial(_rows, sizes, query, across), limit, cursor)
    doubtful = {one.path for snapshot in sizes for one in (*snapshot.problems, *snapshot.notices)}
    notice = f"Something in {counted(len(doubtful), 'file')} was left out or not understood. `decide doctor` says what."
    return Page(rows, len(kept) if enforcement else sum(sizes.values()), following, notice if doubtful else "")


def _rows(sizes: dict[Snapshot, int], query: Query, across: bool, offset: int, limit: int | None) -> paging.Rows:
    """A slice of several projects' lists, laid end to end."""
    rows: list[tuple[str, Node]] = []
    for snapshot, size in sizes.items():
        wanted = size - offset if limit is None else min(size - offset, limit - len(rows))
        if wanted > 0:
            workspace = snapshot.project.name if across else ""
            rows += [(workspace, node) for node in snapshot.nodes(query, offset=offset, limit=wanted)]
        offset = max(offset - size, 0)
    return rows


def whole(snapshot: Snapshot, node: Node, workspace: str = "") -> Whole:
    tied = snapshot.by_keys([key for key in (*node.supersedes, *node.partly_supersedes, node.intent_id) if key])
    return Whole(
        node,
        intent=tied[node.intent_id].id if node.intent_id in tied else node.intent_id,
        supersedes=[tied[key].id for key in node.supersedes if key in tied],
        partly_supersedes=[tied[key].id for key in node.partly_supersedes if key in tied],
        superseded_by=[new.id for new in snapshot.successors(node)] if node.status == "superseded" else [],
        workspace=workspace,
    )


def holder(snapshots: list[Snapshot], name: str) -> Snapshot:
    """The one in which to look an id up. The id must mean the same record wherever it is found."""
    holders = {node.change_id: snapshot for snapshot in snapshots for node in snapshot.named(name)}
    if len(names := {snapshot.project.name for snapshot in holders.values()}) > 1:
        raise InvalidError(f"{name} is in several workspaces. Name one: {', '.join(sorted(names))}.")
    return next(iter(holders.values()), snapshots[0])


def lookup(sidecar: Sidecar, reference: str, name: str) -> Whole:
    snapshot = holder([project.snapshot() for project in sidecar.projects(reference)], name)
    node = snapshot.get(name)
    return whole(snapshot, node, snapshot.project.owner_of(node).name if reference == EVERY else "")


def node(project: Project, name: str) -> Node:
    return project.snapshot().get(name)
