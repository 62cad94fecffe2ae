"""The file that a path means to JavaScript and TypeScript, which may leave out an extension or `/index`."""

import posixpath

from sidecar.checks.reading import Tree
from sidecar.checks.resolve.configs import config, strings
from sidecar.checks.resolve.places import child, joined, per_tree

_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".d.ts", ".mts", ".mjs", ".cts", ".cjs", ".vue", ".svelte", ".json")
_COMPILED_FROM = {
    ".js": (".ts", ".tsx", ".js", ".jsx", ".d.ts"),
    ".jsx": (".tsx", ".jsx"),
    ".mjs": (".mts", ".mjs", ".d.mts"),
    ".cjs": (".cts", ".cjs", ".d.cts"),
}


@per_tree
def file_at(tree: Tree, path: str, is_folder: bool) -> str | None:
    """`is_folder`: the import was written so that only a folder will do, as `./a/` and `..` are."""
    if not is_folder and (file := _with_extension(tree, path)):
        return file
    if not tree.is_folder(path):
        return None
    manifest = config(tree, child(path, "package.json"))
    entries = [joined(path, one) for field in ("module", "main", "types") for one in strings(manifest.get(field))]
    stems = [stem for entry in entries for stem in (entry, child(entry, "index"))]
    return next(filter(None, (_with_extension(tree, stem) for stem in (*stems, child(path, "index")))), None)


def _with_extension(tree: Tree, path: str) -> str | None:
    folder, _, name = path.rpartition("/")
    entries = tree.entries(folder)
    stem, extension = posixpath.splitext(name)
    names = [stem + other for other in _COMPILED_FROM.get(extension, (extension,))]
    names += [name + other for other in _EXTENSIONS]
    return next((child(folder, one) for one in names if entries.get(one) is False), None)


def starred(patterns: list[str], name: str) -> tuple[str, str] | None:
    """The key of `paths`, `exports` or `imports` that fits a name best, and what its `*` stands for."""
    if name in patterns:
        return name, ""
    fitting = []
    for pattern in patterns:
        before, star, after = pattern.partition("*")
        if star and len(name) >= len(before + after) and name.startswith(before) and name.endswith(after):
            fitting.append((len(before), len(after), pattern, name[len(before) : len(name) - len(after)]))
    return max(fitting)[2:] if fitting else None
