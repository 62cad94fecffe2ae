"""A change to decisions that an agent is about to ask for, through a tool or a command."""

from typing import Any, Literal

from sidecar.model.records import Value


class DecisionCall(Value, frozen=True):
    verb: Literal["add", "update", "delete", "baseline", "set weakening", "remove files"]
    id: str = ""
    fields: dict[str, Any] = {}
    """Only those that bear on what is enforced, as they were sent."""
    project: str = ""
    folder: str = ""
    """Where a command has gone with `cd`."""
    words: tuple[str, ...] = ()
    """The ids to baseline, the setting's new value, or the files and globs to remove."""
