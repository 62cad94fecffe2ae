"""A client with no library and no capabilities, which sends its JSON by hand."""

import json
import subprocess
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from sidecar.lsp.buffer import Buffer
from tests.lsp.conftest import APP


class Plain:
    def __init__(self, process):
        self.process = process

    def tell(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def first(self, wanted):
        output = self.process.stdout
        while True:
            length = int(output.readline().partition(b":")[2])
            while output.readline().strip():
                pass
            if wanted(message := json.loads(output.read(length))):
                return message

    def ask(self, method, params):
        self.tell(method, params, id=method)
        return self.first(lambda message: message.get("id") == method)

    def flagged_lines(self, version):
        pushed = self.first(lambda message: message.get("params", {}).get("version") == version)
        return [found["range"]["start"]["line"] for found in pushed["params"]["diagnostics"]]

    def open(self, uri):
        self.tell("textDocument/didOpen", {"textDocument": {"uri": uri, "languageId": "", "version": 1, "text": APP}})
        return self.flagged_lines(1)


@contextmanager
def plain(folder, **start):
    with subprocess.Popen(["decide-lsp"], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        client = Plain(process)
        client.ask("initialize", {"capabilities": {}, **start})
        yield client


@pytest.mark.parametrize("named_by", ["rootUri", "rootPath", "nothing"])
def test_a_file_finds_its_project_however_the_root_is_named(shop, tmp_path, named_by):
    start = {"rootUri": {"rootUri": shop.root.as_uri()}, "rootPath": {"rootPath": str(shop.root)}, "nothing": {}}
    with plain(tmp_path, **start[named_by]) as client:
        assert client.open((shop.root / "é [#1].py").as_uri()) == [1]


def test_a_client_that_bends_the_protocol_still_gets_right_answers(shop):
    file = {"uri": (shop.root / "new.py").as_uri()}
    top = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 0}}
    with plain(shop.root, initializationOptions={"inlayHints": False}) as client:
        client.open(file["uri"])
        changes = [{"range": top, "text": "\n"}] * 2
        client.tell("textDocument/didChange", {"textDocument": {**file, "version": 2}, "contentChanges": changes})
        assert client.flagged_lines(2) == [3]

        unopened = client.ask("textDocument/diagnostic", {"textDocument": {"uri": (shop.root / "app.py").as_uri()}})
        assert [found["code"] for found in unopened["result"]["items"]] == ["api-001"]

        refusal = client.ask("textDocument/inlayHint", {"textDocument": file})["error"]
        assert refusal["code"] == types.ErrorCodes.InvalidParams

        client.tell("workspace/didChangeConfiguration", {"settings": {"pylsp": {}}})
        whole = {**top, "end": {"line": 9, "character": 0}}
        assert client.ask("textDocument/inlayHint", {"textDocument": file, "range": whole})["result"] == []


@pytest.mark.parametrize(("name", "method"), [("helix", "window/showDocument"), ("other", "window/showMessage")])
def test_a_decision_is_opened_or_else_its_path_is_told(shop, name, method):
    with plain(shop.root, clientInfo={"name": name}) as client:
        command = {"command": "decide.server.open", "arguments": [{"uri": shop.root.as_uri(), "id": "api-001"}]}
        client.tell("workspace/executeCommand", command, id=1)
        sent = client.first(lambda message: message.get("method", "").startswith("window/"))
    assert sent["method"] == method
    assert "api-001.md" in str(sent["params"])


TEXT = st.lists(st.sampled_from(["a", "é", "😀", "\f", "\n", "\r\n"])).map("".join)


@given(st.sampled_from(["", "\ufeff"]), TEXT, TEXT, TEXT, TEXT)
def test_a_ranged_edit_replaces_what_the_editor_means(mark, before, old, new, after):
    def end_of(text):
        return types.Position(text.count("\n"), len(text.rpartition("\n")[2].encode("utf-16-le")) // 2)

    span = types.Range(end_of(mark + before), end_of(mark + before + old))
    buffer = Buffer(mark + before + old + after, "utf-16")
    changed = buffer.changed(types.TextDocumentContentChangePartial(span, new), 2)
    assert changed.text == (before + new + after).replace("\r\n", "\n")
