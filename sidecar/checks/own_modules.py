"""Whether an import reaches a banned module of the project by another route: a relative path, or an alias.

A module's own files are left to import each other.
"""

from sidecar.checks import packages
from sidecar.checks.reading import Tree
from sidecar.checks.source import Source
from sidecar.checks.statements import Import


def reaches(source: Source, tree: Tree, ecosystem: str, match: str, one: Import) -> bool:
    def is_banned(module: str) -> bool:
        return packages.is_imported(ecosystem, match, module, is_member=one.is_member)

    if ecosystem == "python" and one.module.startswith("."):
        from sidecar.checks.resolve.places import parent
        from sidecar.checks.resolve.python import full_names

        names = full_names(tree, parent(source.path), one.module)
        return any(is_banned(name) and not packages.is_imported(ecosystem, match, own) for name, own in names)
    if ecosystem == "rust" and match.startswith("crate::"):
        from sidecar.checks.resolve import rust

        own = "::".join(["crate", *rust.module_of(tree, source.path)])
        return is_banned(rust.full_name(tree, source, one.module, one.start)) and not is_banned(own)
    return ecosystem == "npm" and _script_reaches(source.path, tree, match, one.module)


def _script_reaches(importer: str, tree: Tree, match: str, module: str) -> bool:
    # A bare name is a library's. An exact one bans a spelling, such as a package's top-level index.
    if "/" not in match or match.endswith("$") or match.startswith(".") or packages.stem(match):
        return False
    from sidecar.checks.resolve import scripts
    from sidecar.checks.resolve.places import is_under

    place = scripts.place_named(tree, importer, match.rstrip("*").rstrip("/"))

    def holds(path: str | None) -> bool:
        return bool(place and path and (is_under(path, place) or path.rpartition(".")[0] == place))

    return bool(place) and not holds(importer) and holds(scripts.resolve(tree, importer, module))
