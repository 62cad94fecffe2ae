"""Reading the imports of a source file, in each way that its language can spell one."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from sidecar.checks.source import Selector, Source, span
from sidecar.model.records import Value

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_Reader: TypeAlias = Callable[["SgNode"], Iterator[str]]
_LITERAL = r"""(?i:[rbu]?)(["'`])([^"'`{}\n]+)\1"""


class Import(Value, frozen=True):
    module: str
    """As written, and as full as the statement makes it: `from a import b` gives `a.b`. It may be relative."""
    line: int
    start: int
    end: int
    """Offsets of the whole statement."""


def _literal(node: "SgNode | None") -> Iterator[str]:
    """A string's value, unless it is computed."""
    if node and (found := re.fullmatch(_LITERAL, node.text())):
        yield found[2]


def _arguments(call: "SgNode") -> list["SgNode"]:
    listed = call.field("arguments")
    return [node for node in listed.named_children() if node.kind() != "comment"] if listed else []


def _compact(node: "SgNode | None") -> str:
    return "".join(node.text().split()).replace("\\", "") if node else ""


def _python(node: "SgNode") -> Iterator[str]:
    names = [_compact(name.field("name") or name) for name in node.field_children("name")]
    if package := _compact(node.field("module_name")):
        yield from [f"{package.removesuffix('.')}.{name}" for name in names] or [package]
    else:
        yield from names


def _first_argument(call: "SgNode") -> Iterator[str]:
    for argument in _arguments(call)[:1]:
        yield from _literal(argument.field("value") or argument)


def _javascript(node: "SgNode") -> Iterator[str]:
    clause = next((child for child in node.children() if child.kind() == "import_require_clause"), node)
    yield from _literal(clause.field("source"))


def _go(node: "SgNode") -> Iterator[str]:
    return _literal(node.field("path"))


def _ruby(call: "SgNode") -> Iterator[str]:
    if _compact(call.field("receiver")) in ("", "Kernel") or "dependency" in _compact(call.field("method")):
        yield from [name for argument in _arguments(call)[:2] for name in _literal(argument)][:1]


def _included(node: "SgNode") -> Iterator[str]:
    if found := re.match(
        r"""(?:#\s*)?(?:include|import|require)(?:_once)?[\s(]*["'<]([^"'<>$\n]+)["'>]""", node.text()
    ):
        yield found[1]


def _paths(node: "SgNode") -> Iterator[str]:
    """The paths of a statement such as `use a::{b, c::d as e}` or `using X = A.B`."""
    text = re.sub(r"//.*|/\*(?s:.*?)\*/|\bglobal::|\bas\s+\w+|`|\br#", "", node.text())
    keyword = re.search(r"\b(?:use|using|import|crate)\s+(?:(?:static|function|const|unsafe)\s+)?(?:\w+\s*=)?", text)
    prefixes, path = [""], ""
    for token in re.findall(r"[{},;<]|[^{},;<\s]+", text[keyword.end() :] + ";") if keyword else ():
        if token == "{":
            prefixes.append(prefixes[-1] + path)
        elif token not in "},;<":
            path += token
            continue
        elif path:
            yield (prefixes[-1] + path).removesuffix("::self").strip(".:\\*")
        if token in ";<":
            return
        if token == "}" and len(prefixes) > 1:
            prefixes.pop()
        path = ""


_SCRIPT: dict[str, _Reader] = {"import_statement": _javascript, "export_statement": _javascript}
_C: dict[str, _Reader] = {"preproc_include": _included, "preproc_call": _included}
_STATEMENTS: dict[str, dict[str, _Reader]] = {
    "python": {"import_statement": _python, "import_from_statement": _python},
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "tsx": _SCRIPT,
    "go": {"import_spec": _go},
    "rust": {"use_declaration": _paths, "extern_crate_declaration": _paths},
    "java": {"import_declaration": _paths},
    "kotlin": {"import_header": _paths},
    "csharp": {"using_directive": _paths},
    "php": {"namespace_use_declaration": _paths}
    | {f"{word}{once}_expression": _included for word in ("include", "require") for once in ("", "_once")},
    "c": _C,
    "cpp": _C,
}
_CALLS: dict[str, tuple[str, str, str, _Reader]] = {
    "python": ("call", "function", r"(importlib\.)?(import_module|__import__)", _first_argument),
    "npm": ("call_expression", "function", r"import|(module\.)?require(\.resolve)?", _first_argument),
    "ruby": ("call", "method", r"require|require_dependency|autoload|gem|add_(\w+_)?dependency", _ruby),
}
"""By ecosystem: the kind of a call, the field that names what is called, and the names that import."""


@lru_cache(maxsize=2)
def imports_in(source: Source) -> list[Import]:
    if not source.language or not source.language.ecosystem:
        return []
    readers = dict(_STATEMENTS.get(source.language.grammar, {}))
    selectors: list[Selector] = [{"kind": kind} for kind in readers]
    if source.language.ecosystem in _CALLS:
        kind, field, callee, reader = _CALLS[source.language.ecosystem]
        readers[kind] = reader
        selectors.append({"kind": kind, "has": {"field": field, "regex": f"^({callee})$"}})
    found = []
    for node in source.find({"any": selectors}):
        if modules := list(readers[node.kind()](node)):
            start = span(node)[0]
            end = start + len(node.text().rstrip())
            found += [Import(module, source.position(start)[0], start, end) for module in modules]
    return found
