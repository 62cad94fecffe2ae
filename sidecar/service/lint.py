"""Running the checks over a project's code."""

from collections.abc import Sequence

from msgspec.structs import asdict, replace

from sidecar.checks.reading import Tree
from sidecar.model.results import Finding
from sidecar.model.weakening import Weakening
from sidecar.relevance import lint, tallies, waivers
from sidecar.relevance.rules import Rules
from sidecar.relevance.tallies import Tally as Tally
from sidecar.repo import changes
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot


class Report(lint.Report, frozen=True):
    weakened: tuple[Weakening, ...] | None = None
    """None unless it is a report on a change."""
    fixed: int = 0


def run(
    project: Project, paths: Sequence[str] = (), diff: str = "", *, staged: bool = False, fix: bool = False
) -> Report:
    """With `fix`, the report is of what is left. What was weakened is reported whatever the paths."""
    snapshot = project.whole_snapshot()
    report = _findings(snapshot, paths, diff, staged)
    if fix:
        from sidecar.service import fixing

        fixed, notices = fixing.apply(snapshot, report.findings)
        report = _findings(snapshot, paths, diff, staged) if fixed else report
        report = replace(report, fixed=fixed, notices=(*report.notices, *notices))
    if not (diff or staged):
        return report
    from sidecar.relevance import weakening

    return replace(report, weakened=tuple(weakening.since(snapshot, diff, staged=staged)))


def _findings(snapshot: Snapshot, paths: Sequence[str], diff: str, staged: bool) -> Report:
    rules = Rules(snapshot)
    report = Report(**asdict(lint.lint(snapshot, paths, diff, staged, tree=(tree := rules.tree()))))
    return replace(
        report, findings=(*report.findings, *_stale_waivers(rules, tree, paths, diff, staged, report.unmarked))
    )


def _stale_waivers(
    rules: Rules, tree: Tree, paths: Sequence[str], diff: str, staged: bool, unmarked: frozenset[str]
) -> list[Finding]:
    """Of a change, those in the files that it touches."""
    checkout, under = rules.project.checkout, [rules.project.relative(path) for path in paths]
    if checkout and (diff or staged):
        from sidecar.checks.past_tree import in_index

        touched = changes.changed(checkout, changes.fork_point(checkout, diff or "HEAD")[0], *under, staged=staged)
        tree, files = in_index(checkout) if staged else tree, [one.new for one in touched if one.new]
    else:
        files = waivers.marked_files(tree, under, stale=True, unmarked=unmarked)
    return [one for path in files for one in waivers.stale(rules, tree, path, tree.text(path) or "")]


def tally(project: Project, references: Sequence[str] | None = None) -> list[Tally]:
    """How often each check of some decisions, by default all in force, fires today."""
    snapshot = project.snapshot()
    return tallies.tally(snapshot, None if references is None else list(map(snapshot.get, references)))
