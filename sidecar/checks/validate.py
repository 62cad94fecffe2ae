"""Refusing a check that could never do what its author means."""

import re

from msgspec.structs import replace

from sidecar.checks import globs
from sidecar.checks.kinds import kind_of
from sidecar.checks.languages import LANGUAGES, Language, language_named, language_of
from sidecar.checks.rule import IMPORT_KINDS
from sidecar.checks.rulebook import Rulebook
from sidecar.checks.source import Source
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check

MATCH_CHARACTERS = 10_000
_OTHER_TOOLS = {"$all": "**", "$test": "*_test.go", "./...": "**"}
_NEWER_FIELDS = ("rule", "layers", "allow", "contains", "unless", "ignore_types", "allowed")
"""A kind that has no use for one of these refuses it. Stored checks may hold an idle `fix` or `example`."""


def validate(check: Check, files: tuple[str, ...]) -> Check:
    """The check as it should be stored (language normalised), or InvalidError. `files` are the decision's own."""
    kind = kind_of(check.kind)
    takes = kind.fields(check).split()
    if idle := [name for name in _NEWER_FIELDS if getattr(check, name) and name not in takes]:
        raise InvalidError(f"`{idle[0]}` means nothing to the {check.kind} check, which takes: {', '.join(takes)}.")
    if "match" in takes and (not (check.match or check.rule) or len(check.match) > MATCH_CHARACTERS):
        raise InvalidError(f"The {check.kind} check needs a `match` of 1 to {MATCH_CHARACTERS:,} characters.")
    if check.unless:
        from sidecar.checks.regexes import matches_anything

        if matches_anything(check.unless):
            raise InvalidError(f"Every line matches `unless: {check.unless[:200]}`, so the check could never fire.")
    files = check.files or files
    check = kind.validated(replace(check, language=check.language.strip() and _language(check).name), files)
    _refuse_empty_scope(check, files)
    if "example" in takes and (check.example or check.allowed) and (paths := kind.examples(check, files)):
        _try_examples(check, paths)
    return check


def _refuse_empty_scope(check: Check, files: tuple[str, ...]) -> None:
    """Only the check's own globs are held to a spelling, since a decision's may be there for other ends."""
    for glob in (*check.files, *check.exclude):
        path = glob.partition("::")[0].removeprefix("!")
        if re.search(r"^\^|\$$|\\\.|(?:^|/)\.[*+](?:\\|/.*\$)|\(.+\|.+\)", path):
            raise InvalidError(
                f"`{glob[:200]}` is not a glob. Write `/src/` for `^src/`, and `*.{{ts,js}}` for a choice."
            )
        if path in _OTHER_TOOLS:
            raise InvalidError(f"`{path}` is not a glob. Write `{_OTHER_TOOLS[path]}`.")
        if package := re.fullmatch(r"\.\.([\w.]+?)\.\.|([\w.]+?)\.\.", path):
            folder = (package[1] or package[2]).replace(".", "/")
            raise InvalidError(f"`files` holds paths, not packages. Write `**/{folder}/` for `{path[:200]}`.")
        if path.endswith("/..."):
            raise InvalidError(f"`{path[:200]}` is not a glob. Write `{path[:-3][:200]}`.")
    if files and all(glob.startswith("!") for glob in files):
        raise InvalidError(
            "`files` only leaves files out, so it covers none. Put those globs in `except`, with no `!`."
        )
    named = [language_of(one) for glob in check.files for one in globs.expanded(glob.partition("::")[0])]
    suited = (not one or kind_of(check.kind).suits(check, one, "") for one in named)
    if check.language and named and check.kind not in IMPORT_KINDS and not any(suited):
        raise InvalidError(f"`language` is {check.language}, but `files` names only files of other languages.")


def _language(check: Check) -> Language:
    usable = [one for one in LANGUAGES if kind_of(check.kind).suits(replace(check, language=one.name), one, "")]
    named = language_named(check.language)
    if not named or named not in usable:
        names = ", ".join(sorted(one.name for one in usable))
        raise InvalidError(f"{check.language[:40]!r} is not a language for {check.kind} checks. Use one of: {names}.")
    return named


def _try_examples(check: Check, paths: list[str]) -> None:
    """`allowed` is tried in the language in which `example` fired, as another may misread it."""
    book = Rulebook.of_check(check)

    def fires(path: str, text: str) -> bool:
        return any(book.violations(Source(path, one)) for one in _readings(text, language_of(path)))

    name = f"The {check.kind} check `{check.match[:200] or 'rule'}`"
    if check.example and not (paths := [path for path in paths if fires(path, check.example)]):
        hint = " $A stands for one node and $$$ for any number, in capitals." if check.kind == "pattern" else ""
        raise InvalidError(f"{name} doesn't match its own example.{hint}")
    if check.allowed and (all if check.example else any)(fires(path, check.allowed) for path in paths):
        raise InvalidError(f"{name} fires on its `allowed` code. Narrow it, for example with `unless`.")


def _readings(example: str, language: Language | None) -> list[str]:
    """An example is often a fragment, which some grammars read properly only as a whole statement."""
    if not (language and language.is_code):
        return [example]
    return [example, example + ";", *([language.body % example] if language.body else [])]
