"""Erasing a record for good. Everything else only ever adds to the log."""

import shutil
from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from sidecar.disk.files import inside
from sidecar.formats.config import GRAPH
from sidecar.formats.decision_file import path_for
from sidecar.indexes import vectors
from sidecar.model import clock
from sidecar.model.errors import RefusedError
from sidecar.model.records import PURGED, Caller, Document, Edge, Entity, Node, Revision, Value, Vector
from sidecar.service.history import ever_named
from sidecar.sharing import conflicts
from sidecar.store.blobs import is_hash
from sidecar.workspace.project import Project
from sidecar.workspace.registry import GLOBAL
from sidecar.workspace.writing import Change, writing


class Purged(Value, frozen=True):
    purged: str
    revisions: int
    notice: str


def purge(project: Project, caller: Caller, reference: str, *, history_only: bool = False) -> Purged:
    """Erase a node with its edges and attachments, and the goal and options that format 1 stored for it.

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
        doomed = [known[key] for key in sorted(_written_for(node.key, known) & known.keys())]
        final = {r.key: _kept(change, r) if history_only and not r.deleted_at else _blank(r) for r in doomed}
        change.graph |= {key: record for key, record in final.items() if key in filed and filed[key].path == GRAPH}
        staying = [record for record in (known | final).values() if isinstance(record, Node)]
        erased = _rewrite(change, {key: final[key] for key in final if key in stored}, vectors.passages_of(staying))
    if owner.checkout:
        conflicts.forget(owner.checkout)
    _drop_attachments(owner, {r.content_hash for r in doomed if isinstance(r, Document)})
    notice = "Copies in git history, backups, exports, set-aside files and a team server stay. Rotate a leaked secret."
    if not _drop_caches(owner):
        notice += f" So may some in {owner.sidecar.home.cache}: close editors and agents, then delete that folder."
    return Purged(node.id, erased, notice)


def _kept(change: Change, record: Entity) -> Entity:
    """A record as it stands. A file that was named after an earlier title takes the name of today's."""
    if isinstance(record, Node) and record.path.endswith((path := path_for(record))[-12:]) and record.path != path:
        if record.key in change.snapshot.filed and change.project.root:
            change.files |= {path: inside(change.project.root, record.path).read_bytes(), record.path: None}
        record = replace(record, path=path)
    return replace(record, file_says="")


def _drop_caches(owner: Project) -> bool:
    """False if a file could not be removed, as on Windows while another process has it open."""
    owner.log.close()
    owner.sidecar.log(GLOBAL).close()
    failures: list[BaseException] = []
    shutil.rmtree(owner.sidecar.home.cache, onerror=lambda function, path, error: failures.append(error[1]))
    return not any(isinstance(failure, PermissionError) for failure in failures)


def _rewrite(change: Change, final: dict[str, Entity], digests: Collection[str]) -> int:
    """Leave one revision of each of some records, and only the given vectors. Returns how many revisions went."""
    erased = sum(len(change.snapshot.stored.history(key=key)) for key in final)

    def kept(entries: Iterable[Revision | Vector]) -> Iterator[Revision | Vector]:
        for entry in entries:
            if entry.digest in digests if isinstance(entry, Vector) else entry.record.key not in final:
                yield entry
        for record in final.values():
            yield Revision(0, clock.now(), "purged", change.caller, record)

    change.project.log.rewrite(kept)
    return erased


def _written_for(key: str, records: dict[str, Entity]) -> set[str]:
    """A node's key, with those of its edges, its documents, and the helper nodes that serve nothing else.

    Deleted records count: an option that an edit dropped still holds its words.
    """
    edges = [record for record in records.values() if isinstance(record, Edge)]
    helpers = {name for name, record in records.items() if isinstance(record, Node) and record.helper}
    nodes = {key}
    for _ in ("options", "goal"):
        above = {edge.source for edge in edges if edge.target in nodes} & helpers
        nodes |= above - {edge.source for edge in edges if not edge.deleted_at and edge.target not in nodes | above}
    attached = (r.key for r in records.values() if isinstance(r, Document) and r.node in nodes)
    return {*nodes, *attached, *(edge.key for edge in edges if edge.source in nodes or edge.target in nodes)}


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
