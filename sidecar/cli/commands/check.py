from collections.abc import Iterator

import click

from sidecar.cli.options import global_option, json_option, project_option
from sidecar.cli.output import emit, note, plain, table
from sidecar.model.wording import counted, shorten
from sidecar.present import workspace_json
from sidecar.service import GLOBAL, Sidecar
from sidecar.service.upkeep import embeddings

_MOST_SHOWN = 30


@click.command("check")
@global_option
@project_option
@json_option
def command(globally: bool, reference: str, as_json: bool) -> None:
    """Show which decisions have no embedding, global ones included. To check code, use lint."""
    emit(
        embeddings.report(Sidecar.here(), GLOBAL if globally else reference), as_json, _lines, workspace_json.embeddings
    )
    if not as_json:
        note("This looks only at the search index. To check code, run `decide lint`.")


def _lines(report: embeddings.Report) -> Iterator[str]:
    missing = report.missing
    if report.model == "none":
        yield "The embedder is set to none, so search uses words only."
    else:
        yield plain(f"Embedded with {report.model}: {report.embedded:,} of {counted(report.total, 'decision')}.")
        yield from table([[node.id, shorten(node.title)] for node in missing[:_MOST_SHOWN]])
        yield from [f"and {len(missing) - _MOST_SHOWN:,} more"] if len(missing) > _MOST_SHOWN else []
        yield from [f"`decide embed` adds the {len(missing):,} missing."] if missing else []
    if report.orphans:
        yield f"`decide clean` removes {counted(report.orphans, 'orphaned vector')}."
