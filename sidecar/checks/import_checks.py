"""The `import` check."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from sidecar.checks import member_uses, own_modules, packages
from sidecar.checks.hits import Hit
from sidecar.checks.imports import imports_in
from sidecar.checks.manifests import manifest_of
from sidecar.checks.reading import Tree
from sidecar.checks.source import Source, blanked, words
from sidecar.checks.statements import Import
from sidecar.model.records import Check

_QUALIFIED = {
    "rust": r"(?<![\w:$])(?:::)?(\w++(?>::\w++)++)",
    "jvm": r"(?<![\w.])(\w++(?>\.\w++)++)",
    "dotnet": r"(?<![\w.])(\w++(?>\.\w++)++)",
    "php": r"(?<![\w\\])(?=\w*+\\)\\?(\w++(?>\\\w++)*+)",
}
"""Where code can use a package by its full name, with no import."""


@lru_cache(maxsize=4096)
def clues(ecosystem: str, match: str) -> tuple[frozenset[bytes], ...]:
    """A source file that imports the package holds all the words of one of these."""
    if start := packages.stem(match):
        return (words(re.sub(r"[a-z0-9]+$", "", start)),)  # its last word may be cut short
    names = packages.modules(ecosystem, match)
    if ecosystem in ("python", "npm") or match.startswith(("crate::", "java.lang.")):
        return tuple(words(name[-1]) for name in names)  # a relative import names only the end
    return tuple(words(" ".join(name)) for name in names)


def in_manifest(source: Source, checks: Sequence[Check]) -> Iterator[Hit]:
    if manifest := manifest_of(source.path):
        ecosystem, read = manifest
        for package, start, end in read(source.text):
            yield from (
                Hit(check, start, end) for check in checks if packages.is_listed(ecosystem, check.match, package)
            )


def in_code(source: Source, tree: Tree, ecosystem: str, checks: Sequence[Check]) -> Iterator[Hit]:
    imports = imports_in(source)
    # After `mod time;`, `use time::Clock` is not from the crate of that name.
    own = set(re.findall(r"\bmod\s+(\w+);", source.code)) if ecosystem == "rust" else set()
    statements = defaultdict(list)
    for one in imports:
        statements[one.start, one.end].append(one)

    def fires(check: Check, one: Import) -> bool:
        if one.is_type and check.ignore_types:
            return False
        is_library = one.module.partition("::")[0] not in own
        if is_library and packages.is_imported(ecosystem, check.match, one.module, is_member=one.is_member):
            return True
        return own_modules.reaches(source, tree, ecosystem, check.match, one)

    qualified = list(_qualified(source, tree, ecosystem, checks, imports)) if ecosystem in _QUALIFIED else []
    yield from qualified
    for check in checks:
        settled = {one.start for one in imports if one.is_type and check.ignore_types}
        for (start, end), named in statements.items():
            if any(fired := [fires(check, one) for one in named]):
                settled.add(start)
                yield Hit(check, start, end, fix=_fix(check, source.text[start:end], alone=all(fired)))
        places = set(member_uses.uses(source, ecosystem, check.match, settled))
        reported = {hit.start for hit in qualified if hit.check == check}
        yield from (Hit(check, start, end, gist="member") for start, end in sorted(places) if start not in reported)


def _fix(check: Check, statement: str, *, alone: bool) -> str | None:
    """A fix that is a name replaces the module's name. Any other replaces the statement, if that loses no import."""
    if check.fix is None or not re.fullmatch(r"[\w@./:\\-]+", check.fix):
        return check.fix if alone else None
    names = list(re.finditer(rf"""(?<![\w-]){re.escape(check.match.removesuffix("$"))}(?![\w-])""", statement))
    quoted = [name for name in names if statement[name.start() - 1] in "\"'`<"]
    name = next(iter(quoted or names), None)
    return name and statement[: name.start()] + check.fix + statement[name.end() :]


def _qualified(
    source: Source, tree: Tree, ecosystem: str, checks: Sequence[Check], imports: list[Import]
) -> Iterator[Hit]:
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
        if ecosystem == "rust" and first in ("self", "super"):
            one = Import(found[1], 0, *found.span(1))
            reached = (check for check in checks if own_modules.reaches(source, tree, ecosystem, check.match, one))
            yield from (Hit(check, one.start, one.end, gist="qualified") for check in reached)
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
