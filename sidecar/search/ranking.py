"""Scoring every row of an index against a query, from 0 to 1. A score means the same in any workspace."""

from collections.abc import Iterator, Sequence

import numpy as np

from sidecar.search.arrays import Array, offsets, ranges
from sidecar.search.index import Index

SATURATION = 2.0
LENGTH_BIAS = 0.85
MEANING_SHARE = 0.57
FEWEST_ROWS = 30
"""In a smaller index, a word that one row has would seem common. Rarity is judged as if there were this many."""
CHANCE_BY_SIZE = ((200, 20_000), (0.09, 0.125))
"""What the best of irrelevant rows scores, at so many terms in the index: more text gives more accidents."""
RUNNER_UP = 0.75
"""Once some row beats chance, others need only this share of it..."""
SHARE_OF_BEST = 0.4
SURE = 0.2
"""...and this share of the best score, unless they are good matches in their own right."""
ONE_LINE = 12
LENGTH_COST = 0.015
"""A long text matches any query a little. This is taken off for each e-fold of length beyond one line."""


def by_words(index: Index, terms: Sequence[str]) -> tuple[Array, Array]:
    """BM25, as a share of what a text that is all about the query would get; and which rows have every term."""
    size = len(index.live)
    if not terms or not index.size:
        return np.zeros(size, np.float32), np.zeros(size, bool)
    places, rows, counts = index.postings(terms)
    weights = np.log((max(index.size, FEWEST_ROWS) + 1) / (np.bincount(places, minlength=len(terms)) + 0.5))
    damping = SATURATION * (1 - LENGTH_BIAS + LENGTH_BIAS * index.lengths[rows] / max(index.lengths.mean(), 1))
    scores = np.bincount(rows, (weights / weights.sum())[places] * counts / (counts + damping), size)
    return scores.astype(np.float32), np.bincount(rows, minlength=size) == len(terms)


def by_meaning(index: Index, cosines: Array) -> Array:
    """The mean of the cosines of each row's two best passages, or that of its first if higher. NaN with no vector."""
    starts, sizes = index.passage_starts, index.passage_counts
    found = np.full(len(index.live), np.nan, np.float32)
    found[sizes > 0] = cosines[starts[:-1][sizes > 0]]
    if len(several := np.flatnonzero(sizes > 1)):
        theirs, firsts = cosines[ranges(starts[several], sizes[several])], offsets(sizes[several])[:-1]
        best = np.fmax.reduceat(theirs, firsts)
        second = np.fmax.reduceat(np.where(theirs == np.repeat(best, sizes[several]), np.nan, theirs), firsts)
        found[several] = np.fmax(found[several], np.where(np.isnan(second), best, (best + second) / 2))
    return found


def scored(
    index: Index, eligible: Array, terms: Sequence[str], meaning: Array | None, trust: float
) -> tuple[Array, Array]:
    """Each row's score, and which eligible rows are close enough to show.

    `trust` is how much of the query the model could read. A row with no vector stands on its words, and
    since words alone miss more, less is asked of it.
    """
    scores, complete = by_words(index, terms)
    strictness: Array | float = 0.5
    if meaning is not None:
        trusted = np.float32(trust) * ~np.isnan(meaning)
        scores += MEANING_SHARE * trusted * (np.fmin(np.fmax(meaning, 0), 1) - scores)
        strictness = 0.5 + trusted / 2
    scores -= strictness * LENGTH_COST * np.log(np.maximum(index.lengths / ONE_LINE, 1))
    chance = strictness * float(np.interp(np.log1p(index.lengths.sum()), np.log(CHANCE_BY_SIZE[0]), CHANCE_BY_SIZE[1]))
    close = eligible & (complete | (scores >= chance))
    if close.any():
        least = np.maximum(RUNNER_UP * chance, min(SHARE_OF_BEST * scores[close].max(), SURE))
        close = eligible & (complete | (scores >= least))
    return scores.clip(0.001, 1), close


def best_first(scores: Array, eligible: Array, batch: int) -> Iterator[list[int]]:
    """Eligible rows, best first, in growing batches, so that the first few cost no full sort."""
    rows = np.flatnonzero(eligible)
    while len(rows):
        order = np.argpartition(-scores[rows], min(batch, len(rows)) - 1)
        top = rows[order[:batch]]
        yield top[np.lexsort((top, -scores[top]))].tolist()
        rows, batch = rows[order[batch:]], batch * 4
