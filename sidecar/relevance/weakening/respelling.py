"""A check whose globs are respelt to follow what a change has moved or renamed is the same check."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from sidecar.checks import globs
from sidecar.checks.rule import Rule
from sidecar.model.records import Check
from sidecar.relevance import renames
from sidecar.relevance.weakening.edits import Edits, governed_lines
from sidecar.relevance.weakening.sides import Change, targets


def checks(change: Change, edits: Edits) -> dict[Check, Check]:
    """For `Change.respelt`."""
    was, now = ({(one.node.key, one.check): one for one in side.book.rules} for side in (change.before, change.after))
    gone = [one for key, one in was.items() if key not in now and targets(one.check)]
    fresh = [one for key, one in now.items() if key not in was]
    pairs = (
        (old, new) for old in gone for new in fresh if (old.node.key, old.check.kind) == (new.node.key, new.check.kind)
    )
    return {old.check: check for old, new in pairs if (check := like(change, edits, old, new).check) != old.check}


def like(change: Change, edits: Edits, old: Rule, new: Rule) -> Rule:
    """`old`, with each glob that `new` has only respelt."""

    def went(was: str, now: str) -> bool:
        if was == now:
            return False
        return any(_files_went(change, edits, *pair) for pair in _starts(was, now)) or _symbol_went(
            edits, old, was, now
        )

    def respelt(had: tuple[str, ...], has: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(next((now for now in has if went(was, now)), was) for was in had)

    was, now = old.check, new.check
    match = respelt((was.match,), (now.match,))[0] if was.match and targets(was) else was.match
    check = replace(was, match=match, layers=respelt(was.layers, now.layers), allow=respelt(was.allow, now.allow))
    return replace(old, check=check, files=respelt(old.files, new.files), exclude=respelt(old.exclude, new.exclude))


def _starts(was: str, now: str) -> Iterator[tuple[str, str]]:
    """Two globs, and the folders that they differ in. A glob may name no file yet, and still follow its folder."""
    yield was, now
    old, new = was.split("/"), now.split("/")
    while old[1:] and new[1:] and old.pop() == new.pop():
        yield "/".join(old), "/".join(new)


def _files_went(change: Change, edits: Edits, was: str, now: str) -> bool:
    before, after = change.before.tree, change.after.tree
    if _shape(was) != _shape(now):
        return False
    old, new = (globs.without_captures((glob,)) for glob in (was, now))
    if any(globs.matches(old, path) and after.is_file(path) for path in after.paths()):
        return False
    if not (moved := [path for origin, path in edits.moves.items() if globs.matches(old, origin)]):
        return not {now, f"/{now}"}.isdisjoint(renames.moved(change.after.snapshot.project, was))  # before this change
    return all(globs.matches(new, path) for path in moved) and not any(globs.matches(new, p) for p in before.paths())


def _shape(glob: str) -> tuple[str, bool, bool]:
    """All but the name of its file or folder."""
    return re.sub(r"^[^*?{$[:]*", "", glob), glob.startswith("!"), glob.endswith("/")


def _symbol_went(edits: Edits, rule: Rule, was: str, now: str) -> bool:
    """Whether a symbol is gone, and one that is new has half of its lines."""
    if "::" not in was or "::" not in now:
        return False

    def lines(glob: str) -> tuple[set[str], set[str]]:
        """Before and after, under either of a file's names."""
        named = [one for one in edits.all if any(globs.matches((glob,), path) for path in (one.old, one.new) if path)]
        symbol = replace(rule, files=("**::" + glob.partition("::")[2],))
        return (
            {line for one in named for line in governed_lines(one.was, symbol)},
            {line for one in named for line in governed_lines(one.now, symbol)},
        )

    (had, left), (taken, has) = lines(was), lines(now)
    return (
        bool(had and has) and not (left or taken) and 2 * len(had & has) >= len(had) - 1
    )  # less the line that names it
