import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from lsprotocol import types

from sidecar.model import limits
from tests.lsp.conftest import APP
from tests.lsp_client import PATIENCE_SECONDS, editor
from tests.support import Repo

NO_PRINT = {"kind": "pattern", "match": "print($A)", "fix": "log($A)"}


def codes(found):
    return [diagnostic.code for diagnostic in found]


async def test_diagnostics_follow_the_unsaved_text(shop):
    async with editor(shop.root) as ed:
        file = ed.open("app.py")
        (warning,) = await file.diagnostics()
        assert "One client serves sync and async code" in warning.message
        page = Path(unquote(urlsplit(warning.code_description.href).path))

        for blank_lines in range(1, 30):
            file.change("\n" * blank_lines + APP)
        (moved,) = await file.diagnostics()
        assert moved.range.start.line == 30
        assert "# Use httpx for HTTP calls" in page.read_text()

        file.close()
        await file.diagnostics(until=lambda found: not found)
    assert shop.git("status", "--porcelain") == ""


async def test_an_editor_that_pulls_is_told_when_to_and_is_never_pushed_to(shop):
    async with editor(shop.root, pull=True) as ed:
        file = ed.open("app.py")
        assert codes(await file.pull()) == ["api-001"]
        await file.hints()
        await ed.until(lambda: ed.refreshes["diagnostic"])  # for the end of indexing
        ed.refreshes.clear()

        shop.add("No os module", scope="Core", checks=[{"kind": "import", "match": "os"}])
        await ed.until(lambda: ed.refreshes["diagnostic"] and ed.refreshes["inlayHint"])
        assert codes(await file.pull()) == ["core-001", "api-001"]
        assert not ed.published


@pytest.mark.parametrize(("encoding", "start"), [("utf-8", 14), ("utf-16", 11), ("utf-32", 10)])
async def test_positions_are_in_the_editors_units_however_the_file_was_saved(repo, encoding, start):
    repo.add("Log, never print", checks=[NO_PRINT])
    line = 'x = "é😀"; print(x)'
    texts = {
        "lf": f"a = 1\n{line}\n",
        "crlf": f"a = 1\r\n{line}\r\n",
        "cr": f"a = 1\r{line}\r",
        "form feed": f"# a\fb\u2028c\x85d\n{line}",
        "bom": f"\ufeffa = 1\n{line}",
        "half a pair; 100%": f"# \ud83d\n{line}",
    }
    async with editor(repo.root, encoding=encoding) as ed:
        for name, text in texts.items():
            file = ed.open(f"{name}.py", text)
            (found,) = await file.diagnostics()
            assert found.range == types.Range(types.Position(1, start), types.Position(1, start + 8)), name
            assert [hint.position for hint in await file.hints()] == [found.range.end], name


async def test_a_change_of_branch_or_of_a_decision_file_shows(repo):
    repo.write("app.py", "# See ADR-0001.\n")
    adr = "# 1. Use httpx\n\n## Status\n\n{}\n\n## Decision\n\nWe use httpx.\n"
    repo.write("docs/adr/0001-use-httpx.md", adr.format("Accepted"))
    repo.commit()
    repo.git("switch", "-qc", "other")
    async with editor(repo.root) as ed:
        file = ed.open("app.py")
        assert [hint.label for hint in await file.hints()] == ["adr-001: Use httpx"]
        assert await file.diagnostics() == []

        repo.write("docs/adr/0001-use-httpx.md", adr.format("Deprecated"))
        assert codes(await file.diagnostics(until=bool)) == ["adr-001"]

        repo.commit()
        repo.git("switch", "-q", "main")
        await file.diagnostics(until=lambda found: not found)


async def test_committing_a_frozen_file_clears_its_finding(repo):
    repo.write("schema.sql", "old\n")
    repo.commit()
    repo.add("The schema is frozen", files=["schema.sql"], checks=[{"kind": "frozen"}])
    repo.write("schema.sql", "new\n")
    async with editor(repo.root) as ed:
        file = ed.open("schema.sql")
        assert codes(await file.diagnostics()) == ["general-001"]
        repo.commit()
        await file.diagnostics(until=lambda found: not found)


async def test_each_file_answers_to_its_own_project(shop, tmp_path):
    other, unlisted = Repo.create(tmp_path / "other"), Repo.create(tmp_path / "unlisted")
    unlisted.add("No os module", scope="Core", checks=[{"kind": "import", "match": "os"}])
    shop.add("Log, never print", scope="Logs", checks=[NO_PRINT], globally=True)
    (tmp_path / "link").symlink_to(shop.root)
    async with editor(shop.root, folders=[shop.root, other.root]) as ed:
        for folder, expected in [
            ("shop", ["api-001"]),
            ("link", ["api-001"]),
            ("other", []),
            ("unlisted", ["core-001"]),
        ]:
            assert codes(await ed.open(tmp_path / folder / "new/app.py", APP).diagnostics()) == expected
        loose = ed.open(tmp_path / "loose.py", APP + "print(1)\n")
        assert codes(await loose.diagnostics()) == ["global:logs-001"]
        assert "Log, never print" in await loose.hover(6)

        shop.write(".gitignore", ".venv/\n")
        library = shop.write(".venv/lib/client.py", APP).as_uri()
        for uri in (library, "untitled:Untitled-1", "git:/shop/app.py?ref=HEAD", (shop.root / ".git/hook.py").as_uri()):
            file = ed.open("", APP, uri=uri)
            assert [await file.diagnostics(), await file.hints(), await file.hover(1)] == [[], [], ""]
        assert not ed.messages


async def test_a_huge_file_is_skipped_with_one_notice(shop):
    text = APP + "x = 1\n" * (limits.CHECKED_FILE_BYTES // 6)
    async with editor(shop.root) as ed:
        file = ed.open("big.py", text)
        assert await file.diagnostics() == []
        file.change(text + "\n")
        assert [await file.diagnostics(), await file.hints(), await file.hover(1)] == [[], [], ""]
        assert ed.messages == ["big.py is over 2 MB, so it is not checked."]


async def test_an_unreadable_store_is_reported_once_and_its_repair_is_noticed(shop, home):
    registry = home / "workspaces.json"
    good = registry.read_text()
    registry.write_text("{")
    async with editor(shop.root) as ed:
        file = ed.open("app.py")
        assert [await file.diagnostics(), await file.hints()] == [[], []]
        (message,) = ed.messages
        assert "workspaces.json can't be read" in message
        registry.write_text(good)
        assert codes(await file.diagnostics(until=bool)) == ["api-001"]


async def test_typing_does_not_wait_for_indexing_and_progress_is_shown(shop, tmp_path):
    gate = tmp_path / "gate"
    script = f"""if True:
        import os, time
        from sidecar.lsp.main import main
        from sidecar.relevance import on_file
        def held(project, prepare=on_file.prepare):
            while not os.path.exists({str(gate)!r}):
                time.sleep(0.02)
            prepare(project)
        on_file.prepare = held
        main()"""
    async with editor(shop.root, command=(sys.executable, "-c", script)) as ed:
        file = ed.open("app.py")
        await ed.until(lambda: ed.progress == ["begin"])
        file.change("\n" + APP)
        assert codes(await file.diagnostics()) == ["api-001"]
        gate.touch()
        await ed.until(lambda: ed.progress == ["begin", "end"])


async def test_settings_apply_at_once(shop):
    async with editor(shop.root, settings={"inlayHints": False}) as ed:
        file = ed.open("app.py")
        assert await file.diagnostics()
        assert await file.hints() == []

        for settings in ({"decide": {"diagnostics": False}}, {"decide": {"codeLens": "yes"}}, None):
            ed.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))
        await file.diagnostics(until=lambda found: not found)
        assert await file.hints()
        assert "codeLens" in ed.messages[0]


async def test_the_server_itself_loads_neither_the_store_nor_a_model(shop):
    heavy = ("lancedb", "pyarrow", "onnxruntime", "tokenizers", "google")
    script = f"import sys; sys.modules.update(dict.fromkeys({heavy})); from sidecar.lsp.main import main; main()"
    shop.write("sidecar/__init__.py", "raise SystemExit('the repository was imported')")
    async with editor(shop.root, command=(sys.executable, "-P", "-c", script)) as ed:
        file = ed.open("app.py")
        assert await file.hints()
        await ed.command("add", decision="No os module", scope="Core", checks=[{"kind": "import", "match": "os"}])
        assert codes(await file.diagnostics(until=lambda found: len(found) == 2)) == ["core-001", "api-001"]
        assert (await ed.command("search", query="httpx"))["results"][0]["id"] == "api-001"
        assert (await ed.command("history", id="core-001"))["entries"][0]["source"] == "editor"


@pytest.mark.parametrize("ending", ["input closes", "editor dies"])
def test_the_server_ends_with_its_editor(repo, ending):
    if ending == "editor dies" and os.name != "posix":
        pytest.skip("only the end of input is noticed here")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", "input()"], **pipes) as parent,
        subprocess.Popen(["decide-lsp"], **pipes) as server,
    ):
        start = {"id": 1, "method": "initialize", "params": {"processId": parent.pid, "capabilities": {}}}
        body = json.dumps({"jsonrpc": "2.0", **start}).encode()
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()
        assert server.stdout.readline().startswith(b"Content-Length")
        parent.communicate(b"\n") if ending == "editor dies" else server.stdin.close()
        assert server.wait(PATIENCE_SECONDS) == 1
