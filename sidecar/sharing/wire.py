"""What a client and a team server say to each other."""

import re

import msgspec

from sidecar.model.errors import InvalidError
from sidecar.model.limits import MB
from sidecar.model.records import Value
from sidecar.store.stored import Position

PIN_HEADER = "X-Decide-Workspace"
CURSOR_HEADER = "X-Decide-Cursor"
BATCH_BYTES = 2 * MB
"""A page or a push is closed once it passes this."""
BODY_BYTES = 4 * MB
REWRITTEN = 409
"""The status for a request whose `known` cursor is no longer in the server's log."""
START: Position = (0, "")
_CURSOR = re.compile(r"([0-9]{1,18})(?:\.([0-9a-f]*))?")


def cursor(place: Position) -> str:
    return f"{place[0]}.{place[1]}"


def position(text: str) -> Position:
    if not (found := _CURSOR.fullmatch(text or "0")):
        raise InvalidError("That is not a seq or a cursor that this server gave.")
    return int(found[1]), found[2] or ""


class Identity(Value, frozen=True, omit_defaults=False, rename="camel"):
    name: str
    read_only: bool
    workspaces: tuple[str, ...]
    version: str


class Push(Value, frozen=True):
    records: list[msgspec.Raw]
    """Still encoded, so that one bad record doesn't spoil the others."""


class Page(Value, frozen=True):
    records: list[msgspec.Raw]
    cursor: str
    more: bool


class Receipt(Value, frozen=True, omit_defaults=False):
    """What became of some records."""

    added: int = 0
    updated: int = 0
    renumbered: int = 0
    refused: tuple[str, ...] = ()
    """One reason for each."""
    cursor: str = ""
    """The end of the log that took them."""

    def __add__(self, later: "Receipt") -> "Receipt":
        sums = (self.added + later.added, self.updated + later.updated, self.renumbered + later.renumbered)
        return Receipt(*sums, self.refused + later.refused, later.cursor)
