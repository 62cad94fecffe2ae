"""Tools about whole workspaces."""

from typing import ClassVar

from pydantic import Field

from sidecar.mcp.tool import Call, ToolArguments, tool
from sidecar.present import history_json, shapes, workspace_json
from sidecar.present.shapes import Json
from sidecar.service import EVERY, history, workspaces


class History(ToolArguments):
    limit: int = Field(20, ge=1, le=10_000)
    id: str = ""


class Projects(ToolArguments):
    unlisted: ClassVar[tuple[str, ...]] = ("project", "verbose")

    verbose: bool = False


@tool(History, "Recent changes and who made them, of all records or of one.")
def get_history(call: Call, arguments: History) -> Json:
    return history_json.entries(history.entries(call.projects, limit=arguments.limit, reference=arguments.id))


@tool(ToolArguments, "Count the project's decisions by status and scope.")
def get_status(call: Call, arguments: ToolArguments) -> Json:
    if call.reference == EVERY:
        return workspace_json.overview(workspaces.overview(call.sidecar), verbose=True)
    return shapes.fields(workspaces.status(call.project))


@tool(Projects, "List the workspaces with their decision counts.")
def list_projects(call: Call, arguments: Projects) -> Json:
    return workspace_json.overview(workspaces.overview(call.sidecar), verbose=arguments.verbose)
