import os
from collections.abc import Iterable

import click

from sidecar.cli import cards
from sidecar.cli.options import global_option, json_option, project_option
from sidecar.cli.output import emit, note
from sidecar.model.query import Query
from sidecar.model.records import KINDS, STATUSES
from sidecar.model.results import Ranking
from sidecar.present import decision_json
from sidecar.service import GLOBAL, Sidecar


@click.command("search")
@click.argument("query", nargs=-1, required=True)
@click.option("-n", "--limit", type=click.IntRange(min=1), default=5, show_default=True)
@click.option("-s", "--scope", default="")
@click.option("--status", "statuses", multiple=True, type=click.Choice(STATUSES, case_sensitive=False))
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False))
@click.option("-f", "--file", default="", metavar="PATH", help="Leave out decisions that are about other files.")
@click.option("--branch", default="", help="The branch that it was recorded on.")
@global_option
@project_option
@json_option
def command(
    query: tuple[str, ...],
    limit: int,
    scope: str,
    statuses: tuple[str, ...],
    kind: str | None,
    file: str,
    branch: str,
    globally: bool,
    reference: str,
    as_json: bool,
) -> None:
    """Find decisions by meaning and by words, global ones included.

    QUERY is a task, a question, a name or an error message. --project '*' searches every workspace.
    """
    from sidecar.service.search import across

    wanted = Query(node_type="decision", scope=scope, statuses=statuses, kind=kind or "", branch=branch)
    reference = GLOBAL if globally else reference
    file = os.path.abspath(file) if os.path.exists(file) else file
    found = across(Sidecar.here(), reference, " ".join(query), limit=limit, query=wanted, file=file)
    emit(found, as_json, _lines, decision_json.ranking)


def _lines(found: Ranking) -> Iterable[str]:
    if found.notice:
        note(found.notice)
    if not found.matches:
        note("No decision matches.")
    elif all(match.weak for match in found.matches):
        note("No decision is a close match. These are the nearest.")
    return cards.cards(found.matches)
