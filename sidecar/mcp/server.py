"""The MCP server, whatever its transport."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, TypeAlias

import mcp.types as types
import msgspec
from anyio import to_thread
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from sidecar import __version__
from sidecar.mcp import prompts
from sidecar.mcp.schema import input_schema, listed_schemas
from sidecar.mcp.tool import AnyTool, Call, ToolArguments
from sidecar.mcp.tools import all_tools
from sidecar.model.errors import DecideError, InvalidError, NotFoundError
from sidecar.model.records import Caller
from sidecar.present.shapes import Json
from sidecar.service import Sidecar

INSTRUCTIONS = """\
This server holds the decisions that the project has already made, with their reasons.

Look first. Before you choose a library, a design or a convention, call search_decisions. Before you work on files, \
call get_relevant_context with them. When an error puzzles you, search for its text. Treat a decision's constraints \
as requirements. If one is in your way, tell the user; don't quietly work around it.

Record as you go. Call record_decision when you choose between real options, give up on an approach, learn something \
surprising, find a hard limit, accept a trade-off or pick a dependency. Give the reason and what you turned down. Name \
the files that it governs, and add a check when breaking it can be seen in code: editors, hooks and CI then enforce \
it. Use add_decision for a rule that the user states. Leave out routine edits and secrets.

To reverse a decision, record the new one with `supersedes`, so that the history stays."""

Context: TypeAlias = ServerRequestContext[Any, Any]
Gate: TypeAlias = Callable[[Context, AnyTool, Call], AbstractContextManager[Call]]
"""Stands around each call. It may refuse the call, or narrow it and yield that instead."""

_log = logging.getLogger(__name__)


def create_server(
    sidecar: Sidecar, gate: Gate = lambda context, tool, call: nullcontext(call), offered: Sequence[AnyTool] = ()
) -> Server[Any]:
    tools = {tool.name: tool for tool in offered or all_tools()}

    @cache
    def schema_of(name: str) -> Json | None:
        return input_schema(tools[name].arguments) if name in tools else None

    @cache
    def listed() -> dict[str, Json]:
        return listed_schemas(tools.values(), has_checkout=bool(sidecar.cwd))

    def describe(tool: AnyTool) -> types.Tool:
        hints = {"destructive_hint": tool.destructive} if tool.writes else {"read_only_hint": True}
        hints["open_world_hint"] = False  # without it, Codex cancels a write that nobody is there to approve
        return types.Tool(
            name=tool.name,
            description=tool.description if isinstance(tool.description, str) else tool.description(sidecar),
            input_schema=listed()[tool.name],
            annotations=types.ToolAnnotations.model_validate(hints),
        )

    def run(context: Context, name: str, given: Json) -> Json:
        if name not in tools:
            raise NotFoundError(f"There is no tool {name!r}. The tools are: {', '.join(tools)}.")
        tool = tools[name]
        arguments = _parse(tool, given, schema_of)
        client = context.session.client_params
        agent = arguments.agent or (client.client_info.name if client else "")
        caller = Caller("mcp", agent=agent, branch=getattr(arguments, "branch", None))
        with gate(context, tool, Call(sidecar, arguments.project, caller, tool.writes)) as call:
            return tool.handler(call, arguments)

    async def list_tools(context: Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[describe(tool) for tool in tools.values()])

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            reply = await to_thread.run_sync(run, context, params.name, params.arguments or {}, abandon_on_cancel=True)
        except DecideError as error:
            return _result({"error": str(error)}, failed=True)
        except Exception as error:
            _log.exception("%s failed", params.name)
            return _result({"error": f"{params.name} failed on {type(error).__name__}. See the server's log."}, True)
        return _result(reply)

    return Server(
        "decision-sidecar",
        version=__version__,
        instructions=INSTRUCTIONS,
        get_tool_input_schema=schema_of,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=prompts.list_prompts,
        on_get_prompt=prompts.get_prompt,
    )


def _parse(tool: AnyTool, given: Json, schema_of: Callable[[str], Json | None]) -> ToolArguments:
    try:
        arguments: ToolArguments = tool.arguments.parse(given)
        for name in arguments.required:
            if not getattr(arguments, arguments.field_for(name)):
                raise InvalidError(f"`{name}` is required.")
    except InvalidError as error:
        names = ", ".join((schema_of(tool.name) or {})["properties"])
        raise InvalidError(f"{error} {tool.name} takes: {names}.") from None
    return arguments


def _result(reply: Json, failed: bool = False) -> types.CallToolResult:
    text = msgspec.json.encode(reply).decode()
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)
