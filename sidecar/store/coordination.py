"""What a team server's processes share. Nothing above this knows whether there is one of them or several."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from sidecar.disk.home import Home
from sidecar.model.errors import StoreError
from sidecar.store.blobs import BlobFolder, Blobs
from sidecar.store.location import Folder, Location
from sidecar.store.rows import Row

DATABASE = "server/server.sqlite"
"""A single server's, from its home folder."""
SCHEMA = """
CREATE TABLE IF NOT EXISTS tokens (
    name TEXT PRIMARY KEY, digest TEXT UNIQUE, read_only INTEGER, workspaces TEXT, created_at TEXT
);
CREATE TABLE IF NOT EXISTS settings (workspace TEXT PRIMARY KEY, lock_scope TEXT);
CREATE TABLE IF NOT EXISTS marks (workspace TEXT, mark TEXT, PRIMARY KEY (workspace, mark));
CREATE TABLE IF NOT EXISTS uploads (digest TEXT, workspace TEXT, PRIMARY KEY (digest, workspace));
CREATE {passing} TABLE IF NOT EXISTS leases (
    workspace TEXT, bucket TEXT, holder TEXT, branch TEXT, expires DOUBLE PRECISION, PRIMARY KEY (workspace, bucket)
);
CREATE {passing} TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, token TEXT, client TEXT, expires DOUBLE PRECISION);
"""


class Coordination(Protocol):
    @property
    def blobs(self) -> Blobs: ...

    def query(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        """Run one statement on SCHEMA, atomically. `?` marks a parameter, and `seconds()` is the shared clock."""

    def locate(self, workspace: str) -> Location: ...

    def heads(self) -> dict[str, str]:
        """Every workspace that has a table, with its `Location.head`."""

    def prepare(self) -> None:
        """Refuse to serve from storage that could lose a commit."""

    def listen(self, on_commit: Callable[[str], None]) -> None:
        """`on_commit` is told a workspace's name, from any thread. It may miss a commit."""

    def close(self) -> None: ...


class Embedded:
    """One process, with everything in its home folder."""

    def __init__(self, home: Home) -> None:
        self.blobs = BlobFolder(home.path / "documents")
        self._home = home
        self._on_commit: Callable[[str], None] = lambda workspace: None
        self._guard = threading.Lock()
        self._file = home.path / DATABASE
        home.create()
        self._file.parent.mkdir(mode=0o700, exist_ok=True)
        self._file.touch(mode=0o600)
        self._database = sqlite3.connect(self._file, timeout=30, check_same_thread=False, isolation_level=None)
        self._database.create_function("seconds", 0, time.time)
        for statement in ("PRAGMA temp_store = MEMORY", *SCHEMA.format(passing="TEMP").split(";")):
            self.query(statement)

    def query(self, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
        try:
            with self._guard:
                return self._database.execute(sql, parameters).fetchall()
        except sqlite3.Error as error:
            raise StoreError(f"{self._file} can't be used: {error}.") from error

    def contents(self) -> bytes:
        """The whole database, as it is between two writes."""
        self.query("SELECT count(*) FROM tokens")  # undoes a write that was cut short, and reports damage
        with self._guard:
            return self._database.serialize()

    def locate(self, workspace: str) -> Location:
        return _Announcing(self._home.workspace(workspace), lambda: self._on_commit(workspace))

    def heads(self) -> dict[str, str]:
        names = []
        with suppress(FileNotFoundError):
            names = os.listdir(self._home.workspace(""))
        return {name: head for name in names if (head := self.locate(name).head())}

    def prepare(self) -> None:
        pass

    def listen(self, on_commit: Callable[[str], None]) -> None:
        self._on_commit = on_commit

    def close(self) -> None:
        self._database.close()


class _Announcing(Folder):
    def __init__(self, path: Path, announce: Callable[[], None]) -> None:
        super().__init__(path)
        self._announce = announce

    def commit(self, rows: Sequence[Row]) -> None:
        super().commit(rows)
        self._announce()
