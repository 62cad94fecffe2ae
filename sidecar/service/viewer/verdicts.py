"""Lint's results, gathered by decision."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from sidecar.checks.boundaries import layer_of, part_of
from sidecar.checks.rule import BOUNDARY_KINDS, WHOLE_FILE
from sidecar.checks.source import source_of
from sidecar.model import clock
from sidecar.model.records import Check, Node, Value
from sidecar.model.results import Finding
from sidecar.relevance import lint, sources, tallies
from sidecar.relevance.rules import Rules
from sidecar.workspace.snapshot import Snapshot

MOST_PLACES = 100
"""Of each state, for one decision. The counts are of all."""
STATES = ("violation", "advice", "baselined", "waived")
_LINE_CHARACTERS = 240


class Place(Value, frozen=True):
    finding: Finding
    state: str
    code: dict[int, str]
    """Its line and those beside it, by number."""


class Crossing(Value, frozen=True):
    """The imports from one part of a boundary into another, which break it."""

    source: int
    target: int
    counts: dict[str, int]
    """By state."""
    imports: list[Finding]


class Boundary(Value, frozen=True):
    check: Check
    parts: list[str]
    crossings: list[Crossing]


class Verdict(Value, frozen=True):
    node: Node
    counts: dict[str, int]
    places: list[Place]
    boundaries: list[Boundary]
    idle: str
    """Why one of its checks can't fire, if one can't."""


class Verdicts(Value, frozen=True):
    at: str
    files: int
    decisions: list[Verdict]
    problems: list[Finding]
    """Decision files that can't be read, and checks that can't run."""
    notices: Sequence[str]
    folders: dict[str, int]
    """How many violations there are in the files of each."""


def state_of(finding: Finding) -> str:
    return finding.excuse or ("violation" if finding.blocks else "advice")


def of(snapshot: Snapshot, *, quoting: bool) -> Verdicts:
    """Without `quoting`, no code is given: what a check finds may be a secret."""
    report, rules = lint.lint(snapshot), Rules(snapshot)
    found: dict[str, list[Finding]] = defaultdict(list)
    for finding in (*report.findings, *report.excused):
        found["" if finding.kind == "problem" else finding.id].append(finding)

    idle = {rule.node.id: sentence for rule, sentence in tallies.idle_rules(rules, rules.tree())}
    idle |= {one.id: one.message for one in found[""]}

    @lru_cache(maxsize=64)
    def lines(path: str) -> list[str]:
        return source_of(path, sources.read(snapshot.project, path)).lines

    def place(finding: Finding) -> Place:
        text = lines(finding.path) if quoting and finding.kind not in WHOLE_FILE else []
        near = range(max(finding.line - 1, 1), min(finding.line + 1, len(text)) + 1)
        code = {n: text[n - 1].rstrip()[:_LINE_CHARACTERS] for n in near if text[n - 1].strip()}
        return Place(finding, state_of(finding), code)

    def verdict(node: Node) -> Verdict:
        own = found[node.id]
        by_state = {state: [one for one in own if state_of(one) == state] for state in STATES}
        places = [place(one) for some in by_state.values() for one in some[:MOST_PLACES]]
        boundaries = list(_boundaries(rules, node, own))
        return Verdict(node, Counter(map(state_of, own)), places, boundaries, idle.get(node.id, ""))

    notices = report.notices if rules.nodes else ()
    folders = Counter(one.path.rpartition("/")[0] for one in report.findings if one.blocks and one.kind != "problem")
    return Verdicts(clock.now(), report.files, list(map(verdict, rules.nodes)), found[""], notices, folders)


def _boundaries(rules: Rules, node: Node, findings: list[Finding]) -> Iterator[Boundary]:
    for check in (check for check in node.checks if check.kind in BOUNDARY_KINDS):
        between: dict[tuple[str, str], list[Finding]] = defaultdict(list)
        for finding in findings:
            if finding.kind == check.kind and (ends := _ends(rules, node, check, finding)):
                between[ends].append(finding)
        parts = {
            "layers": list(check.layers),
            "depends": [_importers(node, check), check.match],
            "independent": sorted({part for ends in between for part in ends}) or [check.match],
        }[check.kind]
        crossings = [
            Crossing(parts.index(source), parts.index(target), Counter(map(state_of, some)), some[:MOST_PLACES])
            for (source, target), some in between.items()
        ]
        yield Boundary(check, parts, crossings)


def _importers(node: Node, check: Check) -> str:
    return ", ".join(check.files or node.files) or "any other file"


def _ends(rules: Rules, node: Node, check: Check, finding: Finding) -> tuple[str, str] | None:
    """The parts that an import joins. None if it broke another check of the same decision."""
    path, imported = finding.path, finding.imported
    if not any(
        rule.node.key == node.key and rule.check == check for rule in rules.book(path).covering(path, check.kind)
    ):
        return None
    if check.kind == "layers":
        own, other = layer_of(check.layers, path), layer_of(check.layers, imported)
        return (check.layers[own], check.layers[other]) if own and other is not None and other < own else None
    if check.kind == "depends":
        return (_importers(node, check), check.match) if layer_of((check.match,), imported) == 0 else None
    ends = part_of(check.match, path), part_of(check.match, imported)
    return ends if all(ends) and ends[0] != ends[1] else None
