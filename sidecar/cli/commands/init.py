from collections.abc import Iterator

import click

from sidecar.cli import overview
from sidecar.cli.options import json_option
from sidecar.cli.output import emit, handle, plain
from sidecar.model.wording import counted
from sidecar.service import Sidecar
from sidecar.service.workspaces import Status, initialise


@click.command("init")
@click.option("--workspace", default="", metavar="NAME", help="Rename this repository's workspace, or join another.")
@json_option
def command(workspace: str, as_json: bool) -> None:
    """Name this repository's workspace. Optional: the first write creates it."""
    emit(initialise(Sidecar.here(), workspace), as_json, _lines)
    if not as_json:
        overview.show(Sidecar.here().project())


def _lines(status: Status) -> Iterator[str]:
    yield f"Workspace {handle(status.workspace)} is ready, with {counted(status.decisions, 'decision')}."
    if status.notice:
        yield plain(status.notice)
    yield ""
