"""Findings as text."""

from collections import Counter
from collections.abc import Iterable, Iterator

import click

from sidecar.cli.output import faint, handle, one_line, plain, wrapped
from sidecar.model.results import Finding
from sidecar.model.wording import counted, shorten

_COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}
_ANNOTATIONS = {"error": "error", "warning": "warning", "info": "notice"}


def lines(findings: Iterable[Finding]) -> Iterator[str]:
    """`path:line:column: severity ID message`, which editors and terminals turn into a link."""
    for found in findings:
        place = click.style(one_line(found.path), bold=True) + f":{found.line}:{found.column}: "
        severity = click.style(found.severity, fg=_COLOURS[found.severity], bold=True)
        what, marker, why = found.message.partition(f" Decision {found.id}: ")
        yield f"{place if found.path else ''}{severity} {handle(found.id)} {one_line(what)}"
        if marker:
            yield wrapped(one_line(marker + why), 4)
        if found.fix is not None:
            yield faint("    Fix: " + (one_line(shorten(found.fix, 200)) or "remove it"))


def summary(findings: Iterable[Finding], files: int) -> str:
    counts = Counter[str](found.severity for found in findings)
    names = {"error": "error", "warning": "warning", "info": "note"}
    found = ", ".join(counted(counts[severity], name) for severity, name in names.items() if counts[severity])
    return f"{f'Found {found}' if found else 'No findings'} ({counted(files, 'file')} checked)."


def annotations(findings: Iterable[Finding]) -> Iterator[str]:
    """GitHub Actions workflow commands."""
    for found in findings:
        place = {"file": found.path, "line": found.line, "endLine": found.end_line}
        if found.line == found.end_line:  # GitHub refuses columns on a span of several lines
            place |= {"col": found.column, "endColumn": found.end_column}
        properties = {"title": f"decide ({found.id})", **(place if found.path else {})}
        listed = ",".join(f"{name}={_escaped(value, ':,')}" for name, value in properties.items())
        yield f"::{_ANNOTATIONS[found.severity]} {listed}::{_escaped(found.message)}"


def _escaped(value: object, more: str = "") -> str:
    return plain(value).translate({ord(character): f"%{ord(character):02X}" for character in "%\r\n" + more})
