"""Files that a change takes out of a check's reach.

One counts if it would break the check had it stayed, if it leaves the check nothing to look at, or if checked code goes
on using it from a folder that the check's author never saw.
"""

import posixpath
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cache
from itertools import accumulate

from msgspec.structs import replace

from sidecar.checks import globs
from sidecar.checks.rule import BOUNDARY_KINDS, IMPORT_KINDS, WHOLE_FILE, Rule, Violation, is_in
from sidecar.checks.rulebook import Rulebook
from sidecar.checks.source import Source
from sidecar.model.records import Node
from sidecar.model.weakening import Weakening
from sidecar.model.wording import counted
from sidecar.relevance import renames
from sidecar.relevance.weakening.edits import Edit, Edits, governed_lines, lines_of
from sidecar.relevance.weakening.sides import Change, for_each_decision, guards, targets, weakening


def found(change: Change, edits: Edits) -> Iterator[Weakening]:
    book = change.before.book
    for old, new, importers in (*((*pair, []) for pair in edits.moves.items()), *_copies(change, edits)):
        if book.covers(old):
            there = Edit(change, new, new)
            is_overwritten = 2 * len(there.lost) > len(there.had) > 1
            passing = had_it_stayed(change, old, new, () if is_overwritten else there.had)
            passing = [one for one in passing if any(map(one.rule.covers, importers or [old]))]
            message = f"{old} was {'copied' if importers else 'moved'} to {new}, which {{}} doesn't cover."
            yield from for_each_decision(passing, "moved", new, message)
    yield from _emptied(change, edits)
    yield from _unfollowed(change)
    yield from _under_moved_exceptions(change, edits)
    for old, new in change.paths:
        if new and book.covers(new):
            yield from _renamed_symbols(change, old, new)
    yield from _lost_symbols(change, edits)
    yield from _unwatched(change, edits)


def _unwatched(change: Change, edits: Edits) -> Iterator[Weakening]:
    """Files that leave with no violation on any of their lines. Those that go to one new folder are told together."""
    from sidecar.checks.across import companions

    before = change.before
    used: dict[tuple[str, str], dict[str, tuple[Node, str]]] = defaultdict(dict)
    for old, new in edits.moves.items():
        source, folder = change.after.source(new), _new_folder(change, new)
        for rule in before.book.covering(old):
            if rule.check.kind in ("path", "frozen") or not source or not change.has_left(rule, source):
                continue
            had = companions(rule, before.tree, old) if rule.check.kind == "companion" else ()
            if had and not any(change.after.tree.is_file(edits.moves.get(one, one)) for one in had):
                message = f"{old} was moved to {new}, which {rule.node.id} doesn't cover, and its companion is gone."
                yield weakening(rule.node, "moved", new, message)
            elif folder and not globs.matches(rule.exclude, new) and _is_used(edits, rule, new):
                used[rule.node.key, folder][new] = rule.node, old
    for files in used.values():
        first, (node, old) = next(iter(files.items()))
        what, them = (
            (f"{old} and {counted(len(files) - 1, 'other file')} were", "them")
            if files.keys() - {first}
            else (f"{old} was", "it")
        )
        message = (
            f"{what} moved to {_place([*files])}, which {node.id} doesn't cover, and checked code still uses {them}."
        )
        yield weakening(node, "moved", first, message)


def _new_folder(change: Change, path: str) -> str:
    """The outermost of a file's folders that the change made, if it made any."""
    folders = accumulate(path.split("/")[:-1], posixpath.join)
    return next((one for one in folders if not change.before.tree.is_folder(one)), "")


def _place(paths: list[str]) -> str:
    """The folder that holds several files, or else the first of them."""
    return f"{folder}/" if paths[1:] and (folder := posixpath.commonpath(paths)) else paths[0]


def _is_used(edits: Edits, rule: Rule, path: str) -> bool:
    return any(rule.covers(one.new) for one in edits.importers(path))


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


def _copies(change: Change, edits: Edits) -> Iterator[tuple[str, str, list[str]]]:
    """Each file with a copy, and the files that now import that in its place. Each pair is compared once."""
    original = cache(lambda path: Edit(change, path, ""))
    for copy in (one for one in edits.all if one.new and one.old in ("", one.new)):
        replaced = defaultdict(list)
        for importer in edits.importers(copy.new) if edits.is_short_of_a_check(copy.new) else ():
            for path in importer.imports_lost:
                replaced[path].append(importer.new)
        for path in sorted(replaced):
            if edits.moves.get(path) != copy.new and copy.is_mostly(original(path)):
                yield path, copy.new, replaced[path]


def _emptied(change: Change, edits: Edits) -> Iterator[Weakening]:
    """Globs whose code has all gone elsewhere, so that nothing is left for them to check.

    One in `files` follows a rename, unless something is left behind, such as an empty file.
    """
    tree = change.after.tree
    for rule in change.before.book.rules if edits.moves else ():
        heirs = [new for new in change.after.book.rules if new.check.kind == rule.check.kind]
        heirs = [new for new in heirs if new.node.key == rule.node.key or new.check.summary == rule.check.summary]
        guarded = targets(rule.check) if rule.check.kind in BOUNDARY_KINDS else ()
        for glob in (*guarded, *rule.globs) if rule.check.kind not in ("path", "frozen") else ():
            reaches = guards if glob in guarded else Rule.covers
            moved = (new for old, new in edits.moves.items() if is_in((glob,), old) and reaches(rule, old))
            if not (lost := [new for new in moved if not any(reaches(one, new) for one in heirs)]):
                continue
            left = [path for path in tree.paths() if is_in((glob,), path) and tree.is_file(path)]
            is_empty = all(path in edits.moves or Edit(change, "", path).is_hollow for path in left)
            if is_empty and (left or glob in guarded):
                message = f"The code in {glob} went to {_place(lost)}, and a check of {rule.node.id} didn't follow it."
                yield weakening(rule.node, "moved", lost[0], message)
                break


def _unfollowed(change: Change) -> Iterator[Weakening]:
    """A glob follows a rename only while its old name is unused. A change that uses it again lets the files go."""
    before, after = change.before, change.after
    added = [new for old, new in change.paths if new and new != old]
    for rule, glob in ((one, glob) for one in before.book.rules for glob in one.globs if added):
        start = renames.start_of(glob)
        back = next((path for path in added if f"{path}/".startswith(f"{start}/")), "")
        if not (back and before.lacks(glob)) or not (followed := renames.once_moved(after.snapshot.project, glob)):
            continue
        was = Rulebook([replace(rule, files=(*followed, *rule.files))], baseline=before.baseline)
        kept = (path for path in before.tree.paths() if was.covers(path) and not rule.covers(path))
        if lost := [one for one in map(after.source, kept) if one and change.has_left(rule, one)]:
            passing = (one for source in lost for one in was.violations(source, after.tree))
            message = (
                f"{start} is back, so a check of {rule.node.id} no longer follows its files to {followed[0]}. "
                "Add that to `files`."
            )
            yield weakening(rule.node, "narrowed", back, message, change.still_pass(passing))


def _under_moved_exceptions(change: Change, edits: Edits) -> Iterator[Weakening]:
    """An `except` follows its files, and must not take in those that were already where they went.

    It follows them commit by commit, so it can also end on a file that has nothing of theirs left.
    """
    before, after = change.before, change.after
    project, left = after.snapshot.project, {old: new for old, new in change.paths if old and old != new}
    for rule, glob in ((one, glob) for one in before.book.rules for glob in one.check.exclude if left):
        if not (followed := renames.moved(project, glob)):
            continue
        names = renames.names_matched(project, glob)
        if not (gone := [old for old in left if old in names or globs.matches((glob,), old)]):
            continue
        was = Rulebook([replace(rule, exclude=rule.check.exclude)], baseline=before.baseline)
        heirs = [new for new in after.book.rules if new.check.summary == rule.check.summary]
        has_arrived = any(globs.matches(followed, new) for old in gone if (new := edits.moves.get(old, left[old])))
        paths = (path for path in (before if has_arrived else after).tree.paths() if globs.matches(followed, path))
        lost = [path for path in paths if was.covers(path) and not any(new.covers(path) for new in heirs)]
        if lost := list(filter(after.tree.is_file, lost)):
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
            kinds = ({one.kind for one in side if one.answers_to(name)} for side in (had, has))
            if fresh and set.difference(*kinds):  # an alias may be left under the old name
                followed = replace(rule, files=tuple(f"/{new}::{one.name}" for one in fresh))
                passing = change.still_pass(Rulebook([followed]).violations(now, change.after.tree))
                yield from for_each_decision(
                    passing, "moved", new, f"{name} was renamed, so {{}} no longer covers its code."
                )


def _lost_symbols(change: Change, edits: Edits) -> Iterator[Weakening]:
    """A symbol that a check names is gone, and half of its lines are in a new one that the check doesn't name."""
    for origin in (one for one in edits.all if one.old):
        for rule in (one for one in change.before.book.covering(origin.old) if one.check.kind not in IMPORT_KINDS):
            heirs = [new for new in change.after.book.rules if new.check.summary == rule.check.summary]
            for name in globs.symbols_for(rule.files, origin.old) if heirs else ():
                symbol = replace(rule, files=(f"**::{name}",))
                if not (had := governed_lines(origin.was, symbol)) or governed_lines(origin.now, symbol):
                    continue
                for here, new in ((one, new) for one in edits.all if one.new for new in one.new_symbols):
                    lines = lines_of("\n".join(here.now.lines[new.line - 1 : new.end_line]))
                    is_covered = any(one.covers(here.new) and lines <= governed_lines(here.now, one) for one in heirs)
                    if 2 * len(had & lines) >= len(had) and not is_covered:
                        message = f"{name} is now {here.new}::{new.name}, which {rule.node.id} doesn't cover."
                        yield weakening(rule.node, "moved", here.new, message, line=new.line)
