from collections.abc import Iterator

import click

from sidecar.cli import cards
from sidecar.cli.options import global_option, json_option, project_option
from sidecar.cli.output import emit, faint, handle, note, one_line
from sidecar.model import clock
from sidecar.model.wording import shorten
from sidecar.present import history_json
from sidecar.service import GLOBAL, Sidecar, history


@click.command("history")
@click.argument("id", default="")
@click.option(
    "--filter", "via", default="", metavar="SOURCE", help="cli, mcp, editor, import, sync, or an agent's name."
)
@click.option("-n", "--limit", type=click.IntRange(1, 10**9), default=50, show_default=True)
@global_option
@project_option
@json_option
def command(id: str, via: str, limit: int, globally: bool, reference: str, as_json: bool) -> None:
    """Show who changed what, through what, with the values before and after. Global decisions are included."""
    projects = Sidecar.here().projects(GLOBAL if globally else reference)
    emit(history.entries(projects, limit=limit, reference=id, via=via), as_json, _lines, history_json.entries)


def _lines(entries: list[history.Entry]) -> Iterator[str]:
    if not entries:
        note("No changes found.")
    for entry in entries:
        revision, caller = entry.revision, entry.revision.caller
        when = clock.moment(revision.at).astimezone().strftime("%Y-%m-%d %H:%M")
        who = " ".join(filter(None, [caller.user, "via", caller.via, caller.agent]))
        action = one_line(revision.action) + (" (lost a merge)" if revision.lost else "")
        about = faint(one_line(f"({who}, revision {revision.seq})"))
        yield f"{faint(when)}  {action:10} {handle(entry.id)}  {one_line(shorten(entry.title))}  {about}"
        for name, sides in entry.changes.items():
            before, after = (cards.value(shorten(one) if isinstance(one, str) else one) or "(none)" for one in sides)
            yield f"    {name}: {click.style(before, fg='red')} → {click.style(after, fg='green')}"
