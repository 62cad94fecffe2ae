"""Where code uses a member of a module that it imports whole, as `os.getenv(...)` does after `import os`."""

import re
from collections.abc import Iterator

from sidecar.checks import packages
from sidecar.checks.bindings import Binding, aliases, bindings
from sidecar.checks.imports import imports_in
from sidecar.checks.source import Source, Span, blanked

_JAVA_LANG = Binding("*", "java.lang", 0, 0)


def uses(source: Source, ecosystem: str, match: str, skipped: set[int]) -> Iterator[Span]:
    """`skipped` holds the offsets of the statements whose names are not to be followed."""
    joint = "::" if ecosystem == "rust" else "."
    name = match.removeprefix("node:").removesuffix("$")
    if joint not in name or not _may_be_member(source, ecosystem, name):
        return
    imported = [*bindings(source), *([_JAVA_LANG] if ecosystem == "jvm" else [])]
    spellings = set()
    for one in (one for one in imported if one.start not in skipped or one is _JAVA_LANG):
        if ecosystem == "npm" and f"{one.name}.".startswith(f"{name}."):
            yield one.start, one.end  # the member itself is imported
        elif one.local != "_" and (rest := _after(ecosystem, one.name, name, joint)):
            spellings.add(_spelling(source, ecosystem, one.local, rest))
    if spellings := set(filter(None, spellings)):
        code = blanked(source.code, ((one.start, one.end) for one in imported))
        between = r"\s*+::\s*+" if ecosystem == "rust" else r"\s*+[?!]?\.\s*+"
        choices = "|".join(between.join(map(re.escape, parts)) for parts in sorted(spellings))
        before = r"(?<!::)" if ecosystem == "rust" else r"(?:(?<!\.)|(?<=\.\.\.))"
        yield from (found.span() for found in re.finditer(rf"(?<![\w$]){before}(?:{choices})(?![\w$])", code))


def _may_be_member(source: Source, ecosystem: str, name: str) -> bool:
    """Spares a script its parse, unless it imports what the name starts with."""
    modules = (one.module.removeprefix("node:") for one in imports_in(source))
    return ecosystem != "npm" or any(name.startswith(f"{module}.") for module in modules)


def _after(ecosystem: str, module: str, name: str, joint: str) -> list[str]:
    """The members that lead from a module to a name. In Go, people say `exec.Command` for `os/exec.Command`."""
    starts = [module, module.rpartition(packages.separator(ecosystem))[2]] if ecosystem == "go" else [module]
    return next((name[len(start + joint) :].split(joint) for start in starts if name.startswith(start + joint)), [])


def _spelling(source: Source, ecosystem: str, local: str, members: list[str]) -> tuple[str, ...]:
    """How the file would write the name. Nothing if, unqualified, it would more likely be something else."""
    if local != "*":
        return local, *members
    first = members[0]
    defines = rf"\b(?:class|def|enum|fn|func|fun|interface|record|struct|type)\s+{re.escape(first)}\b"
    if first in aliases(source) or re.search(defines, source.code):
        return ()
    # Importing a package opens none of the packages within it, so `logging` isn't java.util.logging.
    if (ecosystem == "jvm" and not first[:1].isupper()) or (ecosystem == "dotnet" and len(members) == 1):
        return ()
    return tuple(members)
