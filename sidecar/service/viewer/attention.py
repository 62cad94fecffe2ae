"""What waits for someone to look at it."""

from sidecar.model.query import DECISIONS
from sidecar.model.records import Node, Value
from sidecar.model.results import Problem
from sidecar.relevance import anchors
from sidecar.service import waivers
from sidecar.service.agents import review
from sidecar.workspace.snapshot import Snapshot


class Attention(Value, frozen=True):
    waiting: list[Node]
    """To accept or drop. Unlike `decide review`, it has proposed ADRs too."""
    adrift: list[Node]
    outdated: list[Node]
    lost: list[anchors.Dead]
    stale: list[waivers.Placed]
    """Waivers that excuse nothing."""
    unread: list[Problem]
    """What the readers of decision files left out, or could not use."""


def of(snapshot: Snapshot) -> Attention:
    # A team server has its ADRs in the table.
    nodes = snapshot.filed.values() if snapshot.project.root else snapshot.each(DECISIONS)
    adrs = [node for node in nodes if node.is_adr]
    written = waivers.listing(snapshot.project, authors=False) if snapshot.project.checkout else []
    return Attention(
        [*review.waiting(snapshot), *(node for node in adrs if node.status == "proposed")],
        snapshot.adrift(),
        [node for node in adrs if node.in_force and node.outdated],
        anchors.dead(snapshot),
        [one for one in written if one.stale],
        [*snapshot.problems, *snapshot.notices],
    )
