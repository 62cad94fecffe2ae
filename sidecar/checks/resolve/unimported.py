"""Types that need no import: those of a file's own package, and in C# those of the namespaces around it."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sidecar.checks.bindings import aliases
from sidecar.checks.reading import Tree
from sidecar.checks.resolve import namespaces
from sidecar.checks.source import Source, span
from sidecar.checks.statements import Import

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_TYPE_NAME = r"(?<![\w.$])[A-Z]\w*+"


def uses(tree: Tree, source: Source, code: str) -> Iterator[tuple[Import, str]]:
    """The first use of each in `code`, which is the source less its imports. A name that two files have is left out."""
    own = {*aliases(source), *re.findall(namespaces.TYPES, code)}
    first = {found[0]: found.span() for found in reversed(list(re.finditer(_TYPE_NAME, code))) if found[0] not in own}
    files = {name: found[0] for name in first if len(found := namespaces.in_scope(tree, source, name)) == 1}
    if files and source.path.endswith(".cs"):  # its members have capitals too
        named = source.find({"kind": "identifier", "regex": f"^(?:{'|'.join(files)})$"})
        first = {node.text(): span(node) for node in reversed(named) if _is_type(node)}
    for name, (start, end) in first.items():
        if name in files:
            yield Import(name, source.position(start)[0], start, end), files[name]


def _is_type(node: "SgNode") -> bool:
    if not (above := node.parent()):
        return False
    if above.kind() == "generic_name":
        return _is_type(above)
    places = [span(one) for name in ("type", "returns") if (one := above.field(name))]
    return above.kind() in ("base_list", "type_argument_list") or span(node) in places
