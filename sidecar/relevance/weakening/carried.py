"""Code that leaves a checked file for a place that the check doesn't reach, though no whole file moves.

Most code outside a check's files is free to be there. So a violation there is reported only if it is new there, and
the change shows which checked file it came from.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice

from msgspec.structs import replace

from sidecar.checks import globs
from sidecar.checks.reading import Tree
from sidecar.checks.resolve.dependencies import dependencies
from sidecar.checks.rule import IMPORT_KINDS, WHOLE_FILE, Rule, Violation
from sidecar.checks.rulebook import Rulebook
from sidecar.checks.source import Source
from sidecar.model.weakening import Weakening
from sidecar.relevance.weakening.edits import Edit, Edits, family_of
from sidecar.relevance.weakening.sides import Change, for_each_decision

_MOST_FILES = 500


class _Everywhere:
    """The rules that cover only some files, as they would judge any other."""

    def __init__(self, book: Rulebook) -> None:
        self._book = book
        self.rules = [one for one in book.rules if (one.files or one.exclude) and one.check.kind not in WHOLE_FILE]
        self._wide = Rulebook((replace(one, files=(), exclude=()) for one in self.rules), book.decision_files)

    def beyond_reach(self, source: Source, tree: Tree) -> list[Violation]:
        """What would fire on a file, were it not for the rules' `files` and `except`."""
        found = [
            replace(one, rule=self.rules[self._wide.number_of(one.rule)]) for one in self._wide.judged(source, tree)
        ]
        seen = {(id(one.rule), one.start) for one in self._book.judged(source, tree)} if found else set()
        return [replace(one, excuse="") for one in found if (id(one.rule), one.start) not in seen]


def found(change: Change, edits: Edits) -> Iterator[Weakening]:
    book, before, after = change.before.book, change.before.tree, change.after.tree
    everywhere = _Everywhere(book)
    refused = [Edit(change, path, path * after.is_file(path), text) for path, text in change.denied.items()]
    origins = [one for one in (*edits.all, *refused) if one.old and any(r.covers(one.old) for r in everywhere.rules)]

    @cache
    def shed(origin: Edit) -> Counter[int]:
        """For each rule, how many violations a file has lost."""
        had = Counter(id(one.rule) for one in book.judged(origin.was, before))
        return had - Counter(id(one.rule) for one in book.judged(origin.now, after)) if had and origin.new else had

    def explained(here: Edit, rule: Rule, arrivals: list[Violation]) -> Iterator[tuple[list[Violation], str]]:
        for origin in origins:
            if family_of(origin.old) == family_of(here.new) and rule.covers(origin.old):
                had_it = bool(origin.lost) and id(rule) in shed(origin)
                passing = [one for one in arrivals if _came_from(edits, origin, here, one, had_it=had_it)]
                how = "was refused in" if origin.refused else "was in"
                place = "another part of it" if origin.old == here.new else here.new
                yield passing, f"Code that {how} {origin.old} is now in {place}, where {{}} doesn't reach it."
        for importer in (one for one in edits.importers(here.new) if rule.covers(one.new)):
            passing = [one for one in arrivals if here.passes_on(one, importer)]
            yield passing, f"{here.new} passes on to {importer.new} an import that {{}} forbids there."

    is_near = origins or any(rule.covers(one.new) for one in edits.all if one.new for rule in everywhere.rules)
    for here in (one for one in edits.all if is_near and one.new and edits.is_short_of_a_check(one.new)):
        for rule, arrivals in _arrivals(change, everywhere, here):
            passing, message = next((one for one in explained(here, rule, arrivals) if one[0]), ([], ""))
            if passing and not _is_at_home(change, everywhere, rule, here.new):
                yield from for_each_decision(passing, "moved", here.new, message)


def _arrivals(change: Change, everywhere: _Everywhere, here: Edit) -> list[tuple[Rule, list[Violation]]]:
    """What a file now does that a rule forbids elsewhere. A second import of the same thing is nothing new."""

    def what(one: Violation, source: Source) -> tuple[int, str]:
        return id(one.rule), "" if one.rule.check.kind in IMPORT_KINDS else source.lines[one.start[0] - 1].strip()

    now, by_rule = here.now, defaultdict(list)
    fired = everywhere.beyond_reach(now, change.after.tree)
    if fired and here.old:
        was = here.was
        earlier = {what(one, was) for one in everywhere.beyond_reach(was, change.before.tree)}
        fired = [one for one in fired if what(one, now) not in earlier]
    for one in change.still_pass(one for one in fired if one.rule.covers(now.path) or change.has_left(one.rule, now)):
        by_rule[id(one.rule)].append(one)
    return [(some[0].rule, some) for some in by_rule.values()]


def _came_from(edits: Edits, origin: Edit, here: Edit, violation: Violation, *, had_it: bool) -> bool:
    """If the origin `had_it` and lost it, any tie between the two will do. If not, it must be in code that moved."""
    rule, is_partial = violation.rule, bool(globs.symbols_for(violation.rule.files, origin.old))
    if not had_it and (origin.refused or not (origin.lost or is_partial)):
        return False
    is_called = any(
        one.new == origin.new or origin.old in one.imported or (not origin.new and rule.covers(one.new))
        for one in edits.importers(here.new)
    )
    if had_it and is_called:
        return True
    needing, brought = here.needing(violation), here.lines_from(origin, rule)
    if had_it and len(brought) > 1 and not brought.isdisjoint(needing):
        return True
    for symbol in here.new_symbols:
        lines = {*range(symbol.line, symbol.end_line + 1)}
        if lines.isdisjoint(needing):
            continue
        if had_it and not origin.names_imported.isdisjoint((here.stem, symbol.name)):
            return True
        same = lines & brought - {symbol.line}
        if (had_it or (not is_partial and (is_called or same))) and symbol.name in origin.lost_names:
            return True
        if len(same) > (not is_partial) and 2 * len(same) >= len(lines & here.code.keys() - {symbol.line}):  # renamed
            return True
    return False


def _is_at_home(change: Change, everywhere: _Everywhere, rule: Rule, path: str) -> bool:
    """Whether a file is where such code belongs, so that to move it there is to comply.

    Either `except` names that very file, or checked code already called on its folder to do the same thing.
    """
    if path in (glob.removeprefix("/") for glob in rule.check.exclude):
        return True
    side, folder = change.before, posixpath.dirname(path)
    beside = (posixpath.join(folder, name) for name, is_folder in side.tree.entries(folder).items() if not is_folder)
    doing_it = {
        source.path
        for source in filter(None, map(side.source, islice(beside, _MOST_FILES)))
        if any(one.rule is rule for one in everywhere.beyond_reach(source, side.tree))
    }
    checked = (one for one in side.tree.paths() if rule.covers(one) and family_of(one) == family_of(path))
    sources = filter(None, map(side.source, islice(checked, _MOST_FILES))) if doing_it else ()
    return any(any(dependencies(source, side.tree, doing_it.__contains__)) for source in sources)
