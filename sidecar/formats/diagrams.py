"""A graph as Graphviz DOT or as a Mermaid flowchart. Nothing in a record can act as syntax in either."""

import re
import textwrap

from sidecar.model.graph import DERIVED, Graph
from sidecar.model.records import Edge, Node

_COLOURS = {
    "goal": ("#fef3c7", "#b45309"),
    "option": ("#e0f2fe", "#0369a1"),
    "decision": ("#e0e7ff", "#4338ca"),
    "action": ("#fce7f3", "#be185d"),
    "outcome": ("#dcfce7", "#15803d"),
    "observation": ("#f1f5f9", "#475569"),
    "revisit": ("#ffedd5", "#c2410c"),
}
"""Fill and outline."""
_LINE, _LINES = 36, 4


def _folded(text: str) -> list[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in text[: 2 * _LINE * _LINES])
    return textwrap.wrap(printable, _LINE, max_lines=_LINES, placeholder="…")


def _node_lines(node: Node) -> list[str]:
    return _folded(f"{node.id} {'' if node.in_force else f'({node.status})'}") + _folded(node.title)


def _edge_lines(edge: Edge) -> list[str]:
    return _folded(": ".join(filter(None, ["" if edge.edge_type == "leads_to" else edge.edge_type, edge.rationale])))


def _style(node: Node) -> str:
    return node.node_type if node.node_type in _COLOURS else "observation"


def _names(graph: Graph) -> dict[str, str]:
    return {key: f"n{place}" for place, key in enumerate(graph.nodes, 1)}


def _is_aside(graph: Graph, edge: Edge) -> bool:
    return graph.rejects(edge) or edge.edge_type in (*DERIVED, "took_from")


def dot(graph: Graph) -> str:
    def label(lines: list[str]) -> str:
        # Graphviz reads entities in a plain label too.
        escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
        return 'label="' + "\\n".join(escaped) + '"'

    names = _names(graph)
    lines = [
        "rankdir=LR;",
        'node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11];',
        'edge [color="#64748b", fontname="Helvetica", fontsize=9];',
    ]
    for key, node in graph.nodes.items():
        fill, outline = _COLOURS[_style(node)]
        dashed = "" if node.in_force else ', style="rounded,dashed"'
        lines.append(f'{names[key]} [{label(_node_lines(node))}, fillcolor="{fill}", color="{outline}"{dashed}];')
    for edge in graph.edges:
        style = ", style=dashed" if _is_aside(graph, edge) else ""
        style += ", constraint=false" if edge.edge_type in DERIVED else ""
        lines.append(f"{names[edge.source]} -> {names[edge.target]} [{label(_edge_lines(edge))}{style}];")
    return "digraph decisions {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def mermaid(graph: Graph) -> str:
    def label(lines: list[str]) -> str:
        # Punctuation can be Markdown, HTML, a directive or an icon here, so nearly all of it goes as a code.
        escaped = (re.sub(r"[^\w ,.?/'-]|_", lambda found: f"#{ord(found[0])};", line) for line in lines)
        return '"' + "<br>".join(escaped) + '"'

    names = _names(graph)
    lines = [f"{names[key]}[{label(_node_lines(node))}]:::{_style(node)}" for key, node in graph.nodes.items()]
    for edge in graph.edges:
        text = _edge_lines(edge)
        arrow = ("-.->" if _is_aside(graph, edge) else "-->") + (f"|{label(text)}|" if text else "")
        lines.append(f"{names[edge.source]} {arrow} {names[edge.target]}")
    lines += [f"classDef {name} fill:{fill},stroke:{line},color:#0f172a" for name, (fill, line) in _COLOURS.items()]
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)
