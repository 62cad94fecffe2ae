"""What every handler shares: the open files, the threads that analyse them, and the ways to reach the editor."""

import asyncio
import logging
from collections.abc import Coroutine
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from sidecar import __version__
from sidecar.lsp import analysis
from sidecar.lsp.analysis import Document, Lane, Result
from sidecar.lsp.checked_projects import CheckedProjects
from sidecar.lsp.client import ClientFeatures, Settings
from sidecar.lsp.projects import Projects, State, file_of
from sidecar.lsp.worker import Worker
from sidecar.model.errors import DecideError
from sidecar.model.results import Match
from sidecar.service import Project, Sidecar

PROGRESS_AFTER_SECONDS = 0.7
INDEXING_WAIT_SECONDS = 15
"""After this, hints go ahead without what git's history would add."""


def unlinked(message: str) -> str:
    """VS Code turns [text](address) in a message into a link, and the text may be a record's."""
    return message.replace("](", "] (")


class _Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls drops a request whose parameters it can't read, and the editor would wait for ever."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                refusal = JsonRpcInvalidParams(f"{data['method']} lacks a parameter, or has one of the wrong type.")
                self._send_response(data["id"], error=refusal.to_response_error())
            raise


class Server(LanguageServer):
    def __init__(self, sidecar: Sidecar) -> None:
        # pygls misplaces incremental edits in a file that holds a form feed, so editors send the whole text.
        super().__init__("decide", __version__, types.TextDocumentSyncKind.Full, protocol_cls=_Protocol)
        self.sidecar = sidecar
        self.client = ClientFeatures()
        self.settings = Settings()
        self.projects = Projects(sidecar)
        self.worker = Worker()
        self.scanner = Worker()
        """Reads the whole project, so that no write waits behind that."""
        self.checked = CheckedProjects(self.scanner)
        self.sent_closed: dict[str, list[types.Diagnostic]] = {}
        """The diagnostics that the editor has for files that are not open."""
        self.documents: dict[str, Document] = {}
        """The last edited comes last. URIs are unquoted, as editors don't all quote the same characters."""
        self.flags = Lane(self.projects, analysis.flags)
        self.was_shut_down = False
        self._decisions = Lane(self.projects, analysis.decisions)
        self._indexing: dict[Project, tuple[object, asyncio.Task[None]]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._said: set[str] = set()

    def document(self, uri: str) -> Document | None:
        return self.documents.get(unquote(uri))

    def open_texts(self, state: State) -> dict[str, str]:
        """Of a project's open files that get checked, by path."""
        return {
            result.path: one.buffer.text
            for one in self.documents.values()
            if (result := one.results.get(self.flags)) and result.state.root == state.root
            if not (one.ignored or one.buffer.too_large)
        }

    def source_file(self, uri: str) -> Path | None:
        """The file that a URI names, unless it is git's, or one of our own pages and drafts."""
        file = file_of(uri)
        return file if file and ".git" not in file.parts and not file.is_relative_to(self.sidecar.home.cache) else None

    async def decisions(self, document: Document) -> Result[Match]:
        state = (await self.flags.result(document)).state  # diagnostics first: the threads share one interpreter
        if not state.indexed:
            await asyncio.wait([self.index(state)], timeout=INDEXING_WAIT_SECONDS)
        return await self._decisions.result(document)

    def index(self, state: State) -> asyncio.Task[None]:
        """Index a project in the background: once for each state of git, and never twice at a time."""
        head, task = self._indexing.get(state.project, (None, None))
        if not task or (task.done() and head != state.head):
            task = self.start(asyncio.to_thread(self.projects.index, state.project))
            self.start(self._report("Indexing decisions", task))
            self._indexing[state.project] = state.head, task
        return task

    def start(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        """Run a task that nobody waits for. It is kept until it ends, and its failure is reported."""

        async def run() -> None:
            try:
                await work
            except (DecideError, OSError) as error:
                self.say_once(str(error))
            except JsonRpcException:  # the editor declined a request
                pass
            except Exception:
                logging.exception("A background task failed")

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def stop(self) -> None:
        self.was_shut_down = True
        for task in self._tasks:
            task.cancel()

    def say(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(types.ShowMessageParams(kind, unlinked(message)))

    def warn(self, message: str) -> None:
        self.say(message, types.MessageType.Warning)

    def say_once(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        """For a fault that every keystroke would meet again."""
        if message not in self._said:
            self._said.add(message)
            self.say(message, kind)

    async def show(self, uri: str, place: types.Position | None = None) -> None:
        """Open a file in the editor or, if it can't be asked to, say where the file is."""
        if self.client.shows_documents:
            selection = types.Range(place, place) if place else None
            await self.window_show_document_async(types.ShowDocumentParams(uri, take_focus=True, selection=selection))
        elif not self.document(uri):
            self.say(f"Open {file_of(uri)}")

    async def _report(self, title: str, work: asyncio.Task[None]) -> None:
        """Show that work is going on, if it lasts long enough to be missed."""
        await asyncio.wait([work], timeout=PROGRESS_AFTER_SECONDS)
        if self.client.progress and not work.done():
            token = f"decide-{id(work)}"
            await self.work_done_progress.create_async(token)
            self.work_done_progress.begin(token, types.WorkDoneProgressBegin(title))
            await asyncio.wait([work])
            self.work_done_progress.end(token, types.WorkDoneProgressEnd())
