import click

from sidecar.cli import cards
from sidecar.cli.options import CALLER, confirm, id_argument, json_option, open_project, project_option, yes_option
from sidecar.cli.output import emit, one_line
from sidecar.service import reading, receipts


@click.command("delete")
@id_argument
@yes_option
@project_option
@json_option
def command(id: str, yes: bool, reference: str, as_json: bool) -> None:
    """Delete a decision or a node. `restore` undoes it."""
    from sidecar.service import decisions

    project = open_project(reference)
    node = reading.node(project, id)
    confirm(one_line(f"Delete {node.id}, {node.title[:80]!r}?"), yes=yes)
    emit(receipts.deleted(project, [decisions.delete(project, CALLER, node.change_id)]), as_json, cards.deleted)
