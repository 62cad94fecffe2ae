"""Where code breaks decisions. The editor, the hook, MCP and `decide lint` all ask here."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import starmap
from typing import TYPE_CHECKING

from msgspec import field

from sidecar.checks import reading
from sidecar.checks.blame import Change, blamed, brought_in
from sidecar.checks.reading import Tree
from sidecar.checks.rule import ACROSS_FILES, Entry, Violation
from sidecar.checks.rulebook import Rulebook
from sidecar.checks.source import Source, source_of
from sidecar.disk.files import Signature
from sidecar.formats.adr.names import MARKUPS
from sidecar.model.errors import UnavailableError
from sidecar.model.records import Value
from sidecar.model.results import Finding
from sidecar.relevance.findings import findings
from sidecar.relevance.rules import Rules, problem_finding
from sidecar.repo import history
from sidecar.repo.checkout import Checkout
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from sidecar.relevance.diff import Diff

NO_CHECKS = "No decision in force has a check. `decide edit ID --forbid-import MODULE` adds one."


class Report(Value, frozen=True):
    findings: tuple[Finding, ...]
    notices: tuple[str, ...] = ()
    files: int = 0
    """How many were checked."""
    titles: dict[str, str] = field(default_factory=dict)
    """Of the decisions that the findings name, by id."""
    excused: tuple[Finding, ...] = ()
    """Violations that are waived or baselined. A report on a change has none."""
    unmarked: frozenset[str] = frozenset()
    """Files that are known to hold no waiver."""

    @property
    def fails(self) -> bool:
        return any(finding.blocks for finding in self.findings)

    @property
    def baselined(self) -> int:
        return sum(one.excuse == "baselined" for one in self.excused)


def is_ignored(project: Project, path: str) -> bool:
    """Whether git leaves out a file, such as build output. The file need not exist yet. It starts a process."""
    with suppress(UnavailableError):
        return bool(project.checkout and project.checkout.ignored([path]))
    return False


def check_text(
    snapshot: Snapshot, path: str, text: str, *, baselined: bool = False, tree: Tree | None = None
) -> list[Finding]:
    """Findings for one file's (perhaps unsaved) text. `path` is from the root. Hot: the editor and the hook.

    With `baselined`, old violations come too, as `info`. Pass a `tree` to learn what went unchecked.
    """
    rules = Rules(snapshot)
    book = rules.book(path)
    if not book.covers(path) or reading.is_too_large(text):
        return rules.problems(path)
    source, shown = source_of(path, text), ("", "baselined" if baselined else "")
    tree = tree or rules.tree()
    found = [one for one in _less_copies(rules, book, tree, book.judged(source, tree)) if one.excuse in shown]
    return rules.problems(path) + findings(_unquoted(rules, path, text, found) + _thawed(rules, book, path, source))


def _less_copies(rules: Rules, book: Rulebook, tree: Tree, found: list[Violation]) -> list[Violation]:
    """One file's violations, with no excuse for those that `lint` takes for copies of baselined code."""
    if not (checkout := rules.project.checkout) or not (moved := [one for one in found if one.has_moved]):
        return found
    from sidecar.checks.copies import claimed_once, rivals

    # To read the whole repository at each keystroke is too slow, so that is done when a file first takes an entry.
    path, known = moved[0].path, _claimants(book, history.state(checkout))
    is_new = any(path not in known[one.entry] for one in moved)
    paths = set(tree.paths()) if is_new else {other for one in moved for other in known[one.entry]}
    others = rivals(book, tree, moved, paths - {path})
    for one in (*moved, *others):
        known[one.entry] |= {one.path}
    return claimed_once(found, others)


@lru_cache(maxsize=4)
def _claimants(_book: Rulebook, _git: tuple[Signature, ...]) -> dict[Entry | None, frozenset[str]]:
    """The files that have been seen to take each entry of the baseline."""
    return defaultdict(frozenset)


def unchecked(path: str, text: str, tree: Tree) -> list[Finding]:
    """What the checks of a text had to pass over, as notes. One about an imported name stands on that name."""
    source, found = source_of(path, text), []
    for cause, sentence in tree.unchecked.items():
        quoted = re.search(rf"""(?<=["'`]){re.escape(cause)}(?:(?<=/)|(?=[/?"'`]))""", source.text)
        start, end = map(source.position, quoted.span() if quoted else (0, 0))
        found.append(Finding("", path, *start, *end, "info", sentence, kind="problem", waivable=False))
    return found


def introduced(
    snapshot: Snapshot, path: str, before: str | None, after: str | None, tree: Tree | None = None
) -> list[Finding]:
    """Only the findings that going from `before` to `after` brings in. None: the file doesn't exist.

    Any edit of a frozen file is one, unless it puts back what HEAD has. Pass a `tree` to learn what went unchecked.
    """
    rules = Rules(snapshot)
    book, tree = rules.book(path), tree or rules.tree()
    if before == after or not book.covers(path) or not (change := _change(path, before, path, after)):
        return []
    old, new = change
    frozen = book.changes(old, new) if old else []
    if snapshot.project.checkout and (frozen or not (old and new)):
        frozen = _thawed(rules, book, path, new)
    return findings((_unquoted(rules, path, after, brought_in(book, [change], tree, tree)) if new else []) + frozen)


def introduced_across(snapshot: Snapshot, edits: Iterable[tuple[str, str | None, str, str | None]]) -> list[Finding]:
    """The findings that edits of several files bring in, each as (old path, old text, new path, new text).

    Code that moves between them is not blamed. `frozen` compares with the old text, and git is not asked.
    """
    rules, edits = Rules(snapshot), list(edits)
    by_book: dict[Rulebook, list[tuple[str, str | None, str, str | None]]] = {}
    for edit in edits:
        book = rules.book(edit[2] or edit[0])
        if book.covers(edit[0]) or book.covers(edit[2]):
            by_book.setdefault(book, []).append(edit)
    if not by_book:
        return []
    before = rules.tree_with({edit[2]: None for edit in edits} | {edit[0]: edit[1] for edit in edits})
    after = rules.tree_with({edit[0]: None for edit in edits} | {edit[2]: edit[3] for edit in edits})
    written = {path: text for _, _, path, text in edits if text is not None}
    found = (  # a parsed file is large, so each is made only when its turn comes
        one
        for book, some in by_book.items()
        for one in blamed(book, filter(None, starmap(_change, some)), before, after)
    )
    return findings(one for one in found if _unquoted(rules, one.path, written.get(one.path), [one]))


def judges_whole_changes(snapshot: Snapshot) -> bool:
    """Whether `across_files` could find anything, so that its texts are worth reading."""
    return not Rules(snapshot).kinds.isdisjoint(ACROSS_FILES)


def across_files(
    snapshot: Snapshot, before: Mapping[str, str | None], after: Mapping[str, str | None]
) -> list[Finding]:
    """What `companion` and `cochange` say of a finished piece of work, given every file that it touched.

    As in `lint`, a change that is not yet committed may have had its partner earlier.
    """
    from sidecar.checks import across
    from sidecar.relevance import scans

    rules = Rules(snapshot)
    touched = [
        (path * (before[path] is not None), path * (text is not None))
        for path, text in after.items()
        if text != before[path]
    ]
    found = across.across_change(rules.book(), rules.tree_with(before), rules.tree_with(after), touched)
    if (checkout := rules.project.checkout) and any(one.rule.check.kind == "cochange" for one in found):
        uncommitted, lone = scans.lone_since_head(rules, checkout)
        standing = {(id(one.rule), one.path) for one in lone}
        found = [
            one
            for one in found
            if one.rule.check.kind != "cochange" or one.path not in uncommitted or (id(one.rule), one.path) in standing
        ]
    return findings(one for one in found if not one.excuse)


def _change(old_path: str, before: str | None, path: str, after: str | None) -> Change | None:
    if any(reading.is_too_large(text or "") for text in (before, after)):
        return None
    return None if before is None else source_of(old_path, before), None if after is None else source_of(path, after)


def _unquoted(rules: Rules, path: str, text: str | None, found: list[Violation]) -> list[Violation]:
    """A text that will be a decision file once it is saved may already quote what it forbids."""
    project = rules.project
    if text is None or not (found and project.root and path.lower().endswith(tuple(MARKUPS))):
        return found
    from sidecar.workspace.files.discovery import Discovery

    if not Discovery(project.root, project.checkout).would_hold_record(path, source_of(path, text).text):
        return found
    return [one for one in found if one.rule.reaches_decision_file(path)]


def _thawed(rules: Rules, book: Rulebook, path: str, source: Source | None) -> list[Violation]:
    """What `frozen` says of a text, against HEAD."""
    if not (checkout := rules.project.checkout) or not book.covers(path, "frozen"):
        return []
    from sidecar.repo import changes

    old = _committed(checkout, history.head_state(checkout), path)
    found = book.changes(old, source) if old else []
    if found and source and _is_as_saved(rules.tree(), source):  # git's filters or an encoding may be all that differs
        blob = checkout.text("rev-parse", "--quiet", "--verify", f"HEAD:{path}", ok=(0, 1, 128))
        return found if changes.really_changed(checkout, [changes.FileChange(path, path, blob)]) else []
    return found


def _is_as_saved(tree: reading.Tree, source: Source) -> bool:
    """An editor reads a file that isn't UTF-8 in an encoding that we don't know, so then only ASCII is compared."""
    if (data := tree.read(source.path)) is None:
        return False
    saved = Source(source.path, data.decode(errors="replace").replace("\0", "")).text
    if "\ufffd" not in saved:
        return saved == source.text
    return re.sub(r"[^\0-\x7f]+", "", saved) == re.sub(r"[^\0-\x7f]+", "", source.text)


@lru_cache(maxsize=64)
def _committed(checkout: Checkout, _head: tuple[Signature, ...], path: str) -> Source | None:
    from sidecar.checks.scan import Scan
    from sidecar.repo import changes

    return Scan().source(path, next(changes.blobs(checkout, [f"HEAD:{path}"])))


def lint(snapshot: Snapshot, paths: Sequence[str] = (), diff: str = "", staged: bool = False) -> Report:
    """Check some files and folders (from the root, or absolute), or all.

    With `diff` or `staged`, only what the change introduces is reported. Broken decision files always are.
    """
    from sidecar.relevance.diff import Diff

    rules = Rules(snapshot)
    return report(rules, rules.tree(), paths, Diff(snapshot.project, diff, staged=staged) if diff or staged else None)


def report(rules: Rules, tree: Tree, paths: Sequence[str] = (), diff: "Diff | None" = None) -> Report:
    """`lint`, for a caller that has more to ask of the same rules, files and change."""
    from sidecar.checks.baseline import Baseline
    from sidecar.relevance import scans, tallies

    snapshot, under = rules.snapshot, [rules.project.relative(path) for path in paths or ["."]]
    scan = scans.of_change(rules, under, diff) if diff else scans.of_tree(rules, tree, under)
    if not (rules.nodes or snapshot.problems):  # a file that can't be read may well have one
        scan.notices.append(NO_CHECKS)
    elif under == ["."]:
        scan.notices += tallies.idle_checks(rules, tree)
    unreadable = (problem_finding("decision-file", one) for one in Baseline.of(tree).problems)
    found, excused = (*rules.problems(), *unreadable, *findings(scan.violations)), tuple(findings(scan.excused))
    titles = {name: node.title for name in {one.id for one in (*found, *excused)} for node in snapshot.named(name)}
    return Report(found, tuple(dict.fromkeys(scan.notices)), scan.files, titles, excused, frozenset(scan.unmarked))
