"""The viewer's HTTP routes. Whoever mounts them decides who may call them, and which project a request means."""

from collections.abc import Callable
from urllib.parse import quote

import msgspec
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from sidecar.model.errors import DecideError, InvalidError, NotFoundError, RefusedError
from sidecar.model.records import Document
from sidecar.present import viewer_json, viewer_page
from sidecar.service import Project
from sidecar.service.graph import documents, feed

_PRIVATE = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_STATUSES = {documents.GoneError: 410, NotFoundError: 404, RefusedError: 403, InvalidError: 400}


def error_response(error: Exception) -> Response:
    status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 503)
    return json_response({"error": str(error)}, status)


def refusal(request: HTTPConnection, message: str, status: int) -> Response:
    """A page for someone who opened the address in a browser, and JSON for a program."""
    if "text/html" in request.headers.get("accept", ""):
        return _page(viewer_page.refusal(message), status)
    return json_response({"error": message}, status)


def page_route(*, team: bool = False) -> Route:
    """The page itself, which holds no data."""
    return Route("/", lambda request: _page(viewer_page.empty(team=team)))


def _page(html: str, status: int = 200) -> Response:
    policy = f"{viewer_page.policy()}; frame-ancestors 'none'"
    return HTMLResponse(html, status, _PRIVATE | {"Content-Security-Policy": policy})


def api_routes(open_project: Callable[[Request], Project]) -> list[Route]:
    def route(path: str, respond: Callable[[Project, Request], Response]) -> Route:
        def endpoint(request: Request) -> Response:
            try:
                return respond(open_project(request), request)
            except DecideError as error:
                return error_response(error)

        return Route(path, endpoint)

    def document(project: Project, request: Request) -> Response:
        return download(*documents.content(project, request.path_params["hash"]))

    def answer(project: Project, request: Request) -> Response:
        return json_response(
            viewer_json.answer(feed.answer(project, request.path_params["resource"], request.query_params))
        )

    return [route("/api/documents/{hash}", document), route("/api/{resource}", answer)]


def json_response(reply: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(reply), status, _PRIVATE, media_type="application/json")


def download(document: Document, data: bytes) -> Response:
    """Whatever a document says it is, a browser only saves it. HTML or SVG would otherwise run with our origin."""
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(document.name[:200], safe='')}",
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
    return Response(data, headers=_PRIVATE | headers, media_type="application/octet-stream")
