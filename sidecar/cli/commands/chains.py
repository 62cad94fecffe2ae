import click

from sidecar.cli import graph_text
from sidecar.cli.options import json_option, project_option
from sidecar.cli.output import emit, faint
from sidecar.model.wording import counted
from sidecar.present import graph_json
from sidecar.service import Sidecar
from sidecar.service.graph import reads


@click.command("chains")
@click.option("--min-size", default=1, type=click.IntRange(1), help="Only chains of at least this many nodes.")
@project_option
@json_option
def command(min_size: int, reference: str, as_json: bool) -> None:
    """List the connected parts of the graph, latest first. `decide graph ID` opens one."""
    chains = reads.chains(Sidecar.here(), reference, min_size)
    emit(chains, as_json, _lines, lambda found: {"chains": list(map(graph_json.group, found))})


def _lines(chains: list[reads.Group]) -> list[str]:
    """A node with no edge is a chain of one. A repository of ADRs has hundreds, so they are only counted."""
    linked = [chain for chain in chains if len(chain.nodes) > 1]
    lines = graph_text.groups(linked) or [faint("No chains found. `decide link FROM TO` joins two nodes.")]
    if alone := len(chains) - len(linked):
        lines.append(faint(f"{counted(alone, 'node')} with no edge. `decide nodes` lists every node."))
    return lines
