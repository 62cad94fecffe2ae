"""Running the rules over a working tree, or over what a change brings in."""

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile

from sidecar.checks import reading
from sidecar.checks.blame import Change, blamed
from sidecar.checks.past_tree import at_commit
from sidecar.checks.reading import Tree
from sidecar.checks.rule import ACROSS_FILES, Violation
from sidecar.checks.scan import Scan
from sidecar.checks.source import Source
from sidecar.model.errors import NotFoundError
from sidecar.relevance import sources
from sidecar.relevance.diff import Diff
from sidecar.relevance.rules import Rules
from sidecar.repo import changes
from sidecar.repo.changes import FileChange
from sidecar.repo.checkout import Checkout
from sidecar.workspace.project import Project


def _require(project: Project, paths: list[str]) -> None:
    """A misspelt path must not pass as a clean one."""
    for path in paths:
        if not sources.exists(project, path) and not (project.checkout and project.checkout.files(path)):
            raise NotFoundError(f"There is no file or folder {path}.")


def is_under(path: str, tops: Iterable[str]) -> bool:
    return any(top in (".", path) or path.startswith(f"{top}/") for top in tops)


def of_tree(rules: Rules, tree: Tree, under: list[str], deadline: float = 0) -> Scan:
    """`frozen` and `cochange` compare with HEAD. A scan that meets its deadline is marked partial."""
    scan, checkout = Scan(), rules.project.checkout
    _require(rules.project, under)
    if not rules.nodes:
        return scan
    paths = tree.paths() if under == ["."] and checkout else _listed(rules.project, tree, under)
    if checkout and not deadline:
        scan.check_in_parallel(rules.book(), tree, list(paths))
    else:
        scan.check(rules.book, tree, takewhile(lambda _: not deadline or time.monotonic() < deadline, paths))
    scan.partial = bool(deadline) and time.monotonic() >= deadline
    scan.add(one for one in across_files(rules, tree) if is_under(one.path, under))
    if checkout and "frozen" in rules.kinds:
        book = rules.book()
        touched = changes.changed(checkout, changes.fork_point(checkout, "HEAD")[0], *under)
        frozen = changes.really_changed(
            checkout, [one for one in touched if one.old and book.covers(one.old, "frozen")]
        )
        for old, new in _sources(scan, checkout, frozen):
            scan.add(book.judged_change(old, new) if old else ())
    if moved := [one for one in scan.excused if one.has_moved]:
        from sidecar.checks.copies import claimed_once, rivals

        outside = [path for path in tree.paths() if not is_under(path, under)] if checkout else []
        excused, scan.excused = scan.excused, []
        scan.add(claimed_once(excused, rivals(rules.book(), tree, moved, outside)))
    return scan


def _listed(project: Project, tree: Tree, under: list[str]) -> Iterator[str]:
    root = project.root
    assert root
    folders = [path for path in under if os.path.isdir(root / path)]
    groups: list[Iterable[str]] = [[path for path in under if path not in folders]]
    if not project.checkout:
        groups += [reading.walk(root, one) for one in folders]
    elif folders:
        groups.append(path for path in tree.paths() if is_under(path, folders))
    seen = set()
    for path in (path for group in groups for path in group):
        if path not in seen:
            seen.add(path)
            yield path


def across_files(rules: Rules, tree: Tree) -> list[Violation]:
    """What `companion` and `cochange` say of a whole working tree."""
    found = _missing_companions(rules, tree) if "companion" in rules.kinds else []
    if (checkout := rules.project.checkout) and "cochange" in rules.kinds:
        found += lone_since_head(rules, checkout, tree)[1]
    return found


def _missing_companions(rules: Rules, tree: Tree) -> list[Violation]:
    from sidecar.checks.across import missing_companions

    by_book = defaultdict(list)
    for path in tree.paths():
        by_book[rules.book(path)].append(path)
    return [one for book, paths in by_book.items() for one in missing_companions(book, tree, paths)]


def lone_since_head(rules: Rules, checkout: Checkout, tree: Tree | None = None) -> tuple[set[str], list[Violation]]:
    """The files that differ from HEAD, and what `cochange` says of them."""
    from sidecar.checks.across import lone_changes

    head = changes.fork_point(checkout, "HEAD")[0]
    touched = changes.really_changed(checkout, changes.changed(checkout, head))
    pairs = [(one.old, one.new) for one in touched]
    found = lone_changes(rules.book(), at_commit(checkout, head), tree or rules.tree(), pairs)
    return {one.new or one.old for one in touched}, found


def of_change(rules: Rules, under: list[str], diff: Diff) -> Scan:
    scan, book, checkout = Scan(), rules.book(), diff.checkout
    if not diff.is_fork:
        scan.notices.append(
            f"HEAD shares no history with {diff.revision} here (a shallow clone?), so its tip is compared."
        )
    if not rules.nodes:
        return scan
    touched = diff.files
    if rules.kinds & {"frozen", "cochange"}:
        touched = changes.really_changed(checkout, touched)
    pairs = [(one.old, one.new) for one in touched]
    theirs: set[str] = set()
    if touched and diff.is_of_a_merge:
        ours = {change.new or change.old for change in changes.changed(checkout, "MERGE_HEAD", staged=True)}
        theirs = {change.new or change.old for change in touched} - ours
        touched = [change for change in touched if (change.new or change.old) in ours]
    # A path that the change deletes is known too.
    _require(rules.project, [top for top in under if not any(is_under(one.old, [top]) for one in touched)])
    touched = [one for one in touched if any(path and book.covers(path) for path in (one.old, one.new))]
    before, after = diff.before, diff.after

    # Files outside `under` are read too, since code may have moved from them.
    found = blamed(book, _sources(scan, checkout, touched), before, after)
    if rules.kinds.intersection(ACROSS_FILES):
        from sidecar.checks.across import across_change

        found += [one for one in across_change(book, before, after, pairs) if not one.excuse and one.path not in theirs]
    scan.add(one for one in found if is_under(one.path, under))
    scan.files = sum(is_under(change.new or change.old, under) for change in touched)
    scan.notices += after.unchecked.values()
    return scan


def _sources(scan: Scan, checkout: Checkout, touched: list[FileChange]) -> Iterator[Change]:
    """Each file before and after. One with a side that can't be read is left out, not taken as new or deleted."""
    tree = Tree(checkout.root)
    contents = changes.blobs(checkout, (blob for one in touched for blob in (one.old_blob, one.new_blob) if blob))

    def side(path: str, blob: str) -> Source | None:
        if not blob:
            return scan.read(tree, path) if path else None
        if (data := next(contents)) is None:
            scan.skip_large(path)
        return scan.source(path, data)

    for change in touched:
        old, new = side(change.old, change.old_blob), side(change.new, change.new_blob)
        if (old or not change.old) and (new or not change.new):
            yield old, new
        elif change.new and not change.old and (change.new_blob or tree.is_file(change.new)):
            yield None, Source(change.new, "\0")  # as for a binary file, its path is still judged
