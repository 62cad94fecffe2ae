"""Timestamps as other tools and people write them."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

from sidecar.model import clock
from sidecar.model.errors import InvalidError

_STAMPED = ("created_at", "updated_at", "deleted_at")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>(?:{'|'.join(_MONTHS)})[a-z]{{0,6}})\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_SPELLINGS = (
    rf"(?<!\d){_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)(?!\d)[日일]?",
    rf"(?<!\d){_DAY}\.?[ -](?:of )?{_MONTH},?[ -]{_YEAR}",
    rf"\b{_MONTH} {_DAY},? {_YEAR}",
    rf"(?<!\d)(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}",
)
_EPOCH = re.compile(r"\d{9,13}(\.\d+)?")
_TIME = r"(?:,? ?|t| at )(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([ap]m)? ?(?:z|utc|gmt)? ?([-+]\d\d(?::?\d\d)?)?"


@lru_cache(maxsize=16)  # most records were last changed when they were made
def parse(text: str) -> str:
    """A timestamp from ISO 8601, a date in words or figures, or epoch seconds or milliseconds. No zone means UTC."""
    text = " ".join(text.split())
    with suppress(ValueError, OverflowError, OSError):
        if _EPOCH.fullmatch(text):
            number = float(text)
            return clock.from_epoch(number / 1000 if number > 1e11 else number)
        return clock.stamp(clock.moment(text))
    with suppress(ValueError, OverflowError):
        lowered = re.sub(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ", "", text.lower())
        if (found := _search(lowered)) and not found.start():
            return clock.stamp(clock.moment(_day(found) + _time(lowered[found.end() :])))
    raise InvalidError(f"{text[:40]!r} is not a date. Write it as 2025-01-31 or 2025-01-31T09:30:00Z.")


def with_stamps(record: dict[str, Any]) -> dict[str, Any]:
    """A record's fields, with each of its times parsed."""
    return record | {name: parse(str(record[name])) for name in _STAMPED if record.get(name)}


def find(text: str) -> str:
    """The timestamp of the first day that a phrase names. Empty if there is none, or it could be either of two."""
    with suppress(InvalidError, ValueError):
        if found := _search(text.lower()):
            return clock.stamp(clock.moment(_day(found)))
    return ""


def split_off(text: str) -> tuple[str, str]:
    """The day that a heading starts or ends with, if it does, and the rest of the heading."""
    found = _search(text.lower()) if len(text.lower()) == len(text) else None
    if found and not text[: found.start()].strip("[( "):
        return find(found[0]), re.sub(r"^(?:[T ]\d\d:\d\d[\d:.]*Z?(?: UTC)?)?[]) ]*", "", text[found.end() :])
    if (
        found
        and not text[found.end() :].strip("]) ")
        and (before := re.search(r" ?([(\[]|[—–|-] )$", text[: found.start()]))
    ):
        return find(found[0]), text[: before.start()]
    return "", text


def _search(text: str) -> re.Match[str] | None:
    found = filter(None, (re.search(spelling, text) for spelling in _SPELLINGS))
    return min(found, key=re.Match.start, default=None)


def _day(found: re.Match[str]) -> str:
    day = int(found["day"])
    month = int(found["month"]) if found["month"].isdecimal() else _MONTHS.index(found["month"][:3]) + 1
    if found.groupdict().get("mark") in ("/", "-"):  # with dots, the day always comes first
        if day != month and max(day, month) <= 12:
            raise InvalidError(f"{found[0]} could have the day or the month first. Write it as YYYY-MM-DD.")
        month, day = sorted((month, day))
    return f"{found['year']}-{month:02d}-{day:02d}"


def _time(text: str) -> str:
    if not (found := re.fullmatch(_TIME, text)):
        return text and "?"
    hour = int(found[1]) % 12 + 12 * (found[3] == "pm") if found[3] else int(found[1])
    return f"T{hour:02d}{found[2]}{found[4] or ''}"
