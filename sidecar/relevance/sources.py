"""The working tree's files, as relevance reads them."""

import os
from contextlib import suppress

from sidecar.checks import reading
from sidecar.workspace.project import Project

_OPENING_CHARACTERS = 24_000


def exists(project: Project, path: str) -> bool:
    return bool(project.root and os.path.lexists(project.root / path))


def read(project: Project, path: str) -> str:
    """Empty for a file that is missing, unreadable, binary, too large or a link: its path still counts."""
    with suppress(OSError):
        if project.root and (data := reading.Tree(project.root).read(path)):
            return usable(reading.text_of(data))
    return ""


def usable(text: str) -> str:
    return "" if reading.is_binary(text) or reading.is_too_large(text) else text


def opening(project: Project, path: str) -> str:
    """Enough of a file to tell what it is about."""
    return read(project, path)[:_OPENING_CHARACTERS]
