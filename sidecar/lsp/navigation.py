"""Getting from an id to its decision and back: definition, references, completion and workspace symbols."""

import asyncio
import re
from contextlib import suppress
from pathlib import Path

from lsprotocol import types

from sidecar.lsp import cards, pages
from sidecar.lsp.analysis import Flag, Result
from sidecar.lsp.buffer import Buffer
from sidecar.lsp.projects import State
from sidecar.lsp.server import Server
from sidecar.model.errors import DecideError
from sidecar.model.inline import one_line
from sidecar.model.records import Node
from sidecar.model.wording import shorten
from sidecar.service import browsing, editing, editor_files
from sidecar.service.open_files import OWN_FOLDER, citations

MOST_CHOICES = 100
_TYPED = re.compile(r"(?:global:)?[\w-]{0,40}$", re.IGNORECASE)


def citation_at(file: Result[Flag], position: types.Position) -> tuple[Node, types.Range] | None:
    line, column = file.buffer.place(position)
    for cited in () if file.buffer.too_large else citations.cited(file.state.snapshot, file.path, file.buffer.text):
        if cited.node and cited.line == line and cited.column <= column <= cited.end_column:
            return cited.node, file.buffer.span(line, cited.column, cited.end_column)
    return None


def location(state: State, node: Node) -> types.Location:
    pages.write(state, [node])
    start = types.Position(max(node.line - 1, 0), 0)
    return types.Location(pages.address(state.project, node), types.Range(start, start))


async def definition(server: Server, params: types.DefinitionParams) -> types.Location | None:
    if not (document := server.document(params.text_document.uri)):
        return None
    file = await server.flags.result(document)
    cited = await asyncio.to_thread(citation_at, file, params.position)
    return await asyncio.to_thread(location, file.state, cited[0]) if cited else None


async def references(server: Server, params: types.ReferenceParams) -> list[types.Location] | None:
    """Of the id under the cursor or, in a decision's own file, of that decision."""
    if not (document := server.document(params.text_document.uri)):
        return None
    buffers = {other.file: (other.uri, other.buffer) for other in server.documents.values()}
    return await asyncio.to_thread(_references, server, await server.flags.result(document), buffers, params)


def _references(
    server: Server, file: Result[Flag], buffers: dict[Path, tuple[str, Buffer]], params: types.ReferenceParams
) -> list[types.Location] | None:
    project, snapshot = file.state.project, file.state.snapshot
    cited = citation_at(file, params.position)
    above = (own for own in snapshot.filed.values() if own.path == file.path and own.line <= params.position.line + 1)
    node = cited[0] if cited else max(above, key=lambda own: own.line, default=None)
    if not node:
        return None
    found = [location(file.state, node)] if params.context.include_declaration else []
    for real, (uri, buffer) in buffers.items():  # what is open may differ from what is on disk
        if real.is_relative_to(file.state.root) and not buffer.too_large:
            here = citations.of_node(node, citations.cited(snapshot, project.relative(real), buffer.text))
            found += _locations(uri, buffer, here)
    for path, here in citations.references(snapshot, node).items():
        with suppress(DecideError, OSError):
            if (real := editor_files.inside(file.state.root, path)) not in buffers:
                buffer = Buffer(editor_files.read_source(real), server.client.encoding)
                found += _locations(real.as_uri(), buffer, here)
    return found


def _locations(uri: str, buffer: Buffer, cited: list[citations.Citation]) -> list[types.Location]:
    return [types.Location(uri, buffer.span(one.line, one.column, one.end_column)) for one in cited]


async def completion(server: Server, params: types.CompletionParams) -> types.CompletionList | None:
    if not (document := server.document(params.text_document.uri)):
        return None
    file = await server.flags.result(document)
    found = await asyncio.to_thread(_in_front_matter, server, file, params.position)
    return found or await asyncio.to_thread(_completions, file, params.position)


def _in_front_matter(server: Server, file: Result[Flag], position: types.Position) -> types.CompletionList | None:
    if not file.path.startswith(OWN_FOLDER) or file.buffer.too_large:
        return None
    from sidecar.service import record_files

    line, column = file.buffer.place(position)
    if (choices := record_files.choices(file.state.snapshot, file.path, file.buffer.text, line, column)) is None:
        return None
    before = file.buffer.line(line)[: column - 1]
    span = file.buffer.span(line, len(re.sub(r"\w[\w-]{0,80}$", "", before)) + 1, column)
    again = types.Command(title="Suggest", command="editor.action.triggerSuggest") if server.client.extension else None
    items = [
        types.CompletionItem(
            label=one.label,
            kind=types.CompletionItemKind.Property if one.is_key else types.CompletionItemKind.EnumMember,
            detail=shorten(one_line(one.help), 200) or None,
            sort_text=f"{n:04}",
            text_edit=types.TextEdit(span, " " * before.endswith((":", " -")) + one.label + ": " * one.is_key),
            command=again if one.has_choices else None,
        )
        for n, one in enumerate(choices)
    ]
    return types.CompletionList(is_incomplete=False, items=items)


def _completions(file: Result[Flag], position: types.Position) -> types.CompletionList | None:
    line, column = file.buffer.place(position)
    typed = _TYPED.search(file.buffer.line(line)[max(column - 50, 0) : column - 1])
    if not typed or file.buffer.too_large or not editing.in_comment(file.path, file.buffer.text, line, column):
        return None
    nodes = browsing.by_prefix(file.state.snapshot, typed[0], MOST_CHOICES)
    span = file.buffer.span(line, column - len(typed[0]), column)
    items = [
        types.CompletionItem(
            label=node.id,
            label_details=types.CompletionItemLabelDetails(description=shorten(one_line(node.title), 60)),
            kind=types.CompletionItemKind.Reference,
            detail=cards.headline(node, 300),
            text_edit=types.TextEdit(span, node.id),
        )
        for node in nodes
    ]
    return types.CompletionList(is_incomplete=len(items) == MOST_CHOICES, items=items)


async def workspace_symbols(server: Server, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    return await asyncio.to_thread(_symbols, server, params.query)


def _symbols(server: Server, query: str) -> list[types.SymbolInformation]:
    states = [*map(server.projects.state_at, server.projects.folders), *server.projects.watched]
    found: dict[str, types.SymbolInformation] = {}
    for state in {state.project: state for state in reversed(states)}.values():
        for node in browsing.by_words(state.snapshot, query, MOST_CHOICES):
            found[node.change_id] = types.SymbolInformation(
                location=location(state, node),
                name=cards.headline(node),
                kind=types.SymbolKind.Key,
                container_name=one_line(node.scope),
            )
    return list(found.values())
