"""The checks that would forbid an import or a call that someone is pointing at."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from sidecar.checks import bindings, packages
from sidecar.checks.imports import imports_in
from sidecar.checks.languages import LANGUAGES, Language
from sidecar.checks.rulebook import Rulebook
from sidecar.checks.source import Source, source_of, span
from sidecar.checks.validate import validate
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check, Value
from sidecar.relevance.rules import Rules
from sidecar.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MOST = 3
_LONGEST_LINE = 1_000
_CALL = re.compile(r"(?:^|_)(?:call|invocation)(?:_expression)?$|^(?:new|object_creation)_expression$")
_CALLEE = re.compile(r"(?:new )?[\w$\\]+(?:(?:\.|::|->)[\w$]+)*!?(?=\()")


class Ban(Value, frozen=True):
    what: str
    """Such as "importing requests"."""
    decision: str
    check: Check


def new_bans_at(snapshot: Snapshot, path: str, text: str, line: int, column: int) -> list[Ban]:
    """None for what is forbidden there already, even if it is waived or in the baseline."""
    rules = Rules(snapshot)
    if not (bans := bans_at(path, text, line, column)):
        return []
    fired = rules.book(path).judged(source_of(path, text), rules.tree())
    checks = (one.rule.check for one in fired if one.start[0] <= line <= one.end[0])
    known = {_gist(check) for check in checks if check.severity != "info"}
    return [ban for ban in bans if _gist(ban.check) not in known]


def _gist(check: Check) -> tuple[str, str]:
    return check.kind, re.sub(r"\$\$\$\w*", "$$$", check.match)


def bans_at(path: str, text: str, line: int, column: int) -> list[Ban]:
    """For the imports on a line, or else its calls, the nearest first. Each is known to fire there."""
    source = source_of(path, text)
    if not source.language or not 0 < line <= len(source.lines) or len(source.lines[line - 1]) > _LONGEST_LINE:
        return []
    bans = list(_imports(source, line)) or list(_calls(source, line, source.offset((line, column))))
    return [ban for ban in list(dict.fromkeys(bans))[:_MOST] if _fires(source, ban.check)]


def _imports(source: Source, line: int) -> Iterator[Ban]:
    assert source.language
    start, end = source.line_span(line, line)
    for one in imports_in(source):
        if one.start <= end and start < one.end and not one.module.startswith("."):
            module = one.module.rpartition(packages.separator(source.language.ecosystem))[0] if one.is_member else ""
            for name in filter(None, (module, one.module)):
                yield Ban(f"importing {name}", f"Never import `{name}`", Check("import", name))


def _calls(source: Source, line: int, cursor: int) -> Iterator[Ban]:
    assert source.language
    start, end = source.line_span(line, line)
    found = [
        (not span(node)[0] <= cursor <= span(node)[0] + callee.end(), abs(cursor - span(node)[0]), callee[0])
        for node in _starting_in(source.tree, start, end)
        if _CALL.search(node.kind()) and (callee := _CALLEE.match(node.text()))
    ]
    for *_, written in sorted(found):
        first, dot, rest = written.partition(".")
        name = bindings.aliases(source).get(first, first) + dot + rest
        name = name if re.fullmatch(r"[\w.]+", name) else written
        check = Check("pattern", f"{name}($$$ARGS)", _widest(source.language))
        yield Ban(f"calling {name}", f"Never call `{name}`", check)


def _widest(language: Language) -> str:
    """A call that is forbidden in a TypeScript file is forbidden in JavaScript too."""
    names = (language.name, *language.counts_as.split())
    return max(names, key=lambda name: sum(one.answers_to(name) for one in LANGUAGES))


def _starting_in(root: "SgNode | None", start: int, end: int) -> Iterator["SgNode"]:
    waiting = [root] if root else []
    while waiting:
        node = waiting.pop()
        if span(node)[0] >= start:
            yield node
        waiting += [child for child in node.children() if span(child)[0] <= end and start < span(child)[1]]


def _fires(source: Source, check: Check) -> bool:
    with suppress(InvalidError):
        return bool(Rulebook.of_check(validate(check, ())).violations(source))
    return False
