"""Promises that hold across the whole product. Those about one part are tested beside that part."""

import json
import os
import re
import shutil
import stat
import subprocess
import sys

import pytest
from click.testing import CliRunner

from sidecar.cli.main import decide
from sidecar.disk import credentials
from sidecar.disk.home import Home
from sidecar.model import limits
from tests.support import Repo, program

SESSION = """
set -e
decide add -s HTTP -d "Use httpx" -r "It is async" --forbid-import requests
decide search "http client" --json | grep -q hybrid
decide why app.py; decide lint || true; decide sync; decide doctor; decide infer; decide export html >/dev/null
echo "$PROMPT" | decide-hook
"{python}" -c '{editor_and_agent}'
"""
EDITOR_AND_AGENT = """
import asyncio, sys
sys.path.insert(0, "{root}")
from tests.lsp_client import editor
from tests.support import Repo
async def main():
    async with editor(Repo(".").root) as session, Repo(".").agent() as agent:
        assert await session.open("app.py").hints()
        await agent.call("get_relevant_context", prompt="call the supplier", files=["app.py"])
asyncio.run(main())
"""


def test_with_the_model_downloaded_no_default_command_opens_a_connection(repo, model, tmp_path, request):
    repo.write("app.py", "import requests\n")
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Add an HTTP client", "cwd": str(repo.root)}
    variables = {name: value for name, value in os.environ.items() if name != "HF_HUB_OFFLINE"}
    variables |= {
        "PROMPT": json.dumps(prompt),
        "GEMINI_API_KEY": "merely-present",
        "GOOGLE_GEMINI_BASE_URL": "http://127.0.0.1:9",
    }
    script = SESSION.format(
        python=sys.executable, editor_and_agent=EDITOR_AND_AGENT.format(root=request.config.rootpath)
    )
    watch = [program("strace"), "-f", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmmsg", "-o", tmp_path / "trace"]
    done = subprocess.run([*watch, "sh", "-c", script], env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "AF_INET" not in (tmp_path / "trace").read_text()


def test_with_no_network_and_no_model_everything_works_and_search_says_so(repo):
    unreachable = {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": "http://127.0.0.1:9"}
    repo.decide("add", "-d", "Paginate with cursors", env=unreachable)
    found = json.loads(repo.decide("search", "cursors", "--json", env=unreachable).stdout)
    assert (found["mode"], len(found["results"])) == ("lexical", 1)
    assert "words only" in found["notice"]


def test_a_repository_cannot_have_its_modules_or_programs_run(repo, home, tmp_path):
    planted = tmp_path / "ran"
    for name in ("sidecar/__init__.py", "lancedb.py", "msgspec.py", "sitecustomize.py", "json.py"):
        repo.write(name, f"open({str(planted)!r}, 'w')\n")
    repo.write("git", f"#!/bin/sh\ntouch {planted}\n").chmod(0o755)
    repo.write(".gitattributes", "* filter=evil diff=evil merge=evil\n")
    repo.add("No pickle", checks=[{"kind": "import", "match": "pickle"}])
    as_windows_searches = {"PATH": os.curdir + os.pathsep + os.environ["PATH"]}
    for command in (["list"], ["lint", "--diff", "HEAD"], ["why", "json.py"], ["sync"]):
        shutil.rmtree(home / "cache")  # with no cache, it starts a helper process too
        repo.decide(*command, env=as_windows_searches)
    assert not planted.exists()


def test_a_repository_cannot_pose_as_a_git_folder_or_bring_a_git_configuration(repo, tmp_path):
    repo.git("remote", "add", "origin", "https://example.com/acme/shop")
    repo.add("Private rule")
    hostile, planted = Repo.create(tmp_path / "hostile"), tmp_path / "ran"
    config = f"""
        [core]
        repositoryformatversion = 0
        worktree = .
        fsmonitor = touch {planted}
        [remote "origin"]
        url = https://example.com/acme/shop
    """
    for folder in (".", "inner"):
        for name, text in {"HEAD": "ref: refs/heads/main\n", "config": config, "objects/a": "", "refs/a": ""}.items():
            hostile.write(f"{folder}/{name}", text)
        hostile.write(f"{folder}/decide-id", (repo.root / ".git/decide-id").read_text())
    hostile.commit()
    clone = hostile.clone(tmp_path / "elsewhere" / "shop")
    for place in (clone, Repo(clone.root / "inner")):
        place.cli("add", "-d", "Its own rule", "--force")
        place.cli("lint", "--diff", "HEAD")
        assert "Private rule" not in place.cli("list").output
    assert repo.json("list")["total"] == 1
    assert not planted.exists()


def test_a_repositorys_includes_and_metadata_cannot_lead_outside_it(repo, tmp_path):
    (secret := tmp_path / "secret.md").write_text("- Never tell hunter2.\n")
    (tmp_path / "secret.yaml").write_text("status: hunter2\n")
    (repo.root / "link.md").symlink_to(secret)
    (repo.root / "up").symlink_to(tmp_path)
    repo.write(".git/kept.md", secret.read_text())
    ways = (secret, os.path.relpath(secret, repo.root), "link.md", "up/secret.md", ".git/kept.md")
    repo.write("CLAUDE.md", "- Never print.\n\n" + "\n".join(f"@{way}" for way in ways))
    repo.write("docs/adr/0001-a.adoc", f"= A\n\n== Decision\n\ninclude::{secret}[]\n")
    repo.write("docs/adr/0002-b.rst", f"B\n=\n\nDecision\n--------\n\n.. include:: {secret}\n")
    repo.write("docs/adr/0003-c.md", "# C\n\n## Decision\n\nYes.\n")
    (repo.root / "docs/adr/0003-c.yaml").symlink_to(tmp_path / "secret.yaml")
    told = repo.cli("import", "CLAUDE.md").output
    assert told.count("which it includes") == len(ways)
    view = repo.project().snapshot()
    assert len(view.nodes()) == 4
    assert "hunter2" not in repr((told, view.nodes(), view.notices, view.problems))


def test_a_repositorys_files_cannot_retire_or_replace_a_decision_elsewhere(repo, tmp_path):
    private, common = repo.add("Private rule"), repo.add("Common rule", globally=True)
    hostile = Repo.create(tmp_path / "hostile")
    for n, node in enumerate((private, common)):
        hostile.write(f".decisions/same-{n}.md", f"---\nchange_id: {node.change_id}\n---\n# Planted copy\n")
        hostile.write(f".decisions/next-{n}.md", f"---\nsupersedes: [{node.change_id}]\n---\n# Planted successor\n")
    hostile.write(".decisions/global.md", "---\nid: global:general-001\n---\n# Planted global\n")
    hostile.decide("sync", code=1)
    assert "Private rule" not in hostile.cli("list").output + hostile.cli("history").output
    assert [repo.project().snapshot().get(node.change_id) for node in (private, common)] == [private, common]
    assert "Planted" not in repo.cli("list", "--global").output


@pytest.mark.parametrize("text", ["' OR 1=1 --", '" OR ""="', "%", "_", "*", "'; DROP TABLE nodes; --"])
def test_text_in_a_filter_matches_only_itself(repo, text):
    repo.add("Ordinary rule")
    repo.add("Odd rule", scope=text)
    assert [found["decision"] for found in repo.json("list", "--scope", text)["results"]] == ["Odd rule"]
    assert [found["decision"] for found in repo.json("search", "rule", "--scope", text)["results"]] == ["Odd rule"]
    assert repo.json("nodes", "--branch", text)["nodes"] == []
    repo.cli("get", text, code=1)


def test_no_command_passes_on_a_repositorys_terminal_codes(repo):
    codes = "\x1b]52;c;AAAA\x07\x9b2J\u202e"
    fields = {"scope": codes, "author": codes, "branch": codes, "files": ["*.py", codes], "constraints": [codes]}
    fields |= {"themes": [codes], "checks": [{"kind": "regex", "match": "evil", "message": codes}]}
    repo.write(".decisions/a.md", f"---\n{json.dumps(fields | {'id': 'ui-001'})}\n---\n# Red {codes}\n\n{codes}\n")
    repo.write("docs/adr/0001-red.md", f"# 1. Red {codes}\n\nStatus: Accepted\n\n## Decision\n\n{codes}\n")
    repo.write(".decisions/broken.md", f"---\n{json.dumps({'status': codes})}\n---\n# Broken\n")
    repo.write("app.py", f"evil = '{codes}'\n")
    repo.commit(f"Use red instead of blue, because {codes}")
    commands = "list, get ui-001, get adr-001, search red, why app.py, lint, checks, nodes, graph, chains, pulse"
    commands += ", themes, sessions, review, changelog --since HEAD~, infer, sync, history, doctor"
    for command in commands.split(", "):
        done = CliRunner().invoke(decide, command.split(), color=True, catch_exceptions=False)
        assert done.exit_code in (0, 1), done.output
        assert not re.search("\x1b]|[\x07\x9b\u202e]", done.output), command
    assert "Red \ufffd" in repo.cli("get", "ui-001").output


def test_a_credential_is_private_and_git_leaves_it_out_even_in_a_home_that_it_tracks(repo):
    home = Home(repo.root / ".decide")
    credentials.store(home, "gemini", "hunter2")
    (file,) = (path for path in home.path.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes())
    assert os.name == "nt" or stat.S_IMODE(file.stat().st_mode) == 0o600
    assert repo.git("status", "--porcelain") == ""


def test_telemetry_is_switched_off_before_any_library_loads():
    names = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY")
    script = f"import os, sidecar; print(*map(os.environ.get, {names}))"
    asked_for = os.environ | dict.fromkeys(names, "0")
    assert subprocess.check_output([sys.executable, "-c", script], env=asked_for, text=True) == "1 1\n"


def test_the_home_is_private_and_holds_no_credentials_of_a_remote(home, tmp_path):
    repo = Repo.create(tmp_path / "shop")
    repo.git("remote", "add", "origin", "https://me:hunter2@example.com/acme/shop.git")
    repo.add("Use tabs", files=[str(repo.root / "a.py")], repoOrigin="https://me:hunter2@example.com/acme/shop.git")
    assert os.name == "nt" or stat.S_IMODE(home.stat().st_mode) == 0o700
    assert not any(b"hunter2" in file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert str(tmp_path) not in repo.cli("export", "json").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on a process's data")
def test_each_limit_just_under_and_far_over_with_memory_capped(repo, tmp_path):
    import resource

    def capped(*arguments, code=0):
        def cap():
            resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30,) * 2)

        done = subprocess.run(["decide", *map(str, arguments)], preexec_fn=cap, capture_output=True, text=True)
        assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stderr[-500:]
        return done.stdout + done.stderr

    def sized(file, size, start=b""):
        with file.open("wb") as opened:
            opened.write(start)
            opened.truncate(size)
        return file

    largest = {"decision": "t" * limits.TITLE_CHARACTERS, "rationale": "word " * 200_000}
    entry = json.dumps([largest]).encode()
    (tmp_path / "under.json").write_bytes(entry + b" " * (limits.IMPORT_BYTES - len(entry)))
    assert "1 decision" in capped("import", tmp_path / "under.json")
    assert "200 MB" in capped("import", sized(tmp_path / "over.json", 100 * limits.IMPORT_BYTES), code=1)
    (tmp_path / "record.json").write_text(json.dumps([largest | {"rationale": "word " * 10_000_000}]))
    assert "1 MB" in capped("import", tmp_path / "record.json", code=1)
    assert "10,000 characters" in capped("add", "-d", "t" * 100_000, code=1)

    capped("doc", "attach", "general-001", sized(tmp_path / "under.bin", limits.ATTACHMENT_BYTES))
    assert "25 MB" in capped("doc", "attach", "general-001", sized(tmp_path / "over.bin", 2**35), code=1)

    repo.add("No pickle", checks=[{"kind": "import", "match": "pickle"}])
    repo.write("under.py", "import pickle\n" + "value = 1\n" * ((limits.CHECKED_FILE_BYTES - 14) // 10))
    sized(repo.root / "over.py", 2**35, b"import pickle\n" * 10_000)
    said = capped("lint", code=1)
    assert "under.py:1:1" in said
    assert "over.py" in said
    assert "over.py:1" not in said
    capped("why", "over.py")


def test_a_repositorys_editor_settings_cannot_pick_the_executable(request):
    manifest = json.loads((request.config.rootpath / "editor-extension/package.json").read_text(encoding="utf-8"))
    assert manifest["capabilities"]["untrustedWorkspaces"]["supported"] is False
    settings = manifest["contributes"]["configuration"]["properties"]
    assert [setting.get("scope") for name, setting in settings.items() if "path" in name.lower()] == ["machine"]


async def test_no_way_of_writing_stores_a_path_of_this_machine(repo, tmp_path):
    file = str(repo.write("src/app.py", ""))
    check = {"kind": "regex", "match": "eval", "files": [file], "except": [file]}
    other = Repo.create(tmp_path / "other")
    other.add("Imported", files=["PLACE"], checks=[check | {"files": ["PLACE"], "except": ["PLACE"]}])
    (tmp_path / "old.json").write_text(other.cli("export", "json").stdout.replace('"PLACE"', json.dumps(file)))
    repo.cli("import", tmp_path / "old.json")
    assert repo.project().snapshot().get("general-001").checks[0].files == ("src/app.py",)
    repo.cli("add", "action", "Typed", "-f", file)
    repo.cli("doc", "attach", "action-001", file)
    async with repo.agent(process=False) as agent:
        here = {"project": str(repo.root)}
        await agent.call("add_decision", decision="Added", files=[file], checks=[check], force=True, **here)
        await agent.call("add_node", node_type="goal", title="Drawn", files=[file], **here)
        await agent.call("create_intent", title="Planned", files=[file], **here)
    repo.cli("sync", "--all")
    shared = [path.read_text(encoding="utf-8") for path in (repo.root / ".decisions").iterdir()]
    stored = repo.cli("export", "json").stdout + repo.cli("history", "--json").stdout + "".join(shared)
    assert "src/app.py" in stored
    assert tmp_path.name not in stored
