"""The frames of a team server's event stream, as JSON."""

from sidecar.model.records import Document, Edge, Entity, Node, Theme
from sidecar.model.wording import shorten
from sidecar.present.shapes import Json
from sidecar.service.team.feed import Frame


def frame(found: Frame) -> Json:
    revision = found.revision
    return {
        **_pointer(revision.record, found.nodes),
        "op": "DELETE" if revision.record.deleted_at else "INSERT" if found.is_new else "UPDATE",
        "workspace": found.workspace,
        "seq": revision.seq,
        "at": revision.at,
        "author": revision.caller.user,
        "cursor": found.cursor,
    }


def _pointer(record: Entity, nodes: list[Node]) -> Json:
    match record:
        case Node():
            return {
                "table": "decision_nodes",
                "id": record.id,
                "change_id": record.change_id,
                "node_type": record.node_type,
                "status": record.status,
                "branch": record.branch,
                "title": shorten(record.title),
            }
        case Edge():
            source, target = nodes
            return {
                "table": "decision_edges",
                "id": record.key,
                "edge_type": record.edge_type,
                "from_change_id": record.source,
                "to_change_id": record.target,
                "from_id": source.id,
                "to_id": target.id,
                "branch": source.branch,
            }
        case Document():
            [owner] = nodes
            return {"table": "node_documents", "id": owner.id, "branch": owner.branch, "title": shorten(record.name)}
        case Theme():
            return {"table": "themes", "id": record.key, "branch": "", "title": shorten(record.name)}
