"""What a node that comes from a file may call itself."""

import re

from msgspec.structs import replace

from sidecar.model.errors import InvalidError
from sidecar.model.records import Node

_WRITTEN_HANDLE = re.compile(r"""^id:[ \t]*["']?([^\s"']+)""", re.MULTILINE)


def vet_key(node: Node) -> None:
    """All records share one space of keys, so a node must not pass for an edge, a theme or a document."""
    if not re.fullmatch(r"(?!edge:|theme:|document:).+", node.change_id):
        raise InvalidError("It needs a `change_id` of its own, such as a UUID.")


def vet(node: Node) -> None:
    """A colon would let it pass for a global decision."""
    vet_key(node)
    if not re.fullmatch(r"[^\s:]{0,100}", node.id):
        raise InvalidError("`id` must be one word with no colon, such as ui-001.")


def as_copy(node: Node) -> Node:
    """A decision that is kept anywhere but in its ADR is no ADR: it can be edited, deleted and given a file."""
    return replace(node, source="import", entry="", line=0, partly_superseded_by=()) if node.source == "adr" else node


def handles_in(text: str) -> list[str]:
    """The ids that decision files give, for old versions that are not worth parsing whole."""
    return _WRITTEN_HANDLE.findall(text)
