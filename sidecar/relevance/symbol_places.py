"""Where a symbol is declared. An import of it, or a call, is not its place."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from sidecar.checks import syntax
from sidecar.checks.bindings import bindings
from sidecar.checks.source import Source, source_of, span
from sidecar.relevance import sources
from sidecar.workspace.project import Project

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_DECLARES = re.compile(r"declar|definition|assignment|signature|parameter|variant|enum|pair|_(?:spec|def|item)$")
"""Kinds of node that give a name to something, across the grammars."""
_ROLES = ("name", "left", "key", "declarator", "property")
_MEMBERS = ("attribute", "member_expression")


def lines_of(path: str, text: str, symbol: str) -> tuple[int, int] | None:
    """The first and last line of a symbol. Where no grammar lists symbols, it is at its first use."""
    source, names = source_of(path, text), re.findall(r"\w+", symbol)
    if not names or not all(name in text for name in names):
        return None
    if defined := _definition(source, symbol):
        return defined.line, defined.end_line
    uses = [re.search(rf"(?<!\w){name}(?!\w)", source.code) for name in names]
    if not all(uses) or not (last := uses[-1]):
        return None
    if not (source.language and source.language.definitions):
        return (source.position(last.start())[0],) * 2
    # The grammar's list leaves out such things as fields and the members of an enum.
    if len(names) > 1 and not _definition(source, names[-2]):
        return None
    named = source.find({"regex": f"^{names[-1]}$"})
    places = (source.position(span(node)[0])[0] for node in named if _is_declared(node))
    return next(((line, line) for line in places if not _is_imported(source, line)), None)


def defining(project: Project, symbol: str, paths: Iterable[str]) -> list[str]:
    """Those of some files that define a symbol."""
    names = re.findall(r"\w+", symbol)
    return [
        path
        for path in dict.fromkeys(paths)
        if (text := sources.read(project, path)) and all(name in text for name in names)
        if _definition(source_of(path, text), symbol)
    ]


def _definition(source: Source, symbol: str) -> syntax.Symbol | None:
    named = (one for one in syntax.symbols_in(source) if one.answers_to(symbol))
    own = (one for one in named if one.kind != "variable" or not _is_imported(source, one.line))
    return min(own, key=lambda one: len(one.name), default=None)


def _is_imported(source: Source, line: int) -> bool:
    """As in `const charge = require("./billing").charge`, which also declares a variable."""
    start, end = source.line_span(line, line)
    return any(one.start < end and start < one.end for one in bindings(source))


def _is_declared(name: "SgNode") -> bool:
    parent = name.parent()
    if parent and parent.kind() in _MEMBERS:  # self.timeout = 3
        name, parent = parent, parent.parent()
    if not parent or not _DECLARES.search(parent.kind()):
        return False
    roles = [node for role in _ROLES if (node := parent.field(role))]
    return not roles or span(name) in map(span, roles)
