"""What an editor shows on an open file, from its unsaved text. It passes the snapshot that it last saw."""

from collections.abc import Collection, Mapping, Sequence

from sidecar.checks.reading import Tree, is_too_large
from sidecar.checks.rule import ACROSS_FILES, BASELINE_FOLDER, BOUNDARY_KINDS, OWN_FOLDER
from sidecar.disk.files import Signature, signature
from sidecar.model.records import Node
from sidecar.model.results import Finding
from sidecar.relevance import anchors, citations, lint, on_file, waivers
from sidecar.relevance.findings import findings
from sidecar.relevance.lint import is_ignored
from sidecar.relevance.on_file import INFERRED, for_file
from sidecar.relevance.rules import Rules, tree_of
from sidecar.repo import history
from sidecar.service.editor_files import uncommitted
from sidecar.sharing.background import follow
from sidecar.workspace.cache import cached
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

__all__ = [
    "ACROSS_FILES",
    "INFERRED",
    "OWN_FOLDER",
    "anchors",
    "citations",
    "for_file",
    "is_ignored",
    "is_too_large",
]

GitState = tuple[Signature, ...]
Layout = frozenset[object]
_SETTINGS = (".json", ".toml", ".cfg", ".ini", ".yaml", ".mod", ".work", "setup.py")
"""How the names end of the files that may say where imports lead."""


def git_state(project: Project) -> GitState:
    """Moves with a commit, a change of branch, or a change of what is staged. From now on, only `prepare` runs git."""
    on_file.detach(project)
    return history.state(project.checkout) if project.checkout else ()


def baseline_state(project: Project) -> GitState:
    """Moves when the baseline is added to or pruned."""
    names = sorted(Tree(project.root).entries(BASELINE_FOLDER))
    return tuple(signature(f"{project.root}/{BASELINE_FOLDER}/{name}") for name in names)


def prepare(project: Project) -> None:
    """Do the slow part of relevance, and listen to any team server."""
    follow(project.sidecar.home, project.name)
    on_file.prepare(project.snapshot())


def checked(snapshot: Snapshot, path: str, text: str) -> list[Finding]:
    """What the checks find, old violations included, and what they had to pass over."""
    tree = tree_of(snapshot.project)
    return [*lint.check_text(snapshot, path, text, baselined=True, tree=tree), *lint.unchecked(path, text, tree)]


def problems(snapshot: Snapshot, path: str, text: str) -> Sequence[Finding]:
    """What is wrong with a file's citations, anchors and waivers."""
    rules = Rules(snapshot)
    stale = waivers.stale(rules, rules.tree(), path, text)
    return [*citations.problems(snapshot, path, text), *anchors.problems(snapshot, path, text), *stale]


def layout(snapshot: Snapshot) -> Layout:
    """Moves when an import may have come to name another file: one was added, removed or, like tsconfig.json, edited.

    It runs git, but only where some check follows imports.
    """
    project = snapshot.project
    if Rules(snapshot).kinds.isdisjoint(BOUNDARY_KINDS):
        return frozenset()
    changed = uncommitted(project)
    edited = {(one.new, signature(f"{project.root}/{one.new}")) for one in changed if one.new.endswith(_SETTINGS)}
    return frozenset(edited | {(one.old, one.new) for one in changed if one.old != one.new})


def needs_other_files(snapshot: Snapshot, paths: Collection[str]) -> bool:
    """Whether a `companion` or `cochange` check covers any of some files."""
    rules = Rules(snapshot)
    kinds = rules.kinds.intersection(ACROSS_FILES)
    return any(rules.book(path).covers(path, kind) for kind in kinds for path in paths)


def across_files(snapshot: Snapshot, texts: Mapping[str, str]) -> list[Finding]:
    """What `companion` and `cochange` say of the whole project. A deleted file is gone, although it may be open."""
    rules = Rules(snapshot)
    if rules.kinds.isdisjoint(ACROSS_FILES):
        return []
    from sidecar.relevance import scans

    disk = rules.tree()
    tree = rules.tree_with({path: text for path, text in texts.items() if disk.is_file(path)})
    return findings(one for one in scans.across_files(rules, tree) if not one.excuse)


@cached
def named(snapshot: Snapshot, name: str) -> Node | None:
    return next(iter(snapshot.named(name)), None)
