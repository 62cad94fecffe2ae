import click

from sidecar.cli import graph_text
from sidecar.cli.options import json_option, project_option
from sidecar.cli.output import emit, note, one_line
from sidecar.service import EVERY, Sidecar
from sidecar.service.graph import graph_reads


@click.command("graph")
@click.argument("id", default="")
@project_option
@json_option
def command(id: str, reference: str, as_json: bool) -> None:
    """Show the graph as an outline: all of it, or the chain that a node is in."""
    selection, across = graph_reads.Selection(start=id), reference == EVERY
    projects = graph_reads.holding(Sidecar.here().projects(reference), selection)
    graph_text.mention_sync(projects)
    if as_json:
        emit(graph_reads.listing(projects, selection, across=across), as_json, list)
        return
    for project in projects:
        if across:
            click.secho(f"Workspace {one_line(project.name)}", underline=True)
        if lines := "\n".join(graph_text.outline(graph_reads.part(project, selection))):
            click.echo(lines)
        else:
            note(graph_text.EMPTY)
