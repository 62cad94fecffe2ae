"""The `pattern` kind: which files it is for, and what it refuses."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from sidecar.checks import globs, patterns
from sidecar.checks.hits import Hit
from sidecar.checks.kinds import Clues, Kind
from sidecar.checks.languages import LANGUAGES, Language, language_of
from sidecar.checks.reading import Tree
from sidecar.checks.source import Source
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check


class _Pattern(Kind):
    def fields(self, check: Check) -> str:
        return "match unless fix example allowed rule"

    def validated(self, check: Check, files: tuple[str, ...]) -> Check:
        check = replace(check, match=check.match.strip())
        _refuse_faults(check, _languages(check, files))
        return check

    def examples(self, check: Check, files: tuple[str, ...]) -> list[str]:
        return [one.sample for one in _languages(check, files)]

    def suits(self, check: Check, language: Language | None, ecosystem: str) -> bool:
        parsed = language and language.grammar and (check.language or language.is_code)
        return bool(parsed) and super().suits(check, language, ecosystem)

    def clues(self, check: Check, language: Language | None, ecosystem: str) -> Clues:
        return [patterns.clue(check.match)]

    def hits(self, source: Source, checks: Sequence[Check], tree: Tree) -> Iterator[Hit]:
        return patterns.hits(source, source.language, checks) if source.language else iter(())


KIND = _Pattern()


def _languages(check: Check, files: tuple[str, ...]) -> list[Language]:
    languages = [one for one in LANGUAGES if KIND.suits(check, one, "")]
    if not check.language:
        in_scope = [language_of(one) for glob in files for one in globs.expanded(glob.partition("::")[0])]
        if in_scope and all(in_scope):
            languages = [one for one in languages if one in in_scope]
        if not languages:
            raise InvalidError(
                "A pattern with no `language` applies to code, and its files hold none. Give `language`."
            )
    return languages


def _refuse_faults(check: Check, languages: list[Language]) -> None:
    if not patterns.is_name(check.match) and not any(patterns.selector(check.match, one) for one in languages):
        where = f"valid {languages[0].name}" if check.language or len(languages) == 1 else "code"
        raise InvalidError(f"The pattern `{check.match[:200]}` is not one expression or statement of {where}.")
    if re.fullmatch(patterns.METAVARIABLE, check.match) and not patterns.is_name(check.match):
        raise InvalidError(f"The pattern `{check.match[:200]}` is only a metavariable, so it would match all code.")
    if not check.example and not _balanced(check.match):
        raise InvalidError(f"The pattern `{check.match[:200]}` has unmatched brackets. Write whole code, as in f($$$).")
    if (
        not check.example
        and (lower := re.search(r"\$[a-z]\w*", re.sub(patterns.QUOTED, "", check.match)))
        and not any(one.ecosystem in ("npm", "php", "") for one in languages)
    ):
        raise InvalidError(f"A metavariable is written in capitals: use {lower[0].upper()}, not {lower[0]}.")
    unbound = set(re.findall(patterns.METAVARIABLE, check.fix or "")) - set(re.findall(r"\w+", check.match))
    if unbound and check.language not in ("php", "bash"):
        raise InvalidError(f"The fix uses ${min(unbound)}, which the pattern doesn't capture.")
    if re.search(r"\$\$\$(?![A-Z_])", check.fix or ""):
        raise InvalidError("A fix can't use a bare $$$. Name it in the pattern and in the fix, as in $$$ARGS.")


def _balanced(pattern: str) -> bool:
    """ast-grep accepts a pattern that is cut short, and then matches nothing."""
    expected = []
    for bracket in re.findall(r"[][(){}]", re.sub(patterns.QUOTED, "", pattern)):
        if bracket in "([{":
            expected.append(")]}"["([{".index(bracket)])
        elif not expected or expected.pop() != bracket:
            return False
    return not expected
