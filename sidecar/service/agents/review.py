"""What to look over before a commit, and accepting or dropping the decisions in it."""

from collections.abc import Sequence

from msgspec.structs import replace

from sidecar.model.errors import InvalidError, RefusedError
from sidecar.model.query import Query
from sidecar.model.records import Caller, Node
from sidecar.model.wording import shorten
from sidecar.present import budget, shapes
from sidecar.present.shapes import Json
from sidecar.relevance import audit, surfaces
from sidecar.repo import changes
from sidecar.service.agents import edits
from sidecar.workspace.project import Project
from sidecar.workspace.writing import Change, writing

MOST_SHOWN = 100


def waiting(project: Project) -> list[Node]:
    """Proposed decisions, and this branch's that an agent recorded or that are newer than its last commit.

    An ADR is left out: it is accepted in its own file.
    """
    snapshot, checkout = project.snapshot(), project.checkout
    branch, head = (checkout.branch(), changes.fork_point(checkout, "HEAD")[0]) if checkout else ("", "")
    recent = [
        node
        for node in snapshot.nodes(Query(node_type="decision", branch=branch))
        if node.status not in ("superseded", "deprecated")
        and (node.source == "agent" or (head and node.commit == head))
    ]
    found = {node.change_id: node for node in recent if not node.reviewed}
    found |= {node.change_id: node for node in snapshot.nodes(Query(node_type="decision", statuses=("proposed",)))}
    own = (node for node in found.values() if not node.is_adr and project.owner_of(node) is project)
    return [node for node in own if surfaces.applies_here(project, node)]


def before_commit(project: Project, diff: str = "", *, staged: bool = False) -> Json:
    in_git = project.checkout or diff or staged
    work = audit.against(project, diff, staged=staged) if in_git else audit.Audit((), ())
    return reply(project, waiting(project), surfaces.governing(project, "stop", work.paths), work)


def reply(project: Project, decisions: Sequence[Node], due: Sequence[Node], work: audit.Audit) -> Json:
    """Of many decisions, as after an import, the last are shown."""
    return {
        "verdict": "block" if work.blocking else "allow",
        "decisions": [shape(node) for node in decisions[-MOST_SHOWN:]],
        "stop": [shapes.decision(node) for node in due],
        **budget.findings(work.findings),
        **shapes.filled(
            omittedDecisions=len(decisions[:-MOST_SHOWN]) or None,
            orphaned=audit.orphaned(project, work.paths),
            advice=edits.ways_forward(work.blocking) if work.blocking else "",
        ),
    }


def shape(node: Node) -> Json:
    rejected = [shorten(lost.option) for lost in node.rejected]
    return shapes.decision(node) | shapes.filled(alternatives=rejected, source=node.source)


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
    from sidecar.service.decisions import retire_replaced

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
