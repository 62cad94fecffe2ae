"""One per process, a Sidecar turns a name or a path into a project."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self
from weakref import WeakValueDictionary

from sidecar.disk.home import Home
from sidecar.model.errors import InvalidError, NotFoundError, RefusedError
from sidecar.model.results import Lease
from sidecar.repo.checkout import Checkout
from sidecar.store.blobs import BlobFolder, Blobs
from sidecar.store.location import Folder, Location
from sidecar.store.log import Log
from sidecar.workspace.moving import misplaced, move_clone
from sidecar.workspace.names import EVERY, GLOBAL, GLOBAL_NAMES, SCRATCH, default_name, workspace_name
from sidecar.workspace.project import Project
from sidecar.workspace.registry import Registry

MOST_PROJECTS = 64


class Sidecar:
    """With no `cwd`, as on a team server, it knows workspaces only by name and never looks at a repository."""

    def __init__(
        self,
        home: Home,
        cwd: Path | None,
        locate: Callable[[str], Location] | None = None,
        blobs: Blobs | None = None,
        leases: Callable[[str], list[Lease]] = lambda workspace: [],
    ) -> None:
        self.home = home
        self.cwd = cwd
        self.blobs = blobs or BlobFolder(home.path / "documents")
        """The contents of attached documents."""
        self.leases_on = leases
        self.registry = Registry(home)
        self._locate = locate or (lambda name: Folder(home.workspace(name)))
        self._logs: WeakValueDictionary[str, Log] = WeakValueDictionary()
        self._projects: dict[tuple[str, Path | None, Checkout | None], Project] = {}
        self._guard = threading.RLock()
        with suppress(OSError):  # reads work without a home, and a write says why it can't
            home.create()

    @classmethod
    def here(cls) -> Self:
        """For the user's home and the working directory."""
        return cls(Home(), Path.cwd())

    def committed(self, workspace: str) -> None:
        """Called after each write that began here. The service's Sidecar passes it on to a team server."""

    def log(self, name: str) -> Log:
        with self._guard:
            log = self._logs[name] = self._logs.get(name) or Log(self._locate(name), self.home.workspace_cache(name))
            return log

    def names(self) -> list[str]:
        """Every workspace that exists, but for the global one."""
        stored = []
        with suppress(FileNotFoundError, NotADirectoryError):
            stored = [entry.name for entry in os.scandir(self.home.workspace("")) if entry.is_dir()]
        claimed = [member.workspace for member in self.registry.members()] if self.cwd else []
        return sorted({*stored, *claimed} - {GLOBAL})

    @property
    def global_project(self) -> Project:
        return self._project(GLOBAL, None, None)

    def project_at(self, path: Path) -> Project:
        """The project that a file or folder is in. Outside git it is `scratch`, rooted at the folder."""
        if not self.cwd:
            raise InvalidError("This server knows projects by workspace name, not by path.")
        real = Path(os.path.realpath(self.cwd / os.path.expanduser(path)))
        if checkout := Checkout.containing(real):
            for clone, old, new in list(misplaced(self.registry, checkout)):
                move_clone(self.registry, clone, self.log(old), self.log(new), old, new)
            return self._project(self.registry.name_for(checkout), checkout.root, checkout)
        return self._project(SCRATCH, real if real.is_dir() else real.parent, None)

    def project(self, reference: str = "", *, create: bool = False) -> Project:
        """The project with a name or at a path; by default, the working directory's. `create` allows a new name."""
        if reference == EVERY:
            raise RefusedError('"*" only reads across workspaces. Name one project for this call.')
        if reference in (".", "..", "~") or "/" in reference or os.sep in reference:
            if self.cwd and not os.path.exists(self.cwd / os.path.expanduser(reference)):
                raise NotFoundError(f"There is no folder {reference}. Give a repository's path or a workspace's name.")
            return self.project_at(Path(reference))
        here = self.project_at(self.cwd) if self.cwd else None
        if not reference:
            if not here:
                raise InvalidError("Name the workspace: pass `workspace`.")
            return here
        name = workspace_name(reference)
        # An agent passes its folder's name, and means its own repository even where a namesake came first.
        if here and name in (here.name, here.checkout and default_name(here.checkout)):
            return here
        if name in GLOBAL_NAMES:
            return self.global_project
        if not create and name != SCRATCH and not self.log(name).location.head() and name not in self.names():
            raise NotFoundError(f"There is no workspace named {name!r}. list_projects or `decide projects` shows them.")
        return self.named(name)

    def projects(self, reference: str = "") -> list[Project]:
        """Like `project`, for reads: `*` gives every workspace."""
        if reference != EVERY:
            return [self.project(reference)]
        found = {name: self.named(name) for name in self.names()}
        if self.cwd and (here := self.project()).checkout:
            found[here.name] = here
        return list(found.values()) or [self.global_project]

    def named(self, name: str) -> Project:
        """The workspace of that very name, in one of its checkouts if it has any."""
        checkout = self.registry.root_of(name) if self.cwd else None
        return self._project(name, checkout.root if checkout else None, checkout)

    def _project(self, name: str, root: Path | None, checkout: Checkout | None) -> Project:
        with self._guard:
            key = (name, root, checkout)
            project = self._projects.pop(key) if key in self._projects else Project(self, name, root, checkout)
            self._projects[key] = project
            if len(self._projects) > MOST_PROJECTS:  # the least recently used goes, with its log and indexes
                del self._projects[next(iter(self._projects))]
            return project
