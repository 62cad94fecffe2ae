"""What ties a file to decisions apart from its own text: its commits, and what the files around it cite."""

import math
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path

from sidecar.checks.languages import ENTRY_FILES, is_code
from sidecar.disk.files import Signature, signature
from sidecar.model.records import Value
from sidecar.relevance import anchor_index, citations, commit_history, sources
from sidecar.search import spellings
from sidecar.search.outline import Outline
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

MOST_NEIGHBOURS = 30
# What each kind of tie is worth, beside a cosine of 1.
_MESSAGE, _WORK, _TOGETHER, _SIBLING, _IMPORTED = 0.24, 0.24, 0.07, 0.17, 0.1


class Tie(Value, frozen=True):
    key: str
    weight: float
    signal: str
    reason: str


class _Vote(Value, frozen=True):
    keys: set[str]
    weight: float
    reason: str


def ties(snapshot: Snapshot, outline: Outline) -> list[Tie]:
    project = snapshot.project
    if not project.root or not project.checkout:
        return []
    known, path = commit_history.of(project).read(), outline.path
    places = set(known.touched.get(path, ()))
    names = citations.resolver(snapshot)

    def cited(found: Iterable[str]) -> set[str]:
        return {node.change_id for spelling in found for node in names.nodes(spelling)}

    def by_commit(keys: dict[int, set[str]], verb: str) -> Iterator[_Vote]:
        for place in sorted(keys, reverse=True):
            commit = known.commits[place]
            yield _Vote(
                keys[place], 3 / math.log2(2 + commit.size), f"commit {commit.id[:7]} changed this file and {verb}"
            )

    def by_file(paths: list[str], relation: str) -> Iterator[_Vote]:
        for other in paths:
            found = _spellings_in(project, other, signature(os.path.join(project.root or "", other)))
            yield _Vote(cited(found), 1, f"cited in {other.rpartition('/')[2]}, {relation}")

    together: dict[int, set[str]] = {}
    for key, node in snapshot.filed.items() if places else ():
        for place in places.intersection(known.touched.get(node.path, ())):
            together.setdefault(place, set()).add(key)
    work: dict[int, set[str]] = {}
    by_prefix = {known.commits[place].id[:7]: place for place in places}
    for key, commits in anchor_index.read(snapshot).commits.items() if places else ():
        for commit in commits:
            if commit[:7] in by_prefix:
                work.setdefault(by_prefix[commit[:7]], set()).add(key)
    in_messages = {place: cited(known.commits[place].cites) for place in places}
    folders = _Folders(project.root)
    return [
        *_counted(by_commit(in_messages, "cites it"), _MESSAGE, "commit"),
        *_counted(by_commit(work, "carried it out"), _WORK, "commit"),
        *_counted(by_commit(together, "the decision"), _TOGETHER, "commit"),
        *_counted(by_file(folders.beside(path), "in this folder"), _SIBLING, "neighbour"),
        *_counted(by_file(folders.imported(outline), "which this file imports"), _IMPORTED, "neighbour"),
    ]


def _counted(votes: Iterable[_Vote], worth: float, signal: str) -> list[Tie]:
    """Each vote is split among its decisions, and each decision gets its share of them all."""
    totals: dict[str, float] = {}
    reasons: dict[str, str] = {}
    for vote in votes:
        for key in vote.keys:
            totals[key] = totals.get(key, 0.0) + vote.weight / len(vote.keys)
            reasons.setdefault(key, vote.reason)
    whole = 1 + sum(totals.values())
    return [Tie(key, worth * math.sqrt(total / whole), signal, reasons[key]) for key, total in totals.items()]


@lru_cache(maxsize=2048)
def _spellings_in(project: Project, path: str, _signature: Signature) -> tuple[str, ...]:
    return spellings.distinct(sources.opening(project, path))


class _Folders:
    """Finds a file's neighbours in the working tree, so that what they cite is never out of date."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._listing = cache(self._list)

    def _list(self, folder: str) -> dict[str, list[str]]:
        """Names, by what they are without their extension."""
        found: dict[str, list[str]] = {}
        try:
            for name in [] if folder.startswith("..") else sorted(os.listdir(self._root / folder)):
                found.setdefault(posixpath.splitext(name)[0], []).append(name)
        except (OSError, ValueError):
            return {}
        return found

    def _code(self, folder: str, names: Iterable[str]) -> list[str]:
        return [posixpath.join(folder, name) for name in names if is_code(name)]

    def beside(self, path: str) -> list[str]:
        """In a large folder, those with the most similar names."""
        folder = posixpath.dirname(path)
        others = self._code(folder, (name for names in self._listing(folder).values() for name in names))
        others.sort(key=lambda other: -sum(1 for _ in takewhile(bool, map(str.__eq__, other, path))))
        return [other for other in others if other != path][:MOST_NEIGHBOURS]

    def imported(self, outline: Outline) -> list[str]:
        folder = posixpath.dirname(outline.path)
        modules = list(dict.fromkeys(one.module for one in outline.imports))[: 4 * MOST_NEIGHBOURS]
        found = dict.fromkeys(file for module in modules for file in self._resolved(folder, module))
        return [file for file in found if file != outline.path][:MOST_NEIGHBOURS]

    def _resolved(self, folder: str, module: str) -> list[str]:
        """A guess that serves most languages: the import as a path from the nearest folder where it leads to a file."""
        if module.startswith(("./", "../")):
            above, name = posixpath.split(posixpath.normpath(posixpath.join(folder, module)))
            return self._descend(above, [re.sub(r"\.[cm]?[jt]sx?$", "", name)])
        parts = [part for part in re.split(r"/" if "/" in module else r"\.|::", module) if part not in ("", "@", "~")]
        parts = [part for part in parts if part not in ("crate", "super", "self")]
        while not (found := self._descend(folder, parts)) and folder:
            folder = posixpath.dirname(folder)
        return found

    def _descend(self, folder: str, parts: list[str]) -> list[str]:
        """The last parts may name a symbol, so the deepest file on the way will do."""
        found: list[str] = []
        for part in parts:
            if not (names := self._listing(folder).get(part)):
                break
            inner = posixpath.join(folder, part)
            entries = [name for stem in ENTRY_FILES for name in self._listing(inner).get(stem, ())]
            found = self._code(folder, names) or self._code(inner, entries)
            folder = inner
        return found
