"""The one way to change a workspace: take its lock, stage changes, commit them together."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from sidecar.model.errors import RefusedError, StoreError
from sidecar.model.records import Caller
from sidecar.workspace.change import Change
from sidecar.workspace.project import Project


def new_change_id() -> str:
    return str(uuid.uuid4())


@contextmanager
def writing(project: Project, caller: Caller) -> Iterator[Change]:
    """All that the block stages is committed at its end, or none of it. Keep slow work, like embedding, outside."""
    if project.checkout:
        try:
            name = project.sidecar.registry.claim(project.checkout)
        except OSError as error:
            raise StoreError(f"Can't write: {error}. DECIDE_HOME and the git folder must be writable.") from error
        if name != project.name:  # a namesake took the name a moment ago
            project = project.sidecar.project_at(project.checkout.root)
    elif project.root and any((folder / ".git").is_file() for folder in (project.root, *project.root.parents)):
        raise RefusedError("This worktree has lost its repository. Run `git worktree repair` in the main checkout.")
    with project.log.writing():
        change = Change(project, caller)
        yield change
        change.write_files()  # first, since it is the file that decides
        project.log.append(change.entries)
    if change.entries and caller.via != "remote":
        project.sidecar.committed(project.name)
