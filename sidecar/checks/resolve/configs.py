"""Reading build files as data. They are anyone's, so a value of the wrong type counts as absent."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

import msgspec

from sidecar.checks.reading import Tree
from sidecar.checks.resolve.places import per_tree

Table: TypeAlias = dict[str, Any]
_STRING = r'("(?>[^"\\\n]++|\\.)*+"?)'


def table(value: object, *keys: str) -> Table:
    """The table at some keys, each within the last."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """For a field that holds a string, or a list of them."""
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]


def _json_with_comments(text: str) -> object:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        text = re.sub(rf"{_STRING}|//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)", r"\1", text)
        return msgspec.json.decode(re.sub(rf"{_STRING}|,(?=\s*+[]}}])", r"\1", text).strip() or "{}")


_DECODERS: dict[str, Callable[[str], object]] = {"toml": msgspec.toml.decode, "yaml": msgspec.yaml.decode}


@per_tree
def config(tree: Tree, path: str) -> Table:
    """Empty for a file that is missing, malformed or too large."""
    if not tree.is_file(path):
        return {}
    if (text := tree.text(path)) is not None:
        with suppress(msgspec.DecodeError, ValueError, RecursionError):
            return table(_DECODERS.get(path.rpartition(".")[2], _json_with_comments)(text))
    note_unreadable(tree, path)
    return {}


def note_unreadable(tree: Tree, file: str) -> None:
    tree.unchecked[file] = f"{file} can't be read, so imports that need it went unchecked."
