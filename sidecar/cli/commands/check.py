from collections.abc import Iterator

import click

from sidecar.cli.options import global_option, json_option, project_option
from sidecar.cli.output import emit, plain, table
from sidecar.model.wording import counted
from sidecar.present.shapes import Json
from sidecar.service import GLOBAL, Sidecar

_MOST_SHOWN = 30


@click.command("check")
@global_option
@project_option
@json_option
def command(globally: bool, reference: str, as_json: bool) -> None:
    """Show which decisions have no embedding, global ones included. To check code, use lint."""
    from sidecar.service.upkeep import embeddings

    emit(embeddings.report(Sidecar.here(), GLOBAL if globally else reference), as_json, _lines)


def _lines(reply: Json) -> Iterator[str]:
    missing = reply["missing"]
    if reply["model"] == "none":
        yield "The embedder is set to none, so search uses words only."
    else:
        yield plain(f"Embedded with {reply['model']}: {reply['embedded']:,} of {counted(reply['total'], 'decision')}.")
        yield from table([[one["id"], one["decision"]] for one in missing[:_MOST_SHOWN]])
        yield from [f"and {len(missing) - _MOST_SHOWN:,} more"] if len(missing) > _MOST_SHOWN else []
        yield from [f"`decide embed` adds the {len(missing):,} missing."] if missing else []
    if reply["orphans"]:
        yield f"`decide clean` removes {counted(reply['orphans'], 'orphaned vector')}."
