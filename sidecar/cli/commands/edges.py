import click

from sidecar.cli import graph_text
from sidecar.cli.options import json_option, project_option
from sidecar.cli.output import emit, note
from sidecar.present.shapes import Json
from sidecar.service import EVERY, Sidecar
from sidecar.service.graph import graph_reads


@click.command("edges")
@click.option("-t", "--type", "edge_type", default="", help="Such as chosen, rejected or supersedes.")
@project_option
@json_option
def command(edge_type: str, reference: str, as_json: bool) -> None:
    """List the edges of the graph."""
    reply = graph_reads.edge_listing(Sidecar.here().projects(reference), edge_type, across=reference == EVERY)
    emit(reply, as_json, _lines)


def _lines(reply: Json) -> list[str]:
    if not (edges := reply["edges"]):
        note("No edges found. `decide link FROM TO` adds one.")
    cells = [[graph_text.short(e, "from_"), graph_text.short(e, "to_"), e["edge_type"], e["rationale"]] for e in edges]
    return graph_text.rows(edges, cells, ["From", "To", "Type", "Rationale"], stretch=3)
