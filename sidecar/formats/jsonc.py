"""Editing JSON that may hold comments and trailing commas. Every character outside the edit stays as it was.

The established JSON5 libraries only read, or write the file anew without its comments.
"""

import json
import re
from typing import Any, NamedTuple, TypeAlias

Keys: TypeAlias = tuple[str | int, ...]

_STRING = r'"(?>[^"\\]|\\.)*+"?'
# Each matches either a whole stretch to leave alone, so that a large file takes few steps, or its one group.
_COMMENTS = re.compile(rf'(?>[^"/]++|{_STRING})++|(//[^\r\n]*|/\*.*?(?:\*/|\Z))', re.DOTALL)
_TRAILING_COMMAS = re.compile(rf'(?>[^",]++|{_STRING}|,(?!\s*+[]}}]))++|(,)', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*")
_read = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    start: int
    """Where its key begins, or in an array its value."""
    value: int
    end: int


def loads(text: str) -> Any:
    """Raises ValueError, with the line and column, for text that isn't JSON."""
    return json.loads(_blanked(_TRAILING_COMMAS, _blanked(_COMMENTS, text)))


def put(text: str, keys: Keys, value: object) -> str:
    """Set a value, making the objects and arrays above it. An index past an array's end appends."""
    bare = _blanked(_COMMENTS, text)
    found = _root(bare)
    for depth, key in enumerate(keys):
        members = _members(bare, found.value)
        if key not in members:
            for inner in reversed(keys[depth + 1 :]):
                value = {inner: value} if isinstance(inner, str) else [value]
            label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
            return _appended(text, bare, found, max(members.values(), default=None), label + _dumped(text, value))
        found = members[key]
    return text[: found.value] + _indented(text, _dumped(text, value), _margin(text, found.start)) + text[found.end :]


def remove(text: str, keys: Keys) -> str:
    """Take out a member that is there, with its comma. Comments around it stay."""
    bare = _blanked(_COMMENTS, text)
    found = _member_at(bare, keys)
    head, tail = text[: found.start], text[found.end :]
    before, after = bare[: found.start].rstrip(), bare[found.end :].lstrip()
    if after.startswith(","):
        comma = len(tail) - len(after)
        tail = tail[:comma] + tail[comma + 1 :]
    elif before.endswith(","):
        head = head[: len(before) - 1] + head[len(before) :]
    if head.rstrip().endswith(("{", "[")) and len(head.rstrip()) == len(before) and tail.lstrip()[0] in "]}":
        return head.rstrip() + tail.lstrip()
    return (head.rstrip() if tail.startswith(("\r", "\n")) else head) + tail  # a line break may end a comment


def is_blank(text: str, keys: Keys) -> bool:
    """Whether an object or an array holds nothing, not even a comment."""
    found = _member_at(_blanked(_COMMENTS, text), keys)
    return not text[found.value + 1 : found.end - 1].strip()


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(r"[^\n]", " ", found[1]) if found[1] else found[0], text)


def _root(bare: str) -> _Member:
    start = len(bare) - len(bare.lstrip())
    return _Member(start, start, len(bare.rstrip()))


def _member_at(bare: str, keys: Keys) -> _Member:
    found = _root(bare)
    for key in keys:
        found = _members(bare, found.value)[key]
    return found


def _members(bare: str, opening: int) -> dict[str | int, _Member]:
    strict = _blanked(_TRAILING_COMMAS, bare)
    members: dict[str | int, _Member] = {}
    end = opening + 1
    while strict[start := _next(strict, end)] not in "]}":
        key, end = _read(strict, start) if strict[opening] == "{" else (len(members), start)
        value = _next(strict, end)
        end = _read(strict, value)[1]
        members[key] = _Member(start, value, end)
    return members


def _next(text: str, position: int) -> int:
    found = _BETWEEN.match(text, position)
    return found.end() if found else position


def _appended(text: str, bare: str, parent: _Member, last: _Member | None, member: str) -> str:
    closing = parent.end - 1
    point = len(text[:closing].rstrip())
    outer = _margin(text, parent.start)
    trailing = "," if last and "," in bare[last.end : closing] else ""
    head = text[: last.end] + "," + text[last.end : point] if last and not trailing else text[:point]
    tail = text[point:] if "\n" in text[point:closing] else _indented(text, "\n", outer) + text[closing:]
    return head + _indented(text, f"\n{member}{trailing}", outer + _step(text)) + tail


def _step(text: str) -> str:
    """The file's own unit of indentation."""
    found = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return found[1] if found else "  "


def _margin(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]


def _dumped(text: str, value: object) -> str:
    return json.dumps(value, indent=_step(text), ensure_ascii=False)


def _indented(text: str, lines: str, margin: str) -> str:
    return lines.replace("\n", ("\r\n" if "\r\n" in text else "\n") + margin)
