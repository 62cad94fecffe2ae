"""What a client and a team server say to each other."""

import re

import msgspec

from sidecar.model.errors import DecideError, InvalidError
from sidecar.model.limits import MB
from sidecar.model.records import Value
from sidecar.store.stored import Position

PIN_HEADER = "X-Decide-Workspace"
CURSOR_HEADER = "X-Decide-Cursor"
BATCH_BYTES = 2 * MB
"""A page or a push is closed once it passes this."""
BODY_BYTES = 4 * MB
START: Position = (0, "")
_CURSOR = re.compile(r"([0-9]{1,18})(?:\.([0-9a-f]*))?")


class RewrittenError(DecideError):
    """The server's log is no longer the one that a client's cursors came from."""


class StaleError(DecideError):
    """A push would replace an edit that its sender has not seen."""


STATUSES: dict[type[DecideError], int] = {RewrittenError: 409, StaleError: 412}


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
    marks: tuple[str, ...] = ()
    """The origins and first commits of the repositories that have pushed to the workspace."""


class Push(Value, frozen=True):
    records: list[msgspec.Raw]
    """Still encoded, so that one bad record doesn't spoil the others."""
    marks: list[str] = []


class Page(Value, frozen=True):
    records: list[msgspec.Raw]
    cursor: str
    more: bool


class Receipt(Value, frozen=True, omit_defaults=False):
    """What became of some records."""

    added: int = 0
    updated: int = 0
    refused: tuple[str, ...] = ()
    """One reason for each."""
    cursor: str = ""
    """The end of the log that took them."""

    def __add__(self, later: "Receipt") -> "Receipt":
        sums = (self.added + later.added, self.updated + later.updated)
        return Receipt(*sums, self.refused + later.refused, later.cursor)
