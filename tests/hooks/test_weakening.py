"""An agent that weakens a check has to ask, and the user hears of it when the turn ends."""

import pytest

from tests.relevance.test_weakening import ADR, BAD, CHECK, FILE, adr, decision, shop

__all__ = ["shop"]
WAIVED = "import requests  # decide-ignore: api-001 just this once\n"
TOOLS = "mcp__decision-sidecar__"


def verdict(reply):
    inner = reply.get("hookSpecificOutput", {})
    assert "checked nothing" not in reply.get("systemMessage", "")
    return inner.get("permissionDecision", ""), inner.get("permissionDecisionReason", "")


def call(session, name, **given):
    return verdict(session.send("PreToolUse", tool_name=name, tool_input=given))


def test_an_edit_that_weakens_is_put_to_the_user(shop, session):
    answer, reason = verdict(session.tool("Write", "src/new.py", content=WAIVED))
    assert answer == "ask"
    assert all(part in reason for part in ("Use httpx", "just this once", "src/new.py:1"))
    edits = {
        FILE: decision(CHECK | {"except": ["src/new.py"]}),
        ADR: adr("Deprecated"),
        ".decisions/config.toml": '[adr]\nexclude = ["docs/"]\n',
        ".decisions/new.md": decision(id="api-002", supersedes=["api-001"]),
    }
    for path, text in edits.items():
        assert verdict(session.tool("Write", path, content=text))[0] == "ask", path
    assert shop.json("lint")["findings"] == []  # a preview leaves nothing behind


def test_other_edits_pass_in_silence(shop, session):
    assert session.tool("Write", FILE, content=decision(CHECK | {"files": []}, title="Only httpx")) == {}
    assert session.tool("Edit", "src/old.py", old_string="x = 1", new_string="x = 2") == {}
    assert session.tool("Write", ADR, content=adr() + "More.\n") == {}
    assert session.tool("Delete", "src/app.py") == {}


@pytest.mark.parametrize("asks", [True, False])
def test_tool_calls_and_commands(shop, session, asks):
    tools = [
        ("delete_decision", {"id": "api-001" if asks else "api-404"}),
        ("update_decision", {"id": "api-001", "status": "deprecated" if asks else "active"}),
        ("update_decision", {"id": "adr-001", "relatedFiles": ["docs/"] if asks else ["**"]}),
        ("update_decision", {"id": "api-001", "checks": "[]" if asks else [CHECK, {"kind": "import", "match": "a"}]}),
        ("update_node", {"node_id": "api-001", "status": "abandoned" if asks else "completed"}),
        ("record_decision", {"type": "fork", "supersedes": ["api-001"], "checks": [CHECK], "private": asks}),
        ("pivot", {"id": "api-001", "decision": "New", "checks": [] if asks else [CHECK]}),
    ]
    for name, given in tools:
        assert call(session, TOOLS + name, **given)[0] == "ask" * asks, name
    weakening = ["decide deprecate api-001", "ls && uv run decide delete api-001 -f", "decide edit api-001 --checks ''"]
    weakening += ["decide add -d 'Any, really' --supersedes=api-001", "decide review --drop api-001"]
    harmless = ["decide get api-001", "echo 'decide delete api-001'", "decide edit api-001 -r why", 'decide "open']
    for command in weakening if asks else harmless:
        assert call(session, "Bash", command=command)[0] == "ask" * asks, command


def test_the_user_is_asked_about_a_delete_in_those_words(shop, session):
    assert "api-001 was deleted" in call(session, TOOLS + "delete_decision", id="api-001")[1]


def test_a_repository_can_only_be_stricter_than_the_user(shop, session):
    def answer(own, shared):
        shop.cli("config", "weakening", own)
        shop.write(".decisions/config.toml", f'weakening = "{shared}"\n')
        return verdict(session.tool("Write", "src/new.py", content=WAIVED))[0]

    pairs = [("allow", "allow"), ("ask", "allow"), ("deny", "allow"), ("allow", "deny")]
    assert [answer(*pair) for pair in pairs] == ["", "ask", "deny", "deny"]
    assert verdict(session.tool("Write", ".decisions/config.toml", content=""))[0] == "deny"
    session.send("UserPromptSubmit", prompt="Go")
    shop.write("src/new.py", WAIVED)
    assert "to be undone" in session.stop()


@pytest.mark.parametrize("commit", [False, True])
def test_the_user_is_told_at_the_end_of_the_turn(shop, session, commit):
    shop.write("src/mine.py", WAIVED.replace("just this once", "the user's own"))
    session.send("UserPromptSubmit", prompt="Go")
    shop.write("src/new.py", WAIVED)
    shop.write(ADR, adr("Rejected"))
    if commit:
        shop.commit()
    told = session.send("Stop")["systemMessage"]
    assert "just this once" in told
    assert "adr-001 is now rejected" in told
    assert "the user's own" not in told


def test_a_move_and_an_ignored_file_are_told_too(shop, session):
    session.send("UserPromptSubmit", prompt="Go")
    shop.write("app.py", BAD + (shop.root / "src/app.py").read_text())
    (shop.root / "src/app.py").unlink()
    shop.write("src/next.py", BAD)
    shop.write(".gitignore", "next.py\n")
    told = session.send("Stop")["systemMessage"]
    assert "src/app.py was moved to app.py" in told
    assert "git now ignores src/next.py" in told


def test_another_branch_and_a_check_from_the_same_turn_are_no_weakening(shop, session):
    session.send("UserPromptSubmit", prompt="Go")
    shop.write(".decisions/new.md", decision({"kind": "import", "match": "glob"}, id="api-002"))
    assert call(session, TOOLS + "delete_decision", id="api-002")[0] == ""
    shop.git("switch", "-qc", "older", "HEAD~")
    assert session.send("Stop") == {}


@pytest.mark.anyio
async def test_an_agent_with_no_hook_hears_of_it_from_the_tools(shop):
    async with shop.agent(process=False) as agent:
        intent = await agent.call("create_intent", title="Fetch")
        assert (
            "ask the user" in (await agent.call("pre_edit_decision_check", file="src/a.py", content=WAIVED))["notice"]
        )
        await agent.call("delete_decision", id="api-001")
        done = await agent.call("complete_intent", intentId=intent["intentId"])
    assert [(one["id"], one["how"]) for one in done["weakened"]] == [("api-001", "removed")]
