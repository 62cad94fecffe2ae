import click

from sidecar.cli import cards
from sidecar.cli.options import CALLER, id_argument, json_option, open_project, project_option
from sidecar.service import receipts


@click.command("restore")
@id_argument
@click.option("--revision", type=click.IntRange(1), help="A revision that `decide history ID` shows.")
@project_option
@json_option
def command(id: str, revision: int | None, reference: str, as_json: bool) -> None:
    """Undo a delete, or the last edit."""
    from sidecar.service.restore import restore

    project = open_project(reference)
    node = restore(project, CALLER, id, revision)
    cards.confirm_write("Restored", receipts.plain(project, node), as_json)
