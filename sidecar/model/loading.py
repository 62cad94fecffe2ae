"""Leaving unloaded the parts of libraries that a process won't use. Loading is most of a short process's time."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec, module_from_spec


def defer(*names: str) -> None:
    """Let modules and their submodules be imported, but run each one's code only when one of its names is asked for."""
    for name in names:
        _defer(name)


def _defer(name: str) -> None:
    if name in sys.modules or not (spec := find_spec(name)) or not (loader := spec.loader):
        return
    module = sys.modules[name] = module_from_spec(spec)

    def load(attribute: str) -> object:
        if attribute.startswith("__"):  # `inspect` asks every loaded module for such names
            raise AttributeError(attribute)
        del vars(module)["__getattr__"]
        loader.exec_module(module)
        return getattr(module, attribute)

    vars(module)["__getattr__"] = load


@contextmanager
def without(name: str) -> Iterator[None]:
    """Hide a module from a library that takes it if it can, and does as well without."""
    is_hidden = sys.modules.setdefault(name, None) is None  # type: ignore[arg-type]
    try:
        yield
    finally:
        if is_hidden:
            del sys.modules[name]


@contextmanager
def validators_on_first_use() -> Iterator[None]:
    """For a library with many pydantic models, of which a process uses a few. They inherit this setting."""
    # decide-ignore: model-001 runs only before a library that loads pydantic itself, and never in the hook
    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True
    try:
        yield
    finally:
        BaseModel.model_config.pop("defer_build", None)  # another thread may have come first
