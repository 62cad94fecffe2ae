from collections.abc import Iterator

import click

from sidecar.cli.options import json_option
from sidecar.cli.output import emit, faint, table
from sidecar.present.shapes import Json
from sidecar.service import replies
from sidecar.workspace.sidecar import Sidecar


@click.command("projects")
@click.option("-v", "--verbose", is_flag=True, help="Add counts by scope and status to --json.")
@json_option
def command(verbose: bool, as_json: bool) -> None:
    """List the workspaces on this machine."""
    emit(replies.projects(Sidecar.here(), verbose=verbose), as_json, _lines)


def _lines(reply: Json) -> Iterator[str]:
    rows = [[p["name"], p["decisions"], p["inForce"], (p["lastActivity"] or "")[:10]] for p in reply["projects"]]
    yield from table(rows, ["WORKSPACE", "DECISIONS", "IN FORCE", "LAST CHANGE"]) if rows else ["No workspaces yet."]
    yield faint(f"Global decisions, shared by every workspace: {reply['global']}")
