"""A file as relevance sees it: which words stand on which lines, and which symbols those lines belong to."""

from collections import Counter
from functools import cached_property, lru_cache
from itertools import chain
from typing import TypeAlias

from sidecar.checks import syntax
from sidecar.checks.imports import imports_in
from sidecar.checks.source import Source
from sidecar.checks.statements import Import
from sidecar.search import words

Lines: TypeAlias = tuple[int, int]
"""A first and a last line."""

_MOST_CHARACTERS = 200_000
"""Words are taken from this much of a file. What follows says little that is new."""
_LONGEST_LINE = 2_000
_NEARBY = 3


def _by_line(text: str) -> list[tuple[str, ...]]:
    return [_terms_of_line(line[:_LONGEST_LINE]) for line in text[:_MOST_CHARACTERS].split("\n")]


@lru_cache(maxsize=8192)
def _terms_of_line(line: str) -> tuple[str, ...]:
    """An edit changes few lines."""
    return tuple(words.terms(line))


def _counted(lines: list[tuple[str, ...]]) -> Counter[str]:
    return Counter(chain.from_iterable(lines))


class Outline:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.path = source.path
        self.name = source.path.rpartition("/")[2]
        self.path_terms = words.count(source.path.rpartition(".")[0] or source.path)

    @property
    def is_prose(self) -> bool:
        if language := self.source.language:
            return language.name in ("markdown", "text")
        return "." not in self.name or self.name.lower().endswith((".rst", ".adoc"))

    @cached_property
    def line_terms(self) -> list[tuple[str, ...]]:
        return _by_line(self.source.text)

    @cached_property
    def terms(self) -> Counter[str]:
        return _counted(self.line_terms)

    @cached_property
    def lines_with(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for number, terms in enumerate(self.line_terms, 1):
            for term in set(terms):
                found.setdefault(term, []).append(number)
        return found

    def terms_in(self, lines: Lines) -> Counter[str]:
        return _counted(_by_line("\n".join(self.source.lines[lines[0] - 1 : lines[1]])))

    @cached_property
    def comments(self) -> list[syntax.Comment]:
        return syntax.comments_in(self.source)

    @cached_property
    def comment_terms(self) -> Counter[str]:
        return _counted(_by_line("\n".join(comment.text for comment in self.comments)))

    @cached_property
    def symbols(self) -> list[syntax.Symbol]:
        return syntax.symbols_in(self.source)

    @cached_property
    def imports(self) -> list[Import]:
        return imports_in(self.source)

    @cached_property
    def import_lines(self) -> set[int]:
        return {line for one in self.imports for line in range(one.line, self.source.position(one.end)[0] + 1)}

    @cached_property
    def _owners(self) -> dict[int, tuple[Lines, syntax.Symbol]]:
        """By line, the innermost symbol with its lines. The comments directly above a symbol belong to it."""
        block_starts: dict[int, int] = {}
        for comment in self.comments:
            if comment.column < _LONGEST_LINE and not self.source.lines[comment.line - 1][: comment.column - 1].strip():
                last = comment.line + comment.text.count("\n")
                block_starts[last] = block_starts.get(comment.line - 1, comment.line)
        owners: dict[int, tuple[Lines, syntax.Symbol]] = {}
        for symbol in self.symbols:
            first = block_starts.pop(symbol.line - 1, symbol.line)
            owners |= dict.fromkeys(range(first, symbol.end_line + 1), ((first, symbol.end_line), symbol))
        return owners

    def around(self, line: int) -> Lines:
        """The innermost symbol at a line, or else the few lines next to it."""
        enclosing = self._owners.get(line)
        return enclosing[0] if enclosing else (max(line - _NEARBY, 1), line + _NEARBY)

    def heading_of(self, line: int) -> int:
        """Where a hint about the code at a line belongs: on its symbol, or, above the first of them, on the file."""
        if enclosing := self._owners.get(line):
            return enclosing[1].line
        return 0 if self.symbols and line < self.symbols[0].line else line
