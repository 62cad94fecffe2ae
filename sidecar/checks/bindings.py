"""The names that a file's imports bring in, and what each stands for."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from sidecar.checks import packages
from sidecar.checks.imports import imports_in
from sidecar.checks.source import Source, span
from sidecar.model.records import Value

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Binding(Value, frozen=True):
    local: str
    """The name in this file. `*` for all that the module holds, and `_` for no name."""
    name: str
    """In full, as the language joins names: `os.system`, `child_process.exec`, `math/rand`, `std::process::exit`."""
    start: int
    end: int
    """Offsets of the statement or call that imports."""


def aliases(source: Source) -> dict[str, str]:
    """Each imported name, and its full name. Scopes are not told apart, and the last import of a name wins."""
    return {one.local: one.name for one in bindings(source) if one.local not in ("*", "_")}


@lru_cache(maxsize=2)
def bindings(source: Source) -> list[Binding]:
    ecosystem = source.ecosystem
    if ecosystem == "npm":
        from sidecar.checks.script_imports import importing_nodes

        return [
            Binding(local, module.removeprefix("node:") + member, *span(node))
            for node, module in importing_nodes(source)
            for local, member in _script_names(node)
        ]
    found = []
    for one in imports_in(source):
        local, name = one.alias or one.module.rpartition(packages.separator(ecosystem))[2], one.module
        if ecosystem == "python" and not one.alias and not one.is_member:
            local = name = name.partition(".")[0]
        elif ecosystem == "go" and not one.alias:  # by convention, as the package's own clause is out of reach
            local = re.sub(r"[./]v\d+$", "", name).rpartition("/")[2].removeprefix("go-").removesuffix("-go")
        found.append(Binding(local, name, one.start, one.end))
    return found


def _member(name: str) -> str:
    """A default export stands for its module, as it does where a CommonJS module is imported."""
    return "" if name == "default" else "." + name.strip("\"'")


def _script_names(node: "SgNode") -> Iterator[tuple[str, str]]:
    """Local names, each with the members that lead to it from the module."""
    if node.kind() == "call_expression":
        yield from _required_names(node)
        return
    for part in node.find_all(any=[{"kind": "import_specifier"}, {"kind": "export_specifier"}]):
        if name := part.field("name"):
            local = (part.field("alias") or name).text() if part.kind() == "import_specifier" else "_"
            yield local, _member(name.text())
    for name in node.find_all(kind="identifier"):
        above = name.parent()
        if above and above.kind() in ("import_clause", "namespace_import", "import_require_clause"):
            yield name.text(), ""


def _required_names(call: "SgNode") -> Iterator[tuple[str, str]]:
    members, above = "", call.parent()
    while above and above.kind() in (
        "await_expression",
        "parenthesized_expression",
        "member_expression",
        "as_expression",
    ):
        if member := above.field("property"):
            members += _member(member.text())
        above = above.parent()
    target = above and above.kind() in ("variable_declarator", "assignment_expression") and above.child(0)
    yield from _destructured(target, members) if target else [("_", members)]


def _destructured(target: "SgNode", members: str) -> Iterator[tuple[str, str]]:
    if target.kind() != "object_pattern":
        yield target.text() if target.kind() == "identifier" else "_", members
        return
    for part in target.named_children():
        key, value = part.field("key"), part.field("value")
        if key and value:
            yield from _destructured(value.field("left") or value, members + _member(key.text()))
        elif (name := part.field("left") or part).kind() == "shorthand_property_identifier_pattern":
            yield name.text(), members + _member(name.text())
