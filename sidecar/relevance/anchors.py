"""Anchors: the globs, paths and `path::Symbol`s that tie a decision to code."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from posixpath import commonpath

from sidecar.checks import globs, reading
from sidecar.model.records import Node, Value
from sidecar.model.results import Finding
from sidecar.relevance import anchor_index, pins, sources
from sidecar.relevance.anchor_index import Anchor
from sidecar.relevance.renames import follow, is_gone, rooted
from sidecar.repo import history
from sidecar.repo.checkout import Checkout
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

SYMBOL_IS_GONE = ", a symbol that is gone"
_MOST_SEARCHED = 200


class Hit(Value, frozen=True):
    """A decision of any status, with those of its anchors that match a path."""

    node: Node
    anchors: tuple[Anchor, ...]


class Dead(Value, frozen=True):
    node: Node
    anchor: str
    message: str


def hits(snapshot: Snapshot, path: str) -> list[Hit]:
    project = snapshot.project
    index = anchor_index.read(snapshot)
    if project.checkout or not project.root:
        keys = [key for key in index.near(path) if _matching(index.anchors[key], path)]
    else:  # outside git, each decision sees the path from its own folder
        keys = index.near((project.root / path).as_posix())
    found = []
    for key, node in snapshot.by_keys(keys).items():
        seen = project.seen_by(node, path)
        matching = _matching(index.anchors[key], seen) if seen else ()
        if seen and matching and pins.is_dismissed(project, node, seen):
            matching = tuple(anchor for anchor in matching if anchor.origin != "graph")
        if matching:
            found.append(Hit(node, matching))
    return found


def _matching(anchors: tuple[Anchor, ...], path: str) -> tuple[Anchor, ...]:
    found = [a for a in anchors if not a.pattern.startswith("!") and globs.matches((a.pattern,), path)]
    if found and any(anchor.pattern.startswith("!") for anchor in anchors):
        together = tuple(anchor.pattern for anchor in anchors if anchor.origin == "files")
        return tuple(anchor for anchor in found if anchor.origin == "pinned" or globs.matches(together, path))
    return tuple(found)


def anchored(snapshot: Snapshot, path: str) -> list[Node]:
    """The decisions in force that are anchored to a path. A superseded one gives way to its successors."""
    found = [hit.node for hit in hits(snapshot, path)]
    return list({node.change_id: node for old in found for node in snapshot.in_place_of(old) if node.in_force}.values())


def symbol_lines(path: str, text: str, symbol: str) -> tuple[int, int] | None:
    from sidecar.relevance.symbol_places import lines_of  # the hook starts without a parser

    return lines_of(path, text, symbol)


def places(project: Project, pattern: str, limit: int) -> list[tuple[str, int]]:
    """The files that an anchor names today, each with the line of its symbol or else 0."""
    spellings, symbol = follow(project, (pattern.removeprefix("!"),)), pattern.partition("::")[2]
    listed = project.checkout.files() if project.checkout else reading.walk(project.root, ".") if project.root else ()
    paths = (path for path in listed if globs.matches(spellings, path) and sources.exists(project, path))
    found = [
        (path, lines[0] if symbol and (lines := symbol_lines(path, sources.read(project, path), symbol)) else 0)
        for path in islice(paths, limit)
    ]
    return [place for place in found if place[1]] or found


def new_homes(project: Project, pattern: str, path: str) -> list[str]:
    """Anchors for the other files that define the symbol which has gone from one."""
    from sidecar.relevance.symbol_places import defining

    symbol = pattern.partition("::")[2]
    names = re.findall(r"\w+", symbol)
    likely = history.files_matching(project.checkout, names[-1]) if project.checkout and names else []
    alike = sorted(set(likely) - {path}, key=lambda other: (-len(commonpath([other, path])), other))
    return [f"{rooted(home)}::{symbol}" for home in defining(project, symbol, alike[:_MOST_SEARCHED])]


def dead(snapshot: Snapshot) -> list[Dead]:
    """The anchors of this project's decisions in force that match no file or symbol."""
    if not snapshot.project.checkout:
        return []
    index = anchor_index.read(snapshot)
    nodes = [node for node in snapshot.by_keys(index.anchors).values() if node.in_force and not node.is_global]
    files = _files_by_name(snapshot.project.checkout) if nodes else {}
    return [found for node in nodes for found in _dead_of(snapshot.project, node, (*node.files, *node.pinned), files)]


def unmatched(project: Project, node: Node) -> list[str]:
    """A sentence for each of a record's `files` that names nothing. It runs on every write, so a path costs a stat."""
    if not project.checkout or node.is_global:
        return []
    patterns = [pattern for pattern in node.files if not pattern.startswith("!")]
    gone = [pattern for pattern in patterns if is_gone(project, pattern)]
    unsure = [pattern for pattern in patterns if pattern not in gone and _takes_a_search(project, pattern)]
    searched = _dead_of(project, node, unsure, _files_by_name(project.checkout)) if unsure else ()
    return [*(_unmatched(node, pattern) for pattern in gone), *(found.message for found in searched)]


def _takes_a_search(project: Project, pattern: str) -> bool:
    """A symbol does, and so does a bare name that isn't at the root: it may be in any folder."""
    is_bare_name = anchor_index.name_in(pattern) == pattern.casefold()
    return "::" in pattern or (is_bare_name and not sources.exists(project, pattern))


def _files_by_name(checkout: Checkout) -> dict[str, list[str]]:
    """Each path under every name that `anchor_index.name_in` could give for it."""
    files: dict[str, list[str]] = {}
    for path in checkout.files():
        for name in {"", *path.casefold().split("/")}:
            files.setdefault(name, []).append(path)
    return files


def _dead_of(project: Project, node: Node, patterns: Iterable[str], files: dict[str, list[str]]) -> Iterator[Dead]:
    for pattern in patterns:
        if pattern.startswith("!"):
            continue
        symbol = pattern.partition("::")[2]
        paths = (
            path
            for spelling in follow(project, (pattern,))
            for path in files.get(anchor_index.name_in(spelling), ())
            if globs.matches((spelling,), path) and sources.exists(project, path)
        )
        if not (first := next(paths, None)):
            yield Dead(node, pattern, _unmatched(node, pattern))
        elif symbol and not any(_holds(project, path, symbol) for path in chain([first], paths)):
            yield Dead(node, pattern, _vanished(node, pattern))


def _holds(project: Project, path: str, symbol: str) -> bool:
    return symbol_lines(path, sources.read(project, path), symbol) is not None


def _unmatched(node: Node, pattern: str) -> str:
    return f"{node.id} is anchored to {pattern}, which matches no file."


def _vanished(node: Node, pattern: str) -> str:
    path, _, symbol = pattern.partition("::")
    return f"{node.id} is anchored to {symbol}, which is not in {path}."


def lost(snapshot: Snapshot, path: str, text: str) -> list[Dead]:
    """The anchors, as they are written, to symbols that this file no longer holds."""
    return [
        Dead(hit.node, anchor.moved_from or anchor.pattern, _vanished(hit.node, anchor.pattern))
        for hit in hits(snapshot, path)
        for anchor in hit.anchors
        if hit.node.in_force and anchor.origin != "graph" and is_one_file(anchor.pattern, path)
        if (symbol := anchor.pattern.partition("::")[2]) and not symbol_lines(path, text, symbol)
    ]


def problems(snapshot: Snapshot, path: str, text: str) -> list[Finding]:
    """What is wrong with the anchors that name this file, or that are written in it."""
    found = []
    for one in lost(snapshot, path, text):  # at what is left of the symbol, such as its import
        name = re.sub(r".*\W(?=\w)|\W+$", "", one.anchor)
        found.append(_finding(one.node, path, text, re.search(rf"\b{re.escape(name)}\b", text), one.message))
    for node in (node for node in snapshot.filed.values() if node.path == path and node.in_force):
        for pattern in (*node.files, *node.pinned):
            if not pattern.startswith("!") and is_gone(snapshot.project, pattern):
                found.append(_finding(node, path, text, re.search(re.escape(pattern), text), _unmatched(node, pattern)))
    return found


def is_one_file(pattern: str, path: str) -> bool:
    """Whether a pattern that matches a path names that very file."""
    return f"/{path}".endswith("/" + pattern.partition("::")[0].lstrip("/"))


def _finding(node: Node, path: str, text: str, at: re.Match[str] | None, message: str) -> Finding:
    before, width = (text[: at.start()], len(at[0])) if at else ("", 0)
    line, column = before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1
    return Finding(node.id, path, line, column, line, column + width, "info", message, kind="dead-anchor")
