from collections.abc import Iterator

import click

from sidecar.cli.options import json_option, open_project, project_option
from sidecar.cli.output import emit, faint, one_line, table
from sidecar.model.wording import counted, shorten
from sidecar.present import coverage_json
from sidecar.service import coverage

_ORDER = ("checked", "guidance", "open")


@click.command("coverage")
@project_option
@json_option
def command(reference: str, as_json: bool) -> None:
    """Show which decisions are checked, which are guidance, and which are open.

    A decision is checked if it has a written check, and guidance if someone has said why no check can express it.
    """
    emit(coverage.coverage(open_project(reference)), as_json, _lines, coverage_json.coverage)


def _lines(found: coverage.Coverage) -> Iterator[str]:
    rows = [
        (node.id, node.enforcement + ", outdated" * node.outdated, shorten(node.title))
        for node in sorted(found.decisions, key=lambda node: _ORDER.index(node.enforcement))
    ]
    yield from [*table(rows, ("ID", "ENFORCEMENT", "DECISION")), ""] if rows else ()
    yield f"{found.checked} checked, {found.guidance} guidance, {found.open} open."
    if found.outdated:
        yield f"Outdated: the text of {counted(len(found.outdated), 'ADR')} changed after its checks or guidance."
    if found.unread:
        named = ", ".join(file.path + " (edited since it was read)" * file.has_changed for file in found.unread)
        yield one_line(f"Not yet turned into checks: {shorten(named, 300)}")
    if found.to_do or found.unread:
        yield faint("`decide enforce` has your coding agent write the checks.")
