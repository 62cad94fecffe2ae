"""Whole workspaces as JSON."""

from sidecar.present.shapes import Json, fields
from sidecar.service.workspaces import Overview

_BRIEF = ("decisions", "inForce", "lastActivity")


def overview(found: Overview, *, verbose: bool) -> Json:
    projects = [
        {"name": status["workspace"], **(status if verbose else {name: status[name] for name in _BRIEF})}
        for status in map(fields, found.projects)
    ]
    return {"projects": projects, "global": found.global_decisions}
