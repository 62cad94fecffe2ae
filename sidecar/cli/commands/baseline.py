from collections.abc import Iterator

import click

from sidecar.cli.options import json_option, open_project, project_option
from sidecar.cli.output import emit, faint, handle, note
from sidecar.model.wording import counted
from sidecar.present import lint_json
from sidecar.service import baseline


@click.command("baseline")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--prune", is_flag=True, help="Remove those that have been fixed, and add none.")
@project_option
@json_option
def command(ids: tuple[str, ...], prune: bool, reference: str, as_json: bool) -> None:
    """Record today's violations, so that only new ones fail.

    With no ID, it records those of every decision in force. Commit what it writes to .decisions/baseline/.
    """
    outcome = (baseline.prune if prune else baseline.record)(open_project(reference), ids)
    emit(outcome, as_json, _lines, lint_json.baseline)
    for notice in outcome.notices:
        note(notice)


def _lines(outcome: baseline.Outcome) -> Iterator[str]:
    for verb, counts in (("Recorded", outcome.added), ("Removed", outcome.removed)):
        yield from (f"{verb} {counted(count, 'violation')} of {handle(name)}." for name, count in counts.items())
    yield f"{'' if outcome.paths else 'Nothing changed. '}The baseline holds {counted(outcome.total, 'violation')}."
    if outcome.paths:
        yield faint(f"Commit {', '.join(outcome.paths)}.")
