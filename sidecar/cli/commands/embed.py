import click

from sidecar.cli.options import global_option, json_option, project_option
from sidecar.cli.output import emit
from sidecar.cli.progress import embed_with_progress
from sidecar.model.wording import counted
from sidecar.service import GLOBAL, Sidecar


@click.command("embed")
@global_option
@project_option
@json_option
def command(globally: bool, reference: str, as_json: bool) -> None:
    """Embed the decisions that have no embedding, global ones included.

    It downloads the model if need be. If it is interrupted, the next run carries on from there.
    """
    from sidecar.service.upkeep import embeddings

    count = sum(map(embed_with_progress, embeddings.searched(Sidecar.here(), GLOBAL if globally else reference)))
    message = f"Embedded {counted(count, 'decision')}." if count else "Every decision is embedded."
    emit({"embedded": count}, as_json, lambda reply: [message])
