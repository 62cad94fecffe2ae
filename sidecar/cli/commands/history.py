from collections.abc import Iterator

import click

from sidecar.cli import cards
from sidecar.cli.options import global_option, json_option, project_option
from sidecar.cli.output import emit, faint, handle, note, one_line
from sidecar.model import clock
from sidecar.present.shapes import Json
from sidecar.workspace.registry import GLOBAL
from sidecar.workspace.sidecar import Sidecar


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
    from sidecar.service import history

    projects = Sidecar.here().projects(GLOBAL if globally else reference)
    emit(history.entries(projects, limit=limit, reference=id, via=via), as_json, _lines)


def _lines(reply: Json) -> Iterator[str]:
    if not reply["entries"]:
        note("No changes found.")
    for entry in reply["entries"]:
        when = clock.moment(entry["at"]).astimezone().strftime("%Y-%m-%d %H:%M")
        who = " ".join(filter(None, [entry.get("user"), "via", entry["source"], entry.get("agent")]))
        action = one_line(entry["action"]) + (" (lost a merge)" if entry.get("lost") else "")
        about = faint(one_line(f"({who}, revision {entry['revision']})"))
        yield f"{faint(when)}  {action:10} {handle(entry['id'])}  {one_line(entry['title'])}  {about}"
        for name, change in entry.get("changes", {}).items():
            before, after = (cards.value(change[side]) or "(none)" for side in ("before", "after"))
            yield f"    {name}: {click.style(before, fg='red')} → {click.style(after, fg='green')}"
