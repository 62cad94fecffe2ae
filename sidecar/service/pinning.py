"""Pinning a decision to a file, and dismissing it from one."""

from msgspec.structs import replace

from sidecar.model.errors import InvalidError
from sidecar.model.records import Caller, Node
from sidecar.relevance import pins
from sidecar.relevance.renames import rooted
from sidecar.service.decisions import revise
from sidecar.workspace.project import Project


def pin(project: Project, caller: Caller, reference: str, path: str) -> Node:
    """Always show a decision on a file, or on a `path::Symbol`. Its checks keep their scope."""
    return _judge(project, caller, reference, path, pinned=True)


def dismiss(project: Project, caller: Caller, reference: str, path: str) -> Node:
    """Never infer a decision on a file. Its checks, its `files` and comments that cite it still show it."""
    return _judge(project, caller, reference, path, pinned=False)


def _judge(project: Project, caller: Caller, reference: str, target: str, *, pinned: bool) -> Node:
    file, separator, symbol = target.partition("::")
    path = project.relative(file)

    def edit(node: Node) -> Node:
        seen = project.seen_by(node, path)
        if not node.is_decision or not seen:
            raise InvalidError(f"{node.id} is not a decision that applies to {path}.")
        new = f"{pins.project_name(project)}:/{seen}" if node.is_global else rooted(seen)
        other_pins, other_dismissals = (
            tuple(old for old in patterns if not pins.covers(project, node, (old,), seen))
            for patterns in (node.pinned, node.dismissed)
        )
        if pinned:
            all_pins = tuple(dict.fromkeys((*node.pinned, new + separator + symbol)))
            return replace(node, pinned=all_pins, dismissed=other_dismissals)
        return replace(node, pinned=other_pins, dismissed=(*other_dismissals, new))

    return revise(project, caller, reference, edit)
