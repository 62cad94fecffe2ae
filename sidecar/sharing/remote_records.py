"""Records in transit between a client and a team server. Each side vets what the other sends in the same way."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import TypeAlias

import msgspec
from msgspec.structs import replace

from sidecar.model import clock, handles
from sidecar.model.errors import InvalidError
from sidecar.model.records import Caller, Document, Edge, Entity, Node, Revision
from sidecar.sharing import merge
from sidecar.sharing.wire import BATCH_BYTES, Page, Receipt, cursor
from sidecar.store.blobs import is_hash
from sidecar.store.stored import Position, Stored
from sidecar.workspace.project import Project

Moves: TypeAlias = list[tuple[str, Node]]
"""Nodes that were here and have a new handle, each with its old one."""
PULLED = "pulled"
PUSHED = "pushed"
CLOCK_SLACK = timedelta(days=1)
_REVISIONS_PER_READ = 200
_NAME = re.compile(r"[^\x00-\x1f]{1,300}")
_entity = msgspec.json.Decoder(Entity).decode


def encoded(record: Entity) -> bytes:
    return msgspec.json.encode(merge.portable(record))


def standing_after(stored: Stored, seq: int) -> Iterator[tuple[Position, Revision | None]]:
    """Each place in a log past a seq, with its revision if that is still the record's newest."""
    while found := stored.revisions_after(seq, _REVISIONS_PER_READ):
        for place, revision in found:
            stands = not revision.lost and stored.record(revision.record.key) == revision.record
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
            record = merge.portable(_entity(raw))
            name = (isinstance(record, Node) and record.id[:80]) or record.key[:200]
            _vet(project, record)
            records.append(record)
        except (InvalidError, msgspec.DecodeError, ValueError, RecursionError) as error:
            refused.append(f"{name}: {error}")
    return records, tuple(refused)


def _vet(project: Project, record: Entity) -> None:
    from sidecar.workspace.writing import within_limits

    within_limits(record)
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
    if node.path and not _is_record_file(node):
        raise InvalidError("its path is not that of a decision file or an ADR inside a repository.")
    for check in () if node.deleted_at else node.checks:
        validate(check, node.files)


def _is_record_file(node: Node) -> bool:
    """`restore` writes a decision's file again, so its path must never be that of any other file."""
    from sidecar.formats.config import FOLDER

    parts = node.path.lower().split("/")
    if {"", ".", "..", ".git"} & set(parts) or re.search(r"[\\:\x00-\x1f]", node.path):
        return False
    return node.is_adr or (parts[0] == FOLDER and node.path.endswith(".md"))


def aligned(record: Entity, here: Entity | None, author: str = "") -> Entity:
    """A record with this side's own idea of who made it. On a server, that is the token that first sent it."""
    return replace(record, author=here.author if here else author or record.author)


def is_ahead_of(record: Entity, other: Entity | None) -> bool:
    """Whether the side that has `other` would learn something from a record."""
    if not other:
        return True
    record = aligned(record, other)
    return not merge.says_the_same(record, other) and merge.beats(record, other)


def take(project: Project, caller: Caller, records: list[Entity], action: str) -> tuple[Receipt, Moves]:
    """Merge records that were pushed to this server, or pulled from one. With nothing new, nothing is locked."""
    receipt = Receipt()
    moved: Moves = []
    if _news(project.log.refresh(), records, ""):
        from sidecar.sharing.merging import absorb
        from sidecar.workspace.writing import writing

        with writing(project, caller) as change:
            news = _news(change.snapshot.stored, records, caller.user if action == PUSHED else "")
            done = absorb(change, news, action, keep_handles=action == PULLED)
        receipt = Receipt(len(done.added), len(done.updated), len(done.renumbered))
        moved = done.moved
    return replace(receipt, cursor=cursor(project.log.stored.position())), moved


def _news(stored: Stored, records: list[Entity], author: str) -> list[Entity]:
    """What lost to a delete isn't even kept in history, or a peer would undo a purge."""
    known = {record.key: record for record in stored.records([record.key for record in records])}
    pairs = ((aligned(record, known.get(record.key), author), known.get(record.key)) for record in records)
    return [
        record
        for record, here in pairs
        if not here or not (merge.same(record, here) or (here.deleted_at and merge.beats(here, record)))
    ]
