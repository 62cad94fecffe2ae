"""A node's fields as plain data in a shared file, and back."""

import json
import re
import uuid
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from hashlib import sha256
from typing import Any, TypeVar, get_args

import msgspec
from msgspec.structs import replace

from sidecar.formats import dates
from sidecar.formats.errors import KeyedError
from sidecar.formats.front_matter import normal_key
from sidecar.model import handles
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check, CheckKind, Node

T = TypeVar("T")
_LISTS = {field.name for field in msgspec.structs.fields(Node) if field.default == ()} | {"except", "allow", "layers"}
_SYNONYMS = {
    "decision": "title",
    "summary": "title",
    "related_files": "files",
    "tags": "themes",
    "date": "created_at",
    "exclude": "except",
}
_JSON = ("extra", "resolved_collision")
_TRUTH = {"yes": True, "on": True, "no": False, "off": False}
_CHECK_KEYS = [name for name in Check.__struct_encode_fields__ if name != "derived"]


def change_id_for(path: str) -> str:
    """The identity of a record that a file doesn't name: the same on every machine."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"decide:{path}"))


def file_name(text: str, change_id: str) -> str:
    """Readable, safe on every file system, and no one else's."""
    words = "-".join(re.findall(r"[a-z0-9]+", handles.folded(text[:200])))
    words = words if len(words) <= 50 else words[:51].rsplit("-", 1)[0]
    return f"{words or 'decision'}-{sha256(change_id.encode()).hexdigest()[:8]}"


def to_data(node: Node, names: Collection[str]) -> dict[str, Any]:
    """Those of the named fields that say something, in that order."""
    written = replace(node, checks=tuple(one for one in node.checks if not one.derived)) if node.checks else node
    data = msgspec.json.decode(msgspec.json.encode(written))
    data["status"] = node.status
    return {
        name: json.dumps(data[name], ensure_ascii=False, sort_keys=True) if name in _JSON else data[name]
        for name in filter(data.__contains__, names)
        if data[name] != [] or name not in _LISTS
    }


def field_name(key: str) -> str:
    return _SYNONYMS.get(name := normal_key(key), name)


def globs(value: object) -> list[Any]:
    """A list, or one line with commas between its globs."""
    if not isinstance(value, str):
        return value if isinstance(value, list) else [value]
    return [part.strip() for part in re.findall(r"(?:\{[^{}]*}|[^,])+", value) if part.strip()]


def known(data: Mapping[str, Any], names: Collection[str], what: str = "key") -> dict[str, Any]:
    """Data with its keys in their usual spelling and lone values made lists. A misspelt key is refused."""
    found = {}
    for written, value in data.items():
        if (key := field_name(str(written))) not in names:
            close = get_close_matches(key, list(names), 1)
            hint = f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(names)}."
            raise InvalidError(f"`{str(written)[:40]}` is not a known {what}. {hint}")
        if key in found:
            raise InvalidError(f"`{key}` is given twice.")
        if value is not None:
            listed = globs(value) if key in ("files", "except", "allow") or isinstance(value, list) else [value]
            found[key] = [item for item in listed if item is not None] if key in _LISTS else value
    return found


def from_data(data: Mapping[str, Any], **given: Any) -> Node:
    """A node from the result of `known`, with its checks validated. `given` are defaults."""
    data = dates.with_stamps({"change_id": "", "title": "", **given, **data})
    for name in data.keys() & _JSON:
        with suppress(TypeError, ValueError, RecursionError):
            data[name] = json.loads(data[name])
    for name in data.keys() & {"alternatives", "constraint_violations"}:
        data[name] = [{"option": item} if isinstance(item, str) else item for item in data[name]]
    node, sound = converted(data | {"checks": ()}, Node), []
    for number, item in enumerate(data.get("checks", ())):
        try:
            sound.append(_validated(item, node.files))
        except InvalidError as error:
            raise KeyedError(str(error), "checks", number, _key_at_fault(item, node.files, str(error))) from None
    return replace(node, checks=tuple(sound)) if sound else node


def _validated(item: object, files: tuple[str, ...]) -> Check:
    from sidecar.checks.validate import validate

    return validate(converted(_check(item), Check), files)


def _key_at_fault(item: object, files: tuple[str, ...], complaint: str) -> str:
    """The key without which a check would be sound, or else the one that the complaint begins with."""
    given = dict(list(item.items())[: len(_CHECK_KEYS)]) if isinstance(item, dict) else {}
    for key in given:
        with suppress(InvalidError):
            _validated({name: value for name, value in given.items() if name != key}, files)
            return field_name(str(key))
    quoted = (key for key, value in given.items() if complaint.startswith((f"`{key}`", f"`{value}`")))
    return field_name(str(next(quoted, "match")))


def converted(data: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(data, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InvalidError(f"A value is of the wrong kind: {str(error).replace('$.', '')}.") from None


def checks(items: Iterable[object]) -> tuple[Check, ...]:
    """Checks as a person wrote them. They are yet to be validated."""
    return tuple(converted(_check(item), Check) for item in items)


def _check(data: object) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise InvalidError("Each check needs a `kind` and a `match`, such as `- {kind: import, match: moment}`.")
    check = known(data, _CHECK_KEYS, "key of a check")
    check |= {name: str(check[name]).lower() for name in check.keys() & {"kind", "severity"}}
    check |= {
        name: _TRUTH.get(str(check[name]).lower(), check[name]) for name in check.keys() & {"waivable", "ignore_types"}
    }
    if isinstance(check.get("allowed"), list):
        check["allowed"] = "\n".join(map(str, check["allowed"]))
    if (kind := check.get("kind", "")) not in get_args(CheckKind):
        raise InvalidError(f"`{kind[:40]}` is not a kind of check. Use one of: {', '.join(get_args(CheckKind))}.")
    return check
