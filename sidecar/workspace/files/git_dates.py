"""The dates of ADRs whose text gives none: when the file, or the entry's line, was committed."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from sidecar.disk.files import Signature, load_cached, save_cached, signature
from sidecar.model.errors import DecideError
from sidecar.model.records import Node
from sidecar.repo import commit_dates
from sidecar.repo.checkout import Checkout


class GitDates:
    """Git is asked once for each record, and again after a commit for those that it didn't have."""

    def __init__(self, checkout: Checkout, cache: Path) -> None:
        self._checkout = checkout
        self._cache = cache
        self._reflog = str(checkout.git_dir / "logs" / "HEAD")
        self._asked_at, self._dates = load_cached(cache, tuple[Signature, dict[str, str]]) or (None, {})

    @property
    def watched(self) -> dict[str, Signature]:
        """A file that changes on a commit, while some record is waiting for one."""
        return {self._reflog: self._asked_at} if "" in self._dates.values() else {}

    def dated(self, nodes: list[Node]) -> list[Node]:
        # A shallow clone would date everything to its first commit.
        undated = [] if self._checkout.is_shallow else [node for node in nodes if not node.created_at]
        now = signature(self._reflog)
        known = {key: date for key, date in self._dates.items() if date or now == self._asked_at}
        known |= self._ask([node for node in undated if node.key not in known])
        dates = {node.key: known.get(node.key, "") for node in undated}
        if dates != self._dates or (now != self._asked_at and "" in dates.values()):
            self._asked_at, self._dates = now, dates
            save_cached(self._cache, (now, dates))
        return [replace(one, created_at=day, updated_at=day) if (day := dates.get(one.key)) else one for one in nodes]

    def _ask(self, nodes: list[Node]) -> dict[str, str]:
        found: dict[str, str] = {}
        with suppress(DecideError):  # no commit yet, or no git
            added = commit_dates.of_files(self._checkout, {node.path for node in nodes if not node.entry})
            found |= {node.key: added.get(node.path, "") for node in nodes if not node.entry}
        for path in {node.path for node in nodes if node.entry}:
            with suppress(DecideError):  # no git
                lines = commit_dates.of_lines(self._checkout, path)
                found |= {node.key: lines.get(node.line, "") for node in nodes if node.path == path}
        return found
