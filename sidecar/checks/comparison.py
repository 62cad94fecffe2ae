"""Whether a piece of code means what a pattern says, as `chains` reads them both."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, TypeAlias

from sidecar.checks import chains
from sidecar.checks.chains import ANNOTATION, HOLE, Step
from sidecar.checks.full_names import FullNames, split
from sidecar.checks.source import Source, Span, span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Captures: TypeAlias = dict[str, str]

_UNORDERED = ("object", "dictionary", "hash")
_KEYED = ("keyword_argument", "pair", "argument", "value_argument")
_TYPE_FIELDS = ("type", "return_type", "type_parameters")
_LOADERS = (["require"], ["__import__"], ["import_module"], ["importlib", "import_module"])


class Comparison:
    def __init__(self, source: Source, names: FullNames) -> None:
        self._source, self._names = source, names
        self.captures: Captures = {}
        self.skipped_code = False
        """The code has a type or an `async` that the pattern lacks, and that a fix would lose."""

    def whole(self, pattern: "SgNode", node: "SgNode") -> Span | None:
        is_wrapper = node.kind() in ("parenthesized_expression", "non_null_expression")
        return span(node) if not is_wrapper and self._is_head(node) and self._same(pattern, node) else None

    def mention(self, pattern: "SgNode", node: "SgNode") -> Span | None:
        """A name may be only the start of a chain."""
        start, code = span(node)[0], chains.steps(node)
        if not self._is_head(node) or any(first <= start < last for first, last in self._names.statements):
            return None
        wanted = [step.name for step in chains.steps(pattern)]
        for reading in self._readings(code, banned=wanted[-1]):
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
        if hole := HOLE.fullmatch(pattern.text()):
            return node.is_named() and self._capture(hole[2], node.text())
        if (value := chains.string_value(pattern)) is not None:
            return value == chains.string_value(node)
        if chains.is_chain(pattern):
            return chains.is_chain(node) and self._same_chain(chains.steps(pattern), chains.steps(node))
        if (pattern.kind(), node.kind()) == ANNOTATION:
            name, given = chains.items(node)[0], chains.items(chains.items(node)[-1])
            return self._same_sequence(chains.items(pattern), [name, *given])
        if pattern.kind() != node.kind().removeprefix("typed_") and pattern.kind() != node.kind():
            return False
        if pattern.is_leaf():
            return pattern.text() == node.text()
        if pattern.kind() in _UNORDERED:
            return self._same_items(chains.items(pattern), chains.items(node))
        return self._same_sequence(chains.parts(pattern), self._parts_like(pattern, node))

    def _parts_like(self, pattern: "SgNode", node: "SgNode") -> list["SgNode"]:
        """The parts of some code, less the types and the `async` that the pattern says nothing of."""
        types = {span(one) for name in _TYPE_FIELDS if (one := node.field(name)) and not pattern.field(name)}
        kept: list[SgNode] = []
        for part in chains.parts(node):
            if types and span(part) in types:
                self.skipped_code = True
                if kept and kept[-1].kind() in (":", "->"):
                    kept.pop()
            elif part.kind() == "async" and all(one.kind() != "async" for one in pattern.children()):
                self.skipped_code = True
            else:
                kept.append(part)
        return kept

    def _capture(self, name: str, text: str) -> bool:
        return not name or name.startswith("_") or self.captures.setdefault(name, text) == text

    def _readings(self, code: list[Step], banned: str = "") -> Iterator[list[Step]]:
        yield code
        if len(code) > 2 and code[-2].name in ("call", "apply") and code[-1].arguments and self._names.is_script:
            code = [*code[:-2], code[-1]._replace(arguments=code[-1].arguments[1:])]
            yield code
        at = int(code[0].kind == "new")
        if head := list(takewhile(lambda step: step.kind in ("name", "scoped"), code[at:])):
            given = code[len(head)].arguments if len(code) > len(head) + 1 else ()
            if given and [step.name for step in head] in _LOADERS and (module := chains.string_value(given[0])):
                names = split(module[1:].removeprefix("node:"))
                yield [*(Step("name", name, head[0].node) for name in names), *code[len(head) + 1 :]]
            for names in self._names.readings(tuple(step.name for step in head), head[0].node, banned):
                yield [*code[:at], *(Step("name", name, head[0].node) for name in names), *code[at + len(head) :]]

    def _same_chain(self, pattern: list[Step], code: list[Step]) -> bool:
        if hole := HOLE.fullmatch(pattern[0].name):  # it takes all before the steps that follow it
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
            hole = HOLE.fullmatch(pattern.name)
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
            if (hole := HOLE.fullmatch(item.text())) and hole[1] == "Many":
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
    while node.kind() in ("argument", "value_argument", "parenthesized_expression", "type"):
        inner = chains.items(node) if node.kind() == "parenthesized_expression" else chains.parts(node)
        if len(inner) != 1:
            break
        node = inner[0]
    return node


def _key(item: "SgNode") -> str:
    if item.kind() not in _KEYED or len(inner := chains.items(item)) != 2 or HOLE.fullmatch(inner[0].text()):
        return ""
    return inner[0].text().strip("\"':")
