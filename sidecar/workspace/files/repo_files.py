"""The records that live in a checkout's files: its ADRs, and `.decisions/`.

Every request and every hook asks for them, so the usual answer costs two cached files and a round of stats. Git and
the parsers are loaded only when something has changed.
"""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sidecar.disk.files import load_cached, real_path, save_cached
from sidecar.formats.config import FOLDER, GRAPH
from sidecar.model.errors import DecideError, RefusedError
from sidecar.model.records import Entity, Node, Value
from sidecar.repo.checkout import Checkout
from sidecar.workspace.files.file_records import MANY_FILES, FileRecords
from sidecar.workspace.files.found_files import FoundFiles, Stamps

if TYPE_CHECKING:
    from sidecar.workspace.files.deleted_ids import DeletedIds
    from sidecar.workspace.files.parsing import FileReader

_REST_PER_SCAN = 20
"""How many times as long as a scan of many files took, a hurried reader goes on trusting it."""


class _Reading(Value, frozen=True):
    """Records, and what they were made from."""

    records: FileRecords
    found: str
    """The version of the search that found their files."""
    stamps: Stamps


class RepoFiles:
    def __init__(self, root: Path, checkout: Checkout | None, cache: Path) -> None:
        self._root = root
        self._checkout = checkout
        self._cache = cache
        self._found: FoundFiles | None = None
        self._reading: _Reading | None = None
        self._trusted_until = 0.0
        self._guard = threading.RLock()

    def refresh(self, *, hurried: bool = False) -> FileRecords:
        """The same object comes back until a file changes. See `Project.snapshot` for `hurried`."""
        with self._guard:
            found = self._found_files()
            reading = self._reading = self._reading or load_cached(self._cache / "records", _Reading)
            started = time.monotonic()
            if reading and hurried and reading.records.size > MANY_FILES and started < self._trusted_until:
                return reading.records
            if reading and reading.found == found.version and reading.stamps.hold():
                self._trusted_until = started + (time.monotonic() - started) * _REST_PER_SCAN
                return reading.records
            return self._read(found)

    def look_further(self, untracked: list[str] | None = None) -> None:
        """A new folder far from the root changes nothing that is watched. Only git knows of it, at a process's cost."""
        with self._guard, suppress(DecideError):
            if self._checkout:
                untracked = self._checkout.untracked() if untracked is None else untracked
                if self._found_files().may_lack(untracked):
                    self._found_files(afresh=True)

    def _found_files(self, *, afresh: bool = False) -> FoundFiles:
        known = self._found or load_cached(self._cache / "found-files", FoundFiles)
        found = known.revised(self._root) if known and not afresh else None
        if not found:
            from sidecar.workspace.files.discovery import Discovery

            found = Discovery(self._root, self._checkout).run()
        if found is not known:
            save_cached(self._cache / "found-files", found)
            self._trusted_until = 0.0  # git and we replace files, which shows in their folder
        self._found = found
        return found

    @cached_property
    def _reader(self) -> "FileReader":
        from sidecar.workspace.files.parsing import FileReader

        return FileReader(self._root, self._checkout, self._cache / "parsed")

    def _read(self, found: FoundFiles) -> FileRecords:
        stamps = self._reader.read(found)
        records = self._reader.records(self._reading.records if self._reading else None, found.problems)
        self._reading = _Reading(records, found.version, Stamps.of(self._root, stamps | self._reader.watched))
        save_cached(self._cache / "records", self._reading)
        return records

    def at_commit(self, commit: str) -> FileRecords:
        """What the files of a commit, or of `INDEX`, say. Only those that differ from the last commit's are parsed."""
        from sidecar.workspace.files.discovery import Discovery
        from sidecar.workspace.files.parsing import FileReader

        found = Discovery(self._root, self._checkout, commit).run()
        reader = FileReader(self._root, self._checkout, self._cache / "committed" / "parsed")
        reader.read(found)
        return reader.records(None, found.problems)

    def with_contents(self, texts: Mapping[str, str | None]) -> FileRecords:
        """What the checkout's files would say with other texts for some. None: there is no such file."""
        from sidecar.workspace.files.discovery import Discovery
        from sidecar.workspace.files.parsing import FileReader

        found = Discovery(self._root, self._checkout, texts=texts).run()
        reader = FileReader(self._root, self._checkout, self._cache / "parsed")
        reader.read(found, texts)
        return reader.records(self.refresh(), found.problems)

    @cached_property
    def _deleted(self) -> "DeletedIds | None":
        from sidecar.workspace.files.deleted_ids import DeletedIds

        return DeletedIds(self._checkout, self._cache / "retired") if self._checkout else None

    def highest_deleted(self, prefix: str, head: str) -> int:
        """The highest number that a decision file had under a prefix, of those deleted in the commits up to `head`."""
        with self._guard:
            return self._deleted.highest(prefix, head) if self._deleted else 0

    def prepare(self, node: Node) -> tuple[str, dict[str, bytes | None]]:
        """A node's path, and the files to write (or, for None, remove) so that they say what it says."""
        from sidecar.workspace.files import record_text

        with self._guard:
            shown = (self._reading.records if self._reading else self.refresh()).nodes.get(node.change_id)
            if shown:
                self._require_on_disk(shown.path)
            if (shown or node).is_adr:
                self._reader.read(self._found_files())
                path, text = record_text.adr_change(self._root, self._reader.assembly(), node)
            else:
                path, text = record_text.decision_change(self._root, node, shown)
            self._require_on_disk(path)
            if text:
                self._reader.expect(path, text)
            return node.path if node.is_adr else path, {path: text.encode() or None}

    def prepare_graph(self, records: dict[str, Entity]) -> dict[str, bytes | None]:
        """The files to write so that graph.json has some records, beside the others that it has now."""
        from sidecar.workspace.files import record_text

        self._require_on_disk(GRAPH)
        return record_text.graph_change(self._root, records)

    def _require_on_disk(self, path: str) -> None:
        if self._found and path in self._found.blobs:
            raise RefusedError(f"This sparse checkout leaves out {path}. Run `git sparse-checkout add {FOLDER}` first.")

    def apply(self, changes: dict[str, bytes | None]) -> None:
        from sidecar.disk.many_files import write_all

        files = {real_path(self._root, path): data for path, data in changes.items()}
        with self._guard:
            write_all({file: data for file, data in files.items() if data is not None})
            for file in (file for file, data in files.items() if data is None):
                Path(file).unlink(missing_ok=True)
