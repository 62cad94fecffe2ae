"""The handles of shared decisions whose files are gone, which a clone that never saw them knows only from git."""

from contextlib import suppress
from pathlib import Path

from sidecar.disk.files import load_cached, save_cached
from sidecar.formats.config import FOLDER
from sidecar.formats.identity import handles_in
from sidecar.model import handles
from sidecar.model.errors import InvalidError
from sidecar.repo import file_history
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
                deleted = file_history.lines(self._checkout, file_history.span(head, self._seen), FOLDER, "D")
                for handle in handles_in(deleted):
                    found, number = handles.split(handles.normalise(handle))
                    self._highest[found] = max(self._highest.get(found, 0), number)
                self._seen = "" if self._checkout.is_shallow else head  # a fetch may add older commits
                save_cached(self._cache, (self._seen, self._highest))
        return self._highest.get(prefix, 0)


def named_without_history(checkout: Checkout, prefix: str) -> set[str]:
    """A shallow clone can't see what was deleted, but a waiver or comment that names it mustn't fit a new decision."""
    options = ("-h", "-o", "-I", "-E", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules")
    if checkout.is_shallow:
        with suppress(InvalidError):  # as above
            found = checkout.text("grep", *options, "-i", "-w", "-e", f"{prefix}-[0-9]+", ok=(0, 1))
            return set(map(handles.normalise, found.split()))
    return set()
