"""Pins and dismissals: a person's verdict on whether a decision concerns a file.

A global decision is seen by every project, so each of its marks starts with the project that made it: `shop:/app.py`.
"""

import re

from sidecar.checks import globs
from sidecar.disk.home import digest
from sidecar.model.records import Node
from sidecar.relevance.renames import follow
from sidecar.workspace.project import Project

_OF_A_PROJECT = re.compile(r"([^/:]+):(/.*)", re.DOTALL)


def pins(project: Project, node: Node) -> tuple[str, ...]:
    """The files, or `path::Symbol`s, of this project that a decision is pinned to."""
    return _patterns(project, node, node.pinned)


def is_dismissed(project: Project, node: Node, path: str) -> bool:
    return covers(project, node, node.dismissed, path)


def covers(project: Project, node: Node, marks: tuple[str, ...], path: str) -> bool:
    return bool(marks) and globs.matches(follow(project, _patterns(project, node, marks)), path)


def _patterns(project: Project, node: Node, marks: tuple[str, ...]) -> tuple[str, ...]:
    """The marks that hold in this project, as globs. One that names no project holds in all."""
    if not node.is_global:
        return marks
    found = []
    for mark in marks:
        if not (parts := _OF_A_PROJECT.fullmatch(mark)):
            found.append(mark)
        elif parts[1] == project_name(project):
            found.append(parts[2])
    return tuple(found)


def passed_on(marks: tuple[str, ...], old: str, new: str) -> tuple[str, ...]:
    """A global decision's marks, with those of one project given to another."""
    return tuple(new + mark.removeprefix(old) if mark.startswith(f"{old}:/") else mark for mark in marks)


def project_name(project: Project) -> str:
    """Every folder outside git has the same workspace, so there the folder names the project."""
    return digest(project.root) if project.root and not project.checkout else project.name
