"""What each file of a change lost and gained: the evidence that code went from one to another.

Nothing is read until it is asked for, and no parsed file is kept.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from sidecar.checks import globs
from sidecar.checks.imports import imports_in
from sidecar.checks.languages import language_of
from sidecar.checks.resolve.dependencies import dependencies
from sidecar.checks.rule import IMPORT_KINDS, Rule, Violation, is_in
from sidecar.checks.source import Source, blanked, source_of
from sidecar.checks.statements import Import
from sidecar.checks.symbol_spans import governed
from sidecar.checks.syntax import Symbol, symbols_in
from sidecar.relevance.weakening.sides import Change, targets

_MOST_PAIRS = 40_000
_MOST_LINES_LEFT = 20
_NAME = re.compile(r"[^\W\d]\w*")
_KEYWORDS = {"import", "from", "as", "type", "use", "using", "static", "const", "let", "var", "require", "include"}


def lines_of(text: str | None) -> set[str]:
    return {line.strip() for line in (text or "").splitlines()} - {""}


def family_of(path: str) -> str:
    """The same for files between which code can move."""
    return (language.ecosystem or language.name) if (language := language_of(path)) else ""


def is_prose(source: Source) -> bool:
    """Whether it is Markdown or in no known language, so that code in it may only be quoted."""
    return not source.language or source.language.name == "markdown"


def _imports(source: Source) -> Sequence[Import]:
    return imports_in(source) if source.language and source.language.ecosystem else ()


def governed_lines(source: Source, rule: Rule) -> set[str]:
    return lines_of("\n".join(source.text[start:end] for start, end in governed(source, rule)))


class Edit:
    """One file. `refused` is a text that an agent wanted it to have, to stand in for the old one."""

    def __init__(self, change: Change, old: str, new: str, refused: str | None = None) -> None:
        self._change, self.old, self.new, self.refused = change, old, new, refused
        self.stem = posixpath.splitext(posixpath.basename(new or old))[0]

    @cached_property
    def _old_text(self) -> str:
        return self.refused or (self.old and self._change.before.tree.text(self.old)) or ""

    @property
    def was(self) -> Source:
        return source_of(self.old or self.new, self._old_text)

    @property
    def now(self) -> Source:
        return source_of(self.new or self.old, (self.new and self._change.after.tree.text(self.new)) or "")

    @cached_property
    def had(self) -> set[str]:
        return lines_of(self._old_text)

    @cached_property
    def has(self) -> set[str]:
        return lines_of(self.now.text)

    @cached_property
    def gained(self) -> set[str]:
        return self.has - self.had

    @cached_property
    def lost(self) -> set[str]:
        return self.had - self.has

    @property
    def is_vacated(self) -> bool:
        """Whether it is gone, or has lost nearly all of its lines, as one does that is left to point at its code."""
        if not self.new:
            return not self._change.after.tree.is_file(self.old)
        is_short = self.old == self.new and len(self.has) <= _MOST_LINES_LEFT
        return is_short and 4 * len(self.had & self.has) < len(self.had)

    @cached_property
    def _bare(self) -> str:
        source = self.now
        return blanked(source.code, ((one.start, one.end) for one in _imports(source)))

    @property
    def is_hollow(self) -> bool:
        """Whether it has nothing but comments and imports."""
        return not {*_NAME.findall(self._bare)} - _KEYWORDS

    @cached_property
    def code(self) -> dict[int, str]:
        """By number, the lines that say something: not comments, imports, brackets or a lone word."""
        source, bare = self.now, self._bare.split("\n")
        numbers = (number for number, line in enumerate(bare, 1) if len({*_NAME.findall(line)} - _KEYWORDS) > 1)
        return {number: source.lines[number - 1].strip() for number in numbers if number <= len(source.lines)}

    @cached_property
    def _symbols(self) -> tuple[set[str], list[Symbol]]:
        return {one.name for one in symbols_in(self.was)}, symbols_in(self.now)

    @cached_property
    def new_symbols(self) -> list[Symbol]:
        return [one for one in self._symbols[1] if one.name not in self._symbols[0]]

    @cached_property
    def lost_names(self) -> set[str]:
        return self._symbols[0] - {one.name for one in self._symbols[1]} - {"main"}

    @cached_property
    def imports(self) -> set[str]:
        """The project's own files."""
        return {file for _, file in dependencies(self.now, self._change.after.tree)}

    @cached_property
    def imported(self) -> set[str]:
        return {file for _, file in dependencies(self.was, self._change.before.tree)}

    @cached_property
    def imports_lost(self) -> set[str]:
        return self.imported - self.imports

    @cached_property
    def names_imported(self) -> set[str]:
        """The words of its new imports, less those that lead straight to a definition. They may mean any file."""
        lines = (self.now.lines[one.line - 1] for one in _imports(self.now))
        names = {name for line in lines if line.strip() in self.gained for name in _NAME.findall(line)} - _KEYWORDS
        files = filter(None, map(self._change.after.source, self.imports - self.imported))
        return names - {symbol.name for file in files for symbol in symbols_in(file)}

    def passes_on(self, violation: Violation, importer: "Edit") -> bool:
        """Whether it only hands an import on to another file, which then has it as if it were its own."""
        if violation.rule.check.kind not in IMPORT_KINDS:
            return False
        taken = (one for one, _ in dependencies(importer.now, self._change.after.tree, self.new.__eq__))
        members = {one.module.rpartition(".")[2] for one in taken if one.is_member} - {self.stem}
        return not self.code or not members.isdisjoint(self._names_in(violation))

    def is_mostly(self, origin: "Edit") -> bool:
        """Whether it has gained half of the lines that another file had."""
        if not (shared := origin.had & self.gained) or 2 * len(shared) < len(origin.had):
            return False
        return 2 * len(shared) >= len(self.gained) or self.holds_code(origin, shared)

    def holds_code(self, origin: "Edit", lines: set[str]) -> bool:
        """Whether some of another file's lines are code here. Imports, brackets and a quotation prove nothing."""
        is_quoted = is_prose(self.now) and not is_prose(origin.was)
        return not is_quoted and not lines.isdisjoint(self.code.values())

    def lines_from(self, origin: "Edit", rule: Rule) -> set[int]:
        """The lines of its code that left another file, or the symbols of a file that a rule is limited to."""
        if globs.symbols_for(rule.files, origin.old):
            arrived = governed_lines(origin.was, rule) - governed_lines(origin.now, rule)
        else:
            arrived = origin.lost & self.gained
        return {number for number, line in self.code.items() if line in arrived} if arrived else set()

    def needing(self, violation: Violation) -> set[int]:
        """The lines that a violation is there for: its own or, for an import, those that use what it names."""
        own = {*range(violation.start[0], violation.end[0] + 1)}
        if violation.rule.check.kind not in IMPORT_KINDS:
            return own
        names = self._names_in(violation)
        return own | {number for number, line in self.code.items() if not names.isdisjoint(_NAME.findall(line))}

    def _names_in(self, violation: Violation) -> set[str]:
        source = self.now
        return {*_NAME.findall(source.text[source.offset(violation.start) : source.offset(violation.end)])} - _KEYWORDS


class Edits:
    def __init__(self, change: Change) -> None:
        self._change = change
        self.all = [Edit(change, old, new) for old, new in change.paths]
        """In the order of the change's paths."""
        self._importers: dict[str, dict[str, list[Edit]]] = {}

    @cached_property
    def moves(self) -> dict[str, str]:
        """The new name of each file that a check names, unless it is empty.

        Git sees no move where the new file is untracked, was much edited, or was there before.
        """
        book = self._change.before.book
        others = {some for rule in book.rules for some in (targets(rule.check), rule.exclude) if some}
        named = [
            one for one in self.all if one.old and (book.covers(one.old) or any(is_in(g, one.old) for g in others))
        ]
        moves = {one.old: one.new for one in named if one.new not in ("", one.old) and one.has}
        gone = [one for one in named if one.is_vacated]
        written = [one for one in self.all if one.new and one.old in ("", one.new)]
        by_name = {one.stem: one for one in written if not one.old}
        candidates = written if len(gone) * len(written) <= _MOST_PAIRS else []
        for old in gone:
            likest = max(candidates, key=lambda one: (len(old.had & one.gained), one.stem == old.stem), default=None)
            if likest and likest.is_mostly(old):
                moves[old.old] = likest.new
            elif not old.new and (namesake := by_name.get(old.stem)) and namesake.holds_code(old, old.had):
                moves[old.old] = namesake.new
        return moves

    def is_short_of_a_check(self, path: str) -> bool:
        """Whether some check doesn't reach all of a file."""
        rules = self._change.before.book.rules
        return any(not rule.covers(path) or "::" in "".join((*rule.files, *rule.exclude)) for rule in rules)

    def importers(self, path: str) -> list[Edit]:
        """The changed files that import a file now, and didn't before."""
        if (family := family_of(path)) not in self._importers:
            self._importers[family] = defaultdict(list)
            for one in (one for one in self.all if one.new and family and family_of(one.new) == family):
                for file in one.imports:
                    self._importers[family][file].append(one)
        return [one for one in self._importers[family][path] if path not in one.imported]

    def newly_imported(self, folder: str) -> list[str]:
        """The files of a folder that the change starts to import."""
        found = ((one, path) for one in self.all if one.new for path in one.imports if path.startswith(folder))
        return sorted({path for one, path in found if path not in one.imported})
