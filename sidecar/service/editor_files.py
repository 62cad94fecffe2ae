"""The files that an editor is sent to: sources that it hasn't opened, and our own drafts and pages."""

from collections.abc import Sequence
from pathlib import Path

from sidecar.checks import reading
from sidecar.disk.files import inside, read_text, signature, write_atomic
from sidecar.model import limits
from sidecar.repo import changes
from sidecar.workspace.project import Project

__all__ = ["inside", "signature"]


def read_source(file: Path) -> str:
    return read_text(file, limits.CHECKED_FILE_BYTES)


def own(project: Project, paths: Sequence[str]) -> list[str]:
    """Those that a check of the whole project reads: none that is ignored, or in a repository within it."""
    if not (paths and project.root):
        return []
    listed = project.checkout.files(*paths) if project.checkout else reading.walk(project.root, ".")
    return sorted(set(listed).intersection(paths))


def uncommitted(project: Project) -> list[changes.FileChange]:
    """The files that may differ from the last commit. Outside git, that is all of them."""
    if not (checkout := project.checkout):
        return [changes.FileChange("", path) for path in reading.walk(project.root, ".")] if project.root else []
    return changes.changed(checkout, changes.fork_point(checkout, "HEAD")[0])


def read_draft(file: Path) -> str:
    return read_text(file, limits.RECORD_BYTES)


def write(file: Path, text: str) -> None:
    """For this user alone. A file that already says this is left as it is, so that the editor doesn't reload it."""
    if not file.exists() or file.read_bytes() != text.encode():
        write_atomic(file, text.encode(), mode=0o600, durable=False)
