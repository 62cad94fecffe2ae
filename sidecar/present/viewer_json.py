"""What the viewer shows, as JSON."""

from sidecar.formats import article
from sidecar.model.graph import local_number
from sidecar.model.records import Node
from sidecar.present import decision_json, history_json
from sidecar.present.shapes import Json, fields, filled
from sidecar.service.graph.feed import Detail, Outline, Saved, Unchanged

_SUMMARY = 240
_COLUMNS = "key id number type status title summary scope confidence branch themes created helper adr"


def answer(found: Outline | Unchanged | Detail) -> Json:
    match found:
        case Outline():
            return _outline(found)
        case Detail():
            return _detail(found)
    return fields(found)


def saved(page: Saved) -> Json:
    details = {one.whole.node.change_id: _detail(one) for one in page.details}
    return {"graph": _outline(page.outline), "details": details, "focus": page.focus}


def _outline(outline: Outline) -> Json:
    """Every node and edge, as rows. Edges, chains and sessions give nodes by their row."""
    graph = outline.graph
    row = {key: place for place, key in enumerate(graph.nodes)}

    def group(nodes: list[Node]) -> tuple[int, list[int]]:
        return row[graph.headline(nodes).change_id], [row[node.change_id] for node in nodes]

    return {
        **filled(version=outline.version, partial=outline.partial),
        "workspace": outline.workspace,
        "columns": _COLUMNS.split(),
        "nodes": list(map(_row, graph.nodes.values())),
        "edges": [
            (row[edge.source], row[edge.target], "rejected" if graph.rejects(edge) else edge.edge_type, edge.rationale)
            for edge in graph.edges
        ],
        "chains": [group(chain) for chain in graph.chains if len(chain) > 1],
        "sessions": list(map(group, graph.sessions)),
        "colors": {theme.name.lower(): theme.color for theme in outline.themes},
    }


def _row(node: Node) -> tuple[object, ...]:
    return (
        node.change_id,
        node.id,
        local_number(node),
        node.node_type,
        node.status,
        node.title,
        (node.rationale or node.description)[:_SUMMARY],
        node.scope,
        node.confidence,
        node.branch,
        node.themes,
        node.created_at,
        node.helper,
        node.is_adr,
    )


def _detail(detail: Detail) -> Json:
    node, shape = detail.whole.node, decision_json.whole(detail.whole)
    if node.sections:  # only these are known to be Markdown: elsewhere `__init__` and `*.py` mean what they say
        shape["article"] = article.steps(shape.pop("description", ""))
    if detail.history is not None:
        shape["history"] = list(map(history_json.entry, detail.history))
    linked = filled(
        source_file=detail.source_file, files=detail.files, inherited=detail.inherited, documents=detail.documents
    )
    return shape | fields(linked) | filled(prompt=node.extra.get("prompt"))
