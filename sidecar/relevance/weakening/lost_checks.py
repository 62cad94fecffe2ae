"""Checks that a change removes, retires, demotes or narrows. One that any decision still enforces is not lost."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile

import msgspec
from msgspec.structs import replace

from sidecar.checks import globs
from sidecar.checks.rule import ACROSS_FILES, Rule, Violation
from sidecar.checks.rulebook import Rulebook
from sidecar.checks.source import Source
from sidecar.formats import config
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check, Node
from sidecar.model.weakening import How, Weakening
from sidecar.model.wording import shorten
from sidecar.relevance import renames
from sidecar.relevance.weakening import respelling
from sidecar.relevance.weakening.edits import Edits
from sidecar.relevance.weakening.sides import Change, weakening

_FIELDS = "kind match rule layers language files except allow unless contains ignore_types waivable severity"


def found(change: Change, edits: Edits) -> Iterator[Weakening]:
    yield from _setting(change)
    if change.before.binding == change.after.binding:
        return
    by_kind = defaultdict(list)
    for rule in change.after.book.rules:
        by_kind[rule.check.kind].append(rule)
    same = {(new.check, new.files, bool(new.node.path)) for new in change.after.book.rules}
    edited = (old for old in change.before.book.rules if (old.check, old.files, bool(old.node.path)) not in same)
    lost = [old for old in edited if _is_lost(change, edits, old, by_kind[old.check.kind])]
    passing, by_decision = defaultdict(list), defaultdict(list)
    for violation in change.still_pass(_violations(change, lost)) if lost else ():
        passing[id(violation.rule)].append(violation)
    for old in lost:
        by_decision[old.node.key].append(old)
    for rules in by_decision.values():
        node = rules[0].node
        if ended := _ending(change, node):
            how, message, after = ended
            passes = (one for rule in rules for one in passing[id(rule)])
            one = _at_file(change, node, how, message, passes)
            yield replace(one, before="; ".join(_described(rule.node, rule.check) for rule in rules), after=after)
        else:
            yield from (_edited(change, old, passing[id(old)]) for old in rules)


def _is_lost(change: Change, edits: Edits, old: Rule, rules: list[Rule]) -> bool:
    is_kept = _is_kept(change, old, rules) or _is_respelt(change, edits, old, rules)
    return not is_kept or (old.check.kind == "frozen" and _thaws(change, edits, old))


def _thaws(change: Change, edits: Edits, old: Rule) -> bool:
    """A frozen check may follow its files to a new name. It may not let them be edited or deleted on the way."""
    book = Rulebook([old], change.before.book.decision_files)
    for one in edits.all:
        if one.old and book.covers(one.old) and not change.after.book.covers(one.old, "frozen"):
            now = change.after.source(edits.moves.get(one.old, one.new))
            if book.changes(one.was, now and Source(one.old, now.text)):
                return True
    return False


def _is_kept(change: Change, old: Rule, rules: list[Rule]) -> bool:
    """A check in a file binds every clone, so one that only this machine has can't take its place."""
    rules = [new for new in rules if new.node.path or not old.node.path]
    from sidecar.checks import reach, strictness

    heirs = [new for new in rules if not strictness.looser_fields(old.check, new.check)]

    def is_lost(path: str, new_path: str = "") -> bool:
        return old.covers(path) and not any(reach.covers_as_much(new, old, new_path or path) for new in heirs)

    if not heirs or any((new.files, new.exclude) == (old.files, old.exclude) for new in heirs):
        return bool(heirs)
    if old.check.kind in ACROSS_FILES and any(map(_captures, old.files)):  # they say which file is whose partner
        heirs = [new for new in heirs if {*filter(_captures, old.files)} <= {*new.files}]
    old_names = {new: was for was, new in change.paths if was and new}
    suited = Rulebook([old], change.before.book.decision_files)
    if any(
        suited.covers(was := old_names.get(path, path)) and is_lost(was, path) and is_lost(path)
        for path in change.after.tree.paths()
    ):
        return False
    return not any(is_lost(path) and not _is_spent(change, old, glob) for path, glob in reach.probes(old, heirs))


def _is_respelt(change: Change, edits: Edits, old: Rule, rules: list[Rule]) -> bool:
    own = (respelling.like(change, edits, old, new) for new in rules if new.node.key == old.node.key)
    return any(one != old and _is_kept(change, one, rules) for one in own)


def _captures(glob: str) -> bool:
    return globs.without_captures((glob,)) != (glob,)


def _is_spent(change: Change, old: Rule, glob: str) -> bool:
    """A glob may be dropped once its files have gone."""
    before, after = (
        [path for path in side.tree.paths() if globs.matches((glob,), path)] for side in (change.before, change.after)
    )
    if glob not in old.globs or any(map(change.after.tree.is_file, after)):
        return False
    return bool(before or renames.moved(change.after.snapshot.project, glob))


def _violations(change: Change, rules: list[Rule]) -> list[Violation]:
    """What the lost checks would have said of the code as it is now."""
    from sidecar.checks.across import across_change
    from sidecar.checks.scan import Scan

    before, after, whole = change.before, change.after, change.before.book
    book, scan = Rulebook(rules, whole.decision_files, whole.root, whole.baseline), Scan()
    paths = dict.fromkeys([*(new for _, new in change.paths if new), *after.tree.paths()])
    in_time = takewhile(lambda _: not change.deadline or time.monotonic() < change.deadline, paths)
    scan.check(lambda _: book, after.tree, in_time)
    for old, new in change.paths:
        if old and book.covers(old, "frozen") and (source := before.source(old)):
            scan.add(book.changes(source, after.source(new)))
    return scan.violations + across_change(book, before.tree, after.tree, change.paths)


def _ending(change: Change, old: Node) -> tuple[How, str, str] | None:
    """How a whole decision stopped being enforced, if it did."""
    new = change.after.nodes.get(old.key)
    if not new and old.path and change.after.tree.is_file(old.path) and (old.path, "") not in change.paths:
        return "removed", f"{old.id} is no longer read from {old.path}.", "not read"
    if not new or new.deleted_at or not new.is_decision:
        return "removed", f"{old.id} was deleted, with its checks.", "deleted"
    if successors := [one.id for one in _successors(change, old)] if new.status == "superseded" else []:
        names = ", ".join(successors)
        return "retired", f"{old.id} was superseded by {names}, without all of its checks.", f"superseded by {names}"
    if not new.in_force:
        status = shorten(new.status, 60)
        return "retired", f"{old.id} is now {status}, so its checks no longer run.", status
    if old.path and not new.path:
        return "removed", f"{old.id} no longer has a file, so only this machine enforces it.", "private"
    return None


def _successors(change: Change, old: Node) -> list[Node]:
    return [new for new in change.after.nodes.values() if old.key in new.supersedes and new.in_force]


def _at_file(change: Change, old: Node, how: How, message: str, passing: Iterable[Violation]) -> Weakening:
    """Placed in the one that has changed, of the files that bear on a decision."""
    from sidecar.formats import overlay

    new, changed = change.after.nodes.get(old.key, old), {path for pair in change.paths for path in pair if path}
    overlays = [overlay.path_for(old)] if old.is_adr else []
    files = (new.path, old.path, *overlays, *(one.path for one in _successors(change, old)), config.PATH)
    path = next((path for path in files if path in changed), new.path or old.path)
    line = next((node.line for node in (new, old) if node.path == path), 1)
    return weakening(old, how, path, message, passing, line or 1)


def _edited(change: Change, old: Rule, passing: list[Violation]) -> Weakening:
    from sidecar.checks.strictness import looser_fields

    node, now = old.node, change.after.nodes[old.node.key]
    others = [check for check in node.checks if check != old.check and now.files == node.files]
    edits = [new for new in now.checks if not new.derived and new not in others and new.kind == old.check.kind]
    edits = [new for new in edits if new not in node.checks or new == old.check]
    new = min(edits, key=lambda one: (one.match != old.check.match, len(looser_fields(old.check, one))), default=None)
    name = f"{old.check.kind} check `{shorten(old.check.summary, 80)}`".removesuffix(" ``")
    if not new:
        one = _at_file(change, node, "removed", f"{node.id} lost its {name}.", passing)
        return replace(one, before=_described(node, old.check), after="removed")
    was, is_now = _fields(node, old.check), _fields(now, new)
    differing = [field for field in _FIELDS.split() if was.get(field) != is_now.get(field)]
    how: How = "demoted" if "severity" in looser_fields(old.check, new) else "narrowed"
    verb = "rewritten, and may catch less" if "match" in differing else how
    one = _at_file(change, node, how, f"The {name} of {node.id} was {verb}.", passing)
    before, after = ("; ".join(f"{field}: {side.get(field, 'none')}" for field in differing) for side in (was, is_now))
    return replace(one, before=before, after=after)


def _fields(node: Node, check: Check) -> dict[str, str]:
    values = msgspec.to_builtins(replace(check, files=check.files or node.files))
    values = {"severity": "warning", "waivable": True, "files": "all"} | values
    return {name: _spelt(value) for name, value in values.items()}


def _spelt(value: object) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(value)
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _described(node: Node, check: Check) -> str:
    files = ", ".join(check.files or node.files) if check.kind != "frozen" else ""
    return f"{check.kind} {check.summary}" + (files and f" in {files}")


def _setting(change: Change) -> Iterator[Weakening]:
    """A repository may ask more of agents than a user does. To drop that is a weakening too."""
    if any(config.PATH in pair for pair in change.paths):
        settings = ["allow", "allow"]
        for number, side in enumerate((change.before, change.after)):
            with suppress(InvalidError):
                settings[number] = config.parse(side.tree.text(config.PATH) or "").weakening
        if config.POLICIES.index(settings[1]) < config.POLICIES.index(settings[0]):
            before, after = (f"weakening: {one}" for one in settings)
            message = "The repository asks less of an agent that weakens a check."
            yield Weakening("config", "demoted", config.PATH, message, title="Settings", before=before, after=after)
