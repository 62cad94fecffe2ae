"""Exchanging with a team server by hand, and comparing a project with it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, TypeAlias

from sidecar.formats import config
from sidecar.model.edits import differences
from sidecar.model.errors import UnavailableError
from sidecar.model.records import Entity, Node, Value
from sidecar.model.wording import counted
from sidecar.sharing import following, merge, overruled, remote, remote_records
from sidecar.sharing.job_log import JOBS, JobLog
from sidecar.sharing.wire import Receipt
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

State: TypeAlias = Literal["in sync", "local ahead", "remote ahead", "diverged", "files differ"]
_EXAMPLES = 10


class Exchanged(Value, frozen=True, omit_defaults=False):
    url: str
    workspace: str
    added: int
    updated: int
    refused: tuple[str, ...]
    overruled: dict[str, list[str]]


class Side(Value, frozen=True, omit_defaults=False):
    ahead: int
    ids: list[str]
    nodes: int = 0
    edges: int = 0
    themes: int = 0
    documents: int = 0


class Failure(Value, frozen=True):
    job: str
    failure: str
    log: str


class Comparison(Value, frozen=True):
    url: str
    workspace: str
    state: State
    local: Side
    remote: Side
    files: list[str] = []
    """The ids of records whose file in this checkout says something else than the server, or has been removed."""
    refused: tuple[str, ...] = ()
    overruled: dict[str, list[str]] = {}
    background: list[Failure] = []
    notice: str = ""


def push(project: Project, *, everything: bool = False) -> Exchanged:
    with remote.exchange(project) as current:
        if everything or current.link.skipped:
            current.start_again()
        return _exchanged(project, current, current.push())


def pull(project: Project) -> Exchanged:
    with remote.exchange(project) as current:
        if current.link.skipped:
            current.start_again()
        receipt = current.pull()
        current.download(project.log.stored.documents())
        return _exchanged(project, current, receipt)


def _exchanged(project: Project, done: remote.Exchange, receipt: Receipt) -> Exchanged:
    link = done.link
    return Exchanged(
        link.url, link.workspace, receipt.added, receipt.updated, receipt.refused, overruled.unreported(project)
    )


def watch(project: Project, since: str, say: Callable[[str], None]) -> Iterator[dict[str, Any]]:
    """Each frame of the server's events, for ever. `say` is told when it connects, and when it loses the server."""
    from sidecar.sharing.stream import frames

    link = remote.linked(project)
    with remote.connect(project.sidecar.home, link) as server:
        for frame in frames(server, lambda reason: say(f"{reason} Trying again."), since):
            if frame:
                yield frame
            else:
                say(f"Watching {link.workspace} on {link.url}")


def status(project: Project) -> Comparison:
    """Compare every record's content. Equal counts prove nothing."""
    link = remote.linked(project)
    try:
        with remote.connect(project.sidecar.home, link) as server:
            found, refused = remote_records.decoded(project, server.changes()[0])
    except UnavailableError as error:
        queue, _ = remote.queued(project.log.refresh(), link)
        raise UnavailableError(f"{error} The queue holds {counted(len(queue), 'record')}.") from None
    snapshot, theirs = project.snapshot(), merge.newest(found)
    ours = dict(snapshot.stored.shared_records())
    for one in following.news(snapshot, for_a_server=True):
        served = theirs.get(one.key)
        if not served or differences(one, served) or not _is_news(served, ours.get(one.key)):
            ours[one.key] = one  # otherwise a teammate has already told the server
    ours = {record.key: record for record in remote.not_private(snapshot.stored, list(ours.values()))}
    queued = {record.key for record in remote.queued(snapshot.stored, link)[0]}
    ahead = [one for key, one in ours.items() if _is_news(one, theirs.get(key), is_queued=key in queued)]
    behind = [one for key, one in theirs.items() if _is_news(one, ours.get(key))]
    files = _differing_files(snapshot, theirs)
    states: dict[State, object] = {
        "diverged": ahead and (behind or refused),
        "local ahead": ahead,
        "remote ahead": behind or refused,
        "files differ": files,
        "in sync": True,
    }
    named = config.read(project.root).remote.url if project.root else ""
    ignored = f"{config.PATH} names {named[:200]}, which is ignored until you run `decide remote init` with it."
    return Comparison(
        url=link.url,
        workspace=link.workspace,
        state=next(state for state, holds in states.items() if holds),
        local=_side(ours.values(), ahead),
        remote=_side(theirs.values(), behind),
        files=files,
        refused=refused,
        overruled=overruled.unreported(project),
        background=background_failures(project),
        notice="" if named in ("", link.url) else ignored,
    )


def _is_news(record: Entity, other: Entity | None, *, is_queued: bool = False) -> bool:
    """Whether the side that has `other` would learn something from a record. A queued edit does even if it is older."""
    if not other:
        return True
    return not merge.same(remote_records.aligned(record, other), other) and (is_queued or merge.beats(record, other))


def _differing_files(snapshot: Snapshot, theirs: dict[str, Entity]) -> list[str]:
    filed = snapshot.files.nodes | snapshot.files.others
    found = [one for key, one in filed.items() if key not in theirs or differences(one, theirs[key])]
    retired = (key for key, place in snapshot.standing.items() if place == "retired")
    found += [theirs[key] for key in retired if key in theirs and not theirs[key].deleted_at]
    return list(map(overruled.label, found))


def background_failures(project: Project) -> list[Failure]:
    """Each background job whose last attempt failed."""
    logs = {job: JobLog(project.sidecar.home, project.name, job) for job in JOBS}
    return [Failure(job, failure, str(log.path)) for job, log in logs.items() if (failure := log.failure())]


def _side(records: Iterable[Entity], newer: list[Entity]) -> Side:
    counts = Counter(type(record).__name__.lower() + "s" for record in records if not record.deleted_at)
    return Side(len(newer), [node.id for node in newer if isinstance(node, Node)][:_EXAMPLES], **counts)
