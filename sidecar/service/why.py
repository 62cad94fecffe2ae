"""`why`: the decisions behind a file or a line, each with its story."""

import os
import re
from pathlib import Path

from sidecar.checks.source import source_of
from sidecar.model.errors import InvalidError
from sidecar.model.records import Node, Value
from sidecar.model.results import Match
from sidecar.relevance import anchors, on_file, sources
from sidecar.relevance.rules import Rules
from sidecar.workspace.project import Project
from sidecar.workspace.sidecar import Sidecar
from sidecar.workspace.story import Story as Story
from sidecar.workspace.story import story

_RESULTS, _WEAK_RESULTS = 10, 3
_PLACE = re.compile(r"(.+?):(\d{1,9})(?:[:-]\d+)?:?")


class Why(Value, frozen=True):
    path: str
    line: int
    results: list[tuple[Match, Story]]
    notice: str
    checked_by: list[Node]
    """The decisions with a check that covers the file, whether or not it fires."""


def why(sidecar: Sidecar, reference: str, target: str, limit: int | None = None) -> Why:
    """`target` is FILE, FILE:LINE or FILE::Symbol, from the working directory or from the project's root.

    With no `limit`, only the first few weak matches are given.
    """
    target, symbol = (target, "") if os.path.lexists(target) else target.partition("::")[::2]
    place = None if os.path.lexists(target) else _PLACE.fullmatch(target)
    project, path = _located(sidecar, reference, place[1] if place else target)
    line = int(place[2]) if place else 0
    if place and not line:
        raise InvalidError("Lines count from 1.")
    text = sources.read(project, path)
    notice = ""
    if not sources.exists(project, path):
        notice = f"{path} doesn't exist, so only its path was matched."
    elif not text:
        notice = f"{path} is empty, binary or over the size limit, so only its path was matched."
    elif symbol:
        line, _ = anchors.symbol_lines(path, text, symbol) or (0, 0)
        notice = "" if line else f"{path} has no {symbol}, so the whole file was matched."
    elif line > (last := text.removesuffix("\n").count("\n") + 1):
        notice = f"{path} ends at line {last}."
    snapshot = project.snapshot()
    matches = on_file.for_file(snapshot, path, text, line=line, limit=limit or _RESULTS)
    matches = matches[: limit or sum(not match.weak for match in matches) + _WEAK_RESULTS]
    rules = Rules(snapshot).book(path).covering(path, source=source_of(path, text))
    checked_by = sorted(
        {rule.node.key: rule.node for rule in rules if not rule.check.derived}.values(), key=lambda node: node.id
    )
    return Why(path, line, [(match, story(snapshot, match.node)) for match in matches], notice, checked_by)


def _located(sidecar: Sidecar, reference: str, name: str) -> tuple[Project, str]:
    project = sidecar.project(reference)
    file = Path(os.path.abspath((sidecar.cwd or Path()) / os.path.expanduser(name)))
    root = project.root
    if root and not os.path.lexists(file) and (reference or os.path.lexists(root / name)):
        file = root / name
    # A link in this repository never leads into another's workspace.
    is_link_out = root and file.is_relative_to(root) and not file.resolve().is_relative_to(root)
    if not reference and not is_link_out:
        there = sidecar.project_at(file)
        if there.checkout or not (project.checkout or (root and file.is_relative_to(root))):
            project = there
    if file.is_dir():
        raise InvalidError(f"{name or '.'} is a folder. Give a file, as FILE or FILE:LINE.")
    return project, project.relative(file)
