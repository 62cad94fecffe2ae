"""The records in effect for a project: its checkout's files, then its table, then the global workspace."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sidecar.model import handles
from sidecar.model.errors import InvalidError, NotFoundError
from sidecar.model.query import EVERY_NODE, Query
from sidecar.model.records import Edge, Node, Value
from sidecar.model.results import Problem
from sidecar.store.stored import Position, Stored
from sidecar.workspace.cache import Cache
from sidecar.workspace.files.repo_files import FileRecords

if TYPE_CHECKING:
    from sidecar.workspace.project import Project

_MANY_REVISIONS = 20_000


class Cursor(Value, frozen=True):
    """A state of a snapshot. An index stores one, and later asks what has changed since."""

    table: Position
    global_store: Position
    files: dict[str, str]


class Snapshot(Cache):
    """Reads are indexed look-ups, so a snapshot costs nothing to open."""

    def __init__(
        self, project: "Project", stored: Stored, global_store: Stored | None, files: FileRecords | None
    ) -> None:
        super().__init__()
        self.project = project
        self.stored = stored
        self.global_store = global_store
        """The global workspace, unless this is it."""
        self._files = files
        self._has_checkout = bool(project.checkout)
        self.cursor = Cursor(
            stored.position(), global_store.position() if global_store else (0, ""), files.digests if files else {}
        )

    def same_state_as(self, other: "Snapshot") -> bool:
        mine, theirs = self.cursor, other.cursor
        return self._files is other._files and (mine.table, mine.global_store) == (theirs.table, theirs.global_store)

    @property
    def problems(self) -> tuple[Problem, ...]:
        return self._files.problems if self._files else ()

    @property
    def notices(self) -> tuple[Problem, ...]:
        """What the readers of ADRs left out or didn't understand. Unlike a problem, none fails anything."""
        return self._files.notices if self._files else ()

    @cached_property
    def filed(self) -> dict[str, Node]:
        """The nodes that live in the checkout's files, by change_id."""
        nodes = self._files.nodes if self._files else {}
        numbers = self.stored.shared_numbers() if nodes else {}
        return {key: replace(node, number=numbers[key]) if key in numbers else node for key, node in nodes.items()}

    @cached_property
    def _filed_by_handle(self) -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        for node in self.filed.values():
            found.setdefault(handles.normalise(node.id), []).append(node)
        return found

    @cached_property
    def _filed_successors(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for node in self.filed.values():
            for replaced in node.supersedes:
                found.setdefault(replaced, []).append(node.change_id)
        return found

    @cached_property
    def _globals(self) -> dict[str, Node]:
        """One that a decision of this project supersedes is masked, here only."""
        nodes = self.global_store.nodes(EVERY_NODE) if self.global_store and self.cursor.global_store[0] else []
        return {node.change_id: replace(node, status="superseded") if self._masks(node) else node for node in nodes}

    def _masks(self, node: Node) -> bool:
        own = self._own([*self.stored.successors(node.change_id), *self._filed_successors.get(node.change_id, ())])
        return node.in_force and any(new.in_force or new.status == "superseded" for new in own.values())

    @property
    def _hidden(self) -> Collection[str] | None:
        return self.filed if self._has_checkout or self.filed else None

    def _effective(self, node: Node) -> Node | None:
        """What a node of the table amounts to here. A shared one is whatever its file says, or nothing."""
        if node.change_id in self.filed:
            return self.filed[node.change_id]
        return None if node.deleted_at or (node.path and self._hidden is not None) else node

    def _own(self, keys: Collection[str]) -> dict[str, Node]:
        found = {key: self.filed[key] for key in keys if key in self.filed}
        rest = [key for key in keys if key not in found]
        for record in self.stored.records(rest) if rest else ():
            if isinstance(record, Node) and self._effective(record):
                found[record.change_id] = record
        return found

    def by_keys(self, keys: Collection[str]) -> dict[str, Node]:
        """The nodes that have these change_ids. Missing ones are left out."""
        return {key: self._globals[key] for key in keys if key in self._globals} | self._own(keys)

    def by_key(self, key: str) -> Node | None:
        return self.by_keys([key]).get(key)

    def named(self, reference: str) -> list[Node]:
        """Every node that a handle, a change_id or a local number could mean."""
        reference = reference.strip()
        handle = handles.normalise(reference)
        if exact := self.filed.get(reference) or self._globals.get(reference):
            return [exact]
        if handle.startswith(handles.GLOBAL_PREFIX) and self.global_store:
            return [node for node in self._globals.values() if node.id == handle]
        if not self.global_store and not handle.startswith(handles.GLOBAL_PREFIX):
            handle = handles.GLOBAL_PREFIX + handle
        stored = (
            node
            for record in self.stored.named(reference.removeprefix("#"), handle)
            if (node := self._effective(record)) and (node.id == record.id or record.id != handle)
        )
        return list({node.change_id: node for node in (*self._filed_by_handle.get(handle, ()), *stored)}.values())

    def get(self, reference: str) -> Node:
        found = self.named(reference)
        if len(found) == 1:
            return found[0]
        if found:
            choices = "; ".join(f"{node.change_id} ({node.title[:60]})" for node in found)
            raise InvalidError(f"{reference} names several records. Run `decide sync`, or use one of: {choices}")
        if self.global_store and self.named(handles.GLOBAL_PREFIX + reference):
            raise NotFoundError(f"This project has no {reference}. Did you mean {handles.GLOBAL_PREFIX}{reference}?")
        if known := self.stored.named(reference, handles.normalise(reference)):
            if problem := next((one for one in self.problems if one.path == known[0].path), None):
                raise InvalidError(f"{reference} is not in force: {problem.path} can't be used. {problem.message}")
            gone = f"{reference} was deleted, or its file is not in this checkout."
            raise NotFoundError(f"{gone} `decide restore {reference}` brings it back.")
        raise NotFoundError(f"No record has the id {reference[:80]!r}. List or search decisions to find its id.")

    def nodes(self, query: Query = EVERY_NODE, *, offset: int = 0, limit: int | None = None) -> list[Node]:
        """Nodes of files, then of the table (oldest first), then global ones."""
        filed = [node for node in self.filed.values() if query.accepts(node)]
        page = filed[offset:][:limit]
        room = -1 if limit is None else limit - len(page)
        stored = self.stored.nodes(query, self._hidden, max(offset - len(filed), 0), room) if room else []
        page += stored
        skipped = 0 if stored or not offset else max(offset - len(filed) - self.stored.count(query, self._hidden), 0)
        return (page + [node for node in self._globals.values() if query.accepts(node)][skipped:])[:limit]

    def each(self, query: Query = EVERY_NODE) -> Iterator[Node]:
        """Like `nodes`, a page at a time to keep memory small. Pages grow, as reaching one passes all before it."""
        offset = 0
        while page := self.nodes(query, offset=offset, limit=max(1000, offset // 8)):
            yield from page
            offset += len(page)

    def count(self, query: Query = EVERY_NODE, *, own_only: bool = False) -> int:
        others = () if own_only else self._globals.values()
        in_memory = sum(map(query.accepts, (*self.filed.values(), *others)))
        return in_memory + self.stored.count(query, self._hidden)

    def tally(self) -> Counter[tuple[str, str, str]]:
        """How many of the project's own nodes there are of each type, status and scope."""
        counts = Counter((node.node_type, node.status, node.scope) for node in self.filed.values())
        for size, node in self.stored.tally(EVERY_NODE, self._hidden):
            counts[node.node_type, node.status, node.scope] += size
        return counts

    def successors(self, node: Node) -> list[Node]:
        """The nodes that name this one in `supersedes`, whatever their status."""
        keys = [*self.stored.successors(node.change_id), *self._filed_successors.get(node.change_id, ())]
        if node.is_global and self.global_store:
            keys += self.global_store.successors(node.change_id)
        return [new for new in self.by_keys(keys).values() if node.change_id in new.supersedes]

    def replacements(self, node: Node) -> list[Node]:
        """What stands in place of a superseded node today, following each line to its end."""
        found, seen, waiting = [], {node.change_id}, [node]
        while waiting:
            for new in self.successors(waiting.pop()):
                if new.change_id not in seen:
                    seen.add(new.change_id)
                    if new.status == "superseded":
                        waiting.append(new)
                    elif new.in_force:
                        found.append(new)
        return found

    def edges(self, touching: Collection[str] | None = None) -> list[Edge]:
        """Stored edges: all, or those at some nodes. An end may be missing here. Lineage is in `Node.supersedes`."""
        return self.stored.edges(touching)

    def changed_since(self, cursor: Cursor) -> set[str] | None:
        """The change_ids of nodes that may have changed, or gained or lost an edge. None means: start again."""
        if self.cursor.table[0] - cursor.table[0] > _MANY_REVISIONS:
            return None
        own = self.stored.changed_since(cursor.table)
        global_store = self.global_store.changed_since(cursor.global_store) if self.global_store else []
        if own is None or global_store is None:
            return None
        old, new = cursor.files, self.cursor.files
        keys = set() if old is new else {key for key, _ in old.items() ^ new.items()}
        for record in (*own, *global_store):
            if isinstance(record, Node):
                keys.add(record.change_id)
            elif isinstance(record, Edge):
                keys.update((record.source, record.target))
        if keys:  # any change may mask or unmask a global decision
            keys.update(self._globals)
        return keys
