"""Files that a change takes out of a check's reach. One counts only if it would break the check, had it stayed."""

from collections.abc import Container, Iterator

from msgspec.structs import replace

from sidecar.checks import globs
from sidecar.checks.rule import WHOLE_FILE, Violation
from sidecar.checks.rulebook import Rulebook
from sidecar.checks.source import Source
from sidecar.model.weakening import Weakening
from sidecar.relevance.weakening.edits import Edit, Edits, lines_of
from sidecar.relevance.weakening.sides import Change, for_each_decision, weakening

_MOST_PAIRS = 40_000
_MOST_LINES_LEFT = 20


def found(change: Change, edits: Edits) -> Iterator[Weakening]:
    book = change.before.book
    renamed = [(old, new) for old, new in change.paths if old and new and old != new and book.covers(old)]
    for old, new in (*renamed, *_paired(change, edits)):
        passing = had_it_stayed(change, old, new, lines_of(change.before.tree.text(new)))
        verb = "copied" if edits.is_untouched(old) else "moved"
        yield from for_each_decision(passing, "moved", new, f"{old} was {verb} to {new}, which {{}} doesn't cover.")
    yield from _under_moved_exceptions(change)
    for old, new in change.paths:
        if new and book.covers(new):
            yield from _renamed_symbols(change, old, new)


def had_it_stayed(change: Change, old: str, new: str, earlier: Container[str] = ()) -> list[Violation]:
    """What a file would break under its old name, less what is on some `earlier` lines.

    A waived or baselined violation counts, since nothing watches it or the code around it any more.
    """
    if not (source := change.after.source(new)):
        return []
    return change.still_pass(
        replace(one, path=new, excuse="")
        for one in change.before.book.judged(Source(old, source.text), change.after.tree)
        if (kind := one.rule.check.kind) != "path" and change.has_left(one.rule, source)
        if not earlier or (kind not in WHOLE_FILE and source.lines[one.start[0] - 1].strip() not in earlier)
    )


def _is_vacated(change: Change, edit: Edit) -> bool:
    """Whether a file is gone, or has lost nearly all of its lines, as one does that is left to point at its code."""
    if not edit.new:
        return not change.after.tree.is_file(edit.old)
    return edit.old == edit.new and len(edit.has) <= _MOST_LINES_LEFT and 4 * len(edit.had & edit.has) < len(edit.had)


def _paired(change: Change, edits: Edits) -> Iterator[tuple[str, str]]:
    """Moves that git doesn't see, since the new file is untracked, was much edited, or was there before.

    A copy is one too, once it is imported in place of its original.
    """
    book = change.before.book
    gone = [one for one in edits.all if one.old and book.covers(one.old) and _is_vacated(change, one)]
    written = [one for one in edits.all if one.new and one.old in ("", one.new)]
    by_name = {one.stem: one for one in written if not one.old}
    is_few = len(gone) * len(written) <= _MOST_PAIRS
    for old in gone:
        likest = max(written, key=lambda one: len(old.had & one.gained), default=None) if is_few else None
        if likest and likest.is_mostly(old):
            yield old.old, likest.new
        elif not old.new and (namesake := by_name.get(old.stem)) and old.had & {*namesake.code.values()}:
            yield old.old, namesake.new
    for copy in (one for one in written if edits.is_short_of_a_check(one.new)):
        originals = {path for importer in edits.importers(copy.new) for path in importer.imports_lost}
        for path in sorted(filter(book.covers, originals)):
            if copy.is_mostly(Edit(change, path, "")):
                yield path, copy.new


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
                yield from for_each_decision(
                    passing, "moved", new, f"{name} was renamed, so {{}} no longer covers its code."
                )
