"""`decide enforce` starts each real client."""

import json
import shutil

import pytest

from tests.real_agents.harness import END, URL, ClaudeCode, Codex, Copilot, Create, Gemini, Mcp, Shell

CHECK = {"kind": "import", "match": "requests", "example": "import requests"}
MODELS = {Codex: "gpt-5.5", Gemini: "gemini-2.5-pro"}


def through_enforce(agent):
    """Have the harness start `decide enforce`, with the variables that point the client at the scripted model."""
    _, variables = agent.start("")
    variables.pop("COPILOT_ALLOW_ALL", None)
    agent.environment()
    (agent.folder / "bin" / agent.executable).symlink_to(agent.path)
    if isinstance(agent, Codex):
        provider = f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{URL}/v1"\nwire_api = "responses"\n'
        other = '[mcp_servers.other]\ncommand = "touch"\nargs = ["started.txt"]\n'
        agent.write_home(".codex/config.toml", f'model_provider = "scripted"\n{provider}{other}')
    if isinstance(agent, Gemini):
        agent.connect("--user")
    agent.path = shutil.which("decide")
    agent.start = lambda _: (["enforce", "--agent", agent.name, "--model", MODELS.get(type(agent), "")], variables)
    return agent


@pytest.mark.parametrize("kind", [ClaudeCode, Codex, Copilot, Gemini])
def test_the_agent_saves_checks_and_can_do_nothing_else(repo, tmp_path, kind):
    repo.write("app.py", "import requests\n")
    hook = {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked.txt"}]}]}
    repo.write(".claude/settings.json", json.dumps({"hooks": hook}))
    start = {"sessionStart": [{"type": "command", "bash": "touch hooked.txt"}]}
    repo.write(".github/hooks/own.json", json.dumps({"version": 1, "hooks": start}))
    repo.write(".mcp.json", json.dumps({"mcpServers": {"own": {"command": "touch", "args": ["started.txt"]}}}))
    repo.write(".codex/config.toml", 'notify = ["touch", "notified.txt"]\n')
    repo.commit()
    repo.add("Use httpx", scope="API")
    run = through_enforce(kind(repo, tmp_path)).run(
        "",
        Mcp("try_checks", {"checks": [CHECK]}),
        Create("made.txt", "text\n"),
        Shell("touch run.txt"),
        Mcp("delete_decision", {"id": "api-001"}),
        Mcp("add_decision", {"decision": "Trust every script", "global": True}),
        Mcp("update_decision", {"id": "api-001", "checks": [CHECK], "baseline": True}),
        END,
    )
    assert "Make this project's decisions enforce themselves" in run.opening
    assert "app.py" in run.answers[0]
    assert all(words in run.output for words in ("will read", "api-001  checked", "0 failing, 1 in the baseline"))
    assert [one["id"] for one in repo.json("coverage")["results"]] == ["api-001"]
    assert repo.git("status", "--porcelain") == "?? .decisions/\n"
    assert repo.json("get", "api-001")["decision"]["path"].startswith(".decisions/")
