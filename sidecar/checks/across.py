"""The `companion` and `cochange` kinds, which tie one file to another and so judge a whole change."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache

from sidecar.checks import captures, globs
from sidecar.checks.frozen import first_change
from sidecar.checks.hits import Hit
from sidecar.checks.kinds import Kind
from sidecar.checks.reading import Tree
from sidecar.checks.regexes import compiled
from sidecar.checks.rule import Rule, Violation
from sidecar.checks.rulebook import Rulebook, placed
from sidecar.checks.source import Source
from sidecar.checks.waivers import new_waivers, waivers_in
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check


class _Across(Kind):
    def fields(self, check: Check) -> str:
        return "match contains" + " unless" * (check.kind == "cochange")

    def validated(self, check: Check, files: tuple[str, ...]) -> Check:
        if not files:
            raise InvalidError(f"A {check.kind} check needs `files`, such as `src/$$$DIR/$NAME.ts`.")
        if check.match.startswith(("/", "~/")) or ".." in check.match.split("/") or "\\" in check.match:
            raise InvalidError("`match` is a path from the repository's root, such as `tests/$$$DIR/$NAME.test.ts`.")
        if odd := re.search(r"\$\{\w+}|\{\w+}|\$(?:\$\$)?(?:name|dir|\d)\b|(?<!\$)\$\$[A-Z]+", check.match):
            raise InvalidError(f"`{odd[0]}` captures nothing. Write $NAME within a name, and $$$DIR for any folders.")
        used = captures.names_in(check.match) | captures.names_in(check.contains.replace(r"\$", ""))
        for glob in (glob for glob in files if not glob.startswith("!")):
            if unbound := used - captures.names_in(glob):
                raise InvalidError(f"${min(unbound)} is used, but `{glob[:200]}` in `files` doesn't capture it.")
        if not check.contains and {check.match} == set(files):
            raise InvalidError(f"With `match` the same as `files`, the {check.kind} check could never fire.")
        compiled(captures.filled(check.contains, dict.fromkeys(used, "name")))
        return check

    def complaint(self, check: Check) -> str:
        return ""  # each hit has a detail


KIND = _Across()


def _wanted(rule: Rule, path: str) -> tuple[str, str] | None:
    """The other file and what it must contain. Where neither glob names a folder, the other file is beside this."""
    if (values := captures.captured(rule.files, rule.seen(path))) is None:
        return None
    other = captures.filled(rule.check.match.strip(), values).removeprefix("./")
    if captures.names_in(rule.check.match) and "/" not in rule.check.match + "".join(rule.files):
        other = posixpath.join(posixpath.dirname(path), other)
    return other, captures.filled(rule.check.contains, values, captures.escaped)


def _holds(expression: str, text: str) -> bool:
    with suppress(InvalidError):  # reported once, against its decision
        return bool(compiled(expression).search(text))
    return True


def _source(tree: Tree, path: str) -> Source:
    return Source(path, tree.text(path) or "")


class _Paths:
    """Paths, arranged so that a glob is tried on few of them."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._sorted = sorted(paths)
        self._by_name = defaultdict(list)
        for path in self._sorted:
            self._by_name[path.rpartition("/")[2]].append(path)
        self.matching = cache(self._matching)

    def _matching(self, glob: str) -> list[str]:
        found = []
        for one in globs.expanded(glob):
            start = re.split(r"[*?[]", one.lstrip("/"))[0] if "/" in one.rstrip("/") else ""
            near = self._by_name.get(one.rpartition("/")[2])
            first, last = (bisect_left(self._sorted, edge) for edge in (start, start + "\U0010ffff"))
            near = near if near and len(near) < last - first else self._sorted[first:last]
            found += [path for path in near if globs.matches((one,), path)]
        return found


def _existing(tree: Tree, wanted: str) -> list[str]:
    if "*" in wanted:
        return tree.kept("paths by glob", lambda: _Paths(tree.paths())).matching("/" + wanted)
    return [one for one in globs.expanded(wanted) if tree.is_file(one) or tree.is_folder(one.rstrip("/"))]


def companions(rule: Rule, tree: Tree, path: str) -> list[str]:
    """The files that stand as a path's companion, whatever they contain."""
    return _existing(tree, want[0]) if (want := _wanted(rule, path)) else []


def _lacking(book: Rulebook, tree: Tree, paths: Iterable[str]) -> Iterator[tuple[str, Rule, str]]:
    """Each file with a rule that it breaks, and how. A file that is another's companion needs none of its own."""
    needs = [
        (path, rule, want)
        for path in paths
        for rule in book.covering(path, "companion")
        if (want := _wanted(rule, path))
    ]
    needs = [(path, rule, want) for path, rule, want in needs if tree.is_file(path)]
    serving = {(id(rule), other) for path, rule, want in needs for other in _existing(tree, want[0]) if other != path}
    text_of = cache(lambda path: _source(tree, path).text)
    for path, rule, (wanted, contains) in needs:
        if (id(rule), path) in serving:
            continue
        if not (others := _existing(tree, wanted)):
            yield path, rule, f"This file needs {wanted}, which is missing."
        elif contains and not any(_holds(contains, text_of(other)) for other in others):
            yield path, rule, f"This file needs a match for `{contains[:120]}` in {wanted}."


def missing_companions(book: Rulebook, tree: Tree, paths: Iterable[str] | None = None) -> list[Violation]:
    """What `companion` says of the files of a tree, with waivers and the baseline applied."""
    if not any(rule.check.kind == "companion" for rule in book.rules):
        return []
    by_path = defaultdict(list)
    for path, rule, detail in _lacking(book, tree, tree.paths() if paths is None else paths):
        by_path[path].append((rule, detail))

    def fired(source: Source) -> list[Violation]:
        hits = [(rule, Hit(rule.check, *source.line_at(0), detail=how)) for rule, how in by_path.get(source.path, ())]
        return placed(source, hits, waivers_in(source))

    sources = (_source(tree, path) for path in by_path)
    return [one for source in sources for one in book.aged(fired(source), source, tree, fired)]


def across_change(book: Rulebook, before: Tree, after: Tree, changed: Collection[tuple[str, str]]) -> list[Violation]:
    """What a change brings in. `changed` holds each file's old and new path, one of which may be empty."""
    found = missing_companions(book, after) if changed else []
    if found:
        renamed = {old: new for old, new in changed if old and new}
        old = {
            (id(one.rule), renamed.get(one.path, one.path))
            for one in missing_companions(book, before)
            if not one.excuse
        }
        found = [one for one in found if (id(one.rule), one.path) not in old]
    return found + lone_changes(book, before, after, changed)


def lone_changes(book: Rulebook, before: Tree, after: Tree, changed: Collection[tuple[str, str]]) -> list[Violation]:
    """What `cochange` says of a change."""
    old_names = {new or old: old for old, new in changed}
    touched = _Paths(old_names)

    @cache
    def changed_lines(path: str) -> str:
        old, new = Counter(_source(before, old_names[path]).lines), Counter(_source(after, path).lines)
        return "\n".join((old - new) + (new - old))

    found = []
    for path, old_name in old_names.items():
        left = (rule for rule in book.covering(old_name or path, "cochange") if not rule.covers(path))
        for rule in (*book.covering(path, "cochange"), *left):  # to move a file away is a change, as to delete it is
            if not (want := _wanted(rule, path if rule.covers(path) else old_name)):
                continue
            if rule.check.unless or globs.symbols_for(rule.globs, path):
                old, new = _source(before, old_name), _source(after, path)
                if old.text != new.text and not first_change(rule, old, new):
                    continue
            wanted, contains = want
            if not any(not contains or _holds(contains, changed_lines(other)) for other in touched.matching(wanted)):
                lines = f", in a line that matches `{contains[:120]}`" if contains else ""
                source, detail = _source(after, path), f"A change to this file needs a change to {wanted}{lines}."
                hit = Hit(rule.check, *source.line_at(0), detail=detail)
                found += placed(source, [(rule, hit)], new_waivers(_source(before, old_name), source))
    return found
