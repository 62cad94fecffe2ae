"""Finding the decisions that answer a query."""

import time
from collections.abc import Iterator
from functools import reduce
from itertools import chain
from typing import Literal, TypeAlias

import numpy as np
from msgspec.structs import replace

from sidecar.indexes import vectors, word_index
from sidecar.indexes.vector_index import VectorIndex
from sidecar.model.errors import DecideError, InvalidError
from sidecar.model.query import DECISIONS, Query
from sidecar.model.records import Node
from sidecar.model.results import Match, Ranking, distinct
from sidecar.relevance import anchors, citations
from sidecar.search import completion, ranking, spellings
from sidecar.search.arrays import Array
from sidecar.search.excerpts import excerpt
from sidecar.search.index import Index
from sidecar.service.warm_up import embed_in_background
from sidecar.workspace.names import EVERY
from sidecar.workspace.project import Project
from sidecar.workspace.sidecar import Sidecar
from sidecar.workspace.snapshot import Snapshot

Model: TypeAlias = Literal["any", "local"]
"""With `local`, the query never leaves this machine: where the embedder is Gemini, only words are matched."""

QUERY_CHARACTERS = 4_000
WAIT_SECONDS = 40
"""For a backlog to be embedded. Clients commonly give up on a call after a minute."""
GLOBAL_WEIGHT = 0.8
NOT_IN_FORCE_WEIGHT = 0.9
_MOST_IDS = 10
_DEPRECATED = Query(statuses=("deprecated",))


def search(
    snapshot: Snapshot, text: str, *, limit: int = 5, query: Query = DECISIONS, file: str = "", model: Model = "any"
) -> Ranking:
    """The best matches, or none if nothing is close. `file` leaves out decisions anchored only to other files."""
    return _Search(text, limit, query, file, model).of(snapshot)


def as_typed(snapshot: Snapshot, text: str, *, limit: int, query: Query) -> Ranking:
    """For a search that runs at each keystroke. It waits for no backlog, and the query stays on this machine."""
    return _Search(text, limit, query, "", "local", wait=0).of(snapshot)


def across(sidecar: Sidecar, reference: str, text: str, *, limit: int, query: Query, file: str = "") -> Ranking:
    """Like `search`, in a project given by name or path, or in `*`."""
    if not text.strip():
        raise InvalidError("The query is empty. Describe a task, a topic or an error.")
    asked = _Search(text, limit, query, file, "any")
    found = {project: asked.of(project.snapshot(hurried=True)) for project in sidecar.projects(reference)}
    if reference != EVERY:
        return next(iter(found.values()))
    named = [replace(m, workspace=p.owner_of(m.node).name) for p, ranked in found.items() for m in ranked.matches]
    named.sort(key=lambda match: -match.score)
    first: dict[tuple[str, str], Match] = {}
    for match in named:
        first.setdefault((match.workspace, match.node.change_id), match)
    weakest = max(found.values(), key=lambda ranked: (ranked.mode == "lexical", ranked.notice))
    return replace(weakest, matches=tuple(first.values())[:limit])


class _Search:
    """One query. It is embedded once, however many projects it is put to."""

    def __init__(
        self, text: str, limit: int, query: Query, file: str, model: Model, wait: float = WAIT_SECONDS
    ) -> None:
        self._text = text[:QUERY_CHARACTERS]
        self._limit, self._query, self._file, self._model = limit, query, file, model
        self._vector: Array | None = None
        self._deadline = time.monotonic() + wait

    def of(self, snapshot: Snapshot) -> Ranking:
        project, index = snapshot.project, word_index.current(snapshot)
        closeness, trust, notice = None, 0.0, ""
        try:
            if self._model == "any" or not vectors.is_remote(project.sidecar):
                meaning = VectorIndex(snapshot, index, vectors.embedder(project.sidecar))
                if self._vector is None:
                    self._vector = meaning.model.query(self._text)[0]
                notice = self._unfinished(project, meaning)
                closeness, trust = meaning.closeness(self._vector), float(self._vector @ self._vector)
        except DecideError as error:
            notice = f"Searched by words only. {error}"
        eligible, readings = self._eligible(snapshot, index), completion.readings(index, self._text)
        each = [ranking.scored(index, eligible, terms, closeness, trust) for terms in readings]
        scores, close = (reduce(np.maximum, arrays) for arrays in zip(*each, strict=True))
        found = distinct([*self._named(snapshot), *self._best(snapshot, index, scores, close)])[: self._limit]
        terms = list(dict.fromkeys(chain.from_iterable(readings)))
        mode = "lexical" if closeness is None else "hybrid"
        return Ranking(tuple(self._explained(snapshot, match, terms) for match in found), mode, notice)

    def _named(self, snapshot: Snapshot) -> Iterator[Match]:
        """The decisions whose ids the query holds, whatever their status, each before any that replaced it."""
        text = self._text.strip()
        nodes = snapshot.named(text) if len(text.split()) <= 2 and not text.lstrip("#").isdigit() else []
        for spelling in spellings.distinct(text)[:_MOST_IDS]:
            nodes += snapshot.named(spelling) or citations.resolver(snapshot).nodes(spelling)
        for node in nodes:
            shown = [Match(node, 1.0), *self._standing_for(snapshot, node, 1.0)]
            yield from (match for match in shown if self._query.accepts(match.node))

    def _unfinished(self, project: Project, meaning: VectorIndex) -> str:
        """Embed what a caller can wait for, and say what is left."""
        if not (left := meaning.catch_up(self._deadline - time.monotonic())):
            return ""
        remedy = "That is under way." if embed_in_background(project) else "`decide embed` does that."
        return f"{left:,} passages are matched by words only until they are embedded. {remedy}"

    def _eligible(self, snapshot: Snapshot, index: Index) -> Array:
        eligible = index.where(self._query)
        if not self._query.statuses:
            eligible = eligible & ~index.where(_DEPRECATED)
        if self._file:
            project = snapshot.project
            here = anchors.hits(snapshot, project.relative(self._file) if project.root else self._file)
            eligible = eligible & (~index.where(Query(having="files")) | index.having_keys([h.node.key for h in here]))
        return eligible

    def _best(self, snapshot: Snapshot, index: Index, scores: Array, eligible: Array) -> list[Match]:
        """Weights only lower a score, so reading can stop once no row left could enter the results."""
        found: dict[str, Match] = {}
        best: list[Match] = []
        for rows in ranking.best_first(scores, eligible, self._limit + 2):
            score_of = {index.key(row): float(scores[row]) for row in rows}
            nodes = snapshot.by_keys(score_of)
            for node in (nodes[key] for key in score_of if key in nodes):
                for match in self._standing_for(snapshot, node, score_of[node.key]):
                    earlier = found.get(match.node.key, Match(match.node))
                    both = earlier.replaces + match.replaces
                    found[match.node.key] = Match(match.node, max(earlier.score, match.score), replaces=both)
            best = sorted(found.values(), key=lambda match: -match.score)[: self._limit]
            if len(best) == self._limit and (not best or best[-1].score >= scores[rows[-1]]):
                break
        return best

    def _standing_for(self, snapshot: Snapshot, node: Node, score: float) -> Iterator[Match]:
        """A superseded decision answers with what replaced it. It stands for itself only if nothing is known to."""
        shown = [node] if self._query.statuses else filter(self._query.accepts, snapshot.in_place_of(node))
        for one in shown:
            weight = GLOBAL_WEIGHT if one.is_global and snapshot.global_store else 1
            weight *= 1 if one.in_force else NOT_IN_FORCE_WEIGHT
            yield Match(one, score * weight, replaces=() if one is node else (node,))

    def _explained(self, snapshot: Snapshot, match: Match, terms: list[str]) -> Match:
        node = match.node
        replaced = snapshot.by_keys(node.supersedes) if node.supersedes and node.in_force else {}
        replaced |= {old.key: old for old in match.replaces}
        passage = excerpt(node, terms)
        return replace(match, replaces=tuple(replaced.values()), passage=passage, weak=match.score < ranking.SURE)
