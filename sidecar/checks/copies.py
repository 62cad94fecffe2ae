"""Baselined code that was moved and then copied. Judged alone, each of its files takes the one entry for its own."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from sidecar.checks.baseline import bare, distance
from sidecar.checks.reading import Tree
from sidecar.checks.rule import Entry, Violation
from sidecar.checks.rulebook import Rulebook
from sidecar.checks.source import Source

_OPENING = 60


def claimed_once(violations: Iterable[Violation], others: Sequence[Violation] = ()) -> list[Violation]:
    """Some violations, with only one excused by each entry. `others` compete for the entries too.

    The file whose path is most like the old one's has it, or else the first by path.
    """

    def rank(one: Violation) -> tuple[tuple[int, int], str]:
        return distance(one.entry.path if one.entry else "", one.path), one.path

    violations = list(violations)
    owners: dict[Entry | None, str] = {}
    for one in sorted((one for one in (*violations, *others) if one.has_moved), key=rank):
        owners.setdefault(one.entry, one.path)
    return [replace(one, excuse="") if one.has_moved and owners[one.entry] != one.path else one for one in violations]


def claimed_last(book: Rulebook, tree: Tree, new: Sequence[Violation]) -> list[Violation]:
    """Violations that a change brings in, with no excuse from an entry that code in any other file needs."""
    moved = [one for one in new if one.has_moved]
    others = set(tree.paths()) - {one.path for one in moved} if moved else ()
    taken = {one.entry for one in rivals(book, tree, moved, others)}
    return claimed_once(replace(one, excuse="") if one.has_moved and one.entry in taken else one for one in new)


def rivals(book: Rulebook, tree: Tree, moved: Sequence[Violation], paths: Iterable[str]) -> list[Violation]:
    """The violations of some files that the entries of `moved` excuse too."""
    few = Rulebook({id(one.rule): one.rule for one in moved}.values(), book.decision_files, book.root, book.baseline)
    entries, openings = {one.entry for one in moved}, set(map(_opening, moved))
    found = []
    for path in filter(few.covers, paths):
        if (text := tree.text(path)) and any(map(bare(text).__contains__, openings)):
            found += [one for one in few.judged(Source(path, text), tree) if one.has_moved and one.entry in entries]
    return found


def _opening(violation: Violation) -> str:
    """What any copy holds, once it is `bare`. Most files lack it, and so aren't parsed."""
    is_code = violation.rule.check.kind in ("pattern", "regex")
    return re.split("[{:]", bare(violation.gist))[0][:_OPENING] if is_code else ""
