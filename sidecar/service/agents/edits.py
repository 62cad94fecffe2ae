"""The verdict on an edit that an agent is about to make. The hook and MCP both ask here."""

from collections.abc import Callable, Iterable

from sidecar.checks import globs, reading
from sidecar.model.file_changes import Edit, normalised
from sidecar.model.records import Node, Value
from sidecar.model.results import Finding
from sidecar.relevance import lint, surfaces
from sidecar.relevance.renames import follow
from sidecar.relevance.rules import tree_of
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot


class Verdict(Value, frozen=True):
    findings: tuple[Finding, ...] = ()
    held: tuple[Node, ...] = ()
    """Decisions that no check can enforce, which stop the edit so that they are read."""
    unchecked: tuple[str, ...] = ()
    """A sentence for each thing that the checks had to pass over."""

    @property
    def blocks(self) -> bool:
        return bool(self.held) or any(finding.blocks for finding in self.findings)


class Breach(Value, frozen=True):
    """Findings with the decision that they are of, unless it has gone."""

    decision: Node | None
    findings: tuple[Finding, ...]
    where: str = ""
    """The branch or the checkout, if it isn't the agent's own."""


def breaches(snapshot: Snapshot, findings: Iterable[Finding], where: str = "") -> list[Breach]:
    """Those that block come first."""
    by_id: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: not finding.blocks):
        by_id.setdefault(finding.id, []).append(finding)
    return [Breach(next(iter(snapshot.named(name)), None), tuple(found), where) for name, found in by_id.items()]


def on_disk(project: Project, path: str) -> str | None:
    data = reading.Tree(project.root).read(path) if project.root else None
    return None if data is None else normalised(reading.text_of(data))


def judge(snapshot: Snapshot, path: str, edit: Edit, is_news: Callable[[Node], bool]) -> Verdict:
    """`is_news` must be true only once for a decision, which is what lets the retry pass."""
    if edit.before == edit.after:
        return Verdict()
    tree = tree_of(snapshot.project)
    findings = lint.introduced(snapshot, path, edit.before, edit.after, tree)
    if findings and lint.is_ignored(snapshot.project, path):
        findings = []
    in_the_way = held(snapshot, path, is_news, edit if edit.is_exact else None)
    return Verdict(tuple(findings), in_the_way, tuple(tree.unchecked.values()))


def held(snapshot: Snapshot, path: str, is_news: Callable[[Node], bool], edit: Edit | None = None) -> tuple[Node, ...]:
    """With no `edit`, any part of the file may be about to change."""
    return tuple(
        node
        for node in surfaces.governing(snapshot, "pre-edit", [path])
        if not surfaces.enforced(node) and (not edit or reaches(snapshot.project, node, path, edit)) and is_news(node)
    )


def reaches(project: Project, node: Node, path: str, edit: Edit) -> bool:
    """A decision about some symbols has nothing to say of an edit that leaves them as they are."""
    symbols = globs.symbols_for(follow(project, node.files), project.seen_by(node, path) or "")
    return not symbols or any(
        _definition(path, edit.before, symbol) != _definition(path, edit.after, symbol) for symbol in symbols
    )


def _definition(path: str, text: str | None, symbol: str) -> list[str]:
    from sidecar.relevance import anchors

    lines = anchors.symbol_lines(path, text, symbol) if text else None
    return text.split("\n")[lines[0] - 1 : lines[1]] if text and lines else []
