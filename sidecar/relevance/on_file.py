"""The decisions that concern a file. The editor, `decide why` and agents all ask here."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, get_args

from msgspec.structs import replace

from sidecar.checks.source import source_of
from sidecar.formats import config
from sidecar.model.query import DECISIONS
from sidecar.model.records import CheckKind, Node, Value
from sidecar.model.results import Finding, Match
from sidecar.relevance import anchors, citations, commit_history, git_cache, lint, pins, sources
from sidecar.search.outline import Lines, Outline
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from sidecar.relevance.inference import Guess, Inference

INFERRED = ("mention", "commit", "neighbour", "words")
"""The signals that nobody declared, and that a pin or a dismissal settles."""
MOST_INFERRED = 3
_CLOSE_BEHIND = 0.75
"""A second or third document is shown only with this share of the first one's evidence."""
_COVERED = 0.05
"""The evidence of being under one glob among many."""
_DECLARED_SCORES = {"check": 1.0, "anchor": 0.95, "citation": 0.9}

detach = git_cache.detach


class _Clue(Value, frozen=True):
    match: Match
    extent: Lines = (0, 0)
    """The code that it speaks for, where that is more than its line."""
    broad: bool = False
    """From a glob that covers many files, or from the graph."""


def prepare(snapshot: Snapshot) -> None:
    """Do the slow work ahead of `for_file`: bring the index, and all that comes from git, up to date."""
    from sidecar.indexes import word_index
    from sidecar.relevance import vocabulary

    if snapshot.count(DECISIONS):
        word_index.current(snapshot)
    commit_history.of(snapshot.project).refresh()
    vocabulary.of(snapshot.project).refresh()


def for_file(
    snapshot: Snapshot,
    path: str,
    text: str | None = None,
    *,
    line: int = 0,
    limit: int = 10,
    weak: bool = True,
    findings: Sequence[Finding] | None = None,
) -> list[Match]:
    """Best first: what the editor shows (weak=False), then weaker ones. With no text, the file is read.

    With a `line`, decisions about that line or the symbol around it lead. Leaving out the `weak` ones saves time, as
    does passing the `findings` of checks that have already run.
    """
    if snapshot.project.root:  # a team server has no files, only the text that it is sent
        path = snapshot.project.relative(path)
    if not snapshot.nodes(DECISIONS, limit=1):
        return []
    from sidecar.relevance.inference import Inference

    text = sources.read(snapshot.project, path) if text is None else sources.usable(text)
    outline = Outline(source_of(path, text))
    focus = outline.around(line) if line else None
    inference = Inference(snapshot, outline, focus)
    findings = lint.check_text(snapshot, path, text) if findings is None else findings

    clues = [*_fired(snapshot, findings), *_anchored(snapshot, outline), *_cited(snapshot, outline, text)]
    clues = [replace(clue, match=match) for clue in clues for match in _standing(snapshot, clue.match)]
    guesses = inference.guesses(limit if weak else 0)
    clues = _weighed(clues, inference, guesses, line)
    declared = {clue.match.node.change_id for clue in clues}
    for rank, (guess, match) in enumerate(_chosen(snapshot, path, guesses, declared)):
        if not match.weak or match.replaces or (weak and rank < limit):  # explaining is most of the cost
            signal, reason, place = inference.explained(guess, line)
            clues.append(_Clue(replace(match, signal=signal, reason=reason + match.reason, line=place)))
    clues.sort(key=lambda clue: (clue.match.weak, _distance(clue, line, focus), -clue.match.score))
    return [match for match in _merged([clue.match for clue in clues]) if weak or not match.weak][:limit]


def _fired(snapshot: Snapshot, findings: Sequence[Finding]) -> Iterator[_Clue]:
    named = cache(snapshot.named)
    for finding in findings:
        for node in named(finding.id) if finding.kind in get_args(CheckKind) else ():
            match = Match(node, 0, f"its check fires on line {finding.line}", "check", line=finding.line)
            yield _Clue(match, (finding.line, finding.end_line))


def _anchored(snapshot: Snapshot, outline: Outline) -> Iterator[_Clue]:
    for hit in anchors.hits(snapshot, outline.path):
        for anchor in hit.anchors:
            symbol = anchor.pattern.partition("::")[2]
            lines = anchors.symbol_lines(outline.path, outline.source.text, symbol) if symbol else None
            is_one_file = anchors.is_one_file(anchor.pattern, outline.path)
            if symbol and not lines and not is_one_file:
                continue
            verb = {"files": "anchored to", "pinned": "pinned to", "graph": "carried out in"}[anchor.origin]
            reason = f"{verb} {(anchor.moved_from or anchor.pattern).lstrip('/')}"
            reason += f", since renamed to {anchor.pattern.lstrip('/')}" if anchor.moved_from else ""
            reason += anchors.SYMBOL_IS_GONE if symbol and not lines else ""
            match = Match(hit.node, 0, reason, "anchor", line=lines[0] if lines else 0)
            yield _Clue(match, lines or (0, 0), broad=anchor.origin == "graph" or not (is_one_file or symbol))


def _cited(snapshot: Snapshot, outline: Outline, text: str) -> Iterator[_Clue]:
    for one in citations.cited(snapshot, outline.path, text):
        if one.node and one.node.is_decision and one.node.path != outline.path:
            match = Match(one.node, 0, f"cited on line {one.line}", "citation", line=one.line)
            yield _Clue(match, outline.around(one.line))


def _standing(snapshot: Snapshot, match: Match) -> list[Match]:
    """A superseded decision gives way to its successors, if it has any. A deprecated one is hidden."""
    node = match.node
    if (shown := snapshot.in_place_of(node)) != [node]:
        return [
            replace(match, node=new, replaces=(node,), reason=f"{match.reason}, through {node.id}") for new in shown
        ]
    return [] if node.status == "deprecated" else [replace(match, weak=match.weak or node.status == "superseded")]


def _weighed(clues: list[_Clue], inference: "Inference", guesses: list["Guess"], line: int) -> list[_Clue]:
    """Declared ties with their scores, by evidence. One to the whole file goes on a line that its decision names."""
    evidence = inference.evidence_for({clue.match.node.change_id for clue in clues})
    named = {guess.node.change_id: inference.named_line(guess, line) for guess in guesses if guess.convincing}
    # Where many globs cover a file, being one of them says little, so they take their turn among what is inferred.
    crowded = len({clue.match.node.change_id for clue in clues if clue.broad}) > MOST_INFERRED
    weighed = []
    for clue in sorted(clues, key=lambda clue: -evidence.get(clue.match.node.change_id, 0)):
        match, key = clue.match, clue.match.node.change_id
        score = _DECLARED_SCORES[match.signal]
        if match.weak or (crowded and clue.broad):
            score = _score(evidence.get(key, 0) + _COVERED, shown=not match.weak)
        weighed.append(replace(clue, match=replace(match, score=score, line=match.line or named.get(key, 0))))
    return weighed


def _chosen(
    snapshot: Snapshot, path: str, guesses: list["Guess"], declared: set[str]
) -> Iterator[tuple["Guess", Match]]:
    """The guesses that may be given, each marked as shown or weak."""
    seen, shown, best = set(declared), 0, 0.0
    for guess in guesses:
        for match in _standing(snapshot, Match(guess.node)):
            node = match.node
            if not all(_may_infer(snapshot.project, one, path) for one in (node, *match.replaces)):
                continue
            best = max(best, guess.evidence if guess.is_long else 0)
            if node.change_id in seen:
                if match.replaces:  # it adds to the match that the successor has
                    yield guess, replace(match, weak=True)
                continue
            seen.add(node.change_id)
            stands_out = not guess.is_long or guess.evidence >= _CLOSE_BEHIND * best
            # Whoever gave a short decision its files has said where it applies.
            applies = node.is_considered and (guess.is_long or not node.files)
            is_shown = guess.convincing and stands_out and applies and shown < MOST_INFERRED
            shown += is_shown
            yield guess, replace(match, weak=not is_shown, score=_score(guess.evidence, shown=is_shown))


def _may_infer(project: Project, node: Node, path: str) -> bool:
    if path == node.path or path.startswith(f"{config.FOLDER}/"):
        return False
    seen = project.seen_by(node, path)
    return seen is not None and not pins.is_dismissed(project, node, seen)


def _score(evidence: float, *, shown: bool) -> float:
    """What is shown scores over a half, and less than any declared tie."""
    return (0.5 if shown else 0.0) + 0.39 * math.tanh(2.5 * evidence)


def _distance(clue: _Clue, line: int, focus: Lines | None) -> int:
    if not focus or clue.match.line == line:
        return 0
    if focus[0] <= clue.match.line <= focus[1]:
        return 1
    return 2 if clue.extent[0] <= line <= clue.extent[1] else 3


def _merged(matches: list[Match]) -> list[Match]:
    """Each decision once, by its best match. If that has no line, it takes the line of another."""
    found: dict[str, Match] = {}
    for match in matches:
        first = found.setdefault(match.node.change_id, match)
        replaces = {old.change_id: old for old in (*first.replaces, *match.replaces)}
        line = first.line or (0 if match.weak else match.line)
        found[match.node.change_id] = replace(first, replaces=tuple(replaces.values()), line=line)
    return list(found.values())
