"""A backup of the whole home as one zip file, and the way back. Credentials and caches are left out."""

import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from sidecar.disk.files import atomic_file, inside, write_atomic
from sidecar.disk.home import Home
from sidecar.model.errors import InvalidError, RefusedError
from sidecar.model.records import Value
from sidecar.service.team.tokens import Tokens
from sidecar.store import repair
from sidecar.store.coordination import DATABASE, Embedded
from sidecar.store.location import Folder
from sidecar.store.rows import Row
from sidecar.workspace.clones import Member
from sidecar.workspace.names import GLOBAL, workspace_name
from sidecar.workspace.sidecar import Sidecar

_MARK = b"decision-sidecar backup 1"
_TABLES = "workspaces/"
_PLAIN = ("config.json", "documents")


class Backup(Value, frozen=True):
    file: str
    workspaces: dict[str, int]
    """The number of rows in each."""


class Restored(Backup, frozen=True, rename="camel"):
    set_aside: str | None
    tokens: list[str]
    """The names of the team server's tokens that came back with it."""


def create(sidecar: Sidecar, target: Path) -> Backup:
    """Each table is read whole under its lock, so a backup is consistent, and a damaged table fails it."""
    if target.exists():
        raise RefusedError(f"{target} exists. Choose a new name, or pass --restore to restore from it.")
    home, saved = sidecar.home, {}
    with (
        atomic_file(target, mode=0o600) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.comment = _MARK
        for name in (*sidecar.names(), GLOBAL):
            folder = Folder(home.workspace(name))
            if folder.head():
                with folder.lock():
                    rows = repair.scan(folder)
                archive.writestr(f"{_TABLES}{name}.jsonl", msgspec.json.Encoder().encode_lines(rows))
                saved[name] = len(rows)
        archive.writestr(home.registry.name, msgspec.json.encode(sidecar.registry.members()))
        for top in (home.path / name for name in _PLAIN):
            for path in (top, *top.rglob("*")):
                if path.is_file() and path.suffix not in (".lock", ".tmp"):
                    archive.write(path, path.relative_to(home.path))
        if (home.path / DATABASE).exists():
            with closing(Embedded(home)) as shared:  # a running server may be writing to it
                archive.writestr(DATABASE, shared.contents())
    return Backup(str(target), saved)


def restore(sidecar: Sidecar, source: Path) -> Restored:
    """Return the workspaces in a backup to their state in it. What they replace is set aside, not deleted."""
    home = sidecar.home
    aside, restored = home.set_aside("restore"), {}
    with _opened(source) as archive:
        tables = {
            workspace_name(entry.removeprefix(_TABLES).removesuffix(".jsonl")): entry
            for entry in archive.namelist()
            if entry.startswith(_TABLES)
        }
        members = msgspec.json.decode(archive.read(home.registry.name), type=list[Member])
        for entry in tables.values():  # refuse a newer format before anything is changed
            for row in _rows(archive, entry):
                row.entry()
        for name, entry in tables.items():
            folder, rows = Folder(home.workspace(name)), _rows(archive, entry)
            with folder.lock():
                repair.install(folder, rows, aside / name)
            restored[name] = len(rows)
        sidecar.registry.adopt(members)
        had_server = (home.path / DATABASE).exists()
        for entry in archive.namelist():
            if entry.partition("/")[0] in _PLAIN or (entry.startswith(DATABASE) and not had_server):
                path = inside(Path(os.path.realpath(home.path)), entry)
                if not path.exists():  # today's settings stand
                    write_atomic(path, archive.read(entry), mode=0o600)
    return Restored(str(source), restored, str(aside) if aside.exists() else None, [] if had_server else _tokens(home))


def _tokens(home: Home) -> list[str]:
    if not (home.path / DATABASE).exists():
        return []
    with closing(Embedded(home)) as shared:
        return [token.name for token in Tokens(shared).all()]


def _rows(archive: zipfile.ZipFile, entry: str) -> list[Row]:
    return msgspec.json.Decoder(Row).decode_lines(archive.read(entry))


@contextmanager
def _opened(source: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(source) as archive:
            if archive.comment != _MARK or archive.testzip():
                raise zipfile.BadZipFile
            yield archive
    except (zipfile.BadZipFile, msgspec.DecodeError, zlib.error, KeyError):
        raise InvalidError(f"{source} is not a whole backup made by `decide backup`.") from None
