"""The decisions that concern a file, shown beside it: inlay hints, code lenses and hovers."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from sidecar.lsp import cards, pages
from sidecar.lsp.analysis import Document, Flag, Result
from sidecar.lsp.buffer import START
from sidecar.lsp.navigation import citation_at
from sidecar.lsp.projects import State
from sidecar.lsp.server import Server
from sidecar.model.records import Node
from sidecar.model.results import Match
from sidecar.model.wording import counted
from sidecar.service import browsing
from sidecar.service.open_files import INFERRED, anchors

HINT_CHARACTERS = 80
HINTS_ON_A_LINE = 5
_SHORTEST_TITLE = 10


def line_of(match: Match) -> int:
    """A decision about the whole file sits on its first line."""
    return max(match.line, 1)


def shown(server: Server, result: Result[Match]) -> list[Match]:
    """Those that bind come first, so that they are the last to be cut off."""
    hidden = () if server.settings.inferred else INFERRED
    return sorted(
        (match for match in result.items if match.signal not in hidden), key=lambda one: bool(one.node.caveat)
    )


def _hinted(server: Server, result: Result[Match], first: int, last: int) -> list[Match]:
    """An anchor whose symbol has gone has no line to sit on. It gets a diagnostic instead."""
    on_lines = (match for match in shown(server, result) if first <= line_of(match) <= last)
    return [match for match in on_lines if anchors.SYMBOL_IS_GONE not in match.reason]


def _markup(server: Server, state: State, decisions: list[tuple[Node, str]]) -> types.MarkupContent:
    markdown, extension = server.client.markdown, server.client.extension
    if markdown and not extension:
        pages.write(state, [node for node, _ in decisions])
    text = "\n\n---\n\n".join(
        cards.hover(state.snapshot, node, reason, markdown=markdown, link=pages.link(state, node, extension=extension))
        for node, reason in decisions
    )
    return types.MarkupContent(types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText, text)


async def inlay_hints(server: Server, params: types.InlayHintParams) -> list[types.InlayHint]:
    document = server.document(params.text_document.uri)
    if not document or not server.settings.inlay_hints:
        return []
    result = await server.decisions(document)
    by_line = defaultdict(list)
    for match in sorted(_hinted(server, result, params.range.start.line + 1, params.range.end.line + 1), key=line_of):
        by_line[line_of(match)].append(match)
    return await asyncio.to_thread(
        lambda: [hint for matches in by_line.values() for hint in _on_a_line(server, document, result, matches)]
    )


def _on_a_line(
    server: Server, document: Document, result: Result[Match], matches: list[Match]
) -> Iterator[types.InlayHint]:
    def hint(text: str, some: list[Match], command: str, argument: object) -> types.InlayHint:
        part = types.InlayHintLabelPart(
            text, command=types.Command(title="Open", command=command, arguments=[argument])
        )
        return types.InlayHint(
            position=result.buffer.line_end(line_of(matches[0])),
            label=[part] if server.client.extension else text,
            tooltip=_markup(server, result.state, [(match.node, match.reason) for match in some]),
            padding_left=True,
        )

    labels = _labels([match.node for match in matches], server.settings.hint_length)
    for text, match in zip(labels, matches, strict=False):
        yield hint(text, [match], "decide.open", result.state.target(match.node))
    if rest := matches[len(labels) :]:
        yield hint(f"+{len(rest)}", rest, "decide.forFile", {"uri": document.uri})


def _labels(nodes: list[Node], room: int) -> list[str]:
    """For a line's hints. With limited room, for as many as fit beside a count of the others."""
    names = [cards.label(node) for node in nodes]
    if not room:
        return names if nodes[HINTS_ON_A_LINE:] else [cards.headline(n, HINT_CHARACTERS // len(nodes)) for n in nodes]

    def spare() -> int:
        return room - len("".join(names)) - len("+99") * (len(names) < len(nodes))

    while names[1:] and spare() < 0:
        names.pop()
    title = min(spare() - len(": …"), HINT_CHARACTERS)
    return [cards.headline(nodes[0], title), *names[1:]] if title >= _SHORTEST_TITLE else names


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
    return types.Hover(await asyncio.to_thread(_markup, server, file.state, decisions), span)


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
    hinted = _hinted(server, await server.decisions(document), first, last)
    file = await server.flags.result(document)
    return OnLines(file, [flag for flag in file.items if flag.touches(first, last)], hinted)
