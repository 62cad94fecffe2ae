"""Following an agent's work on a project's checks."""

from collections.abc import Sequence

from sidecar.model.errors import RefusedError
from sidecar.model.records import Caller, Node
from sidecar.model.weakening import Weakening
from sidecar.relevance import weakening
from sidecar.service import adopting, coverage
from sidecar.workspace.project import Project

_NOTHING = ()


class Job:
    """What there is to do, and what has been done since it began."""

    def __init__(self, project: Project, references: Sequence[str]) -> None:
        if not project.checkout:
            raise RefusedError("Checks are kept in a git repository's files. Run this in one, or pass --project PATH.")
        self._project, self._snapshot = project, project.snapshot()
        self.root = project.checkout.root
        self.named = list(map(self._snapshot.get, references))
        if idle := [node for node in self.named if node.caveat or node.is_global or not node.is_decision]:
            raise RefusedError(f"{idle[0].id} is not one of this project's decisions in force.")
        self.before = self.now = coverage.of_snapshot(self._snapshot)
        self.done: dict[str, Node] = {}

    @property
    def left(self) -> int:
        """How many decisions and rule files are still to do."""
        return len(self.now.to_do) + len(self.now.unread)

    @property
    def is_needed(self) -> bool:
        return bool(self.named or self.left)

    @property
    def has_changed(self) -> bool:
        return self.now is not self.before

    def news(self) -> list[Node]:
        """The decisions whose checks or guidance have been written since the last call."""
        snapshot = self._project.snapshot()
        if snapshot.same_state_as(self._snapshot):
            return []
        known = {node.key: _written(node) for node in self.now.decisions}
        self._snapshot, self.now = snapshot, coverage.of_snapshot(snapshot)
        news = [one for one in self.now.decisions if known.get(one.key, _NOTHING) != _written(one)]
        self.done |= {node.key: node for node in news}
        return news

    def weakened(self) -> list[Weakening]:
        """What the last commit enforces and the working tree doesn't. Saving checks replaces the old ones."""
        return weakening.since(self._project.snapshot())

    def finish(self, caller: Caller) -> None:
        """Give a file to what the agent left without one."""
        for node in self.done.values():
            if not node.path:
                adopting.share(self._project, caller, node)


def _written(node: Node) -> object:
    return _NOTHING if node.enforcement == "open" else (node.checks, node.guidance, node.checked_against)
