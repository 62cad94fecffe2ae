"""Turning arguments into a node that is fit to store."""

import os
import posixpath
import re
from collections.abc import Sequence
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


def vetted(project: Project, checks: Sequence[Check], files: tuple[str, ...]) -> tuple[Check, ...]:
    """Checks as they are stored. Every one that is wrong is named, so that one more try can mend them all."""
    from sidecar.checks.validate import validate

    sound, faults = [], []
    for number, check in enumerate(checks, 1):
        try:
            own, exclude = anchors(project, check.files), anchors(project, check.exclude)
            sound.append(validate(replace(check, files=own, exclude=exclude), files))
        except InvalidError as error:
            faults.append(f"Check {number}: {error}" if checks[1:] else str(error))
    if faults:
        raise InvalidError(" ".join(faults[:10]))
    return tuple(dict.fromkeys(sound))


def with_fields(snapshot: Snapshot, node: Node, fields: DecisionFields) -> Node:
    """A node with the given fields set, its references resolved and its checks validated.

    A new decision that names no scope takes that of the one it supersedes.
    """
    given: dict[str, Any] = {}
    for name in fields.given:
        value = getattr(fields, name)
        given["title" if name == "decision" else name] = tuple(value) if isinstance(value, list) else value
    if "files" in given:
        given["files"] = anchors(snapshot.project, fields.files)
    if "checks" in given:
        given["checks"] = vetted(snapshot.project, [c.check() for c in fields.checks], given.get("files", node.files))
    if node.is_adr and given.keys() & {"checks", "guidance"}:
        is_open = replace(node, **given).enforcement == "open"
        given["checked_against"] = "" if is_open else node.text_digest
    elif given.get("guidance"):
        from sidecar.service import rule_files

        given["checked_against"] = rule_files.digests(snapshot, given.get("context", node.context))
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
