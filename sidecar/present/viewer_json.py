"""What the viewer shows, as JSON."""

from collections.abc import Callable

import msgspec

from sidecar.model.graph import local_number
from sidecar.model.records import Node
from sidecar.model.results import Ranking
from sidecar.model.wording import shorten
from sidecar.present import decision_json, history_json, overview_json
from sidecar.present.shapes import Json, fields, filled
from sidecar.search.words import STOP_WORDS
from sidecar.service.graph.feed import Detail, Outline, Report, Saved, Unchanged

_SUMMARY = 240
_COLUMNS = """
    key id number type status title summary scope confidence branch themes created helper adr private caveat enforcement
"""


def answer(found: Outline | Unchanged | Detail | Ranking | Report) -> Json:
    match found:
        case Outline():
            return _outline(found)
        case Detail():
            return _detail(found)
        case Unchanged():
            return fields(found)
        case Ranking():
            results = [(match.node.change_id, shorten(match.passage)) for match in found.matches]
            return {"results": results, **filled(notice=found.notice)}
    return overview_json.report(found)


def saved(page: Saved) -> Json:
    details = {one.whole.node.change_id: _detail(one) for one in page.details}
    reports = {name: overview_json.report(report) for name, report in page.reports.items()}
    graph = _outline(page.outline) | {"leftOut": page.left_out}
    return {"graph": graph, "details": details, "focus": page.focus, "reports": reports}


def _outline(outline: Outline) -> Json:
    """Every node and edge, as rows. Edges, chains and sessions give nodes by their row."""
    graph = outline.graph
    row = {key: place for place, key in enumerate(graph.nodes)}

    spellings = {theme.name.casefold(): theme.name for theme in outline.themes}

    def spelled(theme: str) -> str:
        """`Docs` and `docs` are one theme."""
        return spellings.setdefault(theme.casefold(), theme)

    def group(nodes: list[Node]) -> tuple[int, list[int]]:
        return row[graph.headline(nodes).change_id], [row[node.change_id] for node in nodes]

    return {
        **filled(version=outline.version, partial=outline.partial),
        "workspace": outline.workspace,
        "hasCheckout": outline.has_checkout,
        "stopWords": sorted(STOP_WORDS),
        "columns": _COLUMNS.split(),
        "nodes": [_row(node, spelled) for node in graph.nodes.values()],
        "edges": [
            (row[edge.source], row[edge.target], "rejected" if graph.rejects(edge) else edge.edge_type, edge.rationale)
            for edge in graph.edges
        ],
        "chains": [group(chain) for chain in graph.chains if len(chain) > 1],
        "sessions": list(map(group, graph.sessions)),
        "colors": {theme.name: theme.color for theme in outline.themes},
    }


def _row(node: Node, spelled: Callable[[str], str]) -> tuple[object, ...]:
    return (
        node.change_id,
        node.id,
        local_number(node),
        node.node_type,
        node.status,
        node.title,
        shorten(node.rationale or node.description, _SUMMARY),
        node.scope,
        node.confidence,
        node.branch,
        node.themes and list(dict.fromkeys(map(spelled, node.themes))),
        node.created_at,
        node.helper,
        node.is_adr,
        node.private,
        node.caveat,
        node.enforcement if node.is_decision and node.in_force and not node.elsewhere else "",
    )


def _detail(detail: Detail) -> Json:
    node, shape = detail.whole.node, decision_json.whole(detail.whole)
    if detail.article:
        shape.pop("description", None)
        shape["article"] = msgspec.to_builtins(detail.article)
    if node.checks:
        shape["checks"] = list(map(overview_json.check, node.checks))
    if detail.history is not None:
        shape["history"] = list(map(history_json.entry, detail.history))
    linked = filled(
        source_file=detail.source_file, files=detail.files, inherited=detail.inherited, documents=detail.documents
    )
    return shape | fields(linked) | filled(prompt=node.extra.get("prompt"))
