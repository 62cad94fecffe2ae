"""Python's modules: relative imports, `src` layouts, namespace packages, and several projects in one repository."""

import re
import sys
from collections.abc import Iterator

from sidecar.checks.reading import Tree
from sidecar.checks.resolve.places import OUTSIDE, child, joined, parent, per_tree, subfolders, upwards
from sidecar.checks.statements import Import

_SUFFIXES = (".py", ".pyi", ".pyx")
_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "pytest.ini")
_ROOT_SETTING = (
    r"\b(?:where|from|package[-_]dir|pythonpath|sources|python-source|module-root)\s*+=\s*+"
    r"(\[[^][]*+]|\{[^{}]*+}|[^\n]*+)|package-dir]\s*+([^\n]*+)"
)
"""How setuptools, Poetry, Hatch, maturin, uv and pytest name the folder that holds the packages."""
_DEEPEST_PROJECT = 4


def resolved(tree: Tree, path: str, imports: list[Import]) -> Iterator[tuple[Import, str | None]]:
    """Each import of a file, with the file that it means. That may be yet to be written, if its package is there."""
    folder = parent(path)
    named = {one.module.partition(".")[0] for one in imports}.intersection(folder.split("/"))
    start = _outside_namespaces(tree, folder, frozenset(named))
    for one in imports:
        if one.module.startswith("."):
            yield one, _relative(tree, folder, one.module, one.is_member)
        else:
            yield one, _absolute(tree, start, one.module, one.is_member)


@per_tree
def _outside_namespaces(tree: Tree, folder: str, imported: frozenset[str]) -> str:
    """A folder with no `__init__.py` may be on the path, unless the code within it imports it as a package."""
    for above in reversed(list(upwards(folder))):
        name = above.rpartition("/")[2]
        if name in imported and name != "src" and not (_is_project(tree, above) or tree.entries(above).get(name)):
            return parent(above)
    return folder


def _base(folder: str, module: str) -> tuple[str, str]:
    """The folder that a relative import starts from, and the name within it."""
    name = module.lstrip(".")
    return joined(folder, "../" * (len(module) - len(name) - 1) + "."), name


def _relative(tree: Tree, folder: str, module: str, is_member: bool) -> str | None:
    base, name = _base(folder, module)
    return None if base == OUTSIDE else _file(tree, *_descend(tree, base, name.split(".") if name else []), is_member)


@per_tree
def _absolute(tree: Tree, folder: str, module: str, is_member: bool) -> str | None:
    parts = module.split(".")
    portions = []
    for root in _roots(tree, folder, parts[0]):
        reached, rest = _descend(tree, root, parts)
        top = child(root, parts[0])
        goes_within = len(rest) + 1 < len(parts) and _is_python(tree, reached)
        is_whole = len(rest) <= is_member
        if _initializer(tree, top) and (goes_within or is_whole):
            return _file(tree, reached, rest, is_member)
        # A bare folder, such as alembic/, hides no library.
        if goes_within or _initializer(tree, top) or (is_whole and tree.is_file(reached)):
            portions.append((reached, rest))
    return _file(tree, *min(portions, key=lambda one: len(one[1])), is_member) if portions else None


def _is_python(tree: Tree, path: str) -> bool:
    return tree.is_file(path) or any(name.endswith(_SUFFIXES) for name in tree.entries(path))


def full_names(tree: Tree, folder: str, module: str) -> Iterator[tuple[str, str]]:
    """What a relative import and the importing package are called, from each folder that may be on the path."""
    base, name = _base(folder, module)
    for root in upwards(parent(base)) if base not in ("", OUTSIDE) else ():
        if not root or not _initializer(tree, root):
            package, importer = (one[len(root) :].strip("/").replace("/", ".") for one in (base, folder))
            yield f"{package}.{name}".rstrip("."), importer


def _module_file(tree: Tree, stem: str) -> str | None:
    folder, _, name = stem.rpartition("/")
    entries = tree.entries(folder)
    return next((stem + suffix for suffix in _SUFFIXES if entries.get(name + suffix) is False), None)


@per_tree
def _initializer(tree: Tree, folder: str) -> str | None:
    return _module_file(tree, child(folder, "__init__"))


def _descend(tree: Tree, folder: str, parts: list[str]) -> tuple[str, list[str]]:
    """The file or folder that is reached by following a name, and the parts that are left."""
    for taken, part in enumerate(parts):
        below = child(folder, part)
        is_folder = tree.entries(folder).get(part)
        if not (is_folder and _initializer(tree, below)) and (file := _module_file(tree, below)):
            return file, parts[taken + 1 :]
        if not is_folder:
            return folder, parts[taken:]
        folder = below
    return folder, []


def _file(tree: Tree, reached: str, rest: list[str], is_member: bool) -> str:
    if tree.is_file(reached):
        return reached
    if is_member and (len(rest) > 1 or _initializer(tree, reached)):
        rest = rest[:-1]
    if rest:
        return child(reached, "/".join(rest) + ".py")
    return _initializer(tree, reached) or child(reached, "__init__.py")


def _roots(tree: Tree, folder: str, top: str) -> Iterator[str]:
    """The folders that may be on the path and that hold a top-level name, nearest first."""
    if top in sys.stdlib_module_names:  # only a package at the top of a project is meant to hide one of these
        projects = (above for above in upwards(folder) if _is_project(tree, above))
        roots = (root for project in projects for root in _roots_of(tree, project))
        yield from (root for root in roots if tree.entries(root).get(top) and _initializer(tree, child(root, top)))
        return
    for root in _roots_above(tree, folder):
        if tree.entries(root).get(top) or _module_file(tree, child(root, top)):
            yield root
    yield from (root for root in _project_roots(tree) if tree.entries(root).get(top))


@per_tree
def _roots_above(tree: Tree, folder: str) -> list[str]:
    outside_packages = (above for above in upwards(folder) if _is_project(tree, above) or not _initializer(tree, above))
    return [root for above in outside_packages for root in _roots_of(tree, above)]


def _is_project(tree: Tree, folder: str) -> bool:
    entries = tree.entries(folder)
    return not folder or "pyproject.toml" in entries or "setup.cfg" in entries or "manage.py" in entries


@per_tree
def _roots_of(tree: Tree, folder: str) -> list[str]:
    named = ["src"]
    for manifest in _MANIFESTS:
        if manifest in tree.entries(folder):
            for setting in re.finditer(_ROOT_SETTING, tree.text(child(folder, manifest)) or ""):
                named += re.findall(r"[\w./-]+", setting[1] or setting[2] or "")
    below = dict.fromkeys(joined(folder, name) for name in named)
    return [folder, *(one for one in below if tree.is_folder(one) and not _initializer(tree, one))]


@per_tree
def _project_roots(tree: Tree) -> list[str]:
    """Those of the repository's other projects."""
    roots, level = [], [""]
    for _ in range(_DEEPEST_PROJECT):
        below = (one for folder in level for one in subfolders(tree, folder) if not one.endswith("/src"))
        level = [one for one in below if not _initializer(tree, one)]
        for folder in level:
            if any(sign in tree.entries(folder) for sign in (*_MANIFESTS, "requirements.txt", "manage.py", "src")):
                roots += _roots_of(tree, folder)
    return roots
