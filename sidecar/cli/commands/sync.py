import os
from collections.abc import Iterator

import click

from sidecar.cli.options import CALLER, json_option, open_project, project_option
from sidecar.cli.output import emit, faint, one_line, table
from sidecar.model.wording import shorten
from sidecar.present import sync_report
from sidecar.service import sync

_MOST_LISTED = 20


@click.command("sync")
@click.option("--all", "every_branch", is_flag=True, help="Also share what was recorded on other branches.")
@click.option("--check", is_flag=True, help="Write nothing. Exit 1 if a sync would change a file, or a file is broken.")
@click.option("--install-hook", is_flag=True, help="Also make git run `decide sync --check` before each commit.")
@project_option
@json_option
def command(every_branch: bool, check: bool, install_hook: bool, reference: str, as_json: bool) -> None:
    """Share decisions through .decisions/.

    Each decision that binds here and isn't private becomes a Markdown file, and the rest of the graph goes in
    graph.json. It also repairs conflict markers, and writes into a file any edit that was made where it was not.

    In a pre-commit hook, --check also fails on a change in .decisions/ that is not staged.
    """
    if check and install_hook:
        raise click.UsageError("--check writes nothing, so it can't go with --install-hook.")
    project = open_project(reference)
    hook = {"hook": str(sync.install_hook(project))} if install_hook else {}
    if check:
        is_committing = "GIT_INDEX_FILE" in os.environ  # git sets it for the hooks of a commit
        done = sync.preview(project, every_branch=every_branch, staged=is_committing)
    else:
        done = sync.sync(project, CALLER, every_branch=every_branch)
    emit(done, as_json, _lines, lambda _: sync_report.as_json(done) | hook)
    if hook and not as_json:
        click.echo(faint(f"The pre-commit hook is {hook['hook']}."))
    if done.problems or done.unstaged or (check and done.changes_files):
        raise SystemExit(1)


def _lines(done: sync.Synced) -> Iterator[str]:
    listed = done.shared[:_MOST_LISTED]
    yield from table([(n.id, ("" if n.in_force else f"[{n.status}] ") + shorten(n.title)) for n in listed])
    if len(done.shared) > _MOST_LISTED:
        yield f"… and {len(done.shared) - _MOST_LISTED:,} more"
    yield from map(one_line, sync_report.overruled(done.overruled))
    yield from (one_line(f"{problem.path}:{problem.line}: {problem.message}") for problem in done.problems)
    yield one_line(sync_report.summary(done))
