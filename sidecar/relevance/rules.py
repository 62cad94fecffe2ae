"""The checks that bind a project, and what to say when one fires."""

import posixpath
from collections.abc import Iterable, Sequence

from sidecar.checks.rulebook import Rule, Rulebook, Violation
from sidecar.model.errors import InvalidError
from sidecar.model.query import Query
from sidecar.model.records import IN_FORCE, Node
from sidecar.model.results import Finding, Problem
from sidecar.model.wording import shorten
from sidecar.relevance.renames import follow
from sidecar.workspace.cache import Cache, cached
from sidecar.workspace.snapshot import Snapshot

Globs = tuple[str, ...]
_WITH_CHECKS = Query(node_type="decision", statuses=IN_FORCE, having="checks")
_WHAT = {
    "import": "`{}` is not allowed.",
    "pattern": "`{}` is not allowed.",
    "regex": "Text that matches `{}` is not allowed.",
    "require": "This file must contain a match for `{}`.",
    "frozen": "This file is frozen, and was {gist}.",
}


class _Books(Cache):
    """Some decisions, with the rulebooks that have been made of their checks."""

    def __init__(self, snapshot: Snapshot, nodes: Sequence[Node]) -> None:
        super().__init__()
        self.snapshot, self.nodes = snapshot, nodes
        pairs = ((check.files or node.files, check.exclude) for node in nodes for check in node.checks)
        self.globs = {globs for pair in pairs for globs in pair if globs}


@cached
def _in_force(snapshot: Snapshot) -> _Books:
    return _Books(snapshot, snapshot.nodes(_WITH_CHECKS))


@cached
def _book(books: _Books, folder: str | None, renamed: tuple[tuple[Globs, Globs], ...]) -> Rulebook:
    snapshot, moved, rules = books.snapshot, dict(renamed), []
    for node in books.nodes:
        seen = None if folder is None else snapshot.project.seen_by(node, posixpath.join(folder, "_"))
        if folder is None or seen:
            where = seen and seen[: seen.rfind("/") + 1]
            for check in node.checks:
                files, exclude = (moved.get(g, g) for g in (check.files or node.files, check.exclude))
                rules.append(Rule(node, check, files, exclude, where))
    filed = frozenset(node.path for node in snapshot.filed.values())
    return Rulebook(rules, filed | {problem.path for problem in snapshot.problems})


class Rules:
    """The checks of some decisions, by default all in force. Make one per request: a rename changes no snapshot."""

    def __init__(self, snapshot: Snapshot, nodes: Sequence[Node] | None = None) -> None:
        self.snapshot, self.project = snapshot, snapshot.project
        self._books = _in_force(snapshot) if nodes is None else _Books(snapshot, nodes)
        self.nodes = self._books.nodes
        self._renamed = tuple((old, new) for old in self._books.globs if (new := follow(self.project, old)) != old)

    def book(self, path: str = "") -> Rulebook:
        """The rules for a file. In git, they are the same for every file."""
        folder = None if self.project.checkout or not self.project.root else path.rpartition("/")[0]
        return _book(self._books, folder, self._renamed)

    def problems(self, path: str | None = None) -> list[Finding]:
        """Decision files that can't be read and checks that can't run: all, or those of one file."""
        found = [_problem("decision-file", one) for one in self.snapshot.problems if path in (None, one.path)]
        for node in (node for node in self.nodes if path in (None, node.path)):
            from sidecar.checks.validate import validate

            for check in node.checks:
                try:
                    validate(check, node.files)
                except InvalidError as error:
                    found.append(_problem(node.id, Problem(node.path, f"A check of {node.id} is broken. {error}")))
        return found


def _problem(id: str, problem: Problem) -> Finding:
    return Finding(id, problem.path, problem.line, 1, problem.line, 1, "error", problem.message, kind="problem")


def findings(violations: Iterable[Violation]) -> list[Finding]:
    """In the order of the text. Where two checks of a decision fire at one place, the stronger one speaks."""
    found: dict[tuple[str, tuple[int, int], str, str], Finding] = {}
    strength = ("error", "warning", "info").index
    for one in sorted(violations, key=lambda one: strength(one.rule.check.severity)):
        node, check = one.rule.node, one.rule.check
        # A finding on a whole file stands at a line that it doesn't concern.
        about = check.kind + check.match if check.kind in ("require", "frozen") else ""
        if (key := (one.path, one.start, node.change_id, about)) not in found:
            found[key] = _finding(one)
    return sorted(found.values(), key=lambda one: (one.path, one.line, one.column, one.id))


def _finding(violation: Violation) -> Finding:
    node, check = violation.rule.node, violation.rule.check
    rationale = node.rationale or node.description
    parts = [
        check.message or _WHAT[check.kind].format(shorten(check.match, 120), gist=violation.gist),
        "The waiver here needs a reason after the id" if violation.unreasoned else "",
        f"Decision {node.id}: {shorten(node.title, 200)}",
        rationale and f"Why: {shorten(rationale, 300)}",
    ]
    sentences = (" ".join(part.split()) for part in parts if part.strip())
    message = " ".join(text if text.endswith((".", "!", "?", "…", "。")) else text + "." for text in sentences)
    path = violation.path.encode(errors="replace").decode()
    place = (*violation.start, *violation.end)
    return Finding(node.id, path, *place, check.severity, message, rationale, violation.fix, check.kind, check.derived)
