"""What the graph around a decision says of it. Only that neighbourhood is read, whatever the graph's size."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from sidecar.model.graph import CROSS_REFERENCES, TURNED_DOWN, Graph, ends
from sidecar.model.records import Alternative, Edge, Node, Value
from sidecar.workspace.snapshot import Snapshot

IMPLIED_COMMIT = "implied_commit"
"""In `Node.extra`: nobody named the commit. It is only where HEAD stood when the node was made."""
_HOPS = 4
_MOST_NODES = 200
_BOUNDARIES = ("decision", "goal", "revisit")
"""What lies past one of these is another decision's story."""


class Story(Value, frozen=True):
    goals: tuple[str, ...] = ()
    rejected: tuple[Alternative, ...] = ()
    replaces: tuple[Node, ...] = ()
    replaced_by: tuple[Node, ...] = ()


class Inheritance(Value, frozen=True):
    """What the graph adds to a decision. Helper nodes add nothing: they repeat the decision's own fields."""

    files: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    """Option titles and edge rationales, to be searched with it."""


def story(snapshot: Snapshot, node: Node) -> Story:
    return next(stories(snapshot, [node]))


def stories(snapshot: Snapshot, nodes: Sequence[Node]) -> Iterator[Story]:
    """The story of each node, from one reading of the graph."""
    graph = _around(snapshot, [node.change_id for node in nodes], hops=2)
    return (_story(snapshot, graph, node) for node in nodes)


def _story(snapshot: Snapshot, graph: Graph, node: Node) -> Story:
    above = [other for edge, other in graph.neighbours(node.change_id, "up") if edge.edge_type not in CROSS_REFERENCES]
    higher = [
        other
        for between in above
        if between.node_type not in _BOUNDARIES
        for edge, other in graph.neighbours(between.change_id, "up")
        if edge.edge_type not in CROSS_REFERENCES
    ]
    intent = snapshot.by_keys([node.intent_id]).values() if node.intent_id else ()
    goals = [goal.title for goal in (*intent, *above, *higher) if goal.node_type == "goal" and not goal.helper]
    rejected = {option.option.casefold(): option for option in (*_rejected(graph, node), *node.rejected)}
    return Story(
        goals=_distinct([node.context, *goals]),
        rejected=tuple(rejected.values()),
        replaces=tuple(snapshot.by_keys(node.supersedes).values()),
        replaced_by=tuple(snapshot.replacements(node)) if node.status == "superseded" else (),
    )


def _rejected(graph: Graph, decision: Node) -> list[Alternative]:
    """Options point at their decision in some graphs and hang from it in others."""
    options = [
        (edge, node)
        for edge, node in graph.neighbours(decision.change_id)
        if node.node_type == "option" and not node.helper
    ]
    by_status = [Alternative(option.title, option.description) for _, option in options if option.status in TURNED_DOWN]
    by_edge = [
        Alternative(option.title, edge.rationale or option.description)
        for edge, option in options
        if graph.rejects(edge)
    ]
    return by_status + by_edge  # of two with one title, the caller keeps the later


def inherited(snapshot: Snapshot, keys: Collection[str] | None = None) -> dict[str, Inheritance]:
    """By decision change_id, for those that inherit anything. None: every decision."""
    if keys is None:
        edges = snapshot.edges()
        graph = Graph(snapshot.by_keys(ends(edges)), edges)
    else:
        graph = _around(snapshot, keys, _HOPS)
    nodes = graph.nodes.values() if keys is None else [graph.nodes[key] for key in keys if key in graph.nodes]
    found = {node.change_id: _inheritance(graph, node) for node in nodes if node.is_decision}
    return {key: gained for key, gained in found.items() if gained != Inheritance()}


def _inheritance(graph: Graph, decision: Node) -> Inheritance:
    beside = [(edge, node) for edge, node in graph.neighbours(decision.change_id) if not node.helper]
    turned_down = {node.change_id for edge, node in beside if graph.rejects(edge)}

    def carries_it_out(edge: Edge, node: Node) -> bool:
        return (
            edge.edge_type in ("leads_to", "chosen", "enables")
            and node.node_type not in _BOUNDARIES
            and not (node.status in TURNED_DOWN or node.change_id in turned_down)
        )

    below = islice(graph.walk([decision.change_id], "down", _HOPS, carries_it_out), _MOST_NODES)
    work = [node for node in below if node.node_type in ("action", "outcome")]
    # A commit that nobody named, and that was HEAD before the decision too, holds none of its work.
    commits = (node.commit for node in work if node.commit != decision.commit or IMPLIED_COMMIT not in node.extra)
    options = (node.title for _, node in beside if node.node_type == "option")
    return Inheritance(
        files=_distinct(path for node in work for path in node.files),
        commits=_distinct(commit for commit in commits if not commit.startswith("HEAD")),
        words=_distinct([*options, *(edge.rationale for edge, _ in beside)]),
    )


def affected(snapshot: Snapshot, changed: set[str]) -> set[str]:
    """`changed`, plus the decisions whose inheritance those nodes may feed."""
    present = snapshot.by_keys(changed)
    feeding = {key for key, node in present.items() if node.node_type not in _BOUNDARIES}
    # A node that has been deleted is not in the graph, so start from the other ends of its edges.
    graph = _around(snapshot, feeding | ends(snapshot.edges(changed - present.keys())), _HOPS)
    return changed | {key for key, node in graph.nodes.items() if node.is_decision}


def _around(snapshot: Snapshot, keys: Collection[str], hops: int) -> Graph:
    """The graph within some hops of these nodes, and not past a boundary."""
    nodes: dict[str, Node] = {}
    edges: dict[str, Edge] = {}
    frontier, expanded = set(keys), set(keys)
    for _ in range(hops):
        if not frontier:
            break
        found = snapshot.edges(frontier)
        edges |= {edge.key: edge for edge in found}
        reached = snapshot.by_keys(ends(found) - nodes.keys())
        nodes |= reached
        frontier = {key for key, node in reached.items() if node.node_type not in _BOUNDARIES} - expanded
        expanded |= frontier
    return Graph(nodes, edges.values())


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, texts)))
