"""The checks that bind a project."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from sidecar.checks.reading import Tree
from sidecar.checks.rulebook import Rule, Rulebook
from sidecar.model.errors import InvalidError
from sidecar.model.query import BINDING_WITH_CHECKS
from sidecar.model.records import Node
from sidecar.model.results import Finding, Problem
from sidecar.relevance.renames import follow
from sidecar.workspace.cache import Cache, cached
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from sidecar.checks.baseline import Baseline

Globs = tuple[str, ...]


class _Books(Cache):
    """Some decisions, with the rulebooks that have been made of their checks."""

    def __init__(self, snapshot: Snapshot, nodes: Sequence[Node], baseline: "Baseline | None" = None) -> None:
        super().__init__()
        self.snapshot, self.nodes, self.baseline = snapshot, nodes, baseline
        self.kinds = {check.kind for node in nodes for check in node.checks}
        fields = ((check.files or node.files, check.exclude, check.allow) for node in nodes for check in node.checks)
        self.globs = {globs for some in fields for globs in some if globs}


@cached
def _in_force(snapshot: Snapshot) -> _Books:
    return _Books(snapshot, snapshot.nodes(BINDING_WITH_CHECKS))


@cached
def _book(books: _Books, folder: str | None, renamed: tuple[tuple[Globs, Globs], ...]) -> Rulebook:
    snapshot, moved, rules = books.snapshot, dict(renamed), []
    for node in books.nodes:
        seen = None if folder is None else snapshot.project.seen_by(node, posixpath.join(folder, "_"))
        if folder is None or seen:
            where = seen and seen[: seen.rfind("/") + 1]
            for check in node.checks:
                files, exclude = (moved.get(g, g) for g in (check.files or node.files, check.exclude))
                rules.append(Rule(node, check, files, exclude, where, moved.get(check.allow, ())))
    return Rulebook(
        rules,
        snapshot.files.adr_paths | {problem.path for problem in snapshot.problems},
        snapshot.project.root,
        books.baseline,
    )


class Rules:
    """The checks of some decisions, by default all in force. Make one per request: a rename changes no snapshot."""

    def __init__(
        self, snapshot: Snapshot, nodes: Sequence[Node] | None = None, baseline: "Baseline | None" = None
    ) -> None:
        self.snapshot, self.project = snapshot, snapshot.project
        self._books = _in_force(snapshot) if nodes is None else _Books(snapshot, nodes)
        if baseline:
            self._books = _Books(snapshot, self._books.nodes, baseline)
        self.nodes, self.kinds = self._books.nodes, self._books.kinds
        self._renamed = tuple((old, new) for old in self._books.globs if (new := follow(self.project, old)) != old)

    def book(self, path: str = "") -> Rulebook:
        """The rules for a file. In git, they are the same for every file."""
        folder = None if self.project.checkout or not self.project.root else path.rpartition("/")[0]
        return _book(self._books, folder, self._renamed)

    def tree(self) -> Tree:
        return tree_of(self.project)

    def tree_with(self, texts: Mapping[str, str | None]) -> Tree:
        return tree_of(self.project, texts)

    def problems(self, path: str | None = None) -> list[Finding]:
        """Decision files that can't be read and checks that can't run: all, or those of one file."""
        found = [problem_finding("decision-file", one) for one in self.snapshot.problems if path in (None, one.path)]
        for node in (node for node in self.nodes if path in (None, node.path)):
            from sidecar.checks.validate import validate

            for check in node.checks:
                try:
                    validate(check, node.files)
                except InvalidError as error:
                    found.append(
                        problem_finding(node.id, Problem(node.path, f"A check of {node.id} is broken. {error}"))
                    )
        return found


def tree_of(project: Project, texts: Mapping[str, str | None] = {}) -> Tree:
    """The project's files as they are now, but with other texts for some. None: there is no such file."""
    if not texts:
        return Tree(project.root, project.checkout.files if project.checkout else None)
    from sidecar.checks.past_tree import OverlaidTree

    def contents() -> dict[str, bytes | None]:
        return {path: None if text is None else text.encode(errors="replace") for path, text in texts.items() if path}

    return OverlaidTree(project.root, contents, project.checkout)


def problem_finding(id: str, problem: Problem) -> Finding:
    return Finding(id, problem.path, problem.line, 1, problem.line, 1, "error", problem.message, kind="problem")
