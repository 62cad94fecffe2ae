from collections.abc import Iterator

import click

from sidecar.cli import cards
from sidecar.cli.options import json_option, project_option
from sidecar.cli.output import emit, faint, note, one_line, wrapped
from sidecar.present.shapes import Json
from sidecar.service.why import why
from sidecar.workspace.sidecar import Sidecar


@click.command("why")
@click.argument("target", metavar="FILE[:LINE]", type=click.Path(readable=False))
@click.option("-n", "--limit", default=10, show_default=True, type=click.IntRange(1), help="The most results to give.")
@project_option
@json_option
def command(target: str, limit: int, reference: str, as_json: bool) -> None:
    """Show the decisions behind a file or a line, and how each came about.

    What the editor shows comes first, then weaker matches. With a line, decisions about that line or the function or
    class around it lead. FILE::Symbol stands for that symbol's line.
    """
    reply = why(Sidecar.here(), reference, target, limit)
    emit(reply, as_json, _lines)
    if "notice" in reply and not as_json:
        note(reply["notice"])


def _lines(reply: Json) -> Iterator[str]:
    shown = [result for result in reply["results"] if not result["weak"]]
    weak = [result for result in reply["results"] if result["weak"]]
    if not shown:
        yield one_line(f"No decision is known to govern {reply['path']}.")
    for n, result in enumerate(shown):
        yield from [""] if n else []
        yield from cards.card({**result, "reason": _placed(result)})
        yield from _story(result)
    if weak:
        yield from ("", "Weaker matches:")
    for result in weak:
        yield "  " + cards.heading(result)
        yield "    " + faint(one_line(_placed(result)))


def _placed(result: Json) -> str:
    place = f"line {result.get('line')}"
    return (
        str(result["reason"]) if "line" not in result or place in result["reason"] else f"{place}: {result['reason']}"
    )


def _story(result: Json) -> Iterator[str]:
    told = {
        "Goal": result.get("goals", ()),
        "Rejected": [": ".join(option.values()) for option in result.get("rejected", ())],
        "Replaced": [f"{old['id']} {old['decision']}" for old in result.get("supersedes", ())],
    }
    for title, items in told.items():
        for n, item in enumerate(items):
            yield wrapped(one_line(item), 12, faint(f"  {'' if n else title:10}"))
