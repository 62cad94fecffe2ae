"""What `decide` prints with no command."""

from collections.abc import Iterator, Sequence

from sidecar import connect
from sidecar.cli.output import emit, faint, handle, one_line, wrapped
from sidecar.present import summary_text
from sidecar.service import Project, summary

_INDENT = 12


def show(project: Project, *, as_json: bool = False) -> None:
    agents = connect.connected(project.checkout.root if project.checkout else None)
    found = summary.summarise(project)
    emit(found, as_json, lambda _: _lines(found, agents), lambda _: summary_text.as_json(found, agents))


def _lines(found: summary.Summary, agents: Sequence[str]) -> Iterator[str]:
    yield faint(f"{'Workspace':{_INDENT}}") + handle(found.workspace)
    for topic, line in summary_text.rows(found, agents).items():
        yield wrapped(one_line(line), _INDENT, faint(f"{topic:{_INDENT}}"))
    step = summary_text.next_step(found, agents)
    yield from ("", f"Next: {step}" if step else "Nothing needs doing.", faint("`decide --help` lists the commands."))
