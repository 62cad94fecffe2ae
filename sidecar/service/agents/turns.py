"""The start of a conversation and of each turn, and an agent's plan.

A turn is audited against checkpoints from its own start, so what the user edits between turns isn't blamed. A turn
that is interrupted has no end, and the next one keeps its checkpoints.
"""

from collections.abc import Sequence
from pathlib import Path

from sidecar.disk.files import signature
from sidecar.model.query import BINDING
from sidecar.model.records import Node, Value
from sidecar.model.results import Match, Problem
from sidecar.relevance import checkpoints, surfaces
from sidecar.relevance.checkpoints import Checkpoint
from sidecar.service.agents.conversation import Conversation
from sidecar.workspace.sidecar import Sidecar
from sidecar.workspace.snapshot import Snapshot

BRIEF_DECISIONS = 8


class Brief(Value, frozen=True):
    workspace: str
    in_force: int
    foremost: Sequence[Node]
    problems: Sequence[Problem]


def snapshots_of(conversation: Conversation, folders: Sequence[Path]) -> list[Snapshot]:
    """One for each project that some folders are in."""
    sidecar = Sidecar(conversation.home, folders[0])
    return [project.snapshot() for project in dict.fromkeys(map(sidecar.project_at, folders))]


def start(conversation: Conversation, folders: Sequence[Path], source: str) -> list[Brief]:
    conversation.prune_others()
    if source == "resume":
        conversation.forget("turn")
    elif source in ("compact", "clear"):  # the agent has lost what it was told
        conversation.forget("told")
    snapshots = snapshots_of(conversation, folders)
    for snapshot in snapshots:
        if not conversation.knows("checkpoint", str(snapshot.project.root)):
            enter(conversation, snapshot)
    return [
        Brief(one.project.name, one.count(BINDING), surfaces.foremost(one, BRIEF_DECISIONS), one.problems)
        for one in snapshots
    ]


def begin(conversation: Conversation, folders: Sequence[Path], prompt: str) -> list[Match]:
    """Start a turn, and give the decisions that clearly bear on its prompt and haven't come up before."""
    snapshots = snapshots_of(conversation, folders)
    if conversation.first("turn"):
        for topic in ("audited", "checkpoint", "named", "denied"):
            conversation.forget(topic)
        for snapshot in snapshots:
            _keep(conversation, checkpoints.take(snapshot))
    if not snapshots[0].count():
        return []

    from sidecar.service.agents import context

    def is_news(match: Match) -> bool:
        """That something was rejected is worth saying even of a decision that has come up before."""
        key = match.node.change_id
        return conversation.first("told", key) | (bool(match.reason) and conversation.first("told", key, match.reason))

    return list(filter(is_news, context.worth_volunteering(snapshots[0], prompt)))


def check_plan(conversation: Conversation, folders: Sequence[Path], plan: str) -> list[Match]:
    """The rejected options that a plan proposes. Each stops a plan once, since words alone can mislead."""
    from sidecar.service.agents import context

    found = (match for one in snapshots_of(conversation, folders) for match in context.reopened(one, plan))
    return [match for match in found if conversation.first("planned", match.node.change_id, match.reason)]


def began_ns(conversation: Conversation) -> int | None:
    """When the latest turn began, or else the conversation."""
    files = conversation.files("turn") or conversation.files("checkpoint")
    return min((found[0] for found in map(signature, files) if found), default=None)


def enter(conversation: Conversation, snapshot: Snapshot) -> None:
    """Add a checkout to those that the turn is audited in."""
    _keep(conversation, checkpoints.take(snapshot, began_ns(conversation)))


def _keep(conversation: Conversation, checkpoint: Checkpoint | None) -> None:
    if checkpoint:
        checkpoint.save(conversation.file("checkpoint", str(checkpoint.folder)))
