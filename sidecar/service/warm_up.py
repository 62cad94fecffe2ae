"""What a long-lived server does before anyone asks: load the model and the index, and embed the backlog."""

import atexit
import logging
import threading
from collections.abc import Callable

from sidecar.workspace.cache import cached
from sidecar.workspace.project import Project
from sidecar.workspace.sidecar import Sidecar

_log = logging.getLogger(__name__)
_serving = threading.Event()
"""Set while the process has time for background work. A command that is about to exit has none."""


def warm_up(sidecar: Sidecar) -> None:
    """In a daemon thread: download and load the model and index, and fill in vectors. Returns at once."""
    _serving.set()
    atexit.register(_serving.clear)

    def load() -> None:
        from sidecar.indexes import vectors
        from sidecar.sharing.background import follow

        if sidecar.cwd:
            follow(sidecar.home, sidecar.project().name)
        vectors.embedder(sidecar)
        if sidecar.cwd:
            embed_in_background(sidecar.project())

    _in_thread(load)


@cached
def _embedding(project: Project) -> threading.Lock:
    return threading.Lock()


def embed_in_background(project: Project) -> bool:
    """Start on a project's backlog, unless that is already going on. False where this process won't last."""
    running = _embedding(project)

    def embed() -> None:
        from sidecar.indexes import vectors, word_index
        from sidecar.indexes.vector_index import VectorIndex

        try:
            while _serving.is_set():
                snapshot = project.snapshot()
                if not VectorIndex(
                    snapshot, word_index.current(snapshot), vectors.embedder(project.sidecar)
                ).embed_some():
                    return
        finally:
            running.release()

    if _serving.is_set() and running.acquire(blocking=False):
        _in_thread(embed)
    return _serving.is_set()


def _in_thread(work: Callable[[], None]) -> None:
    def run() -> None:
        try:
            work()
        except Exception:  # the first call that needs this work meets the same failure, and reports it
            _log.debug("Background work stopped", exc_info=True)

    threading.Thread(target=run, daemon=True).start()
