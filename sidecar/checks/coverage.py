"""Which files each check covers, so that one that can never fire doesn't pass for one that is obeyed."""

import posixpath
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from sidecar.checks.languages import may_hide_language
from sidecar.checks.reading import Tree
from sidecar.checks.rule import BOUNDARY_KINDS, Rule
from sidecar.checks.rulebook import Rulebook
from sidecar.checks.source import Source

_RETIRING = 200


def _scope(rule: Rule) -> Hashable:
    """Rules that agree on this cover the same files."""
    check = rule.check
    own = check if check.kind in BOUNDARY_KINDS else bool(check.files)
    return check.kind, check.language, rule.files, rule.exclude, rule.folder, own


def _covering(book: Rulebook, tree: Tree, path: str) -> list[Rule]:
    rules = list(book.covering(path))
    if rules and may_hide_language(path):
        return list(book.covering(path, source=Source(path, tree.text(path) or "")))
    return rules


def covered(book: Rulebook, tree: Tree, paths: Iterable[str]) -> list[list[str]]:
    """The files that each of a book's rules covers."""
    few = Rulebook({_scope(rule): rule for rule in book.rules}.values(), book.decision_files)
    scopes = {id(rule): _scope(rule) for rule in few.rules}
    found = defaultdict(list)
    for path in filter(few.suits, paths):
        for rule in _covering(few, tree, path):
            found[scopes[id(rule)]].append(path)
    return [found[_scope(rule)] for rule in book.rules]


def idle(book: Rulebook, tree: Tree, paths: Sequence[str]) -> list[Rule]:
    """The rules that cover no file. One that has found a file is soon left out of the search."""
    waiting = {_scope(rule): rule for rule in book.rules}
    done, batch = 0, _RETIRING
    while waiting and done < len(paths):
        few = Rulebook(waiting.values(), book.decision_files)
        for rule, files in zip(few.rules, covered(few, tree, paths[done : done + batch]), strict=True):
            if files:
                del waiting[_scope(rule)]
        done, batch = done + batch, batch * 2
    return [rule for rule in book.rules if _scope(rule) in waiting]


def folders(paths: Iterable[str]) -> dict[str, int]:
    """How many of some files each top folder holds, most first, under the deepest name that they all share."""
    groups = defaultdict(list)
    for path in paths:
        groups[path.partition("/")[0] if "/" in path else ""].append(posixpath.dirname(path))
    ranked = sorted(groups.values(), key=len, reverse=True)
    return {(posixpath.commonpath(set(group)) or ".") + "/": len(group) for group in ranked}
