"""A project at one moment: its checkout's files, then its table, then the global workspace.

Every node comes out as it counts here. Its status may be derived, its id may be in the long form, and the checks of
one from another branch only advise. `as_written` gives it back as it is stored.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from sidecar.disk.files import load_cached, save_cached
from sidecar.model import handles
from sidecar.model.errors import InvalidError, NotFoundError
from sidecar.model.query import EVERY_NODE, Query
from sidecar.model.records import Edge, Entity, Node, Theme, Value
from sidecar.store.stored import Adjustments, Position, Stored
from sidecar.workspace import awaited, standing
from sidecar.workspace.cache import Cache, cached
from sidecar.workspace.files.file_records import MANY_FILES, FileRecords
from sidecar.workspace.git_facts import State
from sidecar.workspace.lineage import Lineage

if TYPE_CHECKING:
    from sidecar.model.graph import Graph
    from sidecar.workspace.project import Project

_MANY_REVISIONS = 20_000
_EDGE_KEY = r"edge:(.*?):\w+:(.*)"


class Cursor(Value, frozen=True):
    """A state of a snapshot. An index stores one, and later asks what has changed since."""

    table: Position
    global_store: Position
    files: dict[str, str]
    derived: dict[str, str]
    """By key, all that is worked out of a record, and so can change while the record doesn't."""


class Snapshot(Cache):
    """Reads are indexed look-ups, so it costs nothing to open."""

    def __init__(
        self, project: "Project", stored: Stored, global_store: Stored | None, files: FileRecords, branches: State
    ) -> None:
        super().__init__()
        self.project = project
        self.stored = stored
        self.global_store = global_store
        """None if this is the global workspace itself."""
        self.files = files
        self.problems = files.problems
        self.notices = files.notices
        """What the readers of ADRs left out or didn't understand. Unlike a problem, none fails anything."""
        self._positions = stored.position(), global_store.position() if global_store else (0, "")
        self._branches = branches

    def same_state_as(self, other: "Snapshot") -> bool:
        return self.files is other.files and (self._positions, self._branches) == (other._positions, other._branches)

    @cached_property
    def cursor(self) -> Cursor:
        derived: dict[str, str] = dict(self.standing)
        derived |= {key: sha256(repr(node).encode()).hexdigest() for key, node in self.awaited.items()}
        for mark, keys in (("superseded", self._lineage.superseded), ("clashing", self._clashing)):
            derived |= {key: f"{derived.get(key)} {mark}" for key in keys}
        return Cursor(*self._positions, self.files.digests, derived)

    @cached_property
    def standing(self) -> dict[str, standing.Place]:
        """By key, for the table's records that are not in this checkout's files and don't simply bind."""
        return standing.of(self.project, self.stored, self.files.digests)

    @cached_property
    def awaited(self) -> dict[str, Node]:
        """By key, the nodes that bind here as the default branch's files have them."""
        return awaited.of(self.project, self.stored, self.standing)

    @cached_property
    def _from_files(self) -> dict[str, Node]:
        return self.files.nodes | self.awaited if self.awaited else self.files.nodes

    @cached_property
    def _hidden(self) -> set[str]:
        """The keys for which the table has no say."""
        return {key for key, place in self.standing.items() if place in standing.GONE}.union(
            self.files.digests, self.awaited
        )

    @cached_property
    def _lineage(self) -> Lineage:
        stored = [*self.stored.claims(), *(self.global_store.claims() if self._positions[1][0] else ())]  # type: ignore[union-attr]
        filed = [(key, old, node.status) for key, node in self._from_files.items() for old in node.supersedes]
        elsewhere = {key for key, place in self.standing.items() if place == "elsewhere"}
        return Lineage([*(claim for claim in stored if claim[0] not in self._hidden), *filed], elsewhere)

    @cached_property
    def _by_handle(self) -> dict[str, list[str]]:
        """The keys of the nodes that have each handle, of those that are in a file or may be taken twice."""
        found: dict[str, list[str]] = {}
        for key, node in self._from_files.items():
            found.setdefault(handles.normalise(node.id), []).append(key)
        for handle, key in self.stored.holders(list(found)):
            if key not in self._hidden:
                found.setdefault(handle, []).append(key)
        return found

    @cached_property
    def _clashing(self) -> set[str]:
        return {key for keys in self._by_handle.values() if len(keys) > 1 for key in keys}

    @cached_property
    def _adjustments(self) -> Adjustments:
        return Adjustments(self._hidden, self._lineage.superseded)

    def _shown(self, node: Node) -> Node:
        key, changes = node.change_id, dict[str, Any]()
        if key in self._lineage.superseded and node.status != "rejected":
            changes["status"] = "superseded"
        if key in self._clashing:
            changes["id"] = handles.long(node)
        if place := self.standing.get(key):
            changes["path"] = "" if self.project.root else node.path
        if place == "elsewhere":
            changes |= {"elsewhere": True, "checks": tuple(replace(check, severity="info") for check in node.checks)}
        return replace(node, **changes) if changes else node

    def as_written(self, key: str) -> Entity | None:
        """A record as its file has it, or else the table. It may be deleted, or count for nothing here."""
        return self._from_files.get(key) or self.files.others.get(key) or self.stored.record(key)

    @cached_property
    def filed(self) -> dict[str, Node]:
        """The nodes that live in the checkout's files, by change_id."""
        return self._numbered(self.files.nodes)

    @cached_property
    def _untabled(self) -> dict[str, Node]:
        """The nodes that are not read from the table."""
        return self.filed | self._numbered(self.awaited) if self.awaited else self.filed

    def _numbered(self, nodes: dict[str, Node]) -> dict[str, Node]:
        numbers = self.stored.numbers(nodes) if nodes else {}
        return {key: self._shown(replace(n, number=numbers[key]) if key in numbers else n) for key, n in nodes.items()}

    @cached_property
    def _globals(self) -> dict[str, Node]:
        nodes = self.global_store.nodes(EVERY_NODE) if self.global_store and self._positions[1][0] else []
        return {node.change_id: self._shown(node) for node in nodes}

    def by_keys(self, keys: Collection[str]) -> dict[str, Node]:
        """The nodes that have these change_ids. Missing ones are left out."""
        found = {key: node for key in keys if (node := self._untabled.get(key) or self._globals.get(key))}
        rest = [key for key in keys if key not in found and key not in self._hidden]
        for record in self.stored.records(rest) if rest else ():
            if isinstance(record, Node) and not record.deleted_at:
                found[record.change_id] = self._shown(record)
        return found

    def by_key(self, key: str) -> Node | None:
        return self.by_keys([key]).get(key)

    def named(self, reference: str) -> list[Node]:
        """Every node that a handle, short or long, a change_id or a local number could mean."""
        reference = reference.strip()
        handle = handles.normalise(reference)
        if exact := self.filed.get(reference) or self._globals.get(reference):
            return [exact]
        if handle.startswith(handles.GLOBAL_PREFIX) and self.global_store:
            return [node for node in self._globals.values() if node.id == handle]
        if not self.global_store and not handle.startswith(handles.GLOBAL_PREFIX):
            handle = handles.GLOBAL_PREFIX + handle
        stored = self.stored.named(reference.removeprefix("#"), handle)
        keys = [node.key for node in stored if node.id != handle or node.key not in self.filed]
        found = list(self.by_keys(dict.fromkeys([*self._by_handle.get(handle, ()), *keys])).values())
        if not found and (short := handles.without_suffix(handle)):
            return [node for node in self.named(short) if handles.long(node).lower() == handle]
        return found

    def once_named(self, reference: str) -> list[Node]:
        """The table's nodes that a reference could mean, even those that are deleted or don't count here."""
        handle = handles.normalise(reference)
        table = (handle.startswith(handles.GLOBAL_PREFIX) and self.global_store) or self.stored
        if (found := table.named(reference, handle)) or not (short := handles.without_suffix(handle)):
            return found
        return [node for node in table.named(short, short) if handles.long(node).lower() == handle]

    def get(self, reference: str) -> Node:
        found = self.named(reference)
        if reference.isdecimal() and all(node.is_adr for node in found):  # an ADR has a number of its own too
            meant = [node for node in self.named(f"adr-{reference}") if node not in found]
            if meant and not found:
                raise NotFoundError(f"No record has the number {reference}. Did you mean {meant[0].id}?")
            found = [*meant, *found]
        if len(found) == 1:
            return found[0]
        if found:
            choices = "; ".join(f"{node.id} ({node.title[:60]})" for node in found)
            raise InvalidError(f"{reference} names several records. Use one of: {choices}")
        if self.global_store and self.named(handles.GLOBAL_PREFIX + reference):
            raise NotFoundError(f"This project has no {reference}. Did you mean {handles.GLOBAL_PREFIX}{reference}?")
        if known := self.once_named(reference):
            if problem := next((one for one in self.problems if one.path == known[0].path), None):
                raise InvalidError(f"{reference} is not in force: {problem.path} can't be used. {problem.message}")
            gone = f"{reference} was deleted, or its file is not in this checkout."
            raise NotFoundError(f"{gone} `decide restore {reference}` brings it back.")
        if helper := next((one for one in self.graph.nodes.values() if reference in (one.id, one.key)), None):
            return helper
        raise NotFoundError(f"No record has the id {reference[:80]!r}. List or search decisions to find its id.")

    def nodes(self, query: Query = EVERY_NODE, *, offset: int = 0, limit: int | None = None) -> list[Node]:
        """Nodes of files, then of the table (oldest first), then global ones."""
        if query.having and self.files.size > MANY_FILES:
            return _remembered(self, query)[offset:][:limit]
        return self._page(query, offset, limit)

    def _page(self, query: Query, offset: int = 0, limit: int | None = None) -> list[Node]:
        filed = [node for node in self._untabled.values() if query.accepts(node)]
        page = filed[offset:][:limit]
        room, rest = -1 if limit is None else limit - len(page), max(offset - len(filed), 0)
        stored = self.stored.nodes(query, self._adjustments, rest, room) if room else []
        page += map(self._shown, stored)
        skipped = 0 if stored or not offset else max(rest - self.stored.count(query, self._adjustments), 0)
        return (page + [node for node in self._globals.values() if query.accepts(node)][skipped:])[:limit]

    def each(self, query: Query = EVERY_NODE) -> Iterator[Node]:
        """Like `nodes`, a page at a time to keep memory small. Pages grow, as reaching one passes all before it."""
        offset = 0
        while page := self.nodes(query, offset=offset, limit=max(1000, offset // 8)):
            yield from page
            offset += len(page)

    def having(self, *fields: str) -> list[Node]:
        """The nodes in which any of some fields is set. Where few are, it is far quicker than a look at each."""
        stored = self.by_keys(self.stored.keys_having(*fields))
        nodes = (self._untabled | stored | self._globals).values()
        return [node for node in nodes if any(getattr(node, field) for field in fields)]

    def count(self, query: Query = EVERY_NODE, *, own_only: bool = False) -> int:
        others = () if own_only else self._globals.values()
        return sum(map(query.accepts, (*self._untabled.values(), *others))) + self.stored.count(
            query, self._adjustments
        )

    def tally(self) -> Counter[tuple[str, str, str]]:
        """How many of the project's own nodes there are of each type, status and scope."""
        counts = Counter((node.node_type, node.status, node.scope) for node in self._untabled.values())
        for size, node in self.stored.tally(EVERY_NODE, self._adjustments):
            counts[node.node_type, self._shown(node).status, node.scope] += size
        return counts

    def adrift(self) -> list[Node]:
        """The decisions that are on another branch or have lost their file, for someone to keep or drop."""
        keys = [key for key, place in self.standing.items() if place in ("elsewhere", "lost file")]
        return [node for node in self.by_keys(keys).values() if node.is_decision]

    def successors(self, node: Node) -> list[Node]:
        """The nodes that name this one in `supersedes`, whatever their status and standing."""
        return list(self.by_keys(self._lineage.successors.get(node.change_id, ())).values())

    def replacements(self, node: Node) -> list[Node]:
        """What is in force in place of a superseded node, following each line to its end."""
        return [new for new in self.by_keys(self._lineage.later(node.change_id)).values() if new.in_force]

    def in_place_of(self, node: Node) -> list[Node]:
        """What to show where a node comes up. A superseded one stands for itself only if nothing is known to."""
        return self.replacements(node) if node.status == "superseded" and self.successors(node) else [node]

    def edges(self, touching: Collection[str] | None = None) -> list[Edge]:
        """Stored edges: all, or those at some nodes. An end may be missing here. Lineage is in `Node.supersedes`."""
        stored = [edge for edge in self.stored.edges(touching) if self._shows(edge)]
        if touching is None:
            return [*self._filed_edges.get(None, ()), *stored]
        return [*{edge.key: edge for key in touching for edge in self._filed_edges.get(key, ())}.values(), *stored]

    def _shows(self, edge: Edge) -> bool:
        """A link that was made on another branch is shown only with that branch's own nodes."""
        if not (self._hidden or self.standing):
            return True
        own, *ends = (self.standing.get(key) == "elsewhere" for key in (edge.key, edge.source, edge.target))
        return edge.key not in self._hidden and (not own or any(ends))

    @cached_property
    def _filed_edges(self) -> dict[str | None, list[Edge]]:
        """By each end, and all of them under None."""
        found: dict[str | None, list[Edge]] = {}
        for edge in self.files.others.values():
            for key in (None, edge.source, edge.target) if isinstance(edge, Edge) and not edge.deleted_at else ():
                found.setdefault(key, []).append(edge)  # type: ignore[arg-type]
        return found

    def themes(self) -> list[Theme]:
        filed = [one for one in self.files.others.values() if isinstance(one, Theme) and not one.deleted_at]
        return filed + [theme for theme in self.stored.themes() if theme.key not in self._hidden]

    @cached_property
    def graph(self) -> "Graph":
        """Every node and edge, with the goals and options that decisions imply."""
        from sidecar.workspace.helpers import graph_with_helpers

        return graph_with_helpers({node.change_id: node for node in self.nodes()}, self.edges())

    def changed_since(self, cursor: Cursor) -> set[str] | None:
        """The change_ids of nodes that may have changed, or gained or lost an edge. None means: start again."""
        if self.cursor.table[0] - cursor.table[0] > _MANY_REVISIONS:
            return None
        own = self.stored.changed_since(cursor.table)
        shared = self.global_store.changed_since(cursor.global_store) if self.global_store else []
        if own is None or shared is None:
            return None
        keys = {record.key for record in (*own, *shared) if isinstance(record, Node | Edge)}
        for old, new in ((cursor.files, self.cursor.files), (cursor.derived, self.cursor.derived)):
            keys.update(() if old is new else (key for key, _ in old.items() ^ new.items()))
        edges = {key: edge.groups() for key in keys if (edge := re.fullmatch(_EDGE_KEY, key))}
        return (keys - edges.keys()).union(*edges.values())


@cached
def _remembered(snapshot: Snapshot, query: Query) -> list[Node]:
    """A hook asks for the same few nodes before every edit. Keeping them on disk spares it a look at all the others."""
    file = snapshot.project.cache / f"having-{query.having}-{query.kind}-{len(query.statuses)}"
    state = repr((query, snapshot.project.name, snapshot.files.version, snapshot._positions, snapshot._branches))
    saved = load_cached(file, tuple[str, list[Node]])
    if not saved or saved[0] != state:
        save_cached(file, saved := (state, snapshot._page(query)))
    return saved[1]
