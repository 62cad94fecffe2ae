import click

from sidecar.cli import graph_text
from sidecar.cli.options import json_option, project_option
from sidecar.cli.output import emit, faint
from sidecar.model.wording import counted
from sidecar.present.shapes import Json
from sidecar.service import EVERY, Sidecar
from sidecar.service.graph import graph_reads


@click.command("chains")
@click.option("--min-size", default=1, type=click.IntRange(1), help="Only chains of at least this many nodes.")
@project_option
@json_option
def command(min_size: int, reference: str, as_json: bool) -> None:
    """List the connected parts of the graph, latest first. `decide graph ID` opens one."""
    reply = graph_reads.chains(Sidecar.here().projects(reference), min_size, across=reference == EVERY)
    emit(reply, as_json, _lines)


def _lines(reply: Json) -> list[str]:
    """A node with no edge is a chain of one. A repository of ADRs has hundreds, so they are only counted."""
    linked = [chain for chain in reply["chains"] if chain["size"] > 1]
    lines = graph_text.groups(linked) or [faint("No chains found. `decide link FROM TO` joins two nodes.")]
    if alone := len(reply["chains"]) - len(linked):
        lines.append(faint(f"{counted(alone, 'node')} with no edge. `decide nodes` lists every node."))
    return lines
