"""The reports on the viewer's overview, as JSON. They name decisions by change_id."""

from collections.abc import Iterable

import msgspec

from sidecar.model.records import Check, Node
from sidecar.model.results import Finding
from sidecar.model.weakening import Weakening
from sidecar.present.shapes import Json, filled
from sidecar.service.graph.feed import Report
from sidecar.service.viewer.attention import Attention
from sidecar.service.viewer.folders import Folders
from sidecar.service.viewer.verdicts import Boundary, Place, Verdict, Verdicts, state_of
from sidecar.service.viewer.weakened import DAYS, Weakened


def report(found: Report) -> Json:
    match found:
        case Attention():
            return _attention(found)
        case Folders():
            return _folders(found)
        case Verdicts():
            return _verdicts(found)
        case Weakened():
            return {"days": DAYS, "changes": [_weakening(*change) for change in found.changes]}


def check(one: Check) -> Json:
    shape: Json = msgspec.to_builtins(one)
    return shape | {"summary": one.summary}


def _keys(nodes: Iterable[Node]) -> list[str]:
    return [node.change_id for node in nodes]


def _attention(found: Attention) -> Json:
    return {
        "waiting": _keys(found.waiting),
        "adrift": [(node.change_id, node.elsewhere) for node in found.adrift],
        "outdated": _keys(found.outdated),
        "lost": [(one.node.change_id, one.anchor) for one in found.lost],
        "stale": [{"id": one.id, "path": one.path, "line": one.line} for one in found.stale],
        "unread": [(one.path, one.message) for one in found.unread],
    }


def _weakening(key: str, one: Weakening) -> Json:
    said = {"id": one.id, "how": one.how, "path": one.path, "line": one.line, "message": one.message}
    return {"key": key, **said, "title": one.title, "passes": len(one.lets_pass)}


def _folders(found: Folders) -> Json:
    """A key is long and may stand in every folder, so folders give decisions by their place in `keys`."""
    places: dict[str, int] = {}
    rows = [
        (one.path, one.files, one.governed, [(places.setdefault(k, len(places)), n) for k, n in one.decisions.items()])
        for one in found.folders
    ]
    return {"folders": rows, "keys": list(places), "everywhere": found.everywhere}


def _verdicts(found: Verdicts) -> Json:
    return {
        "at": found.at,
        "files": found.files,
        "decisions": list(map(_verdict, found.decisions)),
        "problems": [(one.path, one.message) for one in found.problems],
        "notices": found.notices,
        "folders": list(found.folders.items()),
    }


def _verdict(one: Verdict) -> Json:
    return {
        "key": one.node.change_id,
        "counts": dict(one.counts),
        **filled(idle=one.idle),
        "places": list(map(_place, one.places)),
        "boundaries": list(map(_boundary, one.boundaries)),
    }


def _place(place: Place) -> Json:
    """The message ends with the decision and its reasons, which the page shows once."""
    found = place.finding
    said = found.what.removeprefix("In the baseline. ")
    return {
        **_where(found),
        "message": said.replace(f"{found.path} imports ", "It imports ", 1),
        "span": (found.column, found.end_column if found.end_line == found.line else None),
        "code": list(place.code.items()),
        **filled(reason=found.reason),
    }


def _where(found: Finding) -> Json:
    return {"path": found.path, "line": found.line, "state": state_of(found), **filled(imported=found.imported)}


def _boundary(found: Boundary) -> Json:
    crossings = [
        {"from": one.source, "to": one.target, "counts": dict(one.counts), "imports": list(map(_where, one.imports))}
        for one in found.crossings
    ]
    return {"kind": found.check.kind, "allow": found.check.allow, "parts": found.parts, "crossings": crossings}
