"""Keeping what is learned from git until HEAD or the index moves, in memory and on disk."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeAlias, TypeVar

from sidecar.disk.files import Signature, load_cached, save_cached
from sidecar.model.errors import DecideError
from sidecar.repo import history
from sidecar.repo.checkout import Checkout
from sidecar.workspace.cache import cached
from sidecar.workspace.project import Project

T = TypeVar("T")
State: TypeAlias = tuple[Signature, ...]


def detach(project: Project) -> None:
    """From now on, reads take what is kept, and only `refresh` runs git."""
    _detached(project).set()


@cached
def _detached(project: Project) -> threading.Event:
    return threading.Event()


class Learned(Generic[T]):
    """`kind()` is what is known before git is asked. `update` brings an older value up to date.

    `name` is that of its file in the cache, so a change to the fields of `kind` takes a new one.
    """

    def __init__(self, project: Project, name: str, kind: type[T], update: Callable[[Project, Checkout, T], T]) -> None:
        self._project = project
        self._kind = kind
        self._update = update
        self._file = project.cache / f"{name}.msgpack"
        self._kept: tuple[State, T] | None = None
        self._refreshing = threading.Lock()

    def state(self) -> State:
        """The state of git that `read` would answer for. It starts no process."""
        checkout = self._project.checkout
        return history.state(checkout) if checkout and not _detached(self._project).is_set() else self._load()[0]

    def read(self) -> T:
        if not _detached(self._project).is_set():
            self.refresh()
        return self._load()[1]

    def refresh(self) -> None:
        """Where git is missing or fails, what was known before stands: it only ever adds to an answer."""
        with self._refreshing:
            if (checkout := self._project.checkout) and (state := history.state(checkout)) != self._load()[0]:
                value = self._load()[1]
                with suppress(DecideError):
                    value = self._update(self._project, checkout, value)
                    save_cached(self._file, (state, value))
                self._kept = state, value

    def _load(self) -> tuple[State, T]:
        if not self._kept:
            saved = load_cached(self._file, tuple[State, self._kind])  # type: ignore[name-defined]
            self._kept = self._kept or saved or ((), self._kind())  # a refresh may have ended meanwhile
        return self._kept
