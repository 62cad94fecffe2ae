from collections.abc import Callable
from typing import Any

import click
from msgspec.structs import replace

from sidecar.cli import cards
from sidecar.cli.options import (
    CALLER,
    comma_separated,
    constraints_in,
    forbid_options,
    id_argument,
    interactive,
    json_option,
    open_project,
    project_option,
    take_checks,
)
from sidecar.cli.output import note, plain
from sidecar.model.records import KINDS, Node
from sidecar.service import reading, receipts

_LISTS: dict[str, Callable[[tuple[str, ...]], list[str]]] = {
    "constraints": constraints_in,
    "files": comma_separated,
    "alternatives": list,
    "when": list,
    "supersedes": comma_separated,
}


@click.command("edit")
@id_argument
@click.option("-s", "--scope", help="Area, such as UI or API.")
@click.option("-d", "--decision", help="What was decided.")
@click.option("-r", "--rationale", help="Why.")
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False))
@click.option("-c", "--constraints", multiple=True, help="Rules that follow. Repeat it, or separate them by commas.")
@click.option("-f", "--files", multiple=True, metavar="GLOB", help="A file, glob or path::Symbol that it governs.")
@click.option("--rejected", "alternatives", multiple=True, metavar="OPTION", help="An option that was turned down.")
@click.option("--supersedes", multiple=True, metavar="ID", help="A decision that this one replaces.")
@click.option("--private/--shared", default=None, help="Keep it on this machine, or let it be shared.")
@click.option("--append", is_flag=True, help="Add to the lists given, and keep what they hold.")
@forbid_options
@click.option("--guidance", metavar="REASON", help="Why no check can express it.")
@click.option("--when", multiple=True, metavar="TASK", help="A task or symptom that should find it. Repeat it.")
@project_option
@json_option
def command(id: str, append: bool, reference: str, as_json: bool, **options: Any) -> None:
    """Change a decision. With no options, it asks for each part.

    An option that takes a list replaces the whole list, and "" clears it. --forbid-... adds a check.
    """
    from sidecar.service import decisions
    from sidecar.service.arguments import DecisionFields

    replaces_checks = bool(options["checks"])
    project, checks = open_project(reference), take_checks(options)
    given = {name: value for name, value in options.items() if value not in (None, ())}
    given |= {name: split(given[name]) for name, split in _LISTS.items() if name in given}
    extending = _LISTS.keys() & given.keys() if append else set()
    if checks or replaces_checks:
        given["checks"] = checks
        extending |= {"checks"} if append or not replaces_checks else set()
    if not given:
        if not interactive():
            raise click.UsageError("Say what to change, with an option such as -d, -r, -c, -s or -f.")
        if not (given := _ask(reading.node(project, id))):
            note("Nothing changed.")
            return
    node = decisions.update(project, CALLER, id, DecisionFields.parse(given), extending=extending)
    receipt = receipts.written(project, node)
    if not as_json and given.keys().isdisjoint({"checks", "files", "decision", "constraints", "rationale"}):
        receipt = replace(receipt, checks=())  # what they find is as it was
    cards.confirm_write("Updated", receipt, as_json)


def _ask(node: Node) -> dict[str, Any]:
    note('Enter keeps a value, and "-" clears it.')
    given: dict[str, Any] = {}
    for name, old in (
        ("decision", node.title),
        ("rationale", node.rationale),
        ("constraints", ", ".join(node.constraints)),
    ):
        shown = plain(old)
        answer = click.prompt(name.capitalize(), default=shown, show_default=bool(shown), err=True)
        if answer != shown:
            answer = "" if answer == "-" else answer
            given[name] = constraints_in((answer,)) if name == "constraints" else answer
    return given
