from typing import Any

import click

from sidecar.cli import graph_text
from sidecar.cli.options import json_option, project_option
from sidecar.cli.output import emit, note
from sidecar.model.graph import Direction
from sidecar.service import EVERY, Sidecar
from sidecar.service.graph import graph_reads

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
    selection = graph_reads.Selection(**filters, start=ancestors or descendants, direction=direction)
    projects = Sidecar.here().projects(reference)
    graph_text.mention_sync(projects)
    reply = graph_reads.listing(projects, selection, across=reference == EVERY, edges=False)
    if not (reply["nodes"] or as_json):
        note(graph_text.EMPTY if selection == graph_reads.Selection() else "No node matches.")
    emit(reply, as_json, lambda reply: graph_text.nodes(reply["nodes"]))
