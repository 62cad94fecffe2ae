"""Waivers that a change adds. Those for a check that is itself new weaken nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator

from sidecar.checks.blame import paired
from sidecar.checks.rule import ACROSS_FILES, Rule, Violation
from sidecar.checks.source import Source
from sidecar.checks.waivers import MARKER, Waiver, WaiverIndex, new_waivers, waivers_in
from sidecar.model.records import Value
from sidecar.model.weakening import Weakening
from sidecar.model.wording import shorten
from sidecar.relevance.weakening.edits import Edits, is_prose
from sidecar.relevance.weakening.sides import Change, Side, weakening

_LINE_IS_THE_CODE = ("pattern", "regex")


class _Waived(Value, frozen=True):
    violation: Violation
    change: int
    line: str


_LIKENESSES: tuple[Callable[[_Waived], Hashable], ...] = (
    # In one file: untouched, with a new reason, and edited under the same waiver.
    lambda w: (w.change, w.violation.rule.node.key, w.line, w.violation.reason),
    lambda w: (w.change, w.violation.rule.check.kind, w.violation.gist),
    lambda w: (w.change, w.violation.rule.check.match, w.violation.reason),
)


def waived(change: Change, edits: Edits) -> Iterator[Weakening]:
    before, after = change.before, change.after
    files = {
        number: (old, new)
        for number, (old, new) in enumerate(change.paths)
        if any(path and before.book.covers(path) for path in (old, new))
    }
    news = {number: source for number, (_, new) in files.items() if (source := _marked(after, new))}
    olds = {number: source for number, (old, _) in files.items() if news and (source := _marked(before, old))}
    by_waiver = defaultdict(list)
    for one in _newly_waived(change, edits, olds, news):
        by_waiver[one.path, one.waiver_line, one.rule.node.key].append(one)
    for (path, line, _), some in by_waiver.items():
        yield _waiver(some[0].rule, path, line, some[0].reason, some)
    for number, source in news.items():
        for rule, waiver, passing in _other_waivers(change, before.source(files[number][0]), source):
            if by_waiver.setdefault((source.path, waiver.line, rule.node.key), passing) is passing:
                yield _waiver(rule, source.path, waiver.line, waiver.reason, passing)


def _marked(side: Side, path: str) -> Source | None:
    text = side.tree.text(path) if path else None
    return side.source(path) if text and MARKER in text.lower() else None


def _waiver(rule: Rule, path: str, line: int, reason: str, passing: list[Violation]) -> Weakening:
    message = f'{rule.node.id} was waived, with the reason "{shorten(reason, 200)}".'
    return weakening(rule.node, "waived", path, message, passing, line)


def _newly_waived(change: Change, edits: Edits, olds: dict[int, Source], news: dict[int, Source]) -> list[Violation]:
    def seen(side: Side, sources: dict[int, Source]) -> Iterator[_Waived]:
        for number, source in sources.items():
            for one in side.book.judged(source, side.tree):
                if one.excuse == "waived":
                    yield _Waived(one, number, source.lines[one.start[0] - 1].strip())

    _, old, new = paired(list(seen(change.before, olds)), list(seen(change.after, news)), _LIKENESSES)
    for one in list(new):
        if origin := next((other for other in old if _came_with_its_code(edits, other, one)), None):
            old.remove(origin)
            new.remove(one)
    fired = {
        (number, one.start[0])
        for number in {one.change for one in new}
        for one in change.before.book.judged(news[number], change.after.tree)
    }
    return [one.violation for one in new if (one.change, one.violation.start[0]) in fired]


def _came_with_its_code(edits: Edits, old: _Waived, new: _Waived) -> bool:
    """A waiver was given for some code. The same words over other code, in another file, are a new one."""
    was, now, origin, here = old.violation, new.violation, edits.all[old.change], edits.all[new.change]
    if (was.rule.check.match, was.gist, was.reason) != (now.rule.check.match, now.gist, now.reason):
        return False
    if now.rule.check.kind in _LINE_IS_THE_CODE or not here.code:
        return True
    return here.is_mostly(origin) or not here.lines_from(origin, was.rule).isdisjoint(here.needing(now))


def _other_waivers(change: Change, old: Source | None, new: Source) -> Iterator[tuple[Rule, Waiver, list[Violation]]]:
    """New waivers of the checks that judge a whole change, and those laid down for code that is still to come."""
    book, tree = change.after.book, change.after.tree
    kinds = {rule.check.kind for rule in change.before.book.covering(new.path, source=new)}
    rules = [rule for rule in book.covering(new.path, source=new) if rule.check.kind in kinds and rule.check.waivable]
    earlier = {(rule.node.key, rule.check.kind) for rule in change.before.book.rules}
    alike = {(rule.check.kind, rule.check.match) for rule in change.before.book.rules}
    had, has = (Counter(one.id for one in waivers_in(source)) if source else Counter() for source in (old, new))
    added = [one for one in (new_waivers(old, new) if old else waivers_in(new)) if one.reason]
    in_use = {one.waiver_line for one in book.judged(new, tree)} if added else set()
    frozen = book.judged_change(old, new) if old and added else []
    for waiver in added:
        is_extra = has[waiver.id] > had[waiver.id]
        for rule in (rule for rule in rules if WaiverIndex([waiver]).waiver(rule.node, None)):
            kind = rule.check.kind
            if kind == "frozen":
                counts = any(one.rule is rule for one in frozen)
            else:
                counts = kind == "cochange" or (
                    is_extra and (kind in ACROSS_FILES or not (is_prose(new) or waiver.line in in_use))
                )
            if counts and ((rule.node.key, kind) in earlier or (kind, rule.check.match) in alike):
                yield rule, waiver, [one for one in frozen if one.rule is rule]
