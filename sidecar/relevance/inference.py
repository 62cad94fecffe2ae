"""Decisions that nobody tied to a file, found by what they name, by commits and neighbours, and by their words."""

from collections.abc import Collection, Iterator
from functools import cache

import numpy as np

from sidecar.indexes import word_index
from sidecar.model.query import DECISIONS, Query
from sidecar.model.records import Node, Value
from sidecar.relevance import indirect_evidence, vocabulary
from sidecar.relevance.own_names import OwnNames
from sidecar.search import confidence
from sidecar.search.arrays import Array
from sidecar.search.mentions import Mention, Mentions
from sidecar.search.outline import Lines, Outline
from sidecar.search.overlap import LONG, Overlap
from sidecar.workspace.snapshot import Snapshot

SHORTLIST = 25
_DEPRECATED = Query(node_type="decision", statuses=("deprecated",))
# Evidence is counted in cosines.
_NAMED, _NAMED_IN_PASSING, _ECHOED = 0.25, 0.02, 0.15
_NOISE = 0.015
_NOTABLE_TIE = 0.1
_CORROBORATING = 0.15
_FEW, _FEW_SHARE = 3, 0.04


class Guess(Value, frozen=True):
    node: Node
    evidence: float
    convincing: bool
    cosine: float
    is_long: bool
    shared: dict[str, float]
    mention: Mention | None
    tie: indirect_evidence.Tie | None
    """The strongest."""


class Inference:
    def __init__(self, snapshot: Snapshot, outline: Outline, focus: Lines | None) -> None:
        project = snapshot.project
        self._snapshot, self._index = snapshot, word_index.current(snapshot)
        self._outline = outline
        self._focus = focus
        self._vocabulary = vocabulary.of(project).read()
        own = OwnNames(project, outline.path)
        self._mentions = Mentions(outline, self._vocabulary, cache(own.has_module), own.has_name)
        self._overlap = Overlap(self._index, self._vocabulary, outline, self._mentions.library_terms(), focus)
        self._ties: dict[str, list[indirect_evidence.Tie]] = {}
        for tie in indirect_evidence.ties(snapshot, outline):
            self._ties.setdefault(tie.key, []).append(tie)
        self._evidence = self._overlap.cosines.copy()
        for key, row in self._rows(self._ties).items():
            self._evidence[row] += sum(tie.weight for tie in self._ties[key])

    def _rows(self, keys: Collection[str]) -> dict[str, int]:
        rows = np.flatnonzero(self._index.having_keys(keys) & self._index.live).tolist() if keys else []
        return {self._index.key(row): row for row in rows}

    def evidence_for(self, keys: Collection[str]) -> dict[str, float]:
        return {key: float(self._evidence[row]) for key, row in self._rows(keys).items()}

    def guesses(self, most: int) -> list[Guess]:
        """The likeliest, best first. Only a shortlist of decisions is read, however many there are."""
        eligible = self._index.where(DECISIONS) & ~self._index.where(_DEPRECATED)
        # A sentence that names one rare thing in a long file has a low cosine, so it needs a shortlist of its own.
        naming = (self._overlap.rarest() + self._evidence) * (self._index.lengths < LONG)
        rows = {*_highest(self._evidence * eligible, max(SHORTLIST, most)), *_highest(naming * eligible, SHORTLIST)}
        shared = self._overlap.shared(rows)
        keys = {self._index.key(row): row for row in sorted(rows)}
        found = (self._guess(node, keys[key], shared[keys[key]]) for key, node in self._snapshot.by_keys(keys).items())
        return sorted((guess for guess in found if guess.evidence > _NOISE), key=lambda guess: -guess.evidence)

    def _guess(self, node: Node, row: int, shared: dict[str, float]) -> Guess:
        evidence, cosine = float(self._evidence[row]), float(self._overlap.cosines[row])
        is_long = bool(self._index.lengths[row] >= LONG)
        mention = min(self._mentions.of(node, shared, is_long=is_long), key=self._distance, default=None)
        is_named = bool(mention and not mention.in_passing)
        # Many documents name the product's own packages, or the test runner, without being about their every use.
        if is_long and mention and self._overlap.holders(mention.term) > max(_FEW, _FEW_SHARE * self._index.size):
            is_named = is_named and cosine >= _CORROBORATING
        if mention and mention.is_library and not is_long:
            is_named = is_named and confidence.serves(node, mention.term, self._outline, self._vocabulary)
        is_echoed = not (is_named or (is_long and node.sections)) and confidence.echoes(
            node, self._outline, self._vocabulary
        )
        evidence += _NAMED_IN_PASSING if mention else 0
        is_alike = (is_long or node.is_adr) and confidence.is_alike(shared, cosine, evidence, self._vocabulary)
        convincing = is_named or ((is_echoed or is_alike) and not self._outline.is_prose)
        if not is_long:  # a sentence can't reach a document's cosine
            evidence += _NAMED if is_named else _ECHOED if is_echoed else 0
        tie = max(self._ties.get(node.change_id, ()), key=lambda tie: tie.weight, default=None)
        return Guess(node, evidence, convincing, cosine, is_long, shared, mention, tie)

    def _distance(self, mention: Mention) -> tuple[bool, bool]:
        return mention.in_passing, not any(self._in_focus(mention.lines))

    def _in_focus(self, lines: tuple[int, ...]) -> Iterator[int]:
        return (line for line in lines if self._focus and self._focus[0] <= line <= self._focus[1])

    def named_line(self, guess: Guess, line: int) -> int:
        """Where the file has what a guess names: the use nearest to `line` in the focus, or else the best place."""
        lines = guess.mention.lines if guess.mention else ()
        return min(self._in_focus(lines), key=lambda one: abs(one - line), default=lines[0] if lines else 0)

    def explained(self, guess: Guess, line: int) -> tuple[str, str, int]:
        """A guess's signal, its reason, and the line that it concerns."""
        if (mention := guess.mention) and (not mention.in_passing or guess.convincing):
            return "mention", mention.reason, self.named_line(guess, line)
        terms = confidence.telling(guess.shared)
        place = confidence.place(self._outline, terms, self._focus)
        if guess.tie and guess.tie.weight >= min(_NOTABLE_TIE, guess.cosine):
            return guess.tie.signal, guess.tie.reason, place
        if mention:
            return "mention", mention.reason, self.named_line(guess, line)
        written = confidence.as_written(self._outline, list(terms) or list(guess.shared))
        return "words", f"shares the word{'s' if len(written) > 1 else ''} {', '.join(written)}", place


def _highest(values: Array, count: int) -> list[int]:
    rows = np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
    return [row for row in rows.tolist() if values[row] > 0]
