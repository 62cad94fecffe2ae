"""The kinds `depends`, `layers` and `independent`: which of the project's own files may import which."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import TypeAlias

from msgspec.structs import replace

from sidecar.checks import globs
from sidecar.checks.hits import Hit
from sidecar.checks.kinds import Kind
from sidecar.checks.languages import RESOLVED_ECOSYSTEMS, Language
from sidecar.checks.reading import Tree
from sidecar.checks.rule import Rule, is_in, module_spellings
from sidecar.checks.source import Source
from sidecar.model.records import Check

_Judge: TypeAlias = Callable[[str], str]
"""Given a file that is imported, why it may not be, as the end of a sentence. Empty if it may."""


class _Boundary(Kind):
    def fields(self, check: Check) -> str:
        return f"{'layers' if check.kind == 'layers' else 'match'} allow unless ignore_types"

    def validated(self, check: Check, files: tuple[str, ...]) -> Check:
        from sidecar.checks.boundary_globs import validated

        return validated(check, files)

    def suits(self, check: Check, language: Language | None, ecosystem: str) -> bool:
        return bool(language and language.ecosystem in RESOLVED_ECOSYSTEMS) and super().suits(
            check, language, ecosystem
        )

    def found(self, source: Source, rules: Sequence[Rule], tree: Tree) -> Iterator[tuple[Rule, Hit]]:
        followed = [replace(one, check=replace(one.check, allow=one.allow)) if one.allow else one for one in rules]
        written = dict(zip(map(id, followed), rules, strict=True))
        return ((written[id(rule)], hit) for rule, hit in super().found(source, followed, tree))

    def hits(self, source: Source, checks: Sequence[Check], tree: Tree) -> Iterator[Hit]:
        if not (judges := [(check, judge) for check in checks if (judge := _judge(check, source.path))]):
            return
        from sidecar.checks.resolve.dependencies import dependencies

        reported = set()
        for one, file in dependencies(source, tree, lambda file: any(judge(file) for _, judge in judges)):
            for number, (check, judge) in enumerate(judges):
                if (number, one.start) in reported or (one.is_type and check.ignore_types):
                    continue
                if (reason := judge(file)) and not is_in(check.allow, file):
                    reported.add((number, one.start))
                    what = f"the package of {file}" if source.ecosystem == "go" else file
                    yield Hit(check, one.start, one.end, file, detail=f"{source.path} imports {what}, {reason}.")


def unmatched(check: Check, paths: Sequence[str]) -> list[str]:
    """The globs of a check that name none of a repository's files, or for `independent`, fewer than two folders."""
    if check.kind == "independent":
        return [check.match] if len({part_of(check.match, path) for path in paths} - {""}) < 2 else []
    named = check.layers or ((check.match,) if check.kind == "depends" else ())
    return [glob for glob in named if not any(is_in((glob,), path) for path in paths)]


def objection(check: Check, importer: str, file: str) -> str:
    """Why one file may not import another, as the end of a sentence. Empty if it may."""
    judge = _judge(check, importer)
    return judge(file) if judge and not is_in(check.allow, file) else ""


def _judge(check: Check, importer: str) -> _Judge | None:
    """None where the check says nothing of a file's imports."""
    from sidecar.checks.boundary_globs import is_allow_list

    if check.kind == "depends" and is_allow_list(check.match, check.files):
        return partial(_unlisted, check)
    if check.kind == "depends":
        return None if is_in((check.match,), importer) else partial(_forbidden, check.match)
    if check.kind == "layers":
        own = layer_of(check.layers, importer)
        return partial(_higher, check.layers, own) if own else None  # the top layer may import any
    part = part_of(check.match, importer)
    return partial(_apart, check.match, part) if part else None


def _forbidden(match: str, file: str) -> str:
    if not is_in((match,), file):
        return ""
    return "which it may not" if match.lstrip("/") == file else f"which is in `{match}`"


def _unlisted(check: Check, file: str) -> str:
    if not is_in((check.match,), file) or is_in(check.files, file):
        return ""
    return "which is not in " + " or ".join(f"`{glob}`" for glob in check.allow or check.files)


def _higher(layers: tuple[str, ...], own: int, file: str) -> str:
    other = layer_of(layers, file)
    return f"but the layer `{layers[own]}` is below `{layers[other]}`" if other is not None and other < own else ""


def _apart(match: str, own: str, file: str) -> str:
    other = part_of(match, file)
    return f"but {own} and {other} must stay independent" if other and other != own else ""


def _outermost(glob: str, path: str) -> str:
    """The shortest start of a path that a glob matches, which is a folder or all of it."""
    ends = (found.start() for found in re.finditer("/", path))
    folder_glob = (glob.removesuffix("/**").rstrip("/") or glob,)
    return next((path[:end] for end in ends if globs.matches(folder_glob, path[:end])), path)


@lru_cache(maxsize=65536)
def layer_of(layers: tuple[str, ...], path: str) -> int | None:
    """Of layers that nest, the inner one holds a file. A layer's own subfolder is no other layer for its name."""
    holding = [number for number, layer in enumerate(layers) if is_in((layer,), path)]
    if len(holding) < 2:
        return next(iter(holding), None)

    def closeness(number: int) -> tuple[int, int]:
        layer = layers[number].removeprefix("./")
        fixed = re.split(r"[*?]", layer)[0] if "/" in layer.rstrip("/") else ""
        place = _outermost(layer, module_spellings(path)[-1])
        return fixed.count("/") + (fixed == layer and not layer.endswith("/")), -len(place)

    return max(holding, key=closeness)


@lru_cache(maxsize=65536)
def part_of(match: str, path: str) -> str:
    """Which of the folders that `match` names holds a file. A glob that ends in an extension names files instead."""
    if not is_in((match,), path):
        return ""
    if re.search(r"[*}]\.[\w.{},]+$", match):
        return path
    whole = module_spellings(path)[-1]
    part = _outermost(match, whole)
    return "" if part == whole else part


KIND = _Boundary()
