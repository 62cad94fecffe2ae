"""Recording today's violations, so that a rule can be adopted before the code obeys it."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sidecar.checks.baseline import Baseline
from sidecar.checks.reading import Tree
from sidecar.checks.rule import Entry, Violation
from sidecar.checks.scan import Scan
from sidecar.disk.files import inside, write_atomic
from sidecar.model import handles
from sidecar.model.errors import RefusedError
from sidecar.model.records import Node, Value
from sidecar.relevance import scans
from sidecar.relevance.rules import Rules
from sidecar.workspace.project import Project


class Outcome(Value, frozen=True):
    added: dict[str, int]
    removed: dict[str, int]
    """Numbers of violations, by decision."""
    total: int
    paths: tuple[str, ...]
    """The files to commit."""
    notices: tuple[str, ...]


def record(project: Project, references: Sequence[str] = ()) -> Outcome:
    """Add the violations that fail `lint` today: those of some decisions, or of all that can be shared."""
    old, fresh, scan = unrecorded(project, references)
    texts = old.additions(fresh)
    _write(project, texts)
    added = Counter(one.rule.node.id for one in fresh)
    return Outcome(dict(added), {}, len(old.entries) + len(fresh), tuple(texts), tuple(scan.notices))


def unrecorded(project: Project, references: Sequence[str]) -> tuple[Baseline, list[Violation], Scan]:
    """The baseline as it is, and what `record` would add to it."""
    named, tree, scan = _scanned(project, references)
    if idle := [node for node in named if not node.in_force or not node.checks]:
        raise RefusedError(f"{idle[0].id} has no check in force, so there is nothing to record.")
    fresh = [
        one
        for one in scan.violations
        if one.entry
        and one.rule.check.severity != "info"
        and (one.rule.node in named if named else not (one.rule.node.is_global or one.rule.node.private))
    ]
    return Baseline.of(tree), fresh, scan


def prune(project: Project, references: Sequence[str] = ()) -> Outcome:
    """Remove the entries that no violation needs any more. One that could not be checked stays."""
    named, tree, scan = _scanned(project, references)
    snapshot, old = project.snapshot(), Baseline.of(tree)
    needed = {one.entry.key for one in scan.excused if one.entry}
    is_sparse = project.checkout and project.checkout.is_sparse()
    absent = {path for path in tree.paths() if not tree.is_file(path)} if is_sparse else set()

    def is_fixed(entry: Entry) -> bool:
        holders = snapshot.named(entry.id)
        if entry.key in needed or entry.path in absent or (named and not any(one in named for one in holders)):
            return False
        is_unread = tree.is_file(entry.path) and tree.text(entry.path) is None
        return not is_unread and bool(holders or not snapshot.problems)  # its decision's file may just be broken

    fixed = list(filter(is_fixed, old.entries))
    texts = old.without(fixed)
    _write(project, texts)
    # One that this run empties stays for now, as another branch may be pruning it too.
    emptied = [path for path, text in old.files.items() if "{" not in text and not named]
    for path in emptied:
        inside(root_of(project), path).unlink()
    removed = Counter(entry.id for entry in fixed)
    return Outcome({}, dict(removed), len(old.entries) - len(fixed), (*texts, *emptied), tuple(scan.notices))


def _scanned(project: Project, references: Sequence[str]) -> tuple[list[Node], Tree, Scan]:
    root_of(project)
    snapshot = project.snapshot()
    named = list({node.change_id: node for node in map(snapshot.get, references)}.values())
    # Two decisions that took one id share its entries, so neither can be judged alone.
    namesakes = {one.change_id: one for node in named for one in (*snapshot.named(handles.short(node)), node)}
    rules = Rules(snapshot, [node for node in namesakes.values() if node.in_force] if named else None)
    tree = rules.tree()
    return named, tree, scans.of_tree(rules, tree, ["."])


def root_of(project: Project) -> Path:
    """Refuses a project that has no files."""
    if not project.root:
        raise RefusedError("A baseline is kept in a project's files, and this workspace has none here.")
    return project.root


def _write(project: Project, texts: dict[str, str]) -> None:
    for path, text in texts.items():
        write_atomic(inside(root_of(project), path), text.encode())
