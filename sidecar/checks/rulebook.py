"""The verdict on a file. Every interface gets its findings from `Rulebook.violations`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sidecar.checks import globs
from sidecar.checks.hits import Hit
from sidecar.checks.kinds import kind_of
from sidecar.checks.languages import Language, language_of
from sidecar.checks.manifests import manifest_of
from sidecar.checks.reading import Tree, is_binary
from sidecar.checks.source import Source, Span
from sidecar.checks.syntax import symbols_in
from sidecar.checks.waivers import Waiver, WaiverIndex, waivers_in
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check, Node, Value

if TYPE_CHECKING:
    from sidecar.checks.regexes import Screen

WHOLE_FILE = ("require", "frozen")
IMPORT_KINDS = ("import", "depends", "layers", "independent")
OWN_FOLDER = ".decisions/"


class Rule(Value, frozen=True):
    """A check of a decision, with the files that it covers."""

    node: Node
    check: Check
    files: tuple[str, ...]
    exclude: tuple[str, ...]
    folder: str | None = None
    """Outside git, the folder of the files being checked, as the decision's globs see it."""

    def seen(self, path: str) -> str:
        return path if self.folder is None else self.folder + path.rpartition("/")[2]

    def covers(self, path: str) -> bool:
        if not self.files and self.check.kind == "frozen":  # reported as broken, and must not stop every edit meanwhile
            return False
        path = self.seen(path)
        if self.files and not globs.matches(self.files, path):
            return False
        return not (self.exclude and globs.matches(self.exclude, path) and not globs.symbols_for(self.exclude, path))


class Violation(Value, frozen=True):
    rule: Rule
    path: str
    start: tuple[int, int]
    end: tuple[int, int]
    """Line and column."""
    gist: str = ""
    fix: str | None = None
    unreasoned: bool = False
    """A waiver is there, but gives no reason."""
    detail: str = ""


class _Plan:
    """The rules for one type of file, arranged so that most can be ruled out with no parse."""

    def __init__(self, rules: Iterable[Rule], language: Language | None, ecosystem: str) -> None:
        self.rules: list[Rule] = []
        self.by_kind: dict[str, list[Rule]] = defaultdict(list)
        self.clues: list[tuple[frozenset[bytes], Rule]] = []
        for rule in rules:
            with suppress(InvalidError):  # reported once, against its decision
                kind = kind_of(rule.check.kind)
                if kind.suits(rule.check, language, ecosystem):
                    self.rules.append(rule)
                    self.by_kind[rule.check.kind].append(rule)
                    if rule.check.kind not in ("regex", *WHOLE_FILE):
                        self.clues += [(clue, rule) for clue in kind.clues(rule.check, language, ecosystem)]


class Rulebook:
    def __init__(
        self, rules: Iterable[Rule], decision_files: frozenset[str] = frozenset(), root: Path | None = None
    ) -> None:
        self.root = root
        self.rules = list(rules)
        self.decision_files = decision_files
        """These quote what they forbid."""
        self._plans: dict[tuple[str, str], _Plan] = {}

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Rulebook, (self.rules, self.decision_files, self.root)

    def _plan(self, path: str) -> _Plan:
        language, manifest = language_of(path), manifest_of(path)
        key = (language.name if language else "", manifest[0] if manifest else "")
        if key not in self._plans:
            self._plans[key] = _Plan(self.rules, language, key[1])
        return self._plans[key]

    def covers(self, path: str, kind: str = "") -> bool:
        """Whether any check, or any of a kind, could fire on a file."""
        if path.startswith(OWN_FOLDER) or not self.rules:
            return False
        plan = self._plan(path)
        return any(rule.covers(path) for rule in (plan.by_kind.get(kind, ()) if kind else plan.rules))

    def violations(self, source: Source, tree: Tree | None = None) -> list[Violation]:
        """What fires on a text by itself, which is all but `frozen`."""
        path = source.path
        if is_binary(source.text) or not self.covers(path):
            return []
        plan = self._plan(path)
        found = [pair for rule in plan.by_kind.get("require", ()) if rule.covers(path) for pair in _lacks(source, rule)]
        if path not in self.decision_files:
            rules = self._suspects(source, plan)
            found += [
                (rule, hit)
                for hit in _hits(source, list(rules), tree or Tree(self.root))
                for rule in rules[hit.check]
                if _in_symbols(source, rule, hit)
            ]
        return _unwaived(source, found, waivers_in(source)) if found else []

    def changes(self, old: Source, new: Source | None) -> list[Violation]:
        """What `frozen` says of a file that was `old`, and is `new` or gone."""
        path = old.path
        if new and new.path != path:
            new = None
        if (new and new.text == old.text) or not self.covers(path, "frozen"):
            return []
        source = new or Source(path, "")
        found = [
            (rule, Hit(rule.check, *place, "changed" if new else "deleted"))
            for rule in self._plan(path).by_kind["frozen"]
            if rule.covers(path) and (place := _first_change(rule, old, source) if new else (0, 0))
        ]
        # A waiver excuses the change that brings it. Once committed, it must not leave the file open for good.
        spent = {(waiver.id, waiver.reason) for waiver in waivers_in(old)}
        return _unwaived(source, found, [one for one in waivers_in(source) if (one.id, one.reason) not in spent])

    @cached_property
    def _screen(self) -> "Screen":
        from sidecar.checks.regexes import Screen

        return Screen({rule.check.match for rule in self.rules if rule.check.kind == "regex"})

    def _suspects(self, source: Source, plan: _Plan) -> dict[Check, list[Rule]]:
        path = source.path
        suspects = [rule for clue, rule in plan.clues if clue <= source.words]
        if self.covers(path, "regex"):
            matching = self._screen.candidates(source)
            suspects += [rule for rule in plan.by_kind["regex"] if rule.check.match in matching]
        found = defaultdict(list)
        for rule in {id(rule): rule for rule in suspects}.values():
            if rule.covers(path):
                found[rule.check].append(rule)
        return found


def _hits(source: Source, checks: Sequence[Check], tree: Tree) -> Iterator[Hit]:
    by_kind = defaultdict(list)
    for check in checks:
        by_kind[kind_of(check.kind)].append(check)
    for kind, some in by_kind.items():
        yield from kind.hits(source, some, tree)


def _symbol_spans(source: Source, rule: Rule, anchors: tuple[str, ...]) -> list[Span] | None:
    """Where the symbols that anchors name are. None if the anchors are not limited to symbols."""
    names = globs.symbols_for(anchors, rule.seen(source.path))
    if not names or not (source.language and source.language.definitions):
        return None
    return [source.line_span(s.line, s.end_line) for s in symbols_in(source) if any(map(s.answers_to, names))]


def _in_symbols(source: Source, rule: Rule, hit: Hit) -> bool:
    """A symbol uses the imports of its whole file."""
    within = None if rule.check.kind in IMPORT_KINDS else _symbol_spans(source, rule, rule.files)
    spared = _symbol_spans(source, rule, rule.exclude) or ()
    return (within is None or any(start <= hit.start <= end for start, end in within)) and not any(
        start <= hit.start <= end for start, end in spared
    )


def _governed(source: Source, rule: Rule) -> list[Span]:
    spans = _symbol_spans(source, rule, rule.files)
    return [(0, len(source.text))] if spans is None else spans


def _line_at(source: Source, offset: int) -> Span:
    line = source.position(offset)[0]
    return source.line_span(line, line)


def _lacks(source: Source, rule: Rule) -> Iterator[tuple[Rule, Hit]]:
    from sidecar.checks import regexes

    with suppress(InvalidError):
        for start, end in _governed(source, rule):
            if not regexes.compiled(rule.check.match).search(source.text[start:end]):
                yield rule, Hit(rule.check, *_line_at(source, start))


def _first_change(rule: Rule, old: Source, new: Source) -> Span | None:
    before, after = ([source.text[start:end] for start, end in _governed(source, rule)] for source in (old, new))
    if not before or before == after:
        return None
    for (start, _), was, now in zip(_governed(new, rule), before, after, strict=False):
        if was != now:
            same = next((n for n, (a, b) in enumerate(zip(was, now, strict=False)) if a != b), min(len(was), len(now)))
            return _line_at(new, start + same)
    return _line_at(new, 0)


def _unwaived(source: Source, found: list[tuple[Rule, Hit]], waivers: list[Waiver]) -> list[Violation]:
    index = WaiverIndex(waivers)
    violations = []
    for rule, hit in found:
        start, end = source.position(hit.start), source.position(hit.end)
        reasoned = index.reasoned(rule.node, None if rule.check.kind in WHOLE_FILE else (start[0], end[0]))
        if not reasoned:
            violations.append(
                Violation(rule, source.path, start, end, hit.gist, hit.fix, reasoned is False, hit.detail)
            )
    return violations
