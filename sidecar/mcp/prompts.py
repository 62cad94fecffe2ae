"""The prompts. They are the same for every caller, and read no workspace."""

import re
from typing import Any

import mcp.types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from sidecar.present import enforce_prompt

_IDS = types.PromptArgument(name="ids", description="Only these decisions. Default: all that are open", required=False)
_ENFORCE = types.Prompt(name="enforce", description=enforce_prompt.DESCRIPTION, arguments=[_IDS])


async def list_prompts(
    context: ServerRequestContext[Any, Any], params: types.PaginatedRequestParams | None
) -> types.ListPromptsResult:
    return types.ListPromptsResult(prompts=[_ENFORCE])


async def get_prompt(
    context: ServerRequestContext[Any, Any], params: types.GetPromptRequestParams
) -> types.GetPromptResult:
    if params.name != _ENFORCE.name:
        raise MCPError(types.INVALID_PARAMS, f"There is no prompt {params.name[:80]!r}. The only one is enforce.")
    ids = re.findall(r"[^\s,]+", (params.arguments or {}).get("ids", ""))
    message = types.PromptMessage(role="user", content=types.TextContent(text=enforce_prompt.text(ids)))
    return types.GetPromptResult(description=_ENFORCE.description, messages=[message])
