from collections.abc import Iterator

import click
from msgspec.structs import replace

from sidecar.cli import cards
from sidecar.cli.options import json_option, project_option
from sidecar.cli.output import emit, faint, note, one_line, wrapped
from sidecar.model.results import Match
from sidecar.model.wording import shorten
from sidecar.present import why_json
from sidecar.service import Sidecar
from sidecar.service.why import Story, Why, why

_MOST_CHECKING = 10


@click.command("why")
@click.argument("target", metavar="FILE[:LINE]", type=click.Path(readable=False))
@click.option(
    "-n", "--limit", type=click.IntRange(1), help="The most results to give. Default: 10, of which 3 may be weak."
)
@project_option
@json_option
def command(target: str, limit: int | None, reference: str, as_json: bool) -> None:
    """Show the decisions behind a file or a line, and how each came about.

    What the editor shows comes first, then weaker matches. With a line, decisions about that line or the function or
    class around it lead. FILE::Symbol stands for that symbol's line.
    """
    found = why(Sidecar.here(), reference, target, limit)
    emit(found, as_json, _lines, why_json.why)
    if found.notice and not as_json:
        note(found.notice)


def _lines(found: Why) -> Iterator[str]:
    shown = [(match, story) for match, story in found.results if not match.weak]
    named = {match.node.key for match, _ in shown}
    checking = [node for node in found.checked_by if node.key not in named]
    named |= {node.key for node in checking}
    weak = [match for match, _ in found.results if match.node.key not in named]
    if not named:
        yield one_line(f"No decision is known to govern {found.path}.")
    for n, (match, story) in enumerate(shown):
        yield from [""] if n else []
        yield from cards.card(replace(match, reason=_placed(match)))
        yield from _story(story)
    if checking:
        yield from [""] if shown else []
        yield "Checked in this file:"
        yield from ("  " + cards.heading(node) for node in checking[:_MOST_CHECKING])
        yield from [faint(f"  and {len(more):,} more")] if (more := checking[_MOST_CHECKING:]) else []
    if weak:
        yield from ("", "Weaker matches:")
    for match in weak:
        yield "  " + cards.heading(match.node)
        yield "    " + faint(one_line(_placed(match)))


def _placed(match: Match) -> str:
    place = f"line {match.line}"
    return match.reason if not match.line or place in match.reason else f"{place}: {match.reason}"


def _story(story: Story) -> Iterator[str]:
    told = {
        "Goal": map(shorten, story.goals),
        "Rejected": (": ".join(filter(None, [a.option, shorten(a.reason or a.constraint)])) for a in story.rejected),
        "Replaced": (f"{old.id} {shorten(old.title)}" for old in story.replaces),
    }
    for title, items in told.items():
        for n, item in enumerate(items):
            yield wrapped(one_line(item), 12, faint(f"  {'' if n else title:10}"))
