"""Deciduous graphs: graph-data.json, graph.json, patches and the SQLite database."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar

from msgspec.structs import replace
from pydantic import Field

from sidecar.formats.bundle import Bundle, naming, stable_id
from sidecar.formats.entries import Entry, Stamp
from sidecar.model.errors import InvalidError
from sidecar.model.records import DEFAULT_SCOPE, Document, Edge, Node, Theme

D = TypeVar("D", bound=Entry)
Number: TypeAlias = Annotated[int | str | None, Field(union_mode="left_to_right")]
"""A row's id: 7 and "7" are the same one."""
_CARRIED = (
    "title",
    "description",
    "status",
    "confidence",
    "branch",
    "commit",
    "files",
    "themes",
    "supersedes",
    "extra",
)
_TABLES = {
    "nodes": "decision_nodes",
    "edges": "decision_edges",
    "themes": "themes",
    "node_themes": "node_themes",
    "documents": "node_documents",
}


class Dated(Entry):
    id: Number = None
    author: str = ""
    created_at: Stamp = ""
    updated_at: Stamp = ""
    deleted_at: Stamp = ""

    def common(self, top: "Dated") -> dict[str, Any]:
        """A patch gives one author and date for all that it holds."""
        created = self.created_at or top.created_at
        updated = max(created, self.updated_at, self.deleted_at)
        return {
            "author": self.author or top.author,
            "created_at": created,
            "updated_at": updated,
            "deleted_at": self.deleted_at,
        }


class TheirNode(Dated):
    title: str = "(untitled)"
    node_type: str
    change_id: str = ""
    description: str = ""
    status: str = "pending"
    metadata_json: Any = None
    metadata: Any = None


class TheirEdge(Dated):
    edge_id: str = ""
    from_node_id: Number = None
    to_node_id: Number = None
    from_change_id: str = ""
    to_change_id: str = ""
    edge_type: str = "leads_to"
    rationale: str = ""
    weight: float = 1.0


class TheirTheme(Dated):
    name: str
    change_id: str = ""
    color: str = ""
    description: str = ""


class TheirTag(Dated):
    node_id: Number = None
    theme_id: Number = None
    node_change_id: str = ""
    theme_change_id: str = ""


class TheirDocument(Dated):
    node_id: Number = None
    node_change_id: str = ""
    content_hash: str
    original_filename: str = ""
    storage_filename: str = ""
    mime_type: str = ""
    file_size: int = 0
    description: str = ""
    attached_at: Stamp = ""
    attached_by: str = ""
    detached_at: Stamp = ""


def is_graph(data: Any) -> bool:
    """The file's name is generic, so its shape decides."""
    graph = _unwrapped(data)
    if not isinstance(graph, dict) or not isinstance(graph.get("nodes"), list | dict):
        return False
    nodes = _part(graph, "nodes")
    return not nodes or any(isinstance(node, dict) and "node_type" in node for node in nodes)


def read_database(path: Path) -> dict[str, Any]:
    """The tables, in the shape of graph-data.json. The columns differ between versions that claim one number."""
    try:
        mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"  # the second leaves no files behind
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as database:
            database.row_factory = sqlite3.Row
            present = {row["name"] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            if _TABLES["nodes"] not in present:
                raise InvalidError(f"{path.name} is a database, but not Deciduous's: it has no decision_nodes table.")
            return {
                part: [dict(row) for row in database.execute(f"SELECT * FROM {table}")]
                for part, table in _TABLES.items()
                if table in present
            }
    except sqlite3.Error as error:
        raise InvalidError(f"{path.name} can't be read: {error}.") from None


def read_graph(data: Any) -> Bundle:
    return _Graph(_unwrapped(data)).bundle


class _Graph:
    def __init__(self, graph: dict[str, Any]) -> None:
        self.bundle = Bundle("Deciduous graph", carried=_CARRIED)
        self._top = Dated.read({name: graph.get(name) for name in ("author", "created_at")})
        self._nodes: dict[str, Node] = {}
        self._keys: dict[object, str] = {}
        """By row id. It outranks a change_id beside it, because real graphs hold stale ones."""
        self._add_nodes(_read(TheirNode, graph, "nodes"))
        for edge in _read(TheirEdge, graph, "edges"):
            self._add_edge(edge)
        tags = [*_read(TheirTag, graph, "node_themes"), *_read(TheirTag, graph, "tags")]
        self._add_themes(_read(TheirTheme, graph, "themes"), tags)
        self.bundle.records[:0] = self._nodes.values()
        self.bundle.records += [_document(entry, self._keys) for entry in _read(TheirDocument, graph, "documents")]

    def _add_nodes(self, entries: list[TheirNode]) -> None:
        for entry in sorted(entries, key=lambda e: (e.id if isinstance(e.id, int) else 0, e.created_at)):
            node = _node(entry, self._top)
            self._nodes[node.key] = node
            if entry.id is not None:
                self._keys[entry.id] = node.key
            if isinstance(entry.id, int) and 0 < entry.id < 10**9:
                self.bundle.numbers[node.key] = entry.id

    def _add_edge(self, edge: TheirEdge) -> None:
        nodes = self._nodes
        source = self._keys.get(edge.from_node_id) or edge.from_change_id
        target = self._keys.get(edge.to_node_id) or edge.to_change_id
        if not source or not target:
            self.bundle.skipped.append(f"edge {edge.from_node_id} → {edge.to_node_id}: the file lacks one of its ends")
        elif edge.edge_type == "supersedes" and source != target and {source, target} <= nodes.keys():
            old, new = sorted((nodes[source], nodes[target]), key=lambda n: (n.status != "superseded", n.created_at))
            nodes[new.key] = new if edge.deleted_at else replace(new, supersedes=(*new.supersedes, old.key))
        else:
            about: dict[str, Any] = {"edge_type": edge.edge_type, "rationale": edge.rationale, "weight": edge.weight}
            self.bundle.records.append(Edge(source=source, target=target, **about, **edge.common(self._top)))

    def _add_themes(self, themes: list[TheirTheme], tags: list[TheirTag]) -> None:
        names: dict[object, str] = {}
        for theme in themes:
            names |= {key: theme.name for key in (theme.id, theme.change_id) if key and not theme.deleted_at}
            self.bundle.records.append(
                Theme(name=theme.name, color=theme.color, description=theme.description, **theme.common(self._top))
            )
        for tag in (tag for tag in tags if not tag.deleted_at):
            tagged = self._nodes.get(self._keys.get(tag.node_id) or tag.node_change_id)
            name = names.get(tag.theme_id) or names.get(tag.theme_change_id)
            if tagged and name:
                self._nodes[tagged.key] = replace(tagged, themes=(*tagged.themes, name))
            else:
                self.bundle.skipped.append("a tag: the file lacks its node or its theme")


def _unwrapped(data: Any) -> Any:
    return data["data"] if isinstance(data, dict) and data.keys() >= {"ok", "data"} else data


def _part(graph: dict[str, Any], name: str) -> list[Any]:
    found = graph.get(name) or []
    if not isinstance(found, list | dict):
        raise InvalidError(f"`{name}` must be a list.")
    return list(found.values()) if isinstance(found, dict) else found


def _read(kind: type[D], graph: dict[str, Any], name: str) -> list[D]:
    entries = []
    for number, entry in enumerate(_part(graph, name), 1):
        with naming(f"{name}, entry {number}"):
            entries.append(kind.read(entry))
    return entries


def _node(entry: TheirNode, top: Dated) -> Node:
    metadata = _metadata(entry.metadata if entry.metadata is not None else entry.metadata_json)
    known: dict[str, Any] = {}
    if re.fullmatch(r"100|\d\d?", str(metadata.get("confidence")).removesuffix(".0")):
        known["confidence"] = int(float(metadata["confidence"]))
    if isinstance(metadata.get("branch"), str):
        known["branch"] = metadata["branch"]
    if re.fullmatch("[0-9a-fA-F]{4,64}", str(metadata.get("commit"))):  # a stored HEAD meant another day's commit
        known["commit"] = str(metadata["commit"])
    files = metadata.get("files")
    if isinstance(files := files.split(",") if isinstance(files, str) else files, list):
        known["files"] = tuple(filter(None, (str(file).strip() for file in files)))
    node_type, status = entry.node_type.strip().lower(), entry.status.strip().lower()
    return Node(
        change_id=entry.change_id or stable_id(entry.id, entry.created_at or entry.title),
        title=entry.title,
        description=entry.description,
        node_type=node_type,
        status="completed" if status == "done" else status,
        scope=DEFAULT_SCOPE if node_type == "decision" else "",
        source="agent",
        extra={name: value for name, value in metadata.items() if name not in known} | (entry.model_extra or {}),
        **known,
        **entry.common(top),
    )


def _metadata(value: Any) -> dict[str, Any]:
    try:
        parsed = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        parsed = value
    return parsed if isinstance(parsed, dict) else {"metadata": parsed} if parsed else {}


def _document(entry: TheirDocument, by_number: dict[object, str]) -> Document:
    return Document(
        node=by_number.get(entry.node_id) or entry.node_change_id,
        content_hash=entry.content_hash.lower(),
        name=entry.original_filename or entry.storage_filename,
        mime_type=entry.mime_type,
        size=entry.file_size,
        description=entry.description,
        author=entry.attached_by,
        created_at=entry.attached_at,
        updated_at=max(entry.attached_at, entry.detached_at),
        deleted_at=entry.detached_at,
    )
