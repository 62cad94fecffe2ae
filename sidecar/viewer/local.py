"""Serving one project's viewer to this machine's user alone."""

import secrets
import socket
from collections.abc import Callable
from functools import cache

import uvicorn
from starlette.applications import Starlette
from starlette.requests import HTTPConnection, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from sidecar.service import Project
from sidecar.service.warm_up import warm_up
from sidecar.viewer.routes import api_routes, page_route, refusal

_LOOPBACK = "127.0.0.1"


class Guard:
    """Any site that is open in the browser can send requests to loopback, and any user of the machine can too."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app = app
        self.token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        host = request.headers.get("host", "")
        token = request.query_params.get("token", "")
        respond = self.app
        # A site can point its own name at loopback. The port is left free, so that `ssh -L` works.
        if host.partition(":")[0] not in (_LOOPBACK, "localhost"):
            respond = refusal(request, "The viewer answers only as 127.0.0.1 or localhost.", 403)
        elif request.headers.get("origin", f"http://{host}") != f"http://{host}":
            respond = refusal(request, "The viewer doesn't answer other sites.", 403)
        elif not secrets.compare_digest(token.encode(), self.token.encode()):
            respond = refusal(request, "Open the address that `decide ui` printed last, with its token.", 401)
        await respond(scope, receive, send)


def serve(project: Project, port: int, announce: Callable[[str], None]) -> None:
    """Run until interrupted. `announce` is given the address, token included, once it can be opened."""
    token = secrets.token_urlsafe(24)
    warm_up_once = cache(warm_up)

    def open_project(request: Request) -> Project:
        if request.path_params.get("resource") == "search":  # until then, the model would only slow the first view
            warm_up_once(project.sidecar)
        return project

    app = Guard(Starlette(routes=[page_route(), *api_routes(open_project)]), token)
    # No access log: the token is in the address.
    config = uvicorn.Config(app, log_level="warning", access_log=False, lifespan="off", ws="none")
    with socket.create_server((_LOOPBACK, port)) as listener:
        # asyncio sets this only on sockets that it made. Without it, each reply waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        announce(f"http://{_LOOPBACK}:{listener.getsockname()[1]}/?token={token}")
        uvicorn.Server(config).run([listener])
