"""The projects that the editor's files are in, and noticing when one of them changes."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from pygls.uris import to_fs_path

from sidecar.model.errors import DecideError, InvalidError
from sidecar.model.records import Node
from sidecar.model.results import Finding
from sidecar.service import Project, Sidecar, Snapshot
from sidecar.service.open_files import GitState, Layout, across_files, baseline_state, git_state, prepare

RESOLVE_SECONDS = 1.0
"""How soon `git init`, or a move to another workspace, is noticed. Asking costs more than the rest of a poll."""


@dataclass(frozen=True, eq=False)
class AcrossFiles:
    """The findings that a file's own text can't tell, by path. A new one is made only when they change."""

    findings: Mapping[str, list[Finding]] = field(default_factory=dict)


class State(NamedTuple):
    """All but a file's text that the answers about it depend on."""

    project: Project
    snapshot: Snapshot
    head: GitState
    indexed: int
    """How many times the slow part of relevance has been done."""
    baseline: GitState
    across: AcrossFiles
    layout: Layout

    @property
    def root(self) -> Path:
        assert self.project.root
        return self.project.root

    def target(self, node: Node) -> dict[str, str]:
        """The argument of a command about a decision."""
        return {"uri": self.root.as_uri(), "id": node.change_id}


def file_of(uri: str) -> Path | None:
    """The real path that a URI names, if it names one."""
    return Path(os.path.realpath(path)) if (path := _as_written(uri)) else None


def _as_written(uri: str) -> Path | None:
    path = to_fs_path(uri.replace(";", "%3B"))  # pygls would cut the name at a semicolon
    if not path or "\0" in path:
        return None
    return Path(path.removeprefix("//localhost") if urlsplit(uri).netloc else path)


class Projects:
    """Its methods read the disk, so call them off the event loop."""

    def __init__(self, sidecar: Sidecar) -> None:
        self._sidecar = sidecar
        self._folders: dict[Path, Path] = {}
        """The editor's workspace folders: the real path of each, and the editor's."""
        self._seen: dict[Path, State | None] = {}
        self._indexed: Counter[Project] = Counter()
        self.across: dict[Project, AcrossFiles] = defaultdict(AcrossFiles)
        self.layouts: dict[Project, Layout] = defaultdict(frozenset)
        self._resolved_at = 0.0

    @property
    def folders(self) -> list[Path]:
        return list(self._folders)

    def take_folders(self, uris: list[str]) -> None:
        self._folders = {real: shown for uri in uris if (real := file_of(uri)) and (shown := _as_written(uri))}

    def uri_of(self, real: Path) -> str:
        """Through the link that its folder was opened by, or the editor would take it for another file."""
        folders = self._folders
        around = max((folder for folder in folders if real.is_relative_to(folder)), default=None)
        return (folders[around] / real.relative_to(around) if around else real).as_uri()

    @property
    def watched(self) -> list[State]:
        return [state for state in list(self._seen.values()) if state]

    def is_watched(self, root: Path) -> bool:
        """True also while the project can't be read."""
        return root in self._seen

    def state_at(self, path: Path) -> State:
        """The state of the project that a file or folder is in. From now on that project is watched."""
        try:
            state = self._state(self._project_at(path))
        except (DecideError, OSError):
            self._seen.setdefault(path, None)  # so that a repair is noticed
            raise
        self._seen.setdefault(state.root, state)
        return state

    def changed(self, open_files: Collection[Path]) -> bool:
        """Whether any watched project has moved on since the last call. Those with nothing open are forgotten."""
        moved = False
        if resolve := time.monotonic() - self._resolved_at > RESOLVE_SECONDS:
            self._resolved_at = time.monotonic()
        for root, before in list(self._seen.items()):
            if not any(path.is_relative_to(root) for path in (*self.folders, *open_files)):
                del self._seen[root]
                continue
            try:
                now = self._state(before.project if before and not resolve else self._project_at(root))
            except Exception:  # watching must go on, and the next look at one of its files reports the failure
                now = None
            self._seen[root] = now
            moved = moved or now != before
        return moved

    def index(self, project: Project) -> None:
        prepare(project)
        self._indexed[project] += 1

    def check_across_files(self, state: State, open_texts: Mapping[str, str]) -> AcrossFiles:
        """What it finds is part of the project's state from now on."""
        found: dict[str, list[Finding]] = {}
        for one in across_files(state.snapshot, open_texts):
            found.setdefault(one.path, []).append(one)
        if found != self.across[state.project].findings:
            self.across[state.project] = AcrossFiles(found)
        return self.across[state.project]

    def _project_at(self, path: Path) -> Project:
        if path.is_relative_to(self._sidecar.home.cache):  # a page or a draft of ours belongs to no project of its own
            if not self.folders:
                raise InvalidError("This file is generated. Open a file or folder of the project first.")
            path = self.folders[0]
        project = self._sidecar.project_at(path)
        if not project.checkout and (around := [folder for folder in self.folders if path.is_relative_to(folder)]):
            project = self._sidecar.project_at(max(around))  # outside git, the workspace folder stands for the root
        return project

    def _state(self, project: Project) -> State:
        head, indexed, across = git_state(project), self._indexed[project], self.across[project]
        return State(project, project.snapshot(), head, indexed, baseline_state(project), across, self.layouts[project])
