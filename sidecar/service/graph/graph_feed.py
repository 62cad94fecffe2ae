"""What the viewer shows, whether it asks over HTTP, asks through an editor, or has it all in a saved page."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256

import msgspec

from sidecar.disk.files import inside
from sidecar.formats import article
from sidecar.model.errors import NotFoundError, RefusedError
from sidecar.model.graph import Graph, ends
from sidecar.model.records import Node
from sidecar.present import decision_json, graph_json, history_json, shapes
from sidecar.present.shapes import Json
from sidecar.relevance import pins
from sidecar.service import history, reading
from sidecar.service.graph import documents, graph_reads
from sidecar.workspace import story
from sidecar.workspace.cache import cached
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

_SUMMARY = 240
_HISTORY = 30
_OPENING = 1000
_COLUMNS = "key id number type status title summary scope confidence branch themes created helper adr"


def answer(project: Project, resource: str, params: Mapping[str, str]) -> Json:
    """Answer one of the page's questions.

    - `graph`: the outline, or only its version while that is still `since`.
    - `opening`: the same, but of a large graph only enough to draw at once, around `node` if that is given.
    - `node`: the detail of `id`.
    """
    snapshot = project.snapshot()
    if resource == "opening" and (older := snapshot.count() - _OPENING) > 0:
        near = {node.change_id for node in snapshot.named(params.get("node", ""))}
        near |= ends(snapshot.edges(near)[:_OPENING])
        nodes = snapshot.by_keys(near) | {node.change_id: node for node in snapshot.nodes(offset=older)}
        return outline(project, graph_reads.assemble(snapshot, nodes, snapshot.edges(nodes))) | {"partial": True}
    if resource in ("graph", "opening"):
        version = _version(snapshot)
        unchanged = params.get("since") == version
        return {"version": version, **({} if unchanged else outline(project, graph_reads.whole(project.snapshot())))}
    if resource == "node":
        node = snapshot.get(params.get("id", ""))
        # Only here, and never in a saved page: history holds text that was taken out, perhaps for a reason.
        past = history_json.entries(history.of_node(snapshot, node, limit=_HISTORY))
        return details(project, [node])[node.change_id] | {"history": past["entries"]}
    raise NotFoundError(f"The viewer has no resource {resource[:80]!r}.")


@cached
def _version(snapshot: Snapshot) -> str:
    return sha256(msgspec.json.encode(snapshot.cursor)).hexdigest()[:16]


def outline(project: Project, graph: Graph) -> Json:
    """Every node and edge, as rows. Edges, chains and sessions give nodes by their row."""
    row = {key: place for place, key in enumerate(graph.nodes)}

    def group(nodes: list[Node]) -> tuple[int, list[int]]:
        return row[graph.headline(nodes).change_id], [row[node.change_id] for node in nodes]

    return {
        "workspace": project.name,
        "columns": _COLUMNS.split(),
        "nodes": list(map(_row, graph.nodes.values())),
        "edges": [
            (row[edge.source], row[edge.target], "rejected" if graph.rejects(edge) else edge.edge_type, edge.rationale)
            for edge in graph.edges
        ],
        "chains": [group(chain) for chain in graph.chains if len(chain) > 1],
        "sessions": list(map(group, graph.sessions)),
        "colors": {theme.name.lower(): theme.color for theme in project.snapshot().stored.themes()},
    }


def _row(node: Node) -> tuple[object, ...]:
    return (
        node.change_id,
        node.id,
        graph_json.number(node),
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


def details(project: Project, nodes: list[Node]) -> dict[str, Json]:
    snapshot = project.snapshot()
    inherited = story.inherited(snapshot, [node.change_id for node in nodes if node.is_decision])
    attached = defaultdict(list)
    for document, holder in documents.attached(project, nodes[0] if len(nodes) == 1 else None):
        attached[holder.change_id].append(documents.shape(project, document, holder))

    def detail(node: Node) -> Json:
        gained = inherited.get(node.change_id, story.Inheritance())
        shape = decision_json.whole(reading.whole(snapshot, node))
        if node.sections:  # only these are known to be Markdown: elsewhere `__init__` and `*.py` mean what they say
            shape["article"] = article.steps(shape.pop("description", ""))
        return shape | shapes.filled(
            prompt=node.extra.get("prompt"),
            source_file=node.path and _file(project, node.path),
            files=[_file(project, anchor) for anchor in (*node.files, *pins.pins(project, node))],
            inherited=[_file(project, anchor) for anchor in gained.files if anchor not in node.files],
            documents=attached.get(node.change_id),
        )

    return {node.change_id: detail(node) for node in nodes}


def _file(project: Project, anchor: str) -> Json:
    """`path` is given only for a file that is in the repository now, so that only such a file becomes a link."""
    path = anchor.partition("::")[0].removeprefix("/")
    with suppress(RefusedError, OSError, ValueError):
        if project.root and inside(project.root, path).is_file():
            return {"name": anchor, "path": path}
    return {"name": anchor}
