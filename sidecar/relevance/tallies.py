"""What each check covers and finds today, by which its author can tell that it works."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sidecar.checks import coverage, globs
from sidecar.checks.reading import Tree
from sidecar.checks.rule import BOUNDARY_KINDS, Rule, Violation
from sidecar.model.records import Check, Node, Value
from sidecar.model.results import Finding
from sidecar.model.wording import shorten, storable
from sidecar.relevance import scans
from sidecar.relevance.findings import findings
from sidecar.relevance.rules import Rules
from sidecar.workspace.snapshot import Snapshot

_TRIAL_SECONDS = 2.0
_SAMPLES = 3


class Tally(Value, frozen=True):
    node: Node
    check: Check
    fires: int
    findings: tuple[Finding, ...]
    """The first few."""
    partial: bool
    """Time ran out before every file was checked."""
    covers: int
    folders: dict[str, int]
    """Where the files that it covers are."""
    baselined: int
    waived: int
    unmatched: tuple[str, ...]
    """Its globs of files to be imported that name none."""

    @property
    def files(self) -> tuple[str, ...]:
        return self.check.files or self.node.files

    @property
    def is_idle(self) -> bool:
        """It covers no file, and so can't fire."""
        return not (self.covers or self.partial or self.check.bans_files)

    @property
    def places(self) -> tuple[str, ...]:
        return tuple(f"{one.path}:{one.line}" for one in self.findings)


def trial(snapshot: Snapshot, node: Node) -> list[Tally]:
    """The `tally` of a decision that has just been written. A write waits only so long for it."""
    return tally(snapshot, [node], _TRIAL_SECONDS)


def tally(
    snapshot: Snapshot,
    nodes: Sequence[Node] | None = None,
    seconds: float = 0,
    samples: int = _SAMPLES,
    tree: Tree | None = None,
) -> list[Tally]:
    """For each check of some decisions, saved or not. By default, of all that are in force."""
    rules = Rules(snapshot, nodes)
    tree, deadline = tree or rules.tree(), seconds and time.monotonic() + seconds
    scan = scans.of_tree(rules, tree, ["."], deadline) if snapshot.project.root else None
    found: dict[tuple[str, Check, str], list[Violation]] = defaultdict(list)
    every = [*scan.violations, *scan.excused] if scan else []
    once = {(one.rule.node.change_id, one.rule.check, one.path, one.start, one.end, one.detail): one for one in every}
    for one in sorted(once.values(), key=lambda one: (one.path, one.start)):  # a file may give one check twice
        found[one.rule.node.change_id, one.rule.check, one.excuse].append(one)
    partial = bool(scan and scan.partial)
    covered = _covered(rules, tree) if rules.nodes and (rules.project.checkout or not partial) else {}
    return [
        Tally(
            node,
            check,
            fires=len(open_ := found[node.change_id, check, ""]),
            findings=tuple(findings(open_[:samples])),
            partial=partial,
            covers=len(files := covered.get((node.change_id, check), [])),
            folders=coverage.folders(map(storable, files)),
            baselined=len(found[node.change_id, check, "baselined"]),
            waived=len(found[node.change_id, check, "waived"]),
            unmatched=tuple(_unmatched(check, tree)) if scan else (),
        )
        for node in rules.nodes
        for check in dict.fromkeys(node.checks)
    ]


def _covered(rules: Rules, tree: Tree) -> dict[tuple[str, Check], list[str]]:
    by_book = defaultdict(list)
    found: dict[tuple[str, Check], list[str]] = defaultdict(list)
    for path in filter(tree.is_file, tree.paths()):
        by_book[rules.book(path)].append(path)
    for book, paths in by_book.items():
        for rule, files in zip(book.rules, coverage.covered(book, tree, paths), strict=True):
            found[rule.node.change_id, rule.check] += files
    return {key: list(dict.fromkeys(files)) for key, files in found.items()}


def _unmatched(check: Check, tree: Tree) -> list[str]:
    if check.kind not in BOUNDARY_KINDS:
        return []
    from sidecar.checks.boundaries import unmatched

    return unmatched(check, tree.paths())


def idle_checks(rules: Rules, tree: Tree) -> Iterator[str]:
    """A sentence for each of the project's own written checks that can't fire here."""
    return (sentence for _, sentence in idle_rules(rules, tree))


def idle_rules(rules: Rules, tree: Tree) -> Iterator[tuple[Rule, str]]:
    book = rules.book()
    if rules.project.checkout:
        idle = {id(rule) for rule in coverage.idle(book, tree, tree.paths())}
    else:
        covered = _covered(rules, tree)
        idle = {id(rule) for rule in book.rules if not covered.get((rule.node.change_id, rule.check))}
    is_shallow = rules.project.checkout and rules.project.checkout.is_shallow
    hint = " If its files were renamed, this shallow clone can't follow them: fetch the history." if is_shallow else ""
    for rule in (rule for rule in book.rules if not rule.node.is_global and not rule.check.derived):
        if id(rule) in idle and not rule.check.bans_files:
            yield rule, f"{_named(rule)} covers no file{_scope(rule)}.{hint if rule.files else ''}"
        elif unmatched := _unmatched(rule.check, tree):
            names = shorten(", ".join(unmatched), 200)
            lack = "fewer than two folders" if rule.check.kind == "independent" else "no file"
            yield rule, f"{_named(rule)} can't fire for {names}, which matches {lack}. If that moved, edit the check."


def left_behind(rules: Rules, tree: Tree) -> Iterator[str]:
    """A sentence for each glob whose files are gone from the disk. It follows only the moves that git has seen."""
    named = [(rule, glob) for rule in rules.book().rules for glob in rule.globs if not glob.startswith("!")]
    if not (named and (checkout := rules.project.checkout)):
        return
    gone = checkout.paths("ls-files", "-z", "--deleted")
    for rule, glob in named:
        lost = next((path for path in gone if globs.matches((glob,), path)), "")
        if lost and not any(globs.matches((glob,), path) and tree.is_file(path) for path in tree.paths()):
            yield f"{_named(rule)} has lost {lost}. If that was moved, it is unchecked until you `git add` both names."


def _named(rule: Rule) -> str:
    match = rule.check.summary and f" `{shorten(rule.check.summary, 80)}`"
    return f"The {rule.check.kind} check{match} of {rule.node.id}"


def _scope(rule: Rule) -> str:
    parts = {"files": ", ".join(rule.files), "except": ", ".join(rule.exclude), "language": rule.check.language}
    given = "; ".join(f"{name}: {shorten(value, 200)}" for name, value in parts.items() if value)
    return given and f" ({given})"


def dead_checks(snapshot: Snapshot) -> list[str]:
    """A sentence for each of the project's own checks that can't run, or that covers no file."""
    rules = Rules(snapshot)
    broken = [finding.message for finding in rules.problems() if finding.id != "decision-file"]
    return broken + (list(idle_checks(rules, rules.tree())) if rules.project.checkout and rules.nodes else [])
