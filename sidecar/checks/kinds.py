"""The kinds of check. Each is a module with a `KIND`, which validates its checks and finds what they fire on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import TypeAlias

from sidecar.checks.hits import Hit
from sidecar.checks.languages import Language, language_named
from sidecar.checks.reading import Tree
from sidecar.checks.rule import Rule
from sidecar.checks.source import Source
from sidecar.checks.symbol_spans import in_symbols
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check

Clues: TypeAlias = Sequence[frozenset[bytes]]
ALWAYS: Clues = (frozenset(),)

_MODULES = {
    "import": "import_kind",
    "depends": "boundaries",
    "layers": "boundaries",
    "independent": "boundaries",
    "pattern": "pattern_kind",
    "regex": "regexes",
    "require": "required",
    "frozen": "frozen",
    "path": "path_kind",
    "companion": "across",
    "cochange": "across",
}
"""Loaded on first use, so that the hook pays only for the kinds that a project has. Kinds may share a module."""


class Kind:
    """The rulebook sees to `files`, `except`, symbols, `unless`, waivers and the baseline, so a kind need not."""

    def fields(self, check: Check) -> str:
        """The fields that it takes besides those of every check, with spaces between. Any other is refused."""
        return "match unless"

    def validated(self, check: Check, files: tuple[str, ...]) -> Check:
        """The check as it should be stored, or InvalidError. `files` are its own, or else its decision's."""
        return check

    def examples(self, check: Check, files: tuple[str, ...]) -> list[str]:
        """The file names under which `example` and `allowed` are tried."""
        return ["example"]

    def suits(self, check: Check, language: Language | None, ecosystem: str) -> bool:
        """Whether a check is for files of a language. `ecosystem` is that of a manifest, and otherwise empty."""
        named = language_named(check.language)
        return not check.language or bool(named and language and language.answers_to(named.name))

    def clues(self, check: Check, language: Language | None, ecosystem: str) -> Clues:
        """A file that the check fires on holds all the `source.words` of one of these. The rest are not parsed."""
        return ALWAYS

    def hits(self, source: Source, checks: Sequence[Check], tree: Tree) -> Iterator[Hit]:
        """Where some checks, which all cover the file, fire. `tree` is the rest of the repository."""
        return iter(())

    def found(self, source: Source, rules: Sequence[Rule], tree: Tree) -> Iterator[tuple[Rule, Hit]]:
        """`hits`, for each rule that has the check. A kind that concerns no line replaces this instead."""
        by_check = defaultdict(list)
        for rule in rules:
            by_check[rule.check].append(rule)
        for hit in self.hits(source, list(by_check), tree):
            yield from ((rule, hit) for rule in by_check[hit.check] if in_symbols(source, rule, hit))

    def complaint(self, check: Check) -> str:
        """What is wrong, for a hit that has no `detail`."""
        return f"`{check.match[:120]}` is not allowed."


@cache
def kind_of(name: str) -> Kind:
    if name not in _MODULES:
        raise InvalidError(f"This version can't run {name} checks.")
    kind: Kind = import_module(f"sidecar.checks.{_MODULES[name]}").KIND
    return kind
