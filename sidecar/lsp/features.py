"""Every method that the server answers, and the one route that failures take out of it."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from sidecar.lsp import actions, commands, diagnostics, hints, lifecycle, navigation
from sidecar.lsp.server import Server, unlinked
from sidecar.model.errors import DecideError
from sidecar.service import Sidecar

Handler = Callable[..., Awaitable[Any]]

# These run on the event loop, in the order that they arrive.
_EVENTS: dict[str, Callable[[Server, Any], None]] = {
    types.INITIALIZE: lifecycle.initialize,
    types.SHUTDOWN: lifecycle.shutdown,
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: lifecycle.change_settings,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: lifecycle.change_folders,
    types.TEXT_DOCUMENT_DID_OPEN: lifecycle.did_open,
    types.TEXT_DOCUMENT_DID_CHANGE: lifecycle.did_change,
    types.TEXT_DOCUMENT_DID_CLOSE: lifecycle.did_close,
}
_REQUESTS: dict[str, Handler] = {
    types.TEXT_DOCUMENT_DIAGNOSTIC: diagnostics.pull,
    types.TEXT_DOCUMENT_INLAY_HINT: hints.inlay_hints,
    types.TEXT_DOCUMENT_CODE_LENS: hints.code_lenses,
    types.TEXT_DOCUMENT_HOVER: hints.hover,
    types.TEXT_DOCUMENT_DEFINITION: navigation.definition,
    types.TEXT_DOCUMENT_REFERENCES: navigation.references,
    types.TEXT_DOCUMENT_COMPLETION: navigation.completion,
    types.WORKSPACE_SYMBOL: navigation.workspace_symbols,
    types.TEXT_DOCUMENT_CODE_ACTION: actions.code_actions,
}
_OPTIONS = {
    types.TEXT_DOCUMENT_DIAGNOSTIC: types.DiagnosticOptions(False, False, identifier=diagnostics.SOURCE),
    types.TEXT_DOCUMENT_COMPLETION: types.CompletionOptions(trigger_characters=["-"]),
    types.TEXT_DOCUMENT_CODE_ACTION: types.CodeActionOptions(actions.KINDS),
}


def create_server(sidecar: Sidecar) -> Server:
    server = Server(sidecar)
    for method, event in _EVENTS.items():
        server.feature(method)(partial(event, server))
    for method, request in _REQUESTS.items():
        server.feature(method)(_quiet(server, request))
        if method in _OPTIONS:  # set directly, as pygls takes long to check their types
            server.protocol.fm.feature_options[method] = _OPTIONS[method]
    for name, command in commands.COMMANDS.items():
        server.command(f"decide.server.{name}")(_loud(server, command))
    return server


def _quiet(server: Server, request: Handler) -> Handler:
    """Editors ask unprompted and often, so a failure is told once and the answer is empty."""

    async def handle(params: Any) -> Any:
        try:
            return await request(server, params)
        except (DecideError, OSError) as error:
            server.say_once(str(error))
            return None

    return handle


def _loud(server: Server, command: commands.Command) -> Handler:
    """Someone asked for a command, so its failure is the answer."""

    async def handle(*arguments: Any) -> Any:
        try:
            return await commands.run(command, server, *arguments)
        except (DecideError, OSError) as error:
            raise JsonRpcException(unlinked(str(error)), types.LSPErrorCodes.RequestFailed) from None

    return handle
