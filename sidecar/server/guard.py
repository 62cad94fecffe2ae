"""What every request goes through, whatever its route: Host, Origin, token and rate."""

import asyncio
import time
from base64 import b64decode
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from sidecar.model.errors import DecideError, InvalidError
from sidecar.server.access import Access
from sidecar.service import EVERY
from sidecar.service.team import PIN_HEADER, STATUSES
from sidecar.service.team.tokens import Token
from sidecar.service.team.workspaces import Team, named
from sidecar.viewer.routes import error_response, refusal

LOOPBACK = ("localhost", "127.0.0.1", "::1")
PIN_HEADERS = (PIN_HEADER, "X-Deciduous-Workspace")
VIEWER = "/ui"
BURST_SECONDS = 5
MOST_BUCKETS = 10_000
_SEND = "Send a token: `Authorization: Bearer TOKEN`"


def failure(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, DecideError) and type(error) in STATUSES:
        return JSONResponse({"error": str(error)}, STATUSES[type(error)])
    return error_response(error)


def _for_browser(connection: HTTPConnection, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        return refusal(connection, str(error), failure(error).status_code)
    response = refusal(connection, error.detail, error.status_code)
    response.headers.update(error.headers or {})
    return response


class Rates:
    """A token bucket for each key."""

    def __init__(self, per_second: float) -> None:
        self._rate = per_second
        self._buckets: dict[str, tuple[float, float]] = {}

    def spend(self, key: str) -> None:
        now, full = time.monotonic(), self._rate * BURST_SECONDS
        level, then = self._buckets.pop(key, (full, now))
        level = min(full, level + (now - then) * self._rate)
        self._buckets[key] = (level - 1 if level >= 1 else level, now)
        if len(self._buckets) > MOST_BUCKETS:
            del self._buckets[next(iter(self._buckets))]
        if level < 1:
            raise HTTPException(429, f"Too many requests: the limit is {self._rate:g} a second.", {"Retry-After": "1"})


class Guard:
    def __init__(self, app: ASGIApp, team: Team, hosts: Iterable[str], rate: float) -> None:
        self._app = app
        self._team = team
        self._hosts = {*LOOPBACK, *(_host_of(host if "//" in host else f"//{host}") or host for host in hosts)}
        self._rates = Rates(rate)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            connection = HTTPConnection(scope)
            try:
                self._check_addresses(connection)
                if scope["path"] != "/healthz":
                    scope["access"] = Access(self._team, await self._authenticate(connection), _pin(connection))
            except (HTTPException, DecideError) as error:
                respond = _for_browser(connection, error) if _is_viewer(connection) else failure(error)
                return await respond(scope, receive, send)
        return await self._app(scope, receive, send)

    def _check_addresses(self, connection: HTTPConnection) -> None:
        """A page that rebinds its own name to this machine still sends that name."""
        allowed = self._hosts | set((connection.scope.get("server") or ())[:1])
        if _host_of("//" + connection.headers.get("host", "")) not in allowed:
            raise HTTPException(421, "This server doesn't answer to that name. Start it with --allow-host NAME.")
        if any(_host_of(origin) not in allowed for origin in connection.headers.getlist("origin")):
            raise HTTPException(403, "Pages from that origin can't use this server.")

    async def _authenticate(self, connection: HTTPConnection) -> Token:
        secret = _secret(connection)
        token = await asyncio.to_thread(self._team.tokens.find, secret) if secret else None
        self._rates.spend(token.digest if token else connection.client.host if connection.client else "")
        if not token:
            missing = "Sign in with any user name, and a token as the password" if _is_viewer(connection) else _SEND
            problem = "The token is wrong or revoked" if secret else missing
            # Told that a password would do, a browser holds an open page's request while it asks for another.
            from_open_page = secret and connection.scope["path"].startswith(f"{VIEWER}/api/")
            raise HTTPException(
                401,
                f"{problem}. To make one, run `decide server token create NAME` on the server.",
                {
                    "WWW-Authenticate": 'Basic realm="decide"'
                    if _is_viewer(connection) and not from_open_page
                    else "Bearer"
                },
            )
        return token


def _host_of(url: str) -> str | None:
    with suppress(ValueError):
        return urlsplit(url).hostname
    return None


def _is_viewer(connection: HTTPConnection) -> bool:
    path = connection.scope["path"]
    return connection.scope.get("method") == "GET" and (path in ("/", VIEWER) or path.startswith(VIEWER + "/"))


def _secret(connection: HTTPConnection) -> str:
    """A browser can't add a header to a WebSocket or a navigation, so each has one other way in."""
    scheme, _, value = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.strip()
    if scheme.lower() == "basic" and _is_viewer(connection):
        with suppress(ValueError):
            return b64decode(value).decode().partition(":")[2]
    return connection.query_params.get("token", "") if connection.scope["path"] == "/events" else ""


def _pin(connection: HTTPConnection) -> str:
    values = (value.strip() for header in PIN_HEADERS for value in connection.headers.getlist(header))
    pins = {named(unquote(value.encode("latin-1"))) for value in values if value not in ("", EVERY)}
    if len(pins) > 1:
        raise InvalidError("The request's headers name more than one workspace.")
    return pins.pop() if pins else ""
