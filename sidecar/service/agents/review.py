"""What to look over before a commit."""

from collections.abc import Sequence

from sidecar.model.query import Query
from sidecar.model.records import Node, Value
from sidecar.model.results import Finding, Match
from sidecar.model.weakening import Weakening
from sidecar.relevance import audit, surfaces
from sidecar.repo import changes
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot


class Review(Value, frozen=True):
    decisions: Sequence[Node]
    """To accept or drop."""
    due: Sequence[Node]
    """To check the changes against."""
    findings: Sequence[Finding]
    orphaned: Sequence[str]
    """A sentence for each anchor that has lost its code."""
    adrift: Sequence[Node]
    """On another branch, or without their file: to keep or drop."""
    weakened: Sequence[Weakening] = ()

    @property
    def blocks(self) -> bool:
        return any(finding.blocks for finding in self.findings)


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
    own = (node for node in found.values() if not (node.is_adr or node.elsewhere) and project.owner_of(node) is project)
    return [node for node in own if surfaces.applies_here(project, node)]


def contradicted(snapshot: Snapshot, node: Node) -> list[Match]:
    """The decisions in force that one plainly goes against. An agent may record it in spite of them."""
    from sidecar.indexes import similar

    return [match for match in similar.around(snapshot, node, None).similar if match.signal == "contradiction"]


def before_commit(project: Project, diff: str = "", *, staged: bool = False) -> Review:
    snapshot = project.snapshot()
    in_git = project.checkout or diff or staged
    work = audit.against(snapshot, diff, staged=staged) if in_git else audit.Audit((), ())
    return of(snapshot, waiting(snapshot), surfaces.governing(snapshot, "stop", work.paths), work)


def of(snapshot: Snapshot, decisions: Sequence[Node], due: Sequence[Node], work: audit.Audit) -> Review:
    return Review(decisions, due, work.findings, audit.orphaned(snapshot, work.paths), snapshot.adrift(), work.weakened)
