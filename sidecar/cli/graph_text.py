"""The graph as text. Nodes go by their local numbers, which are the quickest to type."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache

import click

from sidecar.cli.output import faint, handle, label, note, one_line, table
from sidecar.model.graph import DERIVED, Graph, local_number
from sidecar.model.records import Edge, Node
from sidecar.model.results import Arrow, Neighbours
from sidecar.model.wording import shorten
from sidecar.service.graph.reads import Group

EMPTY = "The graph is empty. `decide add goal TITLE` starts one."
_DEEPEST = 16


def short(node: Node) -> str:
    """The number of a node. One that has none goes by its handle."""
    return str(local_number(node) or one_line(node.id))


def rows(cells: list[list[str]], header: list[str], stretch: int) -> list[str]:
    """A table. The last cell of each row is its workspace, which is shown when the results come from several."""
    if cells and cells[0][-1]:
        return table(cells, [*header, "Workspace"], stretch)
    return table([row[:-1] for row in cells], header, stretch) if cells else []


def nodes(found: Iterable[tuple[str, Node]]) -> list[str]:
    cells = [[short(n), n.node_type, n.title, n.status, _percent(n.confidence), n.id, name] for name, n in found]
    return rows(cells, ["ID", "Type", "Title", "Status", "Confidence", "Handle"], stretch=2)


def _percent(confidence: int | None) -> str:
    return "" if confidence is None else f"{confidence}%"


def groups(found: list[Group]) -> list[str]:
    cells = [
        [g.headline.id, g.headline.title, str(len(g.nodes)), _local(g.started_at), _local(g.ended_at), g.workspace]
        for g in found
    ]
    return rows(cells, ["ID", "Title", "Nodes", "From", "To"], stretch=1)


def _local(timestamp: str) -> str:
    """A time on this machine's clock. No date, or one that the platform can't convert, is left as it is."""
    try:
        return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError, OSError):
        return timestamp


def created(node: Node, *, retry: bool) -> str:
    verb = "Already created" if retry else "Created"
    confidence = "" if node.confidence is None else f" [confidence: {node.confidence}%]"
    branch = f" [branch: {one_line(node.branch)}]" if node.branch else ""
    about = f"(type: {node.node_type}){confidence}{branch} [handle: {one_line(node.id)}]"
    return f"{verb} node {handle(short(node))} {about}"


def arrow(of: Arrow) -> str:
    rationale = f' "{one_line(of.edge.rationale)}"' if of.edge.rationale else ""
    return f"{handle(short(of.source))} → {handle(short(of.target))} ({one_line(of.edge.edge_type)}){rationale}"


def remarks(advice: str, neighbours: Neighbours | None = None) -> None:
    if advice:
        note(f"Note: {advice}")
    near = (
        {"Similar": [match.node for match in neighbours.similar], "Related": neighbours.related} if neighbours else {}
    )
    for kind, others in near.items():
        for other in others:
            note(one_line(f"{kind}: {other.id} {shorten(other.title)}"))


def outline(graph: Graph) -> Iterator[str]:
    """Each node under the one that leads to it. A node with several parents is spelt out under the first."""
    below = defaultdict(list)
    for edge in reversed(graph.edges):
        below[edge.source].append(edge)
    seen = set()
    # Roots come first. What is left after them hangs from a cycle.
    for root in sorted(graph.nodes, key=lambda key: key in graph.led_to):
        waiting = [] if root in seen else [(Edge(source="", target=root), 0)]
        while waiting:
            edge, depth = waiting.pop()
            node, kind = graph.nodes[edge.target], edge.edge_type
            name = short(node)
            lead = "  " * min(depth, _DEEPEST) + ("" if kind == "leads_to" else faint(f"{one_line(kind)} → "))
            why = f' — "{one_line(edge.rationale)}"' if edge.rationale else ""
            if edge.target in seen or kind in DERIVED:
                yield lead + faint(name if kind in DERIVED else f"{name} (above)") + why
                continue
            seen.add(edge.target)
            yield lead + _template(node.node_type, node.status) % (name, one_line(node.title) + why)
            waiting += [(out, depth + 1) for out in below.get(edge.target, ())]


@cache
def _template(node_type: str, status: str) -> str:
    """Styling is slow enough to show in a large graph, so it is done once for each kind of line."""
    before, after = (text.replace("%", "%%") for text in (faint(one_line(node_type)), label(status)))
    line = f"{handle('%s')} {before}{after} {click.style('%s', bold=node_type in ('goal', 'decision'))}"
    return line if sys.stdout.isatty() else click.unstyle(line)
