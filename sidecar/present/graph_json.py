"""The JSON shapes of nodes and edges. Their names are snake_case, as the graph tools' arguments are."""

from sidecar.model.graph import Graph
from sidecar.model.records import Edge, Node
from sidecar.model.wording import shorten
from sidecar.present.shapes import Json, filled


def number(of: Node) -> int | None:
    """A node's local number. A global decision has none here, nor has a file that the table has never seen."""
    return None if of.is_global else of.number or None


def name(of: Node) -> str:
    return f"{of.number} ({of.id})" if number(of) else of.id


def node(of: Node) -> Json:
    return {
        "id": of.id,
        "number": number(of),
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


def edge(of: Edge, nodes: dict[str, Node]) -> Json:
    source, target = nodes[of.source], nodes[of.target]
    return {
        "from_id": source.id,
        "to_id": target.id,
        "from_number": number(source),
        "to_number": number(target),
        "from_change_id": of.source,
        "to_change_id": of.target,
        "edge_type": of.edge_type,
        "rationale": of.rationale,
    }


def brief(shape: Json) -> Json:
    """A node or an edge for an agent's context: long texts and lists are cut, and empty fields left out."""
    cut = {
        name: shorten(value) if isinstance(value, str) else value[:20] if isinstance(value, tuple) else value
        for name, value in shape.items()
    }
    return filled(**cut, truncated=cut != shape)


def group(graph: Graph, nodes: list[Node]) -> Json:
    """A chain or a session."""
    first = graph.headline(nodes)
    times = [member.created_at for member in nodes if member.created_at] or [""]
    return {
        "id": first.id,
        "number": number(first),
        "title": first.title,
        "size": len(nodes),
        "started_at": min(times),
        "ended_at": max(times),
        "nodes": [member.id for member in nodes],
    }
