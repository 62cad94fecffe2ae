"""How the work stands: what needs attention, and what others are doing."""

from collections import Counter
from datetime import UTC, datetime, timedelta

from sidecar.model import clock
from sidecar.model.graph import CROSS_REFERENCES, Graph, ends
from sidecar.model.records import Node, Value
from sidecar.model.results import Lease
from sidecar.service import paging
from sidecar.service.graph.reads import Selection, opened, select, whole
from sidecar.workspace.project import Project
from sidecar.workspace.sidecar import Sidecar
from sidecar.workspace.snapshot import Snapshot

LOW_CONFIDENCE = 70
STALE_DAYS = 30
_MOST_BRANCHES = 100


class Pulse(Value, frozen=True):
    types: Counter[str]
    concerns: dict[str, list[tuple[str, Node]]]
    """The first nodes of each: the newest, or the least certain."""
    totals: Counter[str]


class Activity(Value, frozen=True):
    leases: list[tuple[str, Lease]]
    newest: paging.Rows
    """The last node on each branch."""
    truncated: bool


def pulse(sidecar: Sidecar, reference: str, branch: str, limit: int) -> Pulse:
    """What needs attention."""
    found = Pulse(Counter(), {}, Counter())
    for workspace, snapshot in opened(sidecar, reference).items():
        nodes = select(snapshot, Selection(branch=branch))
        found.types.update(node.node_type for node in nodes)
        for name, concerned in _concerns(whole(snapshot), nodes).items():
            found.totals[name] += len(concerned)
            shown = found.concerns.setdefault(name, [])
            shown += [(workspace, node) for node in concerned[: limit - len(shown)]]
    return found


def _concerns(graph: Graph, nodes: list[Node]) -> dict[str, list[Node]]:
    """Statuses are seldom kept up, so work counts as finished once an outcome follows from it."""
    live = [node for node in reversed(nodes) if not node.helper and (node.in_force or node.status == "proposed")]
    outcomes = [key for key, node in graph.nodes.items() if node.node_type == "outcome"]
    before_an_outcome = graph.walk(outcomes, "up", follow=lambda edge, _: edge.edge_type not in CROSS_REFERENCES)
    finished = {node.change_id for node in before_an_outcome}
    linked = ends(graph.edges)
    long_ago = clock.stamp(datetime.now(UTC) - timedelta(days=STALE_DAYS))

    def beside(node: Node) -> list[Node]:
        return [other for _, other in graph.neighbours(node.change_id)]

    def is_open(node: Node) -> bool:
        if node.status in ("proposed", "completed"):
            return node.status == "proposed"
        if node.node_type == "option":
            return not any(other.is_decision for other in beside(node))
        return node.node_type in ("goal", "action") and node.change_id not in finished

    def stands_alone(node: Node) -> bool:
        return node.node_type == "goal" or (node.is_decision and bool(node.rationale or node.path))

    unsettled = list(filter(is_open, live))
    doubtful = [node for node in live if node.confidence is not None and node.confidence < LOW_CONFIDENCE]
    return {
        "open": unsettled,
        "low_confidence": sorted(doubtful, key=lambda node: node.confidence or 0),
        "orphaned": [node for node in live if node.change_id not in linked and not stands_alone(node)],
        "stale": [
            node
            for node in unsettled
            if node.updated_at and all(one.updated_at < long_ago for one in (node, *beside(node)))
        ],
    }


def activity(projects: list[Project]) -> Activity:
    """Who is writing now, and what was written last. Only a team server has leases."""
    leases = [(project.name, lease) for project in projects for lease in project.sidecar.leases_on(project.name)]
    newest = [
        (snapshot.project.name, _served(snapshot, node))
        for snapshot in map(Project.snapshot, projects)
        for node in snapshot.stored.newest_by_branch()
    ]
    newest.sort(key=lambda pair: pair[1].created_at, reverse=True)
    return Activity(leases, newest[:_MOST_BRANCHES], len(newest) > _MOST_BRANCHES)


def _served(snapshot: Snapshot, node: Node) -> Node:
    """In place of a helper, the decision that it was written for."""
    below = snapshot.by_keys(ends(snapshot.edges([node.change_id]))).values() if node.helper else ()
    return max((other for other in below if other.is_decision), key=lambda other: other.number, default=node)
