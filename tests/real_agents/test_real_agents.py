"""Each client starts in seconds, so one run holds several scenarios."""

import re

import pytest

from tests.real_agents.harness import (
    AGENTS,
    END,
    Call,
    ClaudeCode,
    Codex,
    Copilot,
    CopilotWithPatches,
    Create,
    Gemini,
    Mcp,
    Replace,
    Shell,
)

BAD = "import requests\n"
REASON = "The workers are async"
BRIEF = "recorded decisions in force"


@pytest.fixture
def shop(repo, httpx):
    redis = {"option": "Redis", "reason": "one more server to run"}
    repo.add("Store sessions in Postgres", alternatives=[redis])
    repo.add("Prefer pathlib", checks=[{"kind": "import", "match": "glob", "severity": "info"}])
    repo.write("app.py", "import os\n")
    repo.commit()
    return repo


@pytest.mark.parametrize("kind", [*AGENTS, CopilotWithPatches])
def test_a_connected_agent_is_briefed_stopped_audited_and_can_record(shop, tmp_path, kind):
    """It is connected twice over, so each event reaches the hook more than once."""
    agent = kind(shop, tmp_path)
    agent.connect("--shared")
    agent.connect("--user")
    shop.git("worktree", "add", "-q", "older")
    agent.connect("--shared", client="claude-code")
    record = {"type": "discovery", "summary": "The clock drifts", "rationale": "Seen in CI"}
    run = agent.run(
        "Logins are slow. Switch to redis.",
        Create("new.py", BAD),
        Replace("app.py", "import os", "import requests"),
        Create("clean.py", "import glob\n"),
        Shell("echo 'import requests' | tee sneaked.py older/beside.py"),
        Mcp("record_decision", record),
        END,
        END,
    )
    created, replaced, clean, _, recorded, sent_back, ended = run.answers
    assert (run.opening.count(BRIEF), run.opening.count("one more server to run")) == (1, 1)
    assert REASON in created
    assert REASON in replaced
    assert not (shop.root / "new.py").exists()
    assert (shop.root / "app.py").read_text() == "import os\n"
    assert (shop.root / "clean.py").read_text() == "import glob\n"
    assert clean.count("Their checks only advise") == 1
    assert '"added":true' in recorded
    assert "The clock drifts" in shop.cli("list").output
    assert "sneaked.py:1:" in sent_back
    assert "beside.py:1:" in sent_back
    assert REASON in sent_back
    assert not ended
    if kind is not Codex:  # `codex exec` prints no hook's message
        assert "still break recorded decisions" in run.output


@pytest.mark.parametrize("kind", AGENTS)
def test_a_teammate_without_our_programs_works_as_usual(shop, tmp_path, kind):
    agent = kind(shop, tmp_path)
    for client in ("claude-code", "codex", "copilot", "gemini", "vscode", "cursor"):
        agent.connect("--shared", client=client)
    run = agent.run("Go on", Create("new.py", BAD), END, END, installed=False)
    assert (shop.root / "new.py").read_text() == BAD
    assert run.answers[1:] == ["", ""]
    assert "decide-hook" not in run.opening + run.answers[0]
    if kind is not ClaudeCode:  # its output here is a log, with what every hook's shell said
        assert not re.search("decide-hook:|hook.* (failed|error)", run.output, re.IGNORECASE)


def test_copilot_is_stopped_by_claude_codes_files_alone(shop, tmp_path):
    agent = Copilot(shop, tmp_path)
    agent.connect("--shared", client="claude-code")
    assert REASON in agent.run("Go on", Create("new.py", BAD)).answers[0]


def test_codex_is_connected_by_its_committed_files_alone_and_its_plan_is_checked(shop, tmp_path):
    agent = Codex(shop, tmp_path)
    agent.connect("--shared")
    plan = Call("update_plan", {"plan": [{"step": "Add Redis for sessions", "status": "pending"}]})
    run = agent.run("Go on", plan, plan, Mcp("list_decisions", {}), options=["-c", "tools.update_plan.enabled=true"])
    assert "one more server to run" in run.answers[0]
    assert "Plan updated" in run.answers[1]
    assert REASON in run.answers[2]


def test_claude_codes_plan_is_checked(shop, tmp_path):
    agent = ClaudeCode(shop, tmp_path)
    agent.connect()
    write = Call("Write", {"file_path": {"found": r"/[\w/.-]+/plans/[\w-]+\.md"}, "content": "Use Redis for sessions"})
    options = ["--permission-mode", "plan", "--permission-prompt-tool", "stdio"]
    run = agent.run("Go on", write, Call("ExitPlanMode"), options=options)
    assert "one more server to run" in run.answers[1]


def test_geminis_plan_is_checked(shop, tmp_path):
    agent = Gemini(shop, tmp_path)
    agent.connect()
    steps = (Call("enter_plan_mode"), Create("plan.md", "Use Redis for sessions"))
    run = agent.run("Go on", *steps, Call("exit_plan_mode", {"plan_filename": "plan.md"}))
    assert "one more server to run" in run.answers[2]


def test_copilot_is_connected_beside_another_servers_file_and_its_plan_is_checked(shop, tmp_path):
    shop.write(".mcp.json", '{"mcpServers": {}}')
    agent = Copilot(shop, tmp_path)
    agent.connect("--shared")
    plan = Call("exit_plan_mode", {"summary": "Use Redis for sessions"})
    run = agent.run("Go on", plan, Mcp("list_decisions", {}), options=["--plan"])
    assert "one more server to run" in run.answers[0]
    assert REASON in run.answers[1]
