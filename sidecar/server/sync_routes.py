"""The API that `decide remote` uses."""

from collections.abc import Awaitable, Callable

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sidecar.model.limits import ATTACHMENT_BYTES
from sidecar.server.access import Access
from sidecar.service import Project
from sidecar.service.graph import documents
from sidecar.service.team import BODY_BYTES, exchange
from sidecar.viewer.routes import download, json_response


def requested_project(request: Request, *, create: bool = False) -> Project:
    writes = request.method not in ("GET", "HEAD")
    return Access.of(request).project(request.query_params.get("workspace", ""), writes=writes, create=create)


def _cursors(request: Request) -> tuple[str, str]:
    return request.query_params.get("known", ""), request.query_params.get("after", "")


def identity(request: Request) -> Response:
    access = Access.of(request)
    return json_response(exchange.identity(access.team, access.token, access.pin))


def pull(request: Request) -> Response:
    return json_response(exchange.pull(requested_project(request, create=True), *_cursors(request)))


def push(request: Request, body: bytes) -> Response:
    access, project = Access.of(request), requested_project(request)
    return json_response(exchange.push(access.team, project, access.caller("remote"), body, *_cursors(request)))


def fetch_document(request: Request) -> Response:
    return download(*documents.content(requested_project(request), request.path_params["hash"]))


def store_document(request: Request, body: bytes) -> Response:
    exchange.store_document(Access.of(request).team, requested_project(request), request.path_params["hash"], body)
    return Response(status_code=204)


def _with_body(handler: Callable[[Request, bytes], Response]) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(handler, request, await request.body())

    return endpoint


def routes() -> list[Route]:
    return [
        Route("/api/identity", identity),
        Route("/api/records", pull),
        Route("/api/records", _with_body(push), methods=["POST"], max_body_size=BODY_BYTES),
        Route("/api/documents/{hash}", fetch_document),
        Route("/api/documents/{hash}", _with_body(store_document), methods=["PUT"], max_body_size=ATTACHMENT_BYTES),
    ]
