"""`.decisions/graph.json`: every shared record but the decisions. Sorted, one to a line, so that git merges it well."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec

from sidecar.formats import conflicts, dates, identity
from sidecar.formats.bundle import naming
from sidecar.formats.config import GRAPH
from sidecar.model.errors import InvalidError
from sidecar.model.records import LOCAL_FIELDS, Edge, Entity, Node, Theme

_VERSION = 1
_LISTS: dict[str, type[Node | Edge | Theme]] = {"nodes": Node, "edges": Edge, "themes": Theme}
_LOCAL = {*LOCAL_FIELDS, "private"}
_KEYS = {kind: set(kind.__struct_encode_fields__) - _LOCAL for kind in _LISTS.values()}
_FIRST = {"id", "node_type", "title", "name", "edge_type"}
_LAST = {"author", "created_at", "updated_at", "deleted_at"}


def read(text: str) -> list[Entity]:
    """A record may come more than once: a file with conflict markers gives those of both sides."""
    try:
        sides = conflicts.sides(text) if conflicts.first_line(text) else (text,)
        return [record for side in sides if side.strip() for record in _records(msgspec.json.decode(side))]
    except (msgspec.DecodeError, RecursionError, InvalidError) as error:
        cause = re.sub(r"byte (\d+)", lambda at: f"line {_line_at(text, int(at[1]))}", str(error).rstrip("."))
        raise InvalidError(f"{GRAPH} can't be read: {cause}. Correct it, or bring it back with git.") from None


def keys_in(lines: str) -> set[str]:
    """The keys of the records on some lines that `write` wrote, such as those of a patch."""
    keys = set()
    for line in re.findall(r"(?m)^\s*(\{.*\}),?\s*$", lines):
        with suppress(msgspec.DecodeError, RecursionError):
            data = msgspec.json.decode(line)
            keys.add(msgspec.convert(data, Node if "change_id" in data else Theme if "name" in data else Edge).key)
    return keys


def _line_at(text: str, byte: int) -> int:
    return text.encode().count(b"\n", 0, byte) + 1


def _records(data: object) -> Iterable[Entity]:
    if not isinstance(data, dict) or not data.keys() <= {"version", *_LISTS}:
        raise InvalidError("it must be an object with version, nodes, edges and themes")
    if str(data.get("version", _VERSION)) != str(_VERSION):
        raise InvalidError("its version is not one that this release of decide knows")
    for name, kind in _LISTS.items():
        for item in msgspec.convert(data.get(name) or [], list[dict[str, Any]]):
            yield _record(item, kind)


def _record(data: dict[str, Any], kind: type[Node | Edge | Theme]) -> Entity:
    label = str(data.get("id") or data.get("name") or data.get("change_id") or data.get("source"))[:40]
    if unknown := data.keys() - _KEYS[kind]:
        raise InvalidError(f"{label} has the unknown key `{min(unknown)[:40]}`")
    data = dates.with_stamps({name: value for name, value in data.items() if value is not None})
    data |= {name: str(data[name]).strip().lower() for name in data.keys() & {"node_type", "status"}}
    try:
        record = msgspec.convert(data, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InvalidError(f"{label}: {error}") from None
    if isinstance(record, Node):
        if record.is_decision:
            raise InvalidError(f"{label} needs a node_type. A decision has a file of its own")
        with naming(label):
            identity.vet(record)
    return record


def write(records: Iterable[Entity]) -> str:
    ordered = sorted(records, key=lambda record: record.key)
    parts = [f'  "version": {_VERSION}']
    for name, kind in _LISTS.items():
        lines = ",".join(f"\n    {_as_line(record)}" for record in ordered if isinstance(record, kind))
        parts.append(f'  "{name}": [{lines}\n  ]')
    return "{\n" + ",\n".join(parts) + "\n}\n"


def _as_line(record: Entity) -> str:
    data = msgspec.to_builtins(record, order="deterministic")
    names = sorted(data.keys() - _LOCAL - {"record"}, key=lambda name: (name not in _FIRST, name in _LAST, name))
    shared = {name: data[name] for name in names}
    return msgspec.json.format(msgspec.json.encode(shared), indent=0).decode()
