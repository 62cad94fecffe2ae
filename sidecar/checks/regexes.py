"""The `regex` kind, and RE2 for the others. RE2 takes linear time, so no expression can stall an editor."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

import re2

from sidecar.checks.hits import Hit
from sidecar.checks.kinds import Kind
from sidecar.checks.languages import language_named
from sidecar.checks.reading import Tree
from sidecar.checks.source import Source
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check

_MOST_MATCHES = 10_000
_OPTIONS = re2.Options()
_OPTIONS.log_errors = False


def _by_line(expression: str) -> bytes:
    """`^` and `$` match at each line, as in grep."""
    return b"(?m)" + expression.encode(errors="replace")


@lru_cache(maxsize=1024)
def compiled(expression: str) -> Any:
    try:
        return re2.compile(_by_line(expression).decode(), _OPTIONS)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").replace("(?m)", "")[:200]
        hint = " It has no look-around or back-references." if re.search(r"\(\?<?[=!]|\\[1-9]", expression) else ""
        raise InvalidError(f"The expression is not valid RE2: {reason}.{hint}") from None


def matches_anything(expression: str, ending: str = "") -> bool:
    """Any line, or with an `ending`, any file. The last sample spares `^[^A-Z]*$` and `^.{0,200}$`."""
    varied = "".join(map(chr, (9, *range(32, 256)))) * 5
    return all(compiled(expression).search(text + ending) for text in ("", "\x01", "a", varied))


def refuse_dead(check: Check) -> None:
    """Spellings of other tools that are valid RE2 and mean something else. An example shows that one is meant."""
    if check.example:
        return
    literal = re.fullmatch(r"/(.*[\\[(|^$*+].*)/([gimsu]*)|/([^/]+)/(g?i|i?gm?)", check.match)
    if literal and (literal[3] or literal[2] or re.match(r"\^|\\[bsw]|.*\$$", literal[1])):
        flags = "(?i)" if "i" in (literal[2] or literal[4] or "") else ""
        raise InvalidError(f"RE2 has no slashes round it. Write `{flags}{(literal[1] or literal[3])[:200]}`.")
    if "\b" in check.match:
        raise InvalidError(r"The expression holds a backspace. In JSON and in YAML's double quotes, write \\b.")
    if re.fullmatch(r"[^|[]*(?<!\\)(?:\\r|\r)(?![?*]|\)[?*])[^|\]]*", check.match):
        raise InvalidError(r"Checks see every line end as \n, so \r never matches. `.gitattributes` sets line ends.")


class Screen:
    """Tells in one pass over a text which of many expressions match in it."""

    def __init__(self, expressions: set[str]) -> None:
        self._set = re2.Set.SearchSet(_OPTIONS)
        self._expressions = [""]  # always matches, so that no answer means that the set gave up
        self._set.Add(b"")
        for expression in expressions:
            with suppress(re2.error):
                self._set.Add(_by_line(expression))
                self._expressions.append(expression)
        try:
            self._set.Compile()
        except re2.error:
            self._set = None

    def candidates(self, source: Source) -> set[str]:
        found = self._set and self._set.Match(source.data)
        return {self._expressions[n] for n in found} if found else set(self._expressions)


def _hits(source: Source, check: Check, tree: Tree) -> Iterator[Hit]:
    matches = compiled(check.match).finditer(source.text)
    for found in islice(matches, _MOST_MATCHES):
        if found.end() > found.start():
            yield Hit(check, found.start(), found.end(), found.group(), check.fix and _filled(check.fix, found))
    if next(matches, None):
        said = f"The rest of {source.path} was skipped by the regex check `{check.match[:120]}`"
        tree.unchecked[said] = f"{said}, after {_MOST_MATCHES:,} matches."


def _filled(fix: str, found: Any) -> str:
    def group(reference: re.Match[str]) -> str:
        return (found.group(int(reference[1])) or "") if int(reference[1]) <= found.re.groups else reference[0]

    return re.sub(r"[$\\]([0-9])", group, fix)


class _Regex(Kind):
    def fields(self, check: Check) -> str:
        return "match unless fix example allowed"

    def validated(self, check: Check, files: tuple[str, ...]) -> Check:
        compiled(check.match)
        refuse_dead(check)
        if not re.sub(r"\\[bBAz]|[$^()]", "", check.match):
            raise InvalidError(f"`{check.match[:200]}` matches no text, so it can't fire. `^.*$` matches a whole line.")
        return check

    def examples(self, check: Check, files: tuple[str, ...]) -> list[str]:
        return [named.sample if (named := language_named(check.language)) else "example"]

    def hits(self, source: Source, checks: Sequence[Check], tree: Tree) -> Iterator[Hit]:
        for check in checks:
            with suppress(InvalidError):  # reported once, against its decision
                yield from _hits(source, check, tree)

    def complaint(self, check: Check) -> str:
        return f"Text that matches `{check.match[:120]}` is not allowed."


KIND = _Regex()
