"""The `rule` of a pattern check: an ast-grep rule object, made safe to run."""

import time
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from sidecar.checks.source import Selector, Source
from sidecar.model.errors import InvalidError
from sidecar.model.limits import MB

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_RELATIONS = ("inside", "has", "follows", "precedes")
_KEYS = ("pattern", "kind", "regex", "nthChild", "all", "any", "not", *_RELATIONS)
_SEMGREP = {
    "patterns": "all: [...]",
    "pattern-either": "any: [...]",
    "pattern-not": "not: {pattern: ...}",
    "pattern-inside": "inside: {pattern: ..., stopBy: end}",
    "pattern-not-inside": "not: {inside: {pattern: ..., stopBy: end}}",
    "pattern-regex": "regex: ...",
}
_FAMILIES = (("javascript", "typescript", "tsx"), ("c", "cpp"))
_NOTHING: Selector = {"regex": r"\A\z", "not": {"regex": ""}}
_ROOTS = ("module", "program", "source_file", "compilation_unit", "translation_unit", "chunk", "document")
_MOST_PARTS = 200
_DEEPEST = 7
_MOST_COST = 5
_COSTS = {"inside": 2, "has": 2, "follows": 3, "precedes": 3}
"""Of a search with `stopBy`. Searches that nest multiply, so their costs are added as exponents are."""
_SECONDS, _SECONDS_PER_MB = 1, 2
_QUICK_STEPS, _MOST_STEPS = 3_000_000, 20_000_000
"""A step is a visit to a node, which takes ast-grep about a ten-millionth of a second."""
_FEW_NODES = 30


def vetted(rule: object) -> Selector:
    """A rule as it should be stored, or InvalidError."""
    checked = _vetted(rule, 0, 0, climbed=False, related=False)
    if sum(1 for _ in parts_of(checked)) > _MOST_PARTS:
        raise InvalidError(f"A `rule` may have {_MOST_PARTS} parts at most. Split it among several checks.")
    return checked


def _vetted(rule: object, depth: int, cost: int, *, climbed: bool, related: bool) -> Selector:
    if not isinstance(rule, dict) or not rule.keys() - {"stopBy", "field"}:
        raise InvalidError("Each part of a `rule` is an object, such as {inside: {kind: for_statement, stopBy: end}}.")
    if depth > _DEEPEST or cost > _MOST_COST:
        raise InvalidError(
            "The `rule` nests too many searches, and could take hours on one file. "
            "Nest at most two that have `stopBy`, and only one `follows`, `precedes`, or `has` within `inside`."
        )
    checked: Selector = {}
    for key, value in rule.items():
        if key in ("all", "any") and isinstance(value, list) and value:
            checked[key] = [_vetted(one, depth + 1, cost, climbed=climbed, related=False) for one in value]
        elif key in _RELATIONS and isinstance(value, dict):
            is_far = _is_far(rule, key)
            # After a step up, a search downwards passes all the siblings again, as `follows` does.
            turns = key == "has" and climbed and (is_far or "field" not in value)
            more = _COSTS["follows"] if turns else _COSTS[key] * is_far
            is_above = key == "inside" or (climbed and not turns)
            checked[key] = _vetted(value, depth + 1, cost + more, climbed=is_above, related=True)
        elif key == "not" or (key == "stopBy" and related and isinstance(value, dict)):
            checked[key] = _vetted(value, depth + 1, cost, climbed=climbed, related=False)
        elif key == "nthChild":
            checked[key] = _position(value)
        elif (key == "pattern" and isinstance(value, dict) and all(isinstance(one, str) for one in value.values())) or (
            key in ("pattern", "kind", "regex", *(("stopBy", "field") if related else ())) and isinstance(value, str)
        ):
            checked[key] = value
        else:
            raise InvalidError(_wrong_key(str(key)[:40]))
    return checked


def _position(value: object) -> object:
    """YAML is read as text, and `ofRule` would be one more search."""
    if isinstance(value, dict) and value.keys() <= {"position", "reverse"} and "position" in value:
        return {"position": _position(str(value["position"])), "reverse": str(value.get("reverse")).lower() == "true"}
    if not isinstance(value, str | int):
        raise InvalidError("`nthChild` is a number, a formula such as 2n+1, or {position, reverse}.")
    return int(value) if str(value).isdecimal() and len(str(value)) < 6 else str(value)


def _wrong_key(key: str) -> str:
    if key in _SEMGREP:
        return f"`{key}` is Semgrep's. In a `rule`, write {_SEMGREP[key]}"
    if key in ("stopBy", "field"):
        return f"`{key}` belongs within `inside`, `has`, `follows` or `precedes`, and is a word."
    if key in _KEYS:
        return f"`{key}` in the `rule` has the wrong kind of value. `all` and `any` take lists, and relations a rule."
    close = get_close_matches(key, [*_KEYS, "stopBy"], 1)
    return f"`{key}` is not a key of a `rule`. " + (
        f"Did you mean `{close[0]}`?" if close else f"Use: {', '.join(_KEYS)}."
    )


def parts_of(rule: Selector) -> Iterator[Selector]:
    yield rule
    for key, value in rule.items():
        for one in value if isinstance(value, list) else [value]:
            if isinstance(one, dict) and key not in ("pattern", "nthChild"):
                yield from parts_of(one)


def _is_far(part: Selector, relation: str) -> bool:
    return relation in part and part[relation].get("stopBy", "neighbor") != "neighbor"


def scans_whole_file(rule: Selector) -> bool:
    """Whether it climbs to the top of the file and searches all that is below, for each node that it is tried on."""

    def is_bounded(outer: Selector) -> bool:
        choices = outer.get("any", [outer])
        return all("pattern" in one or one.get("kind", "module") not in _ROOTS for one in choices)

    climbs = (part["inside"] for part in parts_of(rule) if _is_far(part, "inside") and not is_bounded(part["inside"]))
    return any(_is_far(part, "has") for outer in climbs for part in parts_of(outer))


def is_positive(rule: Selector) -> bool:
    """Whether it says what a node is, and not only where it is."""
    either = "any" in rule and all(map(is_positive, rule["any"]))
    return bool(rule.keys() & {"pattern", "kind", "regex"} or either or any(map(is_positive, rule.get("all", ()))))


@lru_cache(maxsize=4096)
def knows(grammar: str, kind: str) -> bool:
    return not error_in({"kind": kind}, grammar)


def error_in(rule: Selector, grammar: str) -> str:
    from ast_grep_py import SgRoot

    try:
        SgRoot("", grammar).root().find(**rule)
    except Exception as error:  # ast-grep raises the base class too
        return " ".join(str(error).partition("Stack backtrace")[0].split())[-200:]
    return ""


def for_grammar(rule: Selector, grammar: str, pattern: Callable[[str], Selector | None]) -> Selector | None:
    """None where it isn't for that grammar. A kind that only a related grammar has just never matches."""
    family = next((family for family in _FAMILIES if grammar in family), (grammar,))
    if not all(any(knows(one, part["kind"]) for one in family) for part in parts_of(rule) if "kind" in part):
        return None

    def adapted(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(adapted, value))
        if not isinstance(value, dict):
            return value
        if "kind" in value and not knows(grammar, value["kind"]):
            return _NOTHING
        part = {key: one if key in ("pattern", "nthChild") else adapted(one) for key, one in value.items()}
        if isinstance(text := part.get("pattern"), str) and (found := pattern(text)):
            del part["pattern"]
            part["all"] = [found, *part.get("all", ())]
        return part

    ready: Selector = adapted(rule)
    return None if error_in({"all": [{"regex": ""}, ready]}, grammar) else ready


def looks_around(rule: Selector) -> bool:
    """Whether the work on one node depends on the rest of the file, so that it needs a `Meter`."""
    return any(
        part.keys() & {"inside", "follows", "precedes", "nthChild"} or _is_far(part, "has") for part in parts_of(rule)
    )


class TooSlowError(Exception):
    pass


class _Size(NamedTuple):
    nodes: int
    width: int
    depth: int


class Meter:
    """Runs rules on one file, and raises TooSlowError in place of stalling.

    What a rule costs depends on the file: a search among siblings is quadratic in a long list. ast-grep can't be
    interrupted, so a search that may be long is made one node at a time, with a look at the clock in between.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._size: _Size | None = None
        self._tree = source.tree  # the parse is not held against the rules
        self._end = self._deadline = time.thread_time() + _SECONDS + _SECONDS_PER_MB * len(source.text) / MB

    def share(self, checks: int) -> None:
        """Gives the next of some checks its part of the time that is left."""
        self._deadline = (now := time.thread_time()) + (self._end - now) / checks

    def find(self, rule: Selector) -> list["SgNode"]:
        candidates = self._source.find(_without_searches(rule) or {"regex": ""})
        if len(candidates) > _FEW_NODES and len(candidates) * _steps(rule, self._measured()) <= _QUICK_STEPS:
            self._spend(0)
            return self._source.find(rule)
        return [node for node in candidates if self.matches(node, rule)]

    def matches(self, node: "SgNode", rule: Selector) -> bool:
        most = len(self._source.text)
        steps = _steps(rule, _Size(most, most, most))
        self._spend(steps if steps <= _MOST_STEPS else _steps(rule, self._measured()))
        return node.matches(**rule)

    def _spend(self, steps: int) -> None:
        if steps > _MOST_STEPS or time.thread_time() > self._deadline:
            raise TooSlowError

    def _measured(self) -> _Size:
        if not self._size:
            nodes = width = depth = 0
            level = [self._tree] if self._tree else []
            while level:
                families = [node.children() for node in level]
                nodes, width, depth = nodes + len(level), max(width, *map(len, families)), depth + 1
                level = [node for family in families for node in family]
            self._size = _Size(nodes, width, depth)
        return self._size


def _without_searches(rule: Selector) -> Selector:
    """A rule that looks at the node alone, and matches all that this one does."""
    plain: Selector = {key: rule[key] for key in ("pattern", "kind", "regex") if key in rule}
    if each := list(filter(None, map(_without_searches, rule.get("all", ())))):
        plain["all"] = each
    if (choices := list(map(_without_searches, rule.get("any", ())))) and all(choices):
        plain["any"] = choices
    return plain


def _steps(rule: Selector, size: _Size) -> int:
    """The most that it can take to try a rule on one node. A node's parent is found by walking down from the top."""
    steps = 1 + size.depth // 10 * ("regex" in rule) + (size.depth + size.width) * ("nthChild" in rule)
    within = (*rule.get("all", ()), *rule.get("any", ()), rule.get("not"), rule.get("stopBy"))
    steps += sum(_steps(one, size) for one in within if isinstance(one, dict))
    for key in rule.keys() & set(_RELATIONS):
        if _is_far(rule, key):
            visits = {"inside": size.depth, "has": size.nodes}.get(key, size.width)
        else:
            visits = size.width if key == "has" and "field" not in rule[key] else 1
        steps += visits * _steps(rule[key], size) + size.depth * (key != "has")
    return steps
