"""The `import` check."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from sidecar.checks import packages
from sidecar.checks.hits import Hit
from sidecar.checks.imports import imports_in
from sidecar.checks.manifests import manifest_of
from sidecar.checks.source import Source, blanked, words
from sidecar.checks.statements import Import
from sidecar.model.records import Check

_QUALIFIED = {
    "rust": r"(?<![\w:$])(?:::)?(\w++(?:::\w++)++)",
    "jvm": r"(?<![\w.])(\w++(?:\.\w++)++)",
    "dotnet": r"(?<![\w.])(\w++(?:\.\w++)++)",
    "php": r"(?<![\w\\])(?=\w*+\\)\\?(\w++(?:\\\w++)*+)",
}
"""Where code can use a package by its full name, with no import."""


@lru_cache(maxsize=4096)
def clues(ecosystem: str, match: str) -> tuple[frozenset[bytes], ...]:
    """A source file that imports the package holds all the words of one of these."""
    if start := packages.stem(match):
        return (words(re.sub(r"[a-z0-9]+$", "", start)),)  # its last word may be cut short
    return tuple(words(" ".join(name)) for name in packages.modules(ecosystem, match))


def in_manifest(source: Source, checks: Sequence[Check]) -> Iterator[Hit]:
    if manifest := manifest_of(source.path):
        ecosystem, read = manifest
        for package, start, end in read(source.text):
            yield from (
                Hit(check, start, end) for check in checks if packages.is_listed(ecosystem, check.match, package)
            )


def in_code(source: Source, ecosystem: str, checks: Sequence[Check]) -> Iterator[Hit]:
    imports = imports_in(source)
    # After `mod time;`, `use time::Clock` is not from the crate of that name.
    own = set(re.findall(r"\bmod\s+(\w+);", source.code)) if ecosystem == "rust" else set()
    statements = defaultdict(list)
    for one in imports:
        if one.module.partition("::")[0] not in own:
            statements[one.start, one.end].append(one.module)
    for (start, end), modules in statements.items():
        for check in checks:
            if any(fired := [packages.is_imported(ecosystem, check.match, module) for module in modules]):
                yield Hit(check, start, end, fix=_fix(check, source.text[start:end], alone=all(fired)))
    if ecosystem in _QUALIFIED:
        yield from _qualified(source, ecosystem, checks, imports)


def _fix(check: Check, statement: str, *, alone: bool) -> str | None:
    """A fix that is a name replaces the module's name. Any other replaces the statement, if that loses no import."""
    if check.fix is None or not re.fullmatch(r"[\w@./:\\-]+", check.fix):
        return check.fix if alone else None
    names = list(re.finditer(rf"""(?<![\w-]){re.escape(check.match)}(?![\w-])""", statement))
    quoted = [name for name in names if statement[name.start() - 1] in "\"'`<"]
    name = next(iter(quoted or names), None)
    return name and statement[: name.start()] + check.fix + statement[name.end() :]


def _qualified(source: Source, ecosystem: str, checks: Sequence[Check], imports: list[Import]) -> Iterator[Hit]:
    statements = {(one.start, one.end) for one in imports}
    code = blanked(source.code, statements)
    declarations = list(re.finditer(r"\b(?:package|namespace|mod)[ \t]+([\w.\\]+)", code))
    code = blanked(code, (found.span() for found in declarations))
    separator = packages.separator(ecosystem)
    paths = (one.module.split(separator) for one in imports)
    local = {path[-1] for path in paths if path[-1] != path[0]}
    local |= {found[1] for found in declarations}
    for start, end in statements:
        local.update(re.findall(r"\bas\s+(\w+)", source.text[start:end]))
    for found in re.finditer(_QUALIFIED[ecosystem], code):
        first = found[1].partition(separator)[0]
        is_absolute = found[0].startswith(separator)
        if ecosystem in ("rust", "php") and not is_absolute and first in local:
            continue  # after `use std::time;`, `time::Instant` is not from the crate of that name
        if ecosystem == "php" and not is_absolute and declarations:
            continue  # it is relative to the file's namespace
        if ecosystem in ("rust", "jvm") and first[0].isupper():
            continue  # `Regex::new` and `Log.Level` start with a type
        for check in checks:
            if packages.is_imported(ecosystem, check.match, found[1]) and (
                not packages.is_imported(ecosystem, check.match, first) or _is_no_variable(ecosystem, found[1], check)
            ):
                yield Hit(check, *found.span(1), gist="qualified")


def _is_no_variable(ecosystem: str, name: str, check: Check) -> bool:
    """`log.info` is far more often a variable's method than a part of the package `log`. `lombok.Data` is a class."""
    if ecosystem == "jvm":
        return bool(re.search(r"\.[A-Z]+[a-z]", name))
    if ecosystem == "dotnet":  # members have capitals too, so it takes a namespace, a type and a member
        return name[0].isupper() and name.startswith(f"{check.match}.") and name.count(".") > 1
    return True
