"""Writing the records that are named by what they are: an edge, a theme or a document. Making one twice is an edit."""

from typing import TypeVar

from msgspec.structs import replace

from sidecar.model.records import Document, Edge, Theme
from sidecar.workspace.change import Change
from sidecar.workspace.standing import GONE

R = TypeVar("R", Edge, Theme, Document)
_EDITABLE = ("rationale", "color", "description")


def existing(change: Change, record: R) -> R | None:
    """The record with the same key, unless it has been deleted or doesn't count here."""
    current = change.current(record.key)
    counts = change.snapshot.standing.get(record.key) not in (*GONE, "elsewhere")
    return current if isinstance(current, type(record)) and not current.deleted_at and counts else None


def upsert(change: Change, record: R) -> R:
    """Stage a record. One that is there already takes only the rationale, colour or description that is given."""
    if not (old := existing(change, record)):
        return change.create(record)
    new = replace(old, **{name: text for name in _EDITABLE if (text := getattr(record, name, ""))})
    return old if new == old else change.update(new)
