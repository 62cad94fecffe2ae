"""How each client is answered. There is never an `allow`, which would skip the user's own permission prompt."""

import json
import os
from typing import Any, TypeAlias

from msgspec.structs import replace

from sidecar.hooks.events import Event, Moment, Reply
from sidecar.model.records import Value

Form: TypeAlias = dict[str, str]
"""The fields of an answer, with their values. `TEXT` stands for what is said."""
TEXT = ""
_INNER = "hookSpecificOutput."
_PROGRESS = "progress"


class Dialect(Value, frozen=True):
    deny: Form
    ask: Form
    """Empty if the client can't put a call to the user."""
    send_back: Form
    context: Form
    notice: Form
    shows_notices: bool = True
    """If not, a notice reaches only the client's log, unless it comes with a denial."""
    takes_context: tuple[Moment, ...] = ("start", "prompt", "before tool", "after tool")

    @property
    def can_ask(self) -> bool:
        return bool(self.ask)


CLAUDE_CODE = Dialect(
    deny={f"{_INNER}permissionDecision": "deny", f"{_INNER}permissionDecisionReason": TEXT},
    ask={f"{_INNER}permissionDecision": "ask", f"{_INNER}permissionDecisionReason": TEXT},
    send_back={"decision": "block", "reason": TEXT},
    context={f"{_INNER}additionalContext": TEXT},
    notice={"systemMessage": TEXT},
)
CODEX = replace(CLAUDE_CODE, ask={})
VS_CODE = replace(  # Copilot's fields too: only the environment tells their events apart, and each ignores the other's
    CLAUDE_CODE,
    send_back=CLAUDE_CODE.send_back | {f"{_INNER}decision": "block", f"{_INNER}reason": TEXT},
    context=CLAUDE_CODE.context | {"additionalContext": TEXT},
)
COPILOT = replace(VS_CODE, notice={_PROGRESS: TEXT})
GEMINI = replace(
    CLAUDE_CODE,
    deny={"decision": "deny", "reason": TEXT},
    ask={},  # it has an undocumented "ask", at which `gemini -p` ends with its work undone
    send_back={"decision": "deny", "reason": TEXT},
    takes_context=("start", "prompt", "after tool"),
)
CURSOR = Dialect(
    deny={"permission": "deny", "agent_message": TEXT, "user_message": TEXT},
    ask={},
    send_back={"followup_message": TEXT},
    context={"additional_context": TEXT},
    notice={"user_message": TEXT},
    shows_notices=False,
    takes_context=("start", "after tool"),
)


def of(event: Event) -> Dialect:
    """The event says who sent it. The file that lists the hook doesn't, since clients run each other's."""
    if event.hook_event_name[:1].islower():
        return CURSOR
    if event.hook_event_name.startswith(("Before", "After")):
        return GEMINI
    if event.timestamp:  # Gemini's SessionStart too, which it answers as VS Code does
        return COPILOT if "COPILOT_PROJECT_DIR" in os.environ else VS_CODE
    return CODEX if event.turn_id else CLAUDE_CODE


def within_reach(reply: Reply, dialect: Dialect) -> Reply:
    """What a client can't ask is told to the user, and what it can't show them is told to the agent."""
    if reply.ask and not dialect.can_ask:
        reply = replace(reply, ask="", notice=joined(reply.ask, reply.notice))
    if reply.notice and not dialect.shows_notices:
        reply = replace(reply, notice="", context=joined(reply.context, f"The user hasn't seen this: {reply.notice}"))
    return reply


def spelt(reply: Reply, event: Event | None) -> dict[str, Any]:
    dialect = of(event) if event else CLAUDE_CODE
    objection = dialect.send_back if event and event.moment == "stop" else dialect.deny
    verdict = (objection, reply.objection) if reply.objection else (dialect.ask, reply.ask)
    fields: dict[str, Any] = {}
    inner: dict[str, str] = {}
    for form, text in (verdict, (dialect.context, reply.context), (dialect.notice, reply.notice)):
        for name, value in form.items() if text else ():
            place, key = (inner if name.startswith(_INNER) else fields), name.removeprefix(_INNER)
            place[key] = joined(place.get(key, ""), value or text)
    if event and inner:
        fields["hookSpecificOutput"] = {"hookEventName": event.hook_event_name, **inner}
    if event and dialect is CURSOR and event.moment == "prompt":
        fields["continue"] = True
    return fields


def printed(fields: dict[str, Any]) -> str:
    """Copilot shows the user only a line of progress, which is an object of its own before the answer."""
    answer = json.dumps({name: value for name, value in fields.items() if name != _PROGRESS})
    if _PROGRESS not in fields:
        return answer
    return json.dumps({"type": _PROGRESS, "message": fields[_PROGRESS]}) + "\n" + answer


def joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
