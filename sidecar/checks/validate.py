"""Refusing a check that could never do what its author means."""

from msgspec.structs import replace

from sidecar.checks.kinds import kind_of
from sidecar.checks.languages import LANGUAGES, Language, language_named, language_of
from sidecar.checks.rulebook import Rule, Rulebook
from sidecar.checks.source import Source
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check, Node

MATCH_CHARACTERS = 10_000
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
    for expression in filter(None, [check.unless]):
        from sidecar.checks.regexes import compiled

        compiled(expression)
    files = check.files or files
    check = kind.validated(replace(check, language=check.language.strip() and _language(check).name), files)
    if "example" in takes and (check.example or check.allowed) and (paths := kind.examples(check, files)):
        _try_examples(check, paths)
    return check


def _language(check: Check) -> Language:
    usable = [one for one in LANGUAGES if kind_of(check.kind).suits(replace(check, language=one.name), one, "")]
    named = language_named(check.language)
    if not named or named not in usable:
        names = ", ".join(sorted(one.name for one in usable))
        raise InvalidError(f"{check.language[:40]!r} is not a language for {check.kind} checks. Use one of: {names}.")
    return named


def _try_examples(check: Check, paths: list[str]) -> None:
    """`allowed` is tried in the language in which `example` fired, as another may misread it."""
    book = Rulebook([Rule(Node(change_id="", title=""), check, (), ())])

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
