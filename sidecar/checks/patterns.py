"""Finding the code that a `pattern` check matches."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from sidecar.checks.hits import Hit
from sidecar.checks.languages import Language
from sidecar.checks.reading import Tree
from sidecar.checks.source import Selector, Source, Span, span, words
from sidecar.model.records import Check

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from sidecar.checks.rule_objects import Meter
    from sidecar.checks.spellings import Shape

METAVARIABLE = r"\$(?:\$\$)?([A-Z_][A-Z0-9_]*)\b"
_SHORT = 2000
_SUPERGLOBAL = r"\$(?:_(?:GET|POST|REQUEST|SERVER|SESSION|COOKIE|FILES|ENV)|GLOBALS)\b"
"""PHP's own variables, which ast-grep would take for metavariables that match anything."""
NAME = r"[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*(?:\.\$)?"
QUOTED = r""""(?>\\.|[^"\\\n])*+"|'(?>\\.|[^'\\\n])*+'"""
_ELLIPSIS = rf"({QUOTED})|(?<=[(,{{])\s*+(?:\.\.\.|…)(?=\s*+[,)}}])"
_NO_COMMA = rf"""({QUOTED})|(?<=[(,])(\s*\$\$\$\w*+)(?=\s+[\w"'])|(?<=[\w"')])(?=\s+\$\$\$\w*+\s*[,)])"""
_MACRO = r"\b\w++!(?=[(\[])"
_CALL_AFTER = r"\s*\((?>[^()]|\((?>[^()]|\([^()]*+\))*+\))*+\)"


@lru_cache(maxsize=4096)
def clue(pattern: str) -> frozenset[bytes]:
    """Code that matches holds all of these words."""
    return words(" ".join([re.sub(r"\$\w*", " ", pattern), *re.findall(_SUPERGLOBAL, pattern)]))


@lru_cache(maxsize=4096)
def _joined_names(pattern: str) -> list[str]:
    """`get_user` is known by two words that most files hold, and matching code holds it whole."""
    return [name for name in re.sub(r"\$\w*|\W", " ", pattern).split() if "_" in name]


def _may_match(pattern: str, source: Source) -> bool:
    return clue(pattern) <= source.words and all(name in source.text for name in _joined_names(pattern))


def clues(check: Check) -> list[frozenset[bytes]]:
    return [clue(pattern) for pattern, _ in _alternatives(check)]


def _alternatives(check: Check) -> list[tuple[str, Selector]]:
    """A check's patterns, each with the rule that narrows it. A pattern is empty where there is only a rule."""
    rule = check.rule
    if check.match:
        return [(check.match, rule)]
    if isinstance(rule.get("pattern"), str):
        return [(rule["pattern"], {key: value for key, value in rule.items() if key != "pattern"})]
    if "any" in rule and all(one.keys() == {"pattern"} and isinstance(one["pattern"], str) for one in rule["any"]):
        return [(one["pattern"], {key: value for key, value in rule.items() if key != "any"}) for one in rule["any"]]
    return [("", rule)]


def _with_bare_decorator(pattern: str, rule: Selector) -> list[tuple[str, Selector]]:
    """With no arguments, a decorator or an annotation may leave off its brackets."""
    bare = re.fullmatch(r"(@[\w.]+)\(\$\$\$\w*\)", _tidied(pattern))
    return [(pattern, rule), *([(bare[1], rule)] if bare else [])]


def _tidied(pattern: str) -> str:
    """`f(...)` is how people write any arguments, and some leave out the commas round `$$$`."""
    pattern = re.sub(_ELLIPSIS, lambda one: one[1] or "$$$", pattern)
    return re.sub(_NO_COMMA, lambda one: one[1] or (one[2] or "") + ",", pattern)


class _Search(NamedTuple):
    check: Check
    pattern: str
    narrowing: Selector
    selector: Selector | None
    """None for a name that is found as text."""
    shape: "Shape | None"


def searches(check: Check, language: Language) -> list[_Search]:
    """Empty if the check isn't code in that language."""
    return _searches(check, language.grammar, language.body)


@lru_cache(maxsize=4096)
def _searches(check: Check, grammar: str, body: str) -> list[_Search]:
    from sidecar.checks import spellings

    found = []
    for pattern, rule in (one for written in _alternatives(check) for one in _with_bare_decorator(*written)):
        narrowing = rule and _narrowing(rule, grammar, body)
        own = _selector(pattern, grammar, body) if pattern and (rule or not is_name(pattern)) else {}
        if narrowing is None or own is None:
            continue
        whole = {"all": [own, narrowing]} if own and narrowing else own or narrowing or None
        # Only ast-grep can hold a rule to what the pattern captured.
        shares = {name for name in re.findall(METAVARIABLE, pattern) if name[0] != "_"} & set(
            re.findall(METAVARIABLE, str(rule))
        )
        plain = pattern and not shares and not re.search(_SUPERGLOBAL, pattern)
        shape = spellings.shape_of(_tidied(pattern), grammar, body) if plain else None
        found.append(_Search(check, pattern, narrowing, whole, shape))
    return found


def _narrowing(rule: Selector, grammar: str, body: str) -> Selector | None:
    from sidecar.checks import rule_objects

    return rule_objects.for_grammar(rule, grammar, lambda text: _selector(text, grammar, body))


@lru_cache(maxsize=4096)
def is_name(pattern: str) -> bool:
    return bool(re.fullmatch(f"{NAME}|{_SUPERGLOBAL}", pattern))


def selector(pattern: str, language: Language) -> Selector | None:
    """The ast-grep rule for a pattern, or None if it isn't one piece of code in that language."""
    return _selector(pattern, language.grammar, language.body)


@lru_cache(maxsize=4096)
def _selector(pattern: str, grammar: str, body: str) -> Selector | None:
    from ast_grep_py import SgRoot

    pattern = re.sub(_SUPERGLOBAL, lambda one: "$" + _stand_in(one[0]), _tidied(pattern))
    found = (body and _in_body(pattern, grammar, body)) or {"pattern": pattern}
    if other := _other_form(pattern, grammar):
        found = {"any": [found, other]}
    try:
        SgRoot("", grammar).root().find(**found)
    except RuntimeError:
        return None
    return found


def _in_body(pattern: str, grammar: str, body: str) -> Selector | None:
    """Standing alone, Go's `fmt.Println($A)` is read as a conversion, and C's `free($A)` as a declaration."""
    from ast_grep_py import SgRoot

    plain = pattern.replace("$", "X")
    tree = SgRoot(body % plain, grammar).root()
    whole = [node for node in tree.find_all(regex=r"\S") if node.text() == plain and node.is_named()]
    if whole and not tree.find(kind="ERROR"):
        kind = whole[-1].kind()
        if (first := tree.find(kind=kind)) and first.text() == plain:
            return {"pattern": {"context": body % pattern, "selector": kind}}
    return None


def _other_form(pattern: str, grammar: str) -> Selector | None:
    """The same code where the grammar gives it another shape: `List[$T]` as an annotation, `A::b`, `sleep 1`."""
    if grammar == "python" and re.fullmatch(r"\w+\[.+]", pattern):
        return _in_body(pattern, grammar, "x: %s")
    if grammar == "rust" and (macro := re.fullmatch(r"(\w+)!\(\$\$\$\)", pattern)):  # with any path and brackets
        in_another = {"regex": f"^{macro[1]}$", "inside": {"kind": "token_tree"}, "precedes": {"regex": "^!$"}}
        called = {"kind": "macro_invocation", "has": {"field": "macro", "regex": f"(^|::){macro[1]}$"}}
        return {"any": [called, {"kind": "identifier", **in_another}]}
    if grammar == "java" and (call := re.fullmatch(r"(\$\w+|[\w.]+)\.(\w+)\((\$\$\$\w*)?\)", pattern)):
        # `list::add` takes the arguments that it is given, so only a type's method may be one with none.
        owner = re.escape(call[1]) if call[1][0] != "$" else ".+" if call[3] else r"[A-Z]\w*"
        return {"kind": "method_reference", "regex": rf"^(\w+\.)*{owner}\s*::\s*{call[2]}$"}
    if grammar == "ruby" and (call := re.fullmatch(r"([\w$.:]+[?!]?)\((\$\$\$\w*|\$\w+)\)", pattern)):
        arguments: Selector = {"field": "arguments", "regex": "^[^(]"}
        if not call[2].startswith("$$$"):
            arguments["not"] = {"has": {"nthChild": 2}}
        return {"pattern": f"{call[1]} {call[2]}", "has": arguments}
    return None


def _stand_in(superglobal: str) -> str:
    """A metavariable that captures, so that what it matched can be compared with the superglobal's name."""
    return "SUPERGLOBAL" + superglobal[1:]


class _Known(NamedTuple):
    """What has been found as it is written."""

    has: Callable[[Check, Span], bool]
    count_of: Callable[[_Search], int]


def hits(source: Source, language: Language, checks: Sequence[Check], tree: Tree) -> Iterator[Hit]:
    likely = (check for check in checks if any(_may_match(pattern, source) for pattern, _ in _alternatives(check)))
    wanted = [one for check in likely for one in searches(check, language) if _may_match(one.pattern, source)]
    metered = dict.fromkeys(one.check for one in wanted if one.narrowing and _looks_around(one.check))
    yield from _hits(source, [one for one in wanted if one.check not in metered], None)
    if not metered:
        return
    from sidecar.checks.rule_objects import Meter, TooSlowError

    meter = Meter(source)
    for done, check in enumerate(metered):
        meter.share(len(metered) - done)
        try:  # all or none, since a part of the hits could make an old one look new
            yield from list(_hits(source, [one for one in wanted if one.check == check], meter))
        except TooSlowError:
            said = f"{source.path} was skipped by the pattern check `{(check.match or str(check.rule))[:120]}`"
            tree.unchecked[said] = f"{said}: its `rule` takes too long on this file. Narrow it, or its `files`."


def _looks_around(check: Check) -> bool:
    from sidecar.checks.rule_objects import looks_around

    return looks_around(check.rule)


def _matches(node: "SgNode", rule: Selector, meter: "Meter | None") -> bool:
    return meter.matches(node, rule) if meter else node.matches(**rule)


def _hits(source: Source, wanted: Sequence[_Search], meter: "Meter | None") -> Iterator[Hit]:
    named = (hit for one in wanted if not one.selector for hit in _mentions(source, one.check, one.pattern))
    seen: set[tuple[int, int, int]] = set()

    def key(check: Check, start: int, end: int) -> tuple[int, int, int]:
        return id(check), start, 0 if is_name(check.match) else end

    written = list(_as_written(source, wanted, meter))
    counts = Counter(id(one) for one, _ in written)
    known = _Known(lambda check, place: key(check, *place) in seen, lambda one: counts[id(one)])
    for hit in chain(named, (hit for _, hit in written), _respelt(source, wanted, known, meter)):
        if key(hit.check, hit.start, hit.end) not in seen:
            seen.add(key(hit.check, hit.start, hit.end))
            yield hit


def _as_written(source: Source, wanted: Sequence[_Search], meter: "Meter | None") -> Iterator[tuple[_Search, Hit]]:
    """One walk of the tree serves all the patterns."""
    selectors = [(one, one.selector) for one in wanted if one.selector]
    for node in (meter or source).find({"any": [found for _, found in selectors]}) if selectors else ():
        text = node.text()
        present = words(text) if len(text) < _SHORT else source.words
        suspects = [(one, found) for one, found in selectors if clue(one.pattern) <= present]
        for one, found in suspects:
            if (len(suspects) == 1 or _matches(node, found, meter)) and _is_literal(one.pattern, node, found):
                fix = one.check.fix and _filled(one.check, _captures(one.check, node.find(**found) or node, source))
                is_no_call = node.kind() in ("method_reference", "identifier") and one.pattern.endswith(")")
                yield one, Hit(one.check, *span(node), _gist(text), None if is_no_call else fix)


def _respelt(source: Source, wanted: Sequence[_Search], known: _Known, meter: "Meter | None") -> Iterator[Hit]:
    if (plain := [one for one in wanted if not one.narrowing]) and source.macro_bodies:  # a rule needs the surroundings
        in_macros = _compared(source, _macros_as_code(source), plain, known, meter)
        written = (hit for hit in in_macros if hit.start >= source.macro_bodies[0][0])  # not the function around them
        return chain(_compared(source, source, wanted, known, meter), written)
    if not (source.language and source.language.name == "rust"):
        return _compared(source, source, wanted, known, meter)
    # A macro's arguments are only tokens to the parser. With a blank name and no `!`, they are a call's.
    opened = Source(source.path, re.sub(_MACRO, lambda name: "_" * len(name[0]), source.text), source.language)
    on_macros = [one for one in wanted if re.search("macro|token_tree|!", str(one.narrowing))]
    others = [one for one in wanted if one not in on_macros]
    return chain(_compared(source, source, on_macros, known, meter), _compared(source, opened, others, known, meter))


def _macros_as_code(source: Source) -> Source:
    """The bodies of `#define` alone, each at its own offset, as the statements of one function."""
    parts, done = [], 0
    for start, end in source.macro_bodies:
        opening = "\n;" if done else "int f(){"  # no longer than `#define `
        parts.append(opening.ljust(start - done) + source.text[start:end].replace("\\\n", " \n"))
        done = end
    return Source(source.path, "".join(parts) + "\n;}", source.language)


def _compared(
    source: Source, parsed: Source, wanted: Sequence[_Search], known: _Known, meter: "Meter | None"
) -> Iterator[Hit]:
    if not (shaped := [(one, one.shape) for one in wanted if one.shape]):
        return
    from sidecar.checks import spellings

    found = spellings.matches(
        parsed,
        [shape for _, shape in shaped],
        lambda n, place: known.has(shaped[n][0].check, place),
        lambda n, names: sum(map(source.text.count, names)) <= known.count_of(shaped[n][0]),
    )
    for number, node, (start, end), comparison in found:
        one, shape = shaped[number]
        if not one.narrowing or _matches(node, one.narrowing, meter):
            text = source.text[start:end]
            skipped = comparison.skipped_code or text != parsed.text[start:end]
            loses_code = skipped or spellings.DECORATED.search(text.partition("(")[0])
            fix = None if loses_code else one.check.fix and _filled(one.check, comparison.captures)
            yield Hit(one.check, start, end, _gist(text + _call_after(source, end) * shape.is_name), fix)


def _gist(text: str) -> str:
    return re.sub(r"[\s,;]+", "", text[:_SHORT]).replace("'", '"')


def _call_after(source: Source, end: int) -> str:
    """The arguments after a name, which tell one use of it from another."""
    found = re.compile(_CALL_AFTER).match(source.text, end, end + _SHORT)
    return found[0] if found else ""


def _is_literal(pattern: str, node: "SgNode", found: Selector) -> bool:
    """Whether each superglobal in a pattern matched only itself."""
    return all(
        (captured := (node.find(**found) or node).get_match(_stand_in(name))) and captured.text() == name
        for name in re.findall(_SUPERGLOBAL, pattern)
    )


def _mentions(source: Source, check: Check, pattern: str) -> Iterator[Hit]:
    """Grammars split `System.out.println` or `any` in ways that no one pattern fits, so a name is found as a name."""
    first, *rest = re.split(r"(\.|::)", pattern)
    first = re.escape(first)
    # The look-behind follows the first word, so that the search can skip ahead to that word.
    name = rf"{first}(?<![\w$#@]{first})"
    # `model.eval` isn't `eval`, but `el.innerHTML` is distinctive.
    if not re.search(r"[a-z0-9][A-Z_]|[.:]", pattern):
        name += rf"(?<![^.]\.{first})(?<!->{first})(?<!::{first})"
    dot = r"\s*(?:\??\.|::)\s*" if source.ecosystem == "jvm" else r"\s*\??\.\s*"
    name += "".join(dot if part == "." else re.escape(part) for part in rest)
    for found in re.finditer(rf"{name}(?![\w$])", source.code):
        yield Hit(check, *found.span(), _gist(found[0] + _call_after(source, found.end())), check.fix)


def _captures(check: Check, node: "SgNode", source: Source) -> dict[str, str]:
    found = {}
    for name in re.findall(METAVARIABLE, check.fix or ""):
        if one := node.get_match(name):
            found[name] = one.text()
        elif many := node.get_multiple_matches(name):
            found[name] = source.text[span(many[0])[0] : span(many[-1])[1]]
    return found


def _filled(check: Check, captures: dict[str, str]) -> str:
    def value(variable: re.Match[str]) -> str:
        return captures.get(variable[1], "" if f"$$${variable[1]}" in f"{check.match}{check.rule}" else variable[0])

    return re.sub(METAVARIABLE, value, check.fix or "")
