"""The waivers in a project's files, and which of them excuse nothing."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from sidecar.checks.languages import is_notebook, language_of, may_hide_language
from sidecar.checks.manifests import manifest_of
from sidecar.checks.reading import Tree, is_binary, is_too_large
from sidecar.checks.rule import BOUNDARY_KINDS, OWN_FOLDER, WHOLE_FILE
from sidecar.checks.source import Source, source_of
from sidecar.checks.waivers import MARKER, Waiver, WaiverIndex, is_marked, waivers_in
from sidecar.model import handles
from sidecar.model.records import Value
from sidecar.model.results import Finding
from sidecar.model.wording import storable
from sidecar.relevance.rules import Rules

KIND = "stale-waiver"
_OPENER = r"[ \t]*(?:\{?/\*+|<!--|#+|//+|--|;+|%+)[ \t]*$"
_CLOSER = r"[ \t]*(?:\*/\}?|-->)"
_WORDS = rf"(?i){MARKER}(?:(?!{MARKER}|[ \t]*(?:\*/|-->|\?>)|[ \t]+(?:#|//) ).)*"


class Placed(Value, frozen=True):
    id: str
    path: str
    line: int
    reason: str
    stale: bool
    """It excuses nothing."""
    column: int = 1
    author: str = ""
    date: str = ""
    """When its line was last committed. Empty if it hasn't been."""


def marked_files(
    tree: Tree, under: Sequence[str] = (), *, stale: bool = False, unmarked: Container[str] = ()
) -> list[str]:
    """The files that may hold a waiver. `git grep` would load a file of any size to find them.

    One can be known to be `stale` only in a file of some language. Files known to be `unmarked` aren't read.
    """
    from sidecar.relevance.scans import is_under

    paths = (path for path in tree.paths() if path not in unmarked and (not under or is_under(path, under)))
    likely = (path for path in paths if not stale or language_of(path) or may_hide_language(path))
    return sorted(path for path in likely if is_marked(tree.text(path) or ""))


def in_text(rules: Rules, tree: Tree, path: str, text: str) -> list[Placed]:
    if not is_marked(text) or is_too_large(text) or is_binary(text):
        return []
    source, book = source_of(path, text), rules.book(path)
    if not (written := waivers_in(source)):
        return []
    fired = book.judged(source, tree)
    if book.covers(path, "companion"):
        from sidecar.checks.across import missing_companions

        fired += missing_companions(book, tree, [path])
    uses = [(one.rule.node, None if one.rule.check.kind in WHOLE_FILE else (one.start[0], one.end[0])) for one in fired]
    # Whether these need their waiver depends on the commit that a change is compared with.
    uses += [(rule.node, None) for kind in ("frozen", "cochange") for rule in book.covering(path, kind)]
    if tree.unchecked:  # so may these, for what they had to pass over
        uses += [
            (rule.node, None) for rule in book.covering(path) if rule.check.rule or rule.check.kind in BOUNDARY_KINDS
        ]
    excusing = {(one.waiver_line, one.rule.node.key) for one in fired}
    is_quoting = path.startswith(OWN_FOLDER) or path in book.decision_files

    def placed(waiver: Waiver) -> Iterator[Placed]:
        named, index = rules.snapshot.named(waiver.id), WaiverIndex([waiver])
        is_used = any((waiver.line, node.key) in excusing for node in named) or any(index.waiver(*use) for use in uses)
        if is_used or not (is_quoting or _is_prose(source, waiver)):
            is_stale = not is_used and _can_tell(rules, path, waiver)
            yield Placed(waiver.id, path, waiver.line, waiver.reason, is_stale, waiver.column)

    return [one for waiver in written for one in placed(waiver)]


def _is_prose(source: Source, waiver: Waiver) -> bool:
    """Words about waivers, such as a manual's, are no waiver. A real one opens its comment and names an id."""
    before = source.lines[waiver.line - 1][: waiver.column - 1]
    if not re.search(_OPENER, before[-200:]) or not re.search(r"\d", waiver.id):
        return True
    if not source.language or (source.language.name == "text" and not manifest_of(source.path)):
        return True
    return source.language.name == "markdown" and (
        "`" in before
        or "<!--" not in before
        or sum(line.lstrip().startswith("```") for line in source.lines[: waiver.line]) % 2 == 1
    )


def _can_tell(rules: Rules, path: str, waiver: Waiver) -> bool:
    """A waiver is kept while its decision is unreadable, undecided or someone's own."""
    snapshot = rules.snapshot
    if not (named := snapshot.named(waiver.id)):
        return not (snapshot.problems or waiver.id.lower().startswith(handles.GLOBAL_PREFIX))
    broken = (one.id for node in named for one in rules.problems(node.path))
    return not (
        is_notebook(path) or any(node.status == "proposed" for node in named) or {n.id for n in named} & {*broken}
    )


def stale(rules: Rules, tree: Tree, path: str, text: str) -> list[Finding]:
    """Each with the fix that removes it. A comment that names several decisions has none until all are stale."""
    found = []
    for _, group in groupby(in_text(rules, tree, path, text), lambda one: (one.line, one.column)):
        some = list(group)
        if names := [one.id for one in some if one.stale]:
            line, column = some[0].line, some[0].column
            is_known = any(rules.snapshot.named(name) for name in names)
            why = "nothing here breaks it" if is_known else "there is no such decision"
            message = f"The waiver of {', '.join(names)} is stale: {why}."
            place = _extent(source_of(path, text), line, column)
            one = Finding(names[0], storable(path), *place, "info", message, kind=KIND, waivable=False)
            found.append(replace(one, fix="") if len(names) == len(some) else one)
    return found


def _extent(source: Source, line: int, column: int) -> tuple[int, int, int, int]:
    """A waiver with its comment marks, and with its line if it has that to itself."""
    text, start = source.lines[line - 1], column - 1
    words, opener = re.compile(_WORDS).match(text, start), re.compile(_OPENER).search(text, max(start - 200, 0), start)
    assert words
    assert opener
    end, closer = words.end(), re.compile(_CLOSER).match(text, words.end())
    if "*" not in opener[0] and "<" not in opener[0]:
        start = opener.start() if not text[end:].strip() or re.match(r"[ \t]+(?:#|//) ", text[end:]) else start
    elif closer and ("{" in opener[0]) == ("}" in closer[0]):
        start, end = opener.start(), closer.end()
    if not (text[:start] + text[end:]).strip() and line < len(source.lines):
        return line, 1, line + 1, 1
    return line, start + 1, line, end + 1
