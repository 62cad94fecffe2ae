import os
import subprocess

import pytest

from sidecar.disk.files import signature
from tests.hooks.hook_client import Session

BAD = "import requests\n"


def begin(session):
    session.send("SessionStart", source="startup")
    session.send("UserPromptSubmit", prompt="Go on")


def test_the_brief_names_what_is_enforced_and_an_empty_project_gets_none(repo, session):
    assert session.send("SessionStart") == {}
    repo.add("Use httpx", checks=[{"kind": "import", "match": "requests"}])
    repo.add("Latency over throughput", kind="tradeoff")
    repo.add("Tabs in makefiles")
    brief = session.context("SessionStart")
    assert "3 recorded decisions" in brief
    assert brief.index("Use httpx") < brief.index("Latency")
    assert "Tabs" not in brief
    assert session.send("sessionStart") == {"additional_context": brief}


def test_a_prompt_gets_what_bears_on_it_once(repo, session):
    repo.add("Store sessions in Postgres", alternatives=[{"option": "Redis", "reason": "one more server to run"}])
    repo.add("Retry webhook deliveries with exponential backoff")
    repo.add("Tests run against a real database")
    for prompt in ("", "yes", "run the tests", "Fix the typo in the README", "Remove the last mention of Redis"):
        assert session.send("UserPromptSubmit", prompt=prompt) == {}

    assert "backoff" in session.context("UserPromptSubmit", prompt="Make failed webhook deliveries retry")
    prompt = "Logins feel slow on Mondays. Could you look into it, and perhaps switch to redis?"
    assert '"Redis" was rejected, because: one more server' in session.context("UserPromptSubmit", prompt=prompt)
    assert session.send("UserPromptSubmit", prompt=prompt) == {}
    assert session.send("UserPromptSubmit", prompt="Where are sessions stored?") == {}
    session.send("SessionStart", source="compact")
    assert session.context("UserPromptSubmit", prompt=prompt)


def test_a_prompt_about_a_superseded_decision_gets_its_successor(repo, session):
    old = repo.add("Queue emails in RabbitMQ")
    repo.add("Everything goes through the outbox", supersedes=[old.id])
    told = session.context("UserPromptSubmit", prompt="Put the welcome email on the RabbitMQ queue")
    assert "- general-002: Everything goes through the outbox\n  It replaces general-001" in told


def test_shell_edits_are_caught_once_and_the_users_own_work_is_not(repo, session, httpx):
    repo.write("legacy.py", BAD)
    repo.commit()
    repo.write("mine.py", BAD)
    begin(session)
    assert not session.stop()

    begin(session)
    repo.write("mine.py", BAD + "x = 1\n")
    repo.git("mv", "legacy.py", "moved.py")
    repo.write("new file.py", "import os\nimport requests.auth\n")
    session.send("SessionStart", source="compact")
    reason = session.stop()
    assert "new file.py:2:" in reason
    assert "The workers are async" in reason
    assert "mine.py" not in reason
    assert "moved.py" not in reason
    assert "new file.py:2:" in session.send("Stop", stop_hook_active=True)["systemMessage"]
    assert not session.stop()


def test_edits_between_turns_are_the_users_unless_the_turn_was_interrupted(repo, session, httpx):
    begin(session)
    assert not session.stop()
    repo.write("between.py", BAD)
    session.send("UserPromptSubmit", prompt="Go on")
    repo.write("interrupted.py", BAD)
    session.send("UserPromptSubmit", prompt="Go on")
    reason = session.stop()
    assert "interrupted.py" in reason
    assert "between.py" not in reason


def test_commits_and_deletions_are_seen_and_what_was_put_right_is_not(repo, session, httpx):
    repo.write("1.sql", "create table a;\n")
    repo.commit()
    repo.add("Migrations are never edited", files=["*.sql"], checks=[{"kind": "frozen"}])
    begin(session)
    repo.git("switch", "-qc", "work")
    repo.write("kept.py", BAD)
    repo.write("mended.py", "import requests.auth\n")
    (repo.root / "1.sql").unlink()
    repo.commit()
    repo.write("mended.py", "import httpx\n")
    repo.write("kept.py", "import os\n" + BAD)
    reason = session.stop()
    assert "kept.py:2:" in reason
    assert "1.sql" in reason
    assert "mended.py" not in reason


@pytest.mark.parametrize("how", ["merge --no-edit", "merge --no-commit", "rebase", "switch", "reset --hard"])
def test_what_another_branch_brings_is_not_blamed(repo, session, httpx, how):
    lines = "".join(f"x{n} = {n}\n" for n in range(9))
    repo.write("both.py", lines)
    repo.commit()
    repo.git("switch", "-qc", "theirs")
    repo.write("both.py", BAD + lines)
    repo.write("theirs.py", BAD)
    repo.commit()
    repo.git("switch", "-q", "main")
    begin(session)
    repo.write("both.py", lines + "y = 1\n")
    repo.commit()
    repo.git(*how.split(), "theirs")
    repo.write("ours.py", "import requests.auth\n")
    reason = session.stop()
    assert "ours.py" in reason
    assert "both.py" not in reason
    assert "theirs.py" not in reason


def test_a_repository_with_no_commit_is_audited(tmp_path, repo):
    fresh = type(repo).create(tmp_path / "fresh", commit=False)
    fresh.add("Use httpx", checks=[{"kind": "import", "match": "requests"}])
    session = Session(fresh)
    begin(session)
    fresh.write("a.py", BAD)
    fresh.commit()
    assert "a.py:1:" in session.stop()


def test_a_stop_decision_comes_up_in_each_turn_that_changes_its_files(repo, session):
    repo.add("API changes go in the changelog", files=["api/**"], surface=["stop"])
    for path, due in (("docs/a.md", False), ("api/a.py", True), ("docs/b.md", False), ("api/b.py", True)):
        session.send("UserPromptSubmit", prompt="Go on")
        repo.write(path, "x = 1\n")
        assert ("changelog" in session.stop()) == due
        assert not session.stop(stop_hook_active=True)


def test_cursor_is_sent_one_follow_up(repo, session, httpx):
    assert session.send("beforeSubmitPrompt", prompt="use httpx for HTTP calls") == {"continue": True}
    repo.write("a.py", BAD)
    assert session.send("stop", status="aborted") == {}
    assert "a.py:1:" in session.send("stop", status="completed", loop_count=0)["followup_message"]
    repo.write("b.py", BAD)
    assert session.send("stop", status="completed", loop_count=1) == {}


def test_with_no_snapshot_nobody_is_blamed(repo, session, httpx):
    repo.write("a.py", BAD)
    assert session.send("Stop") == {}


def test_the_hooks_write_nothing_into_the_repository(repo, session, httpx):
    def state():
        return {path: signature(path) for path in repo.root.rglob("*")}

    os.utime(repo.root / "README.md", (1, 1))  # git would like to refresh its index
    before = state()
    begin(session)
    session.stop()
    assert state() == before


def test_idle_conversations_are_pruned(repo, home, session):
    begin(Session(repo, "old"))
    (old,) = (home / "cache/conversations").iterdir()
    os.utime(old, (1, 1))
    begin(session)
    assert not old.exists()


def test_a_prompt_loads_no_model(session, httpx):
    event = session.event("UserPromptSubmit", prompt="Make the HTTP calls with httpx")
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run(["decide-hook"], input=event, capture_output=True, env=environment, check=True)
    assert b"api-001" in done.stdout
    assert not any(name in done.stderr for name in (b"onnxruntime", b"huggingface_hub", b"lancedb", b"pydantic"))


@pytest.mark.parametrize("split", ["false", "true"])
def test_the_audit_follows_the_index_and_writes_nothing_into_the_git_folder(repo, session, httpx, split):
    def git_folder():
        return {file: file.read_bytes() for file in (repo.root / ".git").rglob("*") if file.is_file()}

    repo.git("config", "core.splitIndex", split)
    repo.write("a.py", "import requestz\n")
    repo.commit()
    session.send("SessionStart")
    repo.write("a.py", "import requests\n")  # of the same size, and most likely in the same second
    repo.write("b.py", "import requests.auth\n")
    repo.git("add", "b.py")
    before = git_folder()
    objection = session.stop()
    assert "a.py:1" in objection
    assert "b.py:1" in objection
    assert git_folder() == before


@pytest.mark.parametrize(
    "change", [["deprecate"], ["edit", "--checks", '[{"kind": "import", "match": "requests", "except": "a.py"}]']]
)
def test_the_user_is_told_when_a_turn_switches_a_decision_off_or_narrows_it(repo, session, httpx, change):
    session.send("UserPromptSubmit", prompt="Go on")
    repo.cli(*change, httpx.id)
    repo.write("a.py", "import requests\n")
    assert "It lets 1 violation pass: a.py:1" in session.send("Stop")["systemMessage"]
    session.send("UserPromptSubmit", prompt="Go on")
    assert session.send("Stop") == {}
