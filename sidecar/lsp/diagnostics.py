"""Findings as diagnostics: pushed, unless the editor pulls them."""

import asyncio
from contextlib import suppress

from lsprotocol import types

from sidecar.lsp import pages
from sidecar.lsp.analysis import Document, Flag
from sidecar.lsp.buffer import Buffer
from sidecar.lsp.projects import State
from sidecar.lsp.server import Server
from sidecar.model import limits
from sidecar.model.errors import DecideError
from sidecar.model.results import Finding
from sidecar.service import editor_files

SOURCE = "decide"
STALE_WAIVER = "stale-waiver"
MOST_DIAGNOSTICS = 1000
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
}


def push(server: Server, document: Document) -> None:
    """Send a document's diagnostics once they are known. A later call replaces one that is still waiting."""
    if not server.client.pulls_diagnostics:
        if document.pushing:
            document.pushing.cancel()
        document.pushing = server.start(_push(server, document))


async def push_each(server: Server, documents: list[Document]) -> None:
    """One at a time, so that an edit waits behind one file and not behind all that are open."""
    for document in documents:
        push(server, document)
        if document.pushing:
            await asyncio.wait([document.pushing])


async def _push(server: Server, document: Document) -> None:
    items = await _current(server, document)
    sending = types.PublishDiagnosticsParams(document.uri, items, document.buffer.version)
    if server.document(document.uri) is document and sending != document.pushed:
        document.pushed = sending
        server.text_document_publish_diagnostics(sending)


def clear(server: Server, uri: str) -> None:
    if not server.client.pulls_diagnostics:
        server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))


async def pull(server: Server, params: types.DocumentDiagnosticParams) -> types.DocumentDiagnosticReport:
    uri = params.text_document.uri
    if server.client.extension:
        return types.RelatedFullDocumentDiagnosticReport([])
    document = server.document(uri) or await asyncio.to_thread(_from_disk, server, uri)
    return types.RelatedFullDocumentDiagnosticReport(await _current(server, document) if document else [])


def _from_disk(server: Server, uri: str) -> Document | None:
    """An editor may ask about a file that it hasn't opened."""
    with suppress(DecideError, OSError):
        if (file := server.source_file(uri)) and file.is_file():
            return Document(uri, file, Buffer(editor_files.read_source(file), server.client.encoding))
    return None


async def _current(server: Server, document: Document) -> list[types.Diagnostic]:
    if not (server.settings.diagnostics or server.checked.listed):
        return []
    try:
        result = await server.flags.result(document)
    except (DecideError, OSError) as error:
        server.say_once(str(error))
        return []
    if result.buffer.too_large:
        size = limits.CHECKED_FILE_BYTES // limits.MB
        server.say_once(f"{result.path} is over {size} MB, so it is not checked.", types.MessageType.Info)
    flags = result.items
    if not server.client.extension and (nodes := [flag.node for flag in flags[:MOST_DIAGNOSTICS] if flag.node]):
        server.start(asyncio.to_thread(pages.write, result.state, nodes))
    return of_flags(server, result.state, result.buffer, flags)


def of_flags(server: Server, state: State, buffer: Buffer, flags: list[Flag]) -> list[types.Diagnostic]:
    shown = sorted(flags, key=lambda flag: not flag.finding.blocks)[:MOST_DIAGNOSTICS]
    nodes = {finding.id: node for finding, node in shown if node}
    links = {name: pages.link(state, node, extension=server.client.extension) for name, node in nodes.items()}
    return [diagnostic(buffer, finding, links.get(finding.id)) for finding, _ in shown]


def is_faint(finding: Finding) -> bool:
    """It is marked in the text, but is not listed as a problem."""
    return bool(finding.excuse) or finding.kind == STALE_WAIVER


def diagnostic(buffer: Buffer, finding: Finding, link: str | None = None) -> types.Diagnostic:
    return types.Diagnostic(
        range=buffer.range_of(finding),
        message=finding.message,
        severity=types.DiagnosticSeverity.Hint if is_faint(finding) else _SEVERITIES[finding.severity],
        code=finding.id or None,
        code_description=types.CodeDescription(link) if link else None,
        source=SOURCE,
        tags=[types.DiagnosticTag.Unnecessary] if finding.kind == STALE_WAIVER else None,
    )
