"""Tools that read and write single decisions."""

from typing import ClassVar

from pydantic import Field

from sidecar.mcp.tool import Call, ToolArguments, WriteArguments, tool
from sidecar.model.query import Query
from sidecar.model.records import Enforcement, Status
from sidecar.present import decision_json, shapes
from sidecar.present.shapes import Json
from sidecar.service import decisions, reading, receipts
from sidecar.service.arguments import DecisionFields, Filter


class One(ToolArguments):
    id: str


class Listing(ToolArguments):
    scope: str = ""
    status: Filter[Status] = None
    enforcement: Filter[Enforcement] = None
    limit: int = Field(50, ge=1)
    cursor: str = Field("", description="nextCursor of the page before")


class Add(WriteArguments, DecisionFields):
    shown: ClassVar[tuple[str, ...]] = (
        *("scope", "decision", "rationale", "constraints", "files", "checks", "guidance", "when", "context"),
        *("supersedes", "global", "private", "force", "project", "branch"),
    )
    required: ClassVar[tuple[str, ...]] = ("decision",)

    globally: bool = Field(False, alias="global", description="Applies to every project")
    force: bool = Field(False, description="Add it although similar ones exist")


class Record(Add):
    shown: ClassVar[tuple[str, ...]] = (
        *("type", "summary", "rationale", "context", "alternatives", "constraintViolations", "constraintsChecked"),
        *("consequences", "relatedFiles", "checks", "constraints", "scope", "symptom", "appliesWhen", "surface"),
        *("when", "guidance"),
        *("supersedes", "intentId", "source", "confidence", "sourceThoughtIds", "resolvedCollision", "forkAuthor"),
        *("repoOrigin", "workspaceId", "private", "repoPath", "branch"),
    )
    unlisted: ClassVar[tuple[str, ...]] = (
        *("constraintsChecked", "surface", "guidance"),
        *("source", "confidence", "sourceThoughtIds", "resolvedCollision", "forkAuthor", "repoOrigin", "workspaceId"),
    )
    required: ClassVar[tuple[str, ...]] = ("type", "summary", "rationale")


class Update(WriteArguments, DecisionFields):
    shown: ClassVar[tuple[str, ...]] = (
        *("id", "decision", "rationale", "status", "constraints", "scope", "files", "checks", "confirmChecks"),
        *("guidance", "when", "supersedes", "private", "project", "branch"),
    )

    id: str
    confirm_checks: bool = Field(False, description="Make its derived checks block")


class Delete(WriteArguments):
    id: str


def _add(call: Call, arguments: Add, *, force: bool) -> Json:
    project = call.project
    added = decisions.add(project, call.caller, arguments, force=force, globally=arguments.globally)
    return decision_json.added(receipts.added(project, added))


@tool(Listing, "List decisions a page at a time, global ones included.")
def list_decisions(call: Call, arguments: Listing) -> Json:
    query = Query(node_type="decision", scope=arguments.scope, statuses=(arguments.status,) if arguments.status else ())
    enforcement = arguments.enforcement or ""
    page = reading.listing(call.sidecar, call.reference, query, arguments.limit, arguments.cursor, enforcement)
    return decision_json.page(page, decision_json.on_a_page)


@tool(One, "Read one decision whole, with its checks and rejected options.")
def get_decision(call: Call, arguments: One) -> Json:
    return decision_json.one(reading.lookup(call.sidecar, call.reference, arguments.id))


@tool(
    Add,
    "Add a standing rule. If others repeat or contradict it, they are returned instead: update one, name it in "
    "supersedes, or use force.",
)
def add_decision(call: Call, arguments: Add) -> Json:
    return _add(call, arguments, force=arguments.force)


@tool(
    Record,
    "Note a decision as you make it, without asking. type: fork (picked among options), abandoned "
    "(tried, then dropped), discovery (surprising behaviour), constraint (a hard limit), tradeoff, dependency (picked "
    "a library; list the rejected packages as alternatives).",
)
def record_decision(call: Call, arguments: Record) -> Json:
    return _add(call, arguments, force=True)


@tool(
    Update,
    "Correct a decision or its status. Only the fields given change; a list replaces the old one. To reverse one, "
    "supersede it.",
)
def update_decision(call: Call, arguments: Update) -> Json:
    project = call.project
    node = decisions.update(project, call.caller, arguments.id, arguments, confirm_checks=arguments.confirm_checks)
    return decision_json.written(receipts.written(project, node))


@tool(Delete, "Delete a decision recorded by mistake. Deprecate an outdated one.", destructive=True)
def delete_decision(call: Call, arguments: Delete) -> Json:
    return shapes.fields(receipts.deleted(call.project, [decisions.delete(call.project, call.caller, arguments.id)]))
