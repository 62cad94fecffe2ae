"""Running the checks over a project's code."""

from collections.abc import Sequence

from sidecar.relevance import lint, tallies
from sidecar.relevance.lint import Report as Report
from sidecar.relevance.tallies import Tally as Tally
from sidecar.workspace.project import Project


def run(project: Project, paths: Sequence[str] = (), diff: str = "", *, staged: bool = False) -> Report:
    return lint.lint(project.snapshot(), paths, diff, staged)


def tally(project: Project, references: Sequence[str] | None = None) -> list[Tally]:
    """How often each check of some decisions, by default all in force, fires today."""
    snapshot = project.snapshot()
    return tallies.tally(snapshot, None if references is None else list(map(snapshot.get, references)))
