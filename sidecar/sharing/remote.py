"""Pushing to a team server, and pulling from it.

The local log is the queue: a cursor marks how much of it the server has acknowledged. Merging a record twice changes
nothing, so a request that is repeated after a crash or a lost reply is harmless. Edits that git carries are not sent:
the server learns of them from the default branch.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TypeGuard

from msgspec.structs import replace

from sidecar.disk.files import locked
from sidecar.disk.home import Home
from sidecar.formats import config
from sidecar.model.errors import RefusedError
from sidecar.model.records import PULLED, READ_FROM_FILE, Document, Entity, Node
from sidecar.sharing import following, remote_records
from sidecar.sharing import link as links
from sidecar.sharing.client import Remote, token_for
from sidecar.sharing.job_log import Job, JobLog
from sidecar.sharing.link import Link
from sidecar.sharing.remote_records import CALLER, encoded
from sidecar.sharing.wire import BATCH_BYTES, START, Receipt, RewrittenError, StaleError
from sidecar.store.blobs import content_hash
from sidecar.store.stored import Position, Stored
from sidecar.workspace.project import Project

_TRIES = 8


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


def marks_of(project: Project) -> list[str]:
    """What tells a repository from a namesake: its origin, if it has one, and its first commits."""
    identity = project.sidecar.registry.identity(project.checkout) if project.checkout else None
    return [*filter(None, [identity.origin]), *identity.roots[:10]] if identity else []


class Exchange:
    def __init__(self, project: Project, remote: Remote, link: Link) -> None:
        self._project = project
        self._remote = remote
        self._blobs = project.sidecar.blobs
        is_intact = project.log.refresh().holds(link.local_end)
        self.link = link if is_intact else link.restarted(project.log.stored.position()[0])

    def push(self) -> Receipt:
        return self._run("push", self._push)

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
        log = JobLog(self._project.sidecar.home, self._project.name, job)
        if receipt.refused:
            log.failed(f"Refused {receipt.refused[0]}")
        else:
            log.worked()
        return receipt

    def _save(self, link: Link, receipt: Receipt) -> None:
        skipped = link.skipped or bool(receipt.refused)
        self.link = replace(link, local_end=self._project.log.stored.position(), skipped=skipped)
        links.save(self._project.sidecar.home, self._project.name, self.link)

    def _push(self) -> Receipt:
        """The server takes no edit that was made without seeing its own last one, so each try starts with a pull."""
        for _ in range(_TRIES - 1):
            with suppress(StaleError):
                return self._push_once()
        return self._push_once()

    def _push_once(self) -> Receipt:
        self._pull()
        self._follow_files()
        queue, end = queued(self._project.log.refresh(), self.link)
        for record in queue:  # first, so that a teammate who hears of a document can fetch it
            if _is_attached(record) and (data := self._blobs.get(record.content_hash)) is not None:
                self._remote.upload(record.content_hash, data)
        total, marks = Receipt(), marks_of(self._project)
        for batch in _batches(map(encoded, sorted(queue, key=lambda record: not isinstance(record, Node)))):
            total += self._remote.push(batch, total.cursor or self.link.server_end, self.link.pulled, marks)
        self._save(replace(self.link, pushed=end, acknowledged=end[0], server_end=total.cursor), total)
        return total

    def _follow_files(self) -> None:
        seen = self._project.snapshot()
        if news := following.news(seen, for_a_server=True):
            from sidecar.workspace.writing import writing

            with writing(self._project, CALLER) as change:
                for record in news if change.snapshot is seen else following.news(change.snapshot, for_a_server=True):
                    change.keep(record, READ_FROM_FILE)

    def _pull(self) -> Receipt:
        raws, end = self._remote.changes(self.link.pulled, self.link.server_end)
        records, refused = remote_records.decoded(self._project, raws)
        receipt = replace(remote_records.take_pulled(self._project, records, self.link.sent), refused=refused)
        self.download(self._project.log.stored.changed_since(self.link.local_end) or ())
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
    edited = (one for one in queue if isinstance(one, Node) and one.updated_at != one.created_at)
    for node in [one for one in edited if any(getattr(r.record, "private", 0) for r in stored.history(key=one.key))]:
        queue += [*stored.edges([node.key]), *stored.documents(node.key)]  # these were held back with it
    return not_private(stored, queue), end


def not_private(stored: Stored, records: list[Entity]) -> list[Entity]:
    """Without private nodes, and what is linked or attached to them."""
    nodes = stored.records({key for record in records for key in record.nodes})
    private = {node.key for node in nodes if isinstance(node, Node) and node.private}
    return [record for record in records if private.isdisjoint(record.nodes)]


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


@contextmanager
def exchange(project: Project) -> Iterator[Exchange]:
    home = project.sidecar.home
    linked(project)  # before the lock, which would make the workspace's folder
    with turn(home, project.name), connect(home, link := linked(project)) as remote:
        yield Exchange(project, remote, link)
