"""The frames of the event stream, read from the log. Each points at a write, with enough text to quote."""

from datetime import UTC, datetime, timedelta

from sidecar.model import clock
from sidecar.model.errors import InvalidError
from sidecar.model.records import Document, Edge, Entity, Node, Revision, Theme
from sidecar.model.wording import shorten
from sidecar.present.shapes import Json
from sidecar.service import Sidecar
from sidecar.sharing.wire import START, cursor, position
from sidecar.store.stored import Position, Stored

BATCH = 200
OVERLAP = timedelta(seconds=60)
"""A stream of several workspaces resumes this much early: a write is stamped before it commits, on any replica."""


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

    def read(self, workspace: str) -> list[Json] | None:
        """A workspace's next frames, or None if there are no more. A rewritten log is told from its start."""
        stored = self._sidecar.log(workspace).refresh()
        last = self._positions.get(workspace, START)
        found = stored.revisions_after(last[0] if stored.holds(last) else 0, BATCH)
        frames = []
        for place, revision in found:
            self._positions[workspace] = place
            if not revision.lost:
                frames.append({**_frame(stored, workspace, revision), "cursor": self.cursor()})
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


def _frame(stored: Stored, workspace: str, revision: Revision) -> Json:
    record = revision.record
    is_new = not stored.history(key=record.key, before=revision.seq, limit=1)
    return {
        **_pointer(stored, record),
        "op": "DELETE" if record.deleted_at else "INSERT" if is_new else "UPDATE",
        "workspace": workspace,
        "seq": revision.seq,
        "at": revision.at,
        "author": revision.caller.user,
    }


def _pointer(stored: Stored, record: Entity) -> Json:
    def node(key: str) -> Node:
        found = stored.record(key)
        return found if isinstance(found, Node) else Node(change_id=key, title="", id=key)

    match record:
        case Node():
            return {
                "table": "decision_nodes",
                "id": record.id,
                "change_id": record.change_id,
                "node_type": record.node_type,
                "status": record.status,
                "branch": record.branch,
                "title": shorten(record.title),
            }
        case Edge():
            source = node(record.source)
            return {
                "table": "decision_edges",
                "id": record.key,
                "edge_type": record.edge_type,
                "from_change_id": record.source,
                "to_change_id": record.target,
                "from_id": source.id,
                "to_id": node(record.target).id,
                "branch": source.branch,
            }
        case Document():
            owner = node(record.node)
            return {"table": "node_documents", "id": owner.id, "branch": owner.branch, "title": shorten(record.name)}
        case Theme():
            return {"table": "themes", "id": record.key, "branch": "", "title": shorten(record.name)}
