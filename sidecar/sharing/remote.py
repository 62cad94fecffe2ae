"""Pushing to a team server, and pulling from it.

The local log is the queue: a cursor marks how much of it the server has acknowledged. Merging a record twice changes
nothing, so a request that is repeated after a crash or a lost reply is harmless. Tables are exchanged, not views,
so the branch that happens to be checked out plays no part.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeGuard

import msgspec
from msgspec.structs import replace

from sidecar.disk.files import locked
from sidecar.disk.home import Home
from sidecar.formats import config
from sidecar.model import clock
from sidecar.model.errors import RefusedError
from sidecar.model.records import Caller, Document, Entity, Node
from sidecar.present.shapes import Json, filled
from sidecar.sharing import link as links
from sidecar.sharing import remote_edits, remote_records
from sidecar.sharing.client import Remote, RewrittenError, token_for
from sidecar.sharing.job_log import Job, JobLog
from sidecar.sharing.link import Link
from sidecar.sharing.remote_records import PULLED, encoded, is_ahead_of
from sidecar.sharing.wire import BATCH_BYTES, START, Receipt
from sidecar.store.blobs import content_hash
from sidecar.store.stored import Position, Stored
from sidecar.workspace.project import Project
from sidecar.workspace.sidecar import Sidecar

CALLER = Caller("remote")


def linked(project: Project) -> Link:
    if link := links.read(project.sidecar.home, project.name):
        return link
    if project.root and (url := config.read(project.root).remote.url):
        raise RefusedError(f"{config.PATH} names the server {url[:200]}. If you trust it, run `decide remote init`.")
    raise RefusedError("This project has no server. Run `decide remote login URL`, then `decide remote init URL`.")


def connect(home: Home, link: Link) -> Remote:
    return Remote(link.url, token_for(home, link.url), link.workspace)


def turn(home: Home, workspace: str) -> AbstractContextManager[None]:
    """Held while a link is used or changed. Local writes never wait for it."""
    return locked(home.workspace(workspace) / "remote.lock")


class Exchange:
    def __init__(self, table: Project, remote: Remote, link: Link) -> None:
        self._table = table
        self._remote = remote
        self._blobs = table.sidecar.blobs
        self.link = link if table.log.refresh().holds(link.local_end) else link.restarted()
        self.references: Json = {}
        """The lines of the checkout that named a handle which a pull has changed."""

    def push(self) -> Receipt:
        """If the server renumbers a node, its new handle is pulled at once."""
        receipt = self._run("push", self._push)
        if receipt.renumbered:
            self.pull()
        return receipt

    def pull(self) -> Receipt:
        return self._run("follow", self._pull)

    def start_again(self) -> None:
        self.link = self.link.restarted()

    def _run(self, job: Job, step: Callable[[], Receipt]) -> Receipt:
        """Take a step, and note the outcome in the log of the background job that takes such steps."""
        try:
            receipt = step()
        except RewrittenError:
            self.start_again()
            receipt = step()
        log = JobLog(self._table.sidecar.home, self._table.name, job)
        if receipt.refused:
            log.failed(f"Refused {receipt.refused[0]}")
        else:
            log.worked()
        return receipt

    def _save(self, link: Link, receipt: Receipt) -> None:
        skipped = link.skipped or bool(receipt.refused)
        self.link = replace(link, local_end=self._table.log.stored.position(), skipped=skipped)
        links.save(self._table.sidecar.home, self._table.name, self.link)

    def _push(self) -> Receipt:
        queue, end = queued(self._table.log.refresh(), self.link)
        if any(isinstance(record, Node) and record.updated_at != record.created_at for record in queue):
            self._fetch()  # an edit must not replace one on the server that it hasn't seen
            queue, end = queued(self._table.log.refresh(), self.link)
        for record in queue:  # first, so that a teammate who hears of a document can fetch it
            if _is_attached(record) and (data := self._blobs.get(record.content_hash)) is not None:
                self._remote.upload(record.content_hash, data)
        total = Receipt()
        for batch in _batches(map(encoded, sorted(queue, key=lambda record: not isinstance(record, Node)))):
            total += self._remote.push(batch, total.cursor or self.link.server_end)
        self._save(replace(self.link, pushed=end, server_end=total.cursor), total)
        return total

    def _fetch(self) -> tuple[list[Entity], tuple[str, ...], str]:
        """The server's changes, the reasons for any that are refused, and the next cursor.

        A queued edit of a node that is among them is combined with it.
        """
        raws, end = self._remote.changes(self.link.pulled, self.link.server_end)
        records, refused = remote_records.decoded(self._table, raws)
        remote_edits.combine(self._table, CALLER, records, sent=(self.link.pushed or START)[0])
        return records, refused, end

    def _pull(self) -> Receipt:
        records, refused, end = self._fetch()
        # All at once: two nodes may swap handles across a page's edge.
        receipt, moved = remote_records.take(self._table, CALLER, records, PULLED)
        receipt = replace(receipt, refused=refused)
        if moved:
            from sidecar.sharing.renumbering import follow_moves

            found = follow_moves(self._table, moved)
            self.references = filled(referencesUpdated=list(found.updated), referencesUnclear=found.unclear)
        self.download(self._table.log.stored.changed_since(self.link.local_end) or ())
        self._save(replace(self.link, pulled=end, server_end=end), receipt)
        return receipt

    def download(self, records: Iterable[Entity]) -> None:
        for record in records:
            if _is_attached(record) and not self._blobs.has(record.content_hash):
                data = self._remote.download(record.content_hash)
                if data is not None and content_hash(data) == record.content_hash:
                    self._blobs.put(data)


def queued(stored: Stored, link: Link) -> tuple[list[Entity], Position]:
    """The records that the server may lack, and the place in the log that sending them reaches."""
    queue, end = [], link.pushed or START
    for place, revision in remote_records.standing_after(stored, end[0]):
        end = place
        if revision and (revision.action != PULLED or link.pushed is None):
            queue.append(revision.record)
    return queue, end


def _is_attached(record: Entity) -> TypeGuard[Document]:
    return isinstance(record, Document) and not record.deleted_at


def _batches(records: Iterable[bytes]) -> Iterator[list[bytes]]:
    """There is always one, so that even an empty queue learns whether the server still has what it was sent."""
    batch: list[bytes] = []
    size = 0
    for record in records:
        if size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(record)
        size += len(record)
    yield batch


def table_of(home: Home, workspace: str) -> Project:
    """A workspace with no checkout's files laid over it."""
    return Sidecar(home, None).project(workspace, create=True)


@contextmanager
def exchange(table: Project) -> Iterator[Exchange]:
    home = table.sidecar.home
    with turn(home, table.name), connect(home, link := linked(table)) as remote:
        yield Exchange(table, remote, link)


def _linked_table(project: Project) -> Project:
    linked(project)
    return table_of(project.sidecar.home, project.name)


def push(project: Project, *, everything: bool = False) -> Json:
    """Send the queue, and the decisions of this checkout's files."""
    with exchange(table := _linked_table(project)) as current:
        filed, refused = remote_records.decoded(table, map(msgspec.Raw, map(encoded, unsent_files(project))))
        remote_records.take(table, CALLER, filed, "read from file")
        if everything or current.link.skipped:
            current.start_again()
        return _report(current, Receipt(refused=refused) + current.push())


def unsent_files(project: Project) -> list[Node]:
    """Filed nodes that say something else than the table. An ADR has no time of its own, so it gets the present."""
    snapshot = project.snapshot()
    known = {record.key: record for record in snapshot.stored.records(list(snapshot.filed))}
    unsent = []
    for key, filed in snapshot.filed.items():
        here = known.get(key)
        node = replace(filed, updated_at=clock.after(here.updated_at)) if here and filed.is_adr else filed
        if is_ahead_of(node, here):
            unsent.append(node)
    return unsent


def pull(project: Project) -> Json:
    with exchange(table := _linked_table(project)) as current:
        if current.link.skipped:
            current.start_again()
        receipt = current.pull()
        current.download(table.log.stored.documents())
        return _report(current, receipt)


def _report(done: Exchange, receipt: Receipt) -> Json:
    counts = {name: getattr(receipt, name) for name in ("added", "updated", "renumbered", "refused")}
    return {"url": done.link.url, "workspace": done.link.workspace, **counts, **done.references}
