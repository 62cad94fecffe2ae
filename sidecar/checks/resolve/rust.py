"""Rust's modules: `crate`, `self`, `super`, `#[path]`, and the other crates of a workspace."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from sidecar.checks.reading import Tree
from sidecar.checks.resolve.configs import Table, config, strings, table
from sidecar.checks.resolve.places import OUTSIDE, child, is_under, joined, nearest, parent, per_tree, upwards
from sidecar.checks.source import Source, Span, span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_TARGET_FOLDERS = ("src/bin", "tests", "examples", "benches")
_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")
_DEEPEST = 32
_PATH = re.compile(r'path\s*+=\s*+r?#*"([^"]+)"(?=#*\s*+[]),])')
_ATTRIBUTE = re.compile(rf"#\[\s*+(?:cfg_attr\b[^]]*?\b)?{_PATH.pattern}")


class Placed(NamedTuple):
    """A module whose file is named by `#[path]`."""

    names: tuple[str, ...]
    """The inline modules around it, and then its own name."""
    file: str
    span: Span


def resolve(tree: Tree, source: Source, path: str, offset: int) -> str | None:
    """The file of the innermost module on a path that is written at an offset."""
    first, *rest = full_name(tree, source, path, offset).split("::")
    root = _crate_root(tree, source.path) if first == "crate" else _crates(tree, parent(source.path)).get(first)
    return root and _file_of(tree, source, root, rest)


def _file_of(tree: Tree, source: Source, root: str, names: list[str]) -> str:
    """The last file that is reached by following some names from a crate's root."""
    found, folder = root, parent(root)
    inline: tuple[str, ...] = ()
    for name in names[:_DEEPEST]:
        folder, inline = child(folder, name), (*inline, name)
        placed = placed_by(source) if found == source.path else _placed_in(tree, found)
        if file := next((one.file for one in placed if one.names == inline), None):
            found, folder, inline = file, parent(file), ()
        elif file := next(filter(tree.is_file, (f"{folder}.rs", f"{folder}/mod.rs")), None):
            found, inline = file, ()
    return found


def full_name(tree: Tree, source: Source, path: str, offset: int) -> str:
    """A path from `crate` or from another crate, in place of one from the module in which it is written."""
    parts, root = path.split("::"), _crate_root(tree, source.path)
    if parts[0] not in ("self", "super") and parts[0] not in _declared(source):
        return path
    module = module_of(tree, source.path) + [name for start, end, name in _inline(source) if start <= offset < end]
    if parts[0] not in ("self", "super") and _file_of(tree, source, root, module + parts) == _file_of(
        tree, source, root, module
    ):
        return path
    while parts and parts[0] in ("self", "super"):
        module = module[:-1] if parts.pop(0) == "super" else module
    return "::".join(["crate", *module, *parts])


def module_of(tree: Tree, path: str) -> list[str]:
    """The modules from a file's crate down to the file."""
    root, seen = _crate_root(tree, path), {path}
    below: list[str] = []
    while path != root and (declared := _placer_of(tree, path, parent(root))) and declared[0] not in seen:
        path, below = declared[0], [*declared[1], *below]
        seen.add(path)
    within = path[len(child(parent(root), "")) :].removesuffix(".rs").removesuffix("/mod")
    return below if path == root or within in ("lib", "main") else within.split("/") + below


@lru_cache(maxsize=2)
def _module_nodes(source: Source) -> list["SgNode"]:
    """What is in `cfg_net! { ... }` is only tokens to the parser. With no name before it, it is a block.

    A block can't stand everywhere that a macro can, so the text as it is written has the last word.
    """
    opened, count = re.subn(r"\b\w++!(?=\s*+\{)", lambda name: " " * len(name[0]), source.text)
    readings = (Source(source.path, opened), source) if count else (source,)
    by_start = {span(node)[0]: node for one in readings for node in one.nodes(["mod_item"])}
    return [by_start[start] for start in sorted(by_start)]


@lru_cache(maxsize=2)
def _modules(source: Source) -> list[tuple[int, int, str, bool]]:
    named = ((node, node.field("name")) for node in _module_nodes(source))
    return [(*span(node), name.text(), bool(node.field("body"))) for node, name in named if name]


@lru_cache(maxsize=2)
def _inline(source: Source) -> list[tuple[int, int, str]]:
    return [(start, end, name) for start, end, name, has_body in _modules(source) if has_body]


@lru_cache(maxsize=2)
def _declared(source: Source) -> set[str]:
    return {name for _, _, name, _ in _modules(source)}


@lru_cache(maxsize=2)
def placed_by(source: Source) -> list[Placed]:
    found = []
    around: list[tuple[int, str, str]] = []  # each inline module's end, name and folder
    is_top = source.path.rpartition("/")[2] in ("mod.rs", "lib.rs", "main.rs")
    for node in _module_nodes(source) if _PATH.search(source.text) else ():
        (start, end), named, paths = span(node), node.field("name"), _paths(node)
        name = named.text() if named else ""
        around = [one for one in around if one[0] > start]
        folder = around[-1][2] if around else parent(source.path) if paths or is_top else source.path[: -len(".rs")]
        if node.field("body"):
            around.append((end, name, joined(folder, [*paths, name][0])))
        else:
            names = (*(one[1] for one in around), name)
            found += [Placed(names, file, (start, end)) for one in paths if (file := joined(folder, one)) != OUTSIDE]
    return found


def _paths(module: "SgNode") -> list[str]:
    """With `cfg_attr`, there may be one for each platform."""
    found, node = [], module.prev()
    while node and (node.kind() == "attribute_item" or node.kind().endswith("comment")):
        found += [path[1]] if (path := _ATTRIBUTE.match(node.text())) else []
        node = node.prev()
    return found[::-1]


@per_tree
def _placed_in(tree: Tree, path: str) -> list[Placed]:
    text = tree.text(path) or ""
    return placed_by(Source(path, text)) if _PATH.search(text) else []


@per_tree
def _placer_of(tree: Tree, path: str, top: str) -> tuple[str, tuple[str, ...]] | None:
    """The file, beside or above this one and within a folder, that makes a module of it, and the module's names."""
    folders = takewhile(lambda folder: is_under(folder, top), upwards(parent(path)))
    return next(filter(None, (_placed_from(tree, folder).get(path) for folder in folders)), None)


@per_tree
def _placed_from(tree: Tree, folder: str) -> dict[str, tuple[str, tuple[str, ...]]]:
    files = (child(folder, name) for name in sorted(tree.entries(folder)) if name.endswith(".rs"))
    return {one.file: (file, one.names) for file in files for one in _placed_in(tree, file)}


def _manifest(tree: Tree, folder: str) -> Table:
    return config(tree, child(folder, "Cargo.toml"))


def _library(tree: Tree, package: str) -> str:
    return joined(package, [*strings(table(_manifest(tree, package), "lib").get("path")), "src/lib.rs"][0])


@per_tree
def _crate_root(tree: Tree, path: str) -> str:
    package = nearest(tree, parent(path), "Cargo.toml")
    if package is None:
        package = next((parent(one) for one in upwards(parent(path)) if one.rpartition("/")[2] == "src"), "")
    manifest = _manifest(tree, package)
    targets = [
        one for kind in ("bin", "test", "example") if isinstance(manifest.get(kind), list) for one in manifest[kind]
    ]
    named = [joined(package, name) for target in targets for name in strings(table(target).get("path"))]
    roots = [_library(tree, package), child(package, "src/main.rs"), *named]
    if path in roots or path == child(package, "build.rs"):
        return path
    for folder in (child(package, name) for name in _TARGET_FOLDERS):
        if is_under(path, folder) and not any(parent(root) == folder for root in named):
            own = child(folder, path[len(folder) + 1 :].partition("/")[0])
            roots.append(path if own == path else f"{own}/main.rs" if tree.is_file(f"{own}/main.rs") else f"{own}.rs")
    above = [root for root in roots if root != OUTSIDE and is_under(path, parent(root))]
    return max(above, key=lambda root: (len(parent(root)), tree.is_file(root)), default=path)


@per_tree
def _crates(tree: Tree, folder: str) -> dict[str, str]:
    """The root file of each crate of the repository that code in a folder can name."""
    if (package := nearest(tree, folder, "Cargo.toml")) is None:
        return {}
    manifest = _manifest(tree, package)
    top = next((one for one in upwards(package) if "workspace" in _manifest(tree, one)), package)
    shared = table(_manifest(tree, top), "workspace", "dependencies")
    patched = table(_manifest(tree, top), "patch", "crates-io")
    places = {_library_name(manifest): package}
    for section in (manifest, *table(manifest, "target").values()):
        for name, entry in (pair for kind in _DEPENDENCIES for pair in table(section, kind).items()):
            base, entry = (top, table(shared, name)) if table(entry).get("workspace") else (package, table(entry))
            paths = [joined(base, one) for one in strings(entry.get("path"))]
            for place in (paths or [joined(top, one) for one in strings(table(patched, name).get("path"))])[:1]:
                known_as = "" if "package" in entry else _library_name(_manifest(tree, place))
                places[known_as or name.replace("-", "_")] = place
    return {name: root for name, place in places.items() if (root := _library(tree, place)) != OUTSIDE}


def _library_name(manifest: Table) -> str:
    names = [name for section in ("lib", "package") for name in strings(table(manifest, section).get("name"))]
    return names[0].replace("-", "_") if names else ""
