"""Comments that cite decisions."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache

from sidecar.checks import syntax
from sidecar.checks.languages import language_of
from sidecar.checks.source import Source, source_of
from sidecar.disk.files import Signature, signature
from sidecar.model import handles
from sidecar.model.records import Node, Value
from sidecar.model.results import Finding
from sidecar.relevance import sources
from sidecar.repo import history
from sidecar.search import spellings
from sidecar.workspace.cache import cached
from sidecar.workspace.snapshot import Snapshot

MOST_REFERRING_FILES = 2_000
_PROSE = ("markdown", "text")
_PADDED = re.compile(r"-0\d\d+$")


class Citation(Value, frozen=True):
    line: int
    column: int
    end_column: int
    text: str
    node: Node | None
    """None where it is spelled as one of this workspace's ids, and no record has that id."""


class Resolver:
    """Says what a spelling means in one state of a workspace."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.nodes = lru_cache(maxsize=4096)(self._look_up)
        self._highest = lru_cache(maxsize=4096)(self._highest_number)
        self._highest_filed = dict(sorted(handles.split(node.id) for node in snapshot.filed.values()))
        self._adrs: dict[str, list[Node]] = {}
        """By file name and by number. A repeated number gives `adr-009` and `adr-009-two-words`: both are ADR 9."""
        self._adr_shapes: set[str] = set()
        for node in sorted((node for node in snapshot.filed.values() if node.is_adr), key=lambda node: node.id):
            number = re.sub(r"(?<=\d)-[a-z].*", "", node.id)
            self._adr_shapes.add(_shape(number))
            for name in filter(None, (_file_name(node).lower(), handles.normalise(number))):
                self._adrs.setdefault(name, []).append(node)

    def _highest_number(self, prefix: str) -> int:
        table = self._snapshot.global_store if prefix.startswith(handles.GLOBAL_PREFIX) else self._snapshot.stored
        return max(table.highest_handle(prefix) if table else 0, self._highest_filed.get(prefix, 0))

    def _look_up(self, spelling: str) -> list[Node]:
        if "." in spelling:
            return self._adrs.get(spelling.lower(), [])
        handle = _handle(spelling)
        prefix, number = handles.split(handle)
        adrs = self._adrs.get(handles.normalise(handle), [])
        others = self._snapshot.named(handle) if not adrs and number <= self._highest(prefix) else []
        if handle.startswith("adr-"):
            first = handles.normalise(handle.rpartition("-")[0])  # of a range, such as ADR-003-011
            return adrs or others or ([] if _shape(handle) in self._adr_shapes else self._adrs.get(first, []))
        # API-123 is far more often a ticket than the decision api-123.
        as_ours = spelling.islower() or _PADDED.search(spelling)
        if adrs and spelling.isupper():
            return adrs
        return [node for node in adrs or others if as_ours and node.id.startswith(handle)]

    def is_lost(self, spelling: str) -> bool:
        """Whether a spelling that names nothing can only have been meant as an id of ours."""
        if "." in spelling:
            return False
        handle = _handle(spelling)
        if _shape(handle) in self._adr_shapes:
            if not handle.startswith("adr-"):
                return bool(_PADDED.search(spelling))
            in_words = spelling.islower() and "-" not in spelling
            return not in_words and not re.fullmatch(r"adr-(19|20)\d\d", handle)
        prefix, number = handles.split(handle)
        if spelling != handles.join(prefix, number) or not number or not (highest := self._highest(prefix)):
            return False
        # Without a leading zero, text-500 is a CSS class unless the scope has ever reached that number.
        return number <= highest or bool(_PADDED.search(spelling)) or prefix.startswith(handles.GLOBAL_PREFIX)


resolver = cached(Resolver)


def _handle(spelling: str) -> str:
    return re.sub(r"^adrs?\W*_?(?=\d)", "adr-", spelling.lower())


def _shape(handle: str) -> str:
    """`adr-012` and `adr-7` have one shape, and `adr-20260409-06` another."""
    return re.sub(r"\d+", lambda digits: "0" if len(digits[0]) <= 5 else "00", handle)


def cited(snapshot: Snapshot, path: str, text: str) -> list[Citation]:
    """The citations in a file's comments, or anywhere in prose. Tickets and class names are not among them."""
    return _cited_in(source_of(path, text), snapshot)


@lru_cache(maxsize=1)  # diagnostics, hints and hover all ask about one edit
def _cited_in(source: Source, snapshot: Snapshot) -> list[Citation]:
    names = resolver(snapshot)
    found = []
    for line, spelled in spellings.find(source.text):
        if _in_address(spelled) and not spelled["document"]:
            continue
        if nodes := names.nodes(spelled[0]):
            found.append(_citation(line, spelled, nodes, source.path))
        elif names.is_lost(spelled[0]) and _stands_alone(spelled):
            found.append(Citation(line, spelled.start() + 1, spelled.end() + 1, spelled[0], None))
    if not found or _is_prose(source):
        return found
    comments = syntax.comments_in(source)
    return [one for one in found if _in_comment(source, comments, one)]


def _citation(line: int, spelled: re.Match[str], nodes: list[Node], path: str) -> Citation:
    """Among ADRs with one number, code means the one whose longer id it spells out, or else the nearest.

    Of two that are as near, the deeper is more likely an archived copy.
    """
    start, end = spelled.span()
    node = max(nodes, key=lambda node: (_shared_folders(node.path, path), -node.path.count("/"), node.in_force))
    for other in nodes:
        if len(other.id) > end - start and spelled.string[start : start + len(other.id)].lower() == other.id:
            node, end = other, start + len(other.id)
    return Citation(line, start + 1, end + 1, spelled.string[start:end], node)


def _in_address(spelled: re.Match[str]) -> bool:
    before = spelled.string[max(spelled.start() - 300, 0) : spelled.start()]
    return "://" in before.rpartition(" ")[2]


def _stands_alone(spelled: re.Match[str]) -> bool:
    """Not part of a selector, a path, a longer name or a version."""
    start, end = spelled.span()
    before, after = spelled.string[max(start - 1, 0) : start], spelled.string[end : end + 2]
    return before not in (".", "#", "/", "@", "$") and not re.match(r"[-._/]?[A-Za-z0-9]", after)


def _shared_folders(one: str, other: str) -> int:
    pairs = zip(one.split("/"), other.split("/"), strict=False)
    return next((n for n, (a, b) in enumerate(pairs) if a != b), 0)


def _is_prose(source: Source) -> bool:
    return not source.language or source.language.name in _PROSE


def _in_comment(source: Source, comments: list[syntax.Comment], one: Citation) -> bool:
    def offset(place: Citation | syntax.Comment) -> int:
        return source.line_span(place.line, place.line)[0] + place.column

    before = bisect_right(comments, offset(one), key=offset) - 1
    return before >= 0 and offset(one) < offset(comments[before]) + len(comments[before].text)


def problems(snapshot: Snapshot, path: str, text: str) -> list[Finding]:
    """Comments that cite an unknown or retired decision. Prose may well tell history, so it is spared."""
    source = source_of(path, text)
    found = [] if _is_prose(source) else _cited_in(source, snapshot)
    present = {(one.node.change_id, one.line + step) for one in found if one.node for step in (-1, 0, 1)}
    nodes = {one.node.change_id: one.node for one in found if one.node}
    replacements = {key: snapshot.replacements(node) for key, node in nodes.items() if node.status == "superseded"}
    findings = []
    for one in found:
        node, fix = one.node, None
        if not node:
            kind, message = "unknown-citation", f"No decision has the id {one.text}."
        elif successors := replacements.get(node.change_id):
            if any((new.change_id, one.line) in present for new in successors):
                continue
            names = "; ".join(f"{new.id}: {new.title}" for new in successors)
            kind, message = "superseded-citation", f"{node.id} is superseded by {names}"
            fix = _respelled(one.text, successors[0]) if len(successors) == 1 else None
        elif node.status in ("superseded", "deprecated"):
            kind, message = "retired-citation", f"{node.id} is {node.status}: {node.title}"
        else:
            continue
        place = (path, one.line, one.column, one.line, one.end_column)
        findings.append(Finding(node.id if node else _handle(one.text), *place, "info", message, fix=fix, kind=kind))
    return findings


def _file_name(node: Node) -> str:
    """The name by which an ADR's file is cited. That of a log stands for none of its entries."""
    return node.path.rpartition("/")[2] if node.is_adr and not node.entry else ""


def _respelled(old: str, node: Node) -> str | None:
    """A citation of a node, in the manner of another."""
    if "." in old:
        return _file_name(node) or None
    prefix, number = handles.split(node.id)
    if (parts := re.fullmatch(r"(\D+)(\d+)", old)) and handles.split(_handle(old))[0] == prefix:
        return f"{parts[1]}{number:0{len(parts[2])}d}"
    return node.id.upper() if old.isupper() and node.is_adr else node.id


def references(snapshot: Snapshot, node: Node) -> dict[str, list[Citation]]:
    """By path, every citation of a decision in the working tree, but for those in its own file. It runs git."""
    if not (checkout := snapshot.project.checkout):
        return {}
    letters = re.findall("[a-z]+", node.id.removeprefix(handles.GLOBAL_PREFIX))[:1]
    number = re.findall(r"0*(\d+)", node.id)[:1]
    likely = ["s?[-_ #:]{0,3}0*".join(letters + number)]
    likely += [re.sub(r"[^A-Za-z0-9_-]", ".", _file_name(node))] if _file_name(node) else []
    found = {}
    for path in history.files_matching(checkout, "|".join(likely))[:MOST_REFERRING_FILES]:
        if path != node.path and not path.startswith(".decisions/"):
            found[path] = of_node(node, _on_disk(snapshot, path, signature(checkout.root / path)))
    return {path: some for path, some in found.items() if some}


def in_code(snapshot: Snapshot, nodes: Iterable[Node]) -> dict[str, list[Citation]]:
    """By path, the citations in the comments of each source file that may cite one of some decisions. It runs git."""
    prefixes = {"".join(re.findall("[a-z]+", node.id.removeprefix(handles.GLOBAL_PREFIX))[:1]) for node in nodes} - {""}
    if not (prefixes and (checkout := snapshot.project.checkout)):
        return {}
    likely = history.files_matching(checkout, f"({'|'.join(sorted(prefixes))})s?[-_ #:/]{{0,3}}[0-9]")
    code = [path for path in likely if (language := language_of(path)) and language.name not in _PROSE]
    return {path: _on_disk(snapshot, path, signature(checkout.root / path)) for path in code}


def of_node(node: Node, found: list[Citation]) -> list[Citation]:
    return [one for one in found if one.node and one.node.change_id == node.change_id]


@cached
def _on_disk(snapshot: Snapshot, path: str, _signature: Signature) -> list[Citation]:
    """Kept, since telling comments from code takes a parse, and a file that cites one decision often cites more."""
    return _cited_in(Source(path, sources.read(snapshot.project, path)), snapshot)
