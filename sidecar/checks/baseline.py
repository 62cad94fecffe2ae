"""Violations that were there before their rule. They stop failing, even once moved or reformatted.

Each run of `decide baseline` writes a new file, named by its content, and pruning only deletes lines that have a
numbered line between them. So git merges what two branches did without a conflict.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import takewhile
from operator import eq

import msgspec
from msgspec.structs import replace

from sidecar.checks.languages import ENTRY_FILES
from sidecar.checks.patterns import QUOTED
from sidecar.checks.reading import Tree
from sidecar.checks.rule import BASELINE_FOLDER, BOUNDARY_KINDS, IMPORT_KINDS, WHOLE_FILE, Entry, Violation
from sidecar.checks.source import Source
from sidecar.model import handles
from sidecar.model.results import Problem
from sidecar.model.wording import storable

NEVER_OLD = ("frozen", "cochange")
"""These fire on a change, so there is nothing standing to record."""
_HEADING = "# Old violations, recorded by `decide baseline`. The numbered lines let branches merge; leave them.\n"
_ENTRIES_PER_FILE = 2000
_REACH = 400
_NEIGHBOURHOOD = 30
_GIST = 200
_HEAD = 2000
_LAYOUT = str.maketrans("", "", ",;'\"`()\\")
_COMMENT_LINE = r"(?m)^[ \t]*+(?:#|//|/?\*|--).*+"
_DECODER = msgspec.json.Decoder(Entry)
_LIKENESSES: tuple[Callable[[Entry], Hashable], ...] = (
    lambda entry: (entry.before, entry.after),
    lambda entry: entry.before or None,
    lambda entry: entry.after or None,
)


class Baseline:
    def __init__(self, files: Mapping[str, str] = {}) -> None:
        """`files` holds the text of each baseline file, by path."""
        self.files = files
        self.problems: list[Problem] = []
        self.entries = list({one.key: one for path in sorted(files) for one in self._read(path)}.values())
        self._alike: dict[tuple[str, str, str], dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
        self._traces: dict[Hashable, set[str]] = defaultdict(set)
        self._imports: dict[Hashable, list[Entry]] = defaultdict(list)
        for one in self.entries:
            self._alike[_what(one)][one.path].append(one)
            if one.kind in BOUNDARY_KINDS:
                self._imports[_import_of(one)].append(one)
            for key in _traces(one):
                self._traces[key].add(one.path)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Baseline, (self.files,)

    @classmethod
    def of(cls, tree: Tree) -> "Baseline":
        def read() -> Baseline:
            paths = [
                f"{BASELINE_FOLDER}/{name}"
                for name, is_folder in tree.entries(BASELINE_FOLDER).items()
                if not is_folder
            ]
            return _parsed(tuple((path, tree.text(path) or "") for path in paths if path.endswith(".txt")))

        return tree.kept("baseline", read)

    def _read(self, path: str) -> Iterator[Entry]:
        for number, line in enumerate(self.files[path].split("\n"), 1):
            if entry := _entry(line):
                yield entry
            elif line.strip() and not line.startswith("#"):
                message = "This line is not a baseline entry. Delete it, then run `decide baseline` if need be."
                self.problems.append(Problem(path, message, number))

    def applied(
        self, found: Sequence[Violation], standing: Callable[[str], list[Entry] | None], tree: Tree
    ) -> list[Violation]:
        """One file's violations, with those that are old excused.

        `standing` gives the violations of another file, or None if it is gone. An entry follows its code to this
        file only if that one no longer needs it.
        """
        recorded = {n: self._as_recorded(one.entry, tree) for n, one in enumerate(found) if one.entry}
        fresh = {n: entry for n, entry in recorded.items() if _what(entry) in self._alike}
        if not fresh:
            return list(found)
        claimed = _paired(tree, fresh, self._filed(found[0].path, fresh.values()), by_count=True)
        path, name = found[0].path, found[0].path.rpartition("/")[2]
        keys = (key for n in fresh.keys() - claimed.keys() for key in _traces(fresh[n]))
        origins = {origin for key in keys for origin in self._traces.get(key, ())} - {path}
        for origin in sorted(origins, key=lambda origin: (distance(origin, path), origin)):
            if not (left := {n: entry for n, entry in fresh.items() if n not in claimed}):
                break
            theirs, there = self._filed(origin, left.values()), standing(origin)
            staying = {n: self._as_recorded(one, tree) for n, one in enumerate(there or ())}
            needed = set(_paired(tree, staying, theirs, by_count=True).values())
            spare = [one for one in theirs if one not in needed and (there is None or _can_leave(one))]
            moved = _paired(tree, left, spare, by_count=False)
            claimed |= moved
            if there is None and (moved or f"/{origin}".endswith(f"/{name}")):  # renamed, so judged as if it had stayed
                rest = {n: entry for n, entry in left.items() if n not in moved}
                claimed |= _paired(tree, rest, sorted(set(spare) - set(moved.values()), key=_order), by_count=True)
        return [replace(v, excuse="baselined", entry=claimed[n]) if n in claimed else v for n, v in enumerate(found)]

    def _as_recorded(self, entry: Entry, tree: Tree) -> Entry:
        """An imported `db.js` may since have become `db.ts` or `db/index.ts`, with no change to the import."""
        old = self._imports.get(_import_of(entry), []) if entry.kind in BOUNDARY_KINDS else []
        gone = [one for one in old if not tree.is_file(one.target)]
        is_recorded = any(one.target == entry.target for one in old)
        return replace(entry, code=gone[0].code, target=gone[0].target) if gone and not is_recorded else entry

    def _filed(self, path: str, like: Iterable[Entry]) -> list[Entry]:
        return [one for what in dict.fromkeys(map(_what, like)) for one in self._alike[what].get(path, ())]

    def additions(self, violations: Iterable[Violation]) -> dict[str, str]:
        """New files, by path, that record some violations."""
        taken = {one.key for one in self.entries}
        last: dict[Hashable, int] = {}
        entries = []
        for entry in (one.entry for one in sorted(violations, key=lambda one: (one.path, one.start)) if one.entry):
            numbered = replace(entry, nth=last.get(entry.key, -1) + 1)
            while numbered.key in taken:
                numbered = replace(entry, nth=numbered.nth + 1)
            last[entry.key] = numbered.nth
            entries.append(numbered)
        lines = [msgspec.json.encode(one).decode() for one in sorted(entries, key=_order)]
        texts = (
            _HEADING + "".join(f"#{n}\n{line}\n" for n, line in enumerate(lines[at : at + _ENTRIES_PER_FILE], 1))
            for at in range(0, len(lines), _ENTRIES_PER_FILE)
        )
        return {f"{BASELINE_FOLDER}/{_digest(text)}.txt": text for text in texts}

    def without(self, entries: Iterable[Entry]) -> dict[str, str]:
        """The new text of each file that holds any of some entries."""
        gone = {one.key for one in entries}
        texts = {
            path: "\n".join(line for line in text.split("\n") if not ((one := _entry(line)) and one.key in gone))
            for path, text in self.files.items()
        }
        return {path: text for path, text in texts.items() if text != self.files[path]}


@lru_cache(maxsize=2)
def _parsed(files: tuple[tuple[str, str], ...]) -> Baseline:
    return Baseline(dict(files))


def distance(old: str, new: str) -> tuple[int, int]:
    """Least for the likeliest rename: the paths that end alike for longest, and then those that start alike."""
    one, other = old.split("/"), new.split("/")
    ends, starts = map(eq, reversed(one), reversed(other)), map(eq, one, other)
    return -sum(takewhile(bool, ends)), -sum(takewhile(bool, starts))


def bare(text: str) -> str:
    """Less what a formatter adds and removes."""
    return "".join(text.translate(_LAYOUT).split())


def entry_for(violation: Violation, source: Source) -> Entry | None:
    """How a violation is known after its code is moved or reformatted."""
    node, check = violation.rule.node, violation.rule.check
    if check.kind in NEVER_OLD:
        return None
    start, end = source.offset(violation.start), source.offset(violation.end)
    target = ""
    if check.kind in WHOLE_FILE:  # its file is known by how it starts and ends, past the licence that all files have
        body = bare(re.sub(_COMMENT_LINE, "", source.text))
        if check.kind == "companion":  # the folder that holds the companions may be renamed
            target = re.split(r"[*?{$[]", check.match)[0].rpartition("/")[0]
        code, before, after = check.match.removeprefix(target) + check.contains, body[-_REACH:], body[:_REACH]
        target = target.lstrip("/")
    else:
        match, gist = check.match, violation.gist
        if check.kind in BOUNDARY_KINDS:  # its globs may be respelt, and a Go package may gain or lose any file
            match, gist = "", gist.rpartition("/")[0] if source.ecosystem == "go" else gist
            target = storable(gist)
        if check.kind in IMPORT_KINDS:  # what it leads to may be moved too
            gist = gist.rpartition("/")[2]
        elif check.kind == "pattern":
            gist = _head(source, start, end) or gist
        code = f"{match}\0{bare(gist)[:_GIST]}"
        before = bare(source.text[max(start - _REACH, 0) : start])[-_NEIGHBOURHOOD:]
        after = bare(source.text[end : end + _REACH])[:_NEIGHBOURHOOD]
    path = storable(violation.path)
    before, after = (text and _digest(text) for text in (before, after))
    return Entry(handles.short(node), path, check.kind, _digest(code), before, after, target=target)


def _head(source: Source, start: int, end: int) -> str:
    """Code with a body, such as a function or a docstring, is known by what precedes it, so the body may be edited."""
    is_python = bool(source.language and source.language.name == "python")
    opening = r"""\"{3}|'{3}|""" + (r":[ \t]*+(?=\n|#)" if is_python else r"/\*\*|(?<=[\w)>\]])\s*+\{")
    marks = re.finditer(rf"({opening})|{QUOTED}", source.text[start : min(end, start + _HEAD)])
    return next((source.text[start : start + mark.end()] for mark in marks if mark[1]), "")


def _entry(line: str) -> Entry | None:
    try:
        return _DECODER.decode(line) if line.lstrip().startswith("{") else None
    except (msgspec.DecodeError, RecursionError):
        return None


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=5).hexdigest()


def _what(entry: Entry) -> tuple[str, str, str]:
    return entry.id, entry.kind, entry.code


def _import_of(entry: Entry) -> Hashable:
    stem = posixpath.splitext(entry.target)[0]
    folder, _, name = stem.rpartition("/")
    return entry.id, entry.kind, entry.path, folder if name in ENTRY_FILES else stem


def _order(entry: Entry) -> tuple[str, str, str, str, int]:
    return entry.key


def _can_leave(entry: Entry) -> bool:
    """Whether it may follow its code out of a file that stays. What a whole file was excused stays with that file."""
    return entry.kind not in WHOLE_FILE and bool(entry.before or entry.after)


def _traces(entry: Entry) -> list[Hashable]:
    """What may lead from a violation to an entry of another file: the code beside it, or the file's name."""
    keys = (entry.before, entry.after, not (entry.before or entry.after), entry.path.rpartition("/")[2])
    return [(n, _what(entry), key) for n, key in enumerate(keys) if key]


def _paired(tree: Tree, fresh: Mapping[int, Entry], old: Sequence[Entry], *, by_count: bool) -> dict[int, Entry]:
    """Old entries for fresh ones, surest first. `by_count` pairs those with the same code whatever surrounds it."""
    pairs: dict[int, Entry] = {}
    extant = {one.target for one in old if one.target and (tree.is_file(one.target) or tree.is_folder(one.target))}
    for likeness in (*_LIKENESSES, _what) if by_count else _LIKENESSES:
        taken, waiting = set(pairs.values()), defaultdict(list)
        for one in reversed(old):
            if one not in taken and (key := likeness(one)):
                waiting[_what(one), key, one.target if one.target in extant else ""].append(one)
        for n, entry in fresh.items():
            for target in (entry.target, ""):
                if n not in pairs and (alike := waiting.get((_what(entry), likeness(entry), target))):
                    pairs[n] = alike.pop()
    return pairs
