"""What the extension's sidebar, pick lists and pages read."""

from collections import Counter
from collections.abc import Callable

from sidecar.indexes import lookup
from sidecar.lsp import cards
from sidecar.lsp.projects import State
from sidecar.model.query import DECISIONS, Query
from sidecar.model.records import Value
from sidecar.present import decision_json
from sidecar.present.shapes import Json
from sidecar.service import Snapshot, reading
from sidecar.sharing import link
from sidecar.workspace.cache import cached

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


def unshared(state: State) -> set[str]:
    """The change_ids of what teammates can't see yet. With a team server, they see it all."""
    from sidecar.sharing import git_sync

    if link.file(state.project.sidecar.home, state.project.name).exists():
        return set()
    return git_sync.unshared(state.project)


@cached
def _scopes(snapshot: Snapshot) -> dict[str, int]:
    scopes = Counter[str]()
    for (node_type, _, scope), size in snapshot.tally().items():
        scopes[scope] += size * (node_type == "decision")
    scopes.update(node.scope for node in (snapshot.global_store.nodes(DECISIONS) if snapshot.global_store else ()))
    return dict(sorted((+scopes).items()))


def _overview(state: State, asked: Asked) -> Json:
    return {"scopes": _scopes(state.snapshot), "unshared": len(unshared(state))}


def _in_scope(state: State, asked: Asked) -> Json:
    query = Query(node_type="decision", scope=asked.scope)
    nodes = sorted(state.snapshot.nodes(query, limit=MOST_ROWS), key=lambda node: not node.in_force)
    return {"results": list(map(decision_json.decision, nodes)), "total": state.snapshot.count(query)}


def _list(state: State, asked: Asked) -> Json:
    return {
        "results": list(
            map(decision_json.decision, lookup.by_words(state.snapshot, asked.words, MOST_ROWS, asked.statuses))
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
