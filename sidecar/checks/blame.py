"""Which violations a change brings in. One that was there before isn't blamed, even if it was moved or touched."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeAlias, TypeVar

from sidecar.checks.reading import Tree
from sidecar.checks.rulebook import Rulebook, Violation
from sidecar.checks.source import Source
from sidecar.model.records import Value

Change: TypeAlias = tuple[Source | None, Source | None]
"""A file before and after; None where it doesn't exist."""
_FARTHEST_NEIGHBOUR = 5
_One = TypeVar("_One")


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
"""Ways in which two violations of a check are the same one, surest first."""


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
    pairs, _, new = paired(old, new, _LIKENESSES, within=lambda one: id(one.violation.rule))
    for was, now in pairs:
        if was.violation.excuse != now.violation.excuse:
            group = now.change, id(now.violation.rule), now.violation.gist  # these may swap their entries
            if now.violation.excuse:
                gained[group] += 1
            else:
                lapsed[group].append(now.violation)
    found = [one.violation for one in new]
    if any(one.has_moved for one in found):
        from sidecar.checks.copies import claimed_last

        found = claimed_last(book, after, found)
    found += [one for group, some in lapsed.items() for one in some[gained[group] :]]
    return [one for one in found if not one.excuse]


def paired(
    old: list[_One],
    new: list[_One],
    likenesses: Iterable[Callable[[_One], Hashable]],
    within: Callable[[_One], Hashable] = lambda _: None,
) -> tuple[list[tuple[_One, _One]], list[_One], list[_One]]:
    """Old and new ones that are alike, by each likeness in turn, and then what is left of each side.

    A false likeness is like nothing, and both of a pair have the same value of `within`.
    """
    pairs = []
    for likeness in likenesses:
        unclaimed = defaultdict(list)
        for one in old:
            unclaimed[within(one), likeness(one) or id(one)].append(one)
        waiting, new = new, []
        for one in waiting:
            if alike := unclaimed.get((within(one), likeness(one))):
                pairs.append((alike.pop(), one))
            else:
                new.append(one)
        old = [one for alike in unclaimed.values() for one in alike]
    return pairs, old, new


def _seen(violation: Violation, lines: list[str], change: int, whole: bool) -> _Seen:
    if violation.rule.check.kind == "path":  # only its name tells
        return _Seen(violation, change, violation.gist, "", "", whole)
    at = violation.start[0] - 1
    above = reversed(lines[max(at - _FARTHEST_NEIGHBOUR, 0) : at])
    below = lines[at + 1 : at + 1 + _FARTHEST_NEIGHBOUR]
    return _Seen(violation, change, lines[at], next(filter(None, above), ""), next(filter(None, below), ""), whole)
