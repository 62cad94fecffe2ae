from collections.abc import Iterator

import click

from sidecar import connect
from sidecar.cli.options import json_option, open_project
from sidecar.cli.output import emit, faint, plain
from sidecar.connect.clients import NAMES
from sidecar.present.shapes import Json

_OTHER_NAMES = {"claude": "claude-code", "vs-code": "vscode", "code": "vscode"}


class ClientName(click.Choice[str]):
    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        name = "-".join(str(choice).lower().replace("_", " ").split())
        return _OTHER_NAMES.get(name, name)


@click.command("connect")
@click.argument("client", type=ClientName(NAMES), metavar="CLIENT")
@click.option(
    "--shared/--user",
    default=None,
    help="Write the repository's files, to be committed, or your own, for every project. "
    "Default: --user, but --shared for Claude Code in a repository when decide-mcp is on PATH.",
)
@click.option("--remove", is_flag=True, help="Take the entries out again.")
@click.option("--dry-run", is_flag=True, help="Show the changes and write nothing.")
@json_option
def command(client: str, shared: bool | None, remove: bool, dry_run: bool, as_json: bool) -> None:
    """Set up a coding agent: the MCP server, and hooks for Claude Code and Cursor.

    CLIENT is claude-code, claude-desktop, cursor, vscode, windsurf, antigravity or codex.
    """
    operation = connect.disconnect if remove else connect.connect
    emit(operation(open_project(), client, shared=shared, dry_run=dry_run), as_json, _lines)


def _lines(reply: Json) -> Iterator[str]:
    changed = [file for file in reply["files"] if file["changed"]]
    for file in changed:
        yield plain(f"{'Would update' if reply['dryRun'] else 'Updated'} {file['path']}")
        yield from map(faint, file["diff"] if reply["dryRun"] else ())
    if not changed:
        yield f"Nothing to change for {reply['client']}."
    elif not reply["dryRun"]:
        yield f"Restart {reply['client']} for this to take effect."
    yield from map(faint, reply.get("notices", ()))
