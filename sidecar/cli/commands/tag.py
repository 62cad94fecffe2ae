import click

from sidecar.cli import graph_text
from sidecar.cli.options import CALLER, json_option, open_project, project_option
from sidecar.cli.output import emit, one_line
from sidecar.present import graph_json
from sidecar.present.shapes import Json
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
    emit(themes.tag(open_project(reference), CALLER, id, names), as_json, _lines)


@command.command()
@click.argument("id")
@click.argument("names", metavar="THEME...", nargs=-1, required=True)
@project_option
@json_option
def remove(id: str, names: tuple[str, ...], reference: str, as_json: bool) -> None:
    """Take a node out of themes."""
    emit(themes.tag(open_project(reference), CALLER, id, names, remove=True), as_json, _lines)


@command.command("list")
@click.argument("id")
@project_option
@json_option
def list_(id: str, reference: str, as_json: bool) -> None:
    """Show the themes of a node."""
    emit({"node": graph_json.node(open_project(reference).snapshot().get(id))}, as_json, _lines)


def _lines(reply: Json) -> list[str]:
    node = reply["node"]
    return [one_line(f"Themes of node {graph_text.short(node)}: {', '.join(node['themes']) or 'none'}")]
