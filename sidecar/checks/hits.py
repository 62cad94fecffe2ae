"""What a check found in a text."""

from sidecar.model.records import Check, Value


class Hit(Value, frozen=True):
    check: Check
    start: int
    end: int
    gist: str = ""
    """What must stay the same for this to be the same violation after an edit."""
    fix: str | None = None
    detail: str = ""
    """What is wrong at this place, as a sentence. It is shown even when the check has a `message`."""
