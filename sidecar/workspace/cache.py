"""Keeping what is derived from a project or a snapshot, for as long as that object lives."""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Cache:
    """The base of an object that `cached` functions keep their results on."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}
        self._making: dict[Hashable, threading.RLock] = {}

    def _kept(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._results:
            with self._making.setdefault(key, threading.RLock()):
                if key not in self._results:
                    self._results[key] = make()
        value: T = self._results[key]
        return value


Owner = TypeVar("Owner", bound=Cache)


def cached(function: Callable[[Owner, *Arguments], T]) -> Callable[[Owner, *Arguments], T]:
    """Keep a function's result on its first argument, by the others. The first thread to ask works it out."""

    @wraps(function)
    def kept(owner: Owner, *arguments: *Arguments) -> T:
        return owner._kept((function, arguments), lambda: function(owner, *arguments))

    return kept
