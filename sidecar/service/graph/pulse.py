"""How the work stands: what needs attention, and what others are doing."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import msgspec

from sidecar.model import clock
from sidecar.model.graph import CROSS_REFERENCES, Graph, ends
from sidecar.model.records import Node
from sidecar.present import graph_json
from sidecar.present.shapes import Json, filled
from sidecar.service.graph.graph_reads import Selection, labelled, select, whole
from sidecar.workspace.project import Project

LOW_CONFIDENCE = 70
STALE_DAYS = 30
_MOST_BRANCHES = 100


def pulse(projects: list[Project], branch: str, limit: int, *, across: bool) -> Json:
    """What needs attention. Each list gives its length, and its first nodes: the newest, or the least certain."""
    types: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    lists: dict[str, list[Json]] = {}
    for project in projects:
        nodes = select(project, Selection(branch=branch))
        types.update(node.node_type for node in nodes)
        for name, found in _concerns(whole(project.snapshot()), nodes).items():
            totals[name] += len(found)
            lists.setdefault(name, []).extend(labelled(project, list(map(graph_json.node, found[:limit])), across))
    return {"types": dict(types), **{name: found[:limit] for name, found in lists.items()}, "totals": dict(totals)}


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


def activity(projects: list[Project]) -> Json:
    """Who is writing now, and the last node on each branch. Only a team server has leases."""
    locks: list[Json] = []
    newest: list[tuple[Project, Node]] = []
    for project in projects:
        locks += labelled(project, msgspec.to_builtins(project.sidecar.leases_on(project.name)), across=True)
        newest += [(project, _served(project, node)) for node in project.snapshot().stored.newest_by_branch()]
    newest.sort(key=lambda pair: pair[1].created_at, reverse=True)
    branches = [
        {"workspace": project.name, "branch": node.branch, "node": graph_json.brief(graph_json.node(node))}
        for project, node in newest[:_MOST_BRANCHES]
    ]
    return {"locks": locks, "branches": branches, **filled(truncated=len(newest) > _MOST_BRANCHES)}


def _served(project: Project, node: Node) -> Node:
    """In place of a helper, the decision that it was written for."""
    snapshot = project.snapshot()
    below = snapshot.by_keys(ends(snapshot.edges([node.change_id]))).values() if node.helper else ()
    return max((other for other in below if other.is_decision), key=lambda other: other.number, default=node)
