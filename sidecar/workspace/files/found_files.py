"""Knowing from a few stats that the last search for records' files still holds."""

import os
import time
from contextlib import suppress
from hashlib import sha256
from operator import attrgetter
from pathlib import Path
from typing import TypeAlias

from msgspec.structs import replace

from sidecar.disk.files import Signature, inside, signature
from sidecar.formats.adr.names import MARKUPS, Evidence, evidence_needed
from sidecar.model.errors import DecideError
from sidecar.model.records import Value
from sidecar.model.results import Problem

Listing: TypeAlias = tuple[Signature, str]
"""A folder's stamp, and a digest of the names in it that matter."""

SUFFIXES = (*MARKUPS, ".yaml", ".yml", "graph.json")
UNSETTLED: Signature = (0, 0, 0, 0)
_CLOCK_TICK_NS = 20_000_000
_STARTS_AT_FOLDER = os.stat in os.supports_dir_fd


class FoundFiles(Value, frozen=True):
    """The result of a search, by path from the root."""

    files: dict[str, Evidence]
    problems: tuple[Problem, ...]
    settings: dict[str, Signature]
    """Files whose change calls for a new search."""
    folders: dict[str, Listing]
    """Where a new record, or a new folder of them, would first show."""
    statuses: dict[str, str]
    """From the configuration, which was read for the search."""
    blobs: dict[str, str]
    """The files to read from git and not from the disk, with the id of each one's content."""
    version: str
    """Changes whenever the files, or how they are to be read, do."""

    def revised(self, root: Path) -> "FoundFiles | None":
        """Itself, with newer stamps if folders have changed in ways that don't matter. None if it no longer holds."""
        if any(signature(os.path.join(root, path)) != was for path, was in self.settings.items()):
            return None
        touched = [path for path, (was, _) in self.folders.items() if signature(os.path.join(root, path)) != was]
        listings = {path: listing(root, path)[0] for path in touched}
        if any(names != self.folders[path][1] for path, (_, names) in listings.items()):
            return None
        return replace(self, folders=self.folders | listings) if listings else self

    def may_lack(self, paths: list[str]) -> bool:
        """Whether any of some files could be a record, and lies in a folder that is not watched."""
        unwatched = (path for path in paths if path.rpartition("/")[0] not in self.folders)
        return any(evidence_needed(path) is not None for path in unwatched)


def stamp(root: Path, path: str) -> Signature:
    """Take it before reading. A file written this instant could change and keep its times, so it never matches."""
    found = signature(os.path.join(root, path))
    return UNSETTLED if found and abs(time.time_ns() - found[0]) < _CLOCK_TICK_NS else found


class Stamps(Value, frozen=True):
    """The times and sizes of many files, folded into one number that is quick to load and compare."""

    root: bytes
    paths: list[bytes]
    """From the root where the system can start at an open folder, which is a fifth quicker."""
    folded: int
    missing: list[bytes]

    @classmethod
    def of(cls, root: Path, stamps: dict[str, Signature]) -> "Stamps":
        start = "" if _STARTS_AT_FOLDER else root
        found = {os.fsencode(os.path.join(start, path)): was[:3] for path, was in stamps.items() if was}
        missing = [os.fsencode(os.path.join(root, path)) for path, was in stamps.items() if not was]
        return cls(os.fsencode(root), list(found), hash(tuple(found.values())), missing)

    def hold(self) -> bool:
        folder, times = None, attrgetter("st_mtime_ns", "st_ctime_ns", "st_size")
        try:
            folder = os.open(self.root, os.O_RDONLY) if _STARTS_AT_FOLDER else None
            now = tuple([times(os.stat(path, dir_fd=folder)) for path in self.paths])
        except OSError:
            return False
        finally:
            if folder is not None:
                os.close(folder)
        return hash(now) == self.folded and not any(map(signature, self.missing))


def listing(root: Path, folder: str) -> tuple[Listing, list[str]]:
    """The names are of its documents, and of its subfolders with a `/`. Links to folders are not followed."""
    before, names = stamp(root, folder), []
    with suppress(OSError, DecideError), os.scandir(inside(root, folder)) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                names += [] if entry.name == ".git" else [entry.name + "/"]
            elif entry.name.lower().endswith(SUFFIXES):
                names.append(entry.name)
    names.sort()
    return (before, digest_of(os.fsencode("\0".join(names)))), names


def digest_of(data: bytes) -> str:
    return sha256(data).hexdigest()[:20]
