"""One version of a file's text, and the translation between our positions and the editor's."""

import re
from functools import cached_property

from lsprotocol import types

from sidecar.model.results import Finding
from sidecar.service.open_files import is_too_large

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_HALF_PAIR = re.compile(r"[\ud800-\udfff]")
_LINE_END = re.compile(r"\r\n?|\n")
START = types.Range(types.Position(0, 0), types.Position(0, 0))


class Buffer:
    """Our lines and columns count from 1, in code points. The editor's count from 0, in units of its encoding."""

    def __init__(self, raw: str, encoding: str, version: int | None = None) -> None:
        self._raw = raw
        self._encoding = encoding
        self._codec, self._unit = _UNITS[encoding]
        self._mark = "\ufeff" if raw.startswith("\ufeff") else ""
        self.version = version

    @cached_property
    def text(self) -> str:
        """The text as the service would read it from disk: no BOM, and `\\n` for every line end."""
        text = self._raw.removeprefix(self._mark).replace("\r\n", "\n").replace("\r", "\n")
        return text if text.isascii() else _HALF_PAIR.sub("\ufffd", text)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")  # not splitlines, which also splits at a form feed

    @cached_property
    def too_large(self) -> bool:
        return is_too_large(self.text)

    @property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self._raw else "\n"

    def line(self, number: int) -> str:
        return self._lines[number - 1] if 0 < number <= len(self._lines) else ""

    def position(self, line: int, column: int) -> types.Position:
        line = min(max(line, 1), len(self._lines))
        text, count = self.line(line), max(column - 1, 0)
        units = min(count, len(text)) if text.isascii() else self._width(text[:count])
        return types.Position(line - 1, units + (self._width(self._mark) if line == 1 else 0))

    def line_end(self, line: int) -> types.Position:
        return self.position(line, len(self.line(line)) + 1)

    def span(self, line: int, column: int, end_column: int) -> types.Range:
        return types.Range(self.position(line, column), self.position(line, end_column))

    def range_of(self, finding: Finding) -> types.Range:
        start = self.position(finding.line, finding.column)
        return types.Range(start, self.position(finding.end_line, finding.end_column))

    def place(self, position: types.Position) -> tuple[int, int]:
        """Our line and column for a position of the editor's."""
        line = position.line + 1
        units = max(position.character - (self._width(self._mark) if line == 1 else 0), 0)
        before = self.line(line).encode(self._codec)[: units * self._unit]
        return line, len(before.decode(self._codec, errors="ignore")) + 1

    def changed(self, change: types.TextDocumentContentChangeEvent, version: int) -> "Buffer":
        """We ask for whole texts, but take the range that some clients send anyway."""
        text = change.text
        if isinstance(change, types.TextDocumentContentChangePartial):
            text = self._raw[: self._offset(change.range.start)] + text + self._raw[self._offset(change.range.end) :]
        return Buffer(text, self._encoding, version)

    def _offset(self, position: types.Position) -> int:
        """Into the text as the editor has it."""
        line, column = self.place(position)
        starts = [len(self._mark), *(end.end() for end in _LINE_END.finditer(self._raw))]
        return starts[line - 1] + column - 1 if line <= len(starts) else len(self._raw)

    def _width(self, text: str) -> int:
        return len(text.encode(self._codec)) // self._unit
