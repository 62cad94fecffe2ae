import click

from sidecar.cli import graph_text
from sidecar.cli.options import CALLER, json_option, open_project, project_option
from sidecar.cli.output import emit
from sidecar.model.records import EDGE_TYPES
from sidecar.present import graph_json


@click.command("link")
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@click.option("-r", "--rationale", default="", help="Why.")
@click.option("-t", "--type", "--edge-type", "edge_type", default="leads_to", help=f"{', '.join(EDGE_TYPES)}.")
@project_option
@json_option
def command(source: str, target: str, rationale: str, edge_type: str, reference: str, as_json: bool) -> None:
    """Add an edge between two nodes. One that would close a cycle is refused."""
    from sidecar.service.graph import writes

    link = writes.link(open_project(reference), CALLER, source, target, edge_type, rationale)
    emit(link, as_json, lambda link: [f"Linked {graph_text.arrow(link.arrow)}"], graph_json.linked)
    if not as_json:
        graph_text.remarks(link.advice)
