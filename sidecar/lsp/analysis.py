"""What the service says of an open file, worked out off the event loop, once for each text and state."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from lsprotocol import types

from sidecar.lsp.buffer import Buffer
from sidecar.lsp.projects import Projects, State
from sidecar.model.records import Node
from sidecar.model.results import Finding, Match
from sidecar.service import open_files

T = TypeVar("T")
MOST_DECISIONS = 20


@dataclass(eq=False)
class Document:
    """An open file. Each edit replaces `buffer`."""

    uri: str
    file: Path
    buffer: Buffer
    results: dict[object, "Result[Any]"] = field(default_factory=dict)
    ignored: bool | None = None
    """Asked of git once, when the file is opened."""
    pushing: asyncio.Task[None] | None = None
    pushed: types.PublishDiagnosticsParams | None = None
    dismissed: dict[str, str] = field(default_factory=dict)
    """The ids, by change_id, of the decisions that were dismissed since it was opened."""


class Flag(NamedTuple):
    finding: Finding
    node: Node | None
    """None where the finding is that there is no such decision."""

    def touches(self, first: int, last: int) -> bool:
        return self.finding.line <= last and first <= self.finding.end_line


@dataclass(frozen=True, eq=False)
class Result(Generic[T]):
    items: list[T]
    buffer: Buffer
    state: State
    path: str
    """From the project's root."""


class Lane(Generic[T]):
    """A thread for one kind of work, so that a slow kind never holds up a quick one.

    A job reads the newest text when it starts. A burst of edits therefore costs one run, with no timer.
    """

    def __init__(self, projects: Projects, work: Callable[[State, str, str], list[T]]) -> None:
        self._projects = projects
        self._work = work
        self._thread = ThreadPoolExecutor(max_workers=1)

    async def result(self, document: Document) -> Result[T]:
        """The result for the document's present text. One that an edit overtakes is dropped."""
        while True:
            result = await asyncio.wrap_future(self._thread.submit(self._run, document))
            if result.buffer is document.buffer:
                return result

    def _run(self, document: Document) -> Result[T]:
        buffer, state = document.buffer, self._projects.state_at(document.file)
        known = document.results.get(self)
        if known and known.buffer is buffer and known.state == state:
            return known
        path = state.project.relative(document.file)
        if document.ignored is None:
            document.ignored = open_files.is_ignored(state.project, path)
        items = [] if document.ignored or buffer.too_large else self._work(state, path, buffer.text)
        result = document.results[self] = Result(items, buffer, state, path)
        return result


def flags(state: State, path: str, text: str) -> list[Flag]:
    findings = [*_checked(state, path, text), *open_files.problems(state.snapshot, path, text)]
    if path.startswith(open_files.OWN_FOLDER):
        from sidecar.service import record_files

        findings = record_files.with_own_problem(state.snapshot, path, text, findings)
    return [Flag(finding, open_files.named(state.snapshot, finding.id)) for finding in findings]


def decisions(state: State, path: str, text: str, *, weak: bool = False) -> list[Match]:
    findings = _checked(state, path, text)
    return open_files.for_file(state.snapshot, path, text, limit=MOST_DECISIONS, findings=findings, weak=weak)


@lru_cache(maxsize=4)
def _checked(state: State, path: str, text: str) -> list[Finding]:
    return [*open_files.checked(state.snapshot, path, text), *state.across.findings.get(path, ())]
