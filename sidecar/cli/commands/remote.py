import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sidecar.cli.options import interactive, json_option, open_project, project_option
from sidecar.cli.output import emit, faint, handle, note, one_line, table
from sidecar.present.shapes import Json
from sidecar.service import Home, Sidecar

if TYPE_CHECKING:
    from sidecar.service.remote import Comparison, Exchanged

ADVICE = {
    "in sync": "In sync.",
    "local ahead": "Local is ahead. Run `decide remote push`.",
    "remote ahead": "The remote is ahead. Run `decide remote pull`.",
    "diverged": "Each side is ahead of the other. Run `decide remote push`, which pulls first.",
    "files differ": "The server follows the default branch, and the files here differ from its copy for {}. "
    "Run `decide sync`, commit, and merge or pull the default branch.",
}
url_argument = click.argument("url", required=False)
url_option = click.option("--url", "named_url", metavar="URL", help="The same as the argument.")


@click.group("remote")
def command() -> None:
    """Share this project's decisions through a team server."""


@command.command()
@url_argument
@url_option
@json_option
def login(url: str | None, named_url: str | None, as_json: bool) -> None:
    """Check a token, read from standard input, and store it for this URL alone."""
    from sidecar.service import remote_setup

    # Never the config file's URL: a cloned repository must not choose where a token goes.
    if not (url := url or named_url):
        raise click.UsageError("Give the server's URL.")
    token = click.prompt("Token", hide_input=True, err=True) if interactive() else sys.stdin.readline(1000)
    done = remote_setup.login(Home(), url, token)
    lines = [one_line(f"Signed in to {done.url} as {done.name}."), *([faint(done.notice)] if done.notice else [])]
    emit(done, as_json, lambda _: lines)


@command.command()
@url_argument
@url_option
@json_option
def logout(url: str | None, named_url: str | None, as_json: bool) -> None:
    """Forget the token of a server. Default: this project's."""
    from sidecar.service import remote_setup

    url = remote_setup.logout(Home(), url or named_url or remote_setup.default_url(open_project()))
    emit({"url": url}, as_json, lambda _: [one_line(f"Forgot the token for {url}.")])


@command.command()
@url_argument
@url_option
@click.option("--workspace", default="", metavar="NAME", help="Its name on the server. Default: its name here.")
@json_option
def init(url: str | None, named_url: str | None, workspace: str, as_json: bool) -> None:
    """Point this project at a server. Default: the one in .decisions/config.toml."""
    from sidecar.service import remote_setup

    project = open_project()
    target = remote_setup.init(project, url or named_url or remote_setup.default_url(project), workspace)
    line = f"This project is {target.workspace} on {target.url}. `decide remote status` compares the two."
    emit(target, as_json, lambda _: [one_line(line)])


@command.command()
@project_option
@json_option
def disconnect(reference: str, as_json: bool) -> None:
    """Stop exchanging with the server. Both sides keep their records."""
    from sidecar.service import remote_setup

    target = remote_setup.disconnect(open_project(reference))
    emit(target, as_json, lambda _: [one_line(f"Disconnected from {target.url}.")])


@command.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path), default=".")
@url_argument
@url_option
@click.option("--dry-run", is_flag=True, help="Show what would happen, and write nothing.")
@json_option
def adopt(folder: Path, url: str | None, named_url: str | None, dry_run: bool, as_json: bool) -> None:
    """Point every project under a folder at a server, but for those aimed at another."""
    from sidecar.service import remote_setup

    def render(done: remote_setup.Adoptions) -> list[str]:
        rows = [(one.workspace, one.result, one.path, one.reason) for one in done.projects]
        return table(rows) or ["No project under that folder has decisions."]

    if not (url := url or named_url):
        raise click.UsageError("Give the server's URL.")
    done = remote_setup.adopt(Sidecar.here(), folder, url, dry_run=dry_run)
    emit(done, as_json, render)
    if any(one.result == "failed" for one in done.projects):
        raise SystemExit(1)


@command.command()
@project_option
@json_option
def status(reference: str, as_json: bool) -> None:
    """Compare every record with the server's. Say which side is ahead and whether a background job failed."""
    from sidecar.present import sync_report
    from sidecar.service import remote

    def render(found: remote.Comparison) -> Iterator[str]:
        sides = {"local": found.local, "remote": found.remote}
        rows = [(n, s.nodes, s.edges, s.themes, s.documents, s.ahead, " ".join(s.ids)) for n, s in sides.items()]
        yield one_line(f"{found.workspace} on {found.url}")
        yield from table(rows, ("", "NODES", "EDGES", "THEMES", "DOCUMENTS", "AHEAD", ""))
        yield one_line(ADVICE[found.state].format(sync_report.some(found.files)))
        yield from [faint(found.notice)] if found.notice else []
        yield from _losses(found)
        for one in found.background:
            yield one_line(f"The last background {one.job} failed. {one.failure}")
            yield faint(f"  Its log is {one.log}")

    emit(remote.status(open_project(reference)), as_json, render)


def _losses(found: "Comparison | Exchanged") -> list[str]:
    from sidecar.present import sync_report

    return [*map(one_line, [*(f"Refused {why}" for why in found.refused), *sync_report.overruled(found.overruled)])]


def _report(verb: str, done: "Exchanged", as_json: bool) -> None:
    counts = ", ".join(f"{size} {name}" for name, size in (("added", done.added), ("updated", done.updated)) if size)
    emit(done, as_json, lambda _: [one_line(f"{verb} {done.url}: {counts or 'nothing new'}."), *_losses(done)])
    if done.refused:
        raise SystemExit(1)


@command.command()
@click.option("--all", "everything", is_flag=True, help="Send every record, even those that were sent before.")
@project_option
@json_option
def push(everything: bool, reference: str, as_json: bool) -> None:
    """Pull, then send what the server lacks: earlier history, offline writes and the default branch's files."""
    from sidecar.service import remote

    _report("Pushed to", remote.push(open_project(reference), everything=everything), as_json)


@command.command()
@project_option
@json_option
def pull(reference: str, as_json: bool) -> None:
    """Merge the server's changes into this machine's copy."""
    from sidecar.service import remote

    _report("Pulled from", remote.pull(open_project(reference)), as_json)


def _quoted(frame: Json) -> list[str]:
    if frame["table"] == "decision_edges":
        name, what = frame["from_id"], f"{frame['edge_type']} → {frame['to_id']}"
    else:
        name, what = frame["id"], f'{frame.get("node_type", "")} "{frame["title"]}"'
    verb = {"INSERT": "added", "UPDATE": "updated", "DELETE": "deleted"}[frame["op"]]
    where = " on ".join(filter(None, (frame["author"], frame["branch"])))
    return [f"{faint(frame['at'][11:19])} {handle(name)} {verb} {one_line(what)} {faint(one_line(f'({where})'))}"]


@command.command()
@click.option("--since", default="", metavar="SEQ", help="Begin after this frame. 0 is the whole history.")
@project_option
@json_option
def watch(since: str, reference: str, as_json: bool) -> None:
    """Print a line for each write on the server. It reconnects, and misses nothing."""
    from sidecar.service import remote

    with suppress(KeyboardInterrupt):
        for frame in remote.watch(open_project(reference), since, note):
            emit(frame, as_json, _quoted)
