from collections.abc import Iterable

import click

from sidecar.cli.options import global_option, json_option, project_option
from sidecar.cli.output import emit, note, table
from sidecar.model.query import Query
from sidecar.model.records import KINDS, STATUSES, Node
from sidecar.model.wording import shorten
from sidecar.present import decision_json
from sidecar.service import GLOBAL, Sidecar, reading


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
    emit(reading.listing(Sidecar.here(), GLOBAL if globally else reference, query), as_json, _lines, decision_json.page)


def _lines(page: reading.Page) -> Iterable[str]:
    if page.notice:
        note(page.notice)
    if not page.rows:
        note("No decisions found. `decide add` records one.")
        return []
    across = bool(page.rows[0][0])
    rows = [[node.id, *[name] * across, node.scope, _status(node), shorten(node.title)] for name, node in page.rows]
    return table(rows, ["ID", *["WORKSPACE"] * across, "SCOPE", "STATUS", "DECISION"])


def _status(node: Node) -> str:
    remarks = {"partly replaced": node.in_force and node.partly_superseded_by, f"on {node.branch}": node.elsewhere}
    return ", ".join([node.status, *(text for text, holds in (remarks | {"private": node.private}).items() if holds)])
