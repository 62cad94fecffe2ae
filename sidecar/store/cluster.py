"""Coordination for several replicas: PostgreSQL, with the tables on S3."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import psycopg
from psycopg_pool import ConnectionPool

from sidecar.disk.files import LOCK_WAIT_SECONDS
from sidecar.model.errors import UnavailableError
from sidecar.store import fenced
from sidecar.store.bucket import Bucket
from sidecar.store.coordination import SCHEMA
from sidecar.store.location import Location

CLOCK = """
CREATE OR REPLACE FUNCTION seconds() RETURNS DOUBLE PRECISION
LANGUAGE SQL AS 'SELECT extract(epoch FROM clock_timestamp())::DOUBLE PRECISION';
"""
CONNECTIONS_PER_POOL = 12

_log = logging.getLogger(__name__)


class Cluster:
    def __init__(self, database: str, storage: str) -> None:
        self._database = database
        self._storage = storage
        self._closed = threading.Event()
        with _reporting(), self._connect() as connection, connection.transaction():
            connection.execute("SELECT pg_advisory_xact_lock(0)")  # replicas may start together
            connection.execute(SCHEMA.format(passing="UNLOGGED") + CLOCK + fenced.SCHEMA)
        # Two pools, so that the holders of locks can't take every connection and then wait for one more.
        self._queries, self._locks = self._pool(), self._pool()

    def _connect(self) -> psycopg.Connection[Any]:
        return psycopg.connect(self._database, autocommit=True, connect_timeout=10)

    def _pool(self) -> ConnectionPool[Any]:
        return ConnectionPool(
            self._database,
            kwargs={"autocommit": True, "connect_timeout": 10},
            min_size=0,
            max_size=CONNECTIONS_PER_POOL,
            timeout=10,
            configure=_limit_lock_waits,
            check=ConnectionPool.check_connection,
            open=True,
        )

    @cached_property
    def blobs(self) -> Bucket:
        return Bucket(self._storage)

    def query(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        with _reporting(), self._queries.connection() as connection:
            cursor = connection.execute(sql.replace("?", "%s"), parameters)
            return list(cursor) if cursor.description else []

    @contextmanager
    def session(self) -> Iterator[psycopg.Connection[Any]]:
        """A connection to hold a lock on."""
        with _reporting(), self._locks.connection() as connection:
            yield connection

    def locate(self, workspace: str) -> Location:
        return fenced.Fenced(self, self.blobs, workspace)

    def heads(self) -> dict[str, str]:
        return dict(self.query("SELECT workspace, uid FROM heads WHERE seq > 0"))

    def prepare(self) -> None:
        self.blobs.require_conditional_writes()
        known = {name for (name,) in self.query("SELECT workspace FROM heads")}
        for name in set(self.blobs.workspaces()) - known:
            with (location := self.locate(name)).lock():  # taking the lock compares the two
                if location.head():
                    _log.warning("Took workspace %r from the bucket: the database didn't know it.", name)

    def listen(self, on_commit: Callable[[str], None]) -> None:
        threading.Thread(target=self._listen, args=(on_commit,), daemon=True).start()

    def _listen(self, on_commit: Callable[[str], None]) -> None:
        while not self._closed.is_set():
            try:
                with self._connect() as connection:
                    connection.execute(f"LISTEN {fenced.CHANNEL}")
                    while not self._closed.is_set():
                        for notice in connection.notifies(timeout=1):
                            on_commit(notice.payload)
            except psycopg.Error as error:
                _log.warning("Not listening for commits: %s", error)
                self._closed.wait(1)

    def close(self) -> None:
        self._closed.set()
        self._queries.close()
        self._locks.close()


def _limit_lock_waits(connection: psycopg.Connection[Any]) -> None:
    connection.execute(f"SET lock_timeout = '{LOCK_WAIT_SECONDS}s'")


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except psycopg.ProgrammingError as error:
        if error.sqlstate:
            raise UnavailableError(f"PostgreSQL refused a statement: {error.diag.message_primary}.") from error
        # The driver's own message quotes the address, with any password in it.
        raise UnavailableError("The database's address is not a valid postgresql:// URL.") from None
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0]
        raise UnavailableError(f"PostgreSQL can't be used: {cause}. Try again.") from error
