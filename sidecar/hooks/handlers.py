"""Events, routed. Only the handler of edits is loaded up front, because it is the one that an agent waits on most."""

from pathlib import Path

from sidecar.hooks import file_tools, wording
from sidecar.hooks.events import Event, Reply
from sidecar.model.records import Node
from sidecar.service import Home, Sidecar
from sidecar.service.agents import edits
from sidecar.service.agents.conversation import Conversation


def handle(event: Event, home: Path | None) -> Reply:
    sidecar = Sidecar(Home(home), event.folders[0].absolute())
    conversation = Conversation(sidecar.home, event.conversation_id or event.session_id)
    name = event.hook_event_name.lower()
    if name == "pretooluse":
        return before_edit(sidecar, conversation, event) if event.tool_name in file_tools.NAMES else Reply()

    from sidecar.hooks import turns

    handler = turns.HANDLERS.get(name)
    projects = dict.fromkeys(map(sidecar.project_at, event.folders)) if handler else {}
    return handler([project.snapshot() for project in projects], conversation, event) if handler else Reply()


def before_edit(sidecar: Sidecar, conversation: Conversation, event: Event) -> Reply:
    """The file's own repository judges it, wherever the agent is working."""

    def is_news(node: Node) -> bool:
        return conversation.first("held", event.agent_id, node.change_id)  # a subagent has read nothing yet

    tool = file_tools.ToolInput.parse(event.tool_input)
    file = event.folders[0].absolute() / tool.file
    project = sidecar.project_at(file)
    snapshot, path = project.snapshot(), project.relative(file)
    if event.tool_name == "Delete" or tool.says_what_changes:
        before = edits.on_disk(project, path)
        after = None if event.tool_name == "Delete" else tool.result(before)
        verdict = edits.judge(snapshot, edits.Edit(path, before, after), is_news)
    else:
        verdict = edits.Verdict(held=edits.held(snapshot, path, is_news))

    broken = [problem for problem in snapshot.problems if conversation.first("problem", problem.path, problem.message)]
    if verdict.blocks:
        return Reply(objection=wording.denial(snapshot, path, verdict), notice=wording.unreadable(broken))
    return Reply(context=wording.remarks(snapshot, verdict.findings), notice=wording.unreadable(broken))
