"""A workspace as seen from one checkout."""

import os
import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from sidecar.disk.home import digest
from sidecar.model.errors import InvalidError
from sidecar.model.records import Node
from sidecar.repo import branches
from sidecar.repo.checkout import Checkout
from sidecar.repo.reflog import LocalBranch
from sidecar.workspace.cache import Cache, cached
from sidecar.workspace.files.file_records import NO_FILES
from sidecar.workspace.files.repo_files import RepoFiles
from sidecar.workspace.git_facts import GitFacts
from sidecar.workspace.names import GLOBAL
from sidecar.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from sidecar.workspace.sidecar import Sidecar


class Project(Cache):
    """`root` is None where there are no files: the global workspace, a team server, a repository that has gone."""

    def __init__(self, sidecar: "Sidecar", name: str, root: Path | None, checkout: Checkout | None) -> None:
        super().__init__()
        self.sidecar = sidecar
        self.name = name
        self.root = root
        self.checkout = checkout
        self.log = sidecar.log(name)
        self._global_log = None if self.is_global else sidecar.log(GLOBAL)
        home = sidecar.home
        self.cache = home.checkout_cache(root) if root and checkout else home.workspace_cache(name)
        """A folder for what is derived from this project's snapshot."""
        self.files = RepoFiles(root, checkout, home.checkout_cache(root)) if root else None
        self.git = GitFacts(checkout, self.cache) if checkout else None
        self._snapshot: Snapshot | None = None

    @property
    def is_global(self) -> bool:
        return self.name == GLOBAL

    def whole_snapshot(self, untracked: list[str] | None = None) -> Snapshot:
        """As `snapshot`, after asking git for new records in unlikely places. Too slow for a hook or a keystroke."""
        if self.files:
            self.files.look_further(untracked)
        return self.snapshot()

    def snapshot(self, *, hurried: bool = False) -> Snapshot:
        """The project as it is now. The same object comes back until something changes.

        If `hurried`, an edit in place to one of very many files may show a moment late. No verdict or write may be.
        """
        stored = self.log.refresh()
        global_store = self._global_log.refresh() if self._global_log else None
        files = self.files.refresh(hurried=hurried) if self.files else NO_FILES
        refs = branches.state(self.checkout) if self.checkout and stored.position()[0] else ()
        fresh = Snapshot(self, stored, global_store, files, refs)
        snapshot = self._snapshot
        if not snapshot or not snapshot.same_state_as(fresh):
            snapshot = self._snapshot = fresh
        return snapshot

    def clones(self) -> list[Checkout]:
        """This checkout, and one of each other clone on this machine that shares its table."""
        return list(dict.fromkeys(filter(None, [self.checkout, *self.sidecar.registry.checkouts(self.name)])))

    def local_branches(self) -> dict[str, list[LocalBranch]]:
        """The branches of those clones, under each name that they have had."""
        found: dict[str, list[LocalBranch]] = {}
        for clone in self.clones():
            git = self.git if self.git and clone == self.checkout else _facts_of(self, clone)
            for branch in git.branches().local:
                for name in (branch.name, *branch.earlier_names):
                    found.setdefault(name, []).append(branch)
        return found

    def owner_of(self, node: Node) -> "Project":
        """The project to write to in order to change a node that this one can see."""
        return self.sidecar.global_project if node.is_global else self

    def own(self, nodes: Iterable[Node]) -> list[Node]:
        """Some nodes, without those that belong to the global workspace instead."""
        return [node for node in nodes if self.owner_of(node) is self]

    def relative(self, path: str | Path) -> str:
        """A file's path from the root, with `/`. A relative path is taken from the root too."""
        if not self.root:
            raise InvalidError(f"Workspace {self.name!r} has no checkout here. Pass the repository's path as project.")
        real = Path(os.path.realpath(self.root / path))
        if not real.is_relative_to(self.root):
            raise InvalidError(f"{path} is outside {self.root}.")
        relative = real.relative_to(self.root).as_posix()
        # On macOS an editor may send decomposed accents, where git and anchors have composed ones.
        return unicodedata.normalize("NFC", relative) if sys.platform == "darwin" else relative

    def seen_by(self, node: Node, path: str) -> str | None:
        """A path as a node's globs see it, or None where the node doesn't apply.

        These differ only outside git, where a node applies under the folder that it was recorded in.
        """
        if not node.folder or not self.root or self.checkout:
            return path
        file = self.root / path
        return next((file.relative_to(up).as_posix() for up in file.parents if digest(up) == node.folder), None)


@cached
def _facts_of(project: Project, clone: Checkout) -> GitFacts:
    return GitFacts(clone, project.sidecar.home.checkout_cache(clone.root))
