"""An agent records a decision, and an editor that is already open warns on the code that breaks it."""

import asyncio

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

from tests.lsp.conftest import APP
from tests.lsp_client import EVERYTHING, PATIENCE_SECONDS


def make_client():
    client = pytest_lsp.make_test_lsp_client()
    client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda params: None)
    return client


@pytest_lsp.fixture(config=ClientServerConfig(server_command=["decide-lsp"], client_factory=make_client))
async def client(repo, lsp_client: pytest_lsp.LanguageClient):
    abilities = client_capabilities("neovim")
    abilities.text_document.diagnostic = None
    await lsp_client.initialize_session(types.InitializeParams(abilities, root_uri=repo.root.as_uri()))
    yield
    await lsp_client.shutdown_session()


async def pushed(client, uri, count):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while uri not in client.diagnostics or len(client.diagnostics[uri]) != count:
            await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    return client.diagnostics[uri]


@pytest.mark.parametrize("era", ["auto", "legacy"])
async def test_a_decision_added_over_mcp_appears_and_deprecating_it_clears_it(repo, client, era):
    uri = repo.write("app.py", APP).as_uri()
    file = types.TextDocumentIdentifier(uri)
    hints, hover = types.InlayHintParams(file, EVERYTHING), types.HoverParams(file, types.Position(1, 9))
    client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "python", 1, APP)))
    await pushed(client, uri, 0)
    assert not await client.text_document_inlay_hint_async(hints)

    async with repo.agent(mode=era) as agent:
        await agent.call(
            "add_decision",
            scope="API",
            decision="Use httpx for HTTP calls",
            rationale="One client serves sync and async code.",
            constraints=["Set a timeout on every call"],
            checks=[{"kind": "import", "match": "requests"}],
        )

    (warning,) = await pushed(client, uri, 1)
    assert (warning.source, warning.code, warning.range.start.line) == ("decide", "api-001", 1)
    assert warning.severity == types.DiagnosticSeverity.Warning
    (hint,) = await client.text_document_inlay_hint_async(hints)
    assert (hint.label, hint.position) == ("api-001: Use httpx for HTTP calls", types.Position(1, 15))
    text = (await client.text_document_hover_async(hover)).contents.value
    for part in ("Use httpx for HTTP calls", "One client serves sync and async code.", "Set a timeout on every call"):
        assert part in text

    repo.decide("deprecate", "api-001")

    await pushed(client, uri, 0)
    assert not await client.text_document_inlay_hint_async(hints)
    assert not await client.text_document_hover_async(hover)
