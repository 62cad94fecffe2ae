"""The decisions that concern a file, shown beside it: inlay hints, code lenses and hovers."""

import asyncio
from collections import Counter
from typing import NamedTuple

from lsprotocol import types

from sidecar.lsp import cards
from sidecar.lsp.analysis import Document, Flag, Result
from sidecar.lsp.buffer import START
from sidecar.lsp.navigation import citation_at
from sidecar.lsp.projects import State
from sidecar.lsp.server import Server
from sidecar.model.records import Node
from sidecar.model.results import Match
from sidecar.model.wording import counted
from sidecar.service import Snapshot, browsing
from sidecar.service.open_files import INFERRED

HINT_CHARACTERS = 80
HINTS_ON_A_LINE = 5


def line_of(match: Match) -> int:
    """A decision about the whole file sits on its first line."""
    return max(match.line, 1)


def shown(server: Server, result: Result[Match]) -> list[Match]:
    hidden = () if server.settings.inferred else INFERRED
    return [match for match in result.items if match.signal not in hidden]


def _markup(server: Server, snapshot: Snapshot, decisions: list[tuple[Node, str]]) -> types.MarkupContent:
    markdown = server.client.markdown
    text = "\n\n---\n\n".join(cards.hover(snapshot, node, reason, markdown=markdown) for node, reason in decisions)
    return types.MarkupContent(types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText, text)


async def inlay_hints(server: Server, params: types.InlayHintParams) -> list[types.InlayHint]:
    document = server.document(params.text_document.uri)
    if not document or not server.settings.inlay_hints:
        return []
    result = await server.decisions(document)
    first, last = params.range.start.line + 1, params.range.end.line + 1
    matches = [match for match in shown(server, result) if first <= line_of(match) <= last]
    return await asyncio.to_thread(_hints, server, result, matches)


def _hints(server: Server, result: Result[Match], matches: list[Match]) -> list[types.InlayHint]:
    sharing = Counter(map(line_of, matches))
    return [
        types.InlayHint(
            position=result.buffer.line_end(line_of(match)),
            label=_hint_label(match.node, sharing[line_of(match)]),
            tooltip=_markup(server, result.state.snapshot, [(match.node, match.reason)]),
            padding_left=True,
        )
        for match in sorted(matches, key=line_of)
    ]


def _hint_label(node: Node, sharing: int) -> str:
    return cards.label(node) if sharing > HINTS_ON_A_LINE else cards.headline(node, HINT_CHARACTERS // sharing)


async def code_lenses(server: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    document = server.document(params.text_document.uri)
    if not document or not server.settings.code_lens:
        return []
    result = await server.decisions(document)
    matches = sorted(shown(server, result), key=line_of)
    if not matches:
        return []
    names = ", ".join(match.node.id for match in matches[:HINTS_ON_A_LINE])
    title = f"{counted(len(matches), 'decision')}: {names}{', …' * (len(matches) > HINTS_ON_A_LINE)}"
    lenses = {"decide.forFile" if server.client.extension else "decide.server.choose": title}
    # The extension says this in its status bar.
    if not server.client.extension and (unshared := await asyncio.to_thread(_unshared, result.state, matches)):
        lenses["decide.server.sync"] = f"{unshared} unshared: sync"
    return [
        types.CodeLens(START, types.Command(title=text, command=command, arguments=[{"uri": document.uri}]))
        for command, text in lenses.items()
    ]


def _unshared(state: State, matches: list[Match]) -> int:
    """Counted only in a repository that has shared decisions before, so as not to nag someone who works alone."""
    keys = {match.node.change_id for match in matches if not match.node.path}
    if not keys or all(node.is_adr for node in state.snapshot.filed.values()):
        return 0
    return len(keys & browsing.unshared(state.snapshot))


async def hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    """On a decision's id, that decision. Elsewhere, those that the line breaks or that are hinted on it."""
    document = server.document(params.text_document.uri)
    if not document:
        return None
    file = await server.flags.result(document)
    if cited := await asyncio.to_thread(citation_at, file, params.position):
        decisions, span = [(cited[0], "")], cited[1]
    else:
        line = params.position.line + 1
        decisions, span = (await on_lines(server, document, line, line)).decisions(), None
    if not decisions:
        return None
    return types.Hover(await asyncio.to_thread(_markup, server, file.state.snapshot, decisions), span)


class OnLines(NamedTuple):
    """What is shown on some lines of a file."""

    file: Result[Flag]
    flags: list[Flag]
    hinted: list[Match]

    def decisions(self) -> list[tuple[Node, str]]:
        """Those that are flagged, then those that are hinted, each once and with its reason."""
        found = {flag.node.change_id: (flag.node, "") for flag in self.flags if flag.node}
        for match in self.hinted:
            found.setdefault(match.node.change_id, (match.node, match.reason))
        return list(found.values())


async def on_lines(server: Server, document: Document, first: int, last: int) -> OnLines:
    hinted = [match for match in shown(server, await server.decisions(document)) if first <= line_of(match) <= last]
    file = await server.flags.result(document)
    return OnLines(file, [flag for flag in file.items if flag.touches(first, last)], hinted)
