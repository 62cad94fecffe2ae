"""An immutable run of indexed nodes: their postings, and the digests of their passages."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from itertools import chain

import numpy as np

from sidecar.model.query import Query
from sidecar.model.records import Node, Value
from sidecar.search import texts, words
from sidecar.search.arrays import Array, offsets, ranges

_FILTERS = ("node_type", "scope", "branch", "kind", "intent_id")
_LONGEST_STEM = 20


class Entry(Value, frozen=True):
    """A node, ready to be indexed."""

    key: str
    counts: dict[str, float]
    digests: list[str]
    length: float
    """`when` lines don't add to it: they must not turn a sentence into a document."""

    @classmethod
    def of(cls, node: Node, inherited: Iterable[str] = ()) -> "Entry":
        """What a filter can ask for is indexed as terms that no text gives, with a count of 0."""
        labels = [*labels_of(node), f"status={node.status}"]
        labels += [f"having={name}" for name in ("files", "checks", "surface") if getattr(node, name)]
        counts = dict.fromkeys(labels, 0.0)
        for text, weight in texts.fields(node, inherited):
            for term, times in Counter(words.terms(text)).items():
                counts[term] = counts.get(term, 0.0) + weight * times
        length = sum(counts.values())
        for term in words.terms("\n".join(node.when)):
            counts[term] = counts.get(term, 0.0) + texts.WHEN_WEIGHT
        return cls(node.change_id, counts, [texts.digest(text) for text in texts.passages(node)], length)


def labels_of(subject: Node | Query) -> list[str]:
    values = {name: getattr(subject, name) for name in _FILTERS} | {"scope": subject.scope.casefold()}
    return [f"{name}={value}" for name, value in values.items() if value]


@lru_cache(maxsize=30_000)
def _code(text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=8).digest()


def codes(strings: Iterable[str]) -> Array:
    """Terms and keys as 64-bit hashes, which numpy can sort and search."""
    return np.frombuffer(b"".join(map(_code, strings)), "<u8")


@dataclass(eq=False)
class Segment:
    key_text: Array
    key_starts: Array
    key_codes: Array
    terms: Array
    """Sorted codes. The postings of `terms[n]` lie between `starts[n]` and `starts[n + 1]`."""
    starts: Array
    rows: Array
    counts: Array
    lengths: Array
    digests: Array
    digest_starts: Array
    stems: Array
    """The plain words among its terms, sorted, for completing a half-typed one. Some may be of rows that are gone."""
    derived: dict[object, object] = field(default_factory=dict)
    """What others work out from the arrays, such as a model's vectors. It lasts as long as the segment."""

    def __len__(self) -> int:
        return len(self.key_codes)

    def arrays(self) -> dict[str, Array]:
        return {name: value for name, value in vars(self).items() if name != "derived"}

    def key(self, row: int) -> str:
        return self.key_text[self.key_starts[row] : self.key_starts[row + 1]].tobytes().decode()

    def stems_from(self, start: str) -> list[str]:
        first, last = self.stems.searchsorted([start.encode(), start.encode() + b"~"])
        return [stem.decode() for stem in self.stems[first:last]]

    def spans(self, wanted: Array) -> tuple[Array, Array]:
        """Where the postings of some coded terms start, and how many each has."""
        at = np.minimum(self.terms.searchsorted(wanted), len(self.terms) - 1)
        return self.starts[at], (self.starts[at + 1] - self.starts[at]) * (self.terms[at] == wanted)

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Segment":
        keys = [entry.key.encode() for entry in entries]
        terms = set(chain.from_iterable(entry.counts for entry in entries))
        stems = [term for term in terms if term.isascii() and term.isalpha() and len(term) <= _LONGEST_STEM]
        return cls._assembled(
            (np.frombuffer(b"".join(keys), np.uint8), np.array([len(key) for key in keys])),
            codes(entry.key for entry in entries),
            codes(chain.from_iterable(entry.counts for entry in entries)),
            np.repeat(np.arange(len(entries), dtype=np.int32), [len(entry.counts) for entry in entries]),
            np.fromiter(chain.from_iterable(entry.counts.values() for entry in entries), np.float32),
            (
                np.array([digest for entry in entries for digest in entry.digests], "S32"),
                np.array([len(entry.digests) for entry in entries]),
            ),
            np.array([entry.length for entry in entries], np.float32),
            np.array(stems, f"S{_LONGEST_STEM}"),
        )

    @classmethod
    def merged(cls, segments: Sequence["Segment"], live: Array) -> "Segment":
        """One segment with the live rows of several, in order."""

        def joined(name: str) -> Array:
            return np.concatenate([getattr(segment, name) for segment in segments])

        def runs(values: str, starts: str) -> tuple[Array, Array]:
            sizes = np.concatenate([np.diff(getattr(segment, starts)) for segment in segments])
            return joined(values)[np.repeat(live, sizes)], sizes[live]

        firsts = offsets([len(segment) for segment in segments])
        rows = np.concatenate([segment.rows + int(first) for segment, first in zip(segments, firsts, strict=False)])
        terms = np.concatenate([np.repeat(segment.terms, np.diff(segment.starts)) for segment in segments])
        kept = live[rows]
        return cls._assembled(
            runs("key_text", "key_starts"),
            joined("key_codes")[live],
            terms[kept],
            (np.cumsum(live, dtype=np.int32) - 1)[rows[kept]],
            joined("counts")[kept],
            runs("digests", "digest_starts"),
            joined("lengths")[live],
            joined("stems"),
        )

    @classmethod
    def _assembled(
        cls,
        keys: tuple[Array, Array],
        key_codes: Array,
        terms: Array,
        rows: Array,
        counts: Array,
        digests: tuple[Array, Array],
        lengths: Array,
        stems: Array,
    ) -> "Segment":
        order = np.argsort(terms, kind="stable")
        terms, stems = terms[order], np.sort(stems)
        firsts = _firsts(terms)
        return cls(
            key_text=keys[0],
            key_starts=offsets(keys[1]),
            key_codes=key_codes,
            terms=terms[firsts],
            starts=np.append(firsts, len(terms)),
            rows=rows[order],
            counts=counts[order],
            lengths=lengths,
            digests=digests[0],
            digest_starts=offsets(digests[1]),
            stems=stems[_firsts(stems)],
        )

    def postings(self, wanted: Array) -> tuple[Array, Array, Array]:
        starts, sizes = self.spans(wanted)
        at = ranges(starts, sizes)
        return np.repeat(np.arange(len(wanted)), sizes), self.rows[at], self.counts[at]


def _firsts(ordered: Array) -> Array:
    """Where each value first stands. `np.unique` would take longer to load than this does to run."""
    return np.flatnonzero(np.concatenate([np.ones(min(len(ordered), 1), bool), ordered[1:] != ordered[:-1]]))
