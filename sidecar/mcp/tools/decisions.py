"""Tools that read and write single decisions."""

from typing import ClassVar

from pydantic import Field

from sidecar.mcp.tool import Call, ToolArguments, WriteArguments, tool
from sidecar.model.query import Query
from sidecar.model.records import Enforcement, Node, Status
from sidecar.present import agent_writes, decision_json, shapes
from sidecar.present.shapes import Json
from sidecar.service import Project, adopting, decisions, reading, receipts
from sidecar.service.arguments import DecisionFields, Filter


class One(ToolArguments):
    id: str


class Listing(ToolArguments):
    scope: str = ""
    status: Filter[Status] = None
    enforcement: Filter[Enforcement] = None
    limit: int = Field(50, ge=1)
    cursor: str = ""


class Write(WriteArguments, DecisionFields):
    baseline: bool = Field(False, description="Excuse today's violations of its new checks")
    share: bool = Field(False, description="Write its file in .decisions/ now, and reply briefly")


class Add(Write):
    shown: ClassVar[tuple[str, ...]] = (
        *("scope", "decision", "rationale", "constraints", "files", "checks", "guidance", "when", "context"),
        *("baseline", "share", "supersedes", "global", "private", "force", "project", "branch"),
    )
    required: ClassVar[tuple[str, ...]] = ("decision",)

    globally: bool = Field(False, alias="global", description="Applies to every project")
    force: bool = False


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


class Update(Write):
    shown: ClassVar[tuple[str, ...]] = (
        *("id", "decision", "rationale", "status", "constraints", "scope", "files", "checks", "confirmChecks"),
        *("guidance", "when", "baseline", "share", "supersedes", "private", "project", "branch"),
    )

    id: str
    confirm_checks: bool = Field(False, description="Make its derived checks block")


class Delete(WriteArguments):
    id: str


def _project(call: Call, arguments: Write) -> Project:
    adopting.refuse_without_files(project := call.project, with_baseline=arguments.baseline)
    return project


def _adopt(call: Call, project: Project, node: Node | None, arguments: Write) -> list[str]:
    if not node:
        return []
    return adopting.adopt(project, call.caller, node, with_file=arguments.share, with_baseline=arguments.baseline)


def _add(call: Call, arguments: Add, *, force: bool) -> Json:
    project = _project(call, arguments)
    added = decisions.add(project, call.caller, arguments, force=force, globally=arguments.globally)
    notices = _adopt(call, project, added.node, arguments)
    reply = agent_writes.added(receipts.added(project, added), notices)
    return agent_writes.in_brief(reply) if arguments.share else reply


@tool(Listing, "List decisions, global ones included, a page at a time.")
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
    project, confirm = _project(call, arguments), arguments.confirm_checks
    if (arguments.baseline or arguments.share) and not (confirm or arguments.given):
        node = reading.node(project, arguments.id)
    else:
        node = decisions.update(project, call.caller, arguments.id, arguments, confirm_checks=confirm)
    notices = _adopt(call, project, node, arguments)
    reply = agent_writes.updated(receipts.written(project, node), notices)
    return agent_writes.in_brief(reply) if arguments.share else reply


@tool(Delete, "Delete a decision recorded by mistake. Deprecate an outdated one.", destructive=True)
def delete_decision(call: Call, arguments: Delete) -> Json:
    return shapes.fields(receipts.deleted(call.project, [decisions.delete(call.project, call.caller, arguments.id)]))
