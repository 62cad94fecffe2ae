"""Where code breaks decisions. The editor, the hook, MCP and `decide lint` all ask here."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from typing import TypeAlias

from msgspec import field

from sidecar.checks import reading
from sidecar.checks.blame import brought_in
from sidecar.checks.rulebook import Rulebook, Violation
from sidecar.checks.scan import Scan
from sidecar.checks.source import Source, source_of
from sidecar.disk.files import Signature
from sidecar.model.errors import InvalidError, NotFoundError, UnavailableError
from sidecar.model.records import Check, Node, Value
from sidecar.model.results import Finding
from sidecar.relevance import sources
from sidecar.relevance.rules import Rules, findings
from sidecar.repo import changes, history
from sidecar.repo.checkout import Checkout
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

_Change: TypeAlias = tuple[Source | None, Source | None]
_TRIAL_SECONDS = 2.0
_TRIAL_PLACES = 3


class Report(Value, frozen=True):
    findings: tuple[Finding, ...]
    notices: tuple[str, ...] = ()
    files: int = 0
    """How many were checked."""
    titles: dict[str, str] = field(default_factory=dict)
    """Of the decisions that the findings name, by id."""

    @property
    def fails(self) -> bool:
        return any(finding.blocks for finding in self.findings)


class Tally(Value, frozen=True):
    """How often a check fires today."""

    node: Node
    check: Check
    fires: int
    places: tuple[str, ...]
    """The first few, as `path:line`."""
    partial: bool
    """Time ran out before every file was checked."""

    @property
    def files(self) -> tuple[str, ...]:
        return self.check.files or self.node.files


def is_ignored(project: Project, path: str) -> bool:
    """Whether git leaves out a file, such as build output. The file need not exist yet. It starts a process."""
    asked = ("--no-literal-pathspecs", "check-ignore", "--", f"./{path}")
    with suppress(UnavailableError):
        return bool(project.checkout and project.checkout.run(*asked, ok=(0, 1, 128)))
    return False


def check_text(snapshot: Snapshot, path: str, text: str) -> list[Finding]:
    """Findings for one file's (perhaps unsaved) text. `path` is from the root. Hot: the editor and the hook."""
    rules = Rules(snapshot)
    book = rules.book(path)
    if not book.covers(path) or reading.is_too_large(text):
        return rules.problems(path)
    source = source_of(path, text)
    return rules.problems(path) + findings(book.violations(source) + _thawed(snapshot.project, book, path, source))


def introduced(snapshot: Snapshot, path: str, before: str | None, after: str | None) -> list[Finding]:
    """Only the findings that going from `before` to `after` brings in. None: the file doesn't exist.

    Any edit of a frozen file is one, unless it puts back what HEAD has.
    """
    book = Rules(snapshot).book(path)
    if before == after or not book.covers(path) or not (change := _change(path, before, path, after)):
        return []
    if not snapshot.project.checkout:
        return findings(_blamed(book, [change]))
    old, new = change
    untouched = old and new and not book.changes(old, new)
    return findings(brought_in(book, [change]) + ([] if untouched else _thawed(snapshot.project, book, path, new)))


def introduced_across(snapshot: Snapshot, edits: Iterable[tuple[str, str | None, str, str | None]]) -> list[Finding]:
    """The findings that edits of several files bring in, each as (old path, old text, new path, new text).

    Code that moves between them is not blamed. `frozen` compares with the old text, and git is not asked.
    """
    rules = Rules(snapshot)
    by_book: dict[Rulebook, list[_Change]] = {}
    for edit in edits:
        book = rules.book(edit[2] or edit[0])
        if (book.covers(edit[0]) or book.covers(edit[2])) and (change := _change(*edit)):
            by_book.setdefault(book, []).append(change)
    return findings(violation for book, some in by_book.items() for violation in _blamed(book, some))


def _change(old_path: str, before: str | None, path: str, after: str | None) -> _Change | None:
    if any(reading.is_too_large(text or "") for text in (before, after)):
        return None
    return None if before is None else source_of(old_path, before), None if after is None else source_of(path, after)


def _blamed(book: Rulebook, edits: Iterable[_Change]) -> list[Violation]:
    frozen: list[Violation] = []

    def watched() -> Iterator[_Change]:  # one pass, so that only one file's text is held at a time
        for old, new in edits:
            frozen.extend(book.changes(old, new) if old else ())
            yield old, new

    return brought_in(book, watched()) + frozen


def _thawed(project: Project, book: Rulebook, path: str, source: Source | None) -> list[Violation]:
    """What `frozen` says of a text, against HEAD."""
    if not project.checkout or not book.covers(path, "frozen"):
        return []
    old = _committed(project.checkout, history.head_state(project.checkout), path)
    return book.changes(old, source) if old else []


@lru_cache(maxsize=64)
def _committed(checkout: Checkout, _head: tuple[Signature, ...], path: str) -> Source | None:
    return Scan().source(path, next(changes.blobs(checkout, [f"HEAD:{path}"])))


def lint(snapshot: Snapshot, paths: Sequence[str] = (), diff: str = "", staged: bool = False) -> Report:
    """Check some files and folders (from the root, or absolute), or all.

    With `diff` or `staged`, only what the change introduces is reported. Broken decision files always are.
    """
    rules, scan = Rules(snapshot), Scan()
    under = [snapshot.project.relative(path) for path in paths or ["."]]
    if diff or staged:
        _scan_change(scan, rules, under, diff, staged)
    else:
        _scan_tree(scan, rules, under)
    if not rules.nodes:
        scan.notices.append("No decision in force has a check. `decide edit ID --forbid-import MODULE` adds one.")
    found = (*rules.problems(), *findings(scan.violations))
    titles = {name: node.title for name in {one.id for one in found} for node in snapshot.named(name)}
    return Report(found, tuple(dict.fromkeys(scan.notices)), scan.files, titles)


def _require(project: Project, paths: list[str]) -> None:
    """A misspelt path must not pass as a clean one."""
    for path in paths:
        if not sources.exists(project, path) and not (project.checkout and project.checkout.files(path)):
            raise NotFoundError(f"There is no file or folder {path}.")


def _is_under(path: str, top: str) -> bool:
    return top == "." or f"{path}/".startswith(f"{top}/")


def _scan_tree(scan: Scan, rules: Rules, under: list[str], deadline: float = 0) -> bool:
    """Whether every file was reached before the deadline, if there is one."""
    checkout, root = rules.project.checkout, rules.project.root
    assert root
    _require(rules.project, under)
    if not rules.nodes:
        return True
    tree = reading.Tree(root)
    folders = [path for path in under if os.path.isdir(root / path)]
    named = [path for path in under if path not in folders]
    if checkout:
        paths: Iterable[str] = dict.fromkeys([*named, *(checkout.files(*folders) if folders else ())])
    else:
        paths = _distinct(named, *(reading.walk(root, folder) for folder in folders))
    if checkout and not deadline:
        scan.check_in_parallel(rules.book(), tree, list(paths))
    else:
        scan.check(rules.book, tree, takewhile(lambda _: not deadline or time.monotonic() < deadline, paths))
    complete = not deadline or time.monotonic() < deadline
    if checkout and any(rule.check.kind == "frozen" for rule in rules.book().rules):
        book = rules.book()
        touched = changes.changed(checkout, changes.fork_point(checkout, "HEAD")[0], *under)
        frozen = [change for change in touched if change.old and book.covers(change.old, "frozen")]
        for old, new in _sources(scan, checkout, frozen):
            scan.violations += book.changes(old, new) if old else ()
    return complete


def _distinct(*groups: Iterable[str]) -> Iterator[str]:
    seen = set()
    for path in (path for group in groups for path in group):
        if path not in seen:
            seen.add(path)
            yield path


def _scan_change(scan: Scan, rules: Rules, under: list[str], diff: str, staged: bool) -> None:
    if not (checkout := rules.project.checkout):
        raise InvalidError("--diff and --staged need a git repository.")
    base, is_fork = changes.fork_point(checkout, diff or "HEAD")
    if not is_fork:
        scan.notices.append(f"HEAD shares no history with {diff} here (a shallow clone?), so its tip is the baseline.")
    book = rules.book()
    touched = changes.changed(checkout, base, staged=staged) if rules.nodes else []
    if touched and not diff and changes.is_merging(checkout):  # what the other branch brings is not this commit's doing
        ours = {change.new or change.old for change in changes.changed(checkout, "MERGE_HEAD", staged=True)}
        touched = [change for change in touched if (change.new or change.old) in ours]
    if rules.nodes:  # a path that the change deletes is known too
        _require(rules.project, [top for top in under if not any(_is_under(one.old, top) for one in touched)])
    touched = [one for one in touched if any(path and book.covers(path) for path in (one.old, one.new))]

    def wanted(path: str) -> bool:
        return any(_is_under(path, top) for top in under)

    # Files outside `under` are read too, since code may have moved from them.
    scan.violations += [one for one in _blamed(book, _sources(scan, checkout, touched)) if wanted(one.path)]
    scan.files = sum(wanted(change.new or change.old) for change in touched)


def _sources(scan: Scan, checkout: Checkout, touched: list[changes.FileChange]) -> Iterator[_Change]:
    """Each file before and after. One with a side that can't be read is left out, not taken as new or deleted."""
    tree = reading.Tree(checkout.root)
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


def trial(snapshot: Snapshot, node: Node) -> list[Tally]:
    """The `tally` of a decision that has just been written. A write waits only so long for it."""
    return tally(snapshot, [node], _TRIAL_SECONDS)


def tally(snapshot: Snapshot, nodes: Sequence[Node] | None = None, seconds: float = 0) -> list[Tally]:
    """How often each check of some decisions, by default all in force, fires today."""
    rules, scan = Rules(snapshot, nodes), Scan()
    complete = not snapshot.project.root or _scan_tree(scan, rules, ["."], seconds and time.monotonic() + seconds)
    places: dict[object, list[str]] = {}
    for one in sorted(scan.violations, key=lambda one: (one.path, one.start)):
        path = one.path.encode(errors="replace").decode()
        places.setdefault((one.rule.node.change_id, one.rule.check), []).append(f"{path}:{one.start[0]}")
    return [
        Tally(node, check, len(found), tuple(found[:_TRIAL_PLACES]), not complete)
        for node in rules.nodes
        for check in node.checks
        for found in [places.get((node.change_id, check), [])]
    ]


def dead_checks(snapshot: Snapshot) -> list[str]:
    """A sentence for each of the project's own checks that can't run, or that covers no file."""
    rules = Rules(snapshot)
    dead = [finding.message for finding in rules.problems() if finding.id != "decision-file"]
    paths = snapshot.project.checkout.files() if snapshot.project.checkout and rules.nodes else []
    for rule in rules.book().rules if paths else ():
        alone = Rulebook([rule])
        if not rule.node.is_global and not rule.check.derived and not any(map(alone.covers, paths)):
            name = " ".join(filter(None, [rule.check.kind, "check", rule.check.match and f"`{rule.check.match}`"]))
            dead.append(f"The {name} of {rule.node.id} covers no file. Look at its files and language.")
    return dead
