"""The vectors of the decisions that a search reads: counting them, filling them in and clearing them out."""

from collections.abc import Callable

from sidecar.indexes import vectors
from sidecar.model.records import Node, Value
from sidecar.workspace.project import Project
from sidecar.workspace.sidecar import Sidecar


class Report(Value, frozen=True):
    model: str
    total: int
    embedded: int
    missing: list[Node]
    orphans: int


def searched(sidecar: Sidecar, reference: str) -> list[Project]:
    """The projects whose vectors a search uses: those named, and the global one."""
    return list(dict.fromkeys([*sidecar.projects(reference), sidecar.global_project]))


def report(sidecar: Sidecar, reference: str) -> Report:
    found = [vectors.coverage(project.snapshot()) for project in searched(sidecar, reference)]
    total, missing = sum(one.total for one in found), [node for one in found for node in one.missing]
    return Report(found[0].model, total, total - len(missing), missing, sum(one.orphans for one in found))


def load_model(sidecar: Sidecar) -> None:
    """Download it if need be. Raises a DecideError that says why it can't be used."""
    vectors.embedder(sidecar, insist=True)


def fill(project: Project, progress: Callable[[int, int], None] | None = None) -> int:
    return vectors.fill(project.snapshot(), progress)


def clean(sidecar: Sidecar, reference: str) -> int:
    return sum(vectors.clean(project.snapshot()) for project in searched(sidecar, reference))
