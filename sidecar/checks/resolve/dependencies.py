"""The project's own files that a source file depends on, in any language that has a resolver."""

import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from sidecar.checks.imports import imports_in
from sidecar.checks.reading import Tree
from sidecar.checks.resolve.places import parent
from sidecar.checks.source import Source, blanked
from sidecar.checks.statements import Import

_QUALIFIED = {
    "rust": r"(?<![\w:])[a-z_]\w*+(?>::\w++)++",
    "jvm": r"(?<![\w.])[a-z]\w*+(?>\.\w++){2,}+",
    "dotnet": r"(?<![\w.])[A-Z]\w*+(?>\.\w++)++",
}
"""Where code can use a name from another package with no import."""


def dependencies(source: Source, tree: Tree, matters: Callable[[str], object] = bool) -> Iterator[tuple[Import, str]]:
    """Each import, or full name in code, with each file that it names and that `matters`."""
    ecosystem = source.ecosystem
    if ecosystem == "npm":
        found = _of_script(source, tree, matters)
    elif ecosystem == "python":
        from sidecar.checks.resolve import python

        found = python.resolved(tree, source.path, imports_in(source))
    elif ecosystem == "go":
        from sidecar.checks.resolve import go

        found = (
            (one, file) for one in imports_in(source) for file in go.resolve(tree, parent(source.path), one.module)
        )
    else:
        found = _with_full_names(source, tree, ecosystem) if ecosystem in _QUALIFIED else iter(())
    return ((one, file) for one, file in found if file and file != source.path and matters(file))


def _of_script(source: Source, tree: Tree, matters: Callable[[str], object]) -> Iterator[tuple[Import, str | None]]:
    from sidecar.checks import script_imports
    from sidecar.checks.resolve.scripts import lost_alias, resolve

    def is_wanted(module: str) -> object:
        file = resolve(tree, source.path, module)
        return matters(file) if file else lost_alias(tree, source.path, module)

    for one in script_imports.imports(source, is_wanted):
        if file := resolve(tree, source.path, one.module):
            yield one, file
        elif name := lost_alias(tree, source.path, one.module)[:200]:
            tree.unchecked[name] = (
                f"Imports of `{name}` went unchecked: it is neither a declared package nor a known alias. "
                "List it in package.json, or in the `paths` of tsconfig.json or jsconfig.json."
            )


def _with_full_names(source: Source, tree: Tree, ecosystem: str) -> Iterator[tuple[Import, str | None]]:
    from sidecar.checks.bindings import aliases
    from sidecar.checks.resolve import namespaces, rust, unimported

    def files(one: Import) -> tuple[str | None, ...]:
        if ecosystem == "rust":
            return (rust.resolve(tree, source, one.module, one.start),)
        return namespaces.resolve(tree, source, one.module, one.alias == "*")

    imports = imports_in(source)
    yield from ((one, file) for one in imports for file in files(one))
    for placed in rust.placed_by(source) if ecosystem == "rust" else ():
        yield Import(placed.names[-1], source.position(placed.span[0])[0], *placed.span), placed.file
    names = aliases(source)
    declarations = re.finditer(r"\b(?:package|namespace)[ \t]+[\w.]+|\bpub\s*\(in [^)]*\)", source.code)
    code = blanked(source.code, [*((one.start, one.end) for one in imports), *(one.span() for one in declarations)])
    for found in re.finditer(_QUALIFIED[ecosystem], code):
        first = re.split(r"\W", found[0], maxsplit=1)[0]
        one = Import(names.get(first, first) + found[0][len(first) :], source.position(found.start())[0], *found.span())
        # The use of an imported name is a dependency of its own only if it leads further than the import.
        known = files(replace(one, module=names[first])) if first in names else ()
        yield from ((one, file) for file in files(one) if file not in known)
    if ecosystem != "rust":
        yield from unimported.uses(tree, source, code)
