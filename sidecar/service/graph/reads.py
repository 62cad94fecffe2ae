"""Questions about a whole graph, in one workspace or in all."""

from collections.abc import Callable

from sidecar.model.graph import Direction, Graph, edge_type_named, ends, lineage
from sidecar.model.query import EVERY_NODE
from sidecar.model.records import Node, Value
from sidecar.model.results import Arrow
from sidecar.service import paging
from sidecar.workspace.cache import cached
from sidecar.workspace.helpers import implied_by
from sidecar.workspace.names import EVERY
from sidecar.workspace.sidecar import Sidecar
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


class Part(Value, frozen=True):
    """What is selected of one workspace's graph. In every result here, `workspace` is empty unless all were read."""

    workspace: str
    graph: Graph

    @property
    def rows(self) -> paging.Rows:
        return [(self.workspace, node) for node in self.graph.nodes.values()]


class Page(Value, frozen=True):
    nodes: paging.Rows
    arrows: list[Arrow]
    total: int
    next_cursor: str
    more_nodes: int
    more_edges: int


class Group(Value, frozen=True):
    """A chain or a session."""

    workspace: str
    headline: Node
    nodes: list[Node]
    started_at: str
    ended_at: str


@cached
def whole(snapshot: Snapshot) -> Graph:
    return assemble(snapshot, snapshot.graph)


def assemble(snapshot: Snapshot, graph: Graph) -> Graph:
    """The graph as it is shown, lineage included. A global decision is in it only where the project links to it."""
    nodes, stored = graph.nodes, graph.edges
    edges = stored + [edge for node in nodes.values() if node.supersedes or node.is_adr for edge in lineage(node)]
    if snapshot.global_store and snapshot.global_store.count(EVERY_NODE):
        unlinked = _unlinked_globals(snapshot, nodes)
        nodes = {key: node for key, node in nodes.items() if key not in unlinked}
    return Graph(nodes, edges)


def _unlinked_globals(snapshot: Snapshot, nodes: dict[str, Node]) -> set[str]:
    """With the goals and options that they alone imply. An edge to one of those is no link from the project."""
    keys = {key for key, node in nodes.items() if node.is_global}
    replaced = {old for node in nodes.values() if not node.is_global for old in node.supersedes}
    keys -= ends(snapshot.edges(keys)) | replaced
    implied = {one.key for one in implied_by((nodes[key] for key in keys), nodes) if isinstance(one, Node)}
    if implied:
        implied -= {one.key for one in implied_by((node for node in nodes.values() if node.key not in keys), nodes)}
    return keys | implied


def select(snapshot: Snapshot, selection: Selection) -> list[Node]:
    graph = whole(snapshot)
    nodes = list(graph.nodes.values())
    if selection.start:
        start = snapshot.get(selection.start)
        nodes = [start] if selection.direction == "both" else []
        nodes += graph.walk([start.change_id], selection.direction, selection.depth)
    for test in selection.tests():
        nodes = list(filter(test, nodes))
    return nodes


def part(snapshot: Snapshot, selection: Selection) -> Graph:
    return whole(snapshot) if selection == Selection() else whole(snapshot).among(select(snapshot, selection))


def opened(sidecar: Sidecar, reference: str, start: str = "") -> dict[str, Snapshot]:
    """Snapshots by the workspace name that their results carry. A walk starts only in those that know its node."""
    every = {one.name if reference == EVERY else "": one.snapshot() for one in sidecar.projects(reference)}
    return {name: one for name, one in every.items() if not start or one.named(start)} or dict([*every.items()][:1])


def arrows(graph: Graph, workspace: str) -> list[Arrow]:
    return [Arrow(edge, graph.nodes[edge.source], graph.nodes[edge.target], workspace) for edge in graph.edges]


def parts(sidecar: Sidecar, reference: str, selection: Selection) -> list[Part]:
    snapshots = opened(sidecar, reference, selection.start)
    return [Part(name, part(snapshot, selection)) for name, snapshot in snapshots.items()]


def edges(sidecar: Sidecar, reference: str, edge_type: str) -> list[Arrow]:
    edge_type = edge_type_named(edge_type)
    every = (one for name, snapshot in opened(sidecar, reference).items() for one in arrows(whole(snapshot), name))
    return [arrow for arrow in every if edge_type in ("", arrow.edge.edge_type)]


def page(sidecar: Sidecar, reference: str, selection: Selection, limit: int, cursor: str) -> Page:
    """Some of the nodes selected, with the edges between them: newest first, or nearest first from a start."""
    snapshots = opened(sidecar, reference, selection.start)
    found = [(name, node) for name, snapshot in snapshots.items() for node in select(snapshot, selection)]
    if not selection.start:
        found.sort(key=lambda pair: pair[1].created_at, reverse=True)
    start, shown, following = paging.page(lambda offset, size: found[offset:][:size], limit, cursor)
    between: list[Arrow] = []
    for name in dict.fromkeys(name for name, _ in shown):
        origin = [snapshots[name].get(selection.start)] if selection.start else []
        nodes = [*origin, *(node for owner, node in shown if owner == name)]
        between += arrows(whole(snapshots[name]).among(nodes), name)
    most = _EDGES_PER_NODE * limit
    return Page(shown, between[:most], len(found), following, len(found) - start - len(shown), len(between[most:]))


def chains(sidecar: Sidecar, reference: str, min_size: int) -> list[Group]:
    """Connected groups of nodes, the most recently worked on first."""
    return _groups(sidecar, reference, lambda graph: [chain for chain in graph.chains if len(chain) >= min_size])


def sessions(sidecar: Sidecar, reference: str) -> list[Group]:
    return _groups(sidecar, reference, lambda graph: graph.sessions)


def _groups(sidecar: Sidecar, reference: str, split: Callable[[Graph], list[list[Node]]]) -> list[Group]:
    groups = []
    for name, snapshot in opened(sidecar, reference).items():
        graph = whole(snapshot)
        for nodes in split(graph):
            times = [node.created_at for node in nodes if node.created_at] or [""]
            groups.append(Group(name, graph.headline(nodes), nodes, min(times), max(times)))
    return sorted(groups, key=lambda group: group.ended_at, reverse=True)
