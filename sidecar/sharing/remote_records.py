"""Records in transit between a client and a team server. Each side vets what the other sends in the same way."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import msgspec
from msgspec.structs import replace

from sidecar.formats.config import FOLDER, GRAPH
from sidecar.model import clock, handles
from sidecar.model.edits import as_filed, portable
from sidecar.model.errors import InvalidError
from sidecar.model.records import PULLED, Caller, Document, Edge, Entity, Node, Revision
from sidecar.sharing import merge
from sidecar.sharing.wire import BATCH_BYTES, Page, Receipt, StaleError, cursor
from sidecar.store.blobs import is_hash
from sidecar.store.stored import Position, Stored
from sidecar.workspace.project import Project

CALLER = Caller("remote")
CLOCK_SLACK = timedelta(days=1)
_REVISIONS_PER_READ = 200
_NAME = re.compile(r"[^\x00-\x1f]{1,300}")
_entity = msgspec.json.Decoder(Entity).decode


def encoded(record: Entity) -> bytes:
    return msgspec.json.encode(portable(record))


def standing_after(stored: Stored, seq: int) -> Iterator[tuple[Position, Revision | None]]:
    """Each place in a log past a seq, with its revision if that is still the record's newest."""
    while found := stored.revisions_after(seq, _REVISIONS_PER_READ):
        for place, revision in found:
            stands = (
                not (revision.lost or revision.in_file) and stored.shared_record(revision.record.key) == revision.record
            )
            yield place, revision if stands else None
        seq = found[-1][0][0]


def page(stored: Stored, after: Position) -> Page:
    """The next of the records that have changed since a place in the log."""
    records, size, end = [], 0, after
    for place, revision in standing_after(stored, after[0]):
        end = place
        if revision:
            records.append(msgspec.Raw(data := encoded(revision.record)))
            if (size := size + len(data)) > BATCH_BYTES:
                break
    return Page(records, cursor(end), more=size > BATCH_BYTES)


def decoded(project: Project, raws: Iterable[msgspec.Raw]) -> tuple[list[Entity], tuple[str, ...]]:
    """The records that are fit to store, and what is wrong with each of the others."""
    records, refused = [], []
    for raw in raws:
        name = "A record"
        try:
            record = portable(_entity(raw))
            name = (isinstance(record, Node) and record.id[:80]) or record.key[:200]
            _vet(project, record)
            records.append(record)
        except (InvalidError, msgspec.DecodeError, ValueError, RecursionError) as error:
            refused.append(f"{name}: {error}")
    return records, tuple(refused)


def _vet(project: Project, record: Entity) -> None:
    _within_limits(record)
    as_filed(record)
    if record.path not in ("", GRAPH) and not (isinstance(record, Node) and _is_record_file(record)):
        raise InvalidError("its path is not that of a decision file or an ADR inside a repository.")
    for stamp in filter(None, (record.created_at, record.updated_at, record.deleted_at)):
        if len(stamp) != len(clock.now()) or clock.stamp(clock.moment(stamp)) != stamp:
            raise InvalidError("its times are not UTC timestamps.")
    if record.updated_at > clock.stamp(datetime.now(UTC) + CLOCK_SLACK):
        raise InvalidError("it is dated in the future, so it would win every merge. Check the clock.")
    match record:
        case Node():
            _vet_node(project, record)
        case Edge() if record.source == record.target and not record.deleted_at:
            raise InvalidError("an edge can't lead from a node to itself.")
        case Document() if not is_hash(record.content_hash):
            raise InvalidError("its content hash is not a SHA-256.")


def _vet_node(project: Project, node: Node) -> None:
    from sidecar.checks.validate import validate
    from sidecar.formats.identity import vet_key

    vet_key(node)
    if not _NAME.fullmatch(node.id) or node.id.lower().startswith(handles.GLOBAL_PREFIX) != project.is_global:
        raise InvalidError("its id doesn't belong in this workspace.")
    if not 0 <= (node.confidence or 0) <= 100:
        raise InvalidError("its confidence is not from 0 to 100.")
    if node.elsewhere or node.private:
        raise InvalidError("it is private, or is marked as one machine sees it.")
    for check in () if node.deleted_at else node.checks:
        validate(check, node.files)


def _is_record_file(node: Node) -> bool:
    """`restore` writes a decision's file again, so its path must never be that of any other file."""
    parts = node.path.lower().split("/")
    if {"", ".", "..", ".git"} & set(parts) or re.search(r"[\\:\x00-\x1f]", node.path):
        return False
    return node.is_adr or (parts[0] == FOLDER and node.path.endswith(".md"))


def aligned(record: Entity, here: Entity | None, author: str = "") -> Entity:
    """A record with this side's own idea of who made it. On a server, that is the token that first sent it."""
    return replace(record, author=here.author if here else author or record.author)


def take_pushed(project: Project, caller: Caller, records: list[Entity], seen: Position | None) -> Receipt:
    """On a server. `seen` is how far the client has pulled: a record that has changed since must be merged there."""
    added = updated = 0
    if _news(project.log.refresh(), records, ""):
        from sidecar.workspace.writing import writing

        with writing(project, caller) as change:
            stored = change.snapshot.stored
            unseen = {record.key for record in stored.changed_since(seen) or ()} if seen else set()
            for record, here in _news(stored, records, caller.user):
                if record.key in unseen:
                    raise StaleError("Others keep changing the same records. Try again.")
                if not here or merge.beats(record, here):
                    change.keep(record, "pushed")
                    added, updated = added + (not here), updated + bool(here)
    return Receipt(added, updated, cursor=cursor(project.log.stored.position()))


def take_pulled(project: Project, records: list[Entity], sent: int) -> Receipt:
    """`sent` is the last seq here that the server has acknowledged. An edit that is later is combined with theirs."""
    added = updated = 0
    if _news(project.log.refresh(), records, ""):  # with nothing new, nothing is locked
        from sidecar.workspace.writing import writing

        with writing(project, CALLER) as change:
            for theirs, ours in _news(change.snapshot.stored, records, ""):
                merged = _merged(change.snapshot.stored, ours, theirs, sent) if ours else [(theirs, PULLED)]
                for record, action in merged:
                    change.keep(record, action)
                added, updated = added + (not ours), updated + bool(ours and merged)
    return Receipt(added, updated)


def _merged(stored: Stored, ours: Entity, theirs: Entity, sent: int) -> list[tuple[Entity, str]]:
    """The revisions that take in the server's record."""
    past = [one for one in stored.history(key=ours.key) if not (one.lost or one.in_file)]
    base = next((one for one in past if one.seq <= sent or one.action == PULLED), None)
    if base is past[0]:
        return [(theirs, PULLED)] if merge.beats(theirs, ours) else []
    if any(merge.same(theirs, one.record) for one in past) or (base and merge.beats(base.record, theirs)):
        return []
    both = merge.exchanged(base.record if base else None, ours, theirs)
    with suppress(InvalidError):
        _within_limits(both)
        # What lost to a delete isn't even kept in history, or a peer would undo a purge.
        return [*([] if both.deleted_at else [(theirs, PULLED)]), (both, "combined")]
    return [(theirs, PULLED)] if merge.beats(theirs, ours) else []  # together they are too large


def _within_limits(record: Entity) -> None:
    from sidecar.workspace.record_limits import within_limits

    within_limits(record)


def _news(stored: Stored, records: list[Entity], author: str) -> list[tuple[Entity, Entity | None]]:
    """Each record that differs from the one here, with that one."""
    pairs = ((record, stored.shared_record(key)) for key, record in merge.newest(records).items())
    pairs = ((aligned(record, here, author), here) for record, here in pairs)
    return [(record, here) for record, here in pairs if not (here and merge.same(record, here))]
