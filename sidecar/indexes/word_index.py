"""Keeping a project's index level with its records, and a saved copy of it for the next process."""

import threading
from collections.abc import Collection, Iterable, Iterator

import msgspec

from sidecar.model.records import Node
from sidecar.search import arrays
from sidecar.search.index import Index
from sidecar.search.segment import Entry, Segment
from sidecar.workspace import story
from sidecar.workspace.cache import cached
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Cursor, Snapshot

SAVED_INDEX = "words-3.index"  # a change to the tokeniser, the fields or the passages takes a new name
# A new process indexes whatever the saved copy lacks. Past these bounds, saving another is the smaller cost.
_LOOSE_POSTINGS = 4_000
_LOOSE_SHARE = 0.005


@cached
def current(snapshot: Snapshot) -> Index:
    """The index of a snapshot: every node but helpers, of every status."""
    return _follower(snapshot.project).advance_to(snapshot)


class _Follower:
    def __init__(self, project: Project) -> None:
        self._file = project.cache / SAVED_INDEX
        self._lock = threading.Lock()
        self._cursor: Cursor | None = None
        self._index = Index()
        self._globals: dict[str, Node] = {}
        if saved := arrays.load(self._file):
            self._cursor = msgspec.msgpack.decode(saved[0], type=Cursor)
            self._index = Index([Segment(**saved[1], derived={})])

    def advance_to(self, snapshot: Snapshot) -> Index:
        with self._lock:
            self._index, self._cursor = self._caught_up(snapshot), snapshot.cursor
            return self._index

    def _caught_up(self, snapshot: Snapshot) -> Index:
        changed = snapshot.changed_since(self._cursor) if self._cursor and self._index.size else None
        if changed is None:
            self._globals = {}
            return self._saved(snapshot, self._built(snapshot))
        changed = story.affected(snapshot, changed) if changed else changed
        nodes = snapshot.by_keys(changed)
        # A snapshot reports every global decision after any change, and they have seldom changed.
        changed -= {key for key, node in self._globals.items() if nodes.get(key) == node}
        self._globals = {key: node for key, node in nodes.items() if node.is_global and snapshot.global_store}
        if not changed:
            return self._index
        index = self._index.updated(
            changed, list(_entries(snapshot, [nodes[k] for k in nodes if k in changed], changed))
        )
        base, *rest = (len(segment.rows) for segment in index.segments)
        if sum(rest) > max(_LOOSE_POSTINGS, base * _LOOSE_SHARE) or index.size < len(index.live) / 2:
            return self._saved(snapshot, index.folded())
        return index

    def _built(self, snapshot: Snapshot) -> Index:
        index = Index.of(_entries(snapshot, snapshot.each(), None))
        if snapshot.stored.position() == snapshot.cursor.table:
            return index
        # A write may have moved nodes from one page to another.
        return Index.of(_entries(snapshot, snapshot.nodes(), None))

    def _saved(self, snapshot: Snapshot, index: Index) -> Index:
        if index.segments:
            arrays.save(self._file, msgspec.msgpack.encode(snapshot.cursor), index.segments[0].arrays())
        return index


_follower = cached(_Follower)


def _entries(snapshot: Snapshot, nodes: Iterable[Node], keys: Collection[str] | None) -> Iterator[Entry]:
    inherited = story.inherited(snapshot, keys)
    for node in nodes:
        if not node.helper:
            yield Entry.of(node, inherited[node.change_id].words if node.change_id in inherited else ())
