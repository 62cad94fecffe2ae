"""Counting what workspaces hold, and naming, renaming and joining them."""

import sys
from collections import Counter
from contextlib import nullcontext

from msgspec import field
from msgspec.structs import replace

from sidecar.model.errors import InvalidError, RefusedError
from sidecar.model.query import DECISIONS, EVERY_NODE
from sidecar.model.records import IN_FORCE, Caller, Node, Value
from sidecar.model.wording import counted
from sidecar.relevance import pins
from sidecar.workspace.names import EVERY, RESERVED, workspace_name
from sidecar.workspace.project import Project
from sidecar.workspace.sidecar import Sidecar
from sidecar.workspace.snapshot import Snapshot
from sidecar.workspace.writing import writing


class Status(Value, frozen=True, rename="camel"):
    workspace: str
    decisions: int
    in_force: int
    by_status: dict[str, int]
    by_scope: dict[str, int]
    nodes: dict[str, int]
    global_decisions: int = field(name="global")
    last_activity: str | None
    problems: tuple[str, ...] = ()
    notice: str = ""


class Overview(Value, frozen=True):
    projects: list[Status]
    global_decisions: int


def status(project: Project) -> Status:
    snapshot = project.snapshot()
    statuses: Counter[str] = Counter()
    scopes: Counter[str] = Counter()
    types: Counter[str] = Counter()
    for (node_type, state, scope), size in snapshot.tally().items():
        types[node_type] += size
        if node_type == "decision":
            statuses[state] += size
            scopes[scope] += size
    last = snapshot.stored.history(limit=1)
    return Status(
        workspace=project.name,
        decisions=statuses.total(),
        in_force=sum(statuses[state] for state in IN_FORCE),
        by_status=dict(statuses),
        by_scope=dict(sorted(scopes.items())),
        nodes=dict(types),
        global_decisions=snapshot.global_store.count(DECISIONS) if snapshot.global_store else 0,
        last_activity=last[0].at if last else None,
        problems=tuple(f"{problem.path}: {problem.message}" for problem in snapshot.problems),
    )


def overview(sidecar: Sidecar) -> Overview:
    known = set(sidecar.names())
    everything = [status(project) for project in sidecar.projects(EVERY) if not project.is_global]
    listed = [one for one in everything if one.workspace in known or one.decisions]
    return Overview(listed, sidecar.global_project.snapshot().count(DECISIONS))


def initialise(sidecar: Sidecar, name: str = "") -> Status:
    """Create the working directory's workspace. A new name takes its records along; an existing one is joined."""
    project, notice = sidecar.project(), ""
    if not project.checkout:
        if name:
            raise RefusedError("Only a git repository can have a named workspace. Run `git init` first.")
        notice = "This folder is not in a git repository, so its decisions go to the shared `scratch` workspace."
    elif name and (name := workspace_name(name)) != project.name:
        if name in RESERVED:
            raise InvalidError(f"{name!r} is reserved. Choose another name.")
        notice = _move(project, name)
        _pass_on_pins(sidecar, project.name, name)
    else:
        sidecar.registry.claim(project.checkout)
    project = sidecar.project()
    with project.log.writing():  # taking the lock creates the table
        pass
    return replace(status(project), notice=notice)


def _pass_on_pins(sidecar: Sidecar, old: str, new: str) -> None:
    """Pins and dismissals of global decisions name their workspace. Clones that stay in the old one keep them."""
    is_in_use = bool(sidecar.registry.root_of(old))

    def moved(marks: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(marks * is_in_use + pins.passed_on(marks, old, new)))

    def edited(snapshot: Snapshot) -> list[Node]:
        nodes = snapshot.having("pinned", "dismissed")
        edits = (replace(node, pinned=moved(node.pinned), dismissed=moved(node.dismissed)) for node in nodes)
        return [edit for edit, node in zip(edits, nodes, strict=True) if edit != node]

    if edited(sidecar.global_project.snapshot()):
        with writing(sidecar.global_project, Caller("cli")) as change:
            for node in edited(change.snapshot):
                change.update(node)


def _move(project: Project, name: str) -> str:
    sidecar, checkout = project.sidecar, project.checkout
    assert checkout
    if not project.log.location.head():
        sidecar.registry.claim(checkout, name)
        return ""
    if name not in sidecar.names():
        sidecar.registry.claim(checkout)
        with nullcontext() if sys.platform == "win32" else project.log.writing():  # Windows won't move an open lock
            sidecar.registry.rename(project.name, name)
        return f"Renamed from {project.name}."
    left = project.log.refresh().count(EVERY_NODE)
    sidecar.registry.claim(checkout, name)
    how = f"`decide export json --project {project.name}`, then `decide import`"
    return f"{counted(left, 'record')} stayed in {project.name}. To bring them along: {how}." if left else ""
