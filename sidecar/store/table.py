"""The LanceDB table. Importing this module takes about a second, so only writers and rebuilds do."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

import pyarrow as pa

from sidecar.model.errors import StoreError
from sidecar.store.library import lancedb
from sidecar.store.rows import Row

SCHEMA = pa.schema(
    [
        pa.field("seq", pa.int64(), nullable=False),
        pa.field("format", pa.int16(), nullable=False),
        pa.field("uid", pa.string(), nullable=False),
        pa.field("key", pa.string(), nullable=False),
        pa.field("revision", pa.large_string()),
        pa.field("model", pa.string()),
        pa.field("vector", pa.large_binary()),
    ]
)
BATCH_ROWS = 20_000
# LanceDB honours this on open_table and on a create_table that creates. Elsewhere it is silently ignored.
DURABLE = {"local_fsync": "true"}


class Table:
    """The caller holds the workspace's lock for every call: without it, LanceDB loses and repeats rows."""

    def __init__(self, uri: str, name: str, *, create: bool, options: dict[str, str] = DURABLE) -> None:
        self.uri = uri
        with self._reporting():
            database = lancedb.connect(uri, storage_options=options)
            if create:
                database.create_table(name, schema=SCHEMA, storage_options=options, exist_ok=True)
            self.lance: Any = database.open_table(name, storage_options=options)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:  # Arrow's is also an ArrowException, and doctor must not take it for damage
            raise
        except (RuntimeError, ValueError, OSError, pa.ArrowException) as error:
            cause = str(error).partition(", location:")[0].partition(", /")[0]
            raise StoreError(f"The table in {self.uri} can't be used: {cause}. Run `decide doctor`.") from error

    def rows(self, after: int) -> Iterator[list[Row]]:
        """The rows past a place in the log, in order and in batches."""
        with self._reporting():
            found = self.lance.search().where(f"seq > {after:d}").limit(None).to_arrow()
        if (seqs := found["seq"].to_pylist()) != sorted(seqs):  # seldom, and sorting copies the whole table
            found = found.sort_by("seq")
        yield from map(_rows, found.to_batches(BATCH_ROWS))

    def refresh(self) -> None:
        """Move to the newest version."""
        with self._reporting():
            self.lance.checkout_latest()

    def count(self) -> int:
        with self._reporting():
            return int(self.lance.count_rows())

    def slice(self, offset: int, size: int) -> list[Row]:
        """Rows by their place in the files, reading no others."""
        with self._reporting():
            return _rows(self.lance.take_offsets(list(range(offset, offset + size))).to_arrow())

    def append(self, rows: Sequence[Row]) -> int:
        """Commit rows, all or none, and return the new version."""
        with self._reporting():
            return int(self.lance.add(_arrow(rows)).version)

    def overwrite(self, rows: Sequence[Row]) -> None:
        """Replace the whole log, and delete every file of its earlier versions."""
        with self._reporting():
            self.lance.add(_arrow(rows), mode="overwrite")
            with warnings.catch_warnings(action="ignore"):  # it warns of other writers, which the lock keeps out
                self.lance.optimize(cleanup_older_than=timedelta(0), delete_unverified=True)

    def compact(self, keep_since: datetime) -> None:
        """Merge small fragments. The default target would rewrite the whole table each time."""
        with self._reporting():
            self.lance.optimize(
                cleanup_older_than=max(datetime.now(keep_since.tzinfo) - keep_since, timedelta(milliseconds=1)),
                compaction_options={"target_rows_per_fragment": 1000},
            )


def _rows(data: Any) -> list[Row]:
    return [Row(*values) for values in zip(*(data[name].to_pylist() for name in SCHEMA.names), strict=True)]


def _arrow(rows: Sequence[Row]) -> Any:
    return pa.table([[getattr(row, name) for row in rows] for name in SCHEMA.names], schema=SCHEMA)
