"""Where a table is, how writers take turns on it, and how a reader learns that it has moved on."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from sidecar.disk.files import locked, signature
from sidecar.model.errors import StoreError
from sidecar.store.rows import Row

if TYPE_CHECKING:
    from sidecar.store.table import Table

TABLE_NAME = "log"
COMMITS_PER_COMPACTION = 50


class Rows(Protocol):
    def rows(self, after: int) -> Iterator[list[Row]]: ...

    def overwrite(self, rows: Sequence[Row]) -> None: ...


class Location(Protocol):
    def head(self) -> str:
        """Names the newest commit, cheaply. Empty when there is no table."""

    def lock(self) -> AbstractContextManager[None]:
        """Excludes every other writer. The methods below are called only under it."""

    def table(self) -> Rows:
        """The table at its newest version, created if need be."""

    def commit(self, rows: Sequence[Row]) -> None:
        """Append rows durably, all or none."""

    def compact_if_due(self) -> None: ...

    def delegate_catch_up(self, cache: Path) -> bool:
        """Have another process bring a cache up to date, where that spares this one. Called without the lock."""


class Folder:
    """A table on this machine's disk."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.versions = path / f"{TABLE_NAME}.lance" / "_versions"
        self._table: Table | None = None
        self._table_head = ""
        self._due = False

    def manifests(self) -> list[str]:
        """The file of each version, newest first: Lance names them by counting down."""
        return list(self._manifests())

    def _manifests(self) -> Iterator[str]:
        with suppress(FileNotFoundError, NotADirectoryError):
            yield from (name for name in sorted(os.listdir(self.versions)) if name.endswith(".manifest"))

    def head(self) -> str:
        # The listing is the authority. Lance's own hint file can be left stale by a crash.
        if not (newest := next(self._manifests(), "")):
            return ""
        found = signature(os.path.join(self.versions, newest))
        return f"{newest} {found and (found[0], found[2])}"

    def lock(self) -> AbstractContextManager[None]:
        return locked(self.path / "lock")

    def table(self) -> "Table":
        from sidecar.store.table import Table

        head = self.head()
        if not self._table or head != self._table_head or not head:
            self._table = Table(str(self.path), TABLE_NAME, create=not head)
            self._table_head = self.head()
        return self._table

    def commit(self, rows: Sequence[Row]) -> None:
        version = self.table().append(rows)
        self._table_head = self.head()
        self._due = version % COMMITS_PER_COMPACTION == 0 or len(self.manifests()) > 3 * COMMITS_PER_COMPACTION

    def compact_if_due(self) -> None:
        """Old versions outlive one compaction, so that its sources remain if its output proves damaged."""
        from datetime import UTC, datetime

        if self._due:
            self._due = False
            oldest_kept = self.manifests()[: COMMITS_PER_COMPACTION + 5][-1]
            self.table().compact(datetime.fromtimestamp((self.versions / oldest_kept).stat().st_mtime, UTC))

    def delegate_catch_up(self, cache: Path) -> bool:
        import subprocess

        # -P: a module in the working directory, which may be a stranger's repository, must not be imported.
        command = [sys.executable, "-P", "-m", "sidecar.store.catch_up", str(self.path), str(cache)]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        if done.returncode:
            raise StoreError(done.stdout.strip() or f"The cache of {self.path} can't be rebuilt. Run `decide doctor`.")
        return True
