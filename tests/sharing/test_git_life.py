"""Standing while branches are renamed, reused and rebased, files are moved, and git forgets."""

import subprocess

import pytest

from tests.sharing.conftest import Machine
from tests.sharing.support import NO_MOMENT

LATER, EARLIER = "2099-01-01T00:00:00Z", "2001-01-01T00:00:00Z"


def work(repo, name):
    repo.write(name, name)
    repo.commit()


def place(repo, node):
    return repo.project().snapshot().standing.get(node.key, "binds")


def git_at(time, repo, command):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", time)
        repo.git(*command.split())


@pytest.fixture
def on_fix(repo):
    repo.git("checkout", "-qb", "fix")
    node = repo.add("Never use moment", **NO_MOMENT)
    work(repo, "one")
    return node


@pytest.fixture
def filed(repo):
    """A decision whose file is not committed yet."""
    work(repo, ".decisions/seed.yaml")
    repo.git("branch", "old")
    return repo.add("Never use moment", **NO_MOMENT)


def test_a_renamed_branch_keeps_its_decisions_and_a_later_namesake_takes_none(repo, on_fix):
    repo.git("branch", "-m", "repair")
    assert place(repo, on_fix) == "binds"
    repo.git("checkout", "-q", "main")
    assert place(repo, on_fix) == "elsewhere"
    repo.git("branch", "-D", "repair")
    git_at(LATER, repo, "branch fix")
    assert place(repo, on_fix) == "binds"


def test_a_decision_binds_while_its_branch_is_being_rebased(repo, on_fix):
    work(repo, "two")
    repo.git("-c", "sequence.editor=sed -i.bak 1s/pick/edit/", "rebase", "-i", "main")
    assert place(repo, on_fix) == "binds"


@pytest.mark.parametrize("goes_on", [False, True])
def test_merged_work_stays_merged_when_the_reflog_expires(repo, on_fix, goes_on):
    repo.git("branch", "-f", "main", "fix")
    if goes_on:
        work(repo, "two")
    repo.git("checkout", "-q", "main")
    repo.git("reflog", "expire", "--expire=now", "--all")
    assert place(repo, on_fix) == "binds"


def test_a_long_lived_branch_is_merged_up_to_its_last_own_commit_that_arrived(repo, on_fix):
    repo.git("checkout", "-qb", "teammate")
    work(repo, "two")
    repo.git("branch", "-f", "main")
    repo.git("checkout", "-q", "fix")
    repo.git("merge", "teammate")
    work(repo, "three")
    repo.git("checkout", "-q", "main")
    assert place(repo, on_fix) == "binds"


def test_an_old_merge_of_a_namesake_does_not_close_a_branch(repo, tmp_path):
    repo.git("checkout", "-qb", "fix")
    work(repo, "one")
    repo.git("checkout", "-q", "main")
    git_at(EARLIER, repo, "merge --no-ff --no-edit fix")
    repo.git("branch", "-d", "fix")
    second = repo.clone(tmp_path / "second")
    repo.git("checkout", "-qb", "fix")
    assert place(second, repo.add("Never use moment")) == "elsewhere"


def test_the_first_branch_is_the_default_whatever_its_name(repo):
    repo.git("branch", "-m", "stable")
    repo.git("branch", "feature")
    work(repo, "one")
    node = repo.add("Never use moment")
    repo.git("checkout", "-q", "feature")
    assert place(repo, node) == "binds"


def test_a_renamed_file_is_still_its_decisions_file(repo, filed):
    (repo.root / filed.path).rename(repo.root / ".decisions/first.md")
    repo.commit()
    repo.git("mv", ".decisions/first.md", ".decisions/second.md")
    repo.commit()
    repo.git("checkout", "-q", "old")
    assert place(repo, filed) == "awaiting file"
    repo.git("checkout", "-q", "main")
    repo.git("rm", ".decisions/second.md")
    repo.commit()
    assert place(repo, filed) == "retired"


@pytest.mark.parametrize("command", ["deprecate", "delete"])
def test_an_older_branch_follows_the_default_branchs_file_and_no_other(repo, filed, command):
    def in_force_on_old():
        repo.commit()
        repo.git("checkout", "-q", "old")
        return [node.id for node in repo.project().snapshot().nodes() if node.in_force]

    repo.commit()
    repo.git("checkout", "-qb", "experiment")
    repo.cli(command, filed.id)
    assert in_force_on_old() == [filed.id]
    repo.git("branch", "-f", "main", "experiment")
    assert in_force_on_old() == []


def test_a_file_in_another_worktree_or_on_another_branch_is_not_lost(repo, filed, tmp_path):
    repo.git("worktree", "add", "-q", str(tmp_path / "tree"), "old")
    assert place(type(repo)(tmp_path / "tree"), filed) == "awaiting file"
    repo.git("checkout", "-qb", "feature")
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.cli("sync", "--check")
    repo.git("branch", "-D", "feature")
    assert place(repo, filed) == "lost file"


def test_a_stashed_file_is_left_for_the_stash_to_bring_back(repo, filed):
    repo.git("stash", "-u")
    repo.write("other", "work")
    repo.git("stash", "-u")
    repo.cli("sync")
    assert place(repo, filed) == "awaiting file"
    repo.git("stash", "apply", "stash@{1}")
    assert place(repo, filed) == "binds"
    repo.git("clean", "-fdq")
    assert place(repo, filed) == "awaiting file"
    repo.git("stash", "drop", "stash@{1}")
    assert place(repo, filed) == "lost file"


@pytest.mark.parametrize("narrowing", ["--depth=1", "--single-branch"])
def test_a_checkout_of_one_branch_does_not_speak_for_the_default_branch(repo, tmp_path, narrowing):
    repo.git("branch", "feature")
    work(repo, "one")
    repo.git("clone", "-q", narrowing, "-b", "feature", repo.root.as_uri(), str(tmp_path / "job"))
    assert Machine(tmp_path / "job").project().git.committed().default_tip == ""


def test_a_deleted_decision_still_answers_to_its_long_id(repo):
    for name in ("tabs", "spaces"):
        repo.write(f".decisions/{name}.md", f"---\nid: ui-001\n---\n# Use {name}\n")
    ids = [one["id"] for one in repo.json("list")["results"]]
    assert ids[0] in repo.cli("delete", ids[0], "--yes").stdout
    repo.cli("delete", ids[1], "--yes")
    assert all(one in repo.cli("restore", "ui-001", code=1).output for one in ids)
    repo.cli("restore", ids[0])
    assert [one["decision"] for one in repo.json("list")["results"]] == ["Use spaces"]


def test_a_picked_commit_brings_only_its_own_decision_and_a_reset_takes_it_back(repo, filed):
    repo.commit()
    repo.git("checkout", "-qb", "fix")
    picked = repo.add("Use tabs")
    repo.commit()
    left = repo.add("Paginate with cursors")
    repo.commit()
    repo.git("checkout", "-q", "main")
    work(repo, "one")
    repo.git("cherry-pick", "fix~1")
    assert (place(repo, picked), place(repo, left)) == ("binds", "elsewhere")
    repo.git("reset", "-q", "--hard", "HEAD~1")
    assert (place(repo, picked), place(repo, left)) == ("elsewhere", "elsewhere")
    repo.git("checkout", "-q", "--detach")
    repo.git("merge", "--no-edit", "fix")
    assert (place(repo, picked), place(repo, left)) == ("binds", "binds")
    repo.cli("sync", "--check")


@pytest.mark.parametrize("command", ["deprecate", "delete"])
def test_a_reset_undoes_an_edit_for_good(repo, filed, command):
    repo.commit()
    repo.cli(command, filed.id)
    repo.git("reset", "-q", "--hard")
    assert repo.json("sync")["written"] == []
    assert repo.project().snapshot().get(filed.id).in_force


def test_a_decision_whose_commit_was_thrown_away_waits_for_review(repo, filed):
    repo.commit()
    repo.git("reset", "-q", "--hard", "HEAD~1")
    assert place(repo, filed) == "lost file"
    assert filed.id in repo.cli("review").stdout


@pytest.mark.parametrize(("ours", "theirs"), [("main", "drop"), ("drop", "main")])
def test_sync_names_a_file_that_was_both_deleted_and_edited(repo, filed, ours, theirs):
    repo.commit()
    repo.git("checkout", "-qb", "drop")
    repo.git("rm", "-q", filed.path)
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.cli("edit", filed.id, "-r", "It is large")
    repo.commit()
    repo.git("checkout", "-q", ours)
    subprocess.run(["git", "merge", theirs], cwd=repo.root, capture_output=True)
    for options in ((), ("--check",)):
        assert "One side deleted" in repo.cli("sync", *options, code=1).output
    repo.git("add", "-A")
    repo.cli("sync", "--check")
