import click

from sidecar.cli.options import CALLER, json_option, open_project, project_option
from sidecar.cli.output import emit, one_line, table
from sidecar.present import graph_json
from sidecar.service.graph import themes


@click.group("themes", invoke_without_command=True)
@project_option
@json_option
@click.pass_context
def command(context: click.Context, reference: str, as_json: bool) -> None:
    """List, create and delete the themes that nodes are tagged with."""
    if not context.invoked_subcommand:
        context.invoke(list_, reference=reference, as_json=as_json)
    elif reference or as_json:
        raise click.UsageError(f"Put options after `{context.invoked_subcommand}`.")


@command.command("list")
@project_option
@json_option
def list_(reference: str, as_json: bool) -> None:
    """List themes, with the number of nodes in each."""
    found = themes.listing(open_project(reference))
    rows = [[theme.name, size, theme.color, theme.description] for theme, size in found]
    shape = {"themes": [graph_json.theme(theme) | {"nodes": size} for theme, size in found]}
    emit(shape, as_json, lambda _: table(rows, ["Name", "Nodes", "Color", "Description"]))


@command.command()
@click.argument("name")
@click.option("-c", "--color", default="", metavar="#RRGGBB", help="Its colour in the viewer.")
@click.option("-d", "--description", default="", help="What belongs in it.")
@project_option
@json_option
def create(name: str, color: str, description: str, reference: str, as_json: bool) -> None:
    """Create a theme, or change its colour or description."""
    theme = themes.define(open_project(reference, create=True), CALLER, name, color, description)
    emit({"theme": graph_json.theme(theme)}, as_json, lambda _: [one_line(f"Saved theme {theme.name}")])


@command.command()
@click.argument("name")
@project_option
@json_option
def delete(name: str, reference: str, as_json: bool) -> None:
    """Delete a theme, and take it off its nodes."""
    result = themes.delete(open_project(reference), CALLER, name)
    emit(result, as_json, lambda result: [one_line(f"Deleted theme {name}. Nodes untagged: {result.untagged}")])
