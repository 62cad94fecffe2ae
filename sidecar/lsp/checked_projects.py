"""The findings of whole projects: scanned once, and then only where something has changed."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from sidecar.lsp.projects import AcrossFiles, State
from sidecar.lsp.worker import Worker
from sidecar.model.results import Finding
from sidecar.service import editor_files
from sidecar.service.open_files import ACROSS_FILES

_LISTING_SECONDS = 2
_UNCHECKED = "not yet checked"
_MOST_PATHS = 200
"""With more changed files than this, the whole project is scanned again."""


@dataclass(eq=False)
class Scan:
    state: State
    findings: dict[str, list[Finding]] = field(default_factory=dict)
    """As they are on disk, by path. Those across files are not here, but in the project's state."""
    stamps: dict[str, object] = field(default_factory=dict)
    """Of the files that have findings or have been open or written to, when they were last checked."""
    notices: list[str] = field(default_factory=list)
    listing: dict[str, object] = field(default_factory=dict)
    """The stamps of the files that other programs may write to unseen, when they were last listed."""
    lists_at: float = 0.0

    def is_of(self, state: State) -> bool:
        return self.state == state._replace(indexed=self.state.indexed, across=self.state.across)

    def changed(self) -> list[str]:
        if (began := time.monotonic()) > self.lists_at:
            before, self.listing = self.listing, _listing(self.state)
            for path in (path for path, stamp in self.listing.items() if stamp != before.get(path)):
                self.stamps.setdefault(path, _UNCHECKED)
            self.lists_at = time.monotonic() + _LISTING_SECONDS + 20 * (time.monotonic() - began)
        stamps = list(self.stamps.items())
        return [path for path, stamp in stamps if editor_files.signature(self.state.root / path) != stamp]

    def with_across_files(self, across: AcrossFiles) -> dict[str, list[Finding]]:
        paths = self.findings.keys() | across.findings.keys()
        return {path: [*self.findings.get(path, ()), *across.findings.get(path, ())] for path in sorted(paths)}


class CheckedProjects:
    def __init__(self, worker: Worker) -> None:
        self.scans: dict[Path, Scan] = {}
        self.listed: set[Path] = set()
        """The roots of those whose findings the user has asked to have among the editor's problems."""
        self._worker = worker
        self._turn = asyncio.Lock()

    def watch(self, file: Path) -> None:
        """Check a file again whenever it is saved."""
        for root, scan in self.scans.items():
            if file.is_relative_to(root):
                scan.stamps.setdefault(file.relative_to(root).as_posix(), _UNCHECKED)

    def list_again(self, root: Path) -> None:
        """Someone is asking, so the next look for other programs' writes doesn't wait for its turn."""
        if scan := self.scans.get(root):
            scan.lists_at = 0

    async def current(self, state: State, open_files: list[Path], *, afresh: bool = False) -> Scan:
        async with self._turn:
            scan = self.scans.get(state.root)
            scan = scan if scan and not afresh and scan.is_of(state) else None
            changed = await asyncio.to_thread(scan.changed) if scan else []
            if not scan or len(changed) > _MOST_PATHS:
                opened = [
                    file.relative_to(state.root).as_posix() for file in open_files if file.is_relative_to(state.root)
                ]
                listing = await asyncio.to_thread(_listing, state)
                written = listing if state.project.checkout else ()  # git stops listing a file that is put back
                scan = await self._scanned(Scan(state, listing=listing), [*opened, *written], whole=True)
            elif changed:
                scan = await self._scanned(scan, changed, whole=False)
            self.scans[state.root] = scan
            return scan

    async def _scanned(self, old: Scan, paths: list[str], *, whole: bool) -> Scan:
        root = old.state.root
        stamps = await asyncio.to_thread(_stamps, root, paths)  # before, so that no save is missed
        present = [] if whole else [path for path, stamp in stamps.items() if stamp]
        present = await asyncio.to_thread(editor_files.own, old.state.project, present)
        found: dict[str, list[Finding]] = defaultdict(list)
        notices = old.notices
        if whole or present:
            reply = await self._worker.call("scan", old.state.project, {"paths": present})
            for one in msgspec.convert(reply["findings"], list[Finding]):
                if one.kind not in ACROSS_FILES:
                    found[one.path].append(one)
            nowhere = [one.message for one in found.pop("", ())]  # a broken check of a decision that has no file
            notices = [*nowhere, *reply["notices"]] if whole else notices
        kept = {path: some for path, some in old.findings.items() if path not in stamps}
        later = await asyncio.to_thread(_stamps, root, list(found))
        return replace(old, findings=kept | found, stamps=later | old.stamps | stamps, notices=notices)


def _listing(state: State) -> dict[str, object]:
    return _stamps(state.root, [one.new for one in editor_files.uncommitted(state.project) if one.new])


def _stamps(root: Path, paths: list[str]) -> dict[str, object]:
    return {path: editor_files.signature(root / path) for path in paths}
