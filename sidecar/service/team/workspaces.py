"""A server's workspaces: all of them, or only those that a caller may reach."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from copy import copy
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import NoReturn

from sidecar.model.errors import RefusedError
from sidecar.model.results import Lease
from sidecar.service import Home, Project, Sidecar
from sidecar.service.team.leases import Leases
from sidecar.service.team.tokens import Tokens
from sidecar.store.coordination import Coordination
from sidecar.store.log import Log
from sidecar.store.rows import Row
from sidecar.workspace.names import EVERY, GLOBAL, GLOBAL_NAMES, workspace_name

MOST_CONFINED = 64
_ABSOLUTE = re.compile(r"[/\\]|~[/\\]|[A-Za-z]:[/\\]")


def named(reference: str) -> str:
    """The workspace that an argument means. A path is one on the caller's machine, so only its last part counts."""
    name = workspace_name(PureWindowsPath(reference).name if _ABSOLUTE.match(reference) else reference)
    return GLOBAL if name in GLOBAL_NAMES else name


class Team(Sidecar):
    """Every workspace of a server."""

    def __init__(self, home: Home, shared: Coordination) -> None:
        self.leases = Leases(shared)
        super().__init__(home, None, shared.locate, shared.blobs, self.leases.held)
        self.shared = shared
        self.tokens = Tokens(shared)
        self.confined = lru_cache(MOST_CONFINED)(lambda allowed: Confined(self, allowed))

    def names(self) -> list[str]:
        return sorted(self.shared.heads().keys() - {GLOBAL})


class Confined(Sidecar):
    """A server on which only some workspaces exist. The global one is empty, unless it is among them.

    It has its own projects, so nothing that starts from one of them, or is derived from one, leads to the others.
    """

    def __init__(self, team: Team, allowed: frozenset[str]) -> None:
        home = copy(team.home)
        if GLOBAL not in allowed:  # an index of a workspace covers the global decisions that it can see
            home.cache = team.home.cache / "confined"
        super().__init__(home, None, lambda name: _Sealed(), _Uploads(team.shared, allowed), self._leases)
        self._team = team
        self._allowed = allowed

    def _require(self, name: str) -> None:
        if name not in self._allowed:
            raise RefusedError(f"This caller is limited to: {', '.join(sorted(self._allowed))}.")

    def log(self, name: str) -> Log:
        if name == GLOBAL and name not in self._allowed:
            return super().log(name)
        self._require(name)
        return self._team.log(name)

    def names(self) -> list[str]:
        return sorted(name for name in self._allowed - {GLOBAL} if self._team.shared.locate(name).head())

    def project(self, reference: str = "", *, create: bool = False) -> Project:
        """A workspace that it may use is there to be read, even before the first write."""
        if reference not in ("", EVERY):
            self._require(named(reference))
        return super().project(reference, create=True)

    def _leases(self, workspace: str) -> list[Lease]:
        return self._team.leases.held(workspace) if workspace in self._allowed else []


class _Sealed:
    """Stands in for the global workspace: it holds nothing and takes nothing."""

    def head(self) -> str:
        return ""

    def table(self) -> NoReturn:
        raise RefusedError("This caller is limited to its own workspaces, so it can't use global decisions.")

    def lock(self) -> AbstractContextManager[None]:
        self.table()

    def commit(self, rows: Sequence[Row]) -> None:
        self.table()

    def compact_if_due(self) -> None:
        pass

    def delegate_catch_up(self, cache: Path) -> bool:
        return False


class _Uploads:
    """The documents that were sent to some workspaces. Knowing the hash of another's is not enough to read it."""

    def __init__(self, shared: Coordination, allowed: frozenset[str]) -> None:
        self._shared = shared
        self._allowed = allowed

    def put(self, data: bytes) -> str:
        return self._shared.blobs.put(data)

    def get(self, digest: str) -> bytes | None:
        return self._shared.blobs.get(digest) if self.has(digest) else None

    def has(self, digest: str) -> bool:
        senders = self._shared.query("SELECT workspace FROM uploads WHERE digest = ?", digest)
        return any(name in self._allowed for (name,) in senders) and self._shared.blobs.has(digest)


def keep_upload(team: Team, workspace: str, data: bytes) -> None:
    digest = team.shared.blobs.put(data)
    team.shared.query("INSERT INTO uploads VALUES (?, ?) ON CONFLICT DO NOTHING", digest, workspace)
