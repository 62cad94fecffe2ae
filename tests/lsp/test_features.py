from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from tests.lsp.conftest import APP
from tests.lsp_client import editor


def edited(text, action):
    ((edit,),) = action.edit.changes.values()
    lines = text.splitlines(keepends=True)
    start, end = (len("".join(lines[: at.line])) + at.character for at in (edit.range.start, edit.range.end))
    return text[:start] + edit.new_text + text[end:]


async def test_hints_lens_and_hover_are_right_from_the_first_request(shop):
    shop.add("Retry three times", scope="Net", files=["app.py::fetch"])
    shop.add("Retry twice, with jitter", scope="Net", files=["app.py::fetch"], supersedes=["net-001"])
    async with editor(shop.root) as ed:
        file = ed.open("app.py")
        hints = [(hint.position.line, hint.label) for hint in await file.hints()]
        assert hints == [(1, "api-001: Use httpx for HTTP calls"), (4, "net-002: Retry twice, with jitter")]
        assert "aiohttp: async only" in await file.hover(1)
        assert "net-001 (superseded): Retry three times" in await file.hover(4, 6)
        assert await file.hover(2) == await file.hover(99) == ""
        (lens,) = await file.lenses()
        assert lens.command.title == "2 decisions: api-001, net-002"

        ed.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda question: question.actions[1])
        await ed.run(lens.command)
        assert Path(to_fs_path(ed.shown[0].uri)).read_text().startswith("# Retry twice, with jitter")

        quiet = ed.open("colours.css", "a { color: red }\n")
        assert [await quiet.hints(), await quiet.lenses(), await quiet.actions(0)] == [[], [], {}]


async def test_an_editor_without_markdown_gets_plain_text(repo):
    repo.add("Use a[0] and *args", files=["app.py"], rationale="It is <fast>")
    async with editor(repo.root, hover=types.MarkupKind.PlainText) as ed:
        text = await ed.open("app.py", APP).hover(0)
    assert text.startswith("general-001 · Use a[0] and *args\n\nWhy: It is <fast>")


async def test_an_id_leads_to_its_decision_and_to_its_other_mentions(shop):
    adr = shop.write(
        "docs/adr/0007-queue.md", "# 7. Use a queue\n\n## Status\n\nAccepted\n\n## Decision\n\nQueue it.\n"
    )
    jobs = shop.write("jobs.py", "x = 1  # 😀 ADR-7\n")
    shop.write("notes.py", "# adr-007 on disk only\n")
    shop.commit()
    async with editor(shop.root) as ed:
        file = ed.open("notes.py", "\n# ADR-0007 and api-001\n")
        on_adr, on_api = types.Position(1, 4), types.Position(1, 17)
        assert "Queue it" in await file.hover(1, 4)
        assert "Queue it" not in await file.hover(1, 17)

        found = await ed.client.text_document_definition_async(types.DefinitionParams(file.id, on_adr))
        assert found.uri == adr.as_uri()
        found = await ed.client.text_document_definition_async(types.DefinitionParams(file.id, on_api))
        assert "Set a timeout on every call" in Path(to_fs_path(found.uri)).read_text()

        for source, position in [(file, on_adr), (ed.open(adr), types.Position(4, 0))]:
            params = types.ReferenceParams(types.ReferenceContext(False), source.id, position)
            places = await ed.client.text_document_references_async(params)
            starts = {(place.uri, place.range.start.line, place.range.start.character) for place in places}
            assert starts == {(file.uri, 1, 2), (jobs.as_uri(), 0, 12)}

        (symbol,) = await ed.client.workspace_symbol_async(types.WorkspaceSymbolParams("QUEUE use"))
        assert (symbol.name, symbol.location.uri) == ("adr-007: Use a queue", adr.as_uri())


async def test_ids_complete_in_comments_only(shop):
    shop.add("No secrets in code", scope="Security", globally=True)
    async with editor(shop.root) as ed:
        file = ed.open("new.ts", "// see api-\nconst a = api-\n/*\n * sec\n */\n// well-")

        async def offered(line, column):
            params = types.CompletionParams(file.id, types.Position(line, column))
            found = await ed.client.text_document_completion_async(params)
            return [(item.label, item.text_edit.range.start.character) for item in found.items] if found else []

        assert await offered(0, 11) == [("api-001", 7)]
        assert await offered(3, 6) == [("global:security-001", 3)]
        assert await offered(1, 14) == await offered(5, 8) == []


async def test_a_stale_waiver_is_faded_and_can_be_removed(repo, httpx):
    text = "# decide-ignore: api-001 the SDK needs it\r\nimport os\r\n"
    async with editor(repo.root) as ed:
        file = ed.open("app.py", text)
        (faded,) = await file.diagnostics()
        assert (faded.severity, *faded.tags) == (types.DiagnosticSeverity.Hint, types.DiagnosticTag.Unnecessary)
        assert edited(text, (await file.actions(0))["Remove the stale waiver (api-001)"]) == "import os\r\n"


async def test_a_fix_and_a_waiver(repo):
    repo.add("Log, never print", scope="Logs", checks=[{"kind": "pattern", "match": "print($A)", "fix": "log($A)"}])
    repo.add("No plain HTTP", scope="Net", checks=[{"kind": "regex", "match": "http://"}])
    text = "def run():\r\n    print(1)\r\n"
    async with editor(repo.root) as ed:
        file = ed.open("app.py", text)
        actions = await file.actions(1)
        assert edited(text, actions["Replace with log(1) (logs-001)"]) == text.replace("print", "log")

        waive = actions["Waive logs-001 here, with a reason"]
        waived = edited(text, waive)
        assert waived == "def run():\r\n    # decide-ignore: logs-001 \r\n    print(1)\r\n"
        await ed.run(waive.command)
        assert ed.shown[0].selection.start == types.Position(1, 30)
        file.change(waived)
        assert "needs a reason" in (await file.diagnostics())[0].message
        file.change(waived.replace("logs-001 ", "logs-001 this is the command's output"))
        assert await file.diagnostics() == []

        no_room = {"a.json": '{\n"a": "http://a"}', "b.py": 'a = """\nhttp://a"""', "c.sh": "curl \\\n http://a"}
        for name, content in no_room.items():
            assert list(await ed.open(name, content).actions(1)) == ["Open net-001: No plain HTTP", "Supersede net-001"]


async def test_an_inferred_decision_can_be_pinned_or_dismissed(repo):
    for name in ("invoice_totals.py", "refund_ledger.py"):
        repo.write(f"billing/{name}", "x = 1\n")
    repo.commit()
    repo.add("Round once, in billing/invoice_totals.py and billing/refund_ledger.py", scope="Money")
    async with editor(repo.root) as ed:
        totals, ledger = ed.open("billing/invoice_totals.py"), ed.open("billing/refund_ledger.py")
        await ed.run((await ledger.actions(0))["Dismiss money-001 in this file"].command)
        assert await ledger.hints() == []

        ed.client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"inferred": False}))
        assert await totals.hints() == []
        ed.client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"inferred": True}))
        await ed.run((await totals.actions(0))["Pin money-001 to this file"].command)
        assert await totals.hints()
        assert "Pin money-001 to this file" not in await totals.actions(0)


async def test_saving_a_draft_records_a_decision(shop):
    async with editor(shop.root) as ed:

        async def save(old, new):
            ed.messages.clear()
            draft = Path(to_fs_path(ed.shown[-1].uri))
            draft.write_text(draft.read_text().replace(old, new, 1))
            return (await ed.until(lambda: ed.messages))[0]

        file = ed.open("app.py")
        await ed.run((await file.actions(5, 6))["Record a decision for the selection"].command)
        assert "not valid TOML" in await save('decision = ""', "decision = Use")
        assert "resembles api-001" in await save("= Use", '= "Use httpx for HTTP calls"')
        assert await save("Use httpx for HTTP calls", "Cache each page for a minute") == "Recorded general-001 in shop."
        assert await save('rationale = ""', 'rationale = "Pages rarely change"') == "Updated general-001 in shop."
        assert "Pages rarely change" in await file.hover(4)
        check = 'checks = [{kind = "regex", match = "url"}]\n'
        for old, new, count in (("# force", check + "# force", 3), (check, "", 1)):
            await save(old, new)
            await file.diagnostics(until=lambda found, count=count: len(found) == count)

        await ed.run((await file.actions(1))["Supersede api-001"].command)
        assert '# match = "requests"' in Path(to_fs_path(ed.shown[-1].uri)).read_text().partition("to keep them")[2]
        ended = "It supersedes api-001, so these checks no longer fire: import requests."
        said = await save('decision = ""', 'decision = "Any client will do"')
        assert said == "Recorded api-002 in shop. " + ended
        await file.diagnostics(until=lambda found: not found)


async def test_a_lens_offers_to_share_once_the_repository_shares(shop):
    shop.cli("sync")
    shop.add("Retry three times", scope="Net", files=["app.py"])
    async with editor(shop.root) as ed:
        file = ed.open("app.py")
        _, lens = await file.lenses()
        assert lens.command.title == "1 unshared: sync"
        await ed.run(lens.command)
        assert "Commit" in ed.messages[0]
        assert len(await file.lenses()) == 1


async def test_a_bad_command_is_refused_with_its_cause(shop):
    async with editor(shop.root) as ed:
        for name, argument, cause in [
            ("page", {"id": "api-999"}, "No record has the id"),
            ("page", {"id": 7}, "Expected `str`"),
            ("page", {"uri": "untitled:1"}, "Save this one first"),
            ("forFile", {}, "Open the file"),
            ("add", {"decision": "\ud83d"}, "(?i)unicode"),
            ("add", {"decision": " "}, "can't be empty"),
            ("update", {"id": "api-001", "colour": "red"}, "`colour` is not a known name"),
        ]:
            with pytest.raises(JsonRpcException, match=cause):
                await ed.command(name, **argument)


async def test_many_decisions_on_a_line_do_not_crowd_the_menu(shop):
    for topic in ("logging", "naming", "retries", "caching", "errors"):
        shop.add(f"Follow the house rules for {topic}", files=["app.py"])
    async with editor(shop.root) as ed:
        file = ed.open("app.py", "import requests\n")
        await file.diagnostics(until=bool)
        opens = [title for title in await file.actions(0) if title.startswith("Open ")]
    assert len(opens) == 3
    assert opens[0].startswith("Open api-001")


async def test_going_to_an_entry_of_a_log_opens_its_line(shop):
    log = shop.write("DECISIONS.md", "# Log\n\n## D-003: Locks\n\nYes.\n\n## D-004: Queues\n\nYes.\n")
    async with editor(shop.root) as ed:
        file = ed.open("notes.py", "# See D-004\n")
        found = await ed.client.text_document_definition_async(types.DefinitionParams(file.id, types.Position(0, 8)))
        assert (found.uri, found.range.start.line) == (log.as_uri(), 6)
