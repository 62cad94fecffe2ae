"""What has been added to an ADR, kept in a small YAML file so that the ADR itself is never rewritten."""

from typing import Any

from msgspec.structs import replace

from sidecar.formats import conflicts, fields, front_matter
from sidecar.formats.adr import names
from sidecar.formats.assembly import OVERLAYS, Overlay
from sidecar.model.errors import InvalidError, RefusedError
from sidecar.model.records import LOCAL_FIELDS, STATUSES, Node

_SET: tuple[str, ...] = (
    *("id", "status", "scope", "kind", "applies_when", "symptom", "confidence", "reviewed"),
    *("guidance", "checked_against"),
)
_ADDED = ("files", "checks", "when", "muted", "dismissed", "pinned", "themes", "surface", "supersedes")
KEYS = ("adr", *_SET, "was", *_ADDED, "without")
_BOOKKEEPING = (*LOCAL_FIELDS, "line", "partly_superseded_by", "updated_at")


def path_for(adr: Node) -> str:
    return f"{OVERLAYS}/{fields.file_name(adr.entry or names.stem(adr.path), adr.change_id)}.yaml"


def read(text: str) -> Overlay:
    conflicts.refuse(text)
    data = fields.known(front_matter.load(text), KEYS)
    adr, was, without = data.pop("adr", None), data.pop("was", ""), data.pop("without", {})
    if not (isinstance(adr, str) and isinstance(was, str) and isinstance(without, dict)):
        raise InvalidError("An overlay needs `adr: PATH`. Its `was` is a status, and its `without` holds lists.")
    values = fields.from_data(data)
    if values.status.lower() not in STATUSES or ":" in values.id:
        raise InvalidError(f"`status` must be one of {', '.join(STATUSES)}, and `id` can't hold a colon.")
    values = replace(values, status=values.status.lower(), id=values.id.lower())
    return Overlay(adr.removeprefix("./"), tuple(data), values, fields.from_data(fields.known(without, _ADDED)), was)


def write(adr: Node, wanted: Node, existing: str = "") -> str:
    """The overlay that turns an ADR into `wanted`. Empty if it needs none."""
    allowed = _SET + _ADDED + _BOOKKEEPING
    if prose := [n for n in Node.__struct_fields__ if n not in allowed and getattr(adr, n) != getattr(wanted, n)]:
        raise RefusedError(
            f"{wanted.id} is an ADR, so its {prose[0]} comes from {adr.place}. Edit that file, or record a decision "
            "that supersedes it. Its status, files, checks, guidance and `when` can be changed here."
        )
    data: dict[str, Any] = {name: getattr(wanted, name) for name in _SET if getattr(wanted, name) != getattr(adr, name)}
    if "status" in data:
        data["was"] = adr.status
    data |= _beyond(wanted, adr)
    if without := _beyond(adr, wanted):
        data["without"] = without
    if not data:
        return ""
    return front_matter.rewrite(existing, front_matter.load(existing), {"adr": adr.address} | data, fields.field_name)


def merged(base: str, ours: str, theirs: str) -> str:
    """Two edits of an overlay as one. With no times to say which is later, two changes of one value are refused."""
    start, one, other = (fields.known(front_matter.load(text), KEYS) for text in (base, ours, theirs))
    text = front_matter.rewrite(ours, one, _both(start, one, other), fields.field_name)
    read(text)
    return text


def _both(start: Any, one: Any, other: Any) -> Any:
    """None stands for a key that is absent."""
    if one == start or other in (start, one):
        return other if one == start else one
    if all(isinstance(side, dict | None) for side in (start, one, other)):
        start, one, other = start or {}, one or {}, other or {}
        values = {key: _both(start.get(key), one.get(key), other.get(key)) for key in one | other}
        return {key: value for key, value in values.items() if value is not None} or None
    if all(isinstance(side, list | None) for side in (start, one, other)):
        start, one, other = start or [], one or [], other or []
        mine, yours = ([x for x in a if x not in start and x not in b] for a, b in ((one, other), (other, one)))
        is_one_item_edited_twice = mine and yours and any(x not in one and x not in other for x in start)
        if not is_one_item_edited_twice:
            return [x for x in one if x in other or x not in start] + yours or None
    raise RefusedError(conflicts.FOR_A_PERSON)


def _beyond(one: Node, other: Node) -> dict[str, Any]:
    lists: dict[str, Any] = {n: tuple(x for x in getattr(one, n) if x not in getattr(other, n)) for n in _ADDED}
    return fields.to_data(replace(one, **lists), _ADDED)
