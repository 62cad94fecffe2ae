"""Every decision's anchors, filed so that a path finds its own without reading the others."""

import re
import threading
from typing import Literal, TypeAlias

from sidecar.disk.files import load_cached, save_cached
from sidecar.model.query import DECISIONS
from sidecar.model.records import Node, Value
from sidecar.relevance import commit_history, pins, renames
from sidecar.relevance.git_cache import State
from sidecar.workspace import story
from sidecar.workspace.cache import cached
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Cursor, Snapshot

Origin: TypeAlias = Literal["files", "pinned", "graph"]
_WILD = re.compile(r"[][*?{}\\]")


class Anchor(Value, frozen=True, array_like=True):
    pattern: str
    origin: Origin
    moved_from: str = ""
    """The pattern as it is written, if a rename led to this one."""


class AnchorIndex(Value, frozen=True):
    cursor: Cursor
    git_state: State
    anchors: dict[str, tuple[Anchor, ...]]
    """By change_id."""
    by_name: dict[str, list[str]]
    """Change_ids, by a file or folder name that a matching path must hold. The empty name stands for any path."""
    commits: dict[str, tuple[str, ...]]
    """By change_id: the commits that the graph says carried the decision out."""

    def near(self, path: str) -> list[str]:
        """The decisions that may be anchored to a path."""
        names = ("", *path.casefold().split("/"))
        return list(dict.fromkeys(key for name in names for key in self.by_name.get(name, ())))


class _Keeper:
    def __init__(self, project: Project) -> None:
        self._project = project
        # Folders outside git share `project.cache`, and each has pins of its own.
        cache = project.sidecar.home.checkout_cache(project.root) if project.root else project.cache
        self._file = cache / "anchors.msgpack"
        self._index = load_cached(self._file, AnchorIndex)
        self._guard = threading.Lock()

    def read(self, snapshot: Snapshot) -> AnchorIndex:
        with self._guard:
            state, index = commit_history.of(self._project).state(), self._index
            if not index or (index.cursor, index.git_state) != (snapshot.cursor, state):
                self._index = index = _updated(snapshot, state, index)
                if index.anchors or snapshot.count(DECISIONS):
                    save_cached(self._file, index)
            return index


_keeper = cached(_Keeper)


def read(snapshot: Snapshot) -> AnchorIndex:
    return _keeper(snapshot.project).read(snapshot)


def _updated(snapshot: Snapshot, state: State, old: AnchorIndex | None) -> AnchorIndex:
    changed = snapshot.changed_since(old.cursor) if old else None
    anchors: dict[str, tuple[Anchor, ...]] = {}
    commits: dict[str, tuple[str, ...]] = {}
    if old and changed is not None:
        changed = story.affected(snapshot, changed) if changed else changed
        anchors = {key: found for key, found in old.anchors.items() if key not in changed}
        commits = {key: found for key, found in old.commits.items() if key not in changed}
        if old.git_state != state:
            anchors = {key: _followed(snapshot.project, found) for key, found in anchors.items()}
    inherited = story.inherited(snapshot, changed)
    anchored = snapshot.having("files", "pinned") if changed is None else []
    nodes = [*anchored, *snapshot.by_keys(inherited if changed is None else changed).values()]
    commits |= {key: gained.commits for key, gained in inherited.items() if gained.commits}
    for node in nodes:
        if node.is_decision and (written := _written(snapshot.project, node, inherited.get(node.change_id))):
            anchors[node.change_id] = _followed(snapshot.project, written)
    by_name: dict[str, list[str]] = {}
    for key, found in anchors.items():
        for name in {name_in(anchor.pattern) for anchor in found}:
            by_name.setdefault(name, []).append(key)
    return AnchorIndex(snapshot.cursor, state, anchors, by_name, commits)


def _written(project: Project, node: Node, inherited: story.Inheritance | None) -> tuple[Anchor, ...]:
    return (
        *(Anchor(pattern, "files") for pattern in node.files),
        *(Anchor(pattern, "pinned") for pattern in pins.pins(project, node)),
        *(Anchor(pattern, "graph") for pattern in (inherited.files if inherited else ())),
    )


def _followed(project: Project, anchors: tuple[Anchor, ...]) -> tuple[Anchor, ...]:
    found = []
    for anchor in anchors:
        if not anchor.moved_from:
            found.append(anchor)
            found += [Anchor(new, anchor.origin, anchor.pattern) for new in renames.moved(project, anchor.pattern)]
    return tuple(found)


def name_in(pattern: str) -> str:
    """A file or folder name that every path matching a pattern holds, or the empty name."""
    names = re.sub(r"\{.*", "*", pattern.partition("::")[0].removeprefix("!")).casefold().split("/")
    return next((name for name in reversed(names) if name.strip(".") and not _WILD.search(name)), "")
