"""The team server's routes, and the process that serves them."""

import asyncio
import gc
import logging
import socket
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from itertools import count

import uvicorn
from anyio import create_task_group
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute

from sidecar.model.errors import DecideError, UnavailableError
from sidecar.server import sync_routes, viewer_routes
from sidecar.server.events import CHECK_SECONDS, Events
from sidecar.server.guard import VIEWER, Guard, failure
from sidecar.server.mcp_route import McpRoute
from sidecar.server.metrics import Metrics
from sidecar.service.team import BODY_BYTES
from sidecar.service.team.workspaces import Team
from sidecar.service.warm_up import warm_up

CHECKS_PER_SWEEP = 30

_log = logging.getLogger(__name__)


def create_app(team: Team, hosts: Iterable[str], rate: float) -> Starlette:
    events, mcp = Events(team), McpRoute(team)
    metrics = Metrics(lambda: len(events.subscribers))

    async def health(request: Request) -> Response:
        try:
            await asyncio.to_thread(team.shared.query, "SELECT 1")
        except DecideError:
            return JSONResponse({"status": "unavailable"}, 503)
        return JSONResponse({"status": "ok"})

    def to_viewer(request: Request) -> Response:
        return RedirectResponse(f".{VIEWER}/?{request.url.query}".rstrip("?"))  # relative: a proxy may add a prefix

    async def upkeep() -> None:
        for checks in count(1):
            await asyncio.sleep(CHECK_SECONDS)
            try:
                await events.compare_heads()
                if checks % CHECKS_PER_SWEEP == 0:
                    await asyncio.to_thread(team.leases.forget_expired)
                    await asyncio.to_thread(mcp.forget_expired)
                    gc.collect()  # evicted projects hold native memory, which the collector doesn't count
            except (DecideError, OSError) as error:
                _log.warning("Upkeep failed: %s", error)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()

        def on_commit(workspace: str) -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(events.tell, workspace)

        team.shared.listen(on_commit)
        async with mcp.transport.run(), create_task_group() as tasks:
            tasks.start_soon(upkeep)
            yield
            tasks.cancel_scope.cancel()

    return Starlette(
        routes=[
            Route("/healthz", health),
            Route("/mcp", mcp, max_body_size=BODY_BYTES),
            WebSocketRoute("/events", events.serve),
            Route("/metrics", metrics.serve),
            *sync_routes.routes(),
            Route("/", to_viewer),
            Route(VIEWER, to_viewer),
            Mount(VIEWER, routes=viewer_routes.routes()),
        ],
        middleware=[Middleware(metrics.measuring), Middleware(Guard, team, hosts, rate)],
        exception_handlers=dict.fromkeys((DecideError, HTTPException), lambda request, error: failure(error)),
        lifespan=lifespan,
    )


def serve(team: Team, host: str, port: int, hosts: Iterable[str], rate: float, ready: Callable[[str], None]) -> None:
    """Run until interrupted. `ready` is given the server's URL."""
    team.shared.prepare()
    warm_up(team)
    # decide-ignore: shape-001 nothing in it is called
    import_module("sidecar.store.table")  # so that the first write doesn't wait for it
    config = uvicorn.Config(
        create_app(team, [host, *hosts], rate),
        log_level="warning",  # below this, uvicorn logs each WebSocket's URL, with any token in it
        access_log=False,
        server_header=False,
        ws_max_size=4096,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=10,
    )
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UnavailableError(f"Can't listen on {host}, port {port}: {error.strerror}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    gc.freeze()  # the libraries are loaded for good, so no collection needs to look at them
    gc.set_threshold(2000)  # the command line sets it far higher, which suits only a short life
    ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
