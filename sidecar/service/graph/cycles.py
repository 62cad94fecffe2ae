"""Keeping new edges from closing a cycle."""

from collections.abc import Iterator

from sidecar.model.errors import RefusedError
from sidecar.model.graph import Graph, ends, local_number
from sidecar.model.records import Node
from sidecar.workspace.snapshot import Snapshot

_INDEXED_LEVELS = 200
"""Past this depth, reading every edge once costs less than a look-up for each level."""
_SHOWN = 12


def refuse_cycle(snapshot: Snapshot, source: Node, target: Node) -> None:
    """Search down from the target and up from the source in step, and stop as soon as either side runs out."""
    came_from: dict[str, str] = {}
    indexed = 0 if target.node_type in ("goal", "option") else _INDEXED_LEVELS  # only these have derived edges below
    down = _levels(snapshot, target, came_from, indexed, downward=True)
    up = _levels(snapshot, source, {}, indexed, downward=False)
    if any(source.change_id in level for level, _ in zip(down, up, strict=False)):
        path = [source.change_id]
        while path[-1] != target.change_id:
            path.append(came_from[path[-1]])
        raise RefusedError(_explain(snapshot, [source.change_id, *reversed(path)]))


def _levels(
    snapshot: Snapshot, start: Node, came_from: dict[str, str], indexed: int, *, downward: bool
) -> Iterator[set[str]]:
    """The nodes at each distance from one. Lineage is no part of this: it points back at what it replaces."""
    came_from[start.change_id] = ""
    level, depth = {start.change_id}, 0
    while level:
        yield level
        depth += 1
        if depth <= indexed:
            edges = snapshot.edges(level)
            graph = Graph(snapshot.by_keys(ends(edges)), edges)
        else:
            graph = snapshot.graph
        reached = {
            node.change_id: key
            for key in sorted(level)
            for _, node in graph.neighbours(key, "down" if downward else "up")
            if node.change_id not in came_from
        }
        came_from |= reached
        level = set(reached)


def _explain(snapshot: Snapshot, path: list[str]) -> str:
    shown = path if len(path) <= 2 * _SHOWN else [*path[:_SHOWN], "", *path[-_SHOWN:]]
    names = {
        key: f"{node.number} ({node.id})" if local_number(node) else node.id
        for key, node in snapshot.graph.nodes.items()
        if key in shown
    }
    steps = " → ".join(names.get(key, f"… {len(path) - 2 * _SHOWN:,} more …") for key in shown)
    if len(path) == 2:
        return f"A node can't be linked to itself, as that self-loop is a cycle: {steps}."
    return f"That edge would close a cycle: {steps}. Link the other way, or unlink one of these first."
