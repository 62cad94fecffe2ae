"""Records that two people edited at once: finding the revision that both began from, and combining them from it."""

from contextlib import suppress
from functools import cached_property

from sidecar.disk.files import load_cached, read_text, save_cached, write_atomic
from sidecar.disk.repo_text import text_at
from sidecar.formats import conflicts, graph_file
from sidecar.model.errors import DecideError
from sidecar.model.limits import IMPORT_BYTES
from sidecar.model.records import Entity
from sidecar.repo import authorship
from sidecar.repo.checkout import Checkout
from sidecar.sharing import merge
from sidecar.sharing.merge import Contest


class GraphMerges:
    """Those of one checkout's graph.json. What must last until the next sync is kept in its git folder."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._unreported = checkout.git_dir / "decide-contests"
        self._last_synced = checkout.git_dir / "decide-synced-graph"

    def report_later(self, contests: list[Contest]) -> None:
        """The merge driver leaves no trace of the edit that lost, so it tells the next sync."""
        save_cached(self._unreported, self._driven() + contests)

    def read(self, text: str) -> tuple[list[Entity], list[Contest]]:
        """The file's records with any conflict markers settled, and the contests since the last sync."""
        if not conflicts.first_line(text):
            return graph_file.read(text), self._driven()
        base: dict[str, Entity] = {}
        with suppress(DecideError):
            base = by_key(authorship.merge_base_text(self._checkout, graph_file.PATH))
        records, contests = merge.three_way(base, *map(by_key, conflicts.sides(text)))
        return records, self._driven() + contests

    @cached_property
    def last_synced(self) -> dict[str, Entity]:
        """What an edit that is not yet in the file began from."""
        with suppress(DecideError, OSError):
            return by_key(read_text(self._last_synced, IMPORT_BYTES))
        return {}

    def note_sync(self) -> None:
        self._unreported.unlink(missing_ok=True)
        if text := text_at(self._checkout.root, graph_file.PATH, IMPORT_BYTES):
            write_atomic(self._last_synced, text.encode())

    def forget(self) -> None:
        """For a purge, since both files hold records' text."""
        for file in (self._unreported, self._last_synced):
            file.unlink(missing_ok=True)

    def _driven(self) -> list[Contest]:
        return load_cached(self._unreported, list[Contest]) or []


def by_key(text: str) -> dict[str, Entity]:
    return merge.newest(graph_file.read(text))
