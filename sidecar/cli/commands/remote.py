import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click

from sidecar.cli.options import interactive, json_option, open_project, project_option
from sidecar.cli.output import emit, faint, handle, note, one_line, table
from sidecar.present.shapes import Json
from sidecar.service import Home, Sidecar

ADVICE = {
    "in sync": "In sync.",
    "local ahead": "Local is ahead. Run `decide remote push`.",
    "remote ahead": "The remote is ahead. Run `decide remote pull`.",
    "diverged": "Each side is ahead of the other. Run `decide remote push`, then `decide remote pull`.",
}
url_argument = click.argument("url", required=False)
url_option = click.option("--url", "named_url", metavar="URL", help="The same as the argument.")


@click.group("remote")
def command() -> None:
    """Share this project's decisions through a team server."""


def _with_notice(line: str, reply: Json) -> list[str]:
    return [one_line(line), *([faint(reply["notice"])] if "notice" in reply else [])]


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
    from sidecar.service import remote_status

    def render(reply: Json) -> Iterator[str]:
        columns = (*remote_status.KINDS, "ahead")
        rows = [
            (side, *(reply[side][name] for name in columns), " ".join(reply[side]["ids"]))
            for side in ("local", "remote")
        ]
        yield one_line(f"{reply['workspace']} on {reply['url']}")
        yield from table(rows, ("", *map(str.upper, columns), ""))
        yield from _with_notice(ADVICE[reply["state"]], reply)
        yield from _refusals(reply)
        for one in reply.get("background", ()):
            yield one_line(f"The last background {one['job']} failed. {one['failure']}")
            yield faint(f"  Its log is {one['log']}")

    emit(remote_status.status(open_project(reference)), as_json, render)


def _refusals(reply: Json) -> list[str]:
    return [one_line(f"Refused {reason}") for reason in reply.get("refused", ())]


def _report(verb: str, reply: Json, as_json: bool) -> None:
    def render(reply: Json) -> Iterator[str]:
        counts = ", ".join(f"{reply[name]} {name}" for name in ("added", "updated", "renumbered") if reply[name])
        yield one_line(f"{verb} {reply['url']}: {counts or 'nothing new'}.")
        yield from _refusals(reply)
        for place in reply.get("referencesUpdated", ()):
            yield one_line(f"Updated the id at {place}")
        for place in reply.get("referencesUnclear", ()):
            yield one_line(f"Check the id at {place}: two decisions have had it")

    emit(reply, as_json, render)
    if reply["refused"]:
        raise SystemExit(1)


@command.command()
@click.option("--all", "everything", is_flag=True, help="Send every record, even those that were sent before.")
@project_option
@json_option
def push(everything: bool, reference: str, as_json: bool) -> None:
    """Send what the server lacks: earlier history, offline writes and this checkout's decision files."""
    from sidecar.sharing import remote

    _report("Pushed to", remote.push(open_project(reference), everything=everything), as_json)


@command.command()
@project_option
@json_option
def pull(reference: str, as_json: bool) -> None:
    """Merge the server's changes into this machine's copy."""
    from sidecar.sharing import remote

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
    from sidecar.sharing import remote
    from sidecar.sharing.stream import frames

    link = remote.linked(open_project(reference))
    with remote.connect(Home(), link) as server, suppress(KeyboardInterrupt):
        for frame in frames(server, lambda reason: note(f"{reason} Trying again."), since):
            if frame:
                emit(frame, as_json, _quoted)
            else:
                note(f"Watching {link.workspace} on {link.url}")
