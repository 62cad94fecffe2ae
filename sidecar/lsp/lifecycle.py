"""Start, settings, opening and closing files, and keeping the editor up to date with other processes."""

import asyncio
import os
import time
from urllib.parse import unquote

from lsprotocol import types

from sidecar.lsp import across_files, diagnostics, problems
from sidecar.lsp.analysis import Document
from sidecar.lsp.buffer import Buffer
from sidecar.lsp.client import ClientFeatures, Settings
from sidecar.lsp.server import Server
from sidecar.model.errors import InvalidError

POLL_SECONDS = 0.08
CHANGED = "decide/changed"


def initialize(server: Server, params: types.InitializeParams) -> None:
    encoding = types.PositionEncodingKind(server.workspace.position_encoding).value
    server.client = ClientFeatures.of(params, encoding)
    _take_settings(server, params.initialization_options)
    _take_folders(server)
    # Asked before we reply: an editor that died just after would look like one whose process we can't see.
    editor = params.process_id if params.process_id and _is_running(params.process_id) else None
    server.start(_watch(server, editor))
    server.start(problems.keep_current(server))
    server.start(across_files.keep_current(server))


def shutdown(server: Server, params: None) -> None:
    server.stop()


def change_settings(server: Server, params: types.DidChangeConfigurationParams) -> None:
    if Settings.are_in(params.settings):  # null, or another server's, must not undo the initialisation options
        _take_settings(server, params.settings)
        refresh(server)


def change_folders(server: Server, params: types.DidChangeWorkspaceFoldersParams) -> None:
    _take_folders(server)
    refresh(server)


def _take_settings(server: Server, given: object) -> None:
    try:
        server.settings = Settings.parse(given)
    except InvalidError as error:
        server.warn(str(error))


def _take_folders(server: Server) -> None:
    uris = [folder.uri for folder in server.workspace.folders.values()] or [server.workspace.root_uri or ""]
    server.projects.take_folders(uris)


def did_open(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    opened = params.text_document
    if file := server.source_file(opened.uri):
        document = Document(opened.uri, file, Buffer(opened.text, server.client.encoding, opened.version))
        server.documents[unquote(opened.uri)] = document
        server.checked.watch(file)
        diagnostics.push(server, document)
    else:
        diagnostics.clear(server, opened.uri)


def did_change(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    if (document := server.document(params.text_document.uri)) and params.content_changes:
        server.documents[unquote(document.uri)] = server.documents.pop(unquote(document.uri))
        buffer = document.buffer
        for change in params.content_changes:
            buffer = buffer.changed(change, params.text_document.version)
        document.buffer = buffer
        diagnostics.push(server, document)


def did_close(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    if document := server.documents.pop(unquote(params.text_document.uri), None):
        diagnostics.clear(server, document.uri)
        problems.closed(server, document)


def refresh(server: Server) -> None:
    """Bring all that the editor shows up to date."""
    server.start(diagnostics.push_each(server, list(reversed(server.documents.values()))))
    for method in server.client.refreshes:
        server.start(_request(server, method))
    if server.client.extension:
        server.protocol.notify(CHANGED, {})


async def _request(server: Server, method: str) -> None:
    await server.protocol.send_request_async(method)


async def _watch(server: Server, editor: int | None) -> None:
    """Polls, because editors watch neither the store nor, most of them, the repository."""
    pause = POLL_SECONDS
    while not editor or _is_running(editor):
        await asyncio.sleep(pause)
        documents = list(server.documents.values())
        changed, cost = await asyncio.to_thread(_poll, server, documents)
        pause = POLL_SECONDS if changed else max(POLL_SECONDS, 10 * cost)
        if changed:
            refresh(server)
        if not documents or any(document.results for document in documents):  # the first diagnostics go first
            for state in server.projects.watched:
                server.index(state)
    os._exit(1)  # the editor died, and something else holds our input open


def _poll(server: Server, documents: list[Document]) -> tuple[bool, float]:
    began = time.thread_time()
    changed = server.projects.changed([document.file for document in documents])
    return changed, time.thread_time() - began


def _is_running(process: int) -> bool:
    """False where it can't be told: on Windows, or from inside a container. There the end of input stops us."""
    if os.name != "posix":
        return False
    try:
        os.kill(process, 0)
    except (OSError, OverflowError):
        return False
    return True
