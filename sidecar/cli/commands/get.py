import click

from sidecar.cli import cards
from sidecar.cli.options import id_argument, json_option, project_option
from sidecar.cli.output import emit
from sidecar.present import decision_json
from sidecar.service import Sidecar, reading


@click.command("get")
@id_argument
@project_option
@json_option
def command(id: str, reference: str, as_json: bool) -> None:
    """Show one decision whole."""
    emit(reading.lookup(Sidecar.here(), reference, id), as_json, cards.page, decision_json.one)
