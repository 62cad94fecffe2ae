"""What a dotted name in a file may stand for, through its imports and aliases."""

import builtins
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from sidecar.checks import chains
from sidecar.checks.bindings import bindings
from sidecar.checks.source import Source, Span, span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_IMPLIED = {
    "python": (("builtins",), ("__builtins__",)),
    "npm": (("window",), ("globalThis",), ("global",)),
    "jvm": (("java", "lang"),),
    "c": (("std",),),
    "ruby": (("Kernel",),),
    "dotnet": (("global",),),
}
"""Prefixes that code may spell out or leave off."""
_PACKAGE_ROOTS = ("java", "javax", "jakarta", "kotlin", "kotlinx", "org", "com", "System", "Microsoft", "std", "core")
_COPY = re.compile(r"= *+([\w.]++) *+(?:[;,}#]|//|$)", re.MULTILINE | re.ASCII)
_ASSIGNMENTS = {"python": "assignment", "npm": "variable_declarator"}


class _Alias(NamedTuple):
    full: tuple[str, ...]
    scope: Span
    copied: tuple[str, ...] = ()
    """The name on the right of the assignment that made it, in full."""


def split(name: str) -> tuple[str, ...]:
    return tuple(re.split(r"[./:\\]+", re.sub(r"[./]v\d+$", "", name)))


class FullNames:
    def __init__(self, source: Source, sought: Collection[str]) -> None:
        """Only assignments that end in one of the `sought` names, or in an alias of one, are followed."""
        self._source = source
        self._ecosystem = source.ecosystem
        self.is_script = self._ecosystem == "npm"
        imported, whole = bindings(source), (0, len(source.text))
        self.statements = {(one.start, one.end) for one in imported}
        self._opened = [split(one.name) for one in imported if one.local in ("*", ".")]
        self._aliases: dict[str, list[_Alias]] = defaultdict(list)
        for one in imported:
            self._aliases[one.local].append(_Alias(split(one.name), whole))
        self._follow_assignments(self.spellings(sought))

    def spellings(self, names: Collection[str]) -> set[str]:
        """Some names, and the local names that stand for any of them."""
        aliased = (local for local, some in self._aliases.items() for one in some if any(n in names for n in one.full))
        return {*names, *aliased} - {"*", ".", "_"}

    def _follow_assignments(self, names: set[str]) -> None:
        kind = _ASSIGNMENTS.get(self._ecosystem)
        copied = {found.rpartition(".")[2] for found in _COPY.findall(self._source.text)} & names if kind else ()
        if not copied:
            return
        ending = rf"(?:^|[^\w$])(?:{'|'.join(sorted(copied))})$"
        for node in self._source.find({"kind": kind, "regex": ending}):
            target, value = node.child(0), node.field("right") or node.field("value")
            path = chains.steps(value) if value else []
            if not (target and path and path[-1].name in names and all(step.kind == "name" for step in path)):
                continue
            outer = next((one for one in node.ancestors() if one.field("body") and one.field("parameters")), None)
            scope = span(outer) if outer else (0, len(self._source.text))
            written = tuple(step.name for step in path)
            head = self._alias(written[0], node)
            for local, member in _targets(target):
                assigned = re.compile(rf"(?<![\w.]){re.escape(local)}\s*=(?![=>])").findall(self._source.text, *scope)
                if len(assigned) < 2:  # one that is assigned again may be anything
                    copied_name = (*(head.full if head else written[:1]), *written[1:])
                    self._aliases[local].append(_Alias((*copied_name, *member), scope, copied_name))

    def _alias(self, name: str, node: "SgNode") -> _Alias | None:
        if name not in self._aliases:
            return None
        at = span(node)[0]
        alias = next((one for one in reversed(self._aliases[name]) if one.scope[0] <= at <= one.scope[1]), None)
        return None if not alias or _is_parameter(name, node) else alias

    def readings(self, names: tuple[str, ...], node: "SgNode", banned: str) -> Iterator[tuple[str, ...]]:
        """Other ways to write the names that start a chain. A copy of `banned` has none, as its source is the hit."""
        alias = self._alias(names[0], node)
        if alias and banned not in alias.copied:
            fulls = [(*alias.full, *names[1:])]
        else:
            fulls = [names]
            if self._opened and not alias and names[0] not in self._defined and not _is_parameter(names[0], node):
                fulls += [(*module, *names) for module in self._opened]
        for full in fulls:
            yield full
            if alias and self.is_script:  # as `react` is known as `React`
                yield full[0].capitalize(), *full[1:]
            for prefix in _IMPLIED.get(self._ecosystem, ()):
                if full[: len(prefix)] == prefix and full != prefix:
                    yield full[len(prefix) :]
            if alias and self._ecosystem == "python" and _is_class_of_module(full, len(alias.full)):
                yield full[len(alias.full) :]
            yield from self._shorter(full, len(full) - len(names) if alias else 0)

    def _shorter(self, full: tuple[str, ...], imported: int) -> Iterator[tuple[str, ...]]:
        """A pattern may leave off a package. In Python and JavaScript it may not: `numpy.random` isn't `random`."""
        if self._ecosystem not in _ASSIGNMENTS:
            reach = len(full) if full[0] in _PACKAGE_ROOTS else imported + 1
            yield from (full[n:] for n in range(1, min(reach, len(full) - 1)))
            if full[0] in _PACKAGE_ROOTS and full[-1][:1].isupper() and self._ecosystem == "jvm":
                yield full[-1:]  # a class
        if imported and (full[imported][:1].isupper() or imported == len(full) - 1):
            yield full[imported:]
        if full[1:2] == full[:1]:  # `datetime.datetime`
            yield full[1:]

    @cached_property
    def _defined(self) -> set[str]:
        return set(re.findall(r"\b(?:def|class|func|fn|fun|void)\s+(\w+)", self._source.text))


def _is_class_of_module(full: tuple[str, ...], at: int) -> bool:
    """A pattern's `Any` can only be an imported name, so `typing.Any` is it. `errors.Exception` isn't the builtin."""
    name = full[at] if at < len(full) else ""
    return full[at - 1].islower() and bool(re.match(r"[A-Z]+[a-z]", name)) and not hasattr(builtins, name)


def _targets(target: "SgNode") -> Iterator[tuple[str, tuple[str, ...]]]:
    """The names that an assignment binds, each with the member that it takes, as in `const { log } = console`."""
    if target.kind() == "identifier":
        yield target.text(), ()
    for part in target.named_children() if target.kind() == "object_pattern" else ():
        key, value = part.field("key") or part, part.field("value") or part
        if chains.is_word(key) and chains.is_word(value):
            yield value.text(), (key.text(),)


def _is_parameter(name: str, node: "SgNode") -> bool:
    lists = (one.field("parameters") or one.field("parameter") for one in node.ancestors())
    declared = rf"(?:^|[(,{{*|])\s*{re.escape(name)}\s*(?:[,:=)}}|]|$)"
    return any(listed and re.search(declared, listed.text()) for listed in lists)
