"""The derived cache: an indexed SQLite copy of the log, which a reader opens in a millisecond at any size."""

import os
import sqlite3
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from sidecar.model import handles
from sidecar.model.records import PULLED, READ_FROM_FILE, Document, Edge, Node, Revision, Theme, Vector
from sidecar.store.rows import Row

T = TypeVar("T")
FILE_NAME = "mirror-2.sqlite"  # a new layout, or a new table format, takes a new name
SCHEMA = """
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS state (head, seq, uid);
CREATE TABLE IF NOT EXISTS revisions (
    seq INTEGER PRIMARY KEY, uid, key, at, action, caller, lost, call, in_file, record
);
CREATE INDEX IF NOT EXISTS revisions_key ON revisions (key);
CREATE INDEX IF NOT EXISTS revisions_call ON revisions (call) WHERE call != '';
CREATE TABLE IF NOT EXISTS nodes (
    number INTEGER PRIMARY KEY, key UNIQUE, seq, live, handle, node_type, status, scope, branch, kind, intent_id,
    checks, files, surface
);
CREATE INDEX IF NOT EXISTS nodes_handle ON nodes (handle);
CREATE INDEX IF NOT EXISTS nodes_branch ON nodes (branch);
CREATE INDEX IF NOT EXISTS nodes_checks ON nodes (number) WHERE checks;
CREATE INDEX IF NOT EXISTS nodes_files ON nodes (number) WHERE files;
CREATE INDEX IF NOT EXISTS nodes_surface ON nodes (number) WHERE surface;
CREATE TABLE IF NOT EXISTS others (key PRIMARY KEY, seq, live, kind, source, target, type) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS others_source ON others (source);
CREATE INDEX IF NOT EXISTS others_target ON others (target);
CREATE TABLE IF NOT EXISTS sources (
    key PRIMARY KEY, origin, branch, live, name, created_at, unmerged, followed
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS sources_branch ON sources (branch);
CREATE INDEX IF NOT EXISTS sources_named ON sources (name) WHERE name != '';
CREATE INDEX IF NOT EXISTS sources_unmerged ON sources (branch) WHERE unmerged AND origin = 1;
CREATE TABLE IF NOT EXISTS branches (name PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS repeated_handles (handle PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS lineage (successor, replaced, PRIMARY KEY (successor, replaced)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS lineage_replaced ON lineage (replaced);
CREATE TABLE IF NOT EXISTS counters (prefix PRIMARY KEY, highest) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS vectors (model, digest, data, UNIQUE (model, digest));
INSERT INTO state SELECT '', 0, '' WHERE NOT EXISTS (SELECT * FROM state);
COMMIT;
"""
_MANY_CHANGES = 1000
MOST_OPEN = 64  # a read across every workspace must not use up the file descriptors
_opened: deque["Mirror"] = deque()


class Origin(IntEnum):
    """How a record came to be in this table."""

    FILE = 0
    SERVER = 1
    HERE = 2


_ORIGINS = {
    **dict.fromkeys((READ_FROM_FILE, "edited by hand"), Origin.FILE),
    PULLED: Origin.SERVER,
    **dict.fromkeys(("added", "kept", "restored"), Origin.HERE),
}


class Mirror:
    """Any thread may read. Only the holder of the workspace's lock may change it."""

    def __init__(self, recover: Callable[[], None]) -> None:
        self._recover = recover
        self._guard = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._resting = False
        self.path: Path | None = None

    def open(self, path: Path | None, *, create: bool = True) -> None:
        """Use the file at a path, or memory. Does nothing if that very file is open."""
        with self._guard:
            if self._connection and path == self.path and (path is None or _inode(path) == self._inode):
                return
            self.close()
            if path and create:
                path.parent.mkdir(parents=True, exist_ok=True)
            address = f"{path.as_uri()}?mode={'rwc' if create else 'rw'}" if path else ":memory:"
            connection = sqlite3.connect(address, uri=True, timeout=60, check_same_thread=False, isolation_level=None)
            if create:
                connection.executescript(SCHEMA)
            connection.execute("PRAGMA synchronous = NORMAL")
            self._connection, self.path, self._inode = connection, path, _inode(path) if path else None
            if path:
                _opened.append(self)
                if len(_opened) > MOST_OPEN:
                    _opened.popleft()._rest()

    def _rest(self) -> None:
        """Give back the file until it is next needed. One that is in use waits for its next turn."""
        if not self._guard.acquire(blocking=False):
            _opened.append(self)
            return
        if self._connection and self.path and self not in list(_opened):
            self.close()
            self._resting = True
        self._guard.release()

    def close(self) -> None:
        with self._guard:
            if self._connection:
                self._connection.close()
            self._connection, self._resting = None, False

    def discard(self, path: Path) -> None:
        with self._guard:
            self.close()
            for suffix in ("", "-wal", "-shm"):
                Path(f"{path}{suffix}").unlink(missing_ok=True)

    def state(self) -> tuple[str, int, str]:
        """The table's head when this copy was last extended, and the seq and uid of its last row."""
        with self._guard:
            usable = self._connection or self._resting
            row = self._open_connection().execute("SELECT * FROM state").fetchone() if usable else None
        return row or ("", 0, "")

    def select(self, sql: str, parameters: Sequence[object], convert: Callable[..., T]) -> list[T]:
        """Run a query and pass each row's columns to `convert`. A damaged copy is rebuilt, and the query rerun."""
        try:
            return self._select(sql, parameters, convert)
        except (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError):
            self._recover()
            return self._select(sql, parameters, convert)

    def _select(self, sql: str, parameters: Sequence[object], convert: Callable[..., T]) -> list[T]:
        with self._guard:
            rows = self._open_connection().execute(sql, parameters).fetchall()
        return [convert(*row) for row in rows]

    def _open_connection(self) -> sqlite3.Connection:
        if self._resting:
            self.open(self.path, create=False)
        if not self._connection:
            raise sqlite3.DatabaseError("the cache is closed")
        return self._connection

    def extend(self, rows: Iterable[Row], head: str) -> None:
        """Take in the rows that bring this copy up to a head, in one transaction."""
        with self._guard:
            before = self._open_connection().total_changes
            self._take_all(rows, head)
            if self._open_connection().total_changes > before + _MANY_CHANGES:
                # Or each new process would first read the whole of SQLite's own log.
                self._open_connection().execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _take_all(self, rows: Iterable[Row], head: str) -> None:
        with self._open_connection() as connection:
            connection.execute("PRAGMA cache_size = -65536")  # up to 64 MB, or a large import keeps spilling pages
            connection.execute("BEGIN IMMEDIATE")
            last = None
            for last in rows:
                entry = last.entry()
                if isinstance(entry, Vector):
                    connection.execute("REPLACE INTO vectors VALUES (?, ?, ?)", msgspec.structs.astuple(entry))
                else:
                    _take(connection.execute, last, entry)
            if last:
                connection.execute("UPDATE state SET seq = ?, uid = ?", (last.seq, last.uid))
            connection.execute("UPDATE state SET head = ?", (head,))


def _take(run: Callable[..., Any], row: Row, revision: Revision) -> None:
    record, encode = revision.record, msgspec.json.encode
    about = (revision.at, revision.action, encode(revision.caller), revision.lost, revision.call, revision.in_file)
    run(
        "INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (row.seq, row.uid, row.key, *about, encode(record)),
    )
    if revision.lost:
        return
    _take_source(run, revision)
    place = (row.key, row.seq, not record.deleted_at)
    match record:
        case Node():
            labels = (record.node_type, record.status, record.scope.casefold(), record.branch, record.kind)
            flags = map(bool, (record.checks, record.files, record.surface))
            values = (record.number, *place, record.id, *labels, record.intent_id, *flags)
            run("REPLACE INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
            run(
                "INSERT OR IGNORE INTO repeated_handles SELECT handle FROM nodes WHERE handle = ? AND key != ? LIMIT 1",
                (record.id, row.key),
            )
            run(
                "INSERT INTO counters VALUES (?1, ?2) ON CONFLICT (prefix) DO UPDATE SET highest = max(highest, ?2)",
                handles.split(record.id),
            )
            run("DELETE FROM lineage WHERE successor = ?", (row.key,))
            for replaced in record.supersedes:
                run("REPLACE INTO lineage VALUES (?, ?)", (row.key, replaced))
            return
        case Edge():
            ends = ("edge", record.source, record.target, record.edge_type)
        case Document():
            ends = ("document", record.node, "", "")
        case Theme():
            ends = ("theme", "", "", "")
    run("REPLACE INTO others VALUES (?, ?, ?, ?, ?, ?, ?)", (*place, *ends))


def _take_source(run: Callable[..., Any], revision: Revision) -> None:
    """A record's first revision says where it came from. A later one can only bring it closer."""
    record = revision.record
    earlier = run("SELECT origin, branch, unmerged, followed FROM sources WHERE key = ?", (record.key,)).fetchone()
    origin, branch, *marks = earlier or (_ORIGINS.get(revision.action, Origin.HERE), revision.caller.branch, 0, 0)
    origin = max(origin, _ORIGINS.get(revision.action, Origin.FILE))
    if isinstance(record, Node):
        origin, branch = Origin.FILE if record.is_adr else origin, record.branch
    elif revision.action in ("added", PULLED):
        branch = revision.caller.branch if revision.action == "added" else ""
    if not revision.in_file:  # a file holds neither
        marks = [getattr(record, "unmerged", False), bool(record.followed)]
    # Format 1 gave the graph no path.
    name = record.name_in_git if record.path else record.key * (origin == Origin.FILE)
    is_live = revision.in_file or not record.deleted_at  # a file's removal counts only on the branch that has it
    about = (is_live, name, record.created_at, *marks)
    run("REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (record.key, int(origin), branch or "", *about))
    run("INSERT OR IGNORE INTO branches VALUES (?)", (branch or "",))


def _inode(path: Path) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None
