"""`workspace/executeCommand`. Each command takes one object, whose `uri` is any file or folder of the project.

A reply has the shape that MCP gives it, and `root`, the URI that its paths start from.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import msgspec
from lsprotocol import types

from sidecar.lsp import analysis, cards, drafting, hints, navigation, panels
from sidecar.lsp.analysis import Document
from sidecar.lsp.panels import Asked
from sidecar.lsp.projects import State, file_of
from sidecar.lsp.server import Server
from sidecar.model.errors import InvalidError, NotFoundError
from sidecar.present import decision_json
from sidecar.present.shapes import Json
from sidecar.service import editing


class Call(NamedTuple):
    server: Server
    state: State
    asked: Asked
    arguments: Json
    """All but `uri`, as they came, for the worker to check."""

    @property
    def document(self) -> Document:
        if document := self.server.document(self.asked.uri):
            return document
        raise NotFoundError("Open the file in the editor first.")


Command: TypeAlias = Callable[[Call], Awaitable[Json | None]]


async def run(command: Command, server: Server, *arguments: Any) -> Json | None:
    try:
        (asked,) = msgspec.convert(arguments, tuple[Asked])
    except msgspec.ValidationError as error:
        raise InvalidError(f"The command takes one object with a `uri`: {error}.") from None
    if not (file := file_of(asked.uri)):
        raise InvalidError("Decisions apply to files on disk. Save this one first.")
    state = await asyncio.to_thread(server.projects.state_at, file)
    reply = await command(Call(server, state, asked, {k: v for k, v in arguments[0].items() if k != "uri"}))
    return None if reply is None else {**reply, "root": state.root.as_uri()}


async def _open(call: Call, name: str = "") -> None:
    def find() -> types.Location:
        return navigation.location(call.state, call.state.snapshot.get(name or call.asked.id))

    await call.server.show((await asyncio.to_thread(find)).uri)


async def _choose(call: Call) -> None:
    """Ask which of a file's decisions to open."""
    matches = hints.shown(call.server, await call.server.decisions(call.document))
    choices = {cards.headline(match.node): match.node.change_id for match in matches}
    chosen = next(iter(choices), None)
    if len(choices) > 1:
        actions = [types.MessageActionItem(title) for title in choices]
        question = types.ShowMessageRequestParams(types.MessageType.Info, "Open a decision", actions)
        answer = await call.server.window_show_message_request_async(question)
        chosen = answer.title if answer else None
    if chosen in choices:
        await _open(call, choices[chosen])


async def _move_cursor(call: Call) -> None:
    # The line has just been inserted, and we may not have heard yet. It is ASCII, so columns need no translation.
    await call.server.show(call.asked.uri, types.Position(max(call.asked.line - 1, 0), max(call.asked.column - 1, 0)))


async def _template(call: Call) -> Json:
    return {"fields": await _first_fields(call)}


async def _first_fields(call: Call) -> Json:
    """The fields that a new decision starts with: those of the one that it replaces, or the selection's anchor."""
    if call.asked.id:
        old = await asyncio.to_thread(call.state.snapshot.get, call.asked.id)
        return {"scope": old.scope, "files": list(old.files), "supersedes": [old.id]}
    file = await call.server.flags.result(call.document)
    lines = call.asked.first, call.asked.last
    return {"files": [await asyncio.to_thread(editing.anchor_for, file.path, file.buffer.text, *lines)]}


async def _draft(call: Call) -> None:
    await drafting.start(call.server, call.state.project, await _first_fields(call))


async def _for_file(call: Call) -> Json:
    result = await call.server.decisions(call.document)
    matches = hints.shown(call.server, result)
    if call.asked.weak and not result.buffer.too_large:
        matches = await asyncio.to_thread(analysis.decisions, result.state, result.path, result.buffer.text, weak=True)
    broken = {finding.id for finding, _ in (await call.server.flags.result(call.document)).items if finding.blocks}
    return {"results": [{**decision_json.match(match), "broken": match.node.id in broken} for match in matches]}


async def _judge(operation: str, call: Call) -> Json:
    file = await call.server.flags.result(call.document)
    return await call.server.worker.call(operation, call.state.project, {"id": call.asked.id, "path": file.path})


async def _read(panel: Callable[[State, Asked], Json], call: Call) -> Json:
    return await asyncio.to_thread(panel, call.state, call.asked)


async def _delegate(operation: str, call: Call) -> Json:
    reply = await call.server.worker.call(operation, call.state.project, call.arguments)
    if "summary" in reply and not call.server.client.extension:  # other editors throw a command's reply away
        call.server.say(reply["summary"])
    return reply


_DELEGATED = (
    "add",
    "update",
    "search",
    "history",
    "lint",
    "graph",
    "graphData",
    "sync",
    "import",
    "setUp",
    "coverage",
    "tryChecks",
)
COMMANDS: dict[str, Command] = {
    "open": _open,
    "choose": _choose,
    "moveCursor": _move_cursor,
    "template": _template,
    "draft": _draft,
    "forFile": _for_file,
    **{name: partial(_judge, name) for name in ("pin", "dismiss")},
    **{name: partial(_read, panel) for name, panel in panels.PANELS.items()},
    **{name: partial(_delegate, name) for name in _DELEGATED},
}
