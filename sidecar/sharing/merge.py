"""The one merge rule, for graph.json, imports and the team server.

Revisions of a record are totally ordered and the greatest stands, so replicas that have seen the same revisions agree,
in whatever order they came. A delete is a revision like any other. Where the revision that two edits began from is
known, they are first combined into a new one, which then wins under that rule.
"""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import TypeVar

import msgspec
from msgspec.structs import asdict, astuple, replace

from sidecar.model import clock
from sidecar.model.records import Entity, Node, Value

E = TypeVar("E", bound=Entity)
_BOOKKEEPING = {"author", "created_at", "updated_at"}


class Contest(Value, frozen=True):
    """The earlier of two edits that were made at once, and the fields in which the later one overruled it."""

    earlier: Entity
    overruled: tuple[str, ...]


def portable(record: E) -> E:
    """A record without what only this machine knows of it."""
    if not isinstance(record, Node):
        return record
    return replace(record, number=0, folder="", checks=tuple(check for check in record.checks if not check.derived))


def same(one: Entity, other: Entity) -> bool:
    """Whether two are the very same revision."""
    return portable(one) == portable(other)


def says_the_same(one: Entity, other: Entity) -> bool:
    """Whether two revisions differ in no more than when they were made."""
    deleted_at = one.deleted_at and (other.deleted_at or one.deleted_at)
    return same(replace(one, updated_at=other.updated_at, deleted_at=deleted_at), other)


def beats(one: Entity, other: Entity) -> bool:
    """The later revision wins. In a tie a delete does, and then the content decides: any way will do, if all agree."""
    if one.updated_at != other.updated_at:
        return one.updated_at > other.updated_at
    return (one.deleted_at, _bytes(one)) > (other.deleted_at, _bytes(other))


def _bytes(record: Entity) -> bytes:
    return msgspec.json.encode(_in_full(portable(record)), order="sorted")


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


def just_after(record: E) -> E:
    """Dated to beat the revision that it was made from, and to lose to any real edit of that."""
    moment = clock.moment(record.updated_at or clock.now())
    return replace(record, updated_at=clock.stamp(moment + timedelta(microseconds=moment.year < 9999)))


def combine(base: E | None, one: E, other: E) -> tuple[E, Contest]:
    """Two edits as one. The later wins a field that both changed, or every field given a delete or no base."""
    later, earlier = (one, other) if beats(one, other) else (other, one)
    differing = _changes(later, earlier)
    losing = {name: value for name, value in _changes(base or later, earlier).items() if name in differing}
    kept = {}
    if base and not (one.deleted_at or other.deleted_at):
        winning = _changes(base, later)
        kept = {name: value for name, value in losing.items() if name not in winning}
    overruled = () if one.deleted_at and other.deleted_at else tuple(name for name in losing if name not in kept)
    return just_after(replace(later, **kept)) if kept else later, Contest(earlier, overruled)


def _changes(before: Entity, after: Entity) -> dict[str, object]:
    old, new = asdict(portable(before)), asdict(portable(after))
    return {name: value for name, value in new.items() if name not in _BOOKKEEPING and value != old.get(name)}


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
