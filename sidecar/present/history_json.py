"""A workspace's history as JSON."""

import msgspec

from sidecar.model.wording import shorten
from sidecar.present.shapes import Json, filled
from sidecar.service.history import Entry


def entries(found: list[Entry]) -> Json:
    return {"entries": list(map(entry, found))}


def entry(found: Entry) -> Json:
    revision, caller = found.revision, found.revision.caller
    changes = {name: {"before": _brief(old), "after": _brief(new)} for name, (old, new) in found.changes.items()}
    return {
        "revision": revision.seq,
        "at": revision.at,
        "action": revision.action,
        "id": found.id,
        "title": shorten(found.title),
        "source": caller.via,
        "workspace": found.workspace,
        **filled(agent=caller.agent, user=caller.user, branch=caller.branch, lost=revision.lost, changes=changes),
    }


def _brief(value: object) -> object:
    return shorten(value) if isinstance(value, str) else msgspec.to_builtins(value)
