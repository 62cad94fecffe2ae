"""Bearer tokens. Only a hash of each is kept, and every request looks it up, so a revocation counts at once."""

import os
import re
import secrets
from collections.abc import Iterable
from hashlib import sha256

from sidecar.disk.files import write_atomic
from sidecar.disk.home import revoked_tokens
from sidecar.model import clock
from sidecar.model.errors import InvalidError, NotFoundError, RefusedError
from sidecar.model.records import Value
from sidecar.store.coordination import Coordination
from sidecar.workspace.names import workspace_name

_NAME = re.compile(r"\w[\w.@+ -]{0,99}")
_SELECT = "SELECT name, digest, read_only, workspaces, created_at FROM tokens"


class Token(Value, frozen=True):
    name: str
    digest: str
    read_only: bool
    workspaces: tuple[str, ...]
    """Empty for all of them."""
    created_at: str


def _digest(secret: str) -> str:
    """A token is 256 random bits, so a slow hash would add nothing."""
    return sha256(secret.encode(errors="replace")).hexdigest()


class Tokens:
    def __init__(self, shared: Coordination) -> None:
        self._query = shared.query
        for token in self.all():
            if os.path.exists(revoked_tokens() / token.digest):  # a restore has brought it back
                self._query("DELETE FROM tokens WHERE digest = ?", token.digest)

    def create(self, name: str, workspaces: Iterable[str] = (), *, read_only: bool = False) -> str:
        """Make a token and return its secret, which can't be shown again."""
        if not _NAME.fullmatch(name):
            raise InvalidError(f"{name!r} can't name a token. Use up to 100 letters, digits, dots and dashes.")
        limited = "/".join(sorted(set(map(workspace_name, workspaces))))
        secret = "decide_" + secrets.token_urlsafe(32)
        sql = "INSERT INTO tokens VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING name"
        if not self._query(sql, name, _digest(secret), int(read_only), limited, clock.now()):
            raise RefusedError(f"There is already a token named {name!r}. Revoke it, or pick another name.")
        return secret

    def revoke(self, name: str) -> str:
        """Returns a warning, if a restore could undo it."""
        if not (found := self._query("DELETE FROM tokens WHERE name = ? RETURNING digest", name)):
            raise NotFoundError(f"There is no token named {name!r}. `decide server token list` shows them.")
        try:
            write_atomic(revoked_tokens() / found[0][0], b"")
        except OSError as error:
            cause = f"{revoked_tokens()} can't be written ({error.strerror}; XDG_STATE_HOME moves it)"
            return f"{cause}, so revoke it again after any restore."
        return ""

    def all(self) -> list[Token]:
        return self._select("ORDER BY name")

    def find(self, secret: str) -> Token | None:
        return next(iter(self._select("WHERE digest = ?", _digest(secret))), None)

    def stands(self, token: Token) -> bool:
        return bool(self._select("WHERE digest = ?", token.digest))

    def _select(self, clause: str, *parameters: object) -> list[Token]:
        return [
            Token(name, digest, bool(read_only), tuple(filter(None, workspaces.split("/"))), created_at)
            for name, digest, read_only, workspaces, created_at in self._query(f"{_SELECT} {clause}", *parameters)
        ]
