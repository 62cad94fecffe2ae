"""What the extension's sidebar, pick lists and pages read."""

from collections.abc import Callable

from sidecar.lsp import cards
from sidecar.lsp.projects import State
from sidecar.model.query import Query
from sidecar.model.records import Value
from sidecar.present import decision_json
from sidecar.present.shapes import Json
from sidecar.service import browsing, reading

MOST_ROWS = 500


class Asked(Value, frozen=True):
    """The arguments of commands that the server itself reads."""

    uri: str
    id: str = ""
    scope: str = ""
    words: str = ""
    statuses: tuple[str, ...] = ()
    weak: bool = False
    first: int = 0
    last: int = 0
    line: int = 1
    column: int = 1


def _overview(state: State, asked: Asked) -> Json:
    return {"scopes": browsing.scope_sizes(state.snapshot), "unshared": len(browsing.unshared(state.snapshot))}


def _in_scope(state: State, asked: Asked) -> Json:
    query = Query(node_type="decision", scope=asked.scope)
    nodes = sorted(state.snapshot.nodes(query, limit=MOST_ROWS), key=lambda node: not node.in_force)
    return {"results": list(map(decision_json.decision, nodes)), "total": state.snapshot.count(query)}


def _list(state: State, asked: Asked) -> Json:
    return {
        "results": list(
            map(decision_json.decision, browsing.by_words(state.snapshot, asked.words, MOST_ROWS, asked.statuses))
        )
    }


def _page(state: State, asked: Asked) -> Json:
    node = state.snapshot.get(asked.id)
    return {
        "decision": decision_json.whole(reading.whole(state.snapshot, node)),
        "html": cards.html(state.snapshot, node),
    }


PANELS: dict[str, Callable[[State, Asked], Json]] = {
    "overview": _overview,
    "inScope": _in_scope,
    "list": _list,
    "page": _page,
}
