"""Short leases on a branch, so that two agents' runs of writes don't interleave."""

import math

from sidecar.model.errors import InvalidError, RefusedError
from sidecar.model.records import Value
from sidecar.model.results import Lease
from sidecar.store.coordination import Coordination
from sidecar.workspace.names import workspace_name

LEASE_SECONDS = 10
BRANCH_CHARACTERS = 255


class Settings(Value, frozen=True):
    workspace: str
    lock_scope: str


class Leases:
    def __init__(self, shared: Coordination) -> None:
        self._query = shared.query

    def lock_scope(self, workspace: str) -> str:
        found = self._query("SELECT lock_scope FROM settings WHERE workspace = ?", workspace)
        return str(found[0][0]) if found else "branch"

    def settings(self, workspace: str, lock_scope: str | None = None) -> Settings:
        """A workspace's settings, after any change that is given."""
        workspace = workspace_name(workspace)
        if lock_scope:
            sql = "INSERT INTO settings VALUES (?, ?) ON CONFLICT (workspace) DO UPDATE SET lock_scope = ?"
            self._query(sql, workspace, lock_scope, lock_scope)
        return Settings(workspace, self.lock_scope(workspace))

    def claim(self, workspace: str, branch: str, holder: str) -> None:
        """Take or renew a lease, or refuse with the name of whoever has it."""
        if len(branch) > BRANCH_CHARACTERS or "\0" in branch:
            raise InvalidError(f"`branch` must be a branch's name, of at most {BRANCH_CHARACTERS} characters.")
        whole = self.lock_scope(workspace) == "workspace"
        bucket = "*" if whole else f"branch {branch}"
        while not self._query(
            "INSERT INTO leases VALUES (?, ?, ?, ?, seconds() + ?) ON CONFLICT (workspace, bucket) DO UPDATE "
            "SET holder = excluded.holder, branch = excluded.branch, expires = excluded.expires "
            "WHERE leases.holder = excluded.holder OR leases.expires <= seconds() RETURNING holder",
            *(workspace, bucket, holder, branch, LEASE_SECONDS),
        ):
            for lease in self._live("AND bucket = ?", workspace, bucket):
                what = f"Workspace {workspace!r}" if whole else f"Branch {branch!r} of {workspace!r}"
                advice = "Try again then." if whole else "Try again then, or pass your own `branch`."
                raise RefusedError(
                    f"{what} is locked by {lease.holder} for another {lease.seconds_left} seconds. {advice}"
                )

    def held(self, workspace: str) -> list[Lease]:
        return self._live("ORDER BY bucket", workspace)

    def _live(self, clause: str, *parameters: object) -> list[Lease]:
        sql = "SELECT branch, holder, expires - seconds() FROM leases WHERE workspace = ? AND expires > seconds() "
        return [
            Lease(branch, holder, math.ceil(left)) for branch, holder, left in self._query(sql + clause, *parameters)
        ]

    def forget_expired(self) -> None:
        self._query("DELETE FROM leases WHERE expires <= seconds()")
