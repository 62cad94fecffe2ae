"""The packages of Java and Kotlin, and the namespaces of C#. A file declares its own, so its folder can't be trusted.

Only Java ties a package to a folder, so only there are the other folders left unread. What a file declares is found
with no parse, and is remembered until the file changes.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Hashable
from functools import lru_cache

from sidecar.checks.reading import Tree
from sidecar.checks.resolve.places import child, parent, per_tree
from sidecar.checks.source import Source

_FREELY_PLACED = {"jvm": (".kt",), "dotnet": (".cs",)}
_NOT_CODE = re.compile(
    r'''//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)|"""(?s:.*?)(?:"""|\Z)|"(?>[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]|\\.)\''''
)
_PACKAGE = re.compile(r"package(?<!\Spackage)[ \t]++([\w.`]++)(?=[ \t]*+(?:[;\r\n/]|\Z))")
_NAMESPACE = re.compile(r"namespace(?<!\Snamespace)[ \t]++([\w.]++)(?=\s*+[;{/#])")
TYPES = r"\b(?:class|interface|enum|struct|record|object|typealias)\s++(?:(?:class|struct)\s++)?(\w++)"
_DECLARED = {
    ".kt": TYPES + r"|^(?:[\w@]++[ \t]++){0,8}?(?:fun\b[^(\n]*?\b(\w++)\(|va[lr]\b(?:[^=:\n]*\.| )(\w++))",
    ".cs": TYPES + r"|\b(\w++)(?:<[^<>()]*+>)?\(\s*+this\s|\bdelegate\s[^(;{]{0,200}?(\w++)(?:<[^<>()]*+>)?\(",
}
"""Types, and what else another file can name: Kotlin's top-level members, and C#'s extension methods and delegates."""
_FRAMEWORK = ("System", "Microsoft", "java", "javax", "kotlin", "android", "androidx")
"""A project may add to these, so importing one says nothing unless a name of the project's is used."""
_MOST_PARTS = 32
_MOST_REMEMBERED = 200_000
_packages_by_stamp: dict[Hashable, tuple[str, ...]] = {}


def resolve(tree: Tree, source: Source, name: str, is_whole: bool) -> tuple[str, ...]:
    """The files that declare a name. For a whole package, those whose names the source uses, or else its folder."""
    ecosystem = source.ecosystem
    # In C#, a name may start from any namespace that surrounds it.
    around = _own_namespace(source).split(".")[:_MOST_PARTS] if ecosystem == "dotnet" else []
    for depth in range(len(around), -1, -1):
        parts = [*filter(None, around[:depth]), *name.split(".")[:_MOST_PARTS]]
        if is_whole and (files := _files_in(tree, ecosystem, ".".join(parts))):
            declared = _declared_in(tree, ecosystem, ".".join(parts))
            if used := sorted({file for one in _identifiers(source) & declared.keys() for file in declared[one]}):
                return tuple(used)
            folder = posixpath.commonpath([parent(file) for file in files])
            return () if parts[0] in _FRAMEWORK else (child(folder, "*" + posixpath.splitext(files[0])[1]),)
        for cut in range(len(parts) - 1, depth, -1):
            package = ".".join(parts[:cut])
            java = _java_class(tree, package, parts[cut]) if ecosystem == "jvm" else []
            if found := java or _declared_in(tree, ecosystem, package).get(parts[cut]):
                return tuple(found)
    return () if is_whole else _unwritten(tree, ecosystem, name)


def in_scope(tree: Tree, source: Source, name: str) -> list[str]:
    """The files that declare a type in the source's own package, or in C#, in the nearest namespace around it.

    A Kotlin type counts only in a file of its name: any other may be private, or a function such as `String()`.
    """
    own = _own_namespace(source)
    if source.path.endswith(".cs"):
        parts = own.split(".")[:_MOST_PARTS] if own else []
        around = (_declared_in(tree, "dotnet", ".".join(parts[:depth])) for depth in range(len(parts), 0, -1))
        return next((declared[name] for declared in around if name in declared), [])
    kotlin = (path for path in _freely_placed(tree, "jvm").get(own, ()) if path.endswith(f"/{name}.kt"))
    return _java_class(tree, own, name) + [path for path in kotlin if name in re.findall(TYPES, _code(tree, path))]


def _java_class(tree: Tree, package: str, name: str) -> list[str]:
    return [path for path in _java_files(tree).get(f"{name}.java", []) if package in _packages_of(tree, path)]


def _unwritten(tree: Tree, ecosystem: str, name: str) -> tuple[str, ...]:
    """A class that is generated, or yet to be written, belongs beside the rest of its package."""
    package, _, last = name.rpartition(".")
    files = (
        _files_in(tree, ecosystem, package) if ecosystem == "jvm" and name.partition(".")[0] not in _FRAMEWORK else []
    )
    beside = sorted(files, key=lambda file: "test" in file.lower())[:1]
    return tuple(child(parent(file), last + posixpath.splitext(file)[1]) for file in beside)


@lru_cache(maxsize=2)
def _own_namespace(source: Source) -> str:
    found = (_NAMESPACE if source.path.endswith(".cs") else _PACKAGE).search(source.code)
    return found[1].replace("`", "") if found else ""


@lru_cache(maxsize=2)
def _identifiers(source: Source) -> set[str]:
    names = set(
        re.findall(
            r"\w+",
            re.sub(r"(?m)^[ \t]*+(?:global )?(?:using|import|package|namespace) [\w. *]++[;\n]", "", source.code),
        )
    )
    return names | {f"{name}Attribute" for name in names}


def _code(tree: Tree, path: str) -> str:
    return _NOT_CODE.sub(" ", tree.text(path) or "")


def _packages_of(tree: Tree, path: str) -> tuple[str, ...]:
    if (stamp := tree.stamp(path)) not in _packages_by_stamp:
        if len(_packages_by_stamp) > _MOST_REMEMBERED:
            _packages_by_stamp.clear()
        text = tree.text(path) or ""
        declaration = _NAMESPACE if path.endswith(".cs") else _PACKAGE
        if len(names := declaration.findall(text)) > 1:  # one may be in a comment or a string
            names = declaration.findall(_NOT_CODE.sub(" ", text))
        _packages_by_stamp[stamp] = tuple(dict.fromkeys(name.replace("`", "") for name in names))
    return _packages_by_stamp.get(stamp, ())


@per_tree
def _freely_placed(tree: Tree, ecosystem: str) -> dict[str, list[str]]:
    """Kotlin's or C#'s files, by package."""
    found = defaultdict(list)
    for path in tree.paths():
        for package in _packages_of(tree, path) if path.endswith(_FREELY_PLACED[ecosystem]) else ():
            found[package].append(path)
    return dict(found)


@per_tree
def _java_files(tree: Tree) -> dict[str, list[str]]:
    """By their own names, and by those of their folders."""
    found = defaultdict(list)
    for path in tree.paths():
        if path.endswith(".java"):
            folder, _, name = path.rpartition("/")
            found[name].append(path)
            found[folder.rpartition("/")[2].rpartition(".")[2]].append(path)
    return dict(found)


@per_tree
def _files_in(tree: Tree, ecosystem: str, package: str) -> list[str]:
    named = _java_files(tree).get(package.rpartition(".")[2], []) if ecosystem == "jvm" else []
    java = [path for path in named if package in _packages_of(tree, path)]
    return java + _freely_placed(tree, ecosystem).get(package, [])


@per_tree
def _declared_in(tree: Tree, ecosystem: str, package: str) -> dict[str, list[str]]:
    """A package's files, by each name that they declare."""
    found = defaultdict(list)
    for path in _files_in(tree, ecosystem, package):
        stem, extension = posixpath.splitext(path.rpartition("/")[2])
        if extension == ".java":  # only the class that the file is named for can be public
            names = {stem}
        else:
            names = {one[one.lastindex or 0] for one in re.finditer(_DECLARED[extension], _code(tree, path), re.M)}
        for name in names | ({f"{stem}Kt"} if extension == ".kt" else set()):
            found[name].append(path)
    return dict(found)
