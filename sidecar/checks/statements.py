"""What the readers of each language's imports give."""

from sidecar.model.records import Value


class Import(Value, frozen=True):
    module: str
    """As written, and as full as the statement makes it: `from a import b` gives `a.b`. It may be relative."""
    line: int
    start: int
    end: int
    """Offsets of the whole statement."""
    alias: str = ""
    """The name that the statement chooses for it, if any: `*` for all that the module holds, `_` for no name."""
    is_member: bool = False
    """The last part may be a name within a module, as in Python's `from a import b`."""
    is_type: bool = False
    """It exists only for the type checker."""
