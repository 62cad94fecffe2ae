"""The frames of the event stream, read from the log. Each points at a write, with enough text to quote."""

from datetime import UTC, datetime, timedelta

from sidecar.model import clock
from sidecar.model.errors import InvalidError
from sidecar.model.records import Entity, Node, Revision, Value
from sidecar.service import Sidecar
from sidecar.sharing.wire import START, cursor, position
from sidecar.store.stored import Position, Stored

BATCH = 200
OVERLAP = timedelta(seconds=60)
"""A stream of several workspaces resumes this much early: a write is stamped before it commits, on any replica."""


class Frame(Value, frozen=True):
    workspace: str
    revision: Revision
    is_new: bool
    nodes: list[Node]
    """The ends of an edge, or the node that a document is attached to."""
    cursor: str


class Feed:
    """One subscriber's place in some logs. `single` streams resume from a row, and the others from a time."""

    def __init__(self, sidecar: Sidecar, names: list[str], since: str, *, single: bool) -> None:
        self._sidecar = sidecar
        self._single = single
        self.caught_up_to = since if since and not single else clock.now()
        """Whatever was committed by this time has been sent."""
        self._positions = {name: self._start(sidecar.log(name).refresh(), since) for name in names}

    def _start(self, stored: Stored, since: str) -> Position:
        if not since:
            return stored.position()
        if since == "0":
            return START
        if not self._single:
            return _position_before(stored, _last_seq_by(stored, since) + 1)
        seq, uid = position(since)
        if uid:
            return seq, uid
        return _position_before(stored, seq + 1) if seq <= stored.position()[0] else START

    def cursor(self) -> str:
        """The `since` that resumes after the last frame."""
        return cursor(*self._positions.values()) if self._single else self.caught_up_to

    def read(self, workspace: str) -> list[Frame] | None:
        """A workspace's next frames, or None if there are no more. A rewritten log is told from its start."""
        stored = self._sidecar.log(workspace).refresh()
        last = self._positions.get(workspace, START)
        found = stored.revisions_after(last[0] if stored.holds(last) else 0, BATCH)
        frames = []
        for place, revision in found:
            self._positions[workspace] = place
            if not revision.lost:
                is_new = not stored.history(key=revision.record.key, before=revision.seq, limit=1)
                frames.append(Frame(workspace, revision, is_new, _nodes_of(stored, revision.record), self.cursor()))
        return frames if found else None


def _position_before(stored: Stored, seq: int) -> Position:
    earlier = stored.history(before=seq, limit=1)
    return stored.revisions_after(earlier[0].seq - 1, 1)[0][0] if earlier else START


def _last_seq_by(stored: Stored, since: str) -> int:
    try:
        if not since.endswith("Z"):
            raise ValueError(since)
        moment = clock.stamp(datetime.fromisoformat(since).astimezone(UTC) - OVERLAP)
    except (ValueError, OverflowError):
        raise InvalidError("Each workspace has its own seq. Across several, `since` is a frame's `cursor`.") from None
    before = 0
    while page := stored.history(before=before, limit=BATCH):
        if older := [revision.seq for revision in page if revision.at < moment]:
            return older[0]
        before = page[-1].seq
    return 0


def _nodes_of(stored: Stored, record: Entity) -> list[Node]:
    keys = () if isinstance(record, Node) else record.nodes
    return [
        node if isinstance(node := stored.record(key), Node) else Node(change_id=key, title="", id=key) for key in keys
    ]
