"""Taking in records from elsewhere: an import, graph.json or a team server."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from sidecar.model import handles
from sidecar.model.records import Document, Edge, Entity, Node
from sidecar.sharing import merge
from sidecar.workspace.writing import Change

RENUMBERED = "renumbered"
"""The action under which a record that was here gives up its handle."""


@dataclass
class Absorbed:
    """The records as they were staged."""

    added: list[Entity] = field(default_factory=list)
    updated: list[Entity] = field(default_factory=list)
    unchanged: list[Entity] = field(default_factory=list)
    lost: list[Entity] = field(default_factory=list)
    """Older than what is here. Each is in history, once."""
    waiting: list[Entity] = field(default_factory=list)
    """Edges and documents that are stored, and will show when their nodes come."""
    renumbered: list[tuple[str, Node]] = field(default_factory=list)
    """The handle that a node had, and the node with its new one."""
    moved: list[tuple[str, Node]] = field(default_factory=list)
    """The same, for each node that was already here and has lost its handle. Comments may still cite that."""


def absorb(
    change: Change, records: Iterable[Entity], action: str, *, overwrite: bool = False, keep_handles: bool = False
) -> Absorbed:
    """Stage each record that beats the one here, or with `overwrite` each that differs. Repeating it stages nothing.

    A node whose handle is taken gets another. With `keep_handles`, the node that is here does instead. A record with
    a `path` is a copy of a file elsewhere, so it goes to the table and leaves this checkout's files alone.
    """
    return Merge(change, action, overwrite, keep_handles).run(list(records))


def renumber(change: Change, node: Node) -> Node:
    """Stage a node with a fresh handle. Its file is rewritten if it has one here."""
    fresh = replace(node, id=change.next_handle(handles.split(node.id)[0]))
    if node.path and node.key not in change.snapshot.filed:
        return change.keep(merge.just_after(fresh), RENUMBERED)
    return change.update(fresh, RENUMBERED)


def keep_in_history(change: Change, loser: Entity, action: str) -> None:
    if not any(merge.same(past.record, loser) for past in change.snapshot.stored.history(key=loser.key)):
        change.keep(loser, action, lost=True)


def by_handle(nodes: Iterable[Node]) -> dict[str, list[Node]]:
    found: dict[str, list[Node]] = {}
    for node in nodes:
        found.setdefault(handles.normalise(node.id), []).append(node)
    return found


class Merge:
    def __init__(self, change: Change, action: str, overwrite: bool = False, keep_handles: bool = False) -> None:
        self._change = change
        self._action = action
        self._overwrite = overwrite
        self._keep_handles = keep_handles
        self._result = Absorbed()
        self._claimed: dict[str, str] = {}
        """The node of this batch that has each handle."""
        self._filed = by_handle(change.snapshot.filed.values())

    def run(self, records: list[Entity]) -> Absorbed:
        change, result = self._change, self._result
        incoming = merge.newest(records)
        for record in records:
            if not merge.says_the_same(record, incoming[record.key]):
                self._lose(record)
        # Fresh handles are given out last, so that none is one that a later record of the batch comes with.
        nodes = [record for record in incoming.values() if isinstance(record, Node)]
        unsettled = [node for node in nodes if not self._take_with_own_handle(node)]
        for node in unsettled:
            if not self._take_with_own_handle(node):  # its holder may have moved on in this same batch
                self._take_with_other_handle(node)
        for handle, key in list(self._claimed.items()) if self._keep_handles else ():
            for rival in self._rivals(handle, key):
                if not rival.deleted_at and not rival.is_adr:
                    result.renumbered.append(move := (handle, renumber(change, rival)))
                    result.moved.append(move)
        for record in incoming.values():
            if not isinstance(record, Node):
                self.take(record)
        result.waiting = [record for record in (*result.added, *result.updated) if self._waits(record)]
        return result

    def _take_with_own_handle(self, node: Node) -> bool:
        here = self._here(node)
        if not node.id:
            return False
        if not (isinstance(here, Node) and here.id == node.id) and not node.is_adr:
            contested = self._claimed.get(node.id, node.key) != node.key and not node.deleted_at
            if contested or (not self._keep_handles and self._rivals(node.id, node.key)):
                return False
        if self.take(node) and not node.deleted_at:
            self._claimed[node.id] = node.key
        return True

    def _take_with_other_handle(self, node: Node) -> None:
        here = self._here(node)
        handle = here.id if isinstance(here, Node) else node.id and self._change.next_handle(handles.split(node.id)[0])
        taken = self.take(replace(merge.just_after(node) if node.id else node, id=handle))
        if node.id and isinstance(taken, Node):
            self._result.renumbered.append((node.id, taken))

    def _rivals(self, handle: str, key: str) -> list[Node]:
        """The other nodes that have a handle, deleted ones included."""
        snapshot = self._change.snapshot
        keys = dict.fromkeys(
            node.key for node in (*snapshot.stored.named(handle, handle), *self._filed.get(handle, ()))
        )
        found = (self._change.current(other) for other in keys if other != key)
        return [node for node in found if isinstance(node, Node) and node.id == handle]

    def _here(self, record: Entity) -> Entity | None:
        if isinstance(record, Node) and record.path and record.key in self._change.snapshot.filed:
            return self._change.snapshot.stored.record(record.key)
        return self._change.current(record.key)

    def take(self, record: Entity) -> Entity | None:
        """Merge one record, whoever has its handle. Returns it as staged, if it now stands."""
        change, result = self._change, self._result
        here = self._here(record)
        if not here:
            result.added.append(staged := change.keep(record, self._action))
            return staged
        rewrites_file = False
        if isinstance(record, Node) and isinstance(here, Node) and here.path and not record.path:
            record = replace(record, path=here.path)
            rewrites_file = record.key in change.snapshot.filed
        wins = merge.beats(record, here)
        if merge.says_the_same(record, here) and (rewrites_file or not wins):
            result.unchanged.append(here)
            return None
        if not (wins or self._overwrite) or (rewrites_file and isinstance(here, Node) and here.is_adr):
            self._lose(record)
            return None
        if wins and not rewrites_file:
            staged = change.keep(record, self._action)
        else:
            staged = change.delete(record) if record.deleted_at else change.update(record, self._action)
        result.updated.append(staged)
        if isinstance(here, Node) and isinstance(staged, Node) and here.id != staged.id:
            result.moved.append((here.id, staged))
        return staged

    def _lose(self, record: Entity) -> None:
        keep_in_history(self._change, record, self._action)
        self._result.lost.append(record)

    def _waits(self, record: Entity) -> bool:
        if record.deleted_at or not isinstance(record, Edge | Document):
            return False
        ends = (record.source, record.target) if isinstance(record, Edge) else (record.node,)
        return not all(self._change.current(key) or self._change.snapshot.by_key(key) for key in ends)
