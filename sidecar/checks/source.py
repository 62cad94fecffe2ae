"""A file's text, with what is worked out from it only when a check asks."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any, TypeAlias

from sidecar.checks.languages import Language, language_of, language_of_script

if TYPE_CHECKING:
    from ast_grep_py import SgNode

Span: TypeAlias = tuple[int, int]
"""Offsets into `Source.text`."""
Selector: TypeAlias = dict[str, Any]
"""An ast-grep rule."""

_TO_WORDS = bytes(ord(chr(n).lower()) if n < 128 and chr(n).isalnum() else 32 for n in range(256))
_TEXT_IN_MACRO = r"""(?s)"(?>[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)'|//.*"""
_CONSTANT_IF = r"#[ \t]*+(?:el)?if[ \t(]++(?:[01]|false|true)\b"


def words(text: str) -> frozenset[bytes]:
    """Runs of ASCII letters and digits, in lower case. A check can't fire on a text that lacks one of its own."""
    return frozenset(text.encode(errors="replace").translate(_TO_WORDS).split())


def span(node: "SgNode") -> Span:
    """`range()` walks the node's line to count columns, which would take minutes over a minified file."""
    edit = node.replace("")
    return edit.start_pos, edit.end_pos


def blanked(text: str, spans: Iterable[Span]) -> str:
    """A text with spaces in place of some spans, so that offsets still hold."""
    parts, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            parts += [text[done:start], " " * (end - max(start, done))]
            done = end
    return "".join(parts) + text[done:]


class Source:
    """Any BOM is dropped and line ends become `\\n`, so that how a file was saved changes no verdict."""

    def __init__(self, path: str, text: str, language: Language | None = None) -> None:
        self.path = path
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.data = text.removeprefix("\ufeff").encode(errors="replace")  # half of a surrogate pair stops the parser
        self.text = self.data.decode()
        self.language = language or language_of(path) or language_of_script(path, self.text)

    @property
    def ecosystem(self) -> str:
        return self.language.ecosystem if self.language else ""

    @cached_property
    def words(self) -> frozenset[bytes]:
        return words(self.text)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate([len(line) + 1 for line in self.lines], initial=0))

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column, from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def offset(self, position: tuple[int, int]) -> int:
        return self._line_starts[position[0] - 1] + position[1] - 1

    def line_at(self, offset: int) -> Span:
        line = self.position(offset)[0]
        return self.line_span(line, line)

    def line_span(self, first: int, last: int) -> Span:
        return self._line_starts[first - 1], self._line_starts[last] - 1

    @cached_property
    def markup(self) -> list[Span]:
        """What surrounds the code in a PHP, Vue or Svelte file."""
        if not (self.language and self.language.islands):
            return []
        edges = [0, *(edge for code in re.finditer(self.language.islands, self.text) for edge in code.span(1))]
        return list(zip(edges[::2], [*edges[1::2], len(self.text)], strict=True))

    @cached_property
    def _parsed_text(self) -> str:
        if self.ecosystem in ("c", "dotnet") and re.search(_CONSTANT_IF, self.text):
            from sidecar.checks import switched_off

            return blanked(self.text, switched_off.branches(self.text))
        return blanked(self.text, self.markup)

    @cached_property
    def tree(self) -> "SgNode | None":
        if not (self.language and self.language.grammar):
            return None
        from ast_grep_py import SgRoot

        return SgRoot(self._parsed_text, self.language.grammar).root()

    def find(self, selector: Selector) -> list["SgNode"]:
        """The nodes that a selector matches, in the order of the text."""
        return self.tree.find_all(**selector) if self.tree else []

    def nodes(self, kinds: Iterable[str]) -> list["SgNode"]:
        rules = [{"kind": kind} for kind in kinds]
        return self.find({"any": rules}) if rules else []

    @cached_property
    def macro_bodies(self) -> list[Span]:
        """Those of `#define`, which the grammars of C and C++ leave as plain text."""
        if not (self.ecosystem == "c" and "define" in self.text):
            return []
        defines = self.nodes(["preproc_def", "preproc_function_def"])
        return [span(body) for node in defines if (body := node.field("value"))]

    @cached_property
    def code(self) -> str:
        """The text with its comments and literal text blanked."""
        kinds = f"{self.language.comment_kinds} {self.language.text_kinds}" if self.language else ""
        spans = list(map(span, self.nodes(kinds.split())))
        for body in self.macro_bodies:
            spans += (found.span() for found in re.compile(_TEXT_IN_MACRO).finditer(self.text, *body))
        return blanked(self._parsed_text, spans)


@lru_cache(maxsize=2)
def source_of(path: str, text: str) -> Source:
    """Shared, so that the checks, hints and citations of one edit cost one parse."""
    return Source(path, text)
