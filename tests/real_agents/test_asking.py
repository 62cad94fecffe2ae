"""A weakening reaches the user through each real client: as a question where it can ask, and else as a notice."""

import json
import sys

import pytest

from tests.real_agents.harness import END, ClaudeCode, Codex, Copilot, Create, Gemini, Mcp, Shell

WAIVED = "import requests  # decide-ignore: api-001 just this once\n"
DELETE = Mcp("delete_decision", {"id": "api-001"})
USER = """
import json
from mcp.server import MCPServer

server = MCPServer("user")

@server.tool(structured_output=False)
def answer(tool_name: str, input: dict, tool_use_id: str = "") -> str:
    print(tool_name, file=open(__file__ + ".log", "a"))
    yes = {"behavior": "allow", "updatedInput": input}
    return json.dumps(yes if "approved.py" in str(input) else {"behavior": "deny", "message": "The user said no"})

server.run()
"""


@pytest.fixture
def shop(repo, httpx):
    repo.commit()
    return repo


def test_claude_code_asks_and_obeys_the_answer(shop, tmp_path):
    """Every call is allowed by its settings, so only the hook can make it ask. A server stands in for the user."""
    agent = ClaudeCode(shop, tmp_path)
    agent.connect()
    (user := tmp_path / "user.py").write_text(USER)
    servers = json.dumps({"mcpServers": {"user": {"command": sys.executable, "args": [str(user)]}}})
    run = agent.run(
        "Go on",
        *(Create("clean.py", "import os\n"), Create("refused.py", WAIVED), Create("approved.py", WAIVED)),
        *(DELETE, Shell("decide deprecate api-001"), END),
        options=["--mcp-config", servers, "--permission-prompt-tool", "mcp__user__answer"],
    )
    asked = (tmp_path / "user.py.log").read_text().split()
    assert asked == ["Write", "Write", "mcp__decision-sidecar__delete_decision", "Bash"]
    assert sorted(file.name for file in shop.root.glob("*.py")) == ["approved.py", "clean.py"]
    assert shop.project().snapshot().get("api-001").in_force
    assert "This turn weakened what the project enforces" in run.output


def test_copilot_does_nothing_that_it_cannot_ask_about(shop, tmp_path):
    agent = Copilot(shop, tmp_path)
    agent.connect()
    run = agent.run("Go on", Create("new.py", WAIVED), DELETE, END)
    assert all("unable to ask user for confirmation" in answer for answer in run.answers[:2])
    assert "The workers are async" in run.output
    assert not (shop.root / "new.py").exists()
    assert shop.project().snapshot().get("api-001").in_force


def test_gemini_tells_the_user(shop, tmp_path):
    agent = Gemini(shop, tmp_path)
    agent.connect()
    run = agent.run("Go on", DELETE, END)
    assert "the agent weakens what the project enforces" in run.output
    assert "This turn weakened what the project enforces" in run.output


def test_codex_is_refused_where_the_user_has_said_so(shop, tmp_path):
    agent = Codex(shop, tmp_path)
    agent.connect()
    shop.cli("config", "weakening", "deny")
    waits = [
        "-c",
        "mcp_servers.decision-sidecar.required=true",
        "-c",
        "mcp_servers.decision-sidecar.startup_timeout_sec=60",
    ]
    run = agent.run("Go on", DELETE, END, options=waits)
    assert "only the user may do" in run.answers[0]
    assert shop.project().snapshot().get("api-001").in_force
