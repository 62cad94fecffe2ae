"""The public operations. An adapter holds the handles below, and passes them to an operation."""

from sidecar.disk.home import Home
from sidecar.workspace.project import Project
from sidecar.workspace.registry import EVERY, GLOBAL
from sidecar.workspace.sidecar import Sidecar
from sidecar.workspace.snapshot import Snapshot

__all__ = ["EVERY", "GLOBAL", "Home", "Project", "Sidecar", "Snapshot"]
