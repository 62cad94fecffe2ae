"""Imports that a change lets a checked file make, by altering where they lead and leaving the check as it is."""

from collections.abc import Iterator
from itertools import islice

from sidecar.checks.boundaries import objection
from sidecar.checks.hits import Hit
from sidecar.checks.imports import imports_in
from sidecar.checks.manifests import manifest_of
from sidecar.checks.resolve.dependencies import dependencies
from sidecar.checks.rule import BOUNDARY_KINDS, Rule
from sidecar.checks.rulebook import placed
from sidecar.checks.source import Source
from sidecar.model.weakening import Weakening
from sidecar.relevance.weakening.edits import Edit, Edits
from sidecar.relevance.weakening.sides import Change, for_each_decision, guards

_MOST_FILES = 500


def found(change: Change, edits: Edits) -> Iterator[Weakening]:
    paths = (path for pair in change.paths for path in pair if path)
    settings = [path for path in paths if path.endswith(".json") or manifest_of(path)]
    for edit in (one for one in edits.all if one.new):
        rules = list(change.before.book.covering(edit.new))
        if boundaries := [rule for rule in rules if rule.check.kind in BOUNDARY_KINDS]:
            yield from _to_moved_files(change, edits, edit, boundaries)
            yield from _unresolved(change, edit) if settings else ()
        for rule in (one for one in rules if one.check.kind == "import" and edit.new.endswith(".py")):
            yield from _borrowed(change, edit, rule)


def _to_moved_files(change: Change, edits: Edits, edit: Edit, rules: list[Rule]) -> Iterator[Weakening]:
    """A file that may not be imported is moved, and then is. To move it to the importer's own side is to comply."""
    for old, new in edits.moves.items():
        broken = [rule for rule in rules if guards(rule, old) and objection(rule.check, edit.new, old)]
        broken = [rule for rule in broken if not (rule.covers(new) and (rule.files or rule.parts))]
        if broken and new in edit.imports and old not in edit.imported:
            source = edit.now
            hits = (
                (rule, Hit(rule.check, one.start, one.end, old, detail=f"{edit.new} imports what was {old}."))
                for one, _ in dependencies(source, change.after.tree, new.__eq__)
                for rule in broken
                if not (one.is_type and rule.check.ignore_types)
            )
            message = f"{old} was moved to {new}, so {{}} no longer keeps {edit.new} from importing it."
            yield from for_each_decision(change.still_pass(placed(source, hits, [])), "moved", new, message)


def _unresolved(change: Change, edit: Edit) -> Iterator[Weakening]:
    """An import that the old build settings show to be forbidden, and that the new ones don't explain."""
    source, tree = edit.now, change.after.tree
    fired = change.before.book.violations(source, change.before.tree)
    if fired := [one for one in fired if one.rule.check.kind in BOUNDARY_KINDS and tree.is_file(one.gist)]:
        resolved = {source.position(one.start) for one, _ in dependencies(source, tree)}
        passing = change.still_pass(one for one in fired if one.start not in resolved)
        message = f"The build settings no longer say where an import of {edit.new} leads, so {{}} can't check it."
        yield from for_each_decision(passing, "hidden", edit.new, message)


def _borrowed(change: Change, edit: Edit, rule: Rule) -> Iterator[Weakening]:
    """`from shop.http import requests`, unless that is how checked code already gets the module."""
    module, before, source = rule.check.match, change.before, edit.now
    if module not in source.text:
        return

    def taken(source: Source) -> dict[str, Hit]:
        return {
            file: Hit(rule.check, one.start, one.end, module, detail=f"This takes `{module}` from {file}.")
            for one, file in dependencies(source, change.after.tree)
            if one.is_member and one.module.rpartition(".")[2] == module
        }

    for file, hit in taken(source).items():
        if rule.covers(file) or not any(module == one.module for one in imports_in(Edit(change, "", file).now)):
            continue
        checked = islice(
            (path for path in before.tree.paths() if path.endswith(".py") and rule.covers(path)), _MOST_FILES
        )
        if not any(file in taken(one) for one in filter(None, map(before.source, checked)) if module in one.text):
            message = f"{file} passes on to {edit.new} an import that {{}} forbids there."
            yield from for_each_decision(change.still_pass(placed(source, [(rule, hit)], [])), "moved", file, message)
