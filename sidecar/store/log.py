"""One workspace's revision log: the table that is the truth, and the mirror that answers for it."""

import sqlite3
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from sidecar.model.errors import StoreError
from sidecar.model.records import Revision, Vector
from sidecar.store.location import Location
from sidecar.store.mirror import FILE_NAME, Mirror
from sidecar.store.rows import Row
from sidecar.store.stored import Stored


class Log:
    def __init__(self, location: Location, cache: Path) -> None:
        self.location = location
        self._file = cache / FILE_NAME
        self._mirror = Mirror(self.rebuild)
        self._turn = threading.RLock()
        self._locked = False
        self.stored = Stored(self._mirror)

    def refresh(self) -> Stored:
        """Make sure that the mirror holds every commit. Usually this is one directory listing."""
        if not self._is_current():
            with self._turn:
                try:
                    self._refresh_shared()
                except (OSError, sqlite3.OperationalError):  # a read-only or full disk: keep a copy of our own
                    self._mirror.open(None)
                    self._extend()
        return self.stored

    def _is_current(self) -> bool:
        head = self.location.head()
        if not head:
            with self._turn:
                if not self._locked and not self.location.head():
                    if self._mirror.state()[1]:
                        self._mirror.close()
                    self._mirror.open(None)
                    return True
        with suppress(sqlite3.DatabaseError):
            if head and self._mirror.state()[0] == head:
                return True
        with self._turn, suppress(sqlite3.DatabaseError):
            self._mirror.open(self._file, create=False)
            return self._mirror.state()[0] == head
        return False

    def _refresh_shared(self) -> None:
        """A process that has not loaded LanceDB has another one do the work, and stays small."""
        if not self._locked and "lancedb" not in sys.modules:
            with self.lock():  # a writer may be between its commit and the mirror
                if self._is_current():
                    return
            self._file.parent.mkdir(parents=True, exist_ok=True)
            if self.location.delegate_catch_up(self._file.parent) and self._is_current():
                return
        with self.lock():
            self._catch_up()

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Exclude writers. A thread that holds the lock may take it again."""
        with self._turn:
            if self._locked:
                yield
                return
            with self.location.lock():
                self._locked = True
                try:
                    yield
                finally:
                    self._locked = False

    def _catch_up(self) -> None:
        try:
            self._mirror.open(self._file)
            self._extend()
        except sqlite3.DatabaseError:
            self._mirror.discard(self._file)
            self._mirror.open(self._file)
            self._extend()

    def _extend(self) -> None:
        head, seq, uid = self._mirror.state()
        if head and head == self.location.head():
            return
        table = self.location.table()
        rows = chain.from_iterable(table.rows(after=max(seq - 1, 0)))
        if seq and getattr(next(rows, None), "uid", None) != uid:  # the table was restored, repaired or purged
            path = self._mirror.path
            self._mirror.discard(path) if path else self._mirror.close()
            self._mirror.open(path)
            rows = chain.from_iterable(table.rows(after=0))
        self._mirror.extend(rows, self.location.head())

    def rebuild(self) -> None:
        """Throw the mirror away and make it again from the table."""
        with self._turn:
            with suppress(OSError), self.lock():
                self._mirror.discard(self._file)
            self.refresh()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the lock, with the mirror up to date. Validate and `append` inside."""
        import sidecar.store.table  # noqa: F401 - slow, so nobody should be waiting on the lock meanwhile

        try:
            with self.lock():
                self._catch_up()
                yield
        except (OSError, sqlite3.OperationalError) as error:
            raise StoreError(f"Can't write: {error}. Check that DECIDE_HOME is writable and has space.") from error

    def append(self, entries: Sequence[Revision | Vector]) -> None:
        """Commit entries, all or none, and give each revision its seq."""
        assert self._locked
        rows = _rows(entries, first=self._mirror.state()[1] + 1)
        if not rows:
            return
        self.location.commit(rows)
        # The write now stands. If the upkeep below fails, a later reader or writer does it.
        try:
            self.location.compact_if_due()
        except (StoreError, OSError) as error:
            import logging

            logging.getLogger(__name__).warning("The change is saved, but compaction failed. %s", error)
        with suppress(sqlite3.DatabaseError):
            self._mirror.extend(rows, self.location.head())

    def rewrite(self, change: Callable[[Iterable[Revision | Vector]], Iterable[Revision | Vector]]) -> None:
        """Replace the log with a changed copy, leaving no trace of the old one.

        An entry that is passed through keeps its seq, and new ones go at the end.
        """
        assert self._locked
        table = self.location.table()
        old = [(row.seq, row.entry()) for row in chain.from_iterable(table.rows(after=0))]
        place = {id(entry): seq for seq, entry in old}
        kept = list(change(entry for _, entry in old))
        added = _rows([entry for entry in kept if id(entry) not in place], first=self._mirror.state()[1] + 1)
        table.overwrite([Row.of(place[id(entry)], entry) for entry in kept if id(entry) in place] + added)
        self._mirror.discard(self._file)
        self._catch_up()

    def close(self) -> None:
        self._mirror.close()


def _rows(entries: Sequence[Revision | Vector], first: int) -> list[Row]:
    return [
        Row.of(seq, replace(entry, seq=seq) if isinstance(entry, Revision) else entry)
        for seq, entry in enumerate(entries, first)
    ]
