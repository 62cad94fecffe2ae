"""What is too large or too deep to be stored."""

import msgspec

from sidecar.model import limits
from sidecar.model.errors import InvalidError
from sidecar.model.records import Entity, Node


def within_limits(record: Entity) -> bytes:
    """Refuse a record that can't be stored. Otherwise return its encoding."""
    if isinstance(record, Node) and len(record.title) > limits.TITLE_CHARACTERS:
        raise InvalidError(f"The title is over {limits.TITLE_CHARACTERS:,} characters. Move detail to the rationale.")
    level: list[object] = [record.extra, getattr(record, "resolved_collision", None)]
    for _ in range(limits.NESTING):  # deeper data could be stored, and then overflow the stack of a reader
        inner = (
            value.values() if isinstance(value, dict) else value for value in level if isinstance(value, dict | list)
        )
        if not (level := [item for values in inner for item in values]):
            break
    else:
        raise InvalidError(f"The record's data is nested more than {limits.NESTING} deep.")
    try:
        encoded = msgspec.json.encode(record)
    except UnicodeEncodeError:
        raise InvalidError("The text is not valid Unicode: it holds half of a surrogate pair.") from None
    if len(encoded) > limits.RECORD_BYTES:
        raise InvalidError(f"The record is over {limits.RECORD_BYTES // limits.MB} MB. Attach long material instead.")
    return encoded
