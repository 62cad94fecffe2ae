"""What the extension's sidebar, pick lists and pages read."""

from collections.abc import Callable

import msgspec

from sidecar.lsp import cards
from sidecar.lsp.projects import State
from sidecar.model.errors import InvalidError, NotFoundError
from sidecar.model.records import Node, Value
from sidecar.present import decision_json
from sidecar.present.shapes import Json, filled
from sidecar.service import Snapshot, browsing, reading

MOST_ROWS = 500


class Asked(Value, frozen=True):
    """The arguments of commands that the server itself reads."""

    uri: str
    id: str = ""
    source: str = ""
    enforcement: str = ""
    words: str = ""
    action: str = "edit"
    anchor: str = ""
    weak: bool = False
    first: int = 0
    last: int = 0
    line: int = 1
    column: int = 1
    fields: Json = {}


def row(snapshot: Snapshot, node: Node) -> Json:
    shown = {"key": node.change_id, "caveat": node.caveat, "actions": browsing.actions(snapshot, node)}
    return decision_json.decision(node) | shown


def _rows(state: State, nodes: list[Node]) -> Json:
    return {"results": [row(state.snapshot, node) for node in nodes]}


def _overview(state: State, asked: Asked) -> Json:
    return {"unshared": len(browsing.unshared(state.snapshot))}


def _groups(state: State, asked: Asked) -> Json:
    sizes = browsing.groups(state.snapshot).items()
    return {"groups": [{"source": one.source, "enforcement": one.enforcement, "size": size} for one, size in sizes]}


def _in_group(state: State, asked: Asked) -> Json:
    return _rows(state, browsing.in_group(state.snapshot, asked.source, asked.enforcement, MOST_ROWS))


def _list(state: State, asked: Asked) -> Json:
    return _rows(state, browsing.open_to(state.snapshot, asked.action, asked.words, MOST_ROWS))


def _waiting(state: State, asked: Asked) -> Json:
    from sidecar.service.agents import review

    nodes = {node.change_id: node for node in (*review.waiting(state.snapshot), *state.snapshot.adrift())}
    return _rows(state, list(nodes.values())[:MOST_ROWS])


def _page(state: State, asked: Asked) -> Json:
    snapshot = state.snapshot
    node = snapshot.get(asked.id)
    told = browsing.story(snapshot, node)
    partly = [new for name in node.partly_superseded_by for new in snapshot.named(name)]
    lineage = {"Replaced by": told.replaced_by, "Partly replaced by": partly, "Replaces": told.replaces}
    checks = [*browsing.written_checks(snapshot, node), *(check for check in node.checks if check.derived)]
    decision = decision_json.whole(reading.whole(snapshot, node)) | row(snapshot, node)
    return {
        "decision": decision | {"decision": node.title, "rationale": node.rationale, "description": ""},
        "checks": msgspec.to_builtins(checks),
        "about": cards.about(node),
        "isAdr": node.is_adr,
        "outdated": node.outdated,
        "lineage": {name: [row(snapshot, one) for one in nodes] for name, nodes in lineage.items() if nodes},
        "html": cards.html(snapshot, node),
    }


def _page_or_why_not(state: State, asked: Asked) -> Json:
    """For a page that is already open, whose decision may have gone since."""
    try:
        return _page(state, asked)
    except NotFoundError:
        return {"gone": "It was deleted, or its file is not on this branch.", "restorable": True}
    except InvalidError as error:
        return {"gone": str(error).replace(asked.id, "It", 1)}


def _places(state: State, asked: Asked) -> Json:
    found = browsing.places(state.project, asked.anchor, MOST_ROWS)
    return {"places": [{"path": path, **filled(line=line or None)} for path, line in found]}


def _forms(state: State, asked: Asked) -> Json:
    from sidecar.service.check_forms import forms

    return {"forms": msgspec.to_builtins(list(forms().values()))}


PANELS: dict[str, Callable[[State, Asked], Json]] = {
    "project": lambda state, asked: {},
    "overview": _overview,
    "groups": _groups,
    "inGroup": _in_group,
    "list": _list,
    "waiting": _waiting,
    "page": _page,
    "pageAgain": _page_or_why_not,
    "places": _places,
    "forms": _forms,
}
