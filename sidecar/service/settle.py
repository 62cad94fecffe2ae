"""Accepting and dropping the decisions that wait for review."""

from collections.abc import Sequence

from msgspec.structs import replace

from sidecar.model.errors import InvalidError, RefusedError
from sidecar.model.records import Caller, Node
from sidecar.present import shapes
from sidecar.present.shapes import Json
from sidecar.service.decisions import retire_replaced
from sidecar.workspace.project import Project
from sidecar.workspace.writing import Change, writing


def settle(project: Project, caller: Caller, accept: Sequence[str], drop: Sequence[str]) -> Json:
    """All in one write. Accepting puts a proposed decision in force. Dropping deletes, which `restore` undoes."""
    keep, lose = (_decisions(project, names) for names in (accept, drop))
    if both := keep.keys() & lose.keys():
        raise InvalidError(f"{keep[both.pop()].id} can't be both accepted and dropped.")
    reinstated = []
    if keep or lose:
        with writing(project, caller) as change:
            for key in keep:
                _accept(change, change.snapshot.get(key))
            dropped = [change.delete(change.snapshot.get(key)) for key in lose]
            reinstated = _reinstate(change, dropped)
    return {
        "accepted": [node.id for node in keep.values()],
        "dropped": [node.id for node in lose.values()],
        **shapes.filled(reinstated=reinstated),
    }


def _decisions(project: Project, names: Sequence[str]) -> dict[str, Node]:
    snapshot = project.snapshot()
    nodes = {node.change_id: node for node in map(snapshot.get, names)}
    for node in nodes.values():
        if not node.is_decision or node.is_adr or project.owner_of(node) is not project:
            raise RefusedError(f"{node.id} is not reviewed here: only this project's decisions are, and no ADR is.")
    return nodes


def _accept(change: Change, node: Node) -> None:
    staged = change.current(node.key)  # an earlier acceptance in this write may have superseded it
    node = staged if isinstance(staged, Node) else node
    accepted = replace(node, reviewed=True, status="active" if node.status == "proposed" else node.status)
    if accepted != node:
        retire_replaced(change, change.update(accepted, "accepted"))


def _reinstate(change: Change, dropped: list[Node]) -> list[str]:
    """A decision that should never have been recorded must not leave the one that it replaced switched off."""
    gone = {node.change_id for node in dropped}
    replaced = {key for node in dropped if node.status != "proposed" for key in node.supersedes} - gone
    return [
        change.update(replace(old, status="active"), "activated").id
        for old in change.snapshot.by_keys(replaced).values()
        if old.status == "superseded" and not old.is_global
        if all(new.change_id in gone or new.status == "proposed" for new in change.snapshot.successors(old))
        if all(new.change_id in gone for new in change.snapshot.replacements(old))
    ]
