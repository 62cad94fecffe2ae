"""Naming, renaming and joining workspaces."""

import sys
from contextlib import nullcontext

from sidecar.model.errors import InvalidError, RefusedError
from sidecar.model.query import EVERY_NODE
from sidecar.model.wording import counted
from sidecar.present import shapes
from sidecar.present.shapes import Json
from sidecar.service import replies
from sidecar.workspace.project import Project
from sidecar.workspace.registry import RESERVED, workspace_name
from sidecar.workspace.sidecar import Sidecar


def initialise(sidecar: Sidecar, name: str = "") -> Json:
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
    else:
        sidecar.registry.claim(project.checkout)
    project = sidecar.project()
    with project.log.writing():  # taking the lock creates the table
        pass
    return {**replies.status(project), **shapes.filled(notice=notice)}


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
