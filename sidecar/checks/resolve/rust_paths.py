"""Rust modules whose file is named by a `#[path]` attribute."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from sidecar.checks.reading import Tree
from sidecar.checks.resolve.places import OUTSIDE, child, is_under, joined, parent, per_tree, upwards
from sidecar.checks.source import Source, Span, span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_ATTRIBUTE = re.compile(r'#\[\s*+(?:cfg_attr\b[^]]{0,300}?\b)?path\s*+=\s*+r?#*"([^"]+)"')


class Placed(NamedTuple):
    names: tuple[str, ...]
    """The inline modules around it, and then its own name."""
    file: str
    span: Span


@lru_cache(maxsize=2)
def declared_by(source: Source) -> list[Placed]:
    found = []
    around: list[tuple[int, str, str]] = []  # each inline module's end, name and folder
    is_top = source.path.rpartition("/")[2] in ("mod.rs", "lib.rs", "main.rs")
    for node in source.nodes(["mod_item"]) if _ATTRIBUTE.search(source.text) else ():
        (start, end), named, paths = span(node), node.field("name"), _paths(node)
        name = named.text() if named else ""
        around = [one for one in around if one[0] > start]
        folder = around[-1][2] if around else parent(source.path) if paths or is_top else source.path[: -len(".rs")]
        if node.field("body"):
            around.append((end, name, joined(folder, [*paths, name][0])))
        else:
            names = (*(one[1] for one in around), name)
            found += [Placed(names, file, (start, end)) for one in paths if (file := joined(folder, one)) != OUTSIDE]
    return found


def _paths(module: "SgNode") -> list[str]:
    """With `cfg_attr`, there may be one for each platform."""
    found, node = [], module.prev()
    while node and (node.kind() == "attribute_item" or node.kind().endswith("comment")):
        found += [path[1]] if (path := _ATTRIBUTE.match(node.text())) else []
        node = node.prev()
    return found[::-1]


@per_tree
def declared_in(tree: Tree, path: str) -> list[Placed]:
    text = tree.text(path) or ""
    return declared_by(Source(path, text)) if _ATTRIBUTE.search(text) else []


@per_tree
def declaration_of(tree: Tree, path: str, top: str) -> tuple[str, tuple[str, ...]] | None:
    """The file, beside or above this one and within a folder, that makes a module of it, and the module's names."""
    folders = takewhile(lambda folder: is_under(folder, top), upwards(parent(path)))
    return next(filter(None, (_declared_from(tree, folder).get(path) for folder in folders)), None)


@per_tree
def _declared_from(tree: Tree, folder: str) -> dict[str, tuple[str, tuple[str, ...]]]:
    files = (child(folder, name) for name in sorted(tree.entries(folder)) if name.endswith(".rs"))
    return {one.file: (file, one.names) for file in files for one in declared_in(tree, file)}
