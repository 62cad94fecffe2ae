"""Questions about a whole graph, answered as MCP and `--json` both give them."""

from collections.abc import Callable

from sidecar.model.graph import Direction, Graph, edge_type_named, ends, lineage
from sidecar.model.query import EVERY_NODE
from sidecar.model.records import Edge, Node, Value
from sidecar.present import graph_json
from sidecar.present.shapes import Json, filled
from sidecar.service import paging
from sidecar.workspace.cache import cached
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

_EDGES_PER_NODE = 4


class Selection(Value, frozen=True):
    """An empty field selects everything."""

    node_type: str = ""
    status: str = ""
    branch: str = ""
    theme: str = ""
    search: str = ""
    """Words that the title, description or rationale must all hold."""
    min_confidence: int | None = None
    max_confidence: int | None = None
    start: str = ""
    """A node. Only what can be reached from it is selected, nearest first."""
    direction: Direction = "both"
    depth: int | None = None

    def tests(self) -> list[Callable[[Node], bool]]:
        words, low, high = self.search.casefold().split(), self.min_confidence, self.max_confidence

        def holds_the_words(node: Node) -> bool:
            text = f"{node.title} {node.description} {node.rationale}".casefold()
            return all(word in text for word in words)

        tests: list[tuple[object, Callable[[Node], bool]]] = [
            (self.node_type, lambda node: node.node_type == self.node_type.lower()),
            (self.status, lambda node: node.status == self.status.lower()),
            (self.branch, lambda node: node.branch == self.branch),
            (self.theme, lambda node: self.theme.casefold() in map(str.casefold, node.themes)),
            (low is not None, lambda node: node.confidence is not None and node.confidence >= (low or 0)),
            (high is not None, lambda node: node.confidence is not None and node.confidence <= (high or 0)),
            (words, holds_the_words),
        ]
        return [test for given, test in tests if given]


@cached
def whole(snapshot: Snapshot) -> Graph:
    return assemble(snapshot, {node.change_id: node for node in snapshot.nodes()}, snapshot.edges())


def awaits_sync(project: Project) -> bool:
    """Whether this is a fresh clone, whose shared goals, options and edges are still only in their file."""
    if not project.root or project.snapshot().stored.highest_number():
        return False
    from sidecar.formats import graph_file

    return (project.root / graph_file.PATH).is_file()


def assemble(snapshot: Snapshot, nodes: dict[str, Node], stored: list[Edge]) -> Graph:
    """The graph as it is shown, lineage included. A global decision is in it only where the project links to it."""
    edges = stored + [edge for node in nodes.values() if node.supersedes or node.is_adr for edge in lineage(node)]
    if snapshot.global_store and snapshot.global_store.count(EVERY_NODE):
        linked = ends(stored) | {old for node in nodes.values() if not node.is_global for old in node.supersedes}
        nodes = {key: node for key, node in nodes.items() if key in linked or not node.is_global}
    return _without_idle_helpers(Graph(nodes, edges))


def _without_idle_helpers(graph: Graph) -> Graph:
    """A helper goes when its decision does, whether that is deleted or has no file on this branch.

    Options go first, as that can leave their goal idle too.
    """
    for node_type in ("option", "goal"):
        idle = {key for key, node in graph.nodes.items() if node.helper and node.node_type == node_type}
        idle.difference_update(edge.source for edge in graph.edges)
        if idle:
            graph = graph.among(node for key, node in graph.nodes.items() if key not in idle)
    return graph


def select(project: Project, selection: Selection) -> list[Node]:
    graph = whole(project.snapshot())
    nodes = list(graph.nodes.values())
    if selection.start:
        start = project.snapshot().get(selection.start)
        nodes = [start] if selection.direction == "both" else []
        nodes += graph.walk([start.change_id], selection.direction, selection.depth)
    for test in selection.tests():
        nodes = list(filter(test, nodes))
    return nodes


def part(project: Project, selection: Selection) -> Graph:
    return (
        whole(project.snapshot())
        if selection == Selection()
        else whole(project.snapshot()).among(select(project, selection))
    )


def holding(projects: list[Project], selection: Selection) -> list[Project]:
    """Across workspaces, a walk starts in those that know the node."""
    return [one for one in projects if not selection.start or one.snapshot().named(selection.start)] or projects[:1]


def labelled(project: Project, shapes: list[Json], across: bool) -> list[Json]:
    return [shape | {"workspace": project.name} for shape in shapes] if across else shapes


def listing(projects: list[Project], selection: Selection, *, across: bool, edges: bool = True) -> Json:
    """Every node selected, with the edges between them. `across` names each one's workspace."""
    reply: Json = {"nodes": [], "edges": []} if edges else {"nodes": []}
    for project in holding(projects, selection):
        graph = part(project, selection)
        reply["nodes"] += labelled(project, [graph_json.node(node) for node in graph.nodes.values()], across)
        if edges:
            reply["edges"] += labelled(project, [graph_json.edge(e, graph.nodes) for e in graph.edges], across)
    return reply


def edge_listing(projects: list[Project], edge_type: str, *, across: bool) -> Json:
    edge_type = edge_type_named(edge_type)
    edges: list[Json] = []
    for project in projects:
        graph = whole(project.snapshot())
        found = [graph_json.edge(edge, graph.nodes) for edge in graph.edges if edge_type in ("", edge.edge_type)]
        edges += labelled(project, found, across)
    return {"edges": edges}


def page(projects: list[Project], selection: Selection, limit: int, cursor: str, *, across: bool) -> Json:
    """A bounded `listing`: newest first, or nearest first from a start."""
    owners = {project.name: project for project in projects}
    found = [(project.name, node) for project in holding(projects, selection) for node in select(project, selection)]
    if not selection.start:
        found.sort(key=lambda pair: pair[1].created_at, reverse=True)
    start, rows, following = paging.page(lambda offset, size: found[offset:][:size], limit, cursor)
    left = len(found) - start - len(rows)
    shown = [(owners[name], node) for name, node in rows]
    nodes = [shape for p, node in shown for shape in labelled(p, [graph_json.node(node)], across)]
    edges: list[Json] = []
    for project in dict.fromkeys(project for project, _ in shown):
        origin = [project.snapshot().get(selection.start)] if selection.start else []
        graph = whole(project.snapshot()).among([*origin, *(node for owner, node in shown if owner is project)])
        edges += labelled(project, [graph_json.edge(edge, graph.nodes) for edge in graph.edges], across)
    most = _EDGES_PER_NODE * limit
    notices = [
        f"{left:,} more nodes match: pass nextCursor, or narrow the query." if left else "",
        f"{len(edges) - most:,} edges between these nodes are left out." if len(edges) > most else "",
    ]
    return {
        "nodes": list(map(graph_json.brief, nodes)),
        "edges": list(map(graph_json.brief, edges[:most])),
        "total": len(found),
        "truncated": any(notices),
        **filled(nextCursor=following, notice=" ".join(notices).strip()),
    }


def chains(projects: list[Project], min_size: int, *, across: bool) -> Json:
    """Connected groups of nodes, the most recently worked on first."""
    return {"chains": _groups(projects, across, lambda graph: [c for c in graph.chains if len(c) >= min_size])}


def sessions(projects: list[Project], *, across: bool) -> Json:
    return {"sessions": _groups(projects, across, lambda graph: graph.sessions)}


def _groups(projects: list[Project], across: bool, split: Callable[[Graph], list[list[Node]]]) -> list[Json]:
    groups: list[Json] = []
    for project in projects:
        graph = whole(project.snapshot())
        groups += labelled(project, [graph_json.group(graph, nodes) for nodes in split(graph)], across)
    return sorted(groups, key=lambda group: group["ended_at"], reverse=True)
