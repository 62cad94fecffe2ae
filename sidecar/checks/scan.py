"""Checking the files of a working tree, on every core when there are many."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from sidecar.checks.reading import Tree, is_binary, text_of
from sidecar.checks.rulebook import Rulebook, Violation
from sidecar.checks.source import Source
from sidecar.model.limits import CHECKED_FILE_BYTES, MB

_FILES_PER_PROCESS = 400
_FILES_PER_TASK = 100
_worker: tuple[Rulebook, Tree]


class Scan:
    """What has been found so far."""

    def __init__(self) -> None:
        self.violations: list[Violation] = []
        self.notices: list[str] = []
        self.files = 0

    def skip_large(self, path: str) -> None:
        self.notices.append(f"{path} was skipped: it is over {CHECKED_FILE_BYTES // MB} MB.")

    def source(self, path: str, data: bytes | None) -> Source | None:
        """None for a file that is missing or too large. A file that goes unchecked gets a notice."""
        if data is None:
            return None
        if len(data) > CHECKED_FILE_BYTES:
            self.skip_large(path)
            return None
        source = Source(path, text_of(data))
        if source.language and is_binary(source.text):
            self.notices.append(f"{path} was skipped: it is not UTF-8 text.")
        return source

    def read(self, tree: Tree, path: str) -> Source | None:
        try:
            return self.source(path, tree.read(path))
        except OSError as error:
            self.notices.append(f"{path} was skipped: {error.strerror}.")
            return None

    def check(self, book_for: Callable[[str], Rulebook], tree: Tree, paths: Iterable[str]) -> None:
        for path in paths:
            book = book_for(path)
            if book.covers(path) and (source := self.read(tree, path)):
                self.files += 1
                self.violations += book.violations(source, tree)

    def check_in_parallel(self, book: Rulebook, tree: Tree, paths: Sequence[str]) -> None:
        """Parsing holds the interpreter's lock, so threads would gain nothing."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        if (processes := min(cores, 16, len(paths) // _FILES_PER_PROCESS)) < 2:
            self.check(lambda _: book, tree, paths)
            return
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        can_fork = sys.platform == "linux" and threading.active_count() == 1 and "lancedb" not in sys.modules
        os.environ["PYTHONSAFEPATH"] = "1"  # a spawned Python would otherwise import from the repository
        tasks = [paths[n : n + _FILES_PER_TASK] for n in range(0, len(paths), _FILES_PER_TASK)]
        context = get_context("fork" if can_fork else "spawn")
        with ProcessPoolExecutor(processes, context, _start_worker, (book, tree.root)) as pool:
            for part in pool.map(_work, tasks):
                self.violations += part.violations
                self.notices += part.notices
                self.files += part.files


def _start_worker(book: Rulebook, root: Path | None) -> None:
    global _worker
    _worker = book, Tree(root)


def _work(paths: Sequence[str]) -> Scan:
    book, tree = _worker
    scan = Scan()
    scan.check(lambda _: book, tree, paths)
    return scan
