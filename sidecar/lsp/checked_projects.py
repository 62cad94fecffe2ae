"""The findings of whole projects: scanned once, and then only where something has changed."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from sidecar.lsp.projects import State
from sidecar.lsp.worker import Worker
from sidecar.model.results import Finding
from sidecar.service import editor_files
from sidecar.service.open_files import ACROSS_FILES

_DOUBT_SECONDS = 5
_GIT_SECONDS = 2
_UNCHECKED = "not yet checked"
_MOST_PATHS = 200
"""With more changed files than this, the whole project is scanned again."""


@dataclass(eq=False)
class Scan:
    state: State
    findings: dict[str, list[Finding]] = field(default_factory=dict)
    """As they are on disk, by path."""
    stamps: dict[str, object] = field(default_factory=dict)
    """Of the files that have findings or have been open or written to, when they were last checked."""
    notices: list[str] = field(default_factory=list)
    doubted_at: float = 0.0
    """When to look again at the findings across files, which a change to any other file may have mended."""
    asks_git_at: float = 0.0
    """When to ask which files other programs have written to."""

    def is_of(self, state: State) -> bool:
        return self.state._replace(indexed=0) == state._replace(indexed=0)

    def changed(self) -> list[str]:
        if (began := time.monotonic()) > self.asks_git_at:
            for path in editor_files.uncommitted(self.state.project):
                self.stamps.setdefault(path, _UNCHECKED)
            self.asks_git_at = time.monotonic() + _GIT_SECONDS + 20 * (time.monotonic() - began)
        stamps = list(self.stamps.items())
        return [path for path, stamp in stamps if editor_files.signature(self.state.root / path) != stamp]

    def across_files(self, path: str) -> list[Finding]:
        """The findings on a file that its own text can't tell."""
        return [one for one in self.findings.get(path, ()) if one.kind in ACROSS_FILES]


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

    async def current(self, state: State, open_files: list[Path], *, afresh: bool = False) -> Scan:
        async with self._turn:
            scan = self.scans.get(state.root)
            scan = scan if scan and not afresh and scan.is_of(state) else None
            changed = await asyncio.to_thread(scan.changed) if scan else []
            if not scan or len(changed) > _MOST_PATHS:
                opened = [
                    file.relative_to(state.root).as_posix() for file in open_files if file.is_relative_to(state.root)
                ]
                written = await asyncio.to_thread(editor_files.uncommitted, state.project)
                scan = await self._scanned(Scan(state), [*opened, *written], whole=True)
            elif changed or time.monotonic() > scan.doubted_at:
                paths = [*changed, *(path for path in scan.findings if scan.across_files(path))]
                scan = await self._scanned(scan, paths, whole=False) if paths else scan
            self.scans[state.root] = scan
            return scan

    async def _scanned(self, old: Scan, paths: list[str], *, whole: bool) -> Scan:
        root, began = old.state.root, time.monotonic()
        stamps = await asyncio.to_thread(_stamps, root, paths)  # before, so that no save is missed
        present = [] if whole else [path for path, stamp in stamps.items() if stamp]
        present = await asyncio.to_thread(editor_files.own, old.state.project, present)
        found: dict[str, list[Finding]] = defaultdict(list)
        notices = old.notices
        if whole or present:
            reply = await self._worker.call("scan", old.state.project, {"paths": present})
            for one in msgspec.convert(reply["findings"], list[Finding]):
                found[one.path].append(one)
            nowhere = [one.message for one in found.pop("", ())]  # a broken check of a decision that has no file
            notices = [*nowhere, *reply["notices"]] if whole else notices
        kept = {path: some for path, some in old.findings.items() if path not in stamps}
        later = await asyncio.to_thread(_stamps, root, list(found))
        doubted_at = time.monotonic() + _DOUBT_SECONDS + 3 * (time.monotonic() - began)
        return Scan(old.state, kept | found, later | old.stamps | stamps, notices, doubted_at, old.asks_git_at)


def _stamps(root: Path, paths: list[str]) -> dict[str, object]:
    return {path: editor_files.signature(root / path) for path in paths}
