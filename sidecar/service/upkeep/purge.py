"""Erasing a record for good. Everything else only ever adds to the log."""

import shlex
import shutil
from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from sidecar.disk.files import inside
from sidecar.formats.config import GRAPH
from sidecar.formats.decision_file import path_for
from sidecar.indexes import vectors
from sidecar.model import clock
from sidecar.model.errors import RefusedError
from sidecar.model.graph import ends
from sidecar.model.records import (
    PULLED,
    PURGED,
    READ_FROM_FILE,
    Caller,
    Document,
    Edge,
    Entity,
    Node,
    Revision,
    Value,
    Vector,
)
from sidecar.service.agents.conversation import Conversation
from sidecar.service.history import ever_named
from sidecar.sharing import conflicts, link
from sidecar.store.blobs import is_hash
from sidecar.store.mirror import Origin
from sidecar.workspace import helpers
from sidecar.workspace.change import Change
from sidecar.workspace.names import GLOBAL
from sidecar.workspace.project import Project
from sidecar.workspace.writing import writing

_ERASED = "(erased)"
"""The title of a goal or option whose words are gone, and which stays because something else links to it."""
_ARRIVALS = {Origin.FILE: READ_FROM_FILE, Origin.SERVER: PULLED}


class Purged(Value, frozen=True):
    purged: str
    revisions: int
    notice: str


def purge(project: Project, caller: Caller, reference: str, *, history_only: bool = False) -> Purged:
    """Erase a node with its edges and attachments, and the stored goal and options that repeat its words.

    A blank tombstone stays, so that the handle is never reused and a team server deletes the node too.
    """
    owner, node = ever_named(project, reference)
    if node.is_adr and not history_only:
        raise RefusedError(f"{node.id} is the file {node.path}. Edit or remove that, then purge with --history-only.")
    if not history_only and owner.snapshot().by_key(node.change_id):
        with writing(owner, caller) as change:
            change.delete(change.snapshot.get(node.change_id))
    with writing(owner, caller) as change:
        stored = {record.key: record for record in change.snapshot.stored.records()}
        filed = change.snapshot.files.nodes | change.snapshot.files.others
        known = stored | filed
        final = _final(change, node.key, known, history_only)
        final |= {key: _placed(record, stored[key]) for key, record in final.items() if key in stored}
        change.graph |= {key: record for key, record in final.items() if key in filed and filed[key].path == GRAPH}
        staying = [record for record in (known | final).values() if isinstance(record, Node)]
        erased = _rewrite(change, {key: final[key] for key in final if key in stored}, vectors.passages_of(staying))
    if owner.checkout:
        conflicts.forget(owner.checkout)
    _drop_attachments(owner, {r.content_hash for r in final.values() if isinstance(r, Document)})
    notice = "Copies in git history, backups, exports and set-aside files stay. Rotate a leaked secret."
    if not node.is_global and (server := link.read(owner.sidecar.home, owner.name)):
        command = shlex.join(["decide", "purge", node.key, *["--history-only"] * history_only])
        notice += (
            f" The team server at {server.url} still has its history, and so does each checkout that pulled it."
            f" Run `decide remote push` here. Then run `{command} --project {shlex.quote(server.workspace)}` on the"
            " server, and the same without --project in those checkouts."
        )
    if not _drop_caches(owner):
        notice += f" So may some in {owner.sidecar.home.cache}: close editors and agents, then delete that folder."
    return Purged(node.id, erased, notice)


def _final(change: Change, key: str, known: dict[str, Entity], history_only: bool) -> dict[str, Entity]:
    """What is to be left of a node and of each record that was written for it."""
    nodes = {name: record for name, record in known.items() if isinstance(record, Node) and not record.deleted_at}
    live = [node for name, node in nodes.items() if history_only or name != key]
    today = {record.key: record for record in helpers.implied_by(live, nodes)}
    edges = [record for record in known.values() if isinstance(record, Edge)]
    own = {key, *_copies(change, key, known, nodes, edges)}
    used = ends(edge for edge in edges if not edge.deleted_at and not own.issuperset(edge.nodes))
    erased = (own - today.keys() - used - {key}).union(() if history_only else [key])
    related = (r for r in known.values() if r.nodes and (own.issuperset(r.nodes) or {key, *erased} & set(r.nodes)))

    def left_of(record: Entity) -> Entity:
        is_copy = isinstance(record, Edge) and record.edge_type in helpers.VERDICTS and record.source in own - {key}
        if record.deleted_at or erased.intersection(record.nodes) or (is_copy and record.key not in today):
            return _blank(record)
        now, implied = clock.after(record.updated_at), today.get(record.key)
        if is_copy and isinstance(record, Edge) and isinstance(implied, Edge) and record.rationale != implied.rationale:
            record = replace(record, rationale=implied.rationale, updated_at=now)
        elif isinstance(record, Node) and record.key != key:
            title = implied.title if isinstance(implied, Node) else _ERASED
            record = record if title == record.title else replace(record, title=title, updated_at=now)
        return _kept(change, record)

    return {record.key: left_of(record) for record in related}


def _copies(change: Change, key: str, known: dict[str, Entity], nodes: dict[str, Node], edges: list[Edge]) -> set[str]:
    """The stored goals and options that repeat what a decision has ever said. Deleted ones still hold their words."""
    versions = [known.get(key), *(one.record for one in change.snapshot.stored.history(key=key))]
    past = list(helpers.implied_by((one for one in versions if isinstance(one, Node)), nodes))
    titles = {one.title for one in past if isinstance(one, Node)}
    found = {one.key for one in past if isinstance(one, Node) and getattr(known.get(one.key), "title", "") in titles}
    for _ in ("options", "goal"):
        above = (known.get(edge.source) for edge in edges if edge.target == key or edge.target in found)
        found |= {one.key for one in above if isinstance(one, Node) and one.helper}
    return found


def _placed(record: Entity, stored: Entity) -> Entity:
    """A record that was read from a file, with what only the table knows of it."""
    if isinstance(record, Node) and isinstance(stored, Node) and not record.deleted_at:
        return replace(record, number=stored.number, unmerged=stored.unmerged, followed=stored.followed)
    return replace(record, number=stored.number) if isinstance(record, Node) and isinstance(stored, Node) else record


def _kept(change: Change, record: Entity) -> Entity:
    """A record as it stands. A file that was named after an earlier title takes the name of today's.

    Where the disk ignores case, removing a name that differs only in case would remove the new file.
    """
    path = path_for(record) if isinstance(record, Node) else ""
    if path and record.path.endswith(path[-12:]) and record.path.casefold() != path.casefold():
        if record.key in change.snapshot.filed and change.project.root:
            change.files |= {path: inside(change.project.root, record.path).read_bytes(), record.path: None}
        record = replace(record, path=path)
    return replace(record, file_says="")


def _drop_caches(owner: Project) -> bool:
    """False if a file could not be removed, as on Windows while another process has it open."""
    owner.log.close()
    owner.sidecar.log(GLOBAL).close()
    failures: list[BaseException] = []
    at_work = Conversation.in_a_turn(owner.sidecar.home)
    shutil.rmtree(owner.sidecar.home.cache, onerror=lambda function, path, error: failures.append(error[1]))
    for conversation in at_work:  # its checkpoints quoted decisions, and its audit must not pass in silence
        conversation.first("purged")
    return not any(isinstance(failure, PermissionError) for failure in failures)


def _rewrite(change: Change, final: dict[str, Entity], digests: Collection[str]) -> int:
    """Leave some records with no earlier state, and only the given vectors. Returns how many revisions went."""
    erased = sum(len(change.snapshot.stored.history(key=key)) for key in final)

    sources = change.snapshot.stored.origins(final)

    def kept(entries: Iterable[Revision | Vector]) -> Iterator[Revision | Vector]:
        for entry in entries:
            if entry.digest in digests if isinstance(entry, Vector) else entry.record.key not in final:
                yield entry
        for key, record in final.items():
            if not record.deleted_at and (arrival := _ARRIVALS.get(sources[key])):  # its standing depends on that
                yield Revision(0, clock.now(), arrival, change.caller, record)
            yield Revision(0, clock.now(), "purged", change.caller, record)

    change.project.log.rewrite(kept)
    return erased


def _drop_attachments(owner: Project, hashes: set[str]) -> None:
    """Bytes are shared between workspaces, so they go only when no document is left that has them."""
    sidecar = owner.sidecar
    for name in (*sidecar.names(), GLOBAL) if hashes else ():
        hashes -= {document.content_hash for document in sidecar.log(name).refresh().documents()}
    for digest in filter(is_hash, hashes):
        for file in (sidecar.home.path / "documents").glob(f"*/{digest}"):
            file.unlink()


def _blank(record: Entity) -> Entity:
    now = clock.after(record.updated_at)
    match record:
        case Node():
            blank = Node(change_id=record.change_id, title=PURGED, id=record.id, number=record.number)
            record = replace(blank, node_type=record.node_type, helper=record.helper, created_at=record.created_at)
        case Edge():
            record = replace(record, rationale="", extra={})
        case Document():
            record = replace(record, name=PURGED, description="", extra={})
    return replace(record, updated_at=now, deleted_at=now, file_says="")
