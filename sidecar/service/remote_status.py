"""Comparing a project with its team server."""

from collections import Counter
from collections.abc import Iterable

from sidecar.formats import config
from sidecar.model.errors import UnavailableError
from sidecar.model.records import Entity, Node
from sidecar.model.wording import counted
from sidecar.present.shapes import Json, filled
from sidecar.sharing import merge, remote, remote_records
from sidecar.sharing.job_log import JOBS, JobLog
from sidecar.sharing.remote_records import is_ahead_of
from sidecar.workspace.project import Project

EXAMPLES = 10
KINDS = ("nodes", "edges", "themes", "documents")


def status(project: Project) -> Json:
    """Compare every record's content. Equal counts prove nothing."""
    link = remote.linked(project)
    try:
        with remote.connect(project.sidecar.home, link) as server:
            found, refused = remote_records.decoded(project, server.changes()[0])
    except UnavailableError as error:
        queue, _ = remote.queued(project.log.refresh(), link)
        raise UnavailableError(f"{error} The queue holds {counted(len(queue), 'record')}.") from None
    theirs = merge.newest(found)
    ours = {record.key: record for record in (*project.log.refresh().records(), *remote.unsent_files(project))}
    ahead, behind = _newer(ours, theirs), _newer(theirs, ours)
    return {
        "url": link.url,
        "workspace": link.workspace,
        "state": _state(ahead=bool(ahead), behind=bool(behind or refused)),
        "local": _side(ours.values(), ahead),
        "remote": _side(theirs.values(), behind),
        **filled(refused=refused, background=background_failures(project), notice=_ignored_url(project, link.url)),
    }


def background_failures(project: Project) -> list[Json]:
    """Each background job whose last attempt failed."""
    logs = {job: JobLog(project.sidecar.home, project.name, job) for job in JOBS}
    return [
        {"job": job, "failure": failure, "log": str(log.path)}
        for job, log in logs.items()
        if (failure := log.failure())
    ]


def _state(*, ahead: bool, behind: bool) -> str:
    if ahead:
        return "diverged" if behind else "local ahead"
    return "remote ahead" if behind else "in sync"


def _ignored_url(project: Project, url: str) -> str:
    named = config.read(project.root).remote.url if project.root else ""
    if named in ("", url):
        return ""
    return f"{config.PATH} names {named[:200]}, which is ignored until you run `decide remote init` with it."


def _newer(these: dict[str, Entity], those: dict[str, Entity]) -> list[Entity]:
    return [record for key, record in these.items() if is_ahead_of(record, those.get(key))]


def _side(records: Iterable[Entity], newer: list[Entity]) -> Json:
    counts = Counter(type(record).__name__.lower() + "s" for record in records if not record.deleted_at)
    ids = [node.id for node in newer if isinstance(node, Node)]
    return {**{kind: counts[kind] for kind in KINDS}, "ahead": len(newer), "ids": ids[:EXAMPLES]}
