"""The search tool."""

from typing import ClassVar

from pydantic import Field

from sidecar.mcp.tool import Call, ToolArguments, tool
from sidecar.model.query import Query
from sidecar.model.records import Kind, Status
from sidecar.present import budget
from sidecar.present.shapes import Json
from sidecar.service import Sidecar, configuring
from sidecar.service.arguments import Filter

_WHEN = {
    "high": "Mandatory: call this before any code change, however small.",
    "medium": "Call this before significant changes only, such as a new feature, dependency or design.",
}
_WHAT = (
    "It finds decisions by meaning and by words; get_decision reads one whole. If none or only `weak` ones come "
    'back, this is probably undecided. project "*" searches all.'
)


class Search(ToolArguments):
    required: ClassVar[tuple[str, ...]] = ("query",)
    unlisted: ClassVar[tuple[str, ...]] = ("branch",)

    query: str = Field("", description="A task, a question, a name or an error message")
    limit: int = Field(budget.SEARCH_RESULTS, ge=1)
    scope: str = ""
    kind: Filter[Kind] = None
    status: Filter[Status] = None
    file: str = Field("", description="Leave out decisions about other files")
    branch: str = Field("", description="Only those recorded on this branch")


def _description(sidecar: Sidecar) -> str:
    return f"{_WHEN[configuring.search_sensitivity(sidecar.home)]} {_WHAT}"


@tool(Search, _description)
def search_decisions(call: Call, arguments: Search) -> Json:
    from sidecar.service.search import across

    query = Query(
        node_type="decision",
        scope=arguments.scope,
        kind=arguments.kind or "",
        statuses=(arguments.status,) if arguments.status else (),
        branch=arguments.branch,
    )
    found = across(
        call.sidecar, call.reference, arguments.query, limit=arguments.limit, query=query, file=arguments.file
    )
    return budget.search(found, arguments.query, arguments.limit)
