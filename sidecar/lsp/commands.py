"""`workspace/executeCommand`. Each command takes one object, whose `uri` is any file or folder of the project.

A reply has the shape that MCP gives it, with `root`, the URI that its paths start from, and `project`, its name.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import msgspec
from lsprotocol import types

from sidecar.lsp import actions, analysis, cards, drafting, hints, navigation, panels, problems, wording
from sidecar.lsp.analysis import Document
from sidecar.lsp.panels import Asked
from sidecar.lsp.projects import State, file_of
from sidecar.lsp.server import Server, unlinked
from sidecar.model.errors import InvalidError, NotFoundError
from sidecar.model.results import Match
from sidecar.present import decision_json, lint_json
from sidecar.present.shapes import Json
from sidecar.service import browsing, editing

MOST_FINDINGS = 500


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
        raise NotFoundError("Open the file in the editor first. It must be one of the project's own.")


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
    about = {"root": server.projects.uri_of(state.root), "project": wording.name_of(state.project)}
    return None if reply is None else reply | about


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
        buttons = [types.MessageActionItem(title) for title in choices]
        question = types.ShowMessageRequestParams(types.MessageType.Info, "Open a decision", buttons)
        answer = await call.server.window_show_message_request_async(question)
        chosen = answer.title if answer else None
    if chosen in choices:
        await _open(call, choices[chosen])


async def _move_cursor(call: Call) -> None:
    # The line has just been inserted, and we may not have heard yet. It is ASCII, so columns need no translation.
    await call.server.show(call.asked.uri, types.Position(max(call.asked.line - 1, 0), max(call.asked.column - 1, 0)))


async def _template(call: Call) -> Json:
    """The fields that a new decision starts with: the selection's anchor, or those of the one that it replaces.

    That one's `checks` come apart, for the user to keep or not.
    """
    if call.asked.id:
        snapshot = call.state.snapshot
        old = await asyncio.to_thread(snapshot.get, call.asked.id)
        checks = msgspec.to_builtins(await asyncio.to_thread(browsing.written_checks, snapshot, old))
        return {"fields": {"scope": old.scope, "files": list(old.files), "supersedes": [old.id]}, "checks": checks}
    file = await call.server.flags.result(call.document)
    lines = call.asked.first, call.asked.last
    anchor = await asyncio.to_thread(editing.anchor_for, file.path, file.buffer.text, *lines)
    # A name with no folder matches in every folder.
    named = [] if "/" in file.path else await asyncio.to_thread(browsing.places, file.state.project, file.path, 2)
    return {"fields": {"files": ["/" * any(path != file.path for path, _ in named) + anchor]}}


async def _draft(call: Call) -> None:
    start: Json = {"fields": call.asked.fields} if call.asked.fields else await _template(call)
    await drafting.start(call.server, call.state.project, start["fields"], start.get("checks", ()))


async def _bans(call: Call) -> Json:
    file = await call.server.flags.result(call.document)
    place = file.buffer.place(types.Position(max(call.asked.line - 1, 0), max(call.asked.column - 1, 0)))
    return {"bans": await asyncio.to_thread(actions.bans, file, *place)}


async def _findings(call: Call, *, listed: bool) -> Json:
    findings, notices = await problems.of_project(call.server, call.state, listed=listed)
    return {
        "findings": list(map(lint_json.finding, sorted(findings, key=lambda one: not one.blocks)[:MOST_FINDINGS])),
        "total": len(findings),
        "advice": sum(not one.blocks for one in findings),
        "files": len({one.path for one in findings}),
        "notices": notices,
    }


async def _for_file(call: Call) -> Json:
    result = await call.server.decisions(call.document)
    matches = hints.shown(call.server, result)
    if call.asked.weak and not result.buffer.too_large:
        matches = await asyncio.to_thread(analysis.decisions, result.state, result.path, result.buffer.text, weak=True)
    broken = {finding.id for finding, _ in (await call.server.flags.result(call.document)).items if finding.blocks}

    def row(match: Match) -> Json:
        about = {**panels.row(result.state.snapshot, match.node), "line": None}  # that line is of the decision's file
        return {**about, **decision_json.match(match), "broken": match.node.id in broken}

    return {"results": await asyncio.to_thread(lambda: list(map(row, matches)))}


async def _judge(operation: str, call: Call) -> Json:
    """Pin a decision to a file, dismiss it there, or forget either."""
    server, document = call.server, call.document
    path = (await server.flags.result(document)).path
    reply = await server.worker.call(operation, call.state.project, {"id": call.asked.id, "path": path})
    key, name = reply["decision"]["change_id"], reply["decision"]["id"]
    document.dismissed.pop(key, None)
    if operation == "dismiss":
        document.dismissed[key] = name
    if operation == "forget":
        server.say(reply["summary"])
    elif server.client.extension:
        server.start(_offer_undo(call, path, reply["summary"]))
    else:  # a question would take the keyboard in a modal editor
        server.say(f"{reply['summary']} A code action undoes this.")
    return reply


async def _offer_undo(call: Call, path: str, done: str) -> None:
    question = types.ShowMessageRequestParams(types.MessageType.Info, unlinked(done), [types.MessageActionItem("Undo")])
    if await call.server.window_show_message_request_async(question):
        await call.server.worker.call("forget", call.state.project, {"id": call.asked.id, "path": path})
        if document := call.server.document(call.asked.uri):
            document.dismissed.pop(call.asked.id, None)


async def _announce(operation: str, call: Call) -> Json:
    """For a write that no command of the extension reports on."""
    reply = await call.server.worker.call(operation, call.state.project, call.arguments)
    call.server.say(reply["summary"])
    return reply


async def _read(panel: Callable[[State, Asked], Json], call: Call) -> Json:
    return await asyncio.to_thread(panel, call.state, call.asked)


async def _delegate(operation: str, call: Call) -> Json:
    is_scan = operation in ("waivers", "baseline") or call.arguments.get("resource") in _VIEWER_SCANS
    worker = call.server.scanner if is_scan else call.server.worker
    reply = await worker.call(operation, call.state.project, call.arguments)
    if "summary" in reply and not call.server.client.extension:  # other editors throw a command's reply away
        call.server.say(reply["summary"])
    return reply


async def _try_checks(call: Call) -> Json:
    arguments = call.arguments | {"unsaved": call.server.open_texts(call.state)}
    return await call.server.scanner.call("tryChecks", call.state.project, arguments)


_VIEWER_SCANS = ("lint", "folders", "weakened", "attention")
_DELEGATED = (
    *("add", "update", "delete", "restore", "confirmChecks", "dropChecks", "accept", "search", "history"),
    *("graph", "graphData", "sync", "import", "setUp", "enforcePrompt", "waivers", "baseline"),
)
COMMANDS: dict[str, Command] = {
    "open": _open,
    "choose": _choose,
    "moveCursor": _move_cursor,
    "template": _template,
    "draft": _draft,
    "forFile": _for_file,
    "bans": _bans,
    "tryChecks": _try_checks,
    "reanchor": partial(_announce, "reanchor"),
    "unmark": partial(_announce, "unmark"),
    "check": partial(_findings, listed=True),
    "findings": partial(_findings, listed=False),
    **{name: partial(_judge, name) for name in ("pin", "dismiss", "forget")},
    **{name: partial(_read, panel) for name, panel in panels.PANELS.items()},
    **{name: partial(_delegate, name) for name in _DELEGATED},
}
