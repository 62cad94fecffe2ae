import os
import subprocess
import sys
from pathlib import Path

import pytest

from sidecar.cli.options import comma_separated, constraints_in
from sidecar.cli.output import table
from sidecar.disk.home import Home
from tests.support import Repo, need


def test_add_get_edit_and_the_lifecycle(repo):
    added = repo.decide(
        "add", "-s", "UI", "-d", "Use Tailwind", "-r", "One set of tokens", "-c", "No CSS files, No @apply"
    )
    assert added.stdout == "Added ui-001  Use Tailwind\n  - No CSS files\n  - No @apply\n"
    repo.cli("edit", "ui-001", "-r", "Fewer choices")
    shown = repo.decide("get", "1").stdout
    assert all(text in shown for text in ("Fewer choices", "No CSS files", "No @apply"))
    repo.cli("deprecate", "ui-001")
    assert [d["status"] for d in repo.json("list")["results"]] == ["deprecated"]
    assert repo.json("activate", "ui-001")["decision"]["status"] == "active"
    actions = [entry["action"] for entry in repo.json("history", "--filter", "cli")["entries"]]
    assert actions == ["activated", "deprecated", "updated", "added"]
    assert repo.json("history", "--filter", "mcp")["entries"] == []


def test_a_search_result_cuts_a_long_list_of_constraints_and_get_shows_it_whole(repo):
    repo.add("Use Tailwind", scope="UI", constraints=[f"Rule {n}" for n in range(1, 11)])
    found = repo.cli("search", "Tailwind").stdout
    assert found.endswith("  - Rule 3\n  and 7 more: decide get ui-001\n")
    assert "Rule 10" in repo.cli("get", "ui-001").stdout


def test_commas_inside_code_and_numbers_do_not_split_a_constraint():
    text = "Never call `open(a, b)`, No more than 1,000 rows (e.g. a, b),  ,Last"
    assert comma_separated((text,)) == ["Never call `open(a, b)`", "No more than 1,000 rows (e.g. a, b)", "Last"]


@pytest.mark.parametrize(
    ("given", "rules"),
    [
        (("No inline styles, no CSS modules",), ["No inline styles", "no CSS modules"]),
        (("Hash it, then truncate, if you need a key",), ["Hash it, then truncate, if you need a key"]),
        (("Don't use eval, exec, or pickle",), ["Don't use eval, exec, or pickle"]),
        (("In tests, never sleep", "No mocks"), ["In tests, never sleep", "No mocks"]),
        (("",), []),
    ],
)
def test_a_sentence_with_commas_stays_one_constraint(given, rules):
    assert constraints_in(given) == rules


def test_edit_replaces_lists_unless_told_to_append_and_a_forbid_option_adds_a_check(repo):
    repo.add("Use httpx", scope="API", files=["a/**"], checks=[{"kind": "import", "match": "requests"}])
    more = ("--append", "-f", "b/**", "--rejected", "aiohttp", "--kind", "dependency", "--forbid-import", "urllib3")
    found = repo.json("edit", "api-001", *more)["decision"]
    assert (found["files"], found["alternatives"], found["kind"]) == (["a/**", "b/**"], ["aiohttp"], "dependency")
    assert [check["match"] for check in found["checks"] if not check.get("derived")] == ["requests", "urllib3"]
    found = repo.json("edit", "api-001", "-f", "c/**", "--rejected", "", "--checks", "")["decision"]
    assert (found["files"], found.get("alternatives"), found.get("checks")) == (["c/**"], None, None)
    assert "  - No retries\n  - No proxies\n" in repo.cli("edit", "api-001", "-c", "No retries, No proxies").stdout
    assert "constraints: (none) → No retries; No proxies\n" in repo.cli("history", "api-001").stdout


def test_restore_undoes_a_delete_an_edit_or_goes_to_a_revision(repo):
    repo.add("First wording", scope="API")
    repo.cli("edit", "api-001", "-d", "Second wording")
    repo.cli("edit", "api-001", "-d", "Third wording")
    assert repo.json("delete-scope", "api")["deleted"] == ["api-001"]
    assert repo.json("restore", "api-001")["decision"]["decision"] == "Third wording"
    assert repo.json("restore", "api-001")["decision"]["decision"] == "Second wording"
    first = repo.json("history", "api-001")["entries"][-1]["revision"]
    assert repo.json("restore", "api-001", "--revision", first)["decision"]["decision"] == "First wording"


def test_global_decisions_through_every_command(repo):
    repo.cli("add", "--global", "-s", "Security", "-d", "Never commit .env files")
    repo.add("Local rule")
    assert [d["id"] for d in repo.json("list", "--global")["results"]] == ["global:security-001"]
    assert repo.json("list")["total"] == 2
    assert "Did you mean global:security-001" in repo.cli("get", "security-001", code=1).output
    repo.cli("edit", "global:security-001", "-r", "They hold secrets")
    repo.cli("delete", "global:security-001")
    assert repo.json("projects")["global"] == 0
    assert repo.json("restore", "global:security-001")["decision"]["rationale"] == "They hold secrets"


def test_a_decision_cannot_supersede_its_own_successor(repo):
    from sidecar.model.errors import RefusedError
    from sidecar.service import decisions
    from sidecar.service.arguments import DecisionFields
    from tests.support import CALLER

    old = repo.add("Use REST")
    new = repo.add("Use gRPC", supersedes=[old.id])
    with pytest.raises(RefusedError, match="can't supersede"):
        decisions.update(repo.project(), CALLER, old.id, DecisionFields.parse({"supersedes": [new.id]}))


def holds(folder, secret):
    return [file.name for file in folder.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()]


def test_purge_erases_a_secret_from_every_file_and_keeps_the_handle_taken(repo, home, model):
    repo.add("Keep this one", kind="fork", context="Ship it", alternatives=["Drop it"])
    repo.add("Key is hunter2secret", kind="fork", context="Use hunter2secret", alternatives=["hunter2secret twice"])
    repo.json("search", "hunter2secret")
    assert holds(home, "hunter2secret")
    repo.decide("purge", "general-002", "--yes")
    assert holds(home, "hunter2") == []
    assert "hunter2" not in repo.cli("history").output + repo.cli("nodes").output
    assert "Drop it" in repo.cli("nodes").output
    assert repo.json("check")["missing"] == []
    assert repo.add("Next").id == "general-003"


@pytest.mark.parametrize("fresh_clone", [False, True])
def test_purge_reaches_the_shared_graph_so_that_a_sync_brings_nothing_back(repo, tmp_path, monkeypatch, fresh_clone):
    repo.add("Use the staging key", kind="fork", alternatives=["The key hunter2secret"])
    repo.cli("sync")
    assert holds(repo.root / ".decisions", "hunter2")
    if fresh_clone:
        monkeypatch.setenv("DECIDE_HOME", str(tmp_path / "other-home"))
    repo.cli("purge", "general-001")
    assert holds(repo.root, "hunter2") == []
    repo.cli("sync")
    assert holds(repo.root / ".decisions", "hunter2") + holds(Home().path, "hunter2") == []


def test_purging_history_only_keeps_the_corrected_record(repo, home):
    repo.add("Call the API with hunter2secret")
    repo.cli("edit", "general-001", "-d", "Call the API with the vault's key")
    repo.decide("purge", "general-001", "--history-only")
    assert holds(home, "hunter2") == []
    assert repo.json("get", "general-001")["decision"]["decision"] == "Call the API with the vault's key"


def test_terminal_codes_in_a_decision_are_never_printed(repo):
    repo.add("Red \x1b]0;title\x07 text \x9b2J", rationale="\x1b]52;c;AAAA\x07", constraints=["\u202eevil"])
    for command in (["list"], ["get", "general-001"], ["history"], ["search", "red text"]):
        assert not set(repo.decide(*command).stdout) & set("\x1b\x07\x9b\u202e")


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["add"], 2, "Say what was decided"),
        (["list", "--nope"], 2, "No such option"),
        (["edit", "ui-001"], 2, "Say what to change"),
        (["get", "ui-404"], 1, "No record has the id"),
        (["deprecate", "9" * 40], 1, "No record has the id"),
        (["delete-scope", "nowhere"], 1, "No decision has the scope"),
        (["add", "-d", "x", "-f", sys.executable], 1, "outside the repository"),
        (["list", "--project", "./missing"], 1, "There is no folder"),
    ],
)
def test_bad_arguments_get_a_message(repo, arguments, code, said):
    assert said in repo.cli(*arguments, code=code).output


def test_with_no_git_program_a_write_says_so(repo):
    done = repo.decide("add", "-d", "Use tabs", code=1, env={"PATH": str(Path(sys.executable).parent)})
    assert "git is not on PATH" in done.stderr


def test_a_home_that_cannot_be_written_refuses_writes_and_allows_reads(repo, tmp_path):
    (tmp_path / "file").touch()
    unwritable = {"DECIDE_HOME": str(tmp_path / "file" / "home")}
    assert "DECIDE_HOME" in repo.decide("add", "-d", "Use tabs", code=1, env=unwritable).stderr
    assert repo.decide("list", env=unwritable).stdout == ""


def test_a_read_only_home_still_answers(repo, home):
    repo.add("Use tabs")
    mount = f'mount --bind -o ro "{home}" "{home}" && exec "$@"'

    def run(*command):
        return subprocess.run(["unshare", "-rm", "sh", "-c", mount, "-", *command], capture_output=True, text=True)

    need(sys.platform == "linux" and run("true").returncode == 0, "a mount namespace")
    assert "Use tabs" in run("decide", "list").stdout
    refused = run("decide", "add", "-d", "Prefer short functions")
    assert (refused.returncode, "Traceback" in refused.stderr) == (1, False)
    assert "DECIDE_HOME" in refused.stderr


def test_a_path_is_stored_from_the_root_wherever_it_was_typed(repo):
    repo.write("src/api/app.py", "")
    added = Repo(repo.root / "src").json("add", "-d", "Thin handlers", "-f", "api/app.py::handle", "-f", "*.md")
    assert added["decision"]["files"] == ["src/api/app.py::handle", "*.md"]


def test_the_shell_completes_commands_and_ids(repo):
    repo.add("Use Tailwind", scope="UI")
    assert "_DECIDE_COMPLETE" in repo.cli("completion", "zsh").stdout
    for words, expected in (("decide dep", "deprecate"), ("decide get u", "ui-001")):
        asked = {"_DECIDE_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        assert repo.decide(env=asked).stdout == f"plain,{expected}\n"


def test_on_a_terminal_add_and_edit_ask(repo):
    pty = pytest.importorskip("pty")
    for arguments, typed in (
        (["add"], "API\nUse cursors\nOffsets skip rows\nNo OFFSET, No page numbers\n"),
        (["edit", "api-001"], "\n-\n\n"),
    ):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, typed.encode())
        subprocess.run(["decide", *arguments], stdin=terminal, stdout=terminal, stderr=terminal, check=True)
        os.close(keyboard)
        os.close(terminal)
    found = repo.json("get", "api-001")["decision"]
    assert (found["decision"], found["rationale"], found["constraints"]) == (
        "Use cursors",
        "",
        ["No OFFSET", "No page numbers"],
    )


def test_a_successor_takes_the_scope_of_what_it_supersedes_unless_it_names_one(repo):
    old = repo.add("Use REST", scope="API")
    assert repo.json("add", "-d", "Use gRPC", "--supersedes", old.id)["decision"]["id"] == "api-002"
    assert repo.json("add", "-s", "Bus", "-d", "Use events", "--supersedes", "api-002")["decision"]["id"] == "bus-001"


def test_a_worktree_that_has_lost_its_repository_refuses_a_write(repo, tmp_path):
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    repo.root.rename(repo.root.with_name("moved"))
    assert "git worktree repair" in Repo(tmp_path / "linked").cli("add", "-d", "Use tabs", code=1).output


def test_a_stray_file_is_not_a_workspace(repo, home):
    repo.add("Use tabs")
    (home / "workspaces/.DS_Store").touch()
    assert [one["name"] for one in repo.json("projects")["projects"]] == [repo.root.name]


def test_restore_undoes_what_an_edit_did_to_other_records(repo):
    repo.add("Poll the queue", status="pending")
    repo.add("Push events", alternatives=["Cron"])
    repo.cli("edit", "general-002", "--supersedes", "general-001", "--rejected", "Kafka")

    def state():
        nodes = repo.json("graph")["nodes"]
        rejected = [node["title"] for node in nodes if node["status"] == "rejected"]
        return repo.json("get", "general-001")["decision"]["status"], rejected

    repo.cli("restore", "general-002")
    assert state() == ("pending", ["Cron"])
    repo.cli("restore", "general-002")
    assert state() == ("superseded", ["Kafka"])


def test_history_across_workspaces_refuses_an_id_that_several_have(repo, tmp_path):
    repo.add("Use tabs")
    Repo.create(tmp_path / "till").add("Use spaces")
    assert "several workspaces" in repo.cli("history", "general-001", "--project", "*", code=1).output


def test_columns_line_up_under_wide_characters():
    assert table([["数据库", "a"], ["UI", "b"]]) == ["数据库  a", "UI      b"]


def test_help_is_a_command_and_a_misspelt_one_gets_a_suggestion(repo):
    assert "--forbid-import" in repo.cli("help", "add").stdout
    assert "delete-scope" in repo.cli("help").stdout
    assert "Did you mean 'list'?" in repo.cli("lisst", code=2).output


def test_history_includes_changes_to_global_decisions(repo):
    repo.add("Use tabs")
    repo.add("Never commit keys", globally=True)
    assert [entry["id"] for entry in repo.json("history")["entries"]] == ["global:general-001", "general-001"]
    assert [entry["id"] for entry in repo.json("history", "--global")["entries"]] == ["global:general-001"]


def test_an_interrupt_while_a_native_module_loads_is_no_traceback(repo, monkeypatch):
    def interrupted(*arguments):
        raise ImportError("initialization failed") from KeyboardInterrupt()

    monkeypatch.setattr("sidecar.embed.choice._files", interrupted)
    assert "Aborted" in repo.cli("add", "-d", "Use tabs", code=1).output


def test_get_shows_free_form_data_with_its_names(repo):
    repo.add("Keep both handlers", resolved_collision={"file": "app.py"}, alternatives=[{"option": "A", "why": "Slow"}])
    shown = repo.cli("get", "general-001").stdout
    assert "{'file': 'app.py'}" in shown
    assert "A: Slow" in shown
