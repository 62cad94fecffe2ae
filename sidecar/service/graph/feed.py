"""What the viewer shows, whether it asks over HTTP, asks through an editor, or has it all in a saved page."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from hashlib import sha256
from operator import attrgetter
from typing import TypeAlias

import msgspec
from msgspec.structs import replace

from sidecar.model.errors import NotFoundError, RefusedError
from sidecar.model.graph import Graph, ends
from sidecar.model.query import DECISIONS, Query
from sidecar.model.records import Node, Theme, Value
from sidecar.model.results import Ranking
from sidecar.relevance import pins
from sidecar.service import history, reading, search
from sidecar.service.graph import documents, reads
from sidecar.service.graph.documents import Attachment
from sidecar.service.history import Entry
from sidecar.service.viewer import articles, attention, folders, verdicts, weakened
from sidecar.workspace import story
from sidecar.workspace.cache import cached
from sidecar.workspace.helpers import graph_with_helpers
from sidecar.workspace.passing_on import shareable, without
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

_HISTORY = 30
_OPENING = 1000
_MATCHES = 50

Report: TypeAlias = attention.Attention | verdicts.Verdicts | folders.Folders | weakened.Weakened
_OF_A_CHECKOUT: dict[str, Callable[[Snapshot], Report]] = {
    "lint": lambda snapshot: verdicts.of(snapshot, quoting=True),
    "folders": folders.of,
    "weakened": weakened.of,
}


class Outline(Value, frozen=True):
    workspace: str
    graph: Graph
    themes: list[Theme]
    has_checkout: bool
    version: str = ""
    partial: bool = False


class Unchanged(Value, frozen=True):
    version: str


class File(Value, frozen=True):
    name: str
    path: str = ""
    """Only for a file that is in the repository now, so that only such a file becomes a link."""
    href: str = ""
    """Where it is on the code host, if that is known."""


class Detail(Value, frozen=True):
    whole: reading.Whole
    source_file: File | None
    files: list[File]
    inherited: list[File]
    documents: list[Attachment]
    article: articles.Element | None
    history: list[Entry] | None = None


class Saved(Value, frozen=True):
    """All that a page needs in order to stand alone."""

    outline: Outline
    details: list[Detail]
    focus: str
    reports: dict[str, Report]
    left_out: int
    """How many decisions `decide list` has that it hasn't."""


def answer(
    project: Project, resource: str, params: Mapping[str, str]
) -> Outline | Unchanged | Detail | Ranking | Report:
    """Answer one of the page's questions.

    - `graph`: the outline, or only its version while that is still `since`.
    - `opening`: the same, but of a large graph only enough to draw at once, around `node` if that is given.
    - `node`: the detail of `id`.
    - `search`: the decisions that answer `q`, of some `status` or of any.
    - `attention`, and in a checkout `lint`, `folders` and `weakened`: the slower parts of the overview.
    """
    snapshot = project.snapshot()
    if resource == "opening" and snapshot.count() > _OPENING:
        return replace(_outline(snapshot, _newest(snapshot, params.get("node", ""))), partial=True)
    if resource in ("graph", "opening"):
        if params.get("since") == (version := _version(snapshot)):
            return Unchanged(version)
        return replace(_outline(snapshot, _with_globals(snapshot)), version=version)
    if resource == "node":
        node = snapshot.get(params.get("id", ""))
        # Only here, and never in a saved page: history holds text that was taken out, perhaps for a reason.
        return replace(_details(snapshot, [node])[0], history=history.of_node(snapshot, node, limit=_HISTORY))
    if resource == "search":
        query = Query(node_type="decision", statuses=tuple(filter(None, [params.get("status")])))
        return search.as_typed(snapshot, params.get("q", ""), limit=_MATCHES, query=query)
    if resource == "attention":
        return attention.of(snapshot)
    if resource not in _OF_A_CHECKOUT:
        raise NotFoundError(f"The viewer has no resource {resource[:80]!r}.")
    if not project.checkout:
        raise RefusedError(f"The workspace {project.name} has no checkout here.")
    return _OF_A_CHECKOUT[resource](snapshot)


@cached
def _version(snapshot: Snapshot) -> str:
    return sha256(msgspec.json.encode(snapshot.cursor)).hexdigest()[:16]


def _newest(snapshot: Snapshot, around: str) -> Graph:
    """Files come in no order of time, and the table's nodes come oldest first."""
    near = {node.change_id for node in snapshot.named(around)}
    near |= ends(snapshot.edges(near)[:_OPENING])
    likely = {**snapshot.filed, **{node.key: node for node in snapshot.nodes(offset=snapshot.count() - _OPENING)}}
    newest = sorted(likely.values(), key=attrgetter("created_at"))[-_OPENING:]
    nodes = snapshot.by_keys(near) | {node.change_id: node for node in newest}
    return reads.assemble(snapshot, graph_with_helpers(nodes, snapshot.edges(nodes)))


def _with_globals(snapshot: Snapshot) -> Graph:
    """Global decisions bind here, so the viewer lists and counts them, as `decide list` does."""
    graph = reads.whole(snapshot)
    shown = {key: node for key, node in snapshot.graph.nodes.items() if key in graph.nodes or node.is_decision}
    return graph if len(shown) == len(graph.nodes) else Graph(shown, graph.edges)


def saved(project: Project, root: str = "") -> Saved:
    """The whole graph with its overview, or only the chain that the node `root` is in.

    It is made to be passed on, so it has no code, no history, nothing private, and no global decision but those
    linked to.
    """
    whole = project.snapshot()
    snapshot = shareable(whole, root)
    graph = reads.part(snapshot, reads.Selection(start=root))
    if not root:
        snapshot = without(snapshot, snapshot.graph.nodes.keys() - graph.nodes.keys())
    reports: dict[str, Report] = {} if root else {"attention": attention.of(snapshot)}
    if project.checkout and not root:
        reports["folders"] = folders.of(snapshot)
        reports["lint"] = verdicts.of(snapshot, quoting=False)
    tags = {name.casefold() for node in graph.nodes.values() for name in node.themes}
    return Saved(
        replace(_outline(snapshot, graph), themes=[one for one in snapshot.themes() if one.name.casefold() in tags]),
        _details(snapshot, list(graph.nodes.values())),
        root and snapshot.get(root).change_id,
        reports,
        whole.count(DECISIONS) - sum(node.is_decision for node in graph.nodes.values()),
    )


def _outline(snapshot: Snapshot, graph: Graph) -> Outline:
    return Outline(snapshot.project.name, graph, snapshot.themes(), bool(snapshot.project.checkout))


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
            source_file=_source_file(project, node) if node.path else None,
            files=[_file(project, anchor) for anchor in (*node.files, *pins.pins(project, node))],
            inherited=[_file(project, anchor) for anchor in gained.files if anchor not in node.files],
            documents=attached.get(node.change_id, []),
            article=articles.of(snapshot, node),
        )

    return list(map(detail, nodes))


def _source_file(project: Project, node: Node) -> File:
    path = articles.repository_file(project, node.path)
    return File(node.place, path, path and articles.on_the_web(project, path, f"L{node.line}" if node.line else ""))


def _file(project: Project, anchor: str) -> File:
    return File(anchor, articles.repository_file(project, anchor.partition("::")[0].removeprefix("/")))
