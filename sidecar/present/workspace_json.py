"""Whole workspaces, their vectors and their tokens, as JSON."""

from typing import TYPE_CHECKING

import msgspec

from sidecar.present import decision_json
from sidecar.present.shapes import Json, fields
from sidecar.service.workspaces import Overview

if TYPE_CHECKING:
    from sidecar.service.team.tokens import Token
    from sidecar.service.upkeep.embeddings import Report

_BRIEF = ("decisions", "inForce", "lastActivity")


def overview(found: Overview, *, verbose: bool) -> Json:
    projects = [
        {"name": status["workspace"], **(status if verbose else {name: status[name] for name in _BRIEF})}
        for status in map(fields, found.projects)
    ]
    return {"projects": projects, "global": found.global_decisions}


def embeddings(report: "Report") -> Json:
    return msgspec.structs.asdict(report) | {"missing": list(map(decision_json.mention, report.missing))}


def tokens(found: list["Token"]) -> Json:
    """Without their digests."""
    return {
        "tokens": [
            {"name": one.name, "readOnly": one.read_only, "workspaces": one.workspaces, "createdAt": one.created_at}
            for one in found
        ]
    }
