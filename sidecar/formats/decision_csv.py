"""Decisions as CSV, in the layout of DecisionNode's export."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from sidecar.formats.bundle import folded, naming
from sidecar.model import limits
from sidecar.model.errors import InvalidError
from sidecar.model.inline import one_line
from sidecar.model.records import Node

_COLUMNS = ("id", "scope", "decision", "rationale", "constraints", "status", "createdAt")
_FORMULA = re.compile(r"'*\s*[-=+@\t\r]")
"""A spreadsheet runs a cell that starts like this. Writing adds an apostrophe, and reading drops one."""


def write(decisions: Sequence[Node]) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for node in decisions:
        ambiguous = any(";" in constraint or "\n" in constraint for constraint in node.constraints)
        lines = "".join(one_line(constraint) + "\n" for constraint in node.constraints)
        constraints = lines if ambiguous else "; ".join(node.constraints)
        cells = (node.id, node.scope, node.title, node.rationale, constraints, node.status, node.created_at)
        writer.writerow("'" + cell if _FORMULA.match(cell) else cell for cell in cells)
    return output.getvalue()


def entries(text: str, file: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row by column name, with its place in the file."""
    lines = io.StringIO(text).readlines()
    start, separator, header = _header(lines, file)
    csv.field_size_limit(limits.RECORD_BYTES)
    rows = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            place = f"{file}, line {start + 1 + rows.line_num}"
            if any(map(str.strip, row)) and list(map(folded, row[: len(header)])) != header:
                with naming(place):
                    cells = _aligned(row, header, separator)
                texts = (cell.removeprefix("'") if _FORMULA.match(cell) else cell for cell in cells)
                yield place, {name: text for name, text in zip(header, texts, strict=False) if name}
    except csv.Error as error:
        raise InvalidError(f"{file}, line {start + 1 + rows.line_num}: {error}. Check its quotes.") from None


def _header(lines: list[str], file: str) -> tuple[int, str, list[str]]:
    """The first line that names our columns, and the separator under which it does."""
    for number, line in enumerate(lines[:50]):
        for separator in ",;\t|":
            header = [folded(cell) for cell in line.split(separator)]
            if "decision" in header and len({*header} & {*map(folded, _COLUMNS)}) > 1:
                while not header[-1]:
                    header.pop()
                if repeated := {name for name in header if name and header.count(name) > 1}:
                    raise InvalidError(f"{file} has two columns named {min(repeated)}. Remove one.")
                return number, separator, header
    raise InvalidError(f"{file} has no header row. It needs a `decision` column, as in: {','.join(_COLUMNS)}.")


def _aligned(row: list[str], header: list[str], separator: str) -> list[str]:
    """DecisionNode leaves constraints unquoted, so a comma in one pushes the later cells to the right."""
    while len(row) > len(header) and not row[-1].strip():
        row.pop()
    if (excess := len(row) - len(header)) <= 0:
        return row
    if "constraints" not in header:
        raise InvalidError(f"it has {len(row)} cells under {len(header)} columns. Quote any cell with a {separator!r}.")
    at = header.index("constraints")
    joined = row[at]
    for part in row[at + 1 : at + excess + 1]:
        joined += separator + ("" if joined[-1:].isdigit() and re.match(r"\d{3}\b", part) else " ") + part
    return [*row[:at], joined, *row[at + excess + 1 :]]
