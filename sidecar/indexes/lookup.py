"""Finding decisions as someone types: by the start of an id, or by parts of a title. Nothing is ranked."""

from collections.abc import Iterable
from itertools import islice

from sidecar.model.handles import GLOBAL_PREFIX
from sidecar.model.query import Query
from sidecar.model.records import Node
from sidecar.workspace.cache import cached
from sidecar.workspace.snapshot import Snapshot


def by_prefix(snapshot: Snapshot, prefix: str, limit: int) -> list[Node]:
    starts = (prefix.casefold(), GLOBAL_PREFIX + prefix.casefold())
    return _first(snapshot, (key for key, label in _labels(snapshot) if label.startswith(starts)), limit)


def by_words(snapshot: Snapshot, text: str, limit: int) -> list[Node]:
    words = text.casefold().split()
    return _first(snapshot, (key for key, label in _labels(snapshot) if all(word in label for word in words)), limit)


@cached
def _labels(snapshot: Snapshot) -> list[tuple[str, str]]:
    """Each decision's change_id with its id and title, those in force first. Deprecated ones are left out."""
    in_force: list[tuple[str, str]] = []
    others: list[tuple[str, str]] = []
    for node in snapshot.each(Query(node_type="decision")):
        if node.status != "deprecated":
            (in_force if node.in_force else others).append((node.change_id, f"{node.id} {node.title}".casefold()))
    return in_force + others


def _first(snapshot: Snapshot, keys: Iterable[str], limit: int) -> list[Node]:
    chosen = list(islice(keys, limit))
    nodes = snapshot.by_keys(chosen)
    return [nodes[key] for key in chosen if key in nodes]
