"""Which violations a change brings in. One that was there before isn't blamed, even if it was moved or touched."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeAlias

from sidecar.checks.reading import Tree
from sidecar.checks.rulebook import Rulebook, Violation
from sidecar.checks.source import Source
from sidecar.model.records import Value

Change: TypeAlias = tuple[Source | None, Source | None]
"""A file before and after; None where it doesn't exist."""
_FARTHEST_NEIGHBOUR = 5


class _Seen(Value, frozen=True):
    violation: Violation
    change: int
    line: str
    above: str
    below: str
    """The nearest lines that aren't blank. None of the three has its indent."""
    whole: bool
    """The file came or went."""


_LIKENESSES: tuple[Callable[[_Seen], Hashable], ...] = (
    # In one file: untouched, moved, edited in place, and reformatted.
    lambda s: (s.change, s.above, s.line, s.below),
    lambda s: (s.change, s.above, s.line),
    lambda s: (s.change, s.line, s.below),
    lambda s: (s.change, s.line),
    lambda s: (s.change, s.above, s.violation.gist),
    lambda s: (s.change, s.violation.gist, s.below),
    lambda s: s.violation.rule.check.kind != "regex" and (s.change, s.violation.gist),
    # To another file, along with the code beside it. The same line alone may well be a new violation.
    lambda s: s.above and (s.above, s.line),
    lambda s: s.below and (s.line, s.below),
    lambda s: s.whole and not s.above and not s.below and s.line,
)
"""Ways in which two violations of a check are the same one, surest first. A false value is like nothing."""


def blamed(book: Rulebook, changes: Iterable[Change], before: Tree, after: Tree) -> list[Violation]:
    """`brought_in`, with what `frozen` says of each change."""
    frozen: list[Violation] = []

    def watched() -> Iterator[Change]:  # one pass, so that only one file's text is held at a time
        for old, new in changes:
            frozen.extend(book.changes(old, new) if old else ())
            yield old, new

    return brought_in(book, watched(), before, after) + frozen


def brought_in(book: Rulebook, changes: Iterable[Change], before: Tree, after: Tree) -> list[Violation]:
    """`before` and `after` are the whole repository. A violation that has left the baseline is new."""
    old: list[_Seen] = []
    new: list[_Seen] = []
    for number, change in enumerate(changes):
        for seen, source, tree in zip((old, new), change, (before, after), strict=True):
            if source:
                found = [one for one in book.judged(source, tree) if one.excuse != "waived"]
                lines = [line.strip() for line in source.lines] if found else []
                seen += [_seen(one, lines, number, not all(change)) for one in found]
    lapsed: dict[Hashable, list[Violation]] = defaultdict(list)
    gained = Counter[Hashable]()
    for likeness in _LIKENESSES:
        unclaimed = defaultdict(list)
        for one in old:
            unclaimed[id(one.violation.rule), likeness(one) or id(one)].append(one)
        waiting, new = new, []
        for one in waiting:
            if not (alike := unclaimed.get((id(one.violation.rule), likeness(one)))):
                new.append(one)
            elif alike.pop().violation.excuse != one.violation.excuse:
                group = one.change, id(one.violation.rule), one.violation.gist  # these may swap their entries
                if one.violation.excuse:
                    gained[group] += 1
                else:
                    lapsed[group].append(one.violation)
        old = [one for alike in unclaimed.values() for one in alike]
    found = [one.violation for one in new]
    if any(one.has_moved for one in found):
        from sidecar.checks.copies import claimed_last

        found = claimed_last(book, after, found)
    found += [one for group, some in lapsed.items() for one in some[gained[group] :]]
    return [one for one in found if not one.excuse]


def _seen(violation: Violation, lines: list[str], change: int, whole: bool) -> _Seen:
    if violation.rule.check.kind == "path":  # only its name tells
        return _Seen(violation, change, violation.gist, "", "", whole)
    at = violation.start[0] - 1
    above = reversed(lines[max(at - _FARTHEST_NEIGHBOUR, 0) : at])
    below = lines[at + 1 : at + 1 + _FARTHEST_NEIGHBOUR]
    return _Seen(violation, change, lines[at], next(filter(None, above), ""), next(filter(None, below), ""), whole)
