"""LanceDB, imported without its REST client.

LanceDB needs a few models from a generated package whose `__init__` also builds a client for a catalogue service that
we never call. That is over a third of the time of every command that writes.
"""

import sys
from importlib.util import find_spec, module_from_spec

__all__ = ["lancedb"]
REST_CLIENT = "lance_namespace_urllib3_client"


def _defer(package: str) -> None:
    """Let a package's submodules be imported, but run its `__init__` only when one of its own names is asked for."""
    if package in sys.modules or not (spec := find_spec(package)) or not (loader := spec.loader):
        return
    module = sys.modules[package] = module_from_spec(spec)

    def load(name: str) -> object:
        if name.startswith("__"):  # `inspect` asks every loaded module for such names
            raise AttributeError(name)
        del vars(module)["__getattr__"]
        loader.exec_module(module)
        return getattr(module, name)

    vars(module)["__getattr__"] = load


_defer(REST_CLIENT)

import lancedb  # noqa: E402
