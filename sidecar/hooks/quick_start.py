"""Sparing the hook the modules that its libraries load and don't need. Together they take a tenth of its time."""

import sys
from importlib import import_module
from types import ModuleType

_SELDOM_USED = ("ipaddress", "locale", "textwrap", "msgspec.inspect")
"""pathlib, subprocess and msgspec import these for features that a hook doesn't use."""


class _Postponed(ModuleType):
    """Stands in for a module, and loads it if anything in it is asked for after all."""

    def __getattr__(self, name: str) -> object:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), name)


def load_libraries() -> None:
    for name in _SELDOM_USED:
        sys.modules.setdefault(name, _Postponed(name))
    if "typing_extensions" not in sys.modules:  # msgspec takes it if it can, and does as well without
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        import msgspec  # noqa: F401

        del sys.modules["typing_extensions"]
