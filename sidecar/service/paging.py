"""Cursors that keep their place while the list changes.

A cursor names the first record that has not been shown, and the offset where it then stood.
"""

import re
from collections.abc import Callable, Sequence

from sidecar.model.errors import InvalidError
from sidecar.model.records import Node

Rows = Sequence[tuple[str, Node]]
"""Each node, after the name of its workspace if the list spans several."""
_CURSOR = re.compile(r"(\d{1,11}):(.+)", re.DOTALL)


def page(fetch: Callable[[int, int | None], Rows], limit: int | None, cursor: str) -> tuple[int, Rows, str]:
    """A page's offset, its rows, and the cursor of the next. `fetch` takes an offset and a limit."""
    start = _offset(fetch, cursor) if cursor else 0
    rows = fetch(start, None if limit is None else limit + 1)
    if limit is None or len(rows) <= limit:
        return start, rows, ""
    return start, rows[:limit], f"{start + limit}:{rows[limit][1].change_id}"


def _offset(fetch: Callable[[int, int | None], Rows], cursor: str) -> int:
    if not (found := _CURSOR.fullmatch(cursor)):
        raise InvalidError("`cursor` must be the nextCursor of an earlier reply.")
    offset, key = int(found[1]), found[2]
    if any(node.change_id == key for _, node in fetch(offset, 1)):
        return offset
    places = [place for place, (_, node) in enumerate(fetch(0, None)) if node.change_id == key]
    if not places:
        raise InvalidError("The record that `cursor` points at has left this list. Call again without a cursor.")
    return min(places, key=lambda place: abs(place - offset))  # two workspaces may hold one record
