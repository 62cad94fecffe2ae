"""Tools about whole workspaces."""

from pydantic import Field

from sidecar.mcp.tool import Call, ToolArguments, tool
from sidecar.present.shapes import Json
from sidecar.service import history, replies


class History(ToolArguments):
    limit: int = Field(20, ge=1, le=10_000)
    id: str = Field("", description="Only this record's changes")


class Projects(ToolArguments):
    verbose: bool = False


@tool(History, "Recent changes, newest first: who made each, through what, and the values before and after.")
def get_history(call: Call, arguments: History) -> Json:
    return history.entries(call.projects, limit=arguments.limit, reference=arguments.id)


@tool(ToolArguments, "Counts of the project's decisions by status and scope, and the time of its last change.")
def get_status(call: Call, arguments: ToolArguments) -> Json:
    return replies.overview(call.sidecar, call.reference)


@tool(Projects, "List the workspaces with their decision counts, and the number of global decisions.")
def list_projects(call: Call, arguments: Projects) -> Json:
    return replies.projects(call.sidecar, verbose=arguments.verbose)
