"""The one merge rule, for files that git merges, imports and the team server.

Revisions of a record are totally ordered and the greatest stands, so replicas that have seen the same revisions agree,
in whatever order they came. A delete is a revision like any other. Where the revision that two edits began from is
known, they are first combined into a new one, which then wins under that rule.
"""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import TypeVar

import msgspec
from msgspec.structs import astuple, replace

from sidecar.model import clock
from sidecar.model.edits import as_filed, carried, differences, merges_by_item, portable, with_file
from sidecar.model.records import Entity, Node, Value

E = TypeVar("E", bound=Entity)
_MOST_NOTES = 20


class Contest(Value, frozen=True):
    """The earlier of two edits that were made at once, and the fields in which the later one overruled it."""

    earlier: Entity
    overruled: tuple[str, ...] = ()


def same(one: Entity, other: Entity) -> bool:
    """Whether two are the very same revision."""
    return portable(one) == portable(other)


def beats(one: Entity, other: Entity) -> bool:
    """The later revision wins. In a tie a delete does, and then the content decides: any way will do, if all agree."""
    if one.updated_at != other.updated_at:
        return one.updated_at > other.updated_at
    return (one.deleted_at, _bytes(portable(one))) > (other.deleted_at, _bytes(portable(other)))


def _bytes(value: object) -> bytes:
    return msgspec.json.encode(_in_full(value), order="sorted")


def _in_full(value: object) -> object:
    """With every field. msgspec omits a default by identity, so it may encode equal records differently."""
    parts = astuple(value) if isinstance(value, msgspec.Struct) else value
    return [_in_full(part) for part in parts] if isinstance(parts, tuple) else parts


def newest(records: Iterable[E]) -> dict[str, E]:
    """The winning revision of each record, by key."""
    found: dict[str, E] = {}
    for record in records:
        if record.key not in found or beats(record, found[record.key]):
            found[record.key] = record
    return found


def combine(base: E | None, one: E, other: E) -> tuple[E, Contest]:
    """Two edits as one. Lists merge by item, and the later edit wins any other field that both changed.

    It wins whole if there is no base, or if one of the two is a delete.
    """
    later, earlier = (one, other) if beats(one, other) else (other, one)
    apart = differences(later, earlier)
    losing = {name: value for name, value in differences(base or later, earlier).items() if name in apart}
    winning = differences(base, later) if base else apart
    if not base or (winning and (one.deleted_at or other.deleted_at)):
        return later, Contest(earlier, tuple(losing))
    kept = [name for name, value in losing.items() if name not in winning or merges_by_item(name, value)]
    both = replace(carried(base, earlier, later, kept), updated_at=clock.just_after(later.updated_at))
    return both if kept else later, Contest(earlier, tuple(name for name in losing if name not in kept))


def three_way(base: Mapping[str, E], ours: Mapping[str, E], theirs: Mapping[str, E]) -> tuple[list[E], list[Contest]]:
    """Merge two versions of a file. A change on one side stands whatever its time says, because it may be by hand."""
    mine, yours = ({key: one for key, one in side.items() if one != base.get(key)} for side in (ours, theirs))
    merged = {key: record for key, record in ours.items() if key in theirs} | mine | yours
    contests = []
    for key, record in mine.items():
        if yours.get(key, record) != record:
            merged[key], contest = combine(base.get(key), record, yours[key])
            contests.append(contest)
    return list(merged.values()), contests


def on_new_file(record: E, base: E | None, file: E) -> E:
    """A record after its file has gone from `base` to `file`. Its own edits stay, unless the file overrules them."""
    both, contest = combine(base, record, file)
    return with_file(_noting(replace(record, **differences(record, both)), contest), file)


def exchanged(base: E | None, ours: E, theirs: E) -> E:
    """A record that was changed both here and on a team server, as a revision that beats either."""
    file = None
    if filed := [side for side in (ours, theirs) if side.path]:  # bring all three onto the newest file first
        moved = [side for side in filed if not (base and base.path) or differences(as_filed(base), as_filed(side))]
        file = as_filed(max(moved or filed, key=lambda side: (side.followed, side.updated_at)))
        has_one_file = not base or base.path  # or each side wrote its own, and what that says is an edit like any other
        base, ours, theirs = (
            on_new_file(side, as_filed(side), file) if side.path and has_one_file else side
            for side in (base or file, ours, theirs)
        )
    both, contest = combine(base, ours, theirs)
    both = replace(
        both,
        author=ours.author,
        updated_at=clock.just_after(max(ours.updated_at, theirs.updated_at)),
        followed=max(ours.followed, theirs.followed),
        overruled=tuple(dict.fromkeys((*theirs.overruled, *ours.overruled))),
    )
    if isinstance(ours, Node) and isinstance(theirs, Node):
        both = replace(both, folder=ours.folder, unmerged=ours.unmerged and theirs.unmerged)
    return with_file(_noting(both, contest), file) if file else _noting(both, contest)


def note_of(record: Entity, field: str) -> str:
    """Stands for one value of a field, without giving it away."""
    return f"{field} {sha256(_bytes(getattr(portable(record), field))).hexdigest()[:12]}"


def _noting(record: E, contest: Contest) -> E:
    notes = (*record.overruled, *(note_of(contest.earlier, field) for field in contest.overruled))
    return replace(record, overruled=tuple(dict.fromkeys(notes))[-_MOST_NOTES:])
