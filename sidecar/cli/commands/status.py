import click

from sidecar.cli import graph_text
from sidecar.cli.options import CALLER, id_argument, json_option, open_project, project_option
from sidecar.cli.output import emit
from sidecar.model.records import STATUSES
from sidecar.present import graph_json


@click.command("status")
@id_argument
@click.argument("status", type=click.Choice(STATUSES, case_sensitive=False))
@project_option
@json_option
def command(id: str, status: str, reference: str, as_json: bool) -> None:
    """Set the status of a node."""
    from sidecar.service.graph.writes import NodeFields, update_node

    node = update_node(open_project(reference), CALLER, id, NodeFields.parse({"status": status}))
    emit(node, as_json, lambda node: [f"Updated node {graph_text.short(node)} status to {status}"], graph_json.one)
