import click

from sidecar.cli import graph_text
from sidecar.cli.options import json_option, project_option
from sidecar.cli.output import emit, note
from sidecar.model.results import Arrow
from sidecar.present import graph_json
from sidecar.service import Sidecar
from sidecar.service.graph import reads


@click.command("edges")
@click.option("-t", "--type", "edge_type", default="", help="Such as chosen, rejected or supersedes.")
@project_option
@json_option
def command(edge_type: str, reference: str, as_json: bool) -> None:
    """List the edges of the graph."""
    arrows = reads.edges(Sidecar.here(), reference, edge_type)
    emit(arrows, as_json, _lines, lambda found: {"edges": list(map(graph_json.arrow, found))})


def _lines(arrows: list[Arrow]) -> list[str]:
    if not arrows:
        note("No edges found. `decide link FROM TO` adds one.")
    cells = [
        [*map(graph_text.short, (a.source, a.target)), a.edge.edge_type, a.edge.rationale, a.workspace] for a in arrows
    ]
    return graph_text.rows(cells, ["From", "To", "Type", "Rationale"], stretch=3)
