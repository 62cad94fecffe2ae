import click

from sidecar.cli.options import global_option, json_option, project_option
from sidecar.cli.output import emit
from sidecar.model.wording import counted
from sidecar.service import GLOBAL, Sidecar


@click.command("clean")
@global_option
@project_option
@json_option
def command(globally: bool, reference: str, as_json: bool) -> None:
    """Remove orphaned vectors: those of deleted decisions, of old wordings and of other models."""
    from sidecar.service.upkeep import embeddings

    count = embeddings.clean(Sidecar.here(), GLOBAL if globally else reference)
    message = f"Removed {counted(count, 'orphaned vector')}." if count else "There are no orphaned vectors."
    emit({"removed": count}, as_json, lambda reply: [message])
