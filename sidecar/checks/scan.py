"""Checking the files of a working tree, on every core when there are many."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain, filterfalse
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sidecar.checks.languages import is_notebook, may_hide_language
from sidecar.checks.reading import Tree, is_binary, text_of
from sidecar.checks.rule import ACROSS_FILES
from sidecar.checks.rulebook import Rulebook, Violation
from sidecar.checks.source import Source
from sidecar.checks.waivers import is_marked
from sidecar.model.limits import CHECKED_FILE_BYTES, MB

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_FILES_PER_PROCESS = 400
_FILES_PER_TURN = 20
_NAME_ONLY = ("path", *ACROSS_FILES)


class Scan:
    """What has been found so far."""

    def __init__(self) -> None:
        self.violations: list[Violation] = []
        self.excused: list[Violation] = []
        """Those that are waived or baselined."""
        self.notices: list[str] = []
        self.files = 0
        self.partial = False
        self.unmarked: set[str] = set()
        """Files that were read and hold no waiver, so that the search for stale ones need not read them again."""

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
            if (book := book_for(path)).suits(path):
                self._check_file(book, tree, path)
        self.notices += tree.unchecked.values()

    def _check_file(self, book: Rulebook, tree: Tree, path: str) -> None:
        rules = book.covering(path)
        if not (first := next(rules, None)):
            return
        if any(rule.check.kind not in _NAME_ONLY for rule in chain([first], rules)):
            if source := self.read(tree, path):
                self.files += not may_hide_language(path) or any(book.covering(path, source=source))
                self.add(book.judged(source, tree))
                if not is_marked(source.text):
                    self.unmarked.add(path)
                return
        elif tree.is_file(path):
            self.files += 1
        if book.covers(path, "path") and tree.is_file(path):  # the text is only for its waivers
            judged = book.judged(Source(path, tree.text(path) or ""), tree)
            self.add(one for one in judged if one.rule.check.kind == "path")

    def check_in_parallel(self, book: Rulebook, tree: Tree, paths: Sequence[str]) -> None:
        """Parsing holds the interpreter's lock, so threads would gain nothing. This process takes a share too."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        shares: list[list[str]] = [[] for _ in range(max(min(cores, 16, len(paths) // _FILES_PER_PROCESS), 1))]
        shares[0] += filterfalse(tree.is_as_on_disk, paths)  # the other processes read the disk
        paths = list(filter(tree.is_as_on_disk, paths))
        for turn, at in enumerate(range(0, len(paths), _FILES_PER_TURN)):
            shares[turn % len(shares)] += paths[at : at + _FILES_PER_TURN]
        workers = [(_started(book, tree, share), share) for share in shares[1:]]
        self.check(lambda _: book, tree, shares[0])
        for results, share in workers:
            with results:
                try:
                    self._take(book, *results.recv())
                except EOFError:  # it died, and here the cause will show
                    self.check(lambda _: book, tree, share)
        self.notices.sort()

    def _take(self, book: Rulebook, numbers: list[int], part: "Scan") -> None:
        found = zip(numbers, (*part.violations, *part.excused), strict=True)
        self.add(replace(one, rule=book.rules[number]) for number, one in found)
        self.notices += part.notices
        self.files += part.files
        self.unmarked |= part.unmarked


def _started(book: Rulebook, tree: Tree, paths: list[str]) -> "Connection":
    """Starts a process on some files, and gives the pipe on which it will answer."""
    from multiprocessing import get_context

    can_fork = threading.active_count() == 1 and "lancedb" not in sys.modules
    os.environ["PYTHONSAFEPATH"] = "1"  # a spawned Python would otherwise import from the repository
    context = get_context("fork") if sys.platform == "linux" and can_fork else get_context("spawn")
    results, answer = context.Pipe(duplex=False)
    with answer:
        job = (book, tree.root, tree.paths(), paths, answer)
        context.Process(target=_work, args=job, daemon=True).start()
    return results


def _work(book: Rulebook, root: Path, listed: list[str], paths: list[str], answer: "Connection") -> None:
    """Violations go back with the numbers of their rules, so that they can share the parent's own."""
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(Exception, KeyboardInterrupt):
        scan = Scan()
        scan.check(lambda _: book, Tree(root, lambda: listed), paths)
        answer.send(([book.number_of(one.rule) for one in (*scan.violations, *scan.excused)], scan))
    os._exit(0)


def _end_with_parent() -> None:
    """A worker would otherwise go on once `lint` is killed."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
