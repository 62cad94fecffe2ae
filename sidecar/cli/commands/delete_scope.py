import click

from sidecar.cli import cards
from sidecar.cli.options import CALLER, confirm, global_option, json_option, open_project, project_option, yes_option
from sidecar.cli.output import emit, one_line
from sidecar.model.wording import counted
from sidecar.service import receipts


@click.command("delete-scope")
@click.argument("scope")
@yes_option
@global_option
@project_option
@json_option
def command(scope: str, yes: bool, globally: bool, reference: str, as_json: bool) -> None:
    """Delete every decision in a scope."""
    from sidecar.service import decisions

    project = open_project(reference, globally=globally)
    held = counted(len(decisions.in_scope(project.snapshot(), scope)), "decision")
    confirm(one_line(f"Delete {scope} and its {held}?"), yes=yes)
    emit(receipts.deleted(project, decisions.delete_scope(project, CALLER, scope)), as_json, cards.deleted)
