"""The commands that only set a decision's status."""

import click

from sidecar.cli import cards
from sidecar.cli.options import CALLER, id_argument, json_option, open_project, project_option
from sidecar.service import receipts


def status_command(name: str, status: str, summary: str) -> click.Command:
    @click.command(name, help=summary)
    @id_argument
    @project_option
    @json_option
    def command(id: str, reference: str, as_json: bool) -> None:
        from sidecar.service import decisions

        project = open_project(reference)
        node = decisions.set_status(project, CALLER, id, status)
        cards.confirm_write(f"{name.capitalize()}d", receipts.written(project, node), as_json)

    return command
