"""What one request may reach. Every tool and route works through the `Sidecar` that its `Access` gives."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import NoReturn

from starlette.requests import HTTPConnection

from sidecar.model.errors import InvalidError, RefusedError
from sidecar.model.records import Caller
from sidecar.model.results import Lease
from sidecar.server.leases import Leases
from sidecar.server.tokens import Token, Tokens
from sidecar.service import Home, Project, Sidecar
from sidecar.store.coordination import Coordination
from sidecar.store.log import Log
from sidecar.store.rows import Row
from sidecar.workspace.registry import EVERY, GLOBAL, GLOBAL_NAMES, workspace_name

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


@dataclass(frozen=True)
class Access:
    team: Team
    token: Token
    pin: str = ""
    """The workspace in the request's header."""

    def __post_init__(self) -> None:
        if self.pin and self.token.workspaces and self.pin not in self.token.workspaces:
            raise RefusedError(f"This token is limited to: {', '.join(self.token.workspaces)}.")

    @staticmethod
    def of(connection: HTTPConnection) -> "Access":
        access: Access = connection.scope["access"]
        return access

    @property
    def allowed(self) -> frozenset[str]:
        """Empty for every workspace."""
        return frozenset([self.pin] if self.pin else self.token.workspaces)

    @property
    def sidecar(self) -> Sidecar:
        return self.team.confined(self.allowed) if self.allowed else self.team

    def reference(self, given: str) -> str:
        """A workspace's name, `*`, or nothing where there is no default."""
        if self.pin or given == EVERY:
            return self.pin or EVERY
        if given not in ("", "."):
            return named(given)
        own = self.allowed - {GLOBAL} or self.allowed
        return next(iter(own)) if len(own) == 1 else ""

    def project(self, given: str, *, writes: bool = False, create: bool = False) -> Project:
        if writes and self.token.read_only:
            raise RefusedError(f"The token {self.token.name!r} is read-only.")
        if not (reference := self.reference(given)):
            raise InvalidError("Name the workspace: pass `workspace`, or send the header X-Decide-Workspace.")
        return self.sidecar.project(reference, create=writes or create)

    def caller(self, via: str, agent: str = "", branch: str | None = None) -> Caller:
        return Caller(via, agent=agent, user=self.token.name, branch=branch)
