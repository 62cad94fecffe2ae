"""When a decision is brought up: before an edit, when work is framed, at its end, or only when asked for."""

from collections.abc import Collection

from msgspec.structs import replace

from sidecar.checks import globs
from sidecar.model.query import BINDING, BINDING_WITH_CHECKS
from sidecar.model.records import Node, Surface
from sidecar.relevance.renames import follow
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

SHAPING_KINDS = ("constraint", "tradeoff", "dependency")
_MOST_OF_A_KIND = 100


def of(node: Node) -> tuple[str, ...]:
    if node.surface:
        return node.surface
    if node.kind == "constraint" and node.files:
        return ("pre-edit",)
    return ("intent-create",) if node.kind in SHAPING_KINDS else ("recall",)


def enforced(node: Node) -> bool:
    """Whether one of its checks can deny an edit."""
    return any(check.severity != "info" for check in node.checks)


def named(snapshot: Snapshot, surface: Surface) -> list[Node]:
    """The decisions in force that ask for a surface themselves."""
    query = replace(BINDING, having="surface")
    return [node for node in snapshot.nodes(query) if surface in node.surface]


def standing(snapshot: Snapshot) -> list[Node]:
    """The decisions that should shape any piece of work: those that ask to, then the newest of each kind."""
    found = named(snapshot, "intent-create")
    for kind in SHAPING_KINDS:
        query = replace(BINDING, kind=kind)
        newest = snapshot.nodes(query, offset=max(snapshot.count(query) - _MOST_OF_A_KIND, 0))
        found += [node for node in reversed(newest) if not node.surface and "intent-create" in of(node)]
    return [node for node in found if applies_here(snapshot.project, node)]


def denying(snapshot: Snapshot) -> list[Node]:
    """The decisions in force whose checks can deny an edit."""
    checked = snapshot.nodes(BINDING_WITH_CHECKS)
    return [node for node in checked if enforced(node) and applies_here(snapshot.project, node)]


def foremost(snapshot: Snapshot, limit: int) -> list[Node]:
    """What to know before anything else: the decisions that deny edits, then the standing ones."""
    binding = sorted(denying(snapshot), key=lambda node: bool(node.files))
    return list({node.change_id: node for node in (*binding, *standing(snapshot))}.values())[:limit]


def governing(snapshot: Snapshot, surface: Surface, paths: Collection[str]) -> list[Node]:
    """The decisions at a surface that govern any of some files. One with no files governs them all."""
    candidates = named(snapshot, surface)
    if surface == "pre-edit":
        constraints = snapshot.nodes(replace(BINDING, kind="constraint", having="files"))
        candidates += [node for node in constraints if surface in of(node)]
    distinct = {node.change_id: node for node in candidates}.values()
    return [node for node in distinct if not node.elsewhere and governs(snapshot.project, node, paths)]


def unanchored(snapshot: Snapshot, surface: Surface) -> list[Node]:
    """The decisions at a surface that apply whatever the files are."""
    return [node for node in named(snapshot, surface) if not node.files and applies_here(snapshot.project, node)]


def governs(project: Project, node: Node, paths: Collection[str]) -> bool:
    patterns = follow(project, node.files)
    seen = (project.seen_by(node, path) for path in paths)
    return any(path and (not patterns or globs.matches(patterns, path)) for path in seen)


def applies_here(project: Project, node: Node) -> bool:
    """Outside git, one workspace holds the decisions of every folder."""
    return project.seen_by(node, "_") is not None
