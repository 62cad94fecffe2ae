"""The `require` kind: a file, or a symbol, must hold a match."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from sidecar.checks.hits import Hit
from sidecar.checks.kinds import Kind
from sidecar.checks.reading import Tree
from sidecar.checks.regexes import compiled, matches_anything, refuse_dead
from sidecar.checks.rule import Rule
from sidecar.checks.source import Source
from sidecar.checks.symbol_spans import governed
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check


class _Require(Kind):
    def fields(self, check: Check) -> str:
        return "match example allowed"

    def validated(self, check: Check, files: tuple[str, ...]) -> Check:
        expression = compiled(check.match)
        refuse_dead(check)
        if matches_anything(check.match, "\n") and expression.search(""):
            raise InvalidError(f"Every file matches `{check.match[:200]}`, so the check could never fire.")
        for name, text in (("example", check.example), ("`allowed`", check.allowed)):
            if text and not expression.search(Source("", text).text):
                raise InvalidError(f"The expression `{check.match[:200]}` doesn't match its own {name}.")
        return check

    def examples(self, check: Check, files: tuple[str, ...]) -> list[str]:
        return []

    def found(self, source: Source, rules: Sequence[Rule], tree: Tree) -> Iterator[tuple[Rule, Hit]]:
        for rule in rules:
            with suppress(InvalidError):  # reported once, against its decision
                for start, end in governed(source, rule):
                    if not compiled(rule.check.match).search(source.text[start:end]):
                        yield rule, Hit(rule.check, *source.line_at(start))

    def complaint(self, check: Check) -> str:
        return f"This file must contain a match for `{check.match[:120]}`."


KIND = _Require()
