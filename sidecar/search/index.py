"""The index of a project's words. It needs no model.

It is a few segments, each much smaller than the one before, so that a change never copies the large ones.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from sidecar.model.query import Query
from sidecar.search.arrays import Array, offsets
from sidecar.search.segment import Entry, Segment, codes, labels_of

_BATCH = 1_000
_GROWTH = 4


class Index:
    """Immutable. Rows are numbered through all the segments; one whose node has changed or gone is not `live`."""

    def __init__(self, segments: Sequence[Segment] = (), live: Array | None = None) -> None:
        self.segments = tuple(segments)
        self.firsts = offsets([len(segment) for segment in segments])
        self.live: Array = np.ones(self.firsts[-1], bool) if live is None else live
        self.size = int(np.count_nonzero(self.live))
        self._masks: dict[Query, Array] = {}

    @classmethod
    def of(cls, entries: Iterable[Entry]) -> "Index":
        waiting = iter(entries)
        return cls([Segment.of(batch) for batch in iter(lambda: list(islice(waiting, _BATCH)), [])]).folded()

    def updated(self, changed: Collection[str], entries: Sequence[Entry]) -> "Index":
        """Without the nodes that have the `changed` keys, and with some new entries."""
        live = np.concatenate([self.live & ~self.having_keys(changed), np.ones(len(entries), bool)])
        index = Index([*self.segments, *([Segment.of(entries)] if entries else [])], live)
        keep = len(index.segments) - 1
        while keep > 1 and len(index.segments[keep - 1]) < _GROWTH * (len(live) - index.firsts[keep]):
            keep -= 1
        return index.folded(keep) if 0 < keep < len(index.segments) - 1 else index

    def folded(self, keep: int = 0) -> "Index":
        """With all but the first `keep` segments merged into one."""
        before, after = np.split(self.live, [self.firsts[keep]])
        merged = [Segment.merged(self.segments[keep:], after)] if after.any() else []
        return Index([*self.segments[:keep], *merged], np.concatenate([before, after[after]]))

    def key(self, row: int) -> str:
        """A row's change_id."""
        n = int(self.firsts.searchsorted(row, "right")) - 1
        return self.segments[n].key(row - self.firsts[n])

    def having_keys(self, keys: Collection[str]) -> Array:
        """Which rows belong to these change_ids."""
        wanted = codes(keys)
        return self.joined((np.isin(segment.key_codes, wanted) for segment in self.segments), bool)

    def postings(self, terms: Sequence[str]) -> tuple[Array, Array, Array]:
        """Parallel arrays, over live rows: a place in `terms`, a row that has that term, and its weighted count."""
        wanted = codes(terms)
        found = [segment.postings(wanted) for segment in self.segments]
        places = self.joined((places for places, _, _ in found), np.int64)
        rows = self.joined((rows + first for (_, rows, _), first in zip(found, self.firsts, strict=False)), np.int64)
        counts = self.joined((counts for _, _, counts in found), np.float32)
        if self.size == len(self.live):
            return places, rows, counts
        kept = self.live[rows]
        return places[kept], rows[kept], counts[kept]

    def frequencies(self, terms: Sequence[str]) -> Array:
        """How many live rows have each term."""
        return np.bincount(self.postings(terms)[0], minlength=len(terms))

    def where(self, query: Query) -> Array:
        """Which rows are live and accepted by a query. Don't change the array."""
        if query not in self._masks:
            mask = self.live.copy()
            required = [[label] for label in labels_of(query)]
            required += [[f"having={query.having}"]] if query.having else []
            required += [[f"status={status}" for status in query.statuses]] if query.statuses else []
            for choices in required:
                mask &= self.joined((self._labelled(segment, choices) for segment in self.segments), bool)
            self._masks[query] = mask
        return self._masks[query]

    @staticmethod
    def _labelled(segment: Segment, choices: list[str]) -> Array:
        mask = np.zeros(len(segment), bool)
        for start, size in zip(*segment.spans(codes(choices)), strict=True):
            mask[segment.rows[start : start + size]] = True
        return mask

    @cached_property
    def lengths(self) -> Array:
        """The weighted number of terms in each row."""
        return self.joined((segment.lengths for segment in self.segments), np.float32)

    @cached_property
    def passage_counts(self) -> Array:
        return self.joined((np.diff(segment.digest_starts) for segment in self.segments), np.int64)

    @cached_property
    def passage_starts(self) -> Array:
        """Passages are numbered through all the segments too. Those of row n lie between items n and n + 1."""
        return offsets(self.passage_counts)

    def idf(self, frequencies: Array) -> Array:
        """The weight in `norms` of terms that so many rows have."""
        weights: Array = np.log((self.size + 1) / (frequencies + 0.5))
        return weights

    @cached_property
    def norms(self) -> Array:
        """Each row's length as a vector of `(1 + ln count) * idf`, with the idf of when its segment was first asked."""
        return self.joined((self._norms(segment) for segment in self.segments), np.float32)

    def _norms(self, segment: Segment) -> Array:
        if not isinstance(norms := segment.derived.get("norms"), np.ndarray):
            frequencies = np.minimum(sum(other.spans(segment.terms)[1] for other in self.segments), self.size)
            weights = np.repeat(self.idf(frequencies).astype(np.float32), np.diff(segment.starts))
            weights *= np.log(segment.counts, where=segment.counts > 0, out=np.full_like(weights, -1)) + 1
            norms = segment.derived["norms"] = np.sqrt(np.bincount(segment.rows, weights**2, len(segment)))
        return norms

    @staticmethod
    def joined(parts: Iterable[Array], dtype: type) -> Array:
        """One array from one for each segment, of which there may be none."""
        return np.concatenate([np.empty(0, dtype), *parts], dtype=dtype)
