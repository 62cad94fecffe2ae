"""The matches of a pattern that are spelt another way: through an alias, in other quotes, with keywords reordered.

ast-grep compares syntax, so it finds the rest. This walks up from each use of one of the pattern's names, and compares
the code there as `chains` reads it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, takewhile
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from sidecar.checks import chains
from sidecar.checks.chains import Step
from sidecar.checks.full_names import FullNames
from sidecar.checks.source import Source, Span, span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Captures: TypeAlias = dict[str, str]

DECORATED = re.compile(r"\?\.|\?->|&\.|[\w)\]]!(?!=)|[\w.:]<|^\(")
"""A pattern that spells out what `chains` drops is about that very spelling."""
_HOLE = re.compile(r"zz(One|Many)_(\w*);?")
_SURROUNDINGS = {
    "java": "class T { void t() { %s; } }",
    "csharp": "class T { void t() { %s; } }",
    "rust": "fn t() { %s; }",
    "php": "<?php %s;",
}
_UNORDERED = ("object", "dictionary", "hash")
_KEYED = ("keyword_argument", "pair", "argument", "value_argument")
_DEEPEST = 30
_WRAPPINGS = 6


class Shape(NamedTuple):
    node: "SgNode"
    anchor: str
    """A name that matching code holds, unless under an alias."""
    depth: int
    names: frozenset[str]
    is_name: bool


@lru_cache(maxsize=4096)
def shape_of(pattern: str, grammar: str, body: str) -> Shape | None:
    """None for a pattern that only ast-grep can judge."""
    from ast_grep_py import SgRoot

    if DECORATED.search(pattern):
        return None
    plain = re.sub(r"\$\$\$([A-Z_][A-Z0-9_]*)?", r"zzMany_\1", pattern)
    plain = re.sub(r"\$([A-Z_][A-Z0-9_]*)\b", r"zzOne_\1", plain)
    for around in (body or _SURROUNDINGS.get(grammar, "%s\n"), "%s\n"):
        tree = SgRoot(around % plain, grammar).root()
        whole = [node for node in tree.find_all(regex=r"\S") if node.is_named() and node.text() == plain]
        if whole and not tree.find(kind="ERROR"):
            return _shape(whole[-1], plain)
    return None


def _shape(node: "SgNode", plain: str) -> Shape | None:
    inner = node.find_all(regex=r"\S")
    leaves = [one for one in inner if one.is_named() and re.fullmatch(r"[\w$-]+", one.text())]
    if any("zzOne_" in value or "zzMany_" in value for one in inner if (value := chains.string_value(one))):
        return None
    names = [one for one in leaves if not _HOLE.fullmatch(one.text())]
    start = span(node)[0]
    last = (one for one in names if not re.match(r"\s*(?:\.|::|\\)\s*(?!zzOne_)\w", plain[span(one)[1] - start :]))
    depths = {span(one): len(one.ancestors()) - len(node.ancestors()) for one in inner}
    if not (anchor := next(last, None)) or max(depths.values()) > _DEEPEST:
        return None
    is_name = chains.is_chain(node) and all(step.kind in ("name", "scoped") for step in chains.steps(node))
    words = frozenset(one.text() for one in names)
    return Shape(node, anchor.text(), depths[span(anchor)], words, is_name and "zzOne_" not in plain)


def matches(source: Source, shapes: Sequence[Shape]) -> Iterator[tuple[int, "SgNode", Span, Captures]]:
    """Each match, with the number of its shape."""
    names = FullNames(source, {name for shape in shapes for name in shape.names})
    by_word: dict[str, list[int]] = {}
    for number, shape in enumerate(shapes):
        for word in names.spellings({shape.anchor}):
            by_word.setdefault(word, []).append(number)
    words = "|".join(re.sub(r"[^\w]", r"\\\g<0>", word) for word in by_word if re.fullmatch(r"[\w$-]+", word))
    tried = set()
    for leaf in source.find({"regex": f"^(?:{words})$"}):
        around = [leaf, *leaf.ancestors()] if leaf.is_named() else []
        for number in by_word.get(leaf.text(), ()):
            shape = shapes[number]
            for node in islice(around, shape.depth + _WRAPPINGS):
                if not (node.kind() == shape.node.kind() or (chains.is_chain(shape.node) and chains.is_chain(node))):
                    continue
                if (key := (number, node.kind(), *span(node))) in tried:
                    continue
                tried.add(key)
                comparison = _Comparison(source, names)
                if (
                    place := comparison.mention(shape.node, node)
                    if shape.is_name
                    else comparison.whole(shape.node, node)
                ):
                    yield number, node, place, comparison.captures
                    break


class _Comparison:
    def __init__(self, source: Source, names: FullNames) -> None:
        self._source, self._names = source, names
        self.captures: Captures = {}

    def whole(self, pattern: "SgNode", node: "SgNode") -> Span | None:
        is_wrapper = node.kind() in ("parenthesized_expression", "non_null_expression")
        return span(node) if not is_wrapper and self._is_head(node) and self._same(pattern, node) else None

    def mention(self, pattern: "SgNode", node: "SgNode") -> Span | None:
        """A name may be only the start of a chain."""
        start, code = span(node)[0], chains.steps(node)
        if not self._is_head(node) or any(first <= start < last for first, last in self._names.statements):
            return None
        wanted = [step.name for step in chains.steps(pattern)]
        for reading in self._readings(code, whole=True):
            if [step.name for step in reading[: len(wanted)]] == wanted:
                last = max(len(code) - len(reading) + len(wanted) - 1, 0)
                return span(code[0].node)[0], span(code[last].node)[1]
        return None

    def _is_head(self, node: "SgNode") -> bool:
        """A member's name, a key or a keyword is not a use of the variable of that name."""
        start, kind, parent = span(node)[0], node.kind(), node.parent()
        if re.search(r"(?:[^.]\.|->|\w::)\s*\Z", self._source.text[max(start - 3, 0) : start]):
            return False
        is_label = parent and parent.kind() in _KEYED and span(parent)[0] == start and span(parent) != span(node)
        return not (is_label or kind in ("property_identifier", "field_identifier", "member_binding_expression"))

    def _same(self, pattern: "SgNode", node: "SgNode") -> bool:
        before = dict(self.captures)
        if self._alike(_unwrapped(pattern), _unwrapped(node)):
            return True
        self.captures = before
        return False

    def _alike(self, pattern: "SgNode", node: "SgNode") -> bool:
        if hole := _HOLE.fullmatch(pattern.text()):
            return node.is_named() and self._capture(hole[2], node.text())
        if (value := chains.string_value(pattern)) is not None:
            return value == chains.string_value(node)
        if chains.is_chain(pattern):
            return chains.is_chain(node) and self._same_chain(chains.steps(pattern), chains.steps(node))
        if pattern.kind() != node.kind():
            return False
        if pattern.is_leaf():
            return pattern.text() == node.text()
        if pattern.kind() in _UNORDERED:
            return self._same_items(chains.items(pattern), chains.items(node))
        return self._same_sequence(chains.parts(pattern), chains.parts(node))

    def _capture(self, name: str, text: str) -> bool:
        return not name or name.startswith("_") or self.captures.setdefault(name, text) == text

    def _readings(self, code: list[Step], *, whole: bool = False) -> Iterator[list[Step]]:
        yield code
        at = int(code[0].kind == "new")
        if head := list(takewhile(lambda step: step.kind in ("name", "scoped"), code[at:])):
            for names in self._names.readings(tuple(step.name for step in head), head[0].node, whole=whole):
                yield [*code[:at], *(Step("name", name, head[0].node) for name in names), *code[at + len(head) :]]

    def _same_chain(self, pattern: list[Step], code: list[Step]) -> bool:
        if hole := _HOLE.fullmatch(pattern[0].name):  # it takes all before the steps that follow it
            taken = len(code) - len(pattern) + 1
            if taken < 1 or any(a.kind != b.kind for a, b in zip(pattern[1:], code[taken:], strict=True)):
                return False
            if code[0].kind == "new" and not any(step.kind == "call" for step in code[:taken]):
                return False
            text = self._source.text[span(code[0].node)[0] : span(code[taken - 1].node)[1]]
            return self._capture(hole[2], text) and all(map(self._same_step, pattern[1:], code[taken:]))
        before = dict(self.captures)
        for reading in self._readings(code):
            if len(reading) == len(pattern) and all(map(self._same_step, pattern, reading)):
                return True
            self.captures = dict(before)
        return False

    def _same_step(self, pattern: Step, code: Step) -> bool:
        if pattern.name:
            hole = _HOLE.fullmatch(pattern.name)
            return bool(code.name) and (self._capture(hole[2], code.name) if hole else pattern.name == code.name)
        if pattern.kind != code.kind:
            return False
        if pattern.kind == "other":
            return not chains.is_chain(pattern.node) and self._same(pattern.node, code.node)
        return self._same_items(pattern.arguments, code.arguments)

    def _same_items(self, wanted: Sequence["SgNode"], given: Sequence["SgNode"]) -> bool:
        """An item with a key may stand anywhere."""
        positional, rest = [], list(given)
        for item in wanted:
            if not (key := _key(item)):
                positional.append(item)
                continue
            at = next((n for n, one in enumerate(rest) if _key(one) == key), None)
            if at is None or not self._same(chains.items(item)[-1], chains.items(rest.pop(at))[-1]):
                return False
        return self._same_sequence(positional, rest)

    def _same_sequence(self, wanted: Sequence["SgNode"], given: Sequence["SgNode"]) -> bool:
        """As a glob is matched: each run between two `$$$` goes at the first place that fits, so nothing is retried."""
        runs: list[list[SgNode]] = [[]]
        holes = []
        for item in wanted:
            if (hole := _HOLE.fullmatch(item.text())) and hole[1] == "Many":
                holes.append(hole[2])
                runs.append([])
            else:
                runs[-1].append(item)
        if (not holes and len(wanted) != len(given)) or not self._fits(runs[0], given, 0):
            return False
        done = len(runs[0])
        for number, (name, run) in enumerate(zip(holes, runs[1:], strict=True), 1):
            latest = len(given) - len(run)
            places = range(max(latest, done) if number == len(holes) else done, latest + 1)
            if (at := next((at for at in places if self._fits(run, given, at)), None)) is None:
                return False
            if not self._capture(name, ", ".join(one.text() for one in given[done:at]) if name else ""):
                return False
            done = at + len(run)
        return True

    def _fits(self, run: Sequence["SgNode"], given: Sequence["SgNode"], at: int) -> bool:
        before = dict(self.captures)
        if at + len(run) <= len(given) and all(map(self._same, run, given[at : at + len(run)])):
            return True
        self.captures = before
        return False


def _unwrapped(node: "SgNode") -> "SgNode":
    while node.kind() in ("argument", "value_argument", "parenthesized_expression"):
        inner = chains.items(node) if node.kind() == "parenthesized_expression" else chains.parts(node)
        if len(inner) != 1:
            break
        node = inner[0]
    return node


def _key(item: "SgNode") -> str:
    if item.kind() not in _KEYED or len(inner := chains.items(item)) != 2 or _HOLE.fullmatch(inner[0].text()):
        return ""
    return inner[0].text().strip("\"':")
