"""The API that `decide remote` uses."""

from collections.abc import Awaitable, Callable

import msgspec
from msgspec.structs import replace
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sidecar import __version__
from sidecar.model.errors import InvalidError
from sidecar.model.limits import ATTACHMENT_BYTES
from sidecar.server.access import Access
from sidecar.service import Project
from sidecar.service.graph import documents
from sidecar.service.team.workspaces import keep_upload
from sidecar.sharing import remote_records, wire
from sidecar.store.blobs import content_hash
from sidecar.viewer.routes import download, json_response


def requested_project(request: Request, *, create: bool = False) -> Project:
    writes = request.method not in ("GET", "HEAD")
    return Access.of(request).project(request.query_params.get("workspace", ""), writes=writes, create=create)


def _still_known(request: Request) -> Project:
    """The project, unless its log has been purged or restored since the client last saw it."""
    project = requested_project(request, create=True)
    stored = project.log.refresh()
    if not all(stored.holds(wire.position(request.query_params.get(name, ""))) for name in ("known", "after")):
        raise HTTPException(wire.REWRITTEN, "The workspace's log has been rewritten. Start again from its beginning.")
    return project


def identity(request: Request) -> Response:
    token = Access.of(request).token
    return json_response(wire.Identity(token.name, token.read_only, token.workspaces, __version__))


def pull(request: Request) -> Response:
    stored = _still_known(request).log.stored
    return json_response(remote_records.page(stored, wire.position(request.query_params.get("after", ""))))


def push(request: Request, body: bytes) -> Response:
    project = _still_known(request)
    try:
        raws = msgspec.json.decode(body, type=wire.Push).records
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InvalidError(f'The body must be {{"records": [...]}}: {error}.') from None
    records, refused = remote_records.decoded(project, raws)
    receipt, _ = remote_records.take(project, Access.of(request).caller("remote"), records, remote_records.PUSHED)
    return json_response(replace(receipt, refused=refused))


def fetch_document(request: Request) -> Response:
    return download(*documents.content(requested_project(request), request.path_params["hash"]))


def store_document(request: Request, body: bytes) -> Response:
    project = requested_project(request)
    if content_hash(body) != request.path_params["hash"]:
        raise InvalidError("The body's SHA-256 is not the hash in the URL.")
    keep_upload(Access.of(request).team, project.name, body)
    return Response(status_code=204)


def _with_body(handler: Callable[[Request, bytes], Response]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(handler, request, await request.body())

    return endpoint


def routes() -> list[Route]:
    return [
        Route("/api/identity", identity),
        Route("/api/records", pull),
        Route("/api/records", _with_body(push), methods=["POST"], max_body_size=wire.BODY_BYTES),
        Route("/api/documents/{hash}", fetch_document),
        Route("/api/documents/{hash}", _with_body(store_document), methods=["PUT"], max_body_size=ATTACHMENT_BYTES),
    ]
