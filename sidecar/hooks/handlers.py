"""Events, routed. Each handler loads only what it needs, since an agent waits on it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sidecar.hooks import dialects, tool_calls
from sidecar.hooks.events import Event, Moment, Reply
from sidecar.model.errors import DecideError

if TYPE_CHECKING:
    from sidecar.model.weakening import Weakening
    from sidecar.service.agents.conversation import Conversation


def handle(event: Event, home: Path | None) -> Reply:
    if not event.moment or (event.moment == "before tool" and tool_calls.leaves_files(event.tool_name)):
        return Reply()  # VS Code runs the hook before every tool

    from sidecar.service.agents.conversation import Conversation

    conversation = Conversation.at(home, event.conversation_id or event.session_id)
    dialect = dialects.of(event)
    try:
        reply = _HANDLERS[event.moment](conversation, event)
    except DecideError as error:  # this must reach the user by the same route as any notice
        reply = Reply.failure(error)
    reply = dialects.within_reach(reply, dialect)
    if event.moment not in dialect.takes_context and reply.context:
        conversation.postpone(reply.context)
        return replace(reply, context="")
    return reply


def _is_a_copy(conversation: Conversation, event: Event) -> bool:
    """A client sends an event once for each file that lists the hook. With no stamp, it may as well be a new one."""
    return conversation.repeats(repr(event)) and event.is_stamped


def _on_start(conversation: Conversation, event: Event) -> Reply:
    from sidecar.present import hook_text
    from sidecar.service.agents import turns

    briefs = turns.start(conversation, event.folders, event.source)
    problems = [problem for brief in briefs for problem in brief.problems]
    reply = Reply(context=hook_text.briefs(briefs), notice=hook_text.unreadable(problems))
    return reply if conversation.first_lately("briefed", repr(event), repr(reply)) else Reply()


def _on_prompt(conversation: Conversation, event: Event) -> Reply:
    if _is_a_copy(conversation, event) or conversation.knows("objection", event.request.strip()):
        return Reply()  # some clients send an objection back as a prompt

    from sidecar.present import hook_text
    from sidecar.service.agents import turns

    return Reply(context=hook_text.relevant(turns.begin(conversation, event.folders, event.request)))


def _before_tool(conversation: Conversation, event: Event) -> Reply:
    if calls := tool_calls.on_decisions(event.tool_name, event.tool_input):
        from sidecar.service.agents import call_previews

        if (verdict := call_previews.judge(conversation, event.folders[0], calls))[0]:
            return _guarded(_before_command(conversation, event), event, *verdict, _is_a_copy(conversation, event))
    plan = tool_calls.plan(event.tool_name, event.tool_input)
    changes = tool_calls.changes(event.tool_name, event.tool_input)
    if not plan and not changes:
        return _before_command(conversation, event)

    from sidecar.present import hook_text

    is_a_copy = _is_a_copy(conversation, event)
    if plan:
        from sidecar.service.agents import turns

        return Reply(objection=hook_text.reopened(turns.check_plan(conversation, event.folders, plan)))

    from sidecar.service.agents import tool_edits

    call = tool_edits.judge(conversation, event.folders[0], changes, event.agent_id)
    if call.blocks:  # a copy is denied too: if it were in truth a retry, silence would let it through
        return Reply(objection=hook_text.denial(call), notice="" if is_a_copy else hook_text.gaps(call))
    reply = Reply() if is_a_copy else Reply(context=hook_text.remarks(call), notice=hook_text.gaps(call))
    return _guarded(reply, event, call.weakened, call.policy, is_a_copy) if call.weakened else reply


def _guarded(reply: Reply, event: Event, weakened: list[Weakening], policy: str, is_a_copy: bool) -> Reply:
    """The reply to a call that weakens enforcement. A copy is put to the user too, but they are told only once."""
    from sidecar.present import hook_text

    if policy == "deny":
        return replace(reply, objection=hook_text.refusal(weakened))
    if policy == "ask" and (dialects.of(event).can_ask or not is_a_copy):
        return replace(reply, ask=hook_text.question(weakened))
    return reply


def _before_command(conversation: Conversation, event: Event) -> Reply:
    from sidecar.service.agents import following

    paths = tool_calls.named_paths(event.tool_name, event.tool_input, event.folders[0])
    if not (unsafe := following.into_named(conversation, paths)):
        return Reply()

    from sidecar.present import hook_text

    return Reply(notice=hook_text.not_followed(unsafe))


def _after_tool(conversation: Conversation, event: Event) -> Reply:
    return Reply(context=conversation.postponed())


def _on_stop(conversation: Conversation, event: Event) -> Reply:
    if event.status != "completed" or _is_a_copy(conversation, event):
        return Reply()

    from sidecar.present import hook_text
    from sidecar.service.agents import ending

    outcome = ending.stop(conversation, event.folders, is_continued=event.stop_hook_active or event.loop_count > 0)
    if isinstance(outcome, ending.Unfinished):
        objection = hook_text.unfinished(outcome)
        conversation.first("objection", objection)
        return Reply(objection=objection)
    return Reply(notice=hook_text.finished(outcome))


_HANDLERS: dict[Moment, Callable[[Conversation, Event], Reply]] = {
    "start": _on_start,
    "prompt": _on_prompt,
    "before tool": _before_tool,
    "after tool": _after_tool,
    "stop": _on_stop,
}
