"""The graph as text. Nodes go by their local numbers, which are the quickest to type."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cache

import click

from sidecar.cli.output import faint, handle, label, note, one_line, table
from sidecar.model.graph import DERIVED, Graph
from sidecar.model.records import Edge
from sidecar.present.graph_json import number
from sidecar.present.shapes import Json
from sidecar.service import Project
from sidecar.service.graph.graph_reads import awaits_sync

EMPTY = "The graph is empty. `decide add goal TITLE` starts one."
_DEEPEST = 16


def short(shape: Json, end: str = "") -> str:
    """The number of a node, or of the `from_` or `to_` end of an edge. One that has none goes by its handle."""
    return str(shape[f"{end}number"] or one_line(shape[f"{end}id"]))


def rows(found: list[Json], cells: list[list[str]], header: list[str], stretch: int) -> list[str]:
    """A table, with a last column for the workspace when the results come from several."""
    if not found:
        return []
    if "workspace" in found[0]:
        cells = [[*row, one["workspace"]] for row, one in zip(cells, found, strict=True)]
        header = [*header, "Workspace"]
    return table(cells, header, stretch)


def nodes(found: list[Json]) -> list[str]:
    cells = [[short(n), n["node_type"], n["title"], n["status"], _percent(n["confidence"]), n["id"]] for n in found]
    return rows(found, cells, ["ID", "Type", "Title", "Status", "Confidence", "Handle"], stretch=2)


def _percent(confidence: int | None) -> str:
    return "" if confidence is None else f"{confidence}%"


def groups(found: list[Json]) -> list[str]:
    cells = [[g["id"], g["title"], str(g["size"]), _local(g["started_at"]), _local(g["ended_at"])] for g in found]
    return rows(found, cells, ["ID", "Title", "Nodes", "From", "To"], stretch=1)


def _local(timestamp: str) -> str:
    """A time on this machine's clock. No date, or one that the platform can't convert, is left as it is."""
    try:
        return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError, OSError):
        return timestamp


def created(node: Json, *, retry: bool) -> str:
    verb = "Already created" if retry else "Created"
    confidence = "" if node["confidence"] is None else f" [confidence: {node['confidence']}%]"
    branch = f" [branch: {one_line(node['branch'])}]" if node["branch"] else ""
    about = f"(type: {node['node_type']}){confidence}{branch} [handle: {one_line(node['id'])}]"
    return f"{verb} node {handle(short(node))} {about}"


def arrow(edge: Json) -> str:
    rationale = f' "{one_line(edge["rationale"])}"' if edge["rationale"] else ""
    return f"{handle(short(edge, 'from_'))} → {handle(short(edge, 'to_'))} ({one_line(edge['edge_type'])}){rationale}"


def remarks(reply: Json) -> None:
    if "advice" in reply:
        note(f"Note: {reply['advice']}")
    for kind in ("similar", "related"):
        for other in reply.get(kind, ()):
            note(one_line(f"{kind.capitalize()}: {other['id']} {other['decision']}"))


def mention_sync(projects: list[Project]) -> None:
    if any(map(awaits_sync, projects)):
        note("The shared graph is in .decisions/graph.json. `decide sync` takes it in.")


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
            name = number(node) or one_line(node.id)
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
