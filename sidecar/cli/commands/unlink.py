import click

from sidecar.cli import graph_text
from sidecar.cli.options import CALLER, json_option, open_project, project_option
from sidecar.cli.output import emit
from sidecar.present import graph_json


@click.command("unlink")
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@click.option("-t", "--type", "--edge-type", "edge_type", default="", help="Only the edge of this type.")
@project_option
@json_option
def command(source: str, target: str, edge_type: str, reference: str, as_json: bool) -> None:
    """Remove the edges from one node to another."""
    from sidecar.service.graph import writes

    arrows = writes.unlink(open_project(reference), CALLER, source, target, edge_type)
    lines = [f"Unlinked {graph_text.arrow(arrow)}" for arrow in arrows]
    emit(arrows, as_json, lambda _: lines, lambda found: {"removed": list(map(graph_json.arrow, found))})
