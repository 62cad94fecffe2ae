"""What to look over before a commit, and accepting or dropping the decisions in it."""

from collections.abc import Sequence

from sidecar.model.query import Query
from sidecar.model.records import Node
from sidecar.model.wording import shorten
from sidecar.present import budget, shapes
from sidecar.present.shapes import Json
from sidecar.relevance import audit, surfaces
from sidecar.repo import changes
from sidecar.service.agents import edits
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

MOST_SHOWN = 100


def waiting(snapshot: Snapshot) -> list[Node]:
    """Proposed decisions, and this branch's that an agent recorded or that are newer than its last commit.

    An ADR is left out: it is accepted in its own file.
    """
    project = snapshot.project
    checkout = project.checkout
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
    snapshot = project.snapshot()
    in_git = project.checkout or diff or staged
    work = audit.against(snapshot, diff, staged=staged) if in_git else audit.Audit((), ())
    return reply(snapshot, waiting(snapshot), surfaces.governing(snapshot, "stop", work.paths), work)


def reply(snapshot: Snapshot, decisions: Sequence[Node], due: Sequence[Node], work: audit.Audit) -> Json:
    """Of many decisions, as after an import, the last are shown."""
    return {
        "verdict": "block" if work.blocking else "allow",
        "decisions": [shape(node) for node in decisions[-MOST_SHOWN:]],
        "stop": [shapes.decision(node) for node in due],
        **budget.findings(work.findings),
        **shapes.filled(
            omittedDecisions=len(decisions[:-MOST_SHOWN]) or None,
            orphaned=audit.orphaned(snapshot, work.paths),
            advice=edits.ways_forward(work.blocking) if work.blocking else "",
        ),
    }


def shape(node: Node) -> Json:
    rejected = [shorten(lost.option) for lost in node.rejected]
    return shapes.decision(node) | shapes.filled(alternatives=rejected, source=node.source)
