from collections.abc import Iterator

import click
from msgspec.structs import replace

from sidecar import connect
from sidecar.cli.options import json_option, open_project
from sidecar.cli.output import emit, faint, plain
from sidecar.connect.clients import NAMES
from sidecar.model.wording import shorten
from sidecar.present import shapes
from sidecar.present.shapes import Json
from sidecar.service import Project

_OTHER_NAMES = {
    "claude": "claude-code",
    "vs-code": "vscode",
    "code": "vscode",
    "copilot-cli": "copilot",
    "gemini-cli": "gemini",
    "devin": "windsurf",
}


class ClientName(click.Choice[str]):
    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        name = "-".join(str(choice).lower().replace("_", " ").split())
        return _OTHER_NAMES.get(name, name)


@click.command("connect")
@click.argument("client", type=ClientName((*NAMES, "github")), metavar="[CLIENT]", required=False)
@click.option(
    "--shared/--user",
    default=None,
    help="Write the repository's files, to be committed, or your own, for every project. "
    "Default: --user, but --shared for Claude Code in a repository when decide-mcp is on PATH.",
)
@click.option("--remove", is_flag=True, help="Take the entries out again.")
@click.option("--dry-run", is_flag=True, help="Show the changes and write nothing.")
@click.option("--action", default="", metavar="OWNER/NAME@REF", help="For github: where its action is.")
@json_option
def command(client: str | None, shared: bool | None, remove: bool, dry_run: bool, action: str, as_json: bool) -> None:
    """Set up coding agents: the MCP server, and the hooks that check their edits.

    CLIENT is claude-code, codex, copilot, gemini, vscode, cursor, windsurf, antigravity or claude-desktop.
    Without it, all that are installed are set up. `github` writes a workflow that reviews each pull request.
    """
    project = open_project()
    repository = project.checkout.root if project.checkout else None
    if client == "github":
        from sidecar.connect import github

        setup = github.connect(repository, action, remove=remove, dry_run=dry_run)
        setups = [setup if remove else replace(setup, notices=(*_unseen_by_ci(project), *setup.notices))]
    elif action:
        raise click.UsageError("--action is for `decide connect github`.")
    elif remove:
        setups = connect.disconnect(repository, client, shared=shared, dry_run=dry_run)
    else:
        setups = connect.connect(repository, project.sidecar.home, client, shared=shared, dry_run=dry_run)
    results = [_shape(setup, dry_run) for setup in setups]
    emit(results[0] if client else {"results": results}, as_json, lambda _: _lines(setups, dry_run))


def _unseen_by_ci(project: Project) -> list[str]:
    from sidecar.service import sync

    unshared = sync.unshared_checks(project.snapshot())
    named = shorten(", ".join(node.id for node in unshared))
    return (
        [f"CI can't see the checks of {named}, which only this machine has. Run `decide sync` first."]
        if unshared
        else []
    )


def _shape(setup: connect.Setup, dry_run: bool) -> Json:
    files = [{"path": str(file.path), "changed": bool(file.edits), "diff": file.edits} for file in setup.files]
    return {"client": setup.client, "dryRun": dry_run, "files": files} | shapes.filled(notices=setup.notices)


def _lines(setups: list[connect.Setup], dry_run: bool) -> Iterator[str]:
    if not setups:
        yield "No client is connected."
    for setup in setups:
        changed = [file for file in setup.files if file.edits]
        for file in changed:
            yield plain(f"{'Would update' if dry_run else 'Updated'} {file.path}")
            yield from map(faint, file.edits if dry_run else ())
        if not changed:
            yield f"Nothing to change for {setup.client}."
        elif not dry_run and setup.client != "GitHub":
            yield f"Restart {setup.client} for this to take effect."
        yield from map(faint, setup.notices)
