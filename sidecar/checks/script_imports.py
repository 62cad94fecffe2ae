"""Reading the imports of JavaScript and TypeScript.

The statements that open a file are read with no parse. Further down, only a parser can tell code from a template,
a regular expression or JSX text, so the file is parsed if something there looks like an import that matters.
"""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from sidecar.checks.source import Selector, Source, span
from sidecar.checks.statements import Import

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_COMMENT = r"//[^\n]*+|/\*(?>[^*]++|\*(?!/))*+\*/"
_OPENING = re.compile(
    rf"""(?>[\s;]++|{_COMMENT}|\A#![^\n]*+|["']use [\w ]++["'](?=[;\n]))*+"""
    rf"""(?P<statement>(?:import\s*+|(?:import\b|export(?=\s*+(?:type\s*+)?[{{*]))"""
    rf"""(?P<clause>(?>[\s,*]++|(?!(?:from\s*+["']|import\b|export\b))[\w$]++|\{{(?>[\w\s$,]++|{_COMMENT})*+}})++)"""
    r"""from\s*+)(?P<quote>["'])(?P<module>[^"'\\\n]++)(?P=quote)(?:\s*+(?:with|assert)\s*+\{[^{}]*+})?(?:[ \t]*+;)?)"""
)
_LOOKALIKES = [
    re.compile(rf"""{start}(?:["'`](?=([^"'`\n]++))|{hidden})""")
    for start, hidden in (
        (r"from\s*+", r"/\*"),
        (r"import[\s(]*+", "/[/*]"),
        (r"require(?:\.resolve)?[\s(]*+", "/[/*]"),
    )
]
"""A module's name, or else a comment that may stand before one. Each starts with plain text, which is quick to find."""
_IMPORTING_CALL: Selector = {
    "kind": "call_expression",
    "has": {"field": "function", "regex": r"^(import|(module\.)?require(\.resolve)?)$"},
}
_STATEMENTS = ("import_statement", "export_statement")
_BEFORE_A_TYPE = ("type_query", "type_annotation", "type_alias_declaration", "type_arguments")


def imports(source: Source, matters: Callable[[str], object] = bool) -> list[Import]:
    """All the imports of the modules that matter, and perhaps others."""
    text = source.text
    found = []
    line, counted, done = 1, 0, 0
    while not source.markup and (opening := _OPENING.match(text, done)):
        start, done = opening.span("statement")
        line, counted = line + text.count("\n", counted, start), start
        is_type = _is_declaration(source) or _only_types(opening["clause"] or "")
        found.append(Import(opening["module"], line, start, done, is_type=is_type))
    if any(not later[1] or matters(later[1]) for lookalike in _LOOKALIKES for later in lookalike.finditer(text, done)):
        return list(parsed(source))
    return found


def _is_declaration(source: Source) -> bool:
    return source.path.endswith((".d.ts", ".d.mts", ".d.cts"))


def _only_types(clause: str) -> bool:
    """For what stands between `import` and `from`."""
    if "type" not in clause:
        return False
    clause = re.sub(_COMMENT, " ", clause).strip()
    names = [name.split() for name in clause.strip("{}").split(",") if name.strip()]
    if clause.startswith("{"):
        return bool(names) and all(words[0] == "type" and len(words) in (2, 4) for words in names)
    return bool(re.match(r"type(?:\s*[{*]|\s+[\w$])", clause))


def importing_nodes(source: Source) -> Iterator[tuple["SgNode", str]]:
    """Each statement or call that imports, with its module."""
    for node in source.find({"any": [*({"kind": kind} for kind in _STATEMENTS), _IMPORTING_CALL]}):
        if listed := node.field("arguments"):
            named = next((one for one in listed.named_children() if one.kind() != "comment"), None)
        else:
            clause = next((child for child in node.children() if child.kind() == "import_require_clause"), node)
            named = clause.field("source")
        if named and (literal := re.fullmatch(r"""(["'`])([^"'`{}\n]+)\1""", named.text())):
            yield node, literal[2]


def parsed(source: Source) -> Iterator[Import]:
    for node, module in importing_nodes(source):
        start, text = span(node)[0], node.text().rstrip()
        if node.kind() in _STATEMENTS:
            clause = re.match(r"""(?s)(?:im|ex)port(.*?)(?:\bfrom\s*["']|=\s*require)""", text)
            is_type = bool(clause and _only_types(clause[1]))
        else:
            is_type = _is_in_type(node)
        yield Import(
            module, source.position(start)[0], start, start + len(text), is_type=is_type or _is_declaration(source)
        )


def _is_in_type(call: "SgNode") -> bool:
    """As in `let a: import("b").C`."""
    above = call.parent()
    while above and (above.kind() == "member_expression" or above.kind().endswith("_type")):
        above = above.parent()
    return bool(above and above.kind() in _BEFORE_A_TYPE)
