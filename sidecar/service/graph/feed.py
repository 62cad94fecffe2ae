"""What the viewer shows, whether it asks over HTTP, asks through an editor, or has it all in a saved page."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from sidecar.disk.files import inside
from sidecar.model.errors import NotFoundError, RefusedError
from sidecar.model.graph import Graph, ends
from sidecar.model.records import Node, Theme, Value
from sidecar.relevance import pins
from sidecar.service import history, reading
from sidecar.service.graph import documents, reads
from sidecar.service.graph.documents import Attachment
from sidecar.service.history import Entry
from sidecar.workspace import story
from sidecar.workspace.cache import cached
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

_HISTORY = 30
_OPENING = 1000


class Outline(Value, frozen=True):
    workspace: str
    graph: Graph
    themes: list[Theme]
    version: str = ""
    partial: bool = False


class Unchanged(Value, frozen=True):
    version: str


class File(Value, frozen=True):
    name: str
    path: str = ""
    """Only for a file that is in the repository now, so that only such a file becomes a link."""


class Detail(Value, frozen=True):
    whole: reading.Whole
    source_file: File | None
    files: list[File]
    inherited: list[File]
    documents: list[Attachment]
    history: list[Entry] | None = None


class Saved(Value, frozen=True):
    """All that a page needs in order to stand alone."""

    outline: Outline
    details: list[Detail]
    focus: str


def answer(project: Project, resource: str, params: Mapping[str, str]) -> Outline | Unchanged | Detail:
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
        return replace(_outline(snapshot, reads.assemble(snapshot, Graph(nodes, snapshot.edges(nodes)))), partial=True)
    if resource in ("graph", "opening"):
        if params.get("since") == (version := _version(snapshot)):
            return Unchanged(version)
        return replace(_outline(snapshot, reads.whole(snapshot)), version=version)
    if resource == "node":
        node = snapshot.get(params.get("id", ""))
        # Only here, and never in a saved page: history holds text that was taken out, perhaps for a reason.
        return replace(_details(snapshot, [node])[0], history=history.of_node(snapshot, node, limit=_HISTORY))
    raise NotFoundError(f"The viewer has no resource {resource[:80]!r}.")


@cached
def _version(snapshot: Snapshot) -> str:
    return sha256(msgspec.json.encode(snapshot.cursor)).hexdigest()[:16]


def saved(project: Project, root: str = "") -> Saved:
    """The whole graph, or the chain that the node `root` is in."""
    snapshot = project.snapshot()
    graph = reads.part(snapshot, reads.Selection(start=root))
    details = _details(snapshot, list(graph.nodes.values()))
    return Saved(_outline(snapshot, graph), details, root and snapshot.get(root).change_id)


def _outline(snapshot: Snapshot, graph: Graph) -> Outline:
    return Outline(snapshot.project.name, graph, snapshot.themes())


def _details(snapshot: Snapshot, nodes: list[Node]) -> list[Detail]:
    project = snapshot.project
    inherited = story.inherited(snapshot, [node.change_id for node in nodes if node.is_decision])
    attached = defaultdict(list)
    for document, holder in documents.attached(snapshot, nodes[0] if len(nodes) == 1 else None):
        attached[holder.change_id].append(documents.described(project, document, holder))

    def detail(node: Node) -> Detail:
        gained = inherited.get(node.change_id, story.Inheritance())
        return Detail(
            reading.whole(snapshot, node),
            source_file=_file(project, node.path) if node.path else None,
            files=[_file(project, anchor) for anchor in (*node.files, *pins.pins(project, node))],
            inherited=[_file(project, anchor) for anchor in gained.files if anchor not in node.files],
            documents=attached.get(node.change_id, []),
        )

    return list(map(detail, nodes))


def _file(project: Project, anchor: str) -> File:
    path = anchor.partition("::")[0].removeprefix("/")
    with suppress(RefusedError, OSError, ValueError):
        if project.root and inside(project.root, path).is_file():
            return File(anchor, path)
    return File(anchor)
