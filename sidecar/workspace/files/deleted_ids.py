"""The handles of shared decisions whose files are gone, which a clone that never saw them knows only from git."""

from contextlib import suppress
from pathlib import Path

from sidecar.disk.files import load_cached, save_cached
from sidecar.formats.config import FOLDER
from sidecar.formats.identity import handles_in
from sidecar.model import handles
from sidecar.model.errors import InvalidError
from sidecar.repo import file_history, history
from sidecar.repo.checkout import Checkout


class DeletedIds:
    def __init__(self, checkout: Checkout, cache: Path) -> None:
        self._checkout = checkout
        self._cache = cache
        self._seen, self._highest = load_cached(cache, tuple[str, dict[str, int]]) or ("", {})

    def highest(self, prefix: str, head: str) -> int:
        """Only the commits that are new since the last call are read."""
        if head and head != self._seen:
            with suppress(InvalidError):  # a partial clone that is offline can still record a decision
                deleted = handles_in(
                    file_history.lines(self._checkout, file_history.span(head, self._seen), FOLDER, "D")
                )
                for handle in (*deleted, *self._waived_without_history()):
                    found, number = handles.split(handles.normalise(handle))
                    self._highest[found] = max(self._highest.get(found, 0), number)
                self._seen = head
                save_cached(self._cache, (head, self._highest))
        return self._highest.get(prefix, 0)

    def _waived_without_history(self) -> list[str]:
        """A shallow clone can't see what was deleted, but a waiver that was left behind mustn't fit a new decision."""
        if not (self._checkout.common_dir / "shallow").exists() or not (self._checkout.root / FOLDER).is_dir():
            return []
        from sidecar.checks.waivers import MARKER

        options = ("-h", "-o", "-E", "--no-line-number", "--no-column")
        found = history.grep(self._checkout, *options, "-i", "-e", f"{MARKER} *:( *,? *[[:alpha:]]+-[0-9]+)+")
        return found.replace(",", " ").replace(":", " ").split()
