"""The repository as it was at a commit, is in the index, or would be after some edits."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from itertools import dropwhile, islice
from pathlib import Path
from typing import TypeAlias

from sidecar.checks.reading import Tree
from sidecar.model.limits import MB
from sidecar.repo import changes
from sidecar.repo.checkout import Checkout

Content: TypeAlias = bytes | str | None
"""A file's bytes, the id of its blob, or None where there is no such file."""
_KEPT_BYTES = 32 * MB
_MOST_AT_ONCE = 64


class OverlaidTree(Tree):
    """The disk, but for some files. Which they are is asked only when the tree is first read."""

    def __init__(
        self,
        root: Path | None,
        differences: Callable[[], Mapping[str, Content]],
        checkout: Checkout | None = None,
    ) -> None:
        super().__init__(root, checkout.files if checkout else None)
        self._ask = differences
        self._checkout = checkout
        self._blobs: dict[str, bytes | None] = {}

    @cached_property
    def _differences(self) -> Mapping[str, Content]:
        return self._ask()

    @cached_property
    def _touched(self) -> dict[str, set[str]]:
        """For each folder, the names in it that differ or that lead to a difference."""
        touched = defaultdict(set)
        for path in self._differences:
            while path:
                path, _, name = path.rpartition("/")
                touched[path].add(name)
        return touched

    def paths(self) -> list[str]:
        listed = dict.fromkeys([*super().paths(), *self._differences])
        return [path for path in listed if self._differences.get(path, b"") is not None]

    def _entries(self, folder: str) -> dict[str, bool]:
        entries = dict(self._disk.entries(folder))
        for name in self._touched.get(folder, ()):
            path = f"{folder}/{name}" if folder else name
            if self._differences.get(path) is not None:
                entries[name] = False
            elif path in self._touched and self.entries(path):
                entries[name] = True
            else:
                entries.pop(name, None)
        return entries

    @cached_property
    def _disk(self) -> Tree:
        return Tree(self.root)

    def is_as_on_disk(self, path: str) -> bool:
        return path not in self._differences

    def stamp(self, path: str) -> Hashable:
        return self._differences[path] if path in self._differences else super().stamp(path)

    def read(self, path: str) -> bytes | None:
        if path not in self._differences:
            return super().read(path)
        if isinstance(content := self._differences[path], str):
            return self._blob(self._checkout, content) if self._checkout else None
        return content

    def _blob(self, checkout: Checkout, name: str) -> bytes | None:
        """To start git costs more than a file does, so the more have been read, the more are read ahead."""
        if name in (held := self._blobs):
            return held[name]
        if sum(len(data or b"") for data in held.values()) > _KEPT_BYTES:
            held = self._blobs = {}
        following = dropwhile(lambda one: one != name, self._differences.values())
        unread = (one for one in following if isinstance(one, str) and one not in held)
        names = list(islice(unread, min(len(held) + 1, _MOST_AT_ONCE)))
        held.update(zip(names, changes.blobs(checkout, names), strict=True))
        return held[name]


def at_commit(checkout: Checkout, commit: str, known: list[changes.FileChange] | None = None) -> Tree:
    """`known` is how the working tree differs from the commit, if git has already been asked."""
    return OverlaidTree(
        checkout.root, lambda: _undone(changes.changed(checkout, commit) if known is None else known), checkout
    )


def in_index(checkout: Checkout) -> Tree:
    def differences() -> dict[str, Content]:
        head = changes.fork_point(checkout, "HEAD")[0]
        staged = changes.changed(checkout, head, staged=True)
        gone: dict[str, Content] = {one.old: None for one in staged if one.old}
        return _undone(changes.changed(checkout, head)) | gone | {one.new: one.new_blob for one in staged if one.new}

    return OverlaidTree(checkout.root, differences, checkout)


def _undone(changed: list[changes.FileChange]) -> dict[str, Content]:
    added: dict[str, Content] = {one.new: None for one in changed if one.new}
    return added | {one.old: one.old_blob for one in changed if one.old}
