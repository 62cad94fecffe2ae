"""What an editor's sidebar and pick lists show. It passes the snapshot that it last saw."""

from collections import Counter

from sidecar.indexes.lookup import by_prefix, by_words
from sidecar.model.query import DECISIONS
from sidecar.workspace.cache import cached
from sidecar.workspace.snapshot import Snapshot
from sidecar.workspace.story import story

__all__ = ["by_prefix", "by_words", "story"]


def unshared(snapshot: Snapshot) -> set[str]:
    from sidecar.service import sync  # the editor starts without it

    return sync.unshared_keys(snapshot)


@cached
def scope_sizes(snapshot: Snapshot) -> dict[str, int]:
    scopes = Counter[str]()
    for (node_type, _, scope), size in snapshot.tally().items():
        scopes[scope] += size * (node_type == "decision")
    scopes.update(node.scope for node in (snapshot.global_store.nodes(DECISIONS) if snapshot.global_store else ()))
    return dict(sorted((+scopes).items()))
