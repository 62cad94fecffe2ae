"""Printing. Styles reach a terminal only, and no text of a record can act as a terminal command."""

import re
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click
import msgspec

from sidecar.formats import inline
from sidecar.model.records import IN_FORCE
from sidecar.service.shapes import Json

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
    return "" if status in IN_FORCE else click.style(f" [{one_line(status)}]", fg="yellow")


def note(text: str) -> None:
    """A remark that is not part of the result."""
    click.echo(faint(text), err=True)


def emit(reply: Json, as_json: bool, render: Callable[[Json], Iterable[str]]) -> None:
    """Print a reply as JSON, or as the lines that `render` makes of it."""
    if as_json:
        encoded = msgspec.json.encode(reply)
        click.echo(msgspec.json.format(encoded) if sys.stdout.isatty() else encoded)
    elif lines := list(render(reply)):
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
    cells = [[one_line(cell) for cell in row] for row in ([header, *rows] if header else rows)]
    widths = [min(max(map(_width, column)), 120) for column in zip(*cells, strict=True)]
    if cells and sys.stdout.isatty():
        from rich.cells import set_cell_size

        over = sum(widths) + 2 * (len(widths) - 1) - shutil.get_terminal_size().columns
        room = widths[stretch] = widths[stretch] if over <= 0 else max(widths[stretch] - over, 20)
        for row in cells:
            if _width(row[stretch]) > room:
                row[stretch] = set_cell_size(row[stretch], room - 1) + "…"
    lines = ["  ".join(map(_padded, row, widths)).rstrip() for row in cells]
    if sys.stdout.isatty():
        for n, (line, row) in enumerate(zip(lines, cells, strict=True)):
            lines[n] = click.style(line, bold=True) if header and not n else handle(row[0]) + line[len(row[0]) :]
    return lines


def _width(text: str) -> int:
    """In a terminal's columns, of which Chinese, Japanese and emoji take two a character."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))
