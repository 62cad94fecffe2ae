"""Turning arguments into a node that is fit to store."""

import os
import posixpath
import re
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sidecar.model import handles
from sidecar.model.errors import InvalidError
from sidecar.model.origins import normalise_origin
from sidecar.model.records import Check, Node
from sidecar.service.arguments import DecisionFields
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

_ABSOLUTE = re.compile(r"[A-Za-z]:[/\\]|/[^/]+/[^/]")
"""A leading slash ties `/build` to the root, but adds nothing to a glob that has another slash inside it."""


def anchor(project: Project, text: str) -> str:
    """A glob or path as it is stored: from the root, with `/`, and never a path of this machine."""
    path, separator, symbol = text.strip().partition("::")
    root, cwd = project.root, project.sidecar.cwd
    path = path.replace(os.sep, "/")
    if root and Path(path).is_absolute() and Path(os.path.realpath(path)).is_relative_to(root):
        path = project.relative(path) + ("/" if path.endswith("/") else "")
    elif root and cwd and cwd.is_relative_to(root) and _only_under(cwd, root, path):
        path = project.relative(cwd / path)
    if not root and _ABSOLUTE.match(path):
        raise InvalidError(f"This workspace has no checkout here. Give {text} from the repository's root.")
    first = path.lstrip("/").partition("/")[0]
    of_this_machine = Path(path).is_absolute() and first and root and _only_under(Path(root.anchor), root, first)
    if of_this_machine or path.startswith("~/") or posixpath.normpath(path).partition("/")[0] == "..":
        raise InvalidError(f"{text} is outside the repository. Give a path or glob from its root.")
    return ("**" if path == "." else path.removeprefix("./")) + separator + symbol


def _only_under(folder: Path, root: Path, path: str) -> bool:
    return os.path.exists(folder / path) and (path.startswith("..") or not os.path.exists(root / path))


def anchors(project: Project, texts: list[str] | tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(anchor(project, text) for text in texts))


def _vetted(project: Project, check: Check, files: tuple[str, ...]) -> Check:
    from sidecar.checks.validate import validate

    check = replace(check, files=anchors(project, check.files), exclude=anchors(project, check.exclude))
    return validate(check, files)


def with_fields(snapshot: Snapshot, node: Node, fields: DecisionFields) -> Node:
    """A node with the given fields set, its references resolved and its checks validated.

    A new decision that names no scope takes that of the one it supersedes.
    """
    given: dict[str, Any] = {}
    for name in fields.model_fields_set & DecisionFields.model_fields.keys():
        value = getattr(fields, name)
        given["title" if name == "decision" else name] = tuple(value) if isinstance(value, list) else value
    if "files" in given:
        given["files"] = anchors(snapshot.project, fields.files)
    if "checks" in given:
        given["checks"] = tuple(
            _vetted(snapshot.project, c.check(), given.get("files", node.files)) for c in fields.checks
        )
    for name in {"alternatives", "constraint_violations"} & given.keys():
        given[name] = tuple(item.value() for item in given[name])
    if "supersedes" in given:
        replaced = list(map(snapshot.get, fields.supersedes))
        given["supersedes"] = tuple(dict.fromkeys(old.change_id for old in replaced))
        if replaced and node.is_decision and not (fields.scope or node.scope):
            given["scope"] = replaced[0].scope
    if fields.intent_id and (intents := snapshot.named(fields.intent_id)):
        given["intent_id"] = intents[0].change_id
    if fields.repo_origin:
        given["repo_origin"] = normalise_origin(fields.repo_origin)
    node = replace(node, **given)
    return replace(node, scope=handles.scope_name(node.scope)) if node.is_decision else node
