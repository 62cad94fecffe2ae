"""Violations that newly pass by the baseline. Entries for a check that is itself new weaken nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import groupby

from msgspec.structs import replace

from sidecar.checks.baseline import entry_for
from sidecar.checks.blame import paired
from sidecar.checks.copies import claimed_last
from sidecar.checks.rule import BASELINE_FOLDER, Entry, Violation
from sidecar.model import handles
from sidecar.model.records import Value
from sidecar.model.weakening import Weakening
from sidecar.model.wording import counted
from sidecar.relevance.weakening.sides import Change, Side, for_each_decision, weakening


class _Placed(Value, frozen=True):
    violation: Violation
    path: str
    """As it is after the change."""
    line: str


_IN_PLACE: tuple[Callable[[_Placed], Hashable], ...] = (
    # Like violations of one file may swap entries, so what counts is whether more of them are excused.
    lambda p: (p.path, _code(p.violation), p.violation.excuse, p.line),
    lambda p: (p.path, _code(p.violation), p.violation.excuse),
    lambda p: (p.path, _code(p.violation)),
)


def baselined(change: Change) -> Iterator[Weakening]:
    before, after = change.before, change.after
    files = [new for _, new in change.paths if new.startswith(f"{BASELINE_FOLDER}/")]
    if not files or not (added := {*after.baseline.entries} - {*before.baseline.entries}):
        return
    paths = sorted({entry.path for entry in added} | {new for _, new in change.paths if new})
    failing = {(one.path, one.start[0], one.rule.check.kind) for one in _judged(before, after, paths) if not one.excuse}
    excused = [one for one in _judged(after, after, paths) if one.excuse == "baselined"]
    passing = defaultdict(list)
    for one in excused:
        if (one.path, one.start[0], one.rule.check.kind) in failing:
            passing[one.rule.node.key].append(one)
    unused = Counter(entry.id for entry in _spare(before, after, added - {one.entry for one in excused}))
    known = {node.key for node in before.binding}
    for node in after.binding:
        if size := len(passing[node.key]) + unused[handles.short(node)] * (node.key in known):
            name = f'"{handles.short(node)}"'
            file = next((path for path in files if name in after.baseline.files.get(path, "")), files[0])
            message = f"The baseline of {node.id} grew by {counted(size, 'violation')}."
            yield weakening(node, "baselined", file, message, passing[node.key])


def come_back(change: Change) -> Iterator[Weakening]:
    """New violations under entries that were no longer needed, and that nobody had pruned."""
    before, after = change.before, change.after
    if not (entries := {*before.baseline.entries}):
        return
    now = list(_placed(after, [new for _, new in change.paths if new], {}))
    if not any(one.violation.excuse == "baselined" for one in now):
        return
    renamed = {old: new for old, new in change.paths if new}
    was = list(_placed(before, [old for old, _ in change.paths if old], renamed))
    in_use = {one.violation.entry for one in was}
    now.sort(key=lambda one: one.violation.entry not in in_use)
    _, left, arrived = paired(was, now, _IN_PLACE)
    excused = [
        one
        for one in claimed_last(after.book, after.tree, [one.violation for one in arrived])
        if one.excuse == "baselined" and one.entry in entries
    ]
    _, _, returned = paired([one.violation for one in left], excused, [_code])
    by_path = defaultdict(list)
    for one in returned:
        by_path[one.path].append(one)
    for path, passing in by_path.items():
        message = f"{path} has a new violation of {{}}, under a baseline entry for one that had been fixed."
        yield from for_each_decision(passing, "baselined", path, message)


def _placed(side: Side, paths: list[str], renamed: dict[str, str]) -> Iterator[_Placed]:
    """Each violation with the baseline entry that it has, or else the one that it would get."""
    for path, found in groupby(_judged(side, side, paths), key=lambda one: one.path):
        source = side.source(path)
        for one in found:
            if entry := one.entry or (source and entry_for(one, source)):
                line = source.lines[one.start[0] - 1].strip() if source else ""
                yield _Placed(replace(one, entry=entry), renamed.get(path, path), line)


def _code(violation: Violation) -> Hashable:
    """The same for violations that one entry could excuse."""
    assert violation.entry
    return violation.entry.id, violation.entry.kind, violation.entry.code


def _judged(rules: Side, code: Side, paths: list[str]) -> Iterator[Violation]:
    from sidecar.checks.across import missing_companions

    for path in filter(rules.book.covers, paths):
        if source := code.source(path):
            yield from rules.book.judged(source, code.tree)
    yield from missing_companions(rules.book, code.tree)


def _spare(before: Side, after: Side, unused: set[Entry]) -> Iterator[Entry]:
    """Entries that excuse nothing yet, beyond those that were only rewritten."""
    had, has = (Counter((one.kind, one.code) for one in side.baseline.entries) for side in (before, after))
    return (one for one in unused if has[one.kind, one.code] > had[one.kind, one.code])
