"""A team server's side of `decide remote`."""

import msgspec
from msgspec.structs import replace

from sidecar import __version__
from sidecar.model.errors import InvalidError
from sidecar.model.records import Caller
from sidecar.service.team.tokens import Token
from sidecar.service.team.workspaces import Team, keep_upload
from sidecar.sharing import remote_records, wire
from sidecar.store.blobs import content_hash
from sidecar.store.stored import Stored
from sidecar.workspace.project import Project

_MOST_MARKS = 20


def identity(team: Team, token: Token, workspace: str) -> wire.Identity:
    marks = tuple(mark for (mark,) in team.shared.query("SELECT mark FROM marks WHERE workspace = ?", workspace))
    return wire.Identity(token.name, token.read_only, token.workspaces, __version__, marks)


def pull(project: Project, known: str, after: str) -> wire.Page:
    return remote_records.page(_still_known(project, known, after), wire.position(after))


def push(team: Team, project: Project, caller: Caller, body: bytes, known: str, after: str) -> wire.Receipt:
    _still_known(project, known, after)
    try:
        sent = msgspec.json.decode(body, type=wire.Push)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InvalidError(f'The body must be {{"records": [...]}}: {error}.') from None
    records, refused = remote_records.decoded(project, sent.records)
    receipt = remote_records.take_pushed(project, caller, records, wire.position(after) if after else None)
    for mark in filter(str.isprintable, sent.marks[:_MOST_MARKS]):
        team.shared.query("INSERT INTO marks VALUES (?, ?) ON CONFLICT DO NOTHING", project.name, mark[:500])
    return replace(receipt, refused=refused)


def store_document(team: Team, project: Project, digest: str, body: bytes) -> None:
    if content_hash(body) != digest:
        raise InvalidError("The body's SHA-256 is not the hash in the URL.")
    keep_upload(team, project.name, body)


def _still_known(project: Project, *cursors: str) -> Stored:
    """The log, unless it has been purged or restored since the client last saw it."""
    stored = project.log.refresh()
    if not all(stored.holds(wire.position(cursor)) for cursor in cursors):
        raise wire.RewrittenError("The workspace's log has been rewritten. Start again from its beginning.")
    return stored
