import json
import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path

import mcp
import pytest

from sidecar.connect import commands, diagnose
from sidecar.connect.clients import NAMES, clients
from sidecar.formats import jsonc
from tests.support import program

pytestmark = pytest.mark.usefixtures("user")


@pytest.fixture(autouse=True)
def no_other_homes(monkeypatch):
    for name in ("COPILOT_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)


def hook_commands(file):
    entries = [entry for listed in json.loads(file.read_text())["hooks"].values() for entry in listed]
    return {hook["command"] for entry in entries for hook in entry.get("hooks", [entry])}


def written(reply):
    return {Path(file["path"]): Path(file["path"]).read_bytes() for file in reply["files"]}


@pytest.mark.parametrize("client", NAMES)
def test_each_client_is_previewed_connected_once_and_removed(repo, user, client):
    preview = repo.json("connect", client, "--user", "--dry-run")
    assert "decide-mcp" in "".join(preview["files"][0]["diff"])
    assert not list(user.iterdir())

    files = written(repo.json("connect", client, "--user"))
    assert all(path.is_relative_to(user) for path in files)
    again = repo.json("connect", client, "--user")
    assert written(again) == files
    assert not any(file["changed"] for file in again["files"])
    assert diagnose(repo.root) == []

    repo.cli("connect", client, "--remove")
    assert not any(b"decide" in path.read_bytes() for path in files)


@pytest.mark.parametrize("client", [name for name in NAMES if name != "claude-desktop"])
def test_files_to_be_committed_hold_no_path_of_this_machine(repo, tmp_path, client):
    for path, content in written(repo.json("connect", client, "--shared")).items():
        assert path.is_relative_to(repo.root)
        assert str(tmp_path) not in content.decode()
        assert str(Path(sys.executable).parent) not in content.decode()


@pytest.mark.parametrize("client", [name for name in NAMES if name != "claude-desktop"])
def test_removal_takes_away_a_repositorys_files_that_hold_nothing_else(repo, client):
    repo.cli("connect", client, "--shared")
    repo.cli("connect", client, "--remove")
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("text", ['{\n  "model": "a"\n}\n', '{\n  "model": "a",\n  "hooks": {\n    // soon\n  }\n}'])
def test_removal_leaves_no_empty_section_and_loses_no_comment(repo, text):
    file = repo.write(".claude/settings.json", text)
    repo.cli("connect", "claude-code")
    repo.cli("connect", "claude-code", "--remove")
    assert file.read_text() == text


def test_removal_empties_the_users_settings_and_keeps_the_file(repo, user):
    repo.cli("connect", "claude-code", "--user")
    repo.cli("connect", "claude-code", "--remove")
    assert (user / ".claude/settings.json").read_text() == "{}\n"


def test_no_other_servers_token_is_printed(repo):
    repo.write(".mcp.json", '{"mcpServers": {"db": {"env": {"TOKEN": "hunter2"}}}}')
    for options in (["--dry-run"], ["--json"], ["--remove", "--json"]):
        assert "hunter2" not in repo.cli("connect", "claude-code", *options).output


def test_the_server_and_the_hooks_keep_one_home(repo, user, tmp_path, monkeypatch):
    repo.cli("connect", "cursor")
    for home in (str(tmp_path / "another home"), ""):
        monkeypatch.setenv("DECIDE_HOME", home)
        repo.cli("connect", "cursor")
        server = json.loads((user / ".cursor/mcp.json").read_text())["mcpServers"]["decision-sidecar"]
        (hook,) = json.loads((user / ".cursor/hooks.json").read_text())["hooks"]["stop"]
        assert server["env"]["DECIDE_HOME"] == shlex.split(hook["command"])[2] == str(tmp_path / "another home")


def test_other_servers_hooks_and_settings_are_kept_byte_for_byte(repo):
    lint = {"matcher": "Bash", "hooks": [{"type": "command", "command": "my-decide-hooks.sh"}]}
    settings = json.dumps({"model": "é", "hooks": {"PreToolUse": [lint]}}, indent=4).replace("\n", "\r\n")
    servers = '\ufeff{\n\t// ours\n\t"mcpServers": {\n\t\t"db": {"url": "http://db/*"}, // keep\n\t},\n}\n'
    before = {
        path: path.read_bytes()
        for path in (repo.write(".claude/settings.json", settings), repo.write(".mcp.json", servers))
    }

    repo.cli("connect", "Claude Code")
    hooks = json.loads((repo.root / ".claude/settings.json").read_text())["hooks"]
    assert list(hooks) == ["PreToolUse", "SessionStart", "UserPromptSubmit", "Stop"]
    assert [group["hooks"][0]["command"] for group in hooks["PreToolUse"]] == [
        "my-decide-hooks.sh",
        "decide-hook; exit 0",
    ]
    assert list(jsonc.loads((repo.root / ".mcp.json").read_text("utf-8-sig"))["mcpServers"]) == [
        "db",
        "decision-sidecar",
    ]

    repo.cli("connect", "claude-code", "--remove")
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize(
    "others",
    [
        '[mcp_servers.db] # keep\ncommand = "db"\n\n[profiles.quick]\nmodel = "small"\n',
        'mcp_servers = { db = { command = "db" } } # keep\n',
        '[mcp_servers.db] # keep\r\ncommand = "db"\r\n[a]\r\nb = 1\r\n[mcp_servers.db.env]\r\nC = "d"',
    ],
)
def test_toml_keeps_its_comments_and_tables(repo, user, others):
    file = user / ".codex/config.toml"
    file.parent.mkdir()
    file.write_bytes(f'# mine\nmodel = "big"\n{others}'.encode())
    before = tomllib.loads(file.read_text())
    repo.cli("connect", "codex")
    after = tomllib.loads(file.read_text())
    assert "decide-mcp" in after["mcp_servers"].pop("decision-sidecar")["command"]
    assert after == before
    repo.cli("connect", "codex", "--remove")
    assert tomllib.loads(file.read_text()) == before
    assert file.read_text().count("#") == 2


def test_toml_that_an_edit_would_change_the_meaning_of_is_refused(repo):
    file = repo.write(".codex/config.toml", text := 'mcp_servers.db.command = "db"\nverbose = true\n')
    assert "[mcp_servers.NAME]" in repo.cli("connect", "codex", "--shared", code=1).stderr
    assert file.read_text() == text


def test_a_stale_entry_is_reported_and_mended_in_place(repo, user):
    file = user / ".codeium/windsurf/mcp_config.json"
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps({"mcpServers": {"mine": {"command": "/gone/decide-mcp", "env": {"A": "1"}}}}))
    file.chmod(0o640)
    assert "/gone/decide-mcp, which can't be found" in diagnose(repo.root)[0]
    repo.cli("connect", "windsurf")
    ((name, entry),) = json.loads(file.read_text())["mcpServers"].items()
    assert (name, entry["env"]["A"], file.stat().st_mode & 0o777) == ("mine", "1", 0o640)
    assert diagnose(repo.root) == []


def test_commands_that_the_user_has_wrapped_are_left_alone(repo):
    servers = {"mcpServers": {"mine": {"type": "stdio", "command": "uv", "args": ["run", "decide-mcp"]}}}
    repo.write(".mcp.json", json.dumps(servers))
    repo.write(
        ".claude/settings.json", json.dumps({"hooks": {"Stop": [{"hooks": [{"command": "uv run decide-hook"}]}]}})
    )
    repo.cli("connect", "claude-code")
    assert json.loads((repo.root / ".mcp.json").read_text()) == servers
    stop = json.loads((repo.root / ".claude/settings.json").read_text())["hooks"]["Stop"]
    assert stop == [{"hooks": [{"command": "uv run decide-hook"}]}]


def test_only_connected_clients_are_diagnosed(repo):
    repo.write(".vscode/mcp.json", "{")
    assert diagnose(repo.root) == []
    repo.write(".vscode/mcp.json", '{"command": "decide-mcp"')
    assert "mcp.json can't be read" in diagnose(repo.root)[0]


@pytest.mark.parametrize("text", ['{"hooks": ', "[]", '{"hooks": []}', '{"hooks": {"Stop": [3]}}', "[" * 100_000])
def test_a_file_that_cant_be_understood_stops_every_write(repo, text):
    file = repo.write(".claude/settings.json", text)
    assert "settings.json" in repo.cli("connect", "claude-code", code=1).stderr
    assert file.read_text() == text
    assert not (repo.root / ".mcp.json").exists()


def test_a_repositorys_link_is_not_followed_outside_it(repo, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (repo.root / ".claude").symlink_to(outside)
    assert "outside the repository" in repo.cli("connect", "claude-code", code=1).stderr
    assert not list(outside.iterdir())


def test_a_users_link_into_their_dotfiles_stays_a_link(repo, user):
    (user / "dotfile").write_text("")
    (user / ".claude.json").symlink_to(user / "dotfile")
    repo.cli("connect", "claude-code", "--user")
    assert (user / ".claude.json").is_symlink()
    assert "decide-mcp" in (user / "dotfile").read_text()


async def test_the_entries_work_from_another_folder_with_a_bare_path(repo, user):
    node = repo.add("Use httpx", checks=[{"kind": "import", "match": "requests"}])
    repo.cli("connect", "cursor")
    bare = {"PATH": os.defpath, "HOME": str(user), "HF_HUB_OFFLINE": "1"}

    entry = json.loads((user / ".cursor/mcp.json").read_text())["mcpServers"]["decision-sidecar"]
    environment = {name: value.replace("${workspaceFolder}", str(repo.root)) for name, value in entry["env"].items()}
    server = mcp.StdioServerParameters(command=entry["command"], cwd=user, env=bare | environment)
    async with mcp.Client(server) as client:
        assert node.id in (await client.call_tool("list_decisions", {})).content[0].text

    (hook,) = json.loads((user / ".cursor/hooks.json").read_text())["hooks"]["preToolUse"]
    edit = {"file_path": str(repo.root / "a.py"), "content": "import requests\n"}
    event = json.dumps({"hook_event_name": "preToolUse", "tool_name": "Write", "tool_input": edit})
    done = subprocess.run(shlex.split(hook["command"]), input=event.encode(), cwd=user, env=bare, capture_output=True)
    assert json.loads(done.stdout)["permission"] == "deny"


def test_with_no_name_the_installed_clients_are_connected_and_removed(repo, user, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert "No coding agent was found" in repo.cli("connect", code=1).stderr
    (tmp_path / "bin/codex").touch(0o755)
    (user / ".cursor").mkdir()
    (user / ".gemini/antigravity").mkdir(parents=True)
    results = repo.json("connect")["results"]
    assert [one["client"] for one in results] == ["Codex", "Cursor", "Antigravity"]
    assert "/hooks" in results[0]["notices"][0]
    assert len(repo.json("connect", "--remove")["results"]) == 3
    assert not any(b"decide" in path.read_bytes() for one in results for path in written(one))


@pytest.mark.parametrize("client", ["claude-code", "codex", "copilot", "gemini"])
@pytest.mark.parametrize("shell", ["sh", "pwsh"])
def test_a_committed_hook_runs_where_we_are_installed_and_succeeds_where_we_are_not(repo, client, shell):
    (command,) = hook_commands(list(written(repo.json("connect", client, "--shared")))[-1])
    if shell == "pwsh":  # it has an `exec` on POSIX, but none on Windows
        command = command.replace("exec ", "no-exec ")
    run = partial(subprocess.run, [program(shell), "-c", command], input=b"{}", capture_output=True)
    assert "systemMessage" in json.loads(run().stdout)
    missing = run(env=os.environ | {"PATH": os.defpath})
    assert (missing.returncode, missing.stdout) == (0, b"")


def test_on_windows_a_path_with_a_space_is_called_as_powershell_needs(monkeypatch):
    known = clients()
    monkeypatch.setattr(commands.programs, "find", lambda *_: "C:/Users/A B/decide-hook.exe")
    monkeypatch.setattr(sys, "platform", "win32")
    line = commands.hook(known["copilot"].hooks, "C:/O'Neil", shared=False)
    assert line == "& 'C:/Users/A B/decide-hook.exe' --home 'C:/O''Neil'; exit 0"
    assert commands.is_as_we_write_it(line)
    assert commands.hook(known["claude-code"].hooks, "", shared=False) == "'C:/Users/A B/decide-hook.exe'"


def test_the_first_releases_entries_are_brought_up_to_date(repo):
    old = {"matcher": "Edit|Write|MultiEdit|NotebookEdit", "hooks": [{"type": "command", "command": "decide-hook"}]}
    file = repo.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [old]}}))
    repo.write(".codex/config.toml", '[mcp_servers.decision-sidecar]\ncommand = "decide-mcp"\n')
    repo.write(".mcp.json", '{"mcpServers": {"decision-sidecar": {"command": "decide-mcp"}}}')
    outdated, missing = diagnose(repo.root)
    assert "from an earlier release. Run `decide connect claude-code --shared`" in outdated
    assert missing == "Codex has no hooks, so its edits aren't checked. Run `decide connect codex --shared`."
    repo.cli("connect", "claude-code")
    assert diagnose(repo.root) == [missing]
    (group,) = json.loads(file.read_text())["hooks"]["PreToolUse"]
    assert {"ExitPlanMode", "Bash"} <= set(group["matcher"].split("|"))
    assert hook_commands(file) == {"decide-hook; exit 0"}


def test_hooks_that_two_clients_read_stay_until_both_are_removed(repo):
    for client in ("copilot", "vscode"):
        repo.cli("connect", client, "--shared")
    repo.cli("connect", "vscode", "--remove")
    assert hook_commands(repo.root / ".github/hooks/decision-sidecar.json")
    repo.cli("connect", "copilot", "--remove")
    assert repo.git("status", "--porcelain") == ""


def test_windsurf_is_connected_under_its_new_name_and_removed_under_both(repo, user):
    (user / ".codeium/windsurf").mkdir(parents=True)
    (old,) = written(repo.json("connect", "windsurf"))
    (user / ".config/devin").mkdir(parents=True)
    (new,) = written(repo.json("connect", "devin"))
    assert (old.parent.name, new.parent.name) == ("windsurf", "devin")
    repo.cli("connect", "windsurf", "--remove")
    assert "decide" not in old.read_text() + new.read_text()


def test_copilot_is_also_added_to_the_file_that_would_hide_its_own(repo):
    file = repo.write(".mcp.json", text := json.dumps({"mcpServers": {"db": {"command": "db"}}}, indent=2))
    repo.cli("connect", "copilot", "--shared")
    assert "decide-mcp" in file.read_text()
    repo.cli("connect", "copilot", "--remove")
    assert file.read_text() == text
    for arguments in (["claude-code"], ["copilot", "--shared"], ["copilot", "--remove"]):
        repo.cli("connect", *arguments)
    assert "decide-mcp" in file.read_text()


@pytest.mark.parametrize(
    ("command", "does_more"),
    [
        ("/home/me/lint.sh && /opt/bin/decide-hook", True),
        ("decide-hook --home /x; make lint", True),
        ("/usr/bin/env A=1 /opt/bin/decide-hook", False),
        ("decide-hook --home /x 2>>/var/log/hook || true", False),
    ],
)
def test_what_the_user_has_joined_to_our_command_is_never_lost(repo, command, does_more):
    file = repo.write(".cursor/hooks.json", json.dumps({"version": 1, "hooks": {"stop": [{"command": command}]}}))
    repo.cli("connect", "cursor", "--shared")
    assert hook_commands(file) == {command, "decide-hook"}
    said = repo.cli("connect", "cursor", "--remove").output
    assert ("was kept" in said, file.exists() and hook_commands(file) == {command}) == (does_more, does_more)


def test_a_second_client_keeps_the_home_of_the_hooks_that_it_shares(repo, user, monkeypatch):
    repo.cli("connect", "copilot")
    hooks = (file := user / ".copilot/hooks/decision-sidecar.json").read_text()
    monkeypatch.delenv("DECIDE_HOME")
    repo.cli("connect", "vscode")
    assert "--home" in hooks
    assert file.read_text() == hooks
