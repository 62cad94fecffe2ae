"""After a decision has given up a handle, pointing the waivers and citations that meant it at its new one.

Both decisions were cited by the same words, so only history can tell them apart.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache

from sidecar.checks import waivers
from sidecar.checks.source import source_of
from sidecar.disk.files import inside
from sidecar.formats import graph_file, identity
from sidecar.model import handles
from sidecar.model.records import Node, Value
from sidecar.relevance import citations, sources
from sidecar.repo import authorship, history
from sidecar.repo.authorship import Origin
from sidecar.repo.checkout import Checkout
from sidecar.workspace.project import Project
from sidecar.workspace.sidecar import Sidecar


class Clash(Value, frozen=True):
    handle: str
    nodes: tuple[Node, ...]
    """Each decision that has had the handle, with the one that it has now."""
    familiar: tuple[str, ...] = ()
    """The change_ids of those that this machine knew by the handle before the clash."""


@dataclass
class References:
    """As `path:line`."""

    updated: dict[str, list[str]] = field(default_factory=dict)
    """With the handles that each now cites."""
    unclear: list[str] = field(default_factory=list)


def follow(project: Project, clashes: Iterable[Clash]) -> References:
    result = References()
    if checkout := project.checkout:
        for clash in clashes:
            _follow(project, checkout, clash, result)
    return result


def follow_moves(table: Project, moves: Iterable[tuple[str, Node]]) -> References:
    """After a team server has renumbered decisions. One that has a file keeps that file's id until `decide sync`."""
    moved = [(handle, node) for handle, node in moves if node.is_decision and not node.path]
    checkout = table.sidecar.registry.root_of(table.name) if moved else None
    if not checkout:
        return References()
    project = Sidecar(table.sidecar.home, checkout.root).project()
    snapshot, clashes = project.snapshot(), []
    # Highest first, so that where ui-001 became ui-002 and ui-002 became ui-003, no line is moved twice.
    for handle, node in sorted(moved, key=lambda move: handles.split(move[0]), reverse=True):
        holders = [other for other in snapshot.stored.named(handle, handle) if other.id == handle]
        clashes.append(Clash(handle, (node, *holders), (node.key,)))
    return follow(project, clashes)


def _follow(project: Project, checkout: Checkout, clash: Clash, result: References) -> None:
    judge = _Judge(checkout, clash)
    prefix, number = handles.split(clash.handle)
    expression = re.sub(r"[^\w-]", ".", prefix) + (f"[-_ ]?0*{number}" if number else "")
    adrs = {node.path for node in project.snapshot().filed.values() if node.is_adr}
    own = {graph_file.PATH, *(node.path for node in clash.nodes)}
    for path in sorted(set(history.files_matching(checkout, expression)) - own):
        places = _places(project, path, clash.handle)
        origins = authorship.of_lines(checkout, path) if places else {}
        edits = []
        for line, start, end in places:
            meant = judge.meant_by(origins.get(line))
            if not meant or (path in adrs and meant.id != clash.handle):  # we never rewrite an ADR
                result.unclear.append(f"{path}:{line}")
            elif meant.id != clash.handle:
                edits.append((line, start, end, meant.id))
                result.updated.setdefault(f"{path}:{line}", []).append(meant.id)
        if edits and project.files:
            project.files.apply({path: _edited(inside(checkout.root, path).read_bytes(), edits)})


def _places(project: Project, path: str, handle: str) -> list[tuple[int, int, int]]:
    """Each line that names the handle, with the offsets of the name in it."""
    text = source_of(path, sources.read(project, path)).text
    lines = text.split("\n")
    named = [(one.text, one.line, one.column - 1) for one in citations.cited(project.snapshot(), path, text)]
    named += [(one.id, one.line, one.column - 1) for one in waivers.waivers(path, text)]
    places = set()
    for name, line, column in named:
        if handles.normalise(name) == handle and not lines[line - 1].startswith("id:"):
            found = re.compile(rf"(?<![\w-]){re.escape(name)}(?!\d)").search(lines[line - 1], column)
            places |= {(line, *found.span())} if found else set()
    return sorted(places)


def _edited(data: bytes, edits: list[tuple[int, int, int, str]]) -> bytes:
    """Every other byte stays, line ends and BOM included."""
    text = data.decode(errors="surrogateescape")
    mark = text[: text.startswith("\ufeff")]
    lines = re.split(r"(?<=\n)|(?<=\r)(?!\n)", text.removeprefix(mark))
    for line, start, end, handle in reversed(edits):
        old = lines[line - 1]
        lines[line - 1] = old[:start] + (handle.upper() if old[start:end].isupper() else handle) + old[end:]
    return (mark + "".join(lines)).encode(errors="surrogateescape")


class _Judge:
    def __init__(self, checkout: Checkout, clash: Clash) -> None:
        self._checkout = checkout
        self._clash = clash
        self._added = {node.key: authorship.of_file(checkout, node.path) if node.path else None for node in clash.nodes}
        self.meant_by = cache(self._meant_by)

    def _only(self, test: Callable[[Node], object]) -> Node | None:
        found = list(filter(test, self._clash.nodes))
        return found[0] if len(found) == 1 else None

    def _meant_by(self, line: Origin | None) -> Node | None:
        """None where history can't tell."""
        uncommitted = self._only(lambda node: not self._added[node.key])
        if not line:
            return uncommitted or self._only(lambda node: node.key in self._clash.familiar)
        holders = [node for node in self._clash.nodes if self._held_handle(node, line.commit)]
        if not holders:  # the line was committed before its decision was shared
            return self._only(lambda node: self._added_after(node, line)) or uncommitted or self._local_one(line)
        if len(holders) == 1:  # after a rebase, the other may still be the one that the line's author knew
            return self._only(lambda node: self._was_authors_unshared(node, holders[0], line)) or holders[0]
        return (
            self._only(lambda node: self._added[node.key] == line)
            or self._only(lambda node: (added := self._added[node.key]) and added.author == line.author)
            or self._only(lambda node: self._was_rebased_with(node, line))
        )

    def _local_one(self, line: Origin) -> Node | None:
        """Where no decision has a file, a line means the one that this machine knew, if it was written here."""
        node = self._only(lambda node: node.key in self._clash.familiar)
        if not node or any(self._added.values()):
            return None
        return node if node.author == line.author or not authorship.is_pushed(self._checkout, line.commit) else None

    def _held_handle(self, node: Node, commit: str) -> bool:
        text = authorship.text_at(self._checkout, commit, node.path) if node.path else ""
        written = [] if node.is_adr else identity.handles_in(text)
        return bool(text) and (not written or handles.normalise(written[0]) == self._clash.handle)

    def _added_after(self, node: Node, line: Origin) -> bool:
        added = self._added[node.key]
        return bool(added and history.descends(self._checkout, added.commit, line.commit))

    def _was_authors_unshared(self, node: Node, holder: Node, line: Origin) -> bool:
        if (
            node is holder
            or node.author != line.author
            or (self._added[node.key] and not self._added_after(node, line))
        ):
            return False
        theirs = self._added[holder.key]
        if not theirs or theirs.author != line.author:
            return True
        return authorship.is_pushed(self._checkout, theirs.commit) and not authorship.is_pushed(
            self._checkout, line.commit
        )

    def _was_rebased_with(self, node: Node, line: Origin) -> bool:
        """Only a rebase puts a decision on top of another that has its handle."""
        added = self._added[node.key]
        others = [origin for key, origin in self._added.items() if key != node.key]
        return bool(added and added.author == line.author) and all(o and self._added_after(node, o) for o in others)
