"""The `require` kind: a file, or a symbol, must hold a match."""

from collections.abc import Iterator, Sequence

from sidecar.checks.hits import Hit
from sidecar.checks.kinds import Kind
from sidecar.checks.reading import Tree
from sidecar.checks.regexes import compiled
from sidecar.checks.source import Source
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check


class _Require(Kind):
    def fields(self, check: Check) -> str:
        return "match example allowed"

    def validated(self, check: Check, files: tuple[str, ...]) -> Check:
        expression = compiled(check.match)
        for name, text in (("example", check.example), ("`allowed`", check.allowed)):
            if text and not expression.search(Source("", text).text):
                raise InvalidError(f"The expression `{check.match[:200]}` doesn't match its own {name}.")
        return check

    def examples(self, check: Check, files: tuple[str, ...]) -> list[str]:
        return []

    def hits(self, source: Source, checks: Sequence[Check], tree: Tree) -> Iterator[Hit]:
        return iter(())

    def complaint(self, check: Check) -> str:
        return f"This file must contain a match for `{check.match[:120]}`."


KIND = _Require()
