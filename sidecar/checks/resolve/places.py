"""Moving about a repository by paths from its root. The root itself is ""."""

import posixpath
from collections.abc import Callable, Hashable, Iterator
from fnmatch import fnmatchcase
from functools import wraps
from typing import TypeVar, TypeVarTuple

from sidecar.checks.reading import Tree

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
OUTSIDE = ".."
"""Stands for any path that leaves the repository. No tree holds it."""
_DEEPEST = 100
_INSTALLED = ("node_modules", "__pycache__", "venv", "site-packages")


def per_tree(work: Callable[[Tree, *Arguments], T]) -> Callable[[Tree, *Arguments], T]:
    """Keeps a function's results for as long as the tree that it is given."""

    @wraps(work)
    def kept(tree: Tree, *arguments: *Arguments) -> T:
        key: Hashable = (work, arguments)
        return tree.kept(key, lambda: work(tree, *arguments))

    return kept


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def child(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def joined(folder: str, relative: str) -> str:
    """Where a path written in a repository's file leads."""
    path = posixpath.normpath(posixpath.join(folder, relative.replace("\\", "/")))
    if path.partition("/")[0] in ("", "..") or path.count("/") > _DEEPEST:
        return OUTSIDE
    return "" if path == "." else path


def upwards(folder: str) -> Iterator[str]:
    """A folder, and each one above it."""
    while folder:
        yield folder
        folder = parent(folder)
    yield ""


def is_under(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def nearest(tree: Tree, folder: str, name: str) -> str | None:
    """The closest folder, at or above this one, that holds a file of this name."""
    return next((above for above in upwards(folder) if tree.is_file(child(above, name))), None)


def subfolders(tree: Tree, folder: str) -> list[str]:
    """Less hidden ones and installed packages."""
    names = (name for name, is_folder in tree.entries(folder).items() if is_folder)
    return [child(folder, name) for name in sorted(names) if name[0] != "." and name not in _INSTALLED]


def _may_hold_packages(tree: Tree, folder: str) -> list[str]:
    is_package = "package.json" in tree.entries(folder)
    return [one for one in subfolders(tree, folder) if not (is_package and one.endswith(("/src", "/dist")))]


def folders_like(tree: Tree, glob: str) -> list[str]:
    """The folders that a workspace's glob names."""
    reached = [""]
    for segment in filter(None, glob.split("/")):
        if segment == "**":
            seen, waiting = dict.fromkeys(reached), reached
            while waiting := [one for folder in waiting for one in _may_hold_packages(tree, folder) if one not in seen]:
                seen |= dict.fromkeys(waiting)
            reached = list(seen)
        else:
            found = (one for folder in reached for one in subfolders(tree, folder))
            reached = [one for one in found if fnmatchcase(one.rpartition("/")[2], segment)]
    return reached
