"""What a client sends to the hook, and what the hook has to say, whatever the client."""

import json
import os
import re
from pathlib import Path
from typing import Any, Literal, TypeAlias

import msgspec

from sidecar.model.errors import DecideError, InvalidError
from sidecar.model.limits import MB
from sidecar.model.records import Value
from sidecar.model.wording import line

EVENT_BYTES = 32 * MB

Moment: TypeAlias = Literal["start", "prompt", "before tool", "after tool", "stop"]
_MOMENTS: dict[str, Moment] = {
    "sessionstart": "start",
    "userpromptsubmit": "prompt",
    "beforesubmitprompt": "prompt",
    "beforeagent": "prompt",
    "pretooluse": "before tool",
    "beforetool": "before tool",
    "posttooluse": "after tool",
    "aftertool": "after tool",
    "stop": "stop",
    "afteragent": "stop",
}


class Event(Value, frozen=True):
    hook_event_name: str
    session_id: str = ""
    conversation_id: str = ""
    agent_id: str = ""
    cwd: str = ""
    workspace_roots: tuple[str, ...] = ()
    source: str = ""
    prompt: str = ""
    tool_name: str = ""
    tool_input: Any = None
    stop_hook_active: bool = False
    loop_count: int = 0
    status: str = "completed"
    # Each client has one or more of these.
    prompt_id: str = ""
    turn_id: str = ""
    generation_id: str = ""
    tool_use_id: str = ""
    timestamp: str | float = ""

    @classmethod
    def parse(cls, data: bytes) -> "Event":
        if len(data) > EVENT_BYTES:
            raise InvalidError(f"The event is over {EVENT_BYTES // MB} MB.")
        try:
            fields = msgspec.convert(json.loads(data), dict[str, Any])
            given = {_snake_case(name): value for name, value in fields.items() if value is not None}
            return msgspec.convert(given, cls)
        except (ValueError, RecursionError) as error:
            raise InvalidError(f"Standard input is not a hook event: {error}.") from None

    @property
    def moment(self) -> Moment | None:
        return _MOMENTS.get(self.hook_event_name.lower())

    @property
    def folders(self) -> list[Path]:
        """The working directory, then the other folders that are open."""
        roots = [re.sub(r"^/(?=[A-Za-z]:)", "", root) for root in self.workspace_roots]  # Cursor gives /C:/Users
        return [Path(folder).absolute() for folder in (self.cwd, *roots) if folder] or [Path(os.getcwd())]

    @property
    def request(self) -> str:
        """The user's own words. Gemini puts what a hook has said in front of them."""
        return self.prompt.rpartition("</hook_context>")[2]

    @property
    def is_stamped(self) -> bool:
        """Whether it says which turn or call it belongs to."""
        return any((self.prompt_id, self.turn_id, self.generation_id, self.tool_use_id, self.timestamp))


def _snake_case(name: str) -> str:
    """VS Code has used both spellings."""
    return name if name.islower() else "".join(f"_{c.lower()}" if c.isupper() else c for c in name)


class Reply(Value, frozen=True):
    objection: str = ""
    """Denies a tool call, or keeps the agent from stopping."""
    ask: str = ""
    """Puts a tool call to the user, with this reason. Where a client can't ask, it is a notice."""
    context: str = ""
    """For the agent."""
    notice: str = ""
    """For the user."""

    @classmethod
    def failure(cls, error: Exception) -> "Reply":
        cause = str(error) if isinstance(error, DecideError) else f"{type(error).__name__}: {error}"
        return cls(notice=f"decide-hook checked nothing and let this through. {line(cause)}")
