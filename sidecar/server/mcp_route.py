"""MCP over Streamable HTTP. The transport keeps nothing, so that any replica can serve any request."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

import msgspec
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Message, Receive, Scope, Send

from sidecar.mcp.server import Context, create_server
from sidecar.mcp.tool import AnyTool, Call
from sidecar.server.access import Access
from sidecar.service.team.workspaces import Team

SESSION_HEADER = "Mcp-Session-Id"
AGENT_HEADER = "X-Decide-Agent"
SESSION_SECONDS = 24 * 60 * 60
SESSION_NOT_FOUND = -32001
NAME_CHARACTERS = 100


class _Envelope(msgspec.Struct):
    """As much of a request as sessions need. The transport validates the rest."""

    id: int | str | None = None
    method: str = ""
    params: Any = None

    @property
    def client(self) -> str:
        match self.params:
            case {"clientInfo": {"name": name}}:
                return _name(name)
        return ""


def _name(text: object) -> str:
    return "".join(filter(str.isprintable, str(text)[:NAME_CHARACTERS]))


@contextmanager
def gate(context: Context, tool: AnyTool, call: Call) -> Iterator[Call]:
    """Confine a call to what its token and header allow, sign it with the token's name, and take its lease."""
    request = context.request
    assert isinstance(request, Request)
    access = Access.of(request)
    announced = context.session.client_params
    client = _name(announced.client_info.name) if announced else request.scope.get("mcp_client", "")
    own_name = _name(call.caller.agent)
    agent = own_name if own_name not in ("", client) else _name(request.headers.get(AGENT_HEADER, ""))
    caller = access.caller("mcp", agent or client, call.caller.branch)
    if tool.writes:
        # Not the session: a client that connects anew for each call must not be refused its own next one.
        holder = " / ".join(filter(None, (access.token.name, client, agent)))
        access.team.leases.claim(access.project(call.reference, writes=True).name, caller.branch or "", holder)
    yield replace(call, sidecar=access.sidecar, reference=access.reference(call.reference), caller=caller)


class McpRoute:
    """Adds sessions for the revisions that have them. One holds only the client's name, for its token alone."""

    def __init__(self, team: Team) -> None:
        self._query = team.shared.query
        # What the server describes to every caller alike is drawn from no workspace.
        server = create_server(team.confined(frozenset()), gate)
        _offer_nothing_else(server)
        self.transport = StreamableHTTPSessionManager(server, json_response=True, stateless=True)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        body, token = await request.body(), Access.of(request).token.digest
        envelope = _Envelope()
        with suppress(msgspec.DecodeError, ValueError, RecursionError):  # the transport says what is wrong with it
            envelope = msgspec.json.decode(body, type=_Envelope)
        opened = ""
        if envelope.method == "initialize":
            opened = await asyncio.to_thread(self._open, token, envelope.client)
        elif session := request.headers.get(SESSION_HEADER):
            seconds = 0 if request.method == "DELETE" else SESSION_SECONDS
            found = await asyncio.to_thread(self._use, session, token, seconds)
            if not found:
                error = {"code": SESSION_NOT_FOUND, "message": "Session not found"}
                reply = JSONResponse({"jsonrpc": "2.0", "id": envelope.id, "error": error}, 404)
                return await reply(scope, receive, send)
            if request.method == "DELETE":
                return await Response()(scope, receive, send)
            scope["mcp_client"] = found[0][0]
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        async def send_with_session(message: Message) -> None:
            if opened and message.get("status") == 200:
                MutableHeaders(scope=message)[SESSION_HEADER] = opened
            await send(message)

        return await self.transport.handle_request(scope, receive_again, send_with_session)

    def _open(self, token: str, client: str) -> str:
        session = secrets.token_hex(16)
        self._query("INSERT INTO sessions VALUES (?, ?, ?, seconds() + ?)", session, token, client, SESSION_SECONDS)
        return session

    def _use(self, session: str, token: str, seconds: int) -> list[tuple[Any, ...]]:
        """Set how long a session has left, and return its client."""
        sql = "UPDATE sessions SET expires = seconds() + ? WHERE id = ? AND token = ? AND expires > seconds()"
        return self._query(f"{sql} RETURNING client", seconds, session, token)

    def forget_expired(self) -> None:
        self._query("DELETE FROM sessions WHERE expires <= seconds()")


def _offer_nothing_else(server: Server[Any]) -> None:
    """Some clients list resources whatever a server declares, and take an error for a fault."""

    async def answer(result: types.Result, context: Context, params: object) -> types.Result:
        return result

    async def not_found(context: Context, params: types.ReadResourceRequestParams) -> NoReturn:
        raise MCPError(types.INVALID_PARAMS, "Resource not found", {"uri": params.uri})

    for method, result in {
        "resources/list": types.ListResourcesResult(resources=[]),
        "resources/templates/list": types.ListResourceTemplatesResult(resource_templates=[]),
    }.items():
        server.add_request_handler(method, types.PaginatedRequestParams, partial(answer, result))
    server.add_request_handler("resources/read", types.ReadResourceRequestParams, not_found)
