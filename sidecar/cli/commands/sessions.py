import click

from sidecar.cli import graph_text
from sidecar.cli.options import json_option, project_option
from sidecar.cli.output import emit, faint
from sidecar.service import EVERY, Sidecar
from sidecar.service.graph import graph_reads


@click.command("sessions")
@project_option
@json_option
def command(reference: str, as_json: bool) -> None:
    """List working sessions, latest first. A gap of over four hours starts a new one."""
    reply = graph_reads.sessions(Sidecar.here().projects(reference), across=reference == EVERY)
    emit(reply, as_json, lambda reply: graph_text.groups(reply["sessions"]) or [faint("No sessions yet.")])
