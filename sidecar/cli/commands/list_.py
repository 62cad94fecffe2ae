from collections.abc import Iterable

import click

from sidecar.cli.options import global_option, json_option, project_option
from sidecar.cli.output import emit, note, table
from sidecar.model.query import Query
from sidecar.model.records import KINDS, STATUSES
from sidecar.present.shapes import Json
from sidecar.service import replies
from sidecar.workspace.registry import GLOBAL
from sidecar.workspace.sidecar import Sidecar


@click.command("list")
@click.option("-s", "--scope", default="")
@click.option("--status", "statuses", multiple=True, type=click.Choice(STATUSES, case_sensitive=False))
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False))
@click.option("--branch", default="", help="The branch that it was recorded on.")
@global_option
@project_option
@json_option
def command(
    scope: str, statuses: tuple[str, ...], kind: str | None, branch: str, globally: bool, reference: str, as_json: bool
) -> None:
    """List decisions of every status, global ones included."""
    query = Query(node_type="decision", scope=scope, statuses=statuses, kind=kind or "", branch=branch)
    emit(replies.listing(Sidecar.here(), GLOBAL if globally else reference, query), as_json, _lines)


def _lines(reply: Json) -> Iterable[str]:
    results = reply["results"]
    if not results:
        note("No decisions found. `decide add` records one.")
        return []
    names = [name for name in ("id", "workspace", "scope", "status", "decision") if name in results[0]]
    return table([[found[name] for name in names] for found in results], [name.upper() for name in names])
