"""Getting the text that checks run on."""

import os
import stat
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from sidecar.checks import globs
from sidecar.disk.files import inside
from sidecar.model.errors import RefusedError
from sidecar.model.limits import CHECKED_FILE_BYTES

_UNVERSIONED_JUNK = (".*/", "node_modules/", "__pycache__/", "venv/")


class Tree:
    """The plain files under a root. A link isn't followed: its target has a name of its own, or isn't ours."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._is_real = lru_cache(maxsize=None)(self._folder_is_real)

    def _folder_is_real(self, folder: str) -> bool:
        try:
            return inside(self.root, folder) == self.root / folder
        except RefusedError:
            return False

    def read(self, path: str) -> bytes | None:
        """None if there is no such file. One over the limit is cut just past it."""
        name = os.path.join(self.root, path)
        try:
            found = os.lstat(name)
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not stat.S_ISREG(found.st_mode) or not self._is_real(path.rpartition("/")[0]):
            return None
        with open(name, "rb", buffering=0) as file:
            return file.read(min(found.st_size, CHECKED_FILE_BYTES) + 1)


def text_of(data: bytes) -> str:
    """A stray byte doesn't hide a file from its checks, and two files that differ never get the same text."""
    return data.decode(errors="backslashreplace")


def is_too_large(text: str) -> bool:
    return len(text) > CHECKED_FILE_BYTES // 4 and len(text.encode(errors="replace")) > CHECKED_FILE_BYTES


def is_binary(text: str) -> bool:
    """As git tells."""
    return "\0" in text[:8000]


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
