"""Refusing a check that could never do what its author means."""

import re

from msgspec.structs import replace

from sidecar.checks import globs, patterns
from sidecar.checks.languages import LANGUAGES, Language, language_named, language_of
from sidecar.checks.rulebook import Rule, Rulebook, suits
from sidecar.checks.source import Source
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check, Node

MATCH_CHARACTERS = 10_000
_MANIFESTS = "pyproject.toml requirements.txt package.json go.mod Cargo.toml pom.xml build.gradle composer.json"


def validate(check: Check, files: tuple[str, ...]) -> Check:
    """The check as it should be stored (language normalised), or InvalidError. `files` are the decision's own."""
    if check.kind in ("import", "pattern"):
        check = replace(check, match=check.match.strip())
    check = replace(check, language=check.language.strip() and _language(check).name)
    files = check.files or files
    if check.kind == "frozen":
        if not files:
            raise InvalidError("A frozen check needs `files`, its own or the decision's. `**` freezes everything.")
        if check.match.strip():
            raise InvalidError("A frozen check takes no `match`. Name what is frozen in `files`.")
        return check
    if not check.match or len(check.match) > MATCH_CHARACTERS:
        raise InvalidError(f"The {check.kind} check needs a `match` of 1 to {MATCH_CHARACTERS:,} characters.")
    if check.kind == "import":
        _import(check)
    elif check.kind == "pattern":
        _pattern(check, files)
    else:
        _expression(check)
    return check


def _language(check: Check) -> Language:
    usable = [one for one in LANGUAGES if suits(replace(check, language=one.name), one, "")]
    named = language_named(check.language)
    if not named or named not in usable:
        names = ", ".join(sorted(one.name for one in usable))
        raise InvalidError(f"{check.language[:40]!r} is not a language for {check.kind} checks. Use one of: {names}.")
    return named


def _require_example(check: Check, paths: list[str]) -> None:
    book = Rulebook([Rule(Node(change_id="", title=""), check, (), ())])
    sources = (Source(path, text) for path in paths for text in _readings(check.example, language_of(path)))
    if check.example and not any(map(book.violations, sources)):
        hint = "" if check.kind == "import" else " $A stands for one node and $$$ for any number, in capitals."
        raise InvalidError(f"The {check.kind} check `{check.match[:200]}` doesn't match its own example.{hint}")


def _readings(example: str, language: Language | None) -> list[str]:
    """An example is often a fragment, which some grammars read properly only as a whole statement."""
    return [example, example + ";", *([language.body % example] if language and language.body else [])]


def _samples(languages: list[Language]) -> list[str]:
    return ["example" + language.files.split()[0] for language in languages]


def _import(check: Check) -> None:
    if not re.fullmatch(r"[\w@#~$./:\\+-]+\*{0,2}", check.match) or not re.search(r"\w", check.match):
        raise InvalidError(
            f"`{check.match[:200]}` is not a module or package. Give one name, such as requests, with no version."
        )
    _require_example(check, [*_samples([one for one in LANGUAGES if one.ecosystem]), *_MANIFESTS.split()])


def _pattern(check: Check, files: tuple[str, ...]) -> None:
    languages = [one for one in LANGUAGES if suits(check, one, "")]
    if not check.language:
        in_scope = [language_of(one) for glob in files for one in globs.expanded(glob.partition("::")[0])]
        if in_scope and all(in_scope):
            languages = [one for one in languages if one in in_scope]
        if not languages:
            raise InvalidError(
                "A pattern with no `language` applies to code, and its files hold none. Give `language`."
            )
    if not patterns.is_name(check.match) and not any(patterns.selector(check.match, one) for one in languages):
        where = f"valid {languages[0].name}" if check.language or len(languages) == 1 else "code"
        raise InvalidError(f"The pattern `{check.match[:200]}` is not one expression or statement of {where}.")
    if re.fullmatch(patterns.METAVARIABLE, check.match) and not patterns.is_name(check.match):
        raise InvalidError(f"The pattern `{check.match[:200]}` is only a metavariable, so it would match all code.")
    if check.example:
        _require_example(check, _samples(languages))
    elif not _balanced(check.match):
        raise InvalidError(f"The pattern `{check.match[:200]}` has unmatched brackets. Write whole code, as in f($$$).")
    elif (lower := re.search(r"\$[a-z]\w*", re.sub(patterns.QUOTED, "", check.match))) and not any(
        one.ecosystem in ("npm", "php", "") for one in languages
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


def _expression(check: Check) -> None:
    from sidecar.checks.regexes import compiled

    expression = compiled(check.match)
    if check.example and not expression.search(Source("", check.example).text):
        raise InvalidError(f"The expression `{check.match[:200]}` doesn't match its own example.")
