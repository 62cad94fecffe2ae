"""Findings as text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import click

from sidecar.cli.output import faint, handle, one_line, plain, wrapped
from sidecar.model.results import Finding
from sidecar.model.weakening import Weakening
from sidecar.model.wording import counted, shorten
from sidecar.present import weakening_text

if TYPE_CHECKING:
    from sidecar.service.lint import Tally

_FOLDERS = 4
_MOST_ANNOTATIONS = 10
_COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}
_ANNOTATIONS = {"error": "error", "warning": "warning", "info": "notice"}


def lines(findings: Iterable[Finding]) -> Iterator[str]:
    """`path:line:column: severity ID message`, which editors and terminals turn into a link.

    A run of findings with one reason gives it once.
    """
    last = ""
    for found in findings:
        place = click.style(one_line(found.path), bold=True) + f":{found.line}:{found.column}: "
        severity = click.style(found.severity, fg=_COLOURS[found.severity], bold=True)
        why = found.grounds and f"Decision {found.id}: {found.grounds}"
        yield f"{place if found.path else ''}{severity} {handle(found.id)} {one_line(found.what)}"
        if why and why != last:
            yield wrapped(one_line(why), 4)
        last = why
        if found.fix is not None:
            yield faint("    Fix: " + (one_line(shorten(found.fix, 200)) or "remove it"))


def summary(findings: Iterable[Finding], files: int, baselined: int = 0) -> str:
    counts: Counter[str] = Counter(found.severity for found in findings)
    names = {"error": "error", "warning": "warning", "info": "note"}
    found = ", ".join(counted(counts[severity], name) for severity, name in names.items() if counts[severity])
    old = f", {counted(baselined, 'old violation')} in the baseline" if baselined else ""
    return f"{f'Found {found}' if found else 'No findings'} ({counted(files, 'file')} checked{old})."


def tally(one: "Tally") -> str:
    """What a check finds today, and where it looked."""
    check, places = one.check, counted(one.fires, "place")
    name = " ".join(filter(None, ["The", "derived" * check.derived, check.kind, "check", shorten(check.summary, 120)]))
    if one.is_idle:
        return f"{name} covers no file today, so it can't fire yet. Look at its files and language."
    places = f"in at least {places}" if one.partial else f"in {places}" if one.fires else "nowhere"
    old = f", besides {one.baselined} in the baseline" if one.baselined else ""
    covers = f" It covers {coverage(one)}." if one.covers else ""
    unmatched = f" Too few files match {', '.join(one.unmatched)}." if one.unmatched else ""
    return f"{name} fires {places} today{old}.{covers}{unmatched}"


def coverage(one: "Tally") -> str:
    folders = [f"{name} ({count})" if len(one.folders) > 1 else name for name, count in one.folders.items()]
    shown = ", ".join([*folders[:_FOLDERS], *(["…"] if folders[_FOLDERS:] else [])])
    return counted(one.covers, "file") + (shown and f" in {shown}")


def weakened(found: Iterable[Weakening]) -> Iterator[str]:
    for one in found:
        place = click.style(one_line(one.path), bold=True) + f":{one.line}: " if one.path else ""
        what = one_line(one.message.removeprefix(f"{one.id} "))
        yield f"{place}{click.style('weakened', fg='magenta', bold=True)} {handle(one.id)} {what}"
        yield from (wrapped(one_line(text), 4) for text in weakening_text.details(one))


def annotations(findings: Iterable[Finding], notices: Iterable[str] = ()) -> Iterator[str]:
    """GitHub Actions workflow commands. It drops those past ten of a level, so the tenth says how many there are."""
    by_level = defaultdict(list)
    for found in (*(Finding("", "", 1, 1, 1, 1, "info", notice) for notice in notices), *findings):
        by_level[_ANNOTATIONS[found.severity]].append(found)
    for level, some in by_level.items():
        shown = some if len(some) <= _MOST_ANNOTATIONS else some[: _MOST_ANNOTATIONS - 1]
        yield from map(_annotation, shown)
        if rest := some[len(shown) :]:
            yield f"::{level} title=decide::And {len(rest):,} more, which the log of this step lists."
            for one in rest:  # the runner obeys a line that starts with `::`, or has `##[` anywhere
                place = f"{one.path}:{one.line}:{one.column}: " if one.path else ""
                yield one_line(f"- {place}{one.id} {one.message}").replace("##[", "## [")


def _annotation(found: Finding) -> str:
    place = {"file": found.path, "line": found.line, "endLine": found.end_line}
    if found.line == found.end_line:  # GitHub refuses columns on a span of several lines
        place |= {"col": found.column, "endColumn": found.end_column}
    properties = {"title": f"decide ({found.id})" if found.id else "decide", **(place if found.path else {})}
    listed = ",".join(f"{name}={_escaped(value, ':,')}" for name, value in properties.items())
    return f"::{_ANNOTATIONS[found.severity]} {listed}::{_escaped(found.message)}"


def _escaped(value: object, more: str = "") -> str:
    return plain(value).translate({ord(character): f"%{ord(character):02X}" for character in "%\r\n" + more})
