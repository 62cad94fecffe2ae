"""Code that a change takes out of a check's reach. It counts only if it would break the check, had it stayed."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from itertools import filterfalse, islice

from msgspec.structs import replace

from sidecar.checks import globs, reading
from sidecar.checks.rule import WHOLE_FILE, Violation
from sidecar.checks.rulebook import Rulebook
from sidecar.checks.source import Source
from sidecar.model.limits import CHECKED_FILE_BYTES, MB
from sidecar.model.weakening import How, Weakening
from sidecar.relevance.weakening.sides import Change, weakening

_MOST_PAIRS = 40_000
_MOST_IN_A_FOLDER = 20
_MOST_LINES_LEFT = 20
_OUTPUT = ("{.?*,node_modules,*venv,env,build,dist,out,target,coverage,vendor,__pycache__}/",)


def is_output(path: str) -> bool:
    """Whether it is in a folder that people ignore because tools fill it."""
    return globs.matches(_OUTPUT, path)


def found(change: Change) -> Iterator[Weakening]:
    book, after = change.before.book, change.after
    gone = [old for old, new in change.paths if old and not new and book.covers(old)]
    for path in dict.fromkeys([*filter(after.tree.is_file, gone), *_newly_ignored(change)]):
        if book.covers(path) and (source := after.source(path)):
            passing = [one for one in book.violations(source, after.tree) if one.rule.check.kind != "path"]
            yield from _each(passing, "hidden", path, f"git now ignores {path}, so {{}} no longer checks it.")
    renamed = [(old, new) for old, new in change.paths if old and new and old != new and book.covers(old)]
    emptied = [old for old, new in change.paths if old and old == new and book.covers(old) and _is_emptied(change, old)]
    for old, new in (*renamed, *_paired(change, [*filterfalse(after.tree.is_file, gone), *emptied])):
        yield from _moved(change, old, new)
    yield from _under_moved_exceptions(change)
    for old, new in change.paths:
        if new and book.covers(new):
            yield from _unreadable(change, new)
            yield from _renamed_symbols(change, old, new)


def _each(passing: list[Violation], how: How, path: str, message: str) -> Iterator[Weakening]:
    """The last `{}` of the message is for a decision's id."""
    by_decision = defaultdict(list)
    for one in passing:
        by_decision[one.rule.node.key].append(one)
    for some in by_decision.values():
        node = some[0].rule.node
        yield weakening(node, how, path, node.id.join(message.rsplit("{}", 1)), some, some[0].start[0])


def _moved(change: Change, old: str, new: str) -> Iterator[Weakening]:
    book, tree = change.before.book, change.after.tree
    if source := change.after.source(new):
        reaching = {id(rule) for rule in book.covering(new, source=source)}
        there = _lines(change.before.tree.text(new))
        stayed = book.violations(Source(old, source.text), tree)
        stayed = [one for one in stayed if not there or _is_brought(one, source, there)]
        left = (
            replace(one, path=new) for one in stayed if id(one.rule) not in reaching and one.rule.check.kind != "path"
        )
        yield from _each(change.still_pass(left), "moved", new, f"{old} was moved to {new}, which {{}} doesn't cover.")


def _is_brought(violation: Violation, source: Source, earlier: set[str]) -> bool:
    """Whether it came with code that was moved into an older file."""
    return violation.rule.check.kind not in WHOLE_FILE and source.lines[violation.start[0] - 1].strip() not in earlier


def _is_emptied(change: Change, path: str) -> bool:
    """Whether a file has lost nearly all of its lines, as one does that is left to point at its code's new home."""
    if len(has := _lines(change.after.tree.text(path))) > _MOST_LINES_LEFT:
        return False
    had = _lines(change.before.tree.text(path))
    return 4 * len(had & has) < len(had)


def _paired(change: Change, gone: list[str]) -> Iterator[tuple[str, str]]:
    """Moves that git doesn't see, since the new file is untracked, was much edited, or was there before."""
    added = [new for old, new in change.paths if new and old in ("", new)] if gone else []
    by_name = {_stem(new): new for old, new in change.paths if not old}
    is_few = len(gone) * len(added) <= _MOST_PAIRS
    before, after = change.before.tree, change.after.tree
    lines = {path: _lines(after.text(path)) - _lines(before.text(path)) for path in added if is_few}
    for old in gone:
        had = _lines(change.before.tree.text(old))
        likest = max(lines, key=lambda path: len(had & lines[path]), default="")
        if likest and had and 2 * len(had & lines[likest]) >= len(had):
            yield old, likest
        elif not after.is_file(old) and (namesake := by_name.get(_stem(old))) and had & _lines(after.text(namesake)):
            yield old, namesake


def _under_moved_exceptions(change: Change) -> Iterator[Weakening]:
    """An `except` follows its files, and must not take in those that were already where they went."""
    before, after = change.before, change.after
    left = [old for old, new in change.paths if old and old != new]
    for rule in before.book.rules:
        followed = tuple(glob for glob in rule.exclude if glob not in rule.check.exclude)
        if not (followed and any(globs.matches(rule.check.exclude, old) for old in left)):
            continue
        was = Rulebook([replace(rule, exclude=rule.check.exclude)], baseline=before.baseline)
        heirs = [new for new in after.book.rules if new.check.summary == rule.check.summary]
        paths = (path for path in before.tree.paths() if globs.matches(followed, path) and was.covers(path))
        if lost := [path for path in paths if after.tree.is_file(path) and not any(new.covers(path) for new in heirs)]:
            sources = filter(None, map(after.source, lost))
            passing = (one for source in sources for one in was.violations(source, after.tree))
            message = f"An exception of {rule.node.id} followed its files to {followed[0]}, and now spares others."
            yield weakening(rule.node, "narrowed", lost[0], message, change.still_pass(passing))


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def _lines(text: str | None) -> set[str]:
    return {line.strip() for line in (text or "").splitlines()} - {""}


def _newly_ignored(change: Change) -> Iterator[str]:
    """Files that git never had, and that a new line of a `.gitignore` hides."""
    checkout = change.after.snapshot.project.checkout
    for old, new in change.paths:
        if not checkout or posixpath.basename(new) != ".gitignore":
            continue
        top, tree = new.removesuffix(".gitignore"), change.after.tree
        added = _lines(tree.text(new)) - _lines(old and change.before.tree.text(old))
        if not (patterns := tuple(line for line in added if not line.startswith(("#", "!")))):
            continue
        listing = ("ls-files", "-z", "--others", "--exclude-standard", "--directory", "--", top or ".")
        for entry in {*checkout.paths(*listing), *checkout.paths(listing[0], "--ignored", *listing[1:])}:
            if not is_output(entry + "_"):
                inside = islice(reading.walk(checkout.root, entry), _MOST_IN_A_FOLDER + 1)
                if len(paths := list(inside) if entry.endswith("/") else [entry]) <= _MOST_IN_A_FOLDER:
                    yield from (path for path in paths if globs.matches(patterns, path.removeprefix(top)))


def _unreadable(change: Change, path: str) -> Iterator[Weakening]:
    """Checks skip a file that is too large, or that has a NUL near its start."""
    book, tree = change.before.book, change.after.tree
    language = Source(path, "").language
    text = tree.text(path) if language and language.is_code else ""
    if text and reading.is_binary(text):
        passing = book.violations(Source(path, text.replace("\0", "")), tree)
        message = f"{path} is not UTF-8 text, so {{}} no longer checks it."
        yield from _each(change.still_pass(passing), "hidden", path, message)
    elif (
        text is None and tree.is_file(path) and (change.before.tree.text(path) or not change.before.tree.is_file(path))
    ):
        for node in {rule.node.key: rule.node for rule in book.covering(path) if rule.check.kind != "path"}.values():
            message = f"{path} is over {CHECKED_FILE_BYTES // MB} MB, so {node.id} can't check it."
            yield weakening(node, "hidden", path, message)


def _renamed_symbols(change: Change, old: str, new: str) -> Iterator[Weakening]:
    """A check on `a.py::load` covers nothing there once `load` has another name."""
    rules = [rule for rule in change.after.book.covering(new) if "::" in "".join(rule.files)]
    if not (rules and (was := change.before.source(old)) and (now := change.after.source(new))):
        return
    from sidecar.checks.syntax import symbols_in

    had, has = symbols_in(was), symbols_in(now)
    fresh = [one for one in has if one.name not in {symbol.name for symbol in had}]
    for rule in rules:
        for name in globs.symbols_for(rule.files, new):
            if fresh and any(one.answers_to(name) for one in had) and not any(one.answers_to(name) for one in has):
                followed = replace(rule, files=tuple(f"/{new}::{one.name}" for one in fresh))
                passing = change.still_pass(Rulebook([followed]).violations(now, change.after.tree))
                yield from _each(passing, "moved", new, f"{name} was renamed, so {{}} no longer covers its code.")
