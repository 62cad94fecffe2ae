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
        from sidecar.checks import rule_objects

        check = replace(check, match=check.match.strip(), rule=check.rule and rule_objects.vetted(check.rule))
        languages = _languages(check, files)
        in_rule = (part.get("pattern") for part in rule_objects.parts_of(check.rule))
        for pattern in (check.match, *in_rule):
            if pattern and isinstance(pattern, str):
                _refuse_pattern(check, pattern, languages)
        if check.rule:
            _refuse_rule(check, languages)
        _refuse_fix(check)
        return check

    def examples(self, check: Check, files: tuple[str, ...]) -> list[str]:
        return [one.sample for one in _languages(check, files)]

    def suits(self, check: Check, language: Language | None, ecosystem: str) -> bool:
        parsed = language and language.grammar and (check.language or language.is_code)
        return bool(parsed) and super().suits(check, language, ecosystem)

    def clues(self, check: Check, language: Language | None, ecosystem: str) -> Clues:
        return patterns.clues(check)

    def hits(self, source: Source, checks: Sequence[Check], tree: Tree) -> Iterator[Hit]:
        return patterns.hits(source, source.language, checks, tree) if source.language else iter(())

    def complaint(self, check: Check) -> str:
        return super().complaint(check) if check.match else "This code is not allowed here."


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


def _refuse_pattern(check: Check, pattern: str, languages: list[Language]) -> None:
    """An example that matches shows that an odd spelling is meant."""
    shown, bare = f"The pattern `{pattern[:200]}`", re.sub(patterns.QUOTED, "", pattern)
    if many := re.search(r"\$\.\.\.(\w+)", bare):
        raise InvalidError(f"`{many[0]}` is Semgrep's. Write $$${many[1].upper()}.")
    if "<..." in bare:
        raise InvalidError("`<... x ...>` is Semgrep's. Write $_, with `rule: {has: {pattern: x, stopBy: end}}`.")
    if not check.example and re.search(r"""["'](?:\.\.\.["']|=~/)""", pattern):
        raise InvalidError(
            "A string in a pattern matches only itself. Write $_ for any argument, and narrow it in `rule`."
        )
    if not patterns.is_name(pattern) and not any(patterns.selector(pattern, one) for one in languages):
        where = f"valid {languages[0].name}" if check.language or len(languages) == 1 else "code"
        raise InvalidError(f"{shown} is not one expression or statement of {where}.")
    if re.fullmatch(patterns.METAVARIABLE, pattern) and not patterns.is_name(pattern) and not check.rule:
        raise InvalidError(f"{shown} is only a metavariable, so it would match all code.")
    if check.example:
        return
    if not _balanced(pattern):
        raise InvalidError(f"{shown} has unmatched brackets. Write whole code, as in f($$$).")
    if re.search(r"\\[.(bsw]|\.\*(?![\w$(])|\(\s*(?:\*|\.\.)\s*\)|^\^|\)\$$", bare) and not re.match(
        r"import|use|\\", bare
    ):
        raise InvalidError(
            f"{shown} is not code. Write $_ for any name and $$$ for any arguments, or use a regex check."
        )
    # In JavaScript `$http` is a name, and in PHP and shell every variable is spelt so.
    lower = r"\$[a-z]\w*"
    if any(one.ecosystem in ("npm", "php", "") for one in languages):
        lower = r"\$\$\$[a-z]\w*|\$[a-z]\b|(?<=[(,])\s*\$[a-z]\w*(?=\s*[,)])"
    if all(one.name in ("php", "bash") for one in languages):
        lower = r"\$\$\$[a-z]\w*"
    if found := re.search(lower, bare):
        name = found[0].strip()
        raise InvalidError(
            f"A metavariable is written in capitals: use {name.upper()}, not {name}. "
            "If that very name is meant, give an `example`."
        )


def _refuse_rule(check: Check, languages: list[Language]) -> None:
    from sidecar.checks import rule_objects

    if not rule_objects.is_positive(check.rule) and (
        not check.match or re.fullmatch(patterns.METAVARIABLE, check.match)
    ):
        raise InvalidError("The `rule` doesn't say what to find. Give a `match`, or a `kind` or `pattern` in the rule.")
    if rule_objects.scans_whole_file(check.rule) and not all(patterns.clues(check)):
        raise InvalidError(
            "The `rule` would search the whole file again for each node. "
            "Give its `inside` a `kind` that is smaller than the file, such as a function's, "
            "or give a `match` that holds a name."
        )
    if any(patterns.searches(check, one) for one in languages):
        return
    where = languages[0].name if check.language else "any one language"
    for kind in (part["kind"] for part in rule_objects.parts_of(check.rule) if "kind" in part):
        if not any(rule_objects.knows(one.grammar, kind) for one in languages):
            raise InvalidError(
                f"`{kind[:60]}` is not a kind of node in {where}. Use a name from its tree-sitter grammar."
            )
    cause = rule_objects.error_in(check.rule, languages[0].grammar) if check.language else ""
    raise InvalidError(f"The `rule` is not valid in {where}. {cause}".strip())


def _refuse_fix(check: Check) -> None:
    captured = set(re.findall(r"\w+", f"{check.match} {check.rule}"))
    unbound = set(re.findall(patterns.METAVARIABLE, check.fix or "")) - captured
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
