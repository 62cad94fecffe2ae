"""The public operations. An adapter holds the handles below, and passes them to an operation."""

from sidecar.disk.home import Home
from sidecar.workspace import sidecar as _base
from sidecar.workspace.cache import cached
from sidecar.workspace.names import EVERY, GLOBAL
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

__all__ = ["EVERY", "GLOBAL", "Home", "Project", "Sidecar", "Snapshot", "cached"]


class Sidecar(_base.Sidecar):
    """Turns a name or a path into a project, whose writes go on to its team server if it has one."""

    def committed(self, workspace: str) -> None:
        from sidecar.sharing.background import push_soon

        push_soon(self.home, workspace)
