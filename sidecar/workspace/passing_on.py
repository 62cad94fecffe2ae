"""A project as it may be passed on to someone else."""

from collections.abc import Collection
from functools import cached_property

from sidecar.model.errors import RefusedError
from sidecar.model.query import EVERY_NODE, Query
from sidecar.model.records import Node
from sidecar.workspace import standing
from sidecar.workspace.cache import cached
from sidecar.workspace.snapshot import Snapshot


@cached
def private_keys(snapshot: Snapshot) -> frozenset[str]:
    return frozenset(node.key for node in snapshot.having("private"))


def shareable(snapshot: Snapshot, root: str = "") -> Snapshot:
    """What an export may hold. Only json, which is a whole copy, has private decisions."""
    if root and (node := snapshot.get(root)).private:
        raise RefusedError(f"{node.id} is private, so it is not exported. `decide edit ID --shared` shares a decision.")
    return without(snapshot, private_keys(snapshot))


def without(snapshot: Snapshot, keys: Collection[str]) -> Snapshot:
    """As if some nodes had never been recorded: their checks, anchors and links are gone, and they replace nothing."""
    return _Without(snapshot, keys) if keys else snapshot


class _Without(Snapshot):
    def __init__(self, whole: Snapshot, keys: Collection[str]) -> None:
        super().__init__(whole.project, whole.stored, whole.global_store, whole.files, whole._branches)
        self._whole, self._keys = whole, keys

    @cached_property
    def standing(self) -> dict[str, standing.Place]:
        """It is part of the cursor, so no index takes this snapshot for the whole one."""
        return self._whole.standing | dict.fromkeys(self._keys, "absent")

    @cached_property
    def _globals(self) -> dict[str, Node]:
        return {key: node for key, node in self._whole._globals.items() if key not in self._keys}

    def nodes(self, query: Query = EVERY_NODE, *, offset: int = 0, limit: int | None = None) -> list[Node]:
        """The answers that are kept on disk are the whole snapshot's."""
        return self._page(query, offset, limit)
