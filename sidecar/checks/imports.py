"""Reading the imports of a source file, in each way that its language can spell one."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from sidecar.checks.source import Selector, Source, span
from sidecar.checks.statements import Import

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_Named: TypeAlias = tuple[str, str]
"""A module, and its `Import.alias`."""
_Reader: TypeAlias = Callable[["SgNode"], Iterator[_Named]]


def _literal(node: "SgNode | None") -> Iterator[str]:
    """A string's value, unless it is computed."""
    if node and (found := re.fullmatch(r"""(["'`])([^"'`{}\n]+)\1""", node.text())):
        yield found[2]


def _text(node: "SgNode | None") -> str:
    return node.text() if node else ""


def _go(node: "SgNode") -> Iterator[_Named]:
    for path in _literal(node.field("path")):
        yield path, _text(node.field("name")).replace(".", "*")


def _ruby(call: "SgNode") -> Iterator[_Named]:
    listed = call.field("arguments")
    arguments = [node for node in listed.named_children() if node.kind() != "comment"] if listed else []
    if _text(call.field("receiver")) in ("", "Kernel") or "dependency" in _text(call.field("method")):
        yield from [(name, "_") for argument in arguments[:2] for name in _literal(argument)][:1]


def _included(node: "SgNode") -> Iterator[_Named]:
    if found := re.match(
        r"""(?:#\s*)?(?:include|import|require)(?:_once)?[\s(]*["'<]([^"'<>$\n]+)["'>]""", node.text()
    ):
        yield found[1], "_"


def _paths(node: "SgNode") -> Iterator[_Named]:
    """The paths of a statement such as `use a::{b, c::d as e}` or `using X = A.B`."""
    text = re.sub(r"//.*|/\*(?s:.*?)\*/|\bglobal::|`|\br#|^pub\s*\([^)]*\)", "", node.text())
    keyword = re.search(r"\b(use|using|import|crate)\b\s*(?:(?:static|function|const|unsafe)\s+)?(?:(\w+)\s*=)?", text)
    if not keyword:
        return
    prefixes, path = [""], ""
    alias = keyword[2] or ("*" if keyword[1] == "using" else "")
    for token in re.findall(r"\bas\s+\w+|[{},;<]|[^{},;<\s]+", text[keyword.end() :] + ";"):
        if token == "{":
            prefixes.append(prefixes[-1] + path)
        elif token not in "},;<":
            first, *chosen = token.split()
            path, alias = (path, chosen[0]) if chosen else (path + first, alias)
            continue
        elif path:
            yield (prefixes[-1] + path).removesuffix("::self").strip(".:\\*"), "*" if path.endswith("*") else alias
        if token in ";<":
            return
        if token == "}" and len(prefixes) > 1:
            prefixes.pop()
        path = alias = ""


_C: dict[str, _Reader] = {"preproc_include": _included, "preproc_call": _included}
_STATEMENTS: dict[str, dict[str, _Reader]] = {
    "go": {"import_spec": _go},
    "rust": {"use_declaration": _paths, "extern_crate_declaration": _paths},
    "java": {"import_declaration": _paths},
    "kotlin": {"import_header": _paths},
    "csharp": {"using_directive": _paths},
    "php": {"namespace_use_declaration": _paths}
    | {f"{word}{once}_expression": _included for word in ("include", "require") for once in ("", "_once")},
    "c": _C,
    "cpp": _C,
    "ruby": {"call": _ruby},
}
_RUBY_LOADS: Selector = {
    "has": {"field": "method", "regex": r"^(require|require_dependency|autoload|gem|add_(\w+_)?dependency)$"}
}


@lru_cache(maxsize=2)
def imports_in(source: Source) -> list[Import]:
    if not source.language or not source.language.ecosystem:
        return []
    if source.language.ecosystem == "python":
        from sidecar.checks import python_imports

        return python_imports.imports(source)
    if source.language.ecosystem == "npm":
        from sidecar.checks import script_imports

        return script_imports.imports(source)
    readers = _STATEMENTS[source.language.grammar]
    found = []
    for node in source.find({"any": [{"kind": kind, **(_RUBY_LOADS if kind == "call" else {})} for kind in readers]}):
        if modules := list(readers[node.kind()](node)):
            start = span(node)[0]
            end = start + len(node.text().rstrip())
            found += [Import(module, source.position(start)[0], start, end, alias) for module, alias in modules]
    return found
