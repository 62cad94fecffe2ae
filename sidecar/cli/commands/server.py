from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

from sidecar.cli.options import json_option
from sidecar.cli.output import emit, note, table
from sidecar.present import workspace_json
from sidecar.service import Home

if TYPE_CHECKING:
    from sidecar.service.team.storage import Coordination

database_option: Callable[[Any], Any] = click.option(
    "--database",
    default="",
    envvar="DECIDE_DATABASE_URL",
    show_envvar=True,
    metavar="URL",
    help="PostgreSQL, for replicas. Default: everything in DECIDE_HOME.",
)


def _shared(database: str, storage: str = "") -> "Coordination":
    from sidecar.service.team.storage import coordination

    context = click.get_current_context()
    while not database and context.parent:  # it may have come before the subcommand
        context = context.parent
        database = context.params.get("database", "")
    return click.get_current_context().with_resource(closing(coordination(Home(), database, storage)))


@click.group("server", invoke_without_command=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8787, show_default=True, help="0 picks a free one.")
@click.option("--allow-host", "hosts", multiple=True, metavar="NAME", help="A name that clients reach it by.")
@click.option(
    "--rate", type=click.FloatRange(1), default=200, show_default=True, help="Requests a second for each token."
)
@database_option
@click.option(
    "--storage",
    default="",
    envvar="DECIDE_STORAGE_URL",
    show_envvar=True,
    metavar="s3://BUCKET/PREFIX",
    help="Where replicas keep tables and documents.",
)
@click.pass_context
def command(
    context: click.Context, host: str, port: int, hosts: tuple[str, ...], rate: float, database: str, storage: str
) -> None:
    """Run the team server: MCP, sync, events and the viewer for every workspace."""
    if context.invoked_subcommand:
        return
    from sidecar.server.app import serve
    from sidecar.service.team.workspaces import Team

    team = Team(Home(), _shared(database, storage))

    def ready(url: str) -> None:
        click.echo(f"Serving {url}")
        if not team.tokens.all():
            note("Every request is refused until there is a token. Make one: decide server token create NAME")

    serve(team, host, port, hosts, rate, ready)


@command.group()
def token() -> None:
    """Make, list and revoke tokens. Changes count at once on a running server."""


@token.command()
@click.argument("name")
@click.option("--workspace", "workspaces", multiple=True, metavar="NAME", help="Limit it to a workspace. Repeatable.")
@click.option("--read-only", is_flag=True, help="Refuse its writes.")
@database_option
def create(name: str, workspaces: tuple[str, ...], read_only: bool, database: str) -> None:
    """Print a new token. NAME is the author of what it writes."""
    from sidecar.service.team.tokens import Tokens

    click.echo(Tokens(_shared(database)).create(name, workspaces, read_only=read_only))


@token.command("list")
@database_option
@json_option
def list_(database: str, as_json: bool) -> None:
    """List the tokens, without their secrets."""
    from sidecar.service.team.tokens import Tokens

    tokens = Tokens(_shared(database)).all()
    rows = [(t.name, "read" if t.read_only else "write", ", ".join(t.workspaces) or "*", t.created_at) for t in tokens]
    lines = table(rows, ("NAME", "ACCESS", "WORKSPACES", "CREATED"), stretch=2) if rows else ["No tokens."]
    emit(tokens, as_json, lambda _: lines, workspace_json.tokens)


@token.command()
@click.argument("name")
@database_option
def revoke(name: str, database: str) -> None:
    """Refuse a token from now on, and close its event streams."""
    from sidecar.service.team.tokens import Tokens

    warning = Tokens(_shared(database)).revoke(name)
    note(f"Revoked {name}. {warning}".strip())


@command.command()
@click.argument("name")
@click.option("--lock-scope", type=click.Choice(["branch", "workspace"]), help="What one writer's lease covers.")
@database_option
@json_option
def workspace(name: str, lock_scope: str | None, database: str, as_json: bool) -> None:
    """Show or change a workspace's settings."""
    from sidecar.service.team.leases import Leases

    settings = Leases(_shared(database)).settings(name, lock_scope)
    emit(settings, as_json, lambda _: table([("workspace", settings.workspace), ("lock_scope", settings.lock_scope)]))
