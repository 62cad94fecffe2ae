import click

from sidecar.cli import graph_text
from sidecar.cli.options import json_option, project_option
from sidecar.cli.output import emit, faint
from sidecar.present import graph_json
from sidecar.service import Sidecar
from sidecar.service.graph import reads


@click.command("sessions")
@project_option
@json_option
def command(reference: str, as_json: bool) -> None:
    """List working sessions, latest first. A gap of over four hours starts a new one."""
    sessions = reads.sessions(Sidecar.here(), reference)
    emit(sessions, as_json, _lines, lambda found: {"sessions": list(map(graph_json.group, found))})


def _lines(sessions: list[reads.Group]) -> list[str]:
    return graph_text.groups(sessions) or [faint("No sessions yet.")]
