"""Running the checks over a project's code."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import asdict, replace

from sidecar.checks.reading import Tree
from sidecar.model.weakening import Weakening
from sidecar.relevance import lint, tallies, waivers
from sidecar.relevance.diff import Diff
from sidecar.relevance.lint import NO_CHECKS as NO_CHECKS
from sidecar.relevance.rules import Rules
from sidecar.relevance.scans import is_under
from sidecar.relevance.tallies import Tally as Tally
from sidecar.workspace.project import Project


class Report(lint.Report, frozen=True):
    weakened: tuple[Weakening, ...] | None = None
    """None unless it is a report on a change."""
    fixed: int = 0


def run(
    project: Project, paths: Sequence[str] = (), diff: str = "", *, staged: bool = False, fix: bool = False
) -> Report:
    """With `fix`, the report is of what is left. What was weakened is reported whatever the paths."""
    checkout = project.checkout
    untracked = checkout.untracked() if checkout else []
    rules = Rules(project.whole_snapshot(untracked))

    def checked() -> tuple[Report, Diff | None]:
        change = Diff(project, diff, staged=staged) if diff or staged else None
        tree = Tree(project.root, partial(checkout.files_with, untracked) if checkout else None)
        report = _findings(rules, tree, paths, change)
        if untracked and not change:
            report = replace(report, notices=(*report.notices, *tallies.left_behind(rules, tree)))
        return report, change

    report, change = checked()
    if fix:
        from sidecar.service import fixing

        fixed, notices = fixing.apply(rules.snapshot, report.findings)
        if fixed:
            report, change = checked()
        report = replace(report, fixed=fixed, notices=(*report.notices, *notices))
    if not change:
        return report
    from sidecar.relevance import weakening

    return replace(report, weakened=tuple(weakening.in_diff(rules.snapshot, change)))


def _findings(rules: Rules, tree: Tree, paths: Sequence[str], diff: Diff | None) -> Report:
    """With the stale waivers. Of a change, those in the files that it touches."""
    under = [rules.project.relative(path) for path in paths or ["."]]
    report = Report(**asdict(lint.report(rules, tree, paths, diff)))
    if diff:
        tree, files = diff.after, [one.new for one in diff.files if one.new and is_under(one.new, under)]
    else:
        files = waivers.marked_files(tree, under, stale=True, unmarked=report.unmarked)
    stale = (one for path in files for one in waivers.stale(rules, tree, path, tree.text(path) or ""))
    return replace(report, findings=(*report.findings, *stale))


def tally(project: Project, references: Sequence[str] | None = None) -> list[Tally]:
    """How often each check of some decisions, by default all in force, fires today."""
    snapshot = project.snapshot()
    return tallies.tally(snapshot, None if references is None else list(map(snapshot.get, references)))
