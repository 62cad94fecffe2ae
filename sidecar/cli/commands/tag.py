import click

from sidecar.cli import graph_text
from sidecar.cli.options import CALLER, json_option, open_project, project_option
from sidecar.cli.output import emit, one_line
from sidecar.model.records import Node
from sidecar.present import graph_json
from sidecar.service import reading
from sidecar.service.graph import themes


@click.group("tag")
def command() -> None:
    """Tag a node with themes."""


@command.command()
@click.argument("id")
@click.argument("names", metavar="THEME...", nargs=-1, required=True)
@project_option
@json_option
def add(id: str, names: tuple[str, ...], reference: str, as_json: bool) -> None:
    """Put a node in themes. They need not exist yet."""
    emit(themes.tag(open_project(reference), CALLER, id, names), as_json, _lines, graph_json.one)


@command.command()
@click.argument("id")
@click.argument("names", metavar="THEME...", nargs=-1, required=True)
@project_option
@json_option
def remove(id: str, names: tuple[str, ...], reference: str, as_json: bool) -> None:
    """Take a node out of themes."""
    emit(themes.tag(open_project(reference), CALLER, id, names, remove=True), as_json, _lines, graph_json.one)


@command.command("list")
@click.argument("id")
@project_option
@json_option
def list_(id: str, reference: str, as_json: bool) -> None:
    """Show the themes of a node."""
    emit(reading.node(open_project(reference), id), as_json, _lines, graph_json.one)


def _lines(node: Node) -> list[str]:
    return [one_line(f"Themes of node {graph_text.short(node)}: {', '.join(node.themes) or 'none'}")]
