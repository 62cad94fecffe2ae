"""What a reviewer of a change should know first."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sidecar.formats.assembly import OVERLAYS
from sidecar.model.records import Check, Node, Value
from sidecar.model.results import Finding
from sidecar.model.weakening import Weakening
from sidecar.relevance import anchors, lint, surfaces, tallies, weakening
from sidecar.relevance.diff import Diff
from sidecar.relevance.rules import Rules
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot


class Page(Value, frozen=True):
    findings: Sequence[Finding]
    weakened: Sequence[Weakening]
    added: Sequence[Node]
    new_checks: Sequence[tuple[Node, Sequence[Check]]]
    """Older decisions, each with the checks that the change gives it."""
    unchecked: Sequence[tuple[Node, Sequence[str]]]
    """Decisions that no check enforces, each with the changed files that it governs."""
    notices: Sequence[str]
    """What couldn't be checked."""
    sources: dict[str, str]
    """By id, the file of each decision that is broken."""


def page(project: Project, revision: str = "", *, staged: bool = False) -> Page:
    snapshot = project.snapshot()
    rules, diff = Rules(snapshot), Diff(project, revision, staged=staged)
    report, paths = lint.report(rules, tree := rules.tree(), diff=diff), diff.paths
    assert project.files
    touched = {*paths}
    added = [node for node in snapshot.filed.values() if node.is_decision and node.path in touched]
    weakened, new_checks = weakening.in_diff(snapshot, diff), []
    if added or any(path.startswith(f"{OVERLAYS}/") for path in paths):
        earlier = project.files.at_commit(diff.base).nodes
        titles = {node.title for key, node in earlier.items() if key not in snapshot.filed}  # a moved ADR has a new key
        added = [node for node in added if node.key not in earlier and node.title not in titles]
        new_checks = _new_checks(snapshot, earlier, {one.id for one in weakened})
    broken = {one.id for one in report.findings}
    standing = tallies.idle_checks(rules, tree) if rules.nodes else report.notices  # true of every change
    return Page(
        [one for one in report.findings if one.blocks],
        weakened,
        added,
        new_checks,
        _unchecked(snapshot, paths, {node.key for node in added}),
        [notice for notice in report.notices if notice not in standing],
        {node.id: node.path for node in snapshot.filed.values() if node.id in broken},
    )


def _new_checks(
    snapshot: Snapshot, earlier: Mapping[str, Node], weakened: set[str]
) -> list[tuple[Node, Sequence[Check]]]:
    """An edited check counts as new, unless the page already shows its decision as weakened."""
    found: list[tuple[Node, Sequence[Check]]] = []
    for node in snapshot.filed.values():
        if old := earlier.get(node.key):
            shown = {(check.kind, check.summary) for check in old.checks if node.id in weakened}
            new = [c for c in node.checks if not (c.derived or c in old.checks or (c.kind, c.summary) in shown)]
            found += [(node, new)] if new else []
    return found


def _unchecked(snapshot: Snapshot, paths: list[str], known: set[str]) -> list[tuple[Node, Sequence[str]]]:
    """Those that govern the fewest files come first, as they are the most particular."""
    nodes, files = {}, defaultdict(list)
    for path in paths:
        for node in anchors.anchored(snapshot, path):
            if node.in_force and not (node.elsewhere or surfaces.enforced(node) or node.key in known):
                nodes[node.key] = node
                files[node.key].append(path)
    return [(nodes[key], files[key]) for key in sorted(nodes, key=lambda key: len(files[key]))]
