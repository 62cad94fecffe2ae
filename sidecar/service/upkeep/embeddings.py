"""How far the decisions that a search reads are embedded."""

from sidecar.indexes import vectors
from sidecar.model.wording import shorten
from sidecar.present.shapes import Json
from sidecar.workspace.sidecar import Sidecar


def report(sidecar: Sidecar, reference: str) -> Json:
    found = [vectors.coverage(project.snapshot()) for project in vectors.holders(sidecar, reference)]
    return {
        "model": found[0].model,
        "total": sum(one.total for one in found),
        "embedded": sum(one.total - len(one.missing) for one in found),
        "missing": [{"id": node.id, "decision": shorten(node.title)} for one in found for node in one.missing],
        "orphans": sum(one.orphans for one in found),
    }
