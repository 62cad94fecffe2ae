"""The modules of JavaScript and TypeScript, and of the scripts in Vue, Svelte and Astro files."""

import posixpath
import re

from sidecar.checks.languages import language_of
from sidecar.checks.reading import Tree
from sidecar.checks.resolve import script_packages, tsconfig
from sidecar.checks.resolve.configs import table
from sidecar.checks.resolve.places import OUTSIDE, child, joined, nearest, parent, per_tree
from sidecar.checks.resolve.script_files import file_at, starred

_USUAL_ALIASES = {"@": ("src", "app", "."), "~": ("src", "app", "."), "$lib": ("src/lib",)}
"""No package can have these names. They are often set in a bundler's config, which is code, or in a generated file."""


def resolve(tree: Tree, importer: str, module: str) -> str | None:
    """The file that an import means. It may be yet to be written, if the import can't be of a library."""
    module = module.partition("?")[0]
    folder = parent(importer)
    if module.partition("/")[0] in (".", ".."):
        path = joined(folder, module)
        found = file_at(tree, path, module.rpartition("/")[2] in ("", ".", "..")) or path
    else:
        found = _named(tree, folder, _config_for(tree, importer), module)
    if found == OUTSIDE or "node_modules/" in found:
        return None
    if tree.is_file(found) or language_of(found):
        return found
    extension = ".js" if importer.endswith(("js", "jsx")) else ".ts"
    return (child(found, "index") if tree.is_folder(found) else found) + extension


def lost_alias(tree: Tree, importer: str, module: str) -> str:
    """For an import that leads to no file: how it starts, if it may be of the project's own code all the same."""
    module, config = module.partition("?")[0], _config_for(tree, importer)
    if config in tree.unchecked or not (name := script_packages.unknown_name(tree, parent(importer), module)):
        return ""
    package = script_packages.manifest(tree, nearest(tree, parent(importer), "package.json") or "")
    mapped = [*table(package, "imports"), *(tsconfig.settings(tree, config).paths if config else ())]
    return "" if starred([one for one in mapped if one != "*"], module) else name


def place_named(tree: Tree, importer: str, module: str) -> str | None:
    """The folder, or the file less its extension, that a name such as `src/db` or `@app/db` stands for."""
    folder = parent(importer)
    found = _named(tree, folder, _config_for(tree, importer), module)
    if found == OUTSIDE and "/" in module:
        paths = (joined(top, module) for top in ("", nearest(tree, folder, "package.json") or ""))
        found = next((path for path in paths if tree.is_folder(path) or file_at(tree, path, False)), OUTSIDE)
    if found == OUTSIDE:
        return None
    stem = posixpath.splitext(found)[0] if tree.is_file(found) else found
    return stem.removesuffix("/index").removesuffix("/package")


_config_for = per_tree(tsconfig.config_for)


@per_tree
def _named(tree: Tree, folder: str, config: str | None, module: str) -> str:
    """The file for a name that isn't relative, or where it would be, or OUTSIDE."""
    settings = tsconfig.settings(tree, config) if config else tsconfig.Settings()
    alias, star = starred(list(settings.paths), module) or ("", "")
    targets = settings.paths.get(alias, [])
    paths = [joined("", target.replace("*", star)) for target in targets]
    paths += [] if settings.base_url is None else [joined(settings.base_url, module)]
    for path in paths:
        if found := file_at(tree, path, False):
            return found
    if package := script_packages.package_of(tree, folder, module):
        return script_packages.exported(tree, *package)
    if targets and (not re.match(r"@?[\w*]", alias) or _starts_here(tree, targets[0], star)):
        return paths[0]
    return _by_package(tree, folder, module) if module.startswith(("#", "@/", "~/", "$lib")) else OUTSIDE


def _starts_here(tree: Tree, target: str, star: str) -> bool:
    """`@app/*` may cover libraries too. It doesn't where the folder that it leads to exists."""
    return tree.is_folder(joined("", target.partition("*")[0] + star.partition("/")[0])) and "/" in star


def _by_package(tree: Tree, folder: str, module: str) -> str:
    package = nearest(tree, folder, "package.json") or ""
    if targets := script_packages.mapped(table(script_packages.manifest(tree, package), "imports"), module):
        own = [target for target in targets if target.startswith("./")]
        if not own and (other := script_packages.package_of(tree, folder, targets[0])):
            return script_packages.exported(tree, *other)
        return script_packages.source_of(tree, package, own) or (joined(package, own[0]) if own else OUTSIDE)
    alias, _, rest = module.partition("/")
    paths = [joined(package, f"{top}/{rest}") for top in _USUAL_ALIASES.get(alias, ())]
    files = (file_at(tree, path, False) for path in paths)
    return next(filter(None, files), None) or next((one for one in paths if tree.is_folder(parent(one))), OUTSIDE)
