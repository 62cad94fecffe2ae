"""Printing. Styles reach a terminal only, and no text of a record can act as a terminal command."""

import re
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import click
import msgspec

from sidecar.model import inline
from sidecar.model.records import IN_FORCE

T = TypeVar("T")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: object) -> str:
    """Text that is safe to print. Everything from a record or a repository goes through here."""
    shown = str(text)
    return shown if shown.isprintable() else _CONTROL.sub("\ufffd", shown.replace("\r\n", "\n"))


def one_line(text: object) -> str:
    return plain(inline.one_line(str(text)))


def handle(text: object) -> str:
    return click.style(one_line(text), fg="cyan", bold=True)


def faint(text: object) -> str:
    return click.style(plain(text), dim=True)


def label(status: str) -> str:
    """Marks a decision that is not in force."""
    return "" if status in ("", *IN_FORCE) else click.style(f" [{one_line(status)}]", fg="yellow")


def note(text: str) -> None:
    """A remark that is not part of the result."""
    click.echo(faint(text), err=True)


def emit(
    result: T, as_json: bool, text: Callable[[T], Iterable[str]], shape: Callable[[T], object] | None = None
) -> None:
    """Print a result as the lines that `text` makes of it, or as JSON: its `shape`, or else its own fields."""
    if as_json:
        encoded = msgspec.json.encode(shape(result) if shape else result)
        click.echo(msgspec.json.format(encoded) if sys.stdout.isatty() else encoded)
    elif lines := list(text(result)):
        click.echo("\n".join(lines))


def wrapped(text: object, indent: int = 0, first: str = "") -> str:
    """Prose, folded to the terminal's width. In a pipe, lines stay whole."""
    import textwrap

    margin = " " * indent
    lines = plain(text).splitlines() or [""]
    if sys.stdout.isatty():
        width = max(min(shutil.get_terminal_size().columns, 110) - indent, 20)
        lines = [part for line in lines for part in textwrap.wrap(line, width, break_on_hyphens=False) or [""]]
    return "\n".join(((first or margin) if n == 0 else margin) + line for n, line in enumerate(lines))


def table(rows: Sequence[Sequence[Any]], header: Sequence[str] = (), stretch: int = -1) -> list[str]:
    """Aligned columns. On a terminal, the first is coloured, and the `stretch` column is cut to fit."""
    columns = [_Column(cells) for cells in zip(*([header, *rows] if header else rows), strict=True)]
    if not (columns and sys.stdout.isatty()):
        return _aligned(columns)
    over = sum(column.width + 2 for column in columns) - 2 - shutil.get_terminal_size().columns
    if over > 0:
        columns[stretch].cut(max(columns[stretch].width - over, 20))
    return [
        click.style(line, bold=True) if header and not n else handle(first) + line[len(first) :]
        for n, (line, first) in enumerate(zip(_aligned(columns), columns[0].cells, strict=True))
    ]


class _Column:
    """Cleaned and measured whole, which keeps a table of 50,000 rows quick."""

    def __init__(self, cells: Iterable[object]) -> None:
        text = plain("\n".join(map(inline.one_line, map(str, cells))))
        self.cells = text.split("\n")
        self._measure: Callable[[str], int] = len
        if not text.isascii():  # Chinese, Japanese and emoji take two of a terminal's columns a character
            from rich.cells import cell_len

            self._measure = cell_len
        self.width = min(max(map(self._measure, self.cells)), 120)

    def cut(self, width: int) -> None:
        from rich.cells import set_cell_size

        self.width = width
        self.cells = [c if self._measure(c) <= width else set_cell_size(c, width - 1) + "…" for c in self.cells]

    def padded(self) -> list[str]:
        return [cell + " " * (self.width - self._measure(cell)) for cell in self.cells]


def _aligned(columns: list[_Column]) -> list[str]:
    return ["  ".join(row).rstrip() for row in zip(*(column.padded() for column in columns), strict=True)]
