"""Tools that bring decisions up around a piece of work: at its start, before each edit, and at its end."""

from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field, StringConstraints

from sidecar.mcp.tool import Call, ToolArguments, WriteArguments, tool
from sidecar.present import budget
from sidecar.present.budget import BUDGET
from sidecar.present.shapes import Json
from sidecar.service import Project
from sidecar.service.arguments import Many


class PreEdit(ToolArguments):
    synonyms: ClassVar = {"filePath": "file", "path": "file"}

    file: str = Field(min_length=1)
    content: Annotated[str, StringConstraints(strip_whitespace=False)] | None = Field(
        None, description="The whole file after the edit"
    )


class Context(ToolArguments):
    synonyms: ClassVar = {"query": "prompt", "activeFiles": "files", "file": "files"}
    unlisted: ClassVar[tuple[str, ...]] = ("budget",)

    prompt: str = Field("", description="The request, a plan or an error")
    files: Many[str] = Field([])
    budget: int = Field(BUDGET, ge=1_000, le=100_000, description="Most characters in the reply")


class Begin(WriteArguments):
    synonyms: ClassVar = {"summary": "title", "intent": "title", "goal": "title", "relatedFiles": "files"}

    title: str = Field(min_length=1)
    description: str = ""
    files: Many[str] = Field([])


class Complete(WriteArguments):
    synonyms: ClassVar = {"id": "intentId"}

    intent_id: str = Field(alias="intentId")
    files: Many[str] = Field([])
    abandoned: bool = False


def _project_of(call: Call, files: list[str]) -> Project:
    """With no project named, a full path says which is meant. Some clients start this server outside any."""
    if call.sidecar.cwd and not call.reference and files and Path(files[0]).is_absolute():
        holder = call.sidecar.project_at(Path(files[0]))
        return holder if holder.checkout else call.project
    return call.project


@tool(
    PreEdit,
    "Ask before you edit a file. Returns allow or block, violations, and the file's decisions. Heed `notice`.",
)
def pre_edit_decision_check(call: Call, arguments: PreEdit) -> Json:
    from sidecar.present import agent_json
    from sidecar.service.agents import pre_edit

    result = pre_edit.check(_project_of(call, [arguments.file]), call.caller, arguments.file, arguments.content)
    return agent_json.pre_edit(result)


@tool(
    Context,
    "Get the decisions that bear on a request and its files. `rejected` has what it proposes that was turned down.",
)
def get_relevant_context(call: Call, arguments: Context) -> Json:
    from sidecar.service.agents import context

    project = _project_of(call, arguments.files)
    found = context.relevant(project, arguments.prompt, arguments.files)
    return budget.results(
        found.matches, "\n".join([arguments.prompt, *arguments.files]), found.rejections, arguments.budget
    )


@tool(
    Begin,
    "Start a piece of work. Returns the decisions that should shape it, and an intentId.",
)
def create_intent(call: Call, arguments: Begin) -> Json:
    from sidecar.present import agent_json
    from sidecar.service.agents import intents

    result = intents.create(call.project, call.caller, arguments.title, arguments.description, arguments.files)
    return agent_json.started(result)


@tool(
    Complete,
    "Finish work, before you commit. Returns decisions to show the user, and violations to fix.",
)
def complete_intent(call: Call, arguments: Complete) -> Json:
    from sidecar.present import agent_json
    from sidecar.service.agents import intents

    result = intents.complete(call.project, call.caller, arguments.intent_id, arguments.files, arguments.abandoned)
    return agent_json.completed(result)
