"""Checking the files of a working tree, on every core when there are many."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, filterfalse
from pathlib import Path

from msgspec.structs import replace

from sidecar.checks.languages import is_notebook, may_hide_language
from sidecar.checks.reading import Tree, is_binary, text_of
from sidecar.checks.rule import ACROSS_FILES
from sidecar.checks.rulebook import Rulebook, Violation
from sidecar.checks.source import Source
from sidecar.model.limits import CHECKED_FILE_BYTES, MB

_FILES_PER_PROCESS = 400
_FILES_PER_TASK = 100
_NAME_ONLY = ("path", *ACROSS_FILES)
_worker: tuple[Rulebook, Tree]


class Scan:
    """What has been found so far."""

    def __init__(self) -> None:
        self.violations: list[Violation] = []
        self.excused: list[Violation] = []
        """Those that are waived or baselined."""
        self.notices: list[str] = []
        self.files = 0
        self.partial = False

    def add(self, found: Iterable[Violation]) -> None:
        for one in found:
            (self.excused if one.excuse else self.violations).append(one)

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
        elif is_notebook(path):
            from sidecar.checks.notebooks import cells_of

            if not cells_of(source):
                self.notices.append(f"The cells of {path} were skipped: it is not a notebook's JSON.")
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
            rules = book.covering(path)
            if not (first := next(rules, None)):
                continue
            if any(rule.check.kind not in _NAME_ONLY for rule in chain([first], rules)):
                if source := self.read(tree, path):
                    self.files += not may_hide_language(path) or any(book.covering(path, source=source))
                    self.add(book.judged(source, tree))
                    continue
            elif tree.is_file(path):
                self.files += 1
            if book.covers(path, "path") and tree.is_file(path):  # the text is only for its waivers
                judged = book.judged(Source(path, tree.text(path) or ""), tree)
                self.add(one for one in judged if one.rule.check.kind == "path")
        self.notices += tree.unchecked.values()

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
        self.check(lambda _: book, tree, filterfalse(tree.is_as_on_disk, paths))  # the other processes read the disk
        paths = list(filter(tree.is_as_on_disk, paths))
        tasks = [paths[n : n + _FILES_PER_TASK] for n in range(0, len(paths), _FILES_PER_TASK)]
        context = get_context("fork" if can_fork else "spawn")
        listed = tree.paths()
        with ProcessPoolExecutor(processes, context, _start_worker, (book, tree.root, listed)) as pool:
            for found, part in pool.map(_work, tasks):
                self.add(replace(one, rule=book.rules[number]) for number, one in found)
                self.notices += part.notices
                self.files += part.files


def _start_worker(book: Rulebook, root: Path | None, paths: list[str]) -> None:
    global _worker
    _worker = book, Tree(root, lambda: paths)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would otherwise wait for ever once `lint` is killed."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work(paths: Sequence[str]) -> tuple[list[tuple[int, Violation]], Scan]:
    """Violations go back with the number of their rule, so that they share the parent's own."""
    book, tree = _worker
    scan = Scan()
    scan.check(lambda _: book, tree, paths)
    found = [(book.number_of(one.rule), one) for one in (*scan.violations, *scan.excused)]
    scan.violations, scan.excused = [], []
    return found, scan
