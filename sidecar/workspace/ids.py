"""Giving out handles that no record, living or deleted, has had."""

from itertools import count

from sidecar.model import handles
from sidecar.workspace.files.deleted_ids import named_without_history
from sidecar.workspace.snapshot import Snapshot


class NewHandles:
    def __init__(self, snapshot: Snapshot, head: str) -> None:
        self._snapshot = snapshot
        self._head = head
        self._highest: dict[str, int] = {}
        self._named: dict[str, set[str]] = {}

    def take(self, prefix: str) -> str:
        snapshot, project = self._snapshot, self._snapshot.project
        prefix = handles.GLOBAL_PREFIX + prefix if project.is_global else prefix
        if prefix not in self._named:
            deleted = project.files.highest_deleted(prefix, self._head) if project.files else 0
            self._highest[prefix] = max(self._highest_for(prefix), deleted)
            self._named[prefix] = named_without_history(project.checkout, prefix) if project.checkout else set()
        for number in count(self._highest[prefix] + 1):
            if (handle := handles.join(prefix, number)) in self._named[prefix]:
                continue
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
