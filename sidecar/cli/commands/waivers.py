import os
from collections.abc import Iterator

import click

from sidecar.cli.options import json_option, open_project, project_option
from sidecar.cli.output import emit, faint, table
from sidecar.model import clock
from sidecar.model.wording import counted
from sidecar.present import lint_json
from sidecar.service import waivers


@click.command("waivers")
@click.argument("paths", nargs=-1, type=click.Path(exists=True, readable=False))
@project_option
@json_option
def command(paths: tuple[str, ...], reference: str, as_json: bool) -> None:
    """List the waivers in the code, with who wrote each and when. A stale one excuses nothing."""
    found = waivers.listing(open_project(reference), [os.path.abspath(path) for path in paths])
    emit(found, as_json, _lines, lint_json.waivers)


def _lines(found: list[waivers.Placed]) -> Iterator[str]:
    rows = [
        (
            one.id,
            f"{one.path}:{one.line}",
            one.author,
            _age(one.date),
            "[stale] " * one.stale + (one.reason or "[no reason]"),
        )
        for one in found
    ]
    yield from table(rows, ("ID", "PLACE", "AUTHOR", "AGE", "REASON")) if rows else ["No waivers."]
    if stale := sum(one.stale for one in found):
        yield faint(f"`decide lint --fix` removes {counted(stale, 'stale waiver')}.")


def _age(date: str) -> str:
    if not date:
        return "uncommitted"
    days = (clock.moment(clock.now()) - clock.moment(date)).days
    return counted(days, "day") if days > 0 else "today"
