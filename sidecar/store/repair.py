"""Finding damage in a table, and making a new one from all that can still be read.

LanceDB opens, counts and appends to a table whose data file is empty, so only a scan shows its health.
"""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import chain, count, starmap, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from sidecar.model.errors import StoreError
from sidecar.model.records import Revision, Value, Vector
from sidecar.model.wording import counted
from sidecar.store.location import TABLE_NAME, Folder
from sidecar.store.mirror import FILE_NAME, Mirror
from sidecar.store.rows import FORMAT, Row
from sidecar.store.stored import REVISION_COLUMNS, Position, Stored, revision_from
from sidecar.store.table import Table

_DAMAGE = (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError, TypeError)


class Salvage(Value, frozen=True):
    rows: list[Row]
    losses: list[str]


def scan(folder: Folder) -> list[Row]:
    """Every row, read afresh from the disk. The caller holds the lock, here and below."""
    return list(chain.from_iterable(Table(str(folder.path), TABLE_NAME, create=False).rows(after=0)))


def cache_agrees(cache: Path, folder: Folder, rows: list[Row]) -> bool:
    """Whether the mirror, if there is one, is sound and holds exactly these rows."""
    if not (cache / FILE_NAME).exists():
        return True
    written = (row for row in rows if row.revision is not None)
    vectors = {(row.model, row.key): row.vector for row in rows if row.revision is None}
    address = f"{(cache / FILE_NAME).as_uri()}?mode=rw"
    with suppress(*_DAMAGE), closing(sqlite3.connect(address, uri=True)) as mirror, ThreadPoolExecutor(1) as pool:
        is_sound = pool.submit(_is_sound, address)  # SQLite does this while Python compares
        copies = mirror.execute(f"SELECT {REVISION_COLUMNS} FROM revisions ORDER BY seq")
        return (
            mirror.execute("SELECT head FROM state").fetchall() == [(folder.head(),)]
            and all(starmap(_same, zip_longest(written, copies)))
            and all(vectors.pop(copy[:2], None) == copy[2] for copy in mirror.execute("SELECT * FROM vectors"))
            and not vectors
            and is_sound.result()
        )
    return False


def _is_sound(address: str) -> bool:
    with closing(sqlite3.connect(address, uri=True)) as mirror:
        return mirror.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def _same(row: Row | None, copy: tuple[Any, ...] | None) -> bool:
    """The bytes are the same unless another release encoded one of the two, so few need decoding."""
    if not (row and copy):
        return False
    seq, at, action, caller, record, lost, call, in_file = copy
    unread: Any = (msgspec.Raw(caller), msgspec.Raw(record))
    encoded = msgspec.json.encode(Revision(seq, at, action, unread[0], unread[1], bool(lost), call, bool(in_file)))
    return (row.format <= FORMAT and encoded.decode() == row.revision) or revision_from(*copy) == row.entry()


def salvage(folder: Folder, cache: Path) -> Salvage:
    """Piece the log together from the table's readable rows, its older versions and the mirror."""
    newest = folder.manifests()[0]
    found: dict[int, Row] = {}
    unopened, expected, opened = 0, 0, False
    with TemporaryDirectory(dir=folder.path) as scratch:
        copy = Folder(Path(scratch))
        shutil.copytree(folder.versions.parent, copy.versions.parent, ignore=shutil.ignore_patterns("*hint*"))
        for manifest in copy.manifests():
            try:
                table = Table(scratch, TABLE_NAME, create=False)
                size = table.count()
            except StoreError:
                unopened += not opened
            else:
                expected, opened = expected if opened else size, True
                readable = list(_readable(table, 0, size))
                found = {row.seq: row for row in readable} | found
                if len(readable) == size:
                    break
            (copy.versions / manifest).unlink()

    head, feed, vectors = _mirrored(cache)
    revisions = [msgspec.structs.replace(Row.of(seq, revision), uid=uid) for (seq, uid), revision in feed]
    if any(found.get(row.seq, row).uid != row.uid for row in revisions):  # it mirrors another history
        head, revisions, vectors = "", [], []
    found = {row.seq: row for row in revisions} | found
    rows = [found[seq] for seq in sorted(found)]
    known = {(row.model, row.key) for row in rows}
    spare = (vector for vector in vectors if (vector.model, vector.digest) not in known)
    rows += [Row.of(seq, vector) for seq, vector in zip(count(max(found, default=0) + 1), spare)]
    if head.partition(" ")[0] == newest:
        return Salvage(rows, [])
    losses = [f"the last {counted(unopened, 'commit')}, made {_after(rows, len(rows))}"] if unopened else []
    if expected > len(rows):
        gap = next((n for n, row in enumerate(rows) if row.seq != n + 1), len(rows))
        losses.append(f"{counted(expected - len(rows), 'row')} of the log, the first written {_after(rows, gap)}")
    return Salvage(rows, losses)


def install(folder: Folder, rows: list[Row], aside: Path) -> None:
    """Put a new table of these rows in place. The old one, if any, is moved into `aside`."""
    table = folder.versions.parent
    with TemporaryDirectory(dir=folder.path) as scratch:
        new = Table(scratch, TABLE_NAME, create=True)
        if rows:
            new.append(rows)
        if table.exists():
            aside.mkdir(parents=True, exist_ok=True)
            shutil.move(table, aside)
        (Path(scratch) / table.name).rename(table)


def _readable(table: Table, offset: int, size: int) -> Iterator[Row]:
    """Halve a range that can't be read, until what is left is the damaged rows alone."""
    try:
        yield from table.slice(offset, size) if size else ()
    except StoreError:
        if size > 1:
            yield from _readable(table, offset, size // 2)
            yield from _readable(table, offset + size // 2, size - size // 2)


def _mirrored(cache: Path) -> tuple[str, list[tuple[Position, Revision]], list[Vector]]:
    """The mirror's head and contents. A damaged one has none."""
    mirror = Mirror(recover=lambda: None)
    with suppress(*_DAMAGE):
        try:
            mirror.open(cache / FILE_NAME, create=False)
            if mirror.select("PRAGMA integrity_check", (), str) == ["ok"]:
                feed = Stored(mirror).revisions_after(0)
                return mirror.state()[0], feed, mirror.select("SELECT * FROM vectors", (), Vector)
        finally:
            mirror.close()
    return "", [], []


def _after(rows: list[Row], place: int) -> str:
    entries: Iterable[Revision | Vector] = (row.entry() for row in reversed(rows[:place]))
    last = next((entry for entry in entries if isinstance(entry, Revision)), None)
    return f"after revision {last.seq} of {last.at}" if last else "at its start"
