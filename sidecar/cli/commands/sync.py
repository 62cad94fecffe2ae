from collections.abc import Iterator

import click

from sidecar.cli.options import CALLER, json_option, open_project, project_option
from sidecar.cli.output import emit, faint, one_line, table
from sidecar.model.records import IN_FORCE
from sidecar.present.shapes import Json

_MOST_LISTED = 20


@click.command("sync")
@click.option("--all", "every_branch", is_flag=True, help="Also share what was recorded on other branches.")
@click.option("--check", is_flag=True, help="Write nothing. Exit 1 if a sync would change a file, or a file is broken.")
@click.option("--install-hook", is_flag=True, help="Also make git run `decide sync --check` before each commit.")
@project_option
@json_option
def command(every_branch: bool, check: bool, install_hook: bool, reference: str, as_json: bool) -> None:
    """Share decisions through .decisions/, and take in those of others.

    Each decision recorded on this branch becomes a Markdown file, and the rest of the graph goes in graph.json. After
    a merge, it also repairs conflict markers and renumbers a decision whose id someone else took first.
    """
    from sidecar.sharing import git_sync

    if check and install_hook:
        raise click.UsageError("--check writes nothing, so it can't go with --install-hook.")
    project = open_project(reference)
    hook = {"hook": str(git_sync.install_hook(project))} if install_hook else {}
    report = (git_sync.preview if check else git_sync.sync)(project, CALLER, every_branch=every_branch)
    emit(report.reply() | hook, as_json, _lines)
    if report.problems or (check and report.changes_files):
        raise SystemExit(1)


def _titled(node: Json) -> str:
    return str(node["title"]) if node["status"] in IN_FORCE else "[{status}] {title}".format_map(node)


def _lines(reply: Json) -> Iterator[str]:
    shared = reply["shared"]
    yield from table([(node["id"], _titled(node)) for node in shared[:_MOST_LISTED]])
    if len(shared) > _MOST_LISTED:
        yield f"… and {len(shared) - _MOST_LISTED:,} more"
    for name, fields in reply["overruled"].items():
        lost = f"both sides changed it, and the later edit overruled the other's {', '.join(fields)}"
        yield one_line(f"{name}: {lost}. `decide history {name}` has both.")
    yield from (one_line(f"{place}: now cites {', '.join(ids)}") for place, ids in reply["nowCites"].items())
    yield from (f"{one_line(place)}: may mean either decision, and was left alone" for place in reply["unclear"])
    yield from (one_line("{path}:{line}: {message}".format_map(problem)) for problem in reply["problems"])
    yield one_line(reply["summary"])
    if "hook" in reply:
        yield faint(f"The pre-commit hook is {reply['hook']}.")
