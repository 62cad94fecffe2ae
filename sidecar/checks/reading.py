"""Getting the text that checks run on."""

import os
import stat
from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from sidecar.checks import globs
from sidecar.disk.files import real_path
from sidecar.model.errors import RefusedError
from sidecar.model.limits import CHECKED_FILE_BYTES

T = TypeVar("T")
_UNVERSIONED_JUNK = (".*/", "node_modules/", "__pycache__/", "venv/")
_BY_MARK = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}
_START = 8000
"""As in git, a file is binary if it has a NUL this near its start."""


class Tree:
    """The plain files under a root, by their paths from it. With no root, there are none.

    A link isn't followed: its target has a name of its own, or isn't ours. A tree remembers what it has seen, so make
    one for each request.
    """

    def __init__(self, root: Path | None, listing: Callable[[], Iterable[str]] | None = None) -> None:
        self.root = root
        self._listing = listing
        self._kept: dict[Hashable, Any] = {}
        self.unchecked: dict[str, str] = {}
        """What checks have had to pass over so far: a sentence for each cause, such as a file or an imported name."""

    def kept(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gives, worked out once for this tree."""
        if key not in self._kept:
            self._kept[key] = make()
        kept: T = self._kept[key]
        return kept

    def paths(self) -> list[str]:
        """Every file that isn't ignored. It is slow in a large repository, so prefer `entries`."""
        listing = self._listing or (lambda: walk(self.root, ".") if self.root else ())
        return self.kept("paths", lambda: list(listing()))

    def entries(self, folder: str) -> dict[str, bool]:
        """The names in a folder ("" for the root), each with whether it is a folder."""
        return self.kept(("entries", folder), lambda: self._entries(folder))

    def _entries(self, folder: str) -> dict[str, bool]:
        if not self.root or (folder and not self.is_folder(folder)):
            return {}
        try:
            with os.scandir(os.path.join(self.root, folder)) as found:
                return {one.name: one.is_dir() for one in found if not one.is_symlink()}
        except OSError:
            return {}

    def is_file(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return not path.startswith("/") and self.entries(folder).get(name) is False

    def is_folder(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return not path or (not path.startswith("/") and self.entries(folder).get(name) is True)

    def is_as_on_disk(self, path: str) -> bool:
        return True

    def stamp(self, path: str) -> Hashable:
        """Two files with the same stamp have the same content, whichever trees they are in."""
        try:
            found = os.lstat(f"{self.root}/{path}")
        except OSError:
            return None
        return self.root, path, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns

    def text(self, path: str) -> str | None:
        """None for a file that is missing, unreadable or over the limit."""
        try:
            data = self.read(path)
        except OSError:
            return None
        return None if data is None or len(data) > CHECKED_FILE_BYTES else text_of(data).removeprefix("\ufeff")

    def _folder_is_real(self, folder: str) -> bool:
        try:
            return self.root is not None and (not folder or real_path(self.root, folder) == str(self.root / folder))
        except RefusedError:
            return False

    def read(self, path: str) -> bytes | None:
        """None if there is no such file. One over the limit is cut just past it."""
        if not self.root or path.startswith("/") or "\0" in path:
            return None
        name, folder = os.path.join(self.root, path), path.rpartition("/")[0]
        try:
            found = os.lstat(name)
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not stat.S_ISREG(found.st_mode) or not self.kept(("real", folder), lambda: self._folder_is_real(folder)):
            return None
        with open(name, "rb", buffering=0) as file:
            return file.read(min(found.st_size, CHECKED_FILE_BYTES) + 1)


def encoding_of(data: bytes) -> str:
    """A binary file gets a character for each byte, as escaping an image's stray bytes takes far longer.

    A file that was cut at the limit is never taken for UTF-16, so that its text is over the limit too.
    """
    unmarked = "latin-1" if b"\0" in data[:_START] else "utf-8"
    return _BY_MARK.get(data[:2], unmarked) if len(data) <= CHECKED_FILE_BYTES else unmarked


def text_of(data: bytes) -> str:
    """A stray byte doesn't hide a file from its checks. Any BOM is kept."""
    return data.decode(encoding_of(data), errors="backslashreplace")


def text_without_nuls(data: bytes) -> str:
    """What checks would read, if no NUL made the file binary."""
    return text_of(text_of(data).replace("\0", "").encode(encoding_of(data)))


def is_too_large(text: str) -> bool:
    return len(text) > CHECKED_FILE_BYTES // 4 and len(text.encode(errors="replace")) > CHECKED_FILE_BYTES


def is_binary(text: str) -> bool:
    return "\0" in text[:_START]


def _ignored_in(tree: Tree, top: str) -> tuple[str, ...]:
    lines = text_of(tree.read(top + ".gitignore") or b"").removeprefix("\ufeff").splitlines()
    return tuple(line for line in lines if not line.startswith("#"))


def walk(root: Path, under: str) -> Iterator[str]:
    """The files of a folder outside git, less ignored files, hidden folders and installed packages."""
    ignored: dict[str, tuple[str, ...]] = {}
    tree = Tree(root)

    def is_ignored(path: str) -> bool:
        return any(path.startswith(top) and globs.matches(ignored[top], path[len(top) :]) for top in ignored)

    for folder, folders, names in os.walk(root / under):
        top = (Path(folder).relative_to(root).as_posix() + "/").removeprefix("./")
        if listed := _ignored_in(tree, top):
            ignored[top] = listed
        folders[:] = sorted(
            name
            for name in folders
            if not globs.matches(_UNVERSIONED_JUNK, f"{name}/_") and not is_ignored(f"{top}{name}/\0")
        )
        yield from (top + name for name in sorted(names) if not is_ignored(top + name))
