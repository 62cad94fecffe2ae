"""Checking what was read against the plain signs of a record, and telling of the signs that it doesn't explain."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal

from sidecar.formats.config import PATH
from sidecar.model.records import Node, Value
from sidecar.model.results import Problem

_NOT_READ = (
    "looks like a decision, but none is read from it. If it is one, give it a file, or a heading such as "
    f"`## ADR-4: Title` in a log that adr.logs names. To pass over this file, add it to adr.exclude in {PATH}."
)
_UNLIKE = (
    "is read as a decision, though it is written unlike the other entries. "
    "If it is none, make it a bold line. If it is one, write its heading as theirs are."
)
_IN_FORCE = (
    "changes no status, so {} stays in force. If it should not, write `Status: Superseded` or the like at its top. "
    "If it should, put `status: active` and `was: active` in its overlay."
)


class Sign(Value, frozen=True):
    line: int
    kind: Literal["opening", "decision", "status", "retired", "retired in title", "claim"]
    """The start of a record, its `Decision:` or `Status:` field, or words that retire it or another."""
    text: str
    form: str = ""
    """How an opening is written, as `## id`, `- day`, or `##` for a plain heading."""
    name: str = ""
    """The id that an opening gives, or the id or date that a claim retires."""


def unexplained(
    signs: Mapping[str, Sequence[Sign]], records: Collection[Node], notes: Collection[Node], settled: Collection[str]
) -> Iterator[Problem]:
    """`signs` are by path. `notes` were read and set aside. `settled` are the records whose status someone has set."""
    by_path, by_name = defaultdict(list), defaultdict(list)
    for node in sorted([*records, *notes], key=lambda node: node.line):
        by_path[node.path].append(node)
    for node in records:
        by_name[node.id].append(node)
        by_name[f"{node.path} {node.created_at[:10]}"].append(node)
    numbers = {_numbers(node.id) for own in by_path.values() for node in own}
    claimed = {key for node in records for key in (*node.supersedes, *node.partly_supersedes)}
    standing = {node.key for node in records if node.in_force} - claimed - {*settled}
    for path, found in signs.items():
        own = by_path[path]
        starts = [node.line for node in own]
        yield from _told(path, _not_read(found, starts, numbers), _NOT_READ)
        yield from _told(path, _unlike(found, starts), _UNLIKE)
        for sign, here in _placed(found, own):
            meant = _retired_by(sign, here, by_name[sign.name] or by_name[f"{path} {sign.name}"])
            if meant and all(node.key in standing for node in meant):
                standing.remove(meant[0].key)
                yield from _told(path, [sign], _IN_FORCE.format(meant[0].id))


def _placed(signs: Sequence[Sign], own: list[Node]) -> Iterator[tuple[Sign, list[Node]]]:
    """Each sign with the record that it is in, if any. A heading that ranks as high as an entry's own ends it."""
    starts, level, ended = [node.line for node in own], 0, -1
    for sign in signs:
        index = bisect_right(starts, sign.line) - 1
        if sign.kind == "opening" and index >= 0 and starts[index] == sign.line:
            level = sign.form.count("#") or 6
        elif 0 < sign.form.count("#") <= level:
            ended = index
        yield sign, [own[index]] if index > ended else []


def _not_read(signs: Sequence[Sign], starts: list[int], numbers: set[tuple[int, ...]]) -> list[Sign]:
    """An id that no record has, a line that is written as the entries are, or a series far longer than theirs."""
    taken = {*starts}
    forms = Counter(sign.form for sign in signs if sign.line in taken)
    loose = [sign for sign in signs if sign.kind == "opening" and sign.line not in taken]
    found = [sign for sign in loose if _is_unknown(_numbers(sign.name), numbers)]
    if any(starts):
        marked = [sign for sign in loose if " " in sign.form and not sign.name]
        series = Counter(sign.form for sign in marked)
        found += [sign for sign in marked if forms[sign.form] > 1 or series[sign.form] > 2 * len(starts)]
        fields = [sign for sign in signs if sign.kind == "decision"]
        first = {bisect_right(starts, sign.line): sign for sign in reversed(fields)}
        further = [sign for sign in fields if first[bisect_right(starts, sign.line)] is not sign]
        found += further if len(further) > 2 else []  # one or two may be an amendment and a template
    return sorted(found, key=lambda sign: sign.line)


def _unlike(signs: Sequence[Sign], starts: list[int]) -> list[Sign]:
    """The few plain headings that were read as entries, at another level than all those with an id or a date."""
    taken = {*starts}
    entries = [sign for sign in signs if sign.kind == "opening" and sign.line in taken]
    marks = [sign.form.split(" ")[0] for sign in entries if " " in sign.form]
    levels = {*marks}
    odd = [sign for sign in entries if " " not in sign.form and sign.form not in levels]
    return odd if 4 * len(marks) >= 3 * len(starts) else []


def _retired_by(sign: Sign, here: list[Node], named: list[Node]) -> list[Node]:
    """`here` is the record that the sign is in, if any. A proposal's claim rightly changes nothing."""
    if sign.kind == "claim":
        return [node for node in named if node not in here] if all(node.in_force for node in here) else []
    if sign.kind == "retired in title":
        return [node for node in here if node.line in (0, sign.line)]
    if sign.kind == "status":
        return [node for node in here if not node.status_text]
    return here if sign.kind == "retired" else []


def _numbers(handle: str) -> tuple[int, ...]:
    """An index may write `ADR-4` or `0004` for `dec-004`."""
    return tuple(int(found) for found in re.findall(r"(?<=-)\d{1,8}", handle))


def _is_unknown(own: tuple[int, ...], known: set[tuple[int, ...]]) -> bool:
    """Number 0 is a template's, and 4.1 may be a point of record 4."""
    return any(own) and own not in known and own[:1] not in known


def _told(path: str, signs: list[Sign], message: str) -> Iterator[Problem]:
    if signs:
        lines = ", ".join(str(sign.line) for sign in signs[1:6]) + ", …" * (len(signs) > 6)
        others = f" (and {len(signs) - 1} more, at {lines})" if lines else ""
        yield Problem(path, f'"{signs[0].text}"{others} {message}', signs[0].line)
