"""What one request may reach. Every tool and route works through the `Sidecar` that its `Access` gives."""

from dataclasses import dataclass

from starlette.requests import HTTPConnection

from sidecar.model.errors import InvalidError, RefusedError
from sidecar.model.records import Caller
from sidecar.service import EVERY, GLOBAL, Project, Sidecar
from sidecar.service.team.tokens import Token
from sidecar.service.team.workspaces import Team, named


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
