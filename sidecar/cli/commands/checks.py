from collections.abc import Iterator
from functools import partial

import click

from sidecar.cli import cards
from sidecar.cli.options import CALLER, json_option, open_project, project_option, yes_option
from sidecar.cli.options import confirm as ask
from sidecar.cli.output import emit, note, table
from sidecar.model.wording import shorten
from sidecar.present.shapes import Json
from sidecar.relevance import lint
from sidecar.service import replies

match_argument = click.argument("matches", metavar="[MATCH]...", nargs=-1)


@click.group("checks", invoke_without_command=True)
@project_option
@json_option
@click.pass_context
def command(context: click.Context, reference: str, as_json: bool) -> None:
    """List the checks in force and how often each fires; confirm or drop derived ones."""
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
    project = open_project(reference)
    checks = lint.tally(project.snapshot(), [project.snapshot().get(id)] if id else None)
    emit({"checks": checks}, as_json, _table)
    if not as_json and not checks:
        note("No checks. `decide add --forbid-import MODULE` writes one.")
    elif not as_json and any(check["derived"] for check in checks):
        note("Derived checks never block. `decide checks confirm ID` makes them; `decide checks drop ID` removes them.")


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
    emit({"confirmed": [node.id for node in nodes], "checks": lint.tally(project.snapshot(), nodes)}, as_json, _table)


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
    emit(replies.written(project, node), as_json, partial(cards.written, "Dropped derived checks of"))


def _table(reply: Json) -> Iterator[str]:
    rows = [
        (
            check["id"],
            check["kind"],
            check["match"],
            "derived" if check["derived"] else check["severity"],
            shorten(" ".join(check.get("files", ["all"])), 40),
            check["fires"],
            ", ".join(check.get("places", ())),
        )
        for check in reply["checks"]
    ]
    yield from table(rows, ("ID", "KIND", "MATCH", "LEVEL", "FILES", "FIRES", "AT")) if rows else ()
