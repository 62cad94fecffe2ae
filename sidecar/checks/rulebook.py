"""The verdict on a file. Every interface gets its findings from `Rulebook.judged`."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sidecar.checks.hits import Hit
from sidecar.checks.indexes import PathIndex, WordIndex
from sidecar.checks.kinds import ALWAYS, Kind, kind_of
from sidecar.checks.languages import Language, is_code, is_notebook, language_of, may_hide_language
from sidecar.checks.manifests import manifest_of
from sidecar.checks.reading import Tree, is_binary
from sidecar.checks.rule import ACROSS_FILES, OWN_FOLDER, WHOLE_FILE, Entry, Rule, Violation
from sidecar.checks.source import Source
from sidecar.checks.waivers import Waiver, WaiverIndex, new_waivers, waivers_in
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check, Node

if TYPE_CHECKING:
    from sidecar.checks.baseline import Baseline
    from sidecar.checks.regexes import Screen

__all__ = ["Rule", "Rulebook", "Violation"]


def _suits(rule: Rule, language: Language | None, ecosystem: str) -> bool:
    with suppress(InvalidError):  # reported once, against its decision
        return kind_of(rule.check.kind).suits(rule.check, language, ecosystem)
    return False


def _ecosystem_of(path: str) -> str:
    """Empty for a file that is no manifest."""
    return manifest[0] if (manifest := manifest_of(path)) else ""


class _Plan:
    """The rules that judge a text of one type by itself, arranged so that most can be ruled out with no parse."""

    def __init__(self, rules: Iterable[Rule], language: Language | None, ecosystem: str) -> None:
        self.by_expression: dict[str, list[Rule]] = defaultdict(list)
        clues, unscreened = [], []
        for rule in rules:
            if rule.check.kind in ACROSS_FILES or not _suits(rule, language, ecosystem):
                continue
            with suppress(InvalidError):  # reported once, against its decision
                if rule.check.kind == "regex":
                    self.by_expression[rule.check.match].append(rule)
                elif (needs := kind_of(rule.check.kind).clues(rule.check, language, ecosystem)) == ALWAYS:
                    unscreened.append(rule)
                else:
                    clues += [(needed, rule) for needed in needs]
        self.by_words, self.by_path = WordIndex(clues), PathIndex(unscreened)


class Rulebook:
    """Any list of rules will do, saved or not. With no `baseline`, that of the tree being judged is used."""

    def __init__(
        self,
        rules: Iterable[Rule],
        decision_files: Container[str] = frozenset(),
        root: Path | None = None,
        baseline: "Baseline | None" = None,
    ) -> None:
        self.rules = list(rules)
        self.decision_files = decision_files
        self.root = root
        self.baseline = baseline
        self._plans: dict[tuple[str, str], _Plan] = {}
        self._suited: dict[tuple[str, str], bool] = {}
        self._numbers = {id(rule): number for number, rule in enumerate(self.rules)}
        self._indexes: dict[tuple[str, bool], PathIndex] = {}

    @classmethod
    def of_check(cls, check: Check) -> "Rulebook":
        """For trying one check on any file, as that of no decision."""
        return cls([Rule(Node(change_id="", title=""), check, (), ())])

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Rulebook, (self.rules, self.decision_files, self.root, self.baseline)

    def number_of(self, rule: Rule) -> int:
        return self._numbers[id(rule)]

    def _plan(self, path: str, language: Language | None) -> _Plan:
        key = (language.name if language else "", _ecosystem_of(path))
        if key not in self._plans:
            self._plans[key] = _Plan(self.rules, language, key[1])
        return self._plans[key]

    def _is_decision_file(self, path: str) -> bool:
        return (path.startswith(OWN_FOLDER) and not is_code(path)) or path in self.decision_files

    def _reaching(self, path: str, rules: Iterable[Rule]) -> Iterator[Rule]:
        quotes = self._is_decision_file(path)
        seen = set()
        for rule in rules:
            if id(rule) not in seen and (not quotes or rule.reaches_decision_file(path)):
                seen.add(id(rule))
                yield rule

    def covering(self, path: str, kind: str = "", source: Source | None = None) -> Iterator[Rule]:
        """The rules, or those of a kind, that could fire on a file. A script's language is known only by `source`."""
        must_name = self._is_decision_file(path)  # there may be thousands, and a rule with no files reaches none
        if (key := (kind, must_name)) not in self._indexes:
            of_kind = (rule for rule in self.rules if kind in ("", rule.check.kind))
            self._indexes[key] = PathIndex(rule for rule in of_kind if rule.files or not must_name)
        rules = self._reaching(path, self._indexes[key].covering(path))
        if not source and may_hide_language(path):
            return rules
        languages = [one.language for one in _readings(source)] if source else [language_of(path)]
        ecosystem = _ecosystem_of(path)
        return (rule for rule in rules if any(_suits(rule, language, ecosystem) for language in languages))

    def suits(self, path: str) -> bool:
        """Whether any rule is for this type of file. Over many files, it is quicker to ask this first."""
        language, ecosystem = language_of(path), _ecosystem_of(path)
        if (key := (language.name if language else "", ecosystem)) not in self._suited:
            self._suited[key] = any(_suits(rule, language, ecosystem) for rule in self.rules)
        return self._suited[key] or may_hide_language(path)

    def covers(self, path: str, kind: str = "") -> bool:
        return any(self.covering(path, kind))

    def violations(self, source: Source, tree: Tree | None = None) -> list[Violation]:
        """Those of `judged` that nothing excuses."""
        return [one for one in self.judged(source, tree) if not one.excuse]

    def judged(self, source: Source, tree: Tree | None = None) -> list[Violation]:
        """What fires on a text by itself, excused or not. That leaves out the kinds that judge a change."""
        tree = tree or Tree(self.root)
        return self.aged(self._fired(source, tree), source, tree, lambda other: self._fired(other, tree))

    def aged(
        self, found: list[Violation], source: Source, tree: Tree, fired: Callable[[Source], list[Violation]]
    ) -> list[Violation]:
        """One file's violations, held against the baseline. `fired` finds the same sort in another file."""
        if not found:
            return found
        from sidecar.checks.baseline import Baseline, entry_for

        sort = found[0].rule.check.kind in ACROSS_FILES

        def standing(path: str) -> list[Entry] | None:
            return tree.kept(("standing", id(self), sort, path), lambda: read(path))

        def read(path: str) -> list[Entry] | None:
            if (text := tree.text(path)) is None:
                return [] if tree.is_file(path) else None
            other = Source(path, text)
            return [entry for one in fired(other) if not one.excuse and (entry := entry_for(one, other))]

        found = [one if one.excuse else replace(one, entry=entry_for(one, source)) for one in found]
        return (self.baseline or Baseline.of(tree)).applied(found, standing, tree)

    def _fired(self, source: Source, tree: Tree) -> list[Violation]:
        found = self._in_text(source, tree)
        if not is_notebook(source.path):
            return found
        from sidecar.checks.notebooks import cells_of

        if not (cells := cells_of(source)):
            return found
        inner = self._in_text(cells.code, tree)
        lacking = {id(one.rule) for one in inner}
        found = [
            one
            for one in found
            if (id(one.rule) in lacking if one.rule.check.kind in WHOLE_FILE else not cells.holds(one.start))
        ]
        return found + [
            replace(
                one,
                start=cells.in_file(one.start),
                end=cells.in_file(one.end),
                fix=None,  # it would have to be JSON
                waiver_line=one.waiver_line and cells.in_file((one.waiver_line, 1))[0],
            )
            for one in inner
            if one.rule.check.kind not in WHOLE_FILE or one.rule.check.language
        ]

    def _in_text(self, source: Source, tree: Tree) -> list[Violation]:
        by_kind: dict[Kind, list[Rule]] = defaultdict(list)
        for rule in sorted(self._reaching(source.path, self._suspects(source)), key=self.number_of):
            by_kind[kind_of(rule.check.kind)].append(rule)
        found = [pair for kind, rules in by_kind.items() for pair in kind.found(source, rules, tree)]
        return placed(source, found, waivers_in(source)) if found else []

    def _suspects(self, source: Source) -> Iterator[Rule]:
        plan, path = self._plan(source.path, source.language), source.path
        if is_binary(source.text):
            yield from self.covering(path, "path")
            return
        yield from plan.by_path.covering(path)
        yield from (rule for rule in plan.by_words.candidates(lambda: source.words) if rule.covers(path))
        for expression in sorted(self._screen.candidates(source)) if plan.by_expression else ():
            yield from (rule for rule in plan.by_expression.get(expression, ()) if rule.covers(path))

    @cached_property
    def _screen(self) -> "Screen":
        from sidecar.checks.regexes import Screen

        return Screen({rule.check.match for rule in self.rules if rule.check.kind == "regex"})

    def changes(self, old: Source, new: Source | None) -> list[Violation]:
        """What `frozen` says of a file that was `old`, and is `new` or gone. Waived changes are left out."""
        return [one for one in self.judged_change(old, new) if not one.excuse]

    def judged_change(self, old: Source, new: Source | None) -> list[Violation]:
        if new and new.path != old.path:
            new = None
        if (new and new.text == old.text) or not (rules := list(self.covering(old.path, "frozen", old))):
            return []
        from sidecar.checks.frozen import first_change

        source = new or Source(old.path, "")
        found = [
            (rule, Hit(rule.check, *place, detail=f"This file is frozen, and was {'changed' if new else 'deleted'}."))
            for rule in rules
            if (place := first_change(rule, old, source) if new else (0, 0))
        ]
        return placed(source, found, new_waivers(old, source))


def _readings(source: Source) -> list[Source]:
    if is_notebook(source.path):
        from sidecar.checks.notebooks import cells_of

        if cells := cells_of(source):
            return [source, cells.code]
    return [source]


def placed(source: Source, found: Iterable[tuple[Rule, Hit]], waivers: list[Waiver]) -> list[Violation]:
    """Hits as violations: less those that `unless` drops, and with their waivers."""
    index = WaiverIndex(waivers)
    spared: dict[tuple[str, int, int], bool] = {}
    violations = []
    for rule, hit in found:
        check, start, end = rule.check, source.position(hit.start), source.position(hit.end)
        if check.unless and check.kind not in WHOLE_FILE:
            lines = check.unless, start[0], source.position(max(hit.start, hit.end - 1))[0]
            if lines not in spared:
                spared[lines] = _is_spared(source, *lines)
            if spared[lines]:
                continue
        one = Violation(rule, source.path, start, end, hit.gist, hit.fix, detail=hit.detail)
        waiver = index.waiver(rule.node, None if check.kind in WHOLE_FILE else (start[0], end[0]))
        if waiver and not (check.waivable and waiver.reason):
            one = replace(one, waiver_refused=True)
        elif waiver:
            one = replace(one, excuse="waived", reason=waiver.reason, waiver_line=waiver.line)
        violations.append(one)
    return violations


def _is_spared(source: Source, unless: str, first: int, last: int) -> bool:
    from sidecar.checks.regexes import compiled

    with suppress(InvalidError):
        return bool(compiled(unless).search("\n".join(source.lines[first - 1 : last])))
    return False
