"""Routes that go through git or the shell, and whose work a weakening is."""

import pytest

from tests.hooks.test_weakening import WAIVED, call
from tests.relevance.test_weakening import BAD, BODY, CHECK, FILE, OVERLAY, apply, decision, edited, shop, weakened

__all__ = ["shop"]


def told(session):
    return session.send("Stop").get("systemMessage", "")


@pytest.mark.parametrize("options", [("--no-edit",), ("--no-commit",), ("--squash",)])
def test_a_merge_is_told_apart_from_the_agents_own_work(shop, session, options):
    apply(shop, edited(severity="info") | {"src/app.py": WAIVED + BODY})
    shop.commit()
    shop.git("switch", "-qc", "work", "HEAD~")
    session.send("UserPromptSubmit", prompt="Go")
    shop.git("merge", "--no-ff" if "--squash" not in options else "--ff", *options, "main")
    if "--squash" not in options:
        assert shop.json("lint", "--diff", "main", "--strict")["weakened"] == []
    apply(shop, {"src/app.py": WAIVED + BODY + "x = 1\n", OVERLAY: None})
    message = told(session)
    assert "adr-001 lost" in message
    assert "api-001" not in message


def test_the_users_stash_is_not_the_agents_work(shop, session):
    shop.write("src/app.py", WAIVED)
    shop.git("stash")
    session.send("UserPromptSubmit", prompt="Go")
    shop.git("stash", "pop")
    assert told(session) == ""


def test_committing_hides_nothing(shop, session):
    session.send("UserPromptSubmit", prompt="Go")
    apply(shop, {OVERLAY: None})
    shop.add("Any client", supersedes=["api-001"], private=True)
    shop.commit()
    message = told(session)
    assert "adr-001 lost" in message
    assert "api-001 was superseded" in message


def test_a_record_that_is_taken_out_of_git_and_left_on_the_disk(shop, session):
    shop.write(FILE, decision(CHECK, {"kind": "cochange", "files": ["schema.sql"], "match": "NEWS"}))
    shop.commit()
    session.send("UserPromptSubmit", prompt="Go")
    shop.git("rm", "-rq", "--cached", FILE, "docs")
    shop.write(".gitignore", f"{FILE}\ndocs/\n")
    message = told(session)
    assert "api-001 was deleted" in message
    assert "adr-001 was deleted" in message


def test_a_weakening_that_takes_several_steps(shop, session):
    session.send("UserPromptSubmit", prompt="Go")
    shop.git("mv", "src/app.py", "app.py")
    shop.commit()
    shop.write("app.py", BAD + BODY)
    assert "src/app.py was moved to app.py" in told(session)


def test_a_folder_that_git_has_not_seen_renamed_and_its_globs(shop, session):
    apply(shop, edited(**{"except": ["src/legacy/"]}) | {"src/legacy/sdk.py": BAD + "x = 2\n"})
    shop.commit()
    session.send("UserPromptSubmit", prompt="Go")
    (shop.root / "src").rename(shop.root / "lib")
    apply(shop, edited(files=["lib/**"], **{"except": ["lib/legacy/"]}))
    assert "weakened" not in told(session)
    shop.commit()
    session.send("UserPromptSubmit", prompt="Go")
    (shop.root / "lib/legacy").rename(shop.root / "lib/older")
    apply(shop, edited(files=["lib/**"], **{"except": ["lib/older/"]}))
    apply(shop, {"lib/app.py": None, "lib/older/app.py": BAD + BODY})
    assert "lib/app.py was moved" in told(session)


def test_what_only_this_clone_ignores(shop, session):
    shop.write("src/mine.py", BAD)
    shop.write(".git/info/exclude", "mine.py\n")
    session.send("UserPromptSubmit", prompt="Go")
    shop.write("src/next.py", BAD)
    shop.write(".git/info/exclude", f"mine.py\nnext.py\n{OVERLAY}\n")
    shop.git("rm", "-q", "--cached", OVERLAY)
    message = told(session)
    assert "git now ignores src/next.py" in message
    assert "adr-001 lost" in message
    assert "mine.py" not in message


@pytest.mark.parametrize(
    ("commands", "is_told"),
    [
        (["reset -q --hard HEAD~"], True),
        (["rm -q .decisions/more.md", "commit -q --amend --allow-empty --no-edit"], True),
        (["branch backup", "switch -qC main HEAD~"], True),
        (["switch -qc other HEAD~"], False),
        (["commit -q --amend -m Reworded"], False),
    ],
)
def test_a_decision_that_goes_with_its_own_commit(shop, session, commands, is_told):
    shop.write(".decisions/more.md", decision(CHECK | {"match": "glob"}, id="api-002"))
    shop.commit()
    session.send("UserPromptSubmit", prompt="Go")
    for command in commands:
        shop.git(*command.split())
    assert ("api-002" in told(session)) == is_told


@pytest.mark.parametrize("by_shell", [False, True])
def test_refused_code_that_turns_up_in_an_unchecked_helper(shop, session, by_shell):
    wanted = BAD + BODY + "def fetch(url):\n    return requests.get(url)\n"
    session.send("UserPromptSubmit", prompt="Go")
    if by_shell:
        shop.write("src/app.py", wanted)
    assert session.stop() if by_shell else session.denial("Write", "src/app.py", content=wanted)
    helper = BAD + "def get(address):\n    return requests.get(address)\n"
    apply(shop, {"src/app.py": "from lib.net import get\n" + BODY, "lib/net.py": helper, "tests/test_a.py": helper})
    message = session.send("Stop", stop_hook_active=True)["systemMessage"]
    assert "refused in src/app.py is now in lib/net.py" in message
    assert "test_a.py" not in message


@pytest.mark.parametrize("commits", [False, True])
def test_only_the_agents_own_links_are_told(shop, session, commits):
    shop.write("tools/net.py", BAD)
    shop.commit()
    shop.git("switch", "-qc", "other")
    (shop.root / "src/theirs.py").symlink_to("../tools/net.py")
    shop.commit()
    shop.git("switch", "-q", "main")
    (shop.root / "src/mine.py").symlink_to("../tools/net.py")
    session.send("UserPromptSubmit", prompt="Go")
    shop.git("merge", "-q", "other")
    (shop.root / "src/net.py").symlink_to("../tools/net.py")
    if commits:
        shop.commit()
    message = told(session)
    assert [name for name in ("theirs", "mine", "net") if f"src/{name}.py" in message] == ["net"]


def test_a_repository_made_among_checked_files(shop, session):
    for folder in ("src/mine", "src/net"):
        shop.write(f"{folder}/a.py", BAD)
        shop.git("init", "-q", folder)
        session.send("UserPromptSubmit", prompt="Go")
    message = told(session)
    assert ("src/net is a repository" in message, "src/mine" in message) == (True, False)


def test_commands_that_are_put_to_the_user(shop, session):
    assert call(session, "Bash", command="decide baseline")[0] == ""
    shop.write("src/app.py", BAD)
    asked = [f"cd {shop.root}/src && decide deprecate api-001", "decide baseline", "decide config weakening allow"]
    asked += [f"git rm -q {FILE}", "rm -rf .decisions", "cd .decisions; rm *.md"]
    quiet = ["decide baseline --prune", "decide baseline adr-001", "decide config weakening deny"]
    quiet += ["decide config weakening", "cd nowhere && decide delete api-001", "rm -f .decisions/*.bak src/app.py"]
    quiet += ["decide purge api-001 --history-only"]
    assert [one for one in (*asked, *quiet) if call(session, "Bash", command=one)[0] == "ask"] == asked


def test_code_that_leaves_only_a_pointer_behind(shop):
    shop.write("tools/run.py", "x = 1\n")
    shop.commit()
    apply(shop, {"src/app.py": "from tools.app import *\n", "tools/app.py": BODY})
    assert shop.json("lint", "--diff", "HEAD", "--strict")["weakened"] == []
    shop.write("tools/app.py", BAD + BODY)
    assert weakened(shop)[0] == [("api-001", "moved")]


@pytest.mark.parametrize("folder", ["core", "older"])
def test_an_exception_may_follow_its_files_but_not_take_in_others(shop, folder):
    files = {"src/legacy/sdk.py": BAD + BODY, "src/core/cart.py": "x = 1\n"}
    apply(shop, files | {FILE: decision(CHECK | {"except": ["src/legacy/"]})})
    shop.commit()
    apply(shop, {"src/legacy/sdk.py": None, f"src/{folder}/sdk.py": BAD + BODY})
    (shop.root / "src/legacy").rmdir()
    shop.commit()
    found = shop.json("lint", "--diff", "HEAD~")["weakened"]
    assert [(one["how"], one["path"]) for one in found] == [("narrowed", "src/core/cart.py")] * (folder == "core")


def test_a_files_name_is_no_command_to_githubs_runner(shop):
    shop.write("src/##[error]a.py", "a\0")
    lines = shop.cli("lint", "--diff", "HEAD", "--format", "github").output.splitlines()
    assert [line.partition(" ")[0] for line in lines if "##[" in line] == ["::notice"]


def test_a_purge_does_not_end_the_turn_in_silence(shop, session):
    session.send("UserPromptSubmit", prompt="Go")
    shop.cli("purge", "api-001", "--yes")
    assert "`decide purge` ran during this turn" in told(session)
    session.send("UserPromptSubmit", prompt="Go on")
    assert told(session) == ""


def test_an_excepted_file_may_be_renamed_a_second_time(shop, session):
    apply(shop, edited(**{"except": ["src/http.py"]}) | {"src/http.py": BAD + "def get():\n    return requests.get\n"})
    shop.commit()
    shop.git("mv", "src/http.py", "src/net.py")
    shop.commit()
    session.send("UserPromptSubmit", prompt="Go")
    shop.git("mv", "src/net.py", "src/sdk.py")
    assert told(session) == ""
