"""A change to a decision that an agent is about to ask for, through a tool or a command."""

from typing import Any, Literal

from sidecar.model.records import Value


class DecisionCall(Value, frozen=True):
    verb: Literal["add", "update", "delete"]
    id: str = ""
    fields: dict[str, Any] = {}
    """Only those that bear on what is enforced, as they were sent."""
    project: str = ""
