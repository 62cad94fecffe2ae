from typing import Any

import click

from sidecar.cli import graph_text
from sidecar.cli.options import json_option, project_option
from sidecar.cli.output import emit, note
from sidecar.model.graph import Direction
from sidecar.present import graph_json
from sidecar.service import Sidecar
from sidecar.service.graph import reads

_PERCENT = click.IntRange(0, 100)


@click.command("nodes")
@click.option("-s", "--status", default="", help="Such as active, pending or superseded.")
@click.option("-t", "--type", "node_type", default="", help="Such as goal, decision or action.")
@click.option("-b", "--branch", default="", help="The branch that it was recorded on.")
@click.option("--theme", default="", help="A theme that it is tagged with.")
@click.option("-c", "--min-confidence", "--confidence", "min_confidence", type=_PERCENT, help="At least this.")
@click.option("--max-confidence", type=_PERCENT, help="At most this.")
@click.option("--search", default="", metavar="WORDS", help="Words that its text holds.")
@click.option("--ancestors", default="", metavar="ID", help="Only what leads to this node.")
@click.option("--descendants", default="", metavar="ID", help="Only what follows from this node.")
@project_option
@json_option
def command(ancestors: str, descendants: str, reference: str, as_json: bool, **filters: Any) -> None:
    """List the nodes of the graph."""
    if ancestors and descendants:
        raise click.UsageError("Give either --ancestors or --descendants. `decide graph ID` shows a whole chain.")
    direction: Direction = "up" if ancestors else "down" if descendants else "both"
    selection = reads.Selection(**filters, start=ancestors or descendants, direction=direction)
    parts = reads.parts(Sidecar.here(), reference, selection)
    rows = [row for part in parts for row in part.rows]
    if not (rows or as_json):
        note(graph_text.EMPTY if selection == reads.Selection() else "No node matches.")
    emit(rows, as_json, graph_text.nodes, lambda found: {"nodes": graph_json.nodes(found)})
