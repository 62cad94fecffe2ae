"""Knowing a call that has been made twice, so that it records one node."""

from datetime import UTC, datetime, timedelta
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from sidecar.model import clock
from sidecar.model.records import Caller, Node
from sidecar.workspace.project import Project
from sidecar.workspace.record_limits import within_limits

RETRY_WINDOW = timedelta(seconds=60)


def call_digest(caller: Caller, draft: Node, *more: str) -> str:
    """Stands for a call that creates `draft`. `more` is any other argument that makes the call what it is."""
    content = within_limits(replace(draft, change_id=""))
    return sha256(msgspec.json.encode([caller, more]) + content).hexdigest()[:32]


def retried(project: Project, call: str) -> Node | None:
    """The node that this same call has just created, if it stands unchanged. Open a snapshot first."""
    return project.log.stored.created_by(call, clock.stamp(datetime.now(UTC) - RETRY_WINDOW))
