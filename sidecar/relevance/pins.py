"""Pins and dismissals: a person's verdict on whether a decision concerns a file.

A global decision is seen by every project, so each of its marks starts with the project that made it: `shop:/app.py`.
"""

import re

from msgspec.structs import replace

from sidecar.checks import globs
from sidecar.disk.home import digest
from sidecar.model.errors import InvalidError
from sidecar.model.records import Caller, Node
from sidecar.relevance.renames import follow, rooted
from sidecar.workspace.project import Project

_OF_A_PROJECT = re.compile(r"([^/:]+):(/.*)", re.DOTALL)


def pins(project: Project, node: Node) -> tuple[str, ...]:
    """The files, or `path::Symbol`s, of this project that a decision is pinned to."""
    return _patterns(project, node, node.pinned)


def is_dismissed(project: Project, node: Node, path: str) -> bool:
    return _covers(project, node, node.dismissed, path)


def pin(project: Project, caller: Caller, reference: str, path: str) -> Node:
    """Always show a decision on a file, or on a `path::Symbol`. Its checks keep their scope."""
    return _mark(project, caller, reference, path, pinned=True)


def dismiss(project: Project, caller: Caller, reference: str, path: str) -> Node:
    """Never infer a decision on a file. Its checks, its `files` and comments that cite it still show it."""
    return _mark(project, caller, reference, path, pinned=False)


def _mark(project: Project, caller: Caller, reference: str, target: str, *, pinned: bool) -> Node:
    from sidecar.service.decisions import revise

    file, separator, symbol = target.partition("::")
    path = project.relative(file)

    def edit(node: Node) -> Node:
        seen = project.seen_by(node, path)
        if not node.is_decision or not seen:
            raise InvalidError(f"{node.id} is not a decision that applies to {path}.")
        new = f"{_name(project)}:/{seen}" if node.is_global else rooted(seen)
        other_pins, other_dismissals = (
            tuple(old for old in marks if not _covers(project, node, (old,), seen))
            for marks in (node.pinned, node.dismissed)
        )
        if pinned:
            all_pins = tuple(dict.fromkeys((*node.pinned, new + separator + symbol)))
            return replace(node, pinned=all_pins, dismissed=other_dismissals)
        return replace(node, pinned=other_pins, dismissed=(*other_dismissals, new))

    return revise(project, caller, reference, edit)


def _covers(project: Project, node: Node, marks: tuple[str, ...], path: str) -> bool:
    return bool(marks) and globs.matches(follow(project, _patterns(project, node, marks)), path)


def _patterns(project: Project, node: Node, marks: tuple[str, ...]) -> tuple[str, ...]:
    """The marks that hold in this project, as globs. One that names no project holds in all."""
    if not node.is_global:
        return marks
    found = []
    for mark in marks:
        if not (parts := _OF_A_PROJECT.fullmatch(mark)):
            found.append(mark)
        elif parts[1] == _name(project):
            found.append(parts[2])
    return tuple(found)


def _name(project: Project) -> str:
    """Every folder outside git has the same workspace, so there the folder names the project."""
    return digest(project.root) if project.root and not project.checkout else project.name
