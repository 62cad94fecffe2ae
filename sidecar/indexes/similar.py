"""Finding the decisions in force that a new one repeats, contradicts or is related to."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial

import numpy as np

from sidecar.checks import globs
from sidecar.embed.embedder import Embedder, Vectors, rescaled
from sidecar.indexes import vectors, word_index
from sidecar.indexes.vector_index import VectorIndex
from sidecar.model.errors import DecideError
from sidecar.model.query import BINDING
from sidecar.model.records import Node, Vector
from sidecar.model.results import Match, Neighbours
from sidecar.search import ranking, resemblance, words
from sidecar.search.arrays import Array
from sidecar.search.claims import LONGEST_STATEMENT
from sidecar.search.index import Index
from sidecar.workspace.snapshot import Snapshot

MOST_SIMILAR = 5
SAME_SUBJECT = 0.4
_CANDIDATES = 8
_WAIT_SECONDS = 5
_LEAD = 0.1
_MOST_QUESTIONED = 3


def around(snapshot: Snapshot, draft: Node, embedded: Sequence[Vector] | None) -> Neighbours:
    """The decisions in force that are nearest to a draft, leaving out those that it supersedes.

    With None for `embedded`, it compares words alone and loads no model.
    """
    index = word_index.current(snapshot)
    eligible = index.where(BINDING) & ~index.having_keys([draft.key, *draft.supersedes])
    if not eligible.any():
        return Neighbours()
    against = " ".join(option.option for option in draft.rejected)
    terms = dict.fromkeys(words.terms(f"{draft.title[:LONGEST_STATEMENT]} {against[:LONGEST_STATEMENT]}"))
    overlap, _ = ranking.by_words(index, list(terms))
    if draft.when:
        overlap = np.maximum(
            overlap, ranking.by_words(index, list(dict.fromkeys(words.terms(" ".join(draft.when)))))[0]
        )
    model, closeness = _closeness(snapshot, index, draft, embedded)
    scores = np.fmax(overlap, closeness).clip(0, 1)
    by_words = _nearest(overlap, eligible)
    ahead = {row for found in (by_words, _nearest(closeness, eligible)) for row, leads in found.items() if leads}
    questioned = sorted(ahead, key=lambda row: -np.nansum([overlap[row], closeness[row]]))[:_MOST_QUESTIONED]
    rows = {index.key(row): row for row in sorted({*questioned, *by_words}, key=lambda row: -scores[row])}
    nodes = snapshot.by_keys(rows)
    similar, related = [], []
    for key, row in rows.items():
        if key in nodes and _share_files(draft, nodes[key]):
            # Only a candidate that stands out is worth more runs of the model. Others are compared on words.
            cosine = float(np.nan_to_num(closeness[row])) if row in questioned else 0.0
            likeness = partial(_likeness, model) if model and not model.remote and row in questioned else None
            if verdict := resemblance.compare(draft, nodes[key], cosine, likeness):
                similar.append(Match(nodes[key], float(scores[row]), verdict.reason, verdict.signal))
            elif row in questioned and scores[row] >= SAME_SUBJECT:
                related.append(nodes[key])
    return Neighbours(tuple(similar[:MOST_SIMILAR]), tuple(related))


def _nearest(scores: Array, eligible: Array) -> dict[int, bool]:
    """The best rows, each with whether it is clearly ahead of the crowd."""
    rows = next(ranking.best_first(scores, eligible & (scores > 0), _CANDIDATES), [])
    crowd = scores[rows[-1]] if len(rows) == _CANDIDATES else 0
    return {row: scores[row] >= crowd + _LEAD for row in rows}


def _closeness(
    snapshot: Snapshot, index: Index, draft: Node, embedded: Sequence[Vector] | None
) -> tuple[Embedder | None, Array]:
    """How near each row is to the draft's first passage. All NaN when there is no model."""
    unknown = None, np.full(len(index.live), np.nan, np.float32)
    if embedded is None:
        return unknown
    with suppress(DecideError):
        model = vectors.embedder(snapshot.project.sidecar)
        digest = next(iter(vectors.passages_of([draft])))
        made = {vector.digest: vector.data for vector in embedded if vector.model == model.name}
        if data := made.get(digest) or vectors.known(snapshot, model.name, [digest]).get(digest):
            meaning = VectorIndex(snapshot, index, model)
            meaning.catch_up(_WAIT_SECONDS)
            return model, meaning.closeness(np.frombuffer(data, "<f4"))
    return unknown


def _likeness(model: Embedder, one: str, other: str) -> float:
    return float(rescaled(model, np.inner(_vector(model, one), _vector(model, other))).item())


@lru_cache(maxsize=2_000)
def _vector(model: Embedder, text: str) -> Vectors:
    return model.query(text)


def _share_files(one: Node, other: Node) -> bool:
    """The same rule for different files is no conflict. Naming no files means the whole project."""
    if one.folder and other.folder and one.folder != other.folder:
        return False
    return not one.files or not other.files or _covers(one.files, other.files) or _covers(other.files, one.files)


def _covers(patterns: tuple[str, ...], others: tuple[str, ...]) -> bool:
    """Whether some globs match others, read as paths. A glob with no folder, like `*.ts`, reaches into any folder."""
    paths = [other.partition("::")[0].lstrip("/") for other in others if not other.startswith("!")]
    names = [name.rpartition("/")[2] for name in patterns if "/" not in name.removeprefix("**/")]
    inside = [f"{path.rstrip('*/')}/{name}" for path in paths if path.endswith(("/", "*")) for name in names[:20]]
    return any(globs.matches(patterns, path) for path in (*paths, *inside) if path)
