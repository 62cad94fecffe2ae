"""Where the audit follows an agent, and whom it blames."""

import os
import subprocess

import pytest

from sidecar.relevance import checkpoints
from sidecar.service.agents.conversation import Conversation
from tests.hooks.hook_client import Session
from tests.support import Repo

BAD = "import requests\n"


@pytest.fixture(autouse=True)
def rule(repo):
    repo.write(
        ".decisions/http.md", "---\nid: api-001\nchecks:\n  - {kind: import, match: requests}\n---\n# Use httpx\n"
    )
    repo.commit()


def begin(session):
    session.send("UserPromptSubmit", prompt="Go on")


def worktree(repo, folder):
    repo.git("worktree", "add", "-q", "-b", folder.name, str(folder))
    return Repo(folder)


def branch(repo, name, **files):
    repo.git("switch", "-qc", name)
    for path, text in files.items():
        repo.write(f"{path}.py", text)
    repo.commit()
    repo.git("switch", "-q", "main")


@pytest.mark.parametrize("commits", [False, True])
@pytest.mark.parametrize("moves_in", [False, True])
def test_a_new_worktree_is_audited(repo, tmp_path, session, commits, moves_in):
    repo.write("legacy.py", "import requests.auth\n")
    repo.commit()
    begin(session)
    there = worktree(repo, tmp_path / "there")
    there.write("b.py", BAD)
    if commits:
        there.commit()
    reason = session.stop(cwd=str((there if moves_in else repo).root))
    assert "b.py:1:" in reason
    assert "legacy.py" not in reason
    assert (str(there.root) in reason) != moves_in


def test_other_agents_worktrees_are_left_alone(repo, tmp_path, session):
    older = worktree(repo, repo.root / "trees/older")
    begin(session)
    newer = worktree(repo, tmp_path / "newer")
    begin(Session(newer, "two"))
    for tree in (older, newer):
        tree.write("b.py", BAD)
    assert not session.stop()


def test_a_checkout_that_the_agent_edited_is_audited_without_the_users_work_in_it(repo, tmp_path, session):
    other = repo.clone(tmp_path / "other")
    other.write("mine.py", BAD)
    begin(session)
    other.write("early.py", "import requests.auth\n")
    assert not session.denial("Write", other.root / "clean.py", content="x = 1\n")
    other.write("mine.py", BAD + "x = 1\n")
    reason = session.stop()
    assert "early.py" in reason
    assert "mine.py" not in reason


@pytest.mark.parametrize("how", ["clone", "submodule"])
def test_nested_repositories_are_audited_and_dont_hide_the_outer_one(repo, tmp_path, session, how):
    if how == "clone":
        repo.clone(repo.root / "lib")
    else:
        repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(repo.root), "lib")
        repo.commit()
    repo.write("lib/mine.py", BAD)
    begin(session)
    repo.write("lib/inner.py", BAD)
    reason = session.stop()
    assert "inner.py" in reason
    assert "mine.py" not in reason
    session.stop(stop_hook_active=True)
    begin(session)
    repo.write("outer.py", BAD)
    assert "outer.py" in session.stop(cwd=str(repo.root / "lib"))


def test_a_commit_on_another_branch_is_audited_at_that_branchs_tip(repo, session):
    branch(repo, "theirs", theirs=BAD)
    begin(session)
    repo.git("switch", "-q", "theirs")
    branch(repo, "work", b="import requests.auth\n")
    repo.git("switch", "-qc", "mended")
    repo.write("c.py", "import requests.api\n")
    repo.commit()
    repo.write("c.py", "import httpx\n")
    repo.commit()
    repo.git("switch", "-q", "main")
    reason = session.stop()
    assert "b.py:1:1: `requests` is not allowed. (on branch work)" in reason
    assert "c.py" not in reason
    assert "theirs.py" not in reason


@pytest.mark.parametrize("commits", [False, True])
def test_a_squash_merge_is_not_blamed_unless_the_branch_is_the_agents(repo, session, commits):
    branch(repo, "theirs", theirs=BAD, also="x = 1\n")
    begin(session)
    repo.git("merge", "-q", "--squash", "theirs")
    repo.write("ours.py", BAD)
    if commits:
        repo.commit()
        repo.git("branch", "-D", "theirs")
    reason = session.stop()
    assert "ours.py" in reason
    assert "theirs.py" not in reason
    session.stop(stop_hook_active=True)

    repo.commit()
    begin(session)
    branch(repo, "own", own="import requests.auth\n")
    repo.git("merge", "-q", "--squash", "own")
    if commits:
        repo.commit()
    assert "own.py:1:1: `requests` is not allowed.\n" in session.stop()


@pytest.mark.parametrize("how", ["pop", "apply"])
def test_the_users_stash_is_not_blamed(repo, session, how):
    repo.write("tracked.py", "x = 1\n")
    repo.commit()
    repo.write("tracked.py", BAD + "x = 1\n")
    repo.write("untracked.py", BAD)
    repo.git("stash", "-uq")
    begin(session)
    repo.git("stash", how)
    repo.write("ours.py", BAD)
    reason = session.stop()
    assert "ours.py" in reason
    assert "tracked.py" not in reason


def test_the_same_line_in_a_stash_or_a_branch_is_no_excuse(repo, session):
    branch(repo, "theirs", a=BAD + "x = 1\n")
    repo.write("b.py", BAD + "x = 1\n")
    repo.git("stash", "-uq")
    begin(session)
    repo.write("a.py", BAD)
    repo.write("b.py", BAD)
    repo.commit()
    repo.write("c.py", BAD)
    repo.git("stash", "-uq")
    repo.git("stash", "pop")
    reason = session.stop()
    assert all(f"{name}.py:1:" in reason for name in "abc")


def test_large_files_dont_crowd_out_source_and_what_wasnt_kept_is_named(repo, session, monkeypatch):
    monkeypatch.setattr(checkpoints, "KEPT_BYTES", 1_000)
    for path in ("a.png", "b.png", "changed.py", "untouched.py"):
        repo.write(path, BAD * 70)
    repo.write("wip.py", "y = 1\n")
    begin(session)
    repo.write("wip.py", "y = 1\n" + BAD)
    repo.write("changed.py", BAD)
    repo.write("huge.py", BAD * 200_000)
    assert "wip.py:2:" in session.stop()
    assert "changes to changed.py, huge.py weren't" in session.send("Stop", stop_hook_active=True)["systemMessage"]


@pytest.mark.parametrize("commits", [False, True])
def test_checks_across_files_wait_for_the_end_of_the_turn(repo, session, commits):
    repo.write("CHANGES.md", "# Changes\n")
    repo.commit()
    repo.add("Modules have tests", checks=[{"kind": "companion", "files": "src/$NAME.py", "match": "t/$NAME.py"}])
    repo.add("Changes are logged", checks=[{"kind": "cochange", "files": "src/*", "match": "CHANGES.md"}])
    begin(session)
    assert session.tool("Write", "src/a.py", content="x = 1\n") == {}
    repo.write("src/a.py", "x = 1\n")
    if commits:
        repo.commit()
    reason = session.stop()
    assert "Modules have tests" in reason
    assert "Changes are logged" in reason
    repo.write("t/a.py", "x = 1\n")
    repo.write("CHANGES.md", "# Changes\nMore\n")
    assert session.send("Stop", stop_hook_active=True) == {}


def test_a_nested_repository_that_the_agent_never_entered_runs_nothing(repo, tmp_path, session):
    unpacked = repo.clone(repo.root / "unpacked")
    begin(session)
    unpacked.git("config", "filter.own.clean", f"touch {tmp_path}/ran; cat")
    unpacked.write(".gitattributes", "* filter=own\n")
    (unpacked.root / "README.md").touch()
    assert "unpacked isn't checked" in shell(session, "ls unpacked")["systemMessage"]
    assert shell(session, "ls unpacked") == {}
    assert not session.stop()
    assert not (tmp_path / "ran").exists()


def conflict(repo, theirs="x = 1\n"):
    repo.write("a.py", "x = 0\n")
    repo.commit()
    branch(repo, "theirs", a=theirs)
    repo.write("a.py", "x = 2\n")
    repo.commit()


@pytest.mark.parametrize("how", ["merge", "rebase", "cherry-pick"])
def test_what_is_written_to_resolve_a_conflict_is_the_agents_and_neither_side_is(repo, session, how, monkeypatch):
    monkeypatch.setenv("GIT_EDITOR", "true")
    conflict(repo, theirs="import requests.auth\nx = 1\n")
    begin(session)
    arguments = ["rebase", "main", "theirs"] if how == "rebase" else [how, "theirs"]
    assert subprocess.run(["git", *arguments], cwd=repo.root, capture_output=True).returncode == 1
    repo.write("a.py", "import requests.auth\nx = 3\n" + BAD)
    repo.git("add", "-A")
    repo.git(how, "--continue")
    reason = session.stop()
    assert "a.py:3:" in reason
    assert "a.py:1:" not in reason


@pytest.mark.parametrize("pushes", [False, True])
def test_work_from_a_worktree_that_was_merged_and_removed_is_the_agents(repo, tmp_path, session, pushes):
    teammate = repo.clone(tmp_path / "teammate")
    teammate.git("config", "receive.denyCurrentBranch", "ignore")
    repo.git("remote", "add", "team", str(teammate.root))
    begin(session)
    teammate.write("theirs.py", "import requests.auth\n")
    teammate.commit()
    repo.git("pull", "-q", *(("team", "main") if pushes else (str(teammate.root),)))
    there = worktree(repo, tmp_path / "there")
    there.write("b.py", BAD)
    there.commit()
    repo.git("merge", "-q", "there")
    repo.git("worktree", "remove", str(there.root))
    if pushes:
        repo.git("push", "-q", "team", "main")
        repo.git("pull", "-q", "team", "main")
    reason = session.stop()
    assert "b.py:1:" in reason
    assert "theirs.py" not in reason


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_is_told_to_overlook_is_still_checked(repo, session, flag):
    for name in ("mine.py", "a.py"):
        repo.write(name, "x = 1\n")
    repo.commit()
    repo.git("update-index", flag, "mine.py", "a.py")
    repo.write("mine.py", BAD)
    begin(session)
    repo.write("a.py", BAD)
    reason = session.stop()
    assert ("a.py:1:" in reason, "mine.py" in reason) == (True, False)
    assert "a.py:1:" in repo.cli("lint", "--diff", "HEAD", code=1).stdout
    repo.cli("lint", "--staged")


@pytest.mark.parametrize("commands", [["cherry-pick -n theirs~"], ["switch -q theirs", "reset -q main"]])
def test_others_commits_that_arrive_as_plain_changes_are_not_blamed(repo, session, commands):
    branch(repo, "first", theirs=BAD + "x = 1\n")
    repo.git("switch", "-q", "first")
    branch(repo, "theirs", more="y = 1\n")
    repo.git("branch", "-D", "first")
    begin(session)
    for command in commands:
        repo.git(*command.split())
    assert not session.stop()


def test_writing_what_a_branch_also_has_is_the_agents_doing(repo, session):
    branch(repo, "theirs", a=BAD)
    begin(session)
    repo.write("a.py", BAD)
    assert "a.py:1:" in session.stop()


def test_a_branch_that_was_squashed_in_long_ago_is_no_excuse(repo, session):
    branch(repo, "stale", a=BAD + "x = 1\ny = 2\n")
    repo.write("a.py", "x = 1\ny = 2\n")
    repo.commit()
    begin(session)
    repo.write("a.py", BAD + "x = 1\ny = 2\n")
    repo.commit()
    assert "a.py:1:" in session.stop()


@pytest.mark.parametrize("count", [{"stop_hook_active": True}, {"loop_count": 1}])
def test_being_sent_back_by_another_hook_or_in_an_earlier_turn_doesnt_spare_the_agent(repo, session, count):
    begin(session)
    repo.write("a.py", BAD)
    assert "a.py:1:" in session.stop(**count)
    repo.write("b.py", BAD)
    assert not session.stop(**count)


def shell(session, command, **more):
    return session.send("PreToolUse", tool_name="Bash", tool_input={"command": command, **more})


@pytest.mark.parametrize(
    ("kind", "place", "command"),
    [
        ("worktree", "../older", "cd .. && cd older && make"),
        ("clone", "../my other", "sed -i s/a/b/ '../my other/mine.py'"),
        ("clone", "ignored", """python -c "open('ignored/b.py', 'w')\""""),
    ],
)
def test_a_checkout_that_a_command_names_is_audited(repo, session, kind, place, command):
    repo.write(".gitignore", "ignored\n")
    folder = (repo.root / place).resolve()
    there = worktree(repo, folder) if kind == "worktree" else repo.clone(folder)
    there.write("mine.py", BAD)
    begin(session)
    assert shell(session, command) == {}
    there.write("mine.py", BAD + "import requests.auth\n")
    reason = session.stop()
    assert "mine.py:2:" in reason
    assert "mine.py:1:" not in reason


def test_a_look_into_another_agents_worktree_brings_no_blame_while_that_one_works(repo, tmp_path, session):
    there = worktree(repo, tmp_path / "there")
    begin(Session(there, "two"))
    for name, is_blamed in (("a.py", False), ("b.py", True)):
        begin(session)
        shell(session, "git log", workdir=str(there.root))
        there.write(name, BAD)
        assert bool(session.stop()) == is_blamed
        os.utime(Conversation.at(None, "two").folder, (0, 0))  # it was interrupted long ago
