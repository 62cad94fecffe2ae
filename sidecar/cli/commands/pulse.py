from collections.abc import Iterator

import click

from sidecar.cli import graph_text
from sidecar.cli.options import json_option, project_option
from sidecar.cli.output import emit, faint, one_line
from sidecar.present import graph_json
from sidecar.service import Sidecar
from sidecar.service.graph import pulse

_HEADINGS = {
    "open": ("Open", "no outcome or decision yet"),
    "low_confidence": ("Low confidence", f"under {pulse.LOW_CONFIDENCE}%"),
    "orphaned": ("Orphaned", "linked to nothing"),
    "stale": ("Stale", f"open, and untouched for {pulse.STALE_DAYS} days"),
}


@click.command("pulse")
@click.option("-b", "--branch", default="", help="Only nodes recorded on this branch.")
@click.option("-n", "--limit", default=10, type=click.IntRange(0), help="Nodes to show in each list. Default: 10.")
@project_option
@json_option
def command(branch: str, limit: int, reference: str, as_json: bool) -> None:
    """Show what is open, low in confidence, orphaned or stale."""
    emit(pulse.pulse(Sidecar.here(), reference, branch, limit), as_json, _lines, graph_json.pulse)


def _lines(result: pulse.Pulse) -> Iterator[str]:
    counts = ", ".join(f"{name} {count:,}" for name, count in result.types.items())
    yield one_line(f"Nodes: {result.types.total():,}") + (faint(f" ({one_line(counts)})") if counts else "")
    for name, (heading, meaning) in _HEADINGS.items():
        found, total = result.concerns[name], result.totals[name]
        yield ""
        yield click.style(f"{heading}: {total:,}", bold=True) + faint(f" ({meaning})")
        yield from graph_text.nodes(found)[1:]
        if found and total > len(found):
            yield faint(f"… and {total - len(found):,} more")
