"""A set of nodes and the edges between them.

Imported graphs hold cycles, self-loops and edges with a missing end, so nothing here assumes a DAG.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import timedelta
from functools import cached_property
from operator import attrgetter
from typing import Literal, TypeAlias

from sidecar.model import clock
from sidecar.model.records import Edge, Node

SUPERSEDES = "supersedes"
"""The type under which `Node.supersedes` is shown, from the new node to the old. No such edge is stored."""
PARTLY_SUPERSEDES = "partly_supersedes"
REFERS_TO = "refers_to"
DERIVED = (SUPERSEDES, PARTLY_SUPERSEDES, REFERS_TO)
"""The types of the edges that follow from a node's own fields."""
SESSION_GAP = timedelta(hours=4)
TURNED_DOWN = ("rejected", "abandoned")
CROSS_REFERENCES = ("requires", "blocks", "took_from", PARTLY_SUPERSEDES, REFERS_TO)
"""Edge types that point at other work. What lies past one is not a later step of the same work."""
_HEADLINES = {"goal": 0, "decision": 1}

Direction: TypeAlias = Literal["up", "down", "both"]


def lineage(node: Node) -> list[Edge]:
    """The edges to what a node replaces, in whole or in part, and to the ADRs that it refers to."""
    return [
        Edge(source=node.change_id, target=target, edge_type=edge_type, created_at=node.created_at)
        for edge_type, targets in zip(DERIVED, (node.supersedes, node.partly_supersedes, node.related), strict=True)
        for target in targets
    ]


def edge_type_named(text: str) -> str:
    """The edge type that a looser spelling means: `Took-From` is `took_from`."""
    return text.strip().lower().replace("-", "_")


def ends(edges: Iterable[Edge]) -> set[str]:
    return {key for edge in edges for key in (edge.source, edge.target)}


class Graph:
    """Edges with an end outside `nodes` are left out."""

    def __init__(self, nodes: dict[str, Node], edges: Iterable[Edge]) -> None:
        self.nodes = nodes
        self.edges = [edge for edge in edges if edge.source in nodes and edge.target in nodes]

    @cached_property
    def _touching(self) -> dict[str, list[Edge]]:
        found = defaultdict(list)
        for edge in self.edges:
            found[edge.source].append(edge)
            found[edge.target].append(edge)
        return found

    @cached_property
    def led_to(self) -> set[str]:
        """The nodes that are not roots."""
        return {edge.target for edge in self.edges if edge.edge_type not in DERIVED}

    def rejects(self, edge: Edge) -> bool:
        """Many agents leave the edge of an option at its default type, and give the verdict in words."""
        if edge.edge_type == "leads_to" and edge.rationale.lower().startswith("rejected"):
            return any(self.nodes[key].node_type == "option" for key in (edge.source, edge.target))
        return edge.edge_type == "rejected"

    def headline(self, nodes: list[Node]) -> Node:
        """The node that best names a chain or a session: a goal, or else a decision; one in force; a root."""
        return min(
            nodes,
            key=lambda node: (_HEADLINES.get(node.node_type, 2), not node.in_force, node.change_id in self.led_to),
        )

    def neighbours(self, key: str, direction: Direction = "both") -> Iterator[tuple[Edge, Node]]:
        """Each edge at a node, with its other end. What a node replaces or refers to counts as above it."""
        for edge in self._touching.get(key, ()):
            outgoing = edge.source == key
            if direction == "both" or (direction == "down") == (outgoing != (edge.edge_type in DERIVED)):
                yield edge, self.nodes[edge.target if outgoing else edge.source]

    def walk(
        self,
        starts: Collection[str],
        direction: Direction,
        depth: int | None = None,
        follow: Callable[[Edge, Node], bool] | None = None,
    ) -> Iterator[Node]:
        """The nodes that can be reached from some, nearest first, without those."""
        seen, waiting = set(starts), deque((key, 0) for key in starts)
        while waiting:
            key, distance = waiting.popleft()
            for edge, node in self.neighbours(key, direction) if distance != depth else ():
                if node.change_id not in seen and (not follow or follow(edge, node)):
                    seen.add(node.change_id)
                    waiting.append((node.change_id, distance + 1))
                    yield node

    def among(self, nodes: Iterable[Node]) -> "Graph":
        return Graph({node.change_id: node for node in nodes}, self.edges)

    @cached_property
    def chains(self) -> list[list[Node]]:
        """The connected components, each in the order of `nodes`. A node with no edge is a chain of one."""
        groups = {key: [key] for key in self.nodes}
        for edge in self.edges:  # merge the smaller group into the larger, which is far quicker than walking
            large, small = groups[edge.source], groups[edge.target]
            if large is not small:
                if len(large) < len(small):
                    large, small = small, large
                large += small
                for key in small:
                    groups[key] = large
        chains = defaultdict(list)
        for key, node in self.nodes.items():
            chains[groups[key][0]].append(node)
        return list(chains.values())

    @cached_property
    def sessions(self) -> list[list[Node]]:
        """Runs of nodes with no gap of over four hours, oldest first. A node with no date is in none."""
        sessions: list[list[Node]] = []
        previous = None
        for node in sorted(self.nodes.values(), key=attrgetter("created_at")):
            if node.created_at:
                moment = clock.moment(node.created_at)
                if not previous or moment - previous > SESSION_GAP:
                    sessions.append([])
                sessions[-1].append(node)
                previous = moment
        return sessions


_NEXT = {
    "goal": ("goal", "option"),
    "option": ("decision",),
    "decision": ("action",),
    "action": ("action", "outcome"),
    "outcome": ("goal", "action"),
    "revisit": ("goal", "option", "decision"),
}
_ANYWHERE = ("observation", "revisit")


def advice(source: Node, target: Node, edge_type: str) -> str:
    """What to say of an edge that leaves the flow goal → option → decision → action → outcome, if it does."""
    types = (source.node_type, target.node_type)
    if edge_type in ("chosen", "rejected") and types != ("option", "decision"):
        return f"A {edge_type} edge usually runs from an option to the decision."
    if edge_type != "leads_to" or types[0] not in _NEXT or types[1] in (*_NEXT[types[0]], *_ANYWHERE):
        return ""
    if types == ("goal", "decision"):
        return "A goal usually leads to options first. Add those that were weighed, and link them to the decision."
    return f"The usual flow is goal → option → decision → action → outcome; this edge runs {types[0]} → {types[1]}."


def local_number(of: Node) -> int | None:
    """A node's local number. A global decision has none here, nor has a file that the table has never seen."""
    return None if of.is_global else of.number or None
