"""The tools as `decide enforce` offers them.

Nobody watches that agent, and it reads a repository that may be anyone's. So it stays in this project, and can't
reword, retire or replace a decision.
"""

from dataclasses import replace

from sidecar.connect.launching import TOOLS
from sidecar.mcp.tool import AnyTool, Call, ToolArguments
from sidecar.mcp.tools import all_tools
from sidecar.model.errors import RefusedError
from sidecar.present.shapes import Json
from sidecar.service import reading
from sidecar.service.arguments import DecisionFields

_ENFORCEMENT = ("checks", "guidance", "when", "files", "baseline", "share")
_WRITABLE = {
    "update_decision": ("id", *_ENFORCEMENT),
    "add_decision": ("decision", "rationale", "scope", "context", "constraints", "force", *_ENFORCEMENT),
}


def tools() -> list[AnyTool]:
    return [_confined(tool) for tool in all_tools() if tool.name in TOOLS]


def _confined(tool: AnyTool) -> AnyTool:
    def handler(call: Call, arguments: ToolArguments) -> Json:
        here = call.sidecar.project()
        if call.reference not in ("", ".", here.name, str(here.root)):
            raise RefusedError("`decide enforce` works on this project alone. Leave `project` out.")
        if tool.writes:
            _refuse_other_fields(tool, arguments)
        if tool.name == "update_decision" and reading.node(here, vars(arguments)["id"]).is_global:
            raise RefusedError("`decide enforce` leaves global decisions alone.")
        return tool.handler(replace(call, reference=""), arguments)

    return replace(tool, handler=handler)


def _refuse_other_fields(tool: AnyTool, arguments: ToolArguments) -> None:
    """Some clients fill in every argument. A default is harmless, except where it would overwrite a field."""
    writable = _WRITABLE[tool.name]
    given = set(arguments.model_dump(exclude_defaults=True))
    if tool.name == "update_decision":
        given |= arguments.model_fields_set & DecisionFields.model_fields.keys()
    if given - {*writable, "project", "agent"}:
        raise RefusedError(f"Under `decide enforce`, {tool.name} takes only: {', '.join(writable)}.")
