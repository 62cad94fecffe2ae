"""Giving out handles that no record, living or deleted, has had."""

from itertools import count

from sidecar.model import handles
from sidecar.workspace.snapshot import Snapshot


class NewHandles:
    def __init__(self, snapshot: Snapshot, head: str) -> None:
        self._snapshot = snapshot
        self._head = head
        self._highest: dict[str, int] = {}

    def take(self, prefix: str) -> str:
        snapshot, project = self._snapshot, self._snapshot.project
        prefix = handles.GLOBAL_PREFIX + prefix if project.is_global else prefix
        deleted = project.files.highest_retired(prefix, self._head) if project.files else 0
        for number in count(max(self._highest_for(prefix), deleted) + 1):
            handle = handles.join(prefix, number)
            # A number too long to be counted, as after a hand-written ui-999999999, may have been given out already.
            if handles.split(handle)[1] or not (snapshot.named(handle) or snapshot.stored.named(handle, handle)):
                break
        self._highest[prefix] = number
        return handle

    def note(self, handle: str) -> None:
        prefix, number = handles.split(handle)
        self._highest[prefix] = max(self._highest_for(prefix), number)

    def _highest_for(self, prefix: str) -> int:
        if prefix not in self._highest:
            filed = (handles.split(one.id) for one in self._snapshot.files.nodes.values() if one.id.startswith(prefix))
            numbers = [number for found, number in filed if found == prefix]
            self._highest[prefix] = max([self._snapshot.stored.highest_handle(prefix), *numbers])
        return self._highest[prefix]
