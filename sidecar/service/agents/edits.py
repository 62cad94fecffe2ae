"""The verdict on an edit that an agent is about to make. The hook and MCP both ask here."""

from collections.abc import Callable

from sidecar.checks import globs, reading
from sidecar.model.errors import InvalidError
from sidecar.model.limits import CHECKED_FILE_BYTES, MB
from sidecar.model.records import Node, Value
from sidecar.model.results import Finding
from sidecar.relevance import anchors, lint, surfaces
from sidecar.relevance.renames import follow
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot


class TooLargeError(InvalidError):
    def __init__(self) -> None:
        super().__init__(f"The file is over {CHECKED_FILE_BYTES // MB} MB, which is the most that checks read.")


class Edit(Value, frozen=True):
    path: str
    before: str | None
    """None where there is no file."""
    after: str | None


class Verdict(Value, frozen=True):
    findings: tuple[Finding, ...] = ()
    held: tuple[Node, ...] = ()
    """Decisions that no check can enforce, which stop the edit so that they are read."""

    @property
    def blocks(self) -> bool:
        return bool(self.held) or any(finding.blocks for finding in self.findings)


def on_disk(project: Project, path: str) -> str | None:
    data = reading.Tree(project.root).read(path) if project.root else None
    return None if data is None else normalised(reading.text_of(data))


def normalised(text: str) -> str:
    """An agent quotes a file with or without its BOM, and with either line end."""
    if reading.is_too_large(text):
        raise TooLargeError
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def judge(snapshot: Snapshot, edit: Edit, is_news: Callable[[Node], bool]) -> Verdict:
    """`is_news` must be true only once for a decision, which is what lets the retry pass."""
    if edit.before == edit.after:
        return Verdict()
    findings = lint.introduced(snapshot, edit.path, edit.before, edit.after)
    if findings and lint.is_ignored(snapshot.project, edit.path):
        findings = []
    return Verdict(tuple(findings), held(snapshot, edit.path, is_news, edit))


def held(snapshot: Snapshot, path: str, is_news: Callable[[Node], bool], edit: Edit | None = None) -> tuple[Node, ...]:
    """With no `edit`, any part of the file may be about to change."""
    return tuple(
        node
        for node in surfaces.governing(snapshot, "pre-edit", [path])
        if not surfaces.enforced(node) and (not edit or _reaches(snapshot.project, node, edit)) and is_news(node)
    )


def _reaches(project: Project, node: Node, edit: Edit) -> bool:
    """A decision about some symbols has nothing to say of an edit that leaves them as they are."""
    symbols = globs.symbols_for(follow(project, node.files), project.seen_by(node, edit.path) or "")
    return not symbols or any(
        _definition(edit.path, edit.before, symbol) != _definition(edit.path, edit.after, symbol) for symbol in symbols
    )


def _definition(path: str, text: str | None, symbol: str) -> list[str]:
    lines = anchors.symbol_lines(path, text, symbol) if text else None
    return text.split("\n")[lines[0] - 1 : lines[1]] if text and lines else []
