from collections.abc import Iterator

import click

from sidecar.cli.options import json_option
from sidecar.cli.output import emit, faint, handle, plain
from sidecar.model.wording import counted
from sidecar.present.shapes import Json
from sidecar.workspace.sidecar import Sidecar


@click.command("init")
@click.option("--workspace", default="", metavar="NAME", help="Rename this repository's workspace, or join another.")
@json_option
def command(workspace: str, as_json: bool) -> None:
    """Name this repository's workspace. Optional: the first write creates it."""
    from sidecar.service.workspaces import initialise

    emit(initialise(Sidecar.here(), workspace), as_json, _lines)


def _lines(reply: Json) -> Iterator[str]:
    yield f"Workspace {handle(reply['workspace'])} is ready, with {counted(reply['decisions'], 'decision')}."
    if "notice" in reply:
        yield plain(reply["notice"])
    yield faint("Record one with `decide add`. Connect an agent with `decide connect`.")
