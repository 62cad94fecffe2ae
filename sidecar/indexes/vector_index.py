"""Keeping vectors beside a project's index: finding those that exist, and embedding the backlog."""

import logging
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sidecar.embed.embedder import Embedder, rescaled
from sidecar.indexes import vectors
from sidecar.search import ranking, texts
from sidecar.search.arrays import Array
from sidecar.search.index import Index
from sidecar.search.matrix import Matrix
from sidecar.search.segment import Segment
from sidecar.workspace.cache import cached
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

MODEST_BACKLOG = 4_000
"""A caller waits for up to this many passages to be embedded."""
_NOTICEABLE_BACKLOG = 200
_LOOK_UP = 5_000


@cached
def _lock(project: Project, purpose: str) -> threading.Lock:
    return threading.Lock()


class VectorIndex:
    """One model's vectors for one state of a project's index."""

    def __init__(self, snapshot: Snapshot, index: Index, model: Embedder) -> None:
        self.model = model
        self._snapshot, self._index = snapshot, index
        self._embedding = _lock(snapshot.project, "embedding")
        with _lock(snapshot.project, "matrices"):
            self._matrices = [self._matrix(segment) for segment in index.segments]

    def _matrix(self, segment: Segment) -> Matrix:
        if not isinstance(matrix := segment.derived.get(self.model.name), Matrix):
            matrix = segment.derived[self.model.name] = Matrix(segment)
            if is_base := segment is self._index.segments[0]:
                matrix.load(self._file)
            missing = np.flatnonzero(~matrix.known)
            for start in range(0, len(missing), _LOOK_UP):
                passages = missing[start : start + _LOOK_UP]
                found = vectors.known(self._snapshot, self.model.name, matrix.digests(passages))
                matrix.take(passages, found)
            if is_base:
                matrix.save(self._file)
        return matrix

    @property
    def _file(self) -> Path:
        return self._snapshot.project.cache / f"vectors-{texts.digest(self.model.name)[:12]}.index"

    def _gaps(self) -> Iterator[tuple[Segment, Matrix, Array]]:
        lives = np.split(self._index.live, self._index.firsts[1:])
        for segment, matrix, live in zip(self._index.segments, self._matrices, lives, strict=False):
            if len(missing := matrix.missing(live)):
                yield segment, matrix, missing

    def backlog(self) -> int:
        """How many passages have no vector."""
        return sum(len(missing) for _, _, missing in self._gaps())

    def embed_some(self) -> bool:
        """Embed one batch of the backlog, every decision's first passage before any second. False if there is none."""
        with self._embedding:
            for segment, matrix, missing in self._gaps():
                rows = matrix.rows_of(missing)
                batch = np.argsort(missing - segment.digest_starts[rows], kind="stable")[: self.model.batch]
                nodes = self._snapshot.by_keys({segment.key(row) for row in rows[batch].tolist()})
                wanted = set(matrix.digests(missing[batch]))
                passages = {d: text for d, text in vectors.passages_of(nodes.values()).items() if d in wanted}
                matrix.take(missing[batch], vectors.obtained(self._snapshot, self.model, passages))
                matrix.known[missing[batch]] = True  # even one whose node has just changed: the next index drops it
                return True
            if self._matrices:
                self._matrices[0].save(self._file)
            return False

    def catch_up(self, seconds: float) -> int:
        """Embed a modest backlog now, for so long at most. Returns how many passages are left."""
        if not 0 < (backlog := self.backlog()) <= MODEST_BACKLOG:
            return backlog
        if backlog > _NOTICEABLE_BACKLOG:
            logging.getLogger(__name__).warning("Embedding %s passages. This happens once.", f"{backlog:,}")
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and self.embed_some():
            pass
        return self.backlog()

    def closeness(self, vector: Array) -> Array:
        """How near each row is to a vector, on the default model's scale. NaN for one that isn't embedded."""
        cosines = Index.joined((matrix.cosines(vector) for matrix in self._matrices), np.float32)
        return rescaled(self.model, ranking.by_meaning(self._index, cosines))
