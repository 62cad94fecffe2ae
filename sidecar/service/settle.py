"""Accepting and dropping the decisions that wait for review, or that are adrift."""

from collections.abc import Sequence

from msgspec.structs import replace

from sidecar.model import clock
from sidecar.model.errors import InvalidError, RefusedError
from sidecar.model.records import Caller, Node, Value
from sidecar.service.decisions import remove
from sidecar.workspace.change import Change
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot
from sidecar.workspace.writing import writing


class Settled(Value, frozen=True):
    accepted: list[str]
    dropped: list[str]
    reinstated: list[str] = []
    """What the dropped ones had superseded."""


def settle(project: Project, caller: Caller, accept: Sequence[str], drop: Sequence[str]) -> Settled:
    """All in one write. Accepting puts a decision in force here. Dropping deletes, which `restore` undoes."""
    if not (accept or drop):
        return Settled([], [])
    with writing(project, caller) as change:
        keep, lose = (_decisions(change.snapshot, names) for names in (accept, drop))
        if both := keep.keys() & lose.keys():
            raise InvalidError(f"{keep[both.pop()].id} can't be both accepted and dropped.")
        for node in keep.values():
            _accept(change, node)
        remove(change, list(lose.values()))
    replaced = change.snapshot.by_keys({key for node in lose.values() for key in node.supersedes})
    after = project.snapshot().by_keys([key for key, old in replaced.items() if not old.in_force])
    ids = ([node.id for node in nodes.values()] for nodes in (keep, lose))
    return Settled(next(ids), next(ids), [old.id for old in after.values() if old.in_force])


def _decisions(snapshot: Snapshot, names: Sequence[str]) -> dict[str, Node]:
    nodes = {node.change_id: node for node in map(snapshot.get, names)}
    for node in nodes.values():
        if not node.is_decision or node.is_adr or not snapshot.project.own([node]):
            raise RefusedError(f"{node.id} is not reviewed here: only this project's decisions are, and no ADR is.")
    return nodes


def _accept(change: Change, node: Node) -> None:
    accepted = replace(node, reviewed=True, status="active" if node.status == "proposed" else node.status)
    if change.snapshot.standing.get(node.key) in ("elsewhere", "lost file"):
        branch = change.caller.branch or ""
        kept = change.update(replace(accepted, branch=branch), "accepted")
        kept = replace(kept, unmerged=change.is_side_branch(branch), updated_at=clock.just_after(kept.updated_at))
        (change.give_file if kept.path and change.project.files else change.keep)(kept, "kept")
    elif accepted != node:
        change.update(accepted, "accepted")
