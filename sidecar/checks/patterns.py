"""The `pattern` check."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from sidecar.checks.hits import Hit
from sidecar.checks.languages import Language
from sidecar.checks.source import Selector, Source, span, words
from sidecar.model.records import Check

if TYPE_CHECKING:
    from ast_grep_py import SgNode

METAVARIABLE = r"\$(?:\$\$)?([A-Z_][A-Z0-9_]*)\b"
_SHORT = 2000
_SUPERGLOBAL = r"\$(?:_(?:GET|POST|REQUEST|SERVER|SESSION|COOKIE|FILES|ENV)|GLOBALS)\b"
"""PHP's own variables, which ast-grep would take for metavariables that match anything."""
NAME = r"[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*(?:\.\$)?"
QUOTED = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_ELLIPSIS = rf"({QUOTED})|(?<=[(,])\s*+(?:\.\.\.|…)(?=\s*+[,)])"


@lru_cache(maxsize=4096)
def clue(pattern: str) -> frozenset[bytes]:
    """Code that matches holds all of these words."""
    return words(" ".join([re.sub(r"\$\w*", " ", pattern), *re.findall(_SUPERGLOBAL, pattern)]))


def is_name(pattern: str) -> bool:
    return bool(re.fullmatch(f"{NAME}|{_SUPERGLOBAL}", pattern))


def selector(pattern: str, language: Language) -> Selector | None:
    """The ast-grep rule for a pattern, or None if it isn't one piece of code in that language."""
    return _selector(pattern, language.grammar, language.body)


@lru_cache(maxsize=4096)
def _selector(pattern: str, grammar: str, body: str) -> Selector | None:
    from ast_grep_py import SgRoot

    pattern = re.sub(_ELLIPSIS, lambda one: one[1] or "$$$", pattern)  # `f(...)` is how people write any arguments
    pattern = re.sub(_SUPERGLOBAL, lambda one: "$" + _stand_in(one[0]), pattern)
    found = (body and _in_body(pattern, grammar, body)) or {"pattern": pattern}
    if other := _other_form(pattern, grammar):
        found = {"any": [found, other]}
    try:
        SgRoot("", grammar).root().find(**found)
    except RuntimeError:
        return None
    return found


def _in_body(pattern: str, grammar: str, body: str) -> Selector | None:
    """Standing alone, Go's `fmt.Println($A)` is read as a conversion, and C's `free($A)` as a declaration."""
    from ast_grep_py import SgRoot

    plain = pattern.replace("$", "X")
    tree = SgRoot(body % plain, grammar).root()
    whole = [node for node in tree.find_all(regex=r"\S") if node.text() == plain and node.is_named()]
    if whole and not tree.find(kind="ERROR"):
        kind = whole[-1].kind()
        if (first := tree.find(kind=kind)) and first.text() == plain:
            return {"pattern": {"context": body % pattern, "selector": kind}}
    return None


def _other_form(pattern: str, grammar: str) -> Selector | None:
    """The same code where the grammar gives it another shape: `List[$T]` as an annotation, and Ruby's `sleep 1`."""
    if grammar == "python" and re.fullmatch(r"\w+\[.+]", pattern):
        return _in_body(pattern, grammar, "x: %s")
    if grammar == "ruby" and (call := re.fullmatch(r"([\w$.:]+[?!]?)\((\$\$\$\w*|\$\w+)\)", pattern)):
        arguments: Selector = {"field": "arguments", "regex": "^[^(]"}
        if not call[2].startswith("$$$"):
            arguments["not"] = {"has": {"nthChild": 2}}
        return {"pattern": f"{call[1]} {call[2]}", "has": arguments}
    return None


def _stand_in(superglobal: str) -> str:
    """A metavariable that captures, so that what it matched can be compared with the superglobal's name."""
    return "SUPERGLOBAL" + superglobal[1:]


def hits(source: Source, language: Language, checks: Sequence[Check]) -> Iterator[Hit]:
    """One walk of the tree serves all the patterns."""
    selectors = {}
    for check in checks:
        if is_name(check.match):
            yield from _mentions(source, check)
        elif found := selector(check.match, language):
            selectors[check] = found
    for node in source.find({"any": list(selectors.values())}) if selectors else ():
        text = node.text()
        present = words(text) if len(text) < _SHORT else source.words
        suspects = {check: found for check, found in selectors.items() if clue(check.match) <= present}
        for check, found in suspects.items():
            if (len(suspects) == 1 or node.matches(**found)) and _is_literal(check, node, found):
                fix = check.fix and _filled(check, node.find(**found) or node, source)
                yield Hit(check, *span(node), re.sub(r"[\s,;]+", "", text[:_SHORT]).replace("'", '"'), fix)


def _is_literal(check: Check, node: "SgNode", found: Selector) -> bool:
    """Whether each superglobal in a pattern matched only itself."""
    return all(
        (captured := (node.find(**found) or node).get_match(_stand_in(name))) and captured.text() == name
        for name in re.findall(_SUPERGLOBAL, check.match)
    )


def _mentions(source: Source, check: Check) -> Iterator[Hit]:
    """Grammars split `System.out.println` or `any` in ways that no one pattern fits, so a name is found as a name."""
    first, *rest = re.split(r"(\.|::)", check.match)
    first = re.escape(first)
    # The look-behind follows the first word, so that the search can skip ahead to that word.
    name = rf"{first}(?<![\w$#@]{first})"
    # `model.eval` isn't `eval`, but `el.innerHTML` is distinctive.
    if not re.search(r"[a-z0-9][A-Z_]|[.:]", check.match):
        name += rf"(?<![^.]\.{first})(?<!->{first})(?<!::{first})"
    name += "".join(r"\s*\??\.\s*" if part == "." else re.escape(part) for part in rest)
    for found in re.finditer(rf"{name}(?![\w$])", source.code):
        yield Hit(check, *found.span(), fix=check.fix)


def _filled(check: Check, node: "SgNode", source: Source) -> str:
    def value(variable: re.Match[str]) -> str:
        if one := node.get_match(variable[1]):
            return one.text()
        if many := node.get_multiple_matches(variable[1]):
            return source.text[span(many[0])[0] : span(many[-1])[1]]
        return "" if f"$$${variable[1]}" in check.match else variable[0]

    return re.sub(METAVARIABLE, value, check.fix or "")
