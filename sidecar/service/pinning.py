"""Pinning a decision to a file, dismissing it from one, and moving its anchors."""

from msgspec.structs import replace

from sidecar.model.errors import InvalidError
from sidecar.model.records import Caller, Node
from sidecar.relevance import pins
from sidecar.relevance.renames import rooted
from sidecar.service.decisions import revise
from sidecar.service.drafts import anchor
from sidecar.workspace.project import Project


def pin(project: Project, caller: Caller, reference: str, path: str) -> Node:
    """Always show a decision on a file, or on a `path::Symbol`. Its checks keep their scope."""
    return _judge(project, caller, reference, path, "pinned")


def dismiss(project: Project, caller: Caller, reference: str, path: str) -> Node:
    """Never infer a decision on a file. Its checks, its `files` and comments that cite it still show it."""
    return _judge(project, caller, reference, path, "dismissed")


def forget(project: Project, caller: Caller, reference: str, path: str) -> Node:
    """Undo a pin or a dismissal: whether the decision is shown on the file is inferred again."""
    return _judge(project, caller, reference, path, "")


def unmark(project: Project, caller: Caller, reference: str, mark: str) -> Node:
    """Remove one pin or dismissal, given as it is written. It may be of a symbol, a glob or another project."""

    def edit(node: Node) -> Node:
        pinned, dismissed = (tuple(one for one in marks if one != mark) for marks in (node.pinned, node.dismissed))
        return replace(node, pinned=pinned, dismissed=dismissed)

    return revise(project, caller, reference, edit)


def reanchor(project: Project, caller: Caller, reference: str, old: str, new: str) -> Node:
    """Put one anchor in place of another, in a decision's files and pins and in its checks."""
    new = anchor(project, new)

    def moved(patterns: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(new if pattern == old else pattern for pattern in patterns))

    def edit(node: Node) -> Node:
        if old not in (*node.files, *node.pinned):
            raise InvalidError(f"{node.id} is not anchored to {old}.")
        checks = tuple(replace(one, files=moved(one.files), exclude=moved(one.exclude)) for one in node.checks)
        return replace(node, files=moved(node.files), pinned=moved(node.pinned), checks=checks)

    return revise(project, caller, reference, edit)


def _judge(project: Project, caller: Caller, reference: str, target: str, verdict: str) -> Node:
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
        if verdict == "pinned":
            all_pins = tuple(dict.fromkeys((*node.pinned, new + separator + symbol)))
            return replace(node, pinned=all_pins, dismissed=other_dismissals)
        return replace(node, pinned=other_pins, dismissed=(*other_dismissals, new) if verdict else other_dismissals)

    return revise(project, caller, reference, edit)
