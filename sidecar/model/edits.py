"""An edit as the fields and list items that it changed, so that it can be carried onto another version."""

from collections.abc import Collection
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from sidecar.model.records import LOCAL_FIELDS, PURGED, Entity, Node

E = TypeVar("E", bound=Entity)
_NOT_CONTENT = {*LOCAL_FIELDS, "author", "created_at", "updated_at", "line", "partly_superseded_by"}
_WHOLE = ("sections",)
"""Lists whose items mean little out of order."""


def portable(record: E) -> E:
    """A record without what only this machine knows of it."""
    if not isinstance(record, Node):
        return record
    return replace(record, number=0, folder="", checks=tuple(check for check in record.checks if not check.derived))


def bare(record: E) -> E:
    """What a record says, with nothing of where it is or has been."""
    blank = {name: type(getattr(record, name))() for name in LOCAL_FIELDS if hasattr(record, name)}
    return replace(portable(record), **blank)


def differences(before: Entity, after: Entity) -> dict[str, Any]:
    """The new value of each field that says something else. When a record was deleted is no difference."""
    old, new = asdict(portable(before)), asdict(portable(after))
    if before.deleted_at and after.deleted_at:
        return {}
    return {name: value for name, value in new.items() if name not in _NOT_CONTENT and value != old.get(name)}


def merges_by_item(name: str, value: object) -> bool:
    return isinstance(value, tuple) and name not in _WHOLE


def carried(before: E, after: E, onto: E, only: Collection[str] | None = None) -> E:
    """`onto` with an edit made to it. A list gains and loses the items that the edit added and removed."""
    changes = {name: value for name, value in differences(before, after).items() if only is None or name in only}
    start, target = portable(before), portable(onto)
    for name, new in changes.items():
        if merges_by_item(name, new) and (old := getattr(start, name)) != (there := getattr(target, name)):
            kept = [item for item in there if item in new or item not in old]
            changes[name] = (*kept, *(item for item in new if item not in old and item not in kept))
    return replace(onto, **changes)


def as_filed(record: E) -> E:
    """What a record's file is known to say. It lacks the edits that were made where the file was not."""
    if not record.file_says:
        return record
    said = {name: v for name, v in msgspec.json.decode(record.file_says, type=dict).items() if name not in _NOT_CONTENT}
    return msgspec.convert(msgspec.to_builtins(record) | said | {"file_says": ""}, type(record))


def with_file(record: E, filed: E) -> E:
    """A record that remembers how its file differs from it. `as_filed` gives that version back."""
    if getattr(record, "title", "") == PURGED:  # it must not get its words back from the file
        return record
    said = differences(record, filed)
    return replace(record, path=filed.path, file_says=msgspec.json.encode(said, order="sorted").decode() * bool(said))
