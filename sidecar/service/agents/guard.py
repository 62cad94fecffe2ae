"""What an agent's edit or call would weaken, before it is made. An ordinary edit loads none of the comparison."""

from __future__ import annotations

import posixpath
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from sidecar.checks.rule import OWN_FOLDER
from sidecar.checks.waivers import MARKER
from sidecar.formats import config
from sidecar.formats.adr import names
from sidecar.model import handles
from sidecar.model.errors import DecideError
from sidecar.model.file_changes import Edit
from sidecar.relevance import surfaces
from sidecar.relevance.rules import tree_of

if TYPE_CHECKING:
    from sidecar.checks.reading import Tree
    from sidecar.disk.settings import Policy
    from sidecar.model.records import Node
    from sidecar.model.weakening import Weakening
    from sidecar.service.agents.conversation import Conversation
    from sidecar.workspace.project import Project
    from sidecar.workspace.snapshot import Snapshot

_SECONDS = 2
"""For finding the violations that a weakening lets pass."""


def policy(project: Project) -> Policy:
    """The user's setting, unless the repository's is stricter. One that can't be read is left at its default."""
    from sidecar.disk import settings

    own, shared = settings.Settings().weakening, config.Config().weakening
    with suppress(DecideError):
        own = settings.load(project.sidecar.home).weakening
    with suppress(DecideError, OSError):
        shared = config.read(project.root).weakening if project.root else shared
    return max(own, shared, key=config.POLICIES.index)


def of_edits(
    snapshot: Snapshot,
    made: Mapping[str, Edit],
    moves: Mapping[str, str] = {},
    conversation: Conversation | None = None,
) -> list[Weakening]:
    """`moves` holds the old path of each new one."""
    records = {path: edit.after for path, edit in made.items() if _may_hold_record(snapshot, path)}
    is_suspect = records or any(
        edit.after is None or path.endswith(".gitignore") or MARKER in edit.after.lower() or "\0" in edit.after
        for path, edit in made.items()
    )
    if not is_suspect or not snapshot.project.files or not surfaces.denying(snapshot):
        return []
    from sidecar.relevance.weakening import sides

    files = snapshot.project.files.with_contents(records) if records else snapshot.files
    tree = tree_of(snapshot.project, {path: edit.after for path, edit in made.items()})
    changed = [
        (moves.get(path, path * (edit.before is not None)), path * (edit.after is not None))
        for path, edit in made.items()
        if path not in moves.values()
    ]
    return leading_to(snapshot, sides.counted(files, sides.unfiled(snapshot)), tree, changed, conversation)


def _may_hold_record(snapshot: Snapshot, path: str) -> bool:
    if path.startswith(OWN_FOLDER) or path == ".adr-dir":
        return True
    if not path.lower().endswith(tuple(names.MARKUPS)):
        return False
    folders = {posixpath.dirname(node.path) for node in snapshot.files.nodes.values()}
    is_filed = any(node.path == path for node in snapshot.files.nodes.values())
    return is_filed or names.evidence_needed(path, tuple(folders - {""})) is not None


def leading_to(
    snapshot: Snapshot,
    nodes: Mapping[str, Node],
    tree: Tree,
    changed: Sequence[tuple[str, str]],
    conversation: Conversation | None,
) -> list[Weakening]:
    """From how things stand to other decisions and files. An agent is free to rework a check from the same turn."""
    from sidecar.relevance import checkpoints, weakening
    from sidecar.relevance.weakening.sides import Side, counted, unfiled

    here, after, deadline = tree_of(snapshot.project), Side(snapshot, nodes, tree), time.monotonic() + _SECONDS
    found = weakening.between(
        Side(snapshot, counted(snapshot.files, unfiled(snapshot)), here), after, changed, deadline
    )
    file = conversation.file("checkpoint", str(snapshot.project.root)) if found and conversation else None
    if not (checkpoint := file and checkpoints.load(file)):
        return found
    at_start = weakening.between(Side(snapshot, checkpoint.enforced, here), after, changed, deadline)
    older = {name for one in at_start for name in (one.id, handles.without_suffix(one.id))}
    return [one for one in found if one.id in older]
