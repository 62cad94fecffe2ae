import sys
from collections.abc import Iterator
from typing import Any

import click

from sidecar.cli import cards, findings
from sidecar.cli.options import (
    CALLER,
    forbid_options,
    json_option,
    open_project,
    project_option,
    take_checks,
    yes_option,
)
from sidecar.cli.options import confirm as ask
from sidecar.cli.output import emit, faint, note, one_line, table
from sidecar.model.wording import shorten
from sidecar.present import coverage_json, lint_json
from sidecar.present.check_guide import CHECK_GUIDE
from sidecar.service import coverage, lint, receipts

match_argument = click.argument("matches", metavar="[MATCH]...", nargs=-1)


@click.group("checks", invoke_without_command=True)
@project_option
@json_option
@click.pass_context
def command(context: click.Context, reference: str, as_json: bool) -> None:
    """List the checks in force and how often each fires; try new ones; confirm or drop derived ones."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"reference": reference, "as_json": as_json}}
    else:
        context.invoke(list_, reference=reference, as_json=as_json)


@command.command("list")
@click.argument("id", default="")
@project_option
@json_option
def list_(id: str, reference: str, as_json: bool) -> None:
    """Show the checks in force, or those of one decision."""
    checks = lint.tally(open_project(reference), [id] if id else None)
    emit(checks, as_json, _table, lambda found: {"checks": lint_json.tallies(found)})
    if not as_json and not checks:
        note("No checks. `decide enforce` has your coding agent write them, or see `decide checks kinds`.")
    elif not as_json and any(one.check.derived for one in checks):
        note("Derived checks never block. `decide checks confirm ID` makes them; `decide checks drop ID` removes them.")


@command.command()
def kinds() -> None:
    """Say how to write each kind of check."""
    click.echo(CHECK_GUIDE)


@command.command("try")
@click.argument("given", metavar="[JSON]...", nargs=-1)
@forbid_options
@click.option("--id", default="", help="The decision that they are for. Alone, it tries the checks that this one has.")
@click.option("--samples", default=coverage.SAMPLES, show_default=True, help="How many findings to show of each.")
@project_option
@json_option
def try_(given: tuple[str, ...], id: str, samples: int, reference: str, as_json: bool, **options: Any) -> None:
    """Show where checks would fire, and save nothing. `-` reads them from standard input."""
    from sidecar.service.arguments import TrialFields

    options["checks"] += tuple(sys.stdin.read() if text == "-" else text for text in given)
    asked = TrialFields.parse({"checks": take_checks(options), "samples": samples})
    trials = coverage.try_checks(open_project(reference), [one.check() for one in asked.checks], id, asked.samples)
    emit(trials, as_json, _trials, coverage_json.trials)
    if any(isinstance(one, coverage.Refusal) for one in trials):
        raise SystemExit(1)


def _trials(trials: list[coverage.Trial | coverage.Refusal]) -> Iterator[str]:
    for number, trial in enumerate(trials, 1):
        if isinstance(trial, coverage.Refusal):
            yield one_line(f"Check {number} is refused. {trial.reason}")
            continue
        yield one_line(findings.tally(trial.tally))
        for sample in trial.samples:
            place = one_line(f"{sample.finding.path}:{sample.finding.line}")
            yield f"  {place}  {faint(one_line(shorten(sample.text, 160)))}"


@command.command()
@click.argument("id", default="")
@match_argument
@yes_option
@project_option
@json_option
def confirm(id: str, matches: tuple[str, ...], yes: bool, reference: str, as_json: bool) -> None:
    """Make derived checks block: those of one decision or, with no ID, all of this project's."""
    from sidecar.service import checks

    project = open_project(reference)
    names = [id] if id else [node.change_id for node in checks.unconfirmed(project)]
    if not names:
        note("No derived checks are waiting.")
    elif not id:
        ask(f"Make the derived checks of {len(names)} decisions block edits and fail lint?", yes=yes)
    nodes = [checks.confirm(project, CALLER, name, matches) for name in names]
    tallies, confirmed = lint.tally(project, names), [node.id for node in nodes]
    emit(tallies, as_json, _table, lambda found: {"confirmed": confirmed, "checks": lint_json.tallies(found)})


@command.command()
@click.argument("id")
@match_argument
@project_option
@json_option
def drop(id: str, matches: tuple[str, ...], reference: str, as_json: bool) -> None:
    """Remove a decision's derived checks, and don't derive them again."""
    from sidecar.service import checks

    project = open_project(reference)
    node = checks.drop(project, CALLER, id, matches)
    cards.confirm_write("Dropped derived checks of", receipts.written(project, node), as_json)


def _table(tallies: list[lint.Tally]) -> Iterator[str]:
    rows = [
        (
            one.node.id,
            one.check.kind,
            shorten(one.check.summary, 80),
            one.node.status if not one.node.in_force else "derived" if one.check.derived else one.check.severity,
            shorten(" ".join(one.files) or "all", 40),
            shorten(findings.coverage(one), 60),
            f"{one.fires} (+{one.baselined} old)" if one.baselined else one.fires,
            ", ".join(one.places),
        )
        for one in tallies
    ]
    yield from table(rows, ("ID", "KIND", "MATCH", "LEVEL", "FILES", "COVERS", "FIRES", "AT")) if rows else ()
