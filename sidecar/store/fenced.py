"""A table on S3 that several replicas write to.

A lock alone can't protect it. A replica may stall, lose the lock and carry on, and Lance would rebase its append on
top of its successor's. So a commit is decided in PostgreSQL: one statement, on the connection that holds the lock,
moves the head from the seq that the writer saw and stores the new rows in `tail`. Only then are they copied to the
table. A replica without the lock can't decide anything, and the most that it can add to the table is a second,
identical copy of decided rows, which readers skip. If it dies before copying, the next writer does it.
"""

import logging
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import msgspec
import psycopg

from sidecar.model.errors import DecideError, RefusedError, StoreError
from sidecar.store.bucket import Bucket
from sidecar.store.location import COMMITS_PER_COMPACTION, TABLE_NAME
from sidecar.store.rows import Row
from sidecar.store.table import Table

SCHEMA = """
CREATE TABLE IF NOT EXISTS heads (
    workspace TEXT PRIMARY KEY, lance TEXT, seq BIGINT, uid TEXT, copied BIGINT, version BIGINT
);
CREATE TABLE IF NOT EXISTS tail (workspace TEXT, seq BIGINT, data BYTEA NOT NULL, PRIMARY KEY (workspace, seq));
"""
CHANNEL = "decide_commits"
STALL_SECONDS = 30
"""PostgreSQL takes the lock from a holder that says nothing for this long. That doesn't count time inside a
transaction, so a holder never opens one."""
TAIL_ROWS = 200
"""Copied rows that stay in `tail`, so that a replica that is a little behind needn't read from S3."""
VERSIONS_KEPT = COMMITS_PER_COMPACTION + 5

_MOVE_HEAD = """
WITH moved AS (
    INSERT INTO heads VALUES (%(workspace)s, %(lance)s, %(seq)s, %(uid)s, %(copied)s, 0)
    ON CONFLICT (workspace) DO UPDATE SET seq = excluded.seq, uid = excluded.uid, copied = excluded.copied
    WHERE heads.uid = %(seen)s RETURNING workspace
), kept AS (
    INSERT INTO tail SELECT * FROM moved, unnest(%(seqs)s::BIGINT[], %(rows)b::BYTEA[])
)
SELECT pg_notify(%(channel)s, workspace) FROM moved
"""
_row = msgspec.msgpack.Decoder(Row).decode
_log = logging.getLogger(__name__)


class Database(Protocol):
    def query(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]: ...

    def session(self) -> AbstractContextManager[psycopg.Connection[Any]]: ...


class Head(msgspec.Struct):
    lance: str = ""
    """The table's name. Each attempt to create one picks its own, because creating can overwrite."""
    seq: int = 0
    uid: str = ""
    copied: int = 0
    """The table holds every row up to this seq."""
    version: int = 0
    """The table's version after that copy."""


class Fenced:
    def __init__(self, database: Database, bucket: Bucket, workspace: str) -> None:
        self._database = database
        self._bucket = bucket
        self._workspace = workspace
        self._holder: int | None = None
        self._connection: psycopg.Connection[Any]
        self._head = Head()
        self._lance: tuple[str, Table] | None = None
        self._due = False

    def head(self) -> str:
        if self._holder == threading.get_ident():  # what it has seen, even if the lock has been lost since
            return self._head.uid
        found = self._database.query("SELECT uid FROM heads WHERE workspace = ?", self._workspace)
        return str(found[0][0]) if found else ""

    @contextmanager
    def lock(self) -> Iterator[None]:
        with self._database.session() as connection:
            try:
                connection.execute(
                    "SELECT set_config('idle_session_timeout', %s, false), pg_advisory_lock(hashtextextended(%s, 0))",
                    [f"{STALL_SECONDS}s", self._workspace],
                )
                self._connection, self._holder = connection, threading.get_ident()
                self._read_head()
                yield
            finally:
                self._holder = None
                with suppress(psycopg.Error):  # the lock went with the connection
                    connection.execute("SELECT pg_advisory_unlock_all(); RESET idle_session_timeout")

    def _read_head(self) -> None:
        sql = "SELECT lance, seq, uid, copied, version FROM heads WHERE workspace = %s"
        self._head = Head(*self._connection.execute(sql, [self._workspace]).fetchone() or ())
        if not self._lance:
            self._take_what_the_bucket_has()

    def _take_what_the_bucket_has(self) -> None:
        """After a restore or a failover, the database may be behind the table. It must not reuse those seqs."""
        for name in [self._head.lance] if self._head.lance else self._bucket.tables(self._workspace):
            ahead = chain.from_iterable(self._open(name).rows(after=self._head.seq))
            if last := max(ahead, key=lambda row: row.seq, default=None):
                self._connection.execute("DELETE FROM tail WHERE workspace = %s", [self._workspace])
                self._move_head(Head(name, last.seq, last.uid, copied=last.seq), ())

    def _move_head(self, head: Head, rows: Sequence[Row]) -> None:
        """Decide a commit: the head moves, the rows go into `tail` and listeners are told, or none of that."""
        values = msgspec.structs.asdict(head) | {
            "workspace": self._workspace,
            "seen": self._head.uid,
            "seqs": [row.seq for row in rows],
            "rows": [msgspec.msgpack.encode(row) for row in rows],
            "channel": CHANNEL,
        }
        if not self._connection.execute(_MOVE_HEAD, values).rowcount:
            raise StoreError("Another replica wrote to the workspace first. Nothing was written. Try again.")
        self._head = head

    def _open(self, name: str, *, create: bool = False) -> Table:
        if self._lance and self._lance[0] == name:
            self._lance[1].refresh()
        else:
            self._lance = name, self._bucket.table(self._workspace, name, create=create)
        return self._lance[1]

    def table(self) -> "Fenced":
        return self

    def rows(self, after: int) -> Iterator[list[Row]]:
        """The decided rows past a place in the log, once each."""
        tail = self._tail(after)
        in_tail_from = tail[0].seq if tail else self._head.seq + 1
        if after + 1 < in_tail_from:
            for batch in self._open(self._head.lance).rows(after):
                fresh = list({row.seq: row for row in batch if after < row.seq < in_tail_from}.values())
                if fresh and fresh[-1].seq != after + len(fresh):
                    break
                after += len(fresh)
                yield fresh
        if after + 1 < in_tail_from:
            raise StoreError(f"The bucket lacks rows of {self._workspace!r} that were committed. Restore a newer copy.")
        yield tail

    def _tail(self, after: int) -> list[Row]:
        sql = "SELECT data FROM tail WHERE workspace = %s AND seq > %s AND seq <= %s ORDER BY seq"
        return [_row(data) for (data,) in self._connection.execute(sql, [self._workspace, after, self._head.seq])]

    def overwrite(self, rows: Sequence[Row]) -> None:
        raise RefusedError("The log of a replicated workspace can't be rewritten.")

    def commit(self, rows: Sequence[Row]) -> None:
        name = self._head.lance or f"{TABLE_NAME}-{os.urandom(4).hex()}"
        table = self._open(name, create=not self._head.lance)
        if table.lance.version != self._head.version:
            self._take_what_the_bucket_has()
        if rows[0].seq != self._head.seq + 1:
            raise StoreError("This replica's copy of the workspace was out of step. Nothing was written. Try again.")
        left_over = self._tail(self._head.copied) if self._head.copied < self._head.seq else []
        self._move_head(Head(name, rows[-1].seq, rows[-1].uid, self._head.copied), rows)
        try:
            self._copy(table, [*left_over, *rows])
        except (DecideError, psycopg.Error) as error:
            _log.warning("A commit to %r stands, and the next will copy it to S3: %s", self._workspace, error)

    def _copy(self, table: Table, rows: Sequence[Row]) -> None:
        version = table.append(rows)
        self._due = version % COMMITS_PER_COMPACTION == 0
        self._connection.execute(
            "WITH trimmed AS (DELETE FROM tail WHERE workspace = %(name)s AND seq <= %(seq)s - %(kept)s) "
            "UPDATE heads SET copied = %(seq)s, version = %(version)s WHERE workspace = %(name)s",
            {"name": self._workspace, "seq": self._head.seq, "version": version, "kept": TAIL_ROWS},
        )

    def compact_if_due(self) -> None:
        """Old versions are kept by number, not by age: each commit lists them all, and each compaction reads them."""
        if self._due:
            self._due = False
            kept = self._bucket.version_times(self._workspace, self._head.lance)[-VERSIONS_KEPT:]
            self._open(self._head.lance).compact(kept[0])

    def delegate_catch_up(self, cache: Path) -> bool:
        return False
