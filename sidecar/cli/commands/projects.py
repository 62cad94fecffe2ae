from collections.abc import Iterator
from functools import partial

import click

from sidecar.cli.options import json_option
from sidecar.cli.output import emit, faint, table
from sidecar.present import workspace_json
from sidecar.service import Sidecar, workspaces


@click.command("projects")
@click.option("-v", "--verbose", is_flag=True, help="Add counts by scope and status to --json.")
@json_option
def command(verbose: bool, as_json: bool) -> None:
    """List the workspaces on this machine."""
    emit(workspaces.overview(Sidecar.here()), as_json, _lines, partial(workspace_json.overview, verbose=verbose))


def _lines(found: workspaces.Overview) -> Iterator[str]:
    rows = [[p.workspace, p.decisions, p.in_force, (p.last_activity or "")[:10]] for p in found.projects]
    yield from table(rows, ["WORKSPACE", "DECISIONS", "IN FORCE", "LAST CHANGE"]) if rows else ["No workspaces yet."]
    yield faint(f"Global decisions, shared by every workspace: {found.global_decisions}")
