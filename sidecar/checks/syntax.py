"""What a file holds: comments, symbols and imports. Lines and columns count from 1, and columns count code points."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from sidecar.checks.imports import imports_in
from sidecar.checks.source import Source, source_of, span
from sidecar.checks.statements import Import
from sidecar.model.records import Value

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_NAME_KINDS = ("identifier", "type_identifier", "simple_identifier")
_DOCSTRING = {"kind": "string", "inside": {"kind": "expression_statement"}}
_DEEPEST = 16
_WRAPPERS = ("decorated_definition", "export_statement", "template_declaration")


class Comment(Value, frozen=True):
    text: str
    """With its markers. It may run over several lines."""
    line: int
    column: int


class Symbol(Value, frozen=True):
    name: str
    """Qualified with dots, as in `Cart.total`."""
    kind: str
    """class, type, module, function, method or variable."""
    line: int
    end_line: int

    def answers_to(self, name: str) -> bool:
        """`total`, `Cart.total`, `Cart::total` and `Cart#total()` all name `Cart.total`. `Cart.#total` is another."""
        return f".{self.name}".endswith("." + re.sub(r"::|(?<=\w)#", ".", name.strip()).removesuffix("()"))


def comments(path: str, text: str) -> list[Comment]:
    """Python's docstrings count. Where no parser sees comments, each is the rest of a line from a comment marker."""
    return comments_in(source_of(path, text))


def symbols(path: str, text: str) -> list[Symbol]:
    """Definitions in the order of the text, each before those inside it. Local variables are left out."""
    return symbols_in(source_of(path, text))


def imports(path: str, text: str) -> list[Import]:
    return imports_in(source_of(path, text))


@lru_cache(maxsize=2)
def comments_in(source: Source) -> list[Comment]:
    if not (language := source.language):
        return []
    if language.comment_kinds:
        kinds = [{"kind": kind} for kind in language.comment_kinds.split()]
        nodes = source.find({"any": [*kinds, _DOCSTRING] if language.name == "python" else kinds})
        return [Comment(node.text().rstrip("\n"), *source.position(span(node)[0])) for node in nodes]
    marked = re.finditer(re.escape(language.comment[0]) + ".*", source.text) if language.comment[0] else ()
    return [Comment(found[0], *source.position(found.start())) for found in marked]


@lru_cache(maxsize=2)
def symbols_in(source: Source) -> list[Symbol]:
    kinds = source.language.definitions if source.language else {}
    found = []
    enclosing: list[tuple[int, Symbol]] = []
    for node in source.nodes(kinds):
        start, end = span(node)
        while enclosing and enclosing[-1][0] <= start:
            enclosing.pop()
        outer = enclosing[-1][1] if enclosing else None
        kind = kinds[node.kind()]
        if kind == "variable":
            if outer and outer.kind in ("function", "method", "variable"):
                continue
            if (value := node.field("value")) and "function" in value.kind():
                kind = "function"
        if len(enclosing) == _DEEPEST or not (name := _name(node)):
            continue
        if kind == "function" and outer and outer.kind in ("class", "type"):
            kind = "method"
        if (parent := node.parent()) and parent.kind() in _WRAPPERS:
            start = span(parent)[0]
        name = f"{outer.name}.{name}" if outer else name
        found.append(Symbol(name, kind, source.position(start)[0], source.position(max(end - 1, start))[0]))
        enclosing.append((end, found[-1]))
    return found


def _name(node: "SgNode") -> str:
    if node.kind().endswith("_specifier") and not node.field("body"):  # C mentions a struct as it defines one
        return ""
    named = node.field("name") or node.field("left") or node.field("property")
    inner = node
    while not named and (declarator := inner.field("declarator")):
        inner = declarator
    if not named and inner is not node:
        named = inner
    if node.kind() == "impl_item" and (implemented := node.field("type")):
        named = implemented.field("type") or implemented
    named = named or next((child for child in node.children() if child.kind() in _NAME_KINDS), None)
    name = named.text().replace("::", ".") if named else ""
    receiver = node.field("receiver") if node.kind() == "method_declaration" else None
    if receiver and (owner := receiver.find(kind="type_identifier")):
        name = f"{owner.text()}.{name}"
    return name if re.fullmatch(r"[\w$#~.:?!=-]+", name) else ""
