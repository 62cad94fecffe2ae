"""The matches of a pattern that are spelt another way: through an alias, in other quotes, with keywords reordered.

ast-grep compares syntax, so it finds the rest. This walks up from each use of one of the pattern's names, and compares
the code there as `chains` reads it. A declaration that holds no name is compared with each one of its kind.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from sidecar.checks import chains
from sidecar.checks.chains import ANNOTATION, HOLE
from sidecar.checks.source import Source, Span, span

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from sidecar.checks.comparison import Comparison


DECORATED = re.compile(r"\?\.|\?->|&\.|[\w)\]]!(?!=)|[\w.:]<|^\(|\s(?:as|satisfies)\s")
"""A pattern that spells out what `chains` drops is about that very spelling."""
_SURROUNDINGS = {
    "java": "class T { void t() { %s; } }",
    "csharp": "class T { void t() { %s; } }",
    "rust": "fn t() { %s; }",
    "php": "<?php %s;",
}
_OUTSIDE = re.compile(r"argument|statement|block|declarat|assignment|jsx")
_DECLARES = re.compile(r"declarat|definition|function|parameter|assignment")
_DEEPEST = 30
_WRAPPINGS = 6


class Shape(NamedTuple):
    node: "SgNode"
    anchor: str
    """A name that matching code holds, unless under an alias. Empty if the pattern has none."""
    depth: int
    names: frozenset[str]
    is_name: bool
    is_callee: bool
    """The anchor is in the outermost chain, so no match holds it among its arguments."""


@lru_cache(maxsize=4096)
def shape_of(pattern: str, grammar: str, body: str) -> Shape | None:
    """None for a pattern that only ast-grep can judge."""
    from ast_grep_py import SgRoot

    if DECORATED.search(pattern):
        return None
    plain = re.sub(r"\$\$\$([A-Z_][A-Z0-9_]*)?", r"zzMany_\1", pattern)
    plain = re.sub(r"\$([A-Z_][A-Z0-9_]*)\b", r"zzOne_\1", plain)
    decorated = "%s\nclass T: pass\n" if grammar == "python" else "%s\nclass T {}"
    for around in (decorated,) if plain.startswith("@") else (body or _SURROUNDINGS.get(grammar, "%s\n"), "%s\n"):
        tree = SgRoot(around % plain, grammar).root()
        whole = [node for node in tree.find_all(regex=r"\S") if node.is_named() and node.text().strip() == plain]
        if whole and not tree.find(kind="ERROR"):
            return _shape(whole[-1], plain)
    return None


def _shape(node: "SgNode", plain: str) -> Shape | None:
    inner = node.find_all(regex=r"\S")
    leaves = [one for one in inner if one.is_named() and re.fullmatch(r"[\w$-]+", one.text())]
    if any("zzOne_" in value or "zzMany_" in value for one in inner if (value := chains.string_value(one))):
        return None
    names = [one for one in leaves if not HOLE.fullmatch(one.text())]
    start = span(node)[0]
    last = (one for one in names if not re.match(r"\s*(?:\.|::|\\)\s*(?!zzOne_)\w", plain[span(one)[1] - start :]))
    depths = {span(one): len(one.ancestors()) - len(node.ancestors()) for one in inner}
    if max(depths.values()) > _DEEPEST:
        return None
    if not (anchor := next(last, None)):
        declares = any(_DECLARES.search(one.kind()) or one.field("parameter") for one in inner)
        return Shape(node, "", 0, frozenset(), is_name=False, is_callee=False) if declares else None
    is_name = chains.is_chain(node) and all(step.kind in ("name", "scoped") for step in chains.steps(node))
    is_callee = chains.is_chain(node) and any(span(step.node) == span(anchor) for step in chains.steps(node))
    words = frozenset(one.text() for one in names)
    return Shape(node, anchor.text(), depths[span(anchor)], words, is_name and "zzOne_" not in plain, is_callee)


def matches(
    source: Source,
    shapes: Sequence[Shape],
    is_known: Callable[[int, Span], bool],
    is_used_up: Callable[[int, Collection[str]], bool],
) -> Iterator[tuple[int, "SgNode", Span, "Comparison"]]:
    """Each match, with the number of its shape. A place that `is_known` is not compared again.

    A shape `is_used_up` if every use of the words that spell its anchor lies in a known match. That spares a walk.
    """
    if all(shape.anchor and is_used_up(number, [shape.anchor]) for number, shape in enumerate(shapes)):
        return  # to make an alias, the file would have to spell the anchor once more
    from sidecar.checks.comparison import Comparison
    from sidecar.checks.full_names import FullNames

    names = FullNames(source, {name for shape in shapes for name in shape.names})
    by_word: dict[str, list[int]] = {}
    for number, shape in enumerate(shapes):
        spelt = names.spellings({shape.anchor}) if shape.anchor else ()
        for word in () if is_used_up(number, spelt) else spelt:
            by_word.setdefault(word, []).append(number)
        for node in () if shape.anchor else source.nodes([shape.node.kind()]):
            if not is_known(number, span(node)) and (comparison := Comparison(source, names)).whole(shape.node, node):
                yield number, node, span(node), comparison
    words = "|".join(re.sub(r"[^\w]", r"\\\g<0>", word) for word in by_word if re.fullmatch(r"[\w$-]+", word))
    tried = set()
    for leaf in source.find({"regex": f"^(?:{words})$"}) if words else ():
        for number in by_word.get(leaf.text(), ()) if leaf.is_named() else ():
            shape = shapes[number]
            nodes = list(islice(_upwards(leaf, within_chain=shape.is_callee), shape.depth + _WRAPPINGS))
            if shape.is_callee and any(is_known(number, span(one)) for one in nodes[shape.depth : shape.depth + 1]):
                continue
            for node in nodes:
                if not _is_comparable(shape.node, node):
                    continue
                if (key := (number, node.kind(), *span(node))) in tried:
                    continue
                tried.add(key)
                comparison = Comparison(source, names)
                compare = comparison.mention if shape.is_name else comparison.whole
                if place := compare(shape.node, node):
                    yield number, node, place, comparison
                    break


def _upwards(node: "SgNode | None", *, within_chain: bool) -> Iterator["SgNode"]:
    while node and not (within_chain and _OUTSIDE.search(node.kind())):
        yield node
        node = node.parent()


def _is_comparable(pattern: "SgNode", node: "SgNode") -> bool:
    kinds = pattern.kind(), node.kind()
    return kinds[0] == kinds[1] or kinds == ANNOTATION or (chains.is_chain(pattern) and chains.is_chain(node))
