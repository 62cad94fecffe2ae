"""Code actions. Each works in any editor; in the VS Code extension, those that need words use its input boxes."""

import asyncio
from collections.abc import Iterator
from typing import Any

import msgspec
from lsprotocol import types

from sidecar.lsp import cards, hints
from sidecar.lsp.analysis import Document, Flag, Result
from sidecar.lsp.diagnostics import STALE_WAIVER, diagnostic
from sidecar.lsp.server import Server
from sidecar.model.inline import one_line
from sidecar.model.records import Node
from sidecar.model.results import Match
from sidecar.model.wording import shorten
from sidecar.present.shapes import Json
from sidecar.service import editing
from sidecar.service.open_files import INFERRED, anchors

KINDS = [types.CodeActionKind.QuickFix, types.CodeActionKind.Refactor]
MOST_FINDINGS = 10
MOST_DECISIONS = 3
"""Each adds two actions to the menu, and a first line may have a dozen. The lens lists them all."""


async def code_actions(server: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    if not (document := server.document(params.text_document.uri)):
        return []
    start, end = params.range.start, params.range.end
    first = start.line + 1
    last = max(end.line + (end.character > 0), first)  # selecting whole lines ends at the start of the next
    kinds = params.context.only or KINDS  # a save waits while each server is asked for kinds such as source.fixAll
    # What applies to most lines waits to be asked for, or each would have a light bulb.
    asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    actions: list[types.CodeAction] = []
    if types.CodeActionKind.QuickFix in kinds:
        here = await hints.on_lines(server, document, first, last)
        actions += await asyncio.to_thread(list, _quick_fixes(server, document, here, asked))
    if types.CodeActionKind.Refactor in kinds and start != end:  # otherwise every line of every file would offer it
        selection = {"uri": document.uri, "first": first, "last": last}
        command = "decide.recordForSelection" if server.client.extension else "decide.server.draft"
        actions.append(
            _action("Record a decision for the selection", command, selection, types.CodeActionKind.Refactor)
        )
    if types.CodeActionKind.Refactor in kinds and asked:
        file = await server.flags.result(document)
        command = "decide.forbid" if server.client.extension else "decide.server.draft"
        for ban in await asyncio.to_thread(bans, file, *file.buffer.place(start)):
            actions.append(
                _action(f"Forbid {ban['what']}", command, {"uri": document.uri, **ban}, types.CodeActionKind.Refactor)
            )
    return actions


def _quick_fixes(server: Server, document: Document, here: hints.OnLines, asked: bool) -> Iterator[types.CodeAction]:
    for flag in here.flags[:MOST_FINDINGS]:
        yield from _repairs(server, document, here.file, flag)
    if lost := {flag.finding.message for flag in here.flags if flag.finding.kind == "dead-anchor"}:
        yield from _new_anchors(here.file, lost)
    nodes = [node for node, _ in here.decisions()[:MOST_DECISIONS]]
    broken = {flag.node.change_id for flag in here.flags if flag.node}
    for node in nodes:  # all that concerns a warning comes before what concerns a hint
        yield from _about(server, here.file, node) if node.change_id in broken else ()
    for match in here.hinted:
        if match.signal in INFERRED:
            yield from _verdicts(document, match)
        elif match.reason.startswith("pinned to"):
            yield _action(f"Unpin {match.node.id} from this file", "decide.server.forget", _judged(document, match))
    for key, name in list(document.dismissed.items()) if asked else ():
        yield _action(f"Undo dismissing {name}", "decide.server.forget", {"uri": document.uri, "id": key})
    for node in nodes:
        yield from _about(server, here.file, node) if node.change_id not in broken else ()


def _repairs(server: Server, document: Document, file: Result[Flag], flag: Flag) -> Iterator[types.CodeAction]:
    buffer, finding = file.buffer, flag.finding

    def repair(title: str, span: types.Range, text: str, **more: Any) -> types.CodeAction:
        edit = types.WorkspaceEdit({document.uri: [types.TextEdit(span, text.replace("\n", buffer.newline))]})
        solves = [diagnostic(buffer, finding)]
        return types.CodeAction(title, types.CodeActionKind.QuickFix, solves, edit=edit, **more)

    if finding.fix is not None:
        change = f"Replace with {shorten(one_line(finding.fix), 60)}" if finding.fix.strip() else "Remove this"
        change = "Remove the stale waiver" if finding.kind == STALE_WAIVER else change
        yield repair(f"{change} ({finding.id})", buffer.range_of(finding), finding.fix, is_preferred=True)
    can_waive = finding.waivable and (finding.blocks or finding.derived)
    if can_waive and (waiver := editing.blank_waiver(buffer.text, finding)):
        # The reason is left for a person to type, and until then the finding stands.
        before, after = waiver
        place = {"uri": document.uri, "line": finding.line, "column": len(before) + 1}
        cursor = types.Command(title="Type the reason", command="decide.server.moveCursor", arguments=[place])
        title = f"Waive {finding.id} here, with a reason"
        yield repair(
            title,
            buffer.span(finding.line, 1, 1),
            f"{before}{after}\n",
            command=cursor if server.client.shows_documents else None,
        )


def _judged(document: Document, match: Match) -> dict[str, str]:
    return {"uri": document.uri, "id": match.node.change_id}


def _verdicts(document: Document, match: Match) -> Iterator[types.CodeAction]:
    yield _action(f"Pin {match.node.id} to this file", "decide.server.pin", _judged(document, match))
    yield _action(f"Dismiss {match.node.id} in this file", "decide.server.dismiss", _judged(document, match))


def _new_anchors(file: Result[Flag], messages: set[str]) -> Iterator[types.CodeAction]:
    for lost in anchors.lost(file.state.snapshot, file.path, file.buffer.text):
        if lost.message in messages:
            homes = anchors.new_homes(file.state.project, lost.anchor, file.path)[:MOST_DECISIONS]
            for new in homes or [lost.anchor.partition("::")[0]]:
                move = {**file.state.target(lost.node), "old": lost.anchor, "new": new}
                yield _action(f"Anchor {lost.node.id} to {new.lstrip('/')}", "decide.server.reanchor", move)


def bans(file: Result[Flag], line: int, column: int) -> list[Json]:
    """Ways to forbid what is at a place, each with the fields of its decision."""
    from sidecar.service.forbidding import new_bans_at

    buffer = file.buffer
    return [
        {"what": ban.what, "fields": {"decision": ban.decision, "checks": [msgspec.to_builtins(ban.check)]}}
        for ban in ([] if buffer.too_large else new_bans_at(file.state.snapshot, file.path, buffer.text, line, column))
    ]


def _about(server: Server, file: Result[Flag], node: Node) -> Iterator[types.CodeAction]:
    target, own = file.state.target(node), server.client.extension
    yield _action(f"Open {cards.headline(node, 60)}", "decide.open" if own else "decide.server.open", target)
    if node.in_force:
        yield _action(f"Supersede {node.id}", "decide.supersede" if own else "decide.server.draft", target)


def _action(
    title: str, command: str, argument: object, kind: types.CodeActionKind = types.CodeActionKind.QuickFix
) -> types.CodeAction:
    return types.CodeAction(title, kind, command=types.Command(title=title, command=command, arguments=[argument]))
