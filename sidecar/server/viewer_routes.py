"""The viewer on a team server, where the page first asks which workspaces there are."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sidecar.server.access import Access
from sidecar.server.sync_routes import requested_project
from sidecar.service import GLOBAL
from sidecar.viewer.routes import api_routes, json_response, page_route


def workspaces(request: Request) -> Response:
    """Those that the token may read. The global one is listed once it holds something."""
    access = Access.of(request)
    names = sorted(access.allowed - {GLOBAL}) if access.allowed else access.team.names()
    has_global = access.allowed == {GLOBAL} or access.sidecar.log(GLOBAL).location.head()
    return json_response({"workspaces": [*names, GLOBAL] if has_global else names})


def routes() -> list[Route]:
    return [page_route(team=True), Route("/api/workspaces", workspaces), *api_routes(requested_project)]
