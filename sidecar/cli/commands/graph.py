from collections.abc import Iterator

import click

from sidecar.cli import graph_text
from sidecar.cli.options import json_option, project_option
from sidecar.cli.output import emit, note, one_line
from sidecar.present import graph_json
from sidecar.service import Sidecar
from sidecar.service.graph import reads


@click.command("graph")
@click.argument("id", default="")
@project_option
@json_option
def command(id: str, reference: str, as_json: bool) -> None:
    """Show the graph as an outline: all of it, or the chain that a node is in."""
    parts = reads.parts(Sidecar.here(), reference, reads.Selection(start=id))
    emit(parts, as_json, _lines, graph_json.parts)


def _lines(parts: list[reads.Part]) -> Iterator[str]:
    for part in parts:
        if part.workspace:
            yield click.style(f"Workspace {one_line(part.workspace)}", underline=True)
        if not part.graph.nodes:
            note(graph_text.EMPTY)
        yield from graph_text.outline(part.graph)
