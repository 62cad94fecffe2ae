"""The graph as JSON. Its names are snake_case, as the graph tools' arguments are."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sidecar.model.graph import local_number
from sidecar.model.records import Node, Theme
from sidecar.model.results import Arrow
from sidecar.model.wording import shorten
from sidecar.present import decision_json
from sidecar.present.shapes import Json, fields, filled
from sidecar.service.graph import reads
from sidecar.service.graph.pulse import Activity, Pulse

if TYPE_CHECKING:  # writes load pydantic, which a read doesn't need
    from sidecar.service.graph.writes import Created, Linked, Pivoted


def node(of: Node) -> Json:
    return {
        "id": of.id,
        "number": local_number(of),
        "change_id": of.change_id,
        "node_type": of.node_type,
        "title": of.title,
        "status": of.status,
        "description": of.description or of.rationale,
        "confidence": of.confidence,
        "branch": of.branch,
        "commit": of.commit,
        "files": of.files,
        "themes": of.themes,
        "created_at": of.created_at,
    }


def arrow(of: Arrow) -> Json:
    return {
        "from_id": of.source.id,
        "to_id": of.target.id,
        "from_number": local_number(of.source),
        "to_number": local_number(of.target),
        "from_change_id": of.edge.source,
        "to_change_id": of.edge.target,
        "edge_type": of.edge.edge_type,
        "rationale": of.edge.rationale,
        **filled(workspace=of.workspace),
    }


def brief(shape: Json) -> Json:
    """A node or an edge for an agent's context: long texts and lists are cut, and empty fields left out."""
    cut = {
        name: shorten(value) if isinstance(value, str) else value[:20] if isinstance(value, tuple) else value
        for name, value in shape.items()
    }
    return filled(**cut, truncated=cut != shape)


def group(of: reads.Group) -> Json:
    return {
        "id": of.headline.id,
        "number": local_number(of.headline),
        "title": of.headline.title,
        "size": len(of.nodes),
        "started_at": of.started_at,
        "ended_at": of.ended_at,
        "nodes": [member.id for member in of.nodes],
        **filled(workspace=of.workspace),
    }


def one(of: Node) -> Json:
    return {"node": node(of)}


def nodes(rows: Iterable[tuple[str, Node]]) -> list[Json]:
    return [node(of) | {"workspace": workspace} if workspace else node(of) for workspace, of in rows]


def parts(found: list[reads.Part]) -> Json:
    edges = [arrow(edge) for part in found for edge in reads.arrows(part.graph, part.workspace)]
    return {"nodes": nodes(row for part in found for row in part.rows), "edges": edges}


def page(found: reads.Page) -> Json:
    notices = [
        f"{found.more_nodes:,} more nodes match: pass nextCursor, or narrow the query." if found.more_nodes else "",
        f"{found.more_edges:,} edges between these nodes are left out." if found.more_edges else "",
    ]
    return {
        "nodes": list(map(brief, nodes(found.nodes))),
        "edges": [brief(arrow(edge)) for edge in found.arrows],
        "total": found.total,
        "truncated": any(notices),
        **filled(nextCursor=found.next_cursor, notice=" ".join(notices).strip()),
    }


def pulse(found: Pulse) -> Json:
    return {
        "types": dict(found.types),
        **{name: nodes(rows) for name, rows in found.concerns.items()},
        "totals": dict(found.totals),
    }


def activity(found: Activity) -> Json:
    return {
        "locks": [fields(lease) | {"workspace": name} for name, lease in found.leases],
        "branches": [{"workspace": name, "branch": of.branch, "node": brief(node(of))} for name, of in found.newest],
        **filled(truncated=found.truncated),
    }


def theme(of: Theme) -> Json:
    return {"name": of.name, "color": of.color, "description": of.description}


def linked(link: "Linked") -> Json:
    return {"edge": arrow(link.arrow), "added": link.added, **filled(advice=link.advice)}


def created(found: "Created") -> Json:
    edges = [arrow(link.arrow) for link in found.links]
    return (
        one(found.node)
        | filled(edges=edges, advice=found.advice, retry=found.retry)
        | decision_json.neighbours(found.neighbours)
    )


def pivoted(found: "Pivoted") -> Json:
    steps = {step.node_type: node(step) for step in found.steps}
    return {"superseded": node(found.superseded), **steps, **one(found.node), **filled(retry=found.retry)}
