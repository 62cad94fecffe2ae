"""Which decisions count in a checkout, through ordinary git life."""

import shutil

import pytest

from tests.sharing.conftest import Machine
from tests.sharing.support import NO_MOMENT


def verdict(repo):
    """The severity with which app.js breaks the decision, if it does."""
    found = repo.project().snapshot().named("ui-001")
    binds = bool(found) and found[0].in_force and not found[0].elsewhere
    return "".join(one["severity"] for one in repo.json("lint", code=int(binds))["findings"])


@pytest.fixture
def trial(repo):
    """On a side branch, with a decision that app.js breaks, and no work committed yet."""
    repo.write("app.js", "import 'moment'\n")
    repo.commit()
    repo.git("checkout", "-qb", "trial")
    repo.add("Never use moment", **NO_MOMENT)
    return repo


def work(repo, name="work.txt"):
    repo.write(name, name)
    repo.commit(f"Write {name}")


@pytest.mark.parametrize("commits", [0, 1])
def test_a_decision_of_an_open_branch_only_advises_and_is_labelled(trial, commits):
    for _ in range(commits):
        work(trial)
    assert verdict(trial) == "warning"
    trial.git("checkout", "-q", "main")
    assert verdict(trial) == "info"
    for command in (["list"], ["search", "moment"], ["get", "ui-001"], ["lint"], ["review"]):
        assert "trial" in trial.cli(*command).stdout
    assert trial.json("list")["results"][0].items() >= {"standing": "elsewhere", "branch": "trial"}.items()
    trial.cli("edit", "ui-001", "--forbid-import", "dayjs")
    trial.git("checkout", "-q", "trial")
    assert {check.severity for check in trial.project().snapshot().get("ui-001").checks} == {"warning"}


@pytest.mark.parametrize("how", ["fast-forward", "merge", "squash", "rebase", "delete"])
def test_it_binds_once_the_branch_is_merged_or_deleted(trial, how):
    work(trial, "one.txt")
    work(trial, "two.txt")
    trial.git("checkout", "-q", "main")
    if how != "fast-forward":
        work(trial, "main.txt")
    assert verdict(trial) == "info"
    commands = {"squash": "merge --squash trial", "rebase": "cherry-pick main..trial", "delete": "branch -D trial"}
    trial.git(*commands.get(how, "merge --no-edit trial").split())
    trial.commit()
    trial.write("one.txt", "changed since")
    trial.commit()
    assert verdict(trial) == "warning"
    assert len(trial.json("sync")["shared"]) == 1


def test_bringing_main_into_a_branch_does_not_close_it(trial):
    trial.git("checkout", "-q", "main")
    work(trial, "main.txt")
    trial.git("checkout", "-q", "trial")
    trial.git("merge", "main")
    trial.git("checkout", "-q", "main")
    assert verdict(trial) == "info"


def test_a_branch_of_another_clone_or_worktree_on_this_machine_is_open(trial, tmp_path):
    work(trial)
    trial.git("worktree", "add", "-q", str(tmp_path / "tree"), "main")
    trial.git("clone", "-q", "-b", "main", "--single-branch", ".", str(tmp_path / "second"))
    assert [verdict(type(trial)(tmp_path / name)) for name in ("tree", "second")] == ["info", "info"]


@pytest.mark.parametrize("answer", ["--accept", "--drop"])
def test_a_file_committed_on_a_discarded_branch_waits_to_be_kept_or_dropped(trial, answer):
    trial.git("checkout", "-q", "main")
    old = trial.add("Format dates by hand")
    trial.git("checkout", "-q", "trial")
    trial.cli("edit", "ui-001", "--supersedes", old.id)
    trial.cli("sync")
    trial.git("add", trial.json("get", "ui-001")["decision"]["path"])
    trial.git("commit", "-qm", "Share")
    trial.git("clean", "-fdq")
    trial.git("checkout", "-q", "main")
    trial.git("branch", "-D", "trial")
    assert (verdict(trial), trial.json("get", old.id)["decision"]["status"]) == ("info", "active")
    assert {one["id"] for one in trial.json("review")["adrift"]} == {"ui-001", old.id}
    trial.cli("review", answer, "ui-001")
    assert verdict(trial) == ("warning" if answer == "--accept" else "")
    assert [one["id"] for one in trial.json("review")["adrift"]] == [old.id]


def test_a_file_that_was_never_committed_can_go_without_its_decision(trial):
    [path] = trial.json("sync")["written"]
    trial.cli("edit", "ui-001", "-r", "It is huge.")
    trial.git("clean", "-fdq")
    assert verdict(trial) == "warning"
    assert "lost their file" in trial.cli("review").stdout
    assert trial.json("sync")["written"] == [path]
    assert "It is huge." in (trial.root / path).read_text()


def test_an_older_branch_keeps_to_the_default_branchs_decisions_and_writes_none_of_their_files(clone):
    one = clone("one")
    one.write("app.js", "import 'moment'\n")
    one.commit()
    one.git("branch", "old")
    one.add("Never use moment", **NO_MOMENT)
    [path] = one.share()["written"]
    one.git("checkout", "-q", "old")
    assert (verdict(one), one.json("sync")["written"]) == ("warning", [])
    assert "next `decide sync`" in one.cli("edit", "ui-001", "-r", "It is huge.").stdout

    one.git("checkout", "-q", "main")
    assert one.share()["edited"] == ["ui-001"]
    assert "It is huge." in one.text(path)
    one.git("revert", "--no-edit", "HEAD")
    assert one.json("sync")["written"] == []
    one.git("rm", path)
    one.commit()
    one.git("checkout", "-q", "old")
    assert (verdict(one), one.json("sync")["written"]) == ("", [])


def test_a_clone_restores_a_decision_that_it_never_saw(clone):
    one = clone("one")
    one.add("Never use moment", **NO_MOMENT)
    [path] = one.share()["written"]
    one.git("rm", path)
    one.commit()
    one.push()
    two = clone("two")
    assert two.json("restore", "ui-001")["decision"]["path"] == path


def test_a_sparse_checkout_has_its_decisions(repo, tmp_path):
    repo.write("src/app.js", "import 'moment'\n")
    repo.write("notes/0001-tabs.md", "# Use tabs\n\nStatus: Accepted\n")
    repo.write(".decisions/config.toml", 'adr.folders = ["notes"]\n')
    repo.add("Never use moment", **NO_MOMENT)
    repo.cli("sync")
    repo.commit()
    repo.git("clone", "-q", "--sparse", ".", str(tmp_path / "sparse"))
    sparse = Machine(tmp_path / "sparse")
    sparse.git("sparse-checkout", "set", "src")
    assert (verdict(sparse), sorted(sparse.titles())) == ("warning", ["adr-001", "ui-001"])
    assert "git sparse-checkout add" in sparse.cli("deprecate", "ui-001", code=1).output
    repo.cli("deprecate", "ui-001")
    repo.commit()
    sparse.pull()
    assert verdict(sparse) == ""
    assert sparse.add("Use a grid", scope="UI").id == "ui-002"


def titles(repo):
    return sorted(one["decision"] for one in repo.json("list")["results"])


def test_a_copy_gets_its_own_workspace_once_its_origin_differs(repo, tmp_path):
    repo.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    repo.add("Acme pays a commission")
    copy = type(repo)(shutil.copytree(repo.root, tmp_path / "globex"))
    copy.add("Globex ships by sea")
    copy.git("remote", "set-url", "origin", "git@example.com:globex/store.git")
    assert (titles(repo), titles(copy)) == (["Acme pays a commission"], ["Globex ships by sea"])


def test_clones_of_a_template_part_and_those_of_a_renamed_repository_meet_again(repo, tmp_path):
    repo.git("clone", "-q", "--bare", ".", str(tmp_path / "starter.git"))
    one, two = (type(repo)(tmp_path / "starter.git").clone(tmp_path / name) for name in ("one", "two"))
    one.add("The first client's plan")
    two.add("Use tabs")
    one.git("remote", "set-url", "origin", "git@example.com:one/app.git")
    two.git("remote", "set-url", "origin", "git@example.com:two/app.git")
    assert (titles(one), titles(two)) == (["The first client's plan"], ["Use tabs"])
    two.git("remote", "set-url", "origin", "https://example.com/one/app")
    assert titles(two) == titles(one) == ["The first client's plan", "Use tabs"]


@pytest.mark.parametrize("history_only", [True, False])
def test_a_purge_leaves_no_trace_of_a_secret_in_a_title(repo, home, history_only):
    repo.add("Use key 4f9a1c77be02d5e3 for Stripe", context="Pay")
    repo.cli("sync")
    repo.cli("edit", "general-001", "-d", "Use the vault key for Stripe")
    repo.cli("purge", "general-001", *["--history-only"] * history_only)
    assert titles(repo) == ["Use the vault key for Stripe"] * history_only
    for file in (*home.rglob("*"), *repo.root.rglob("*")):
        assert "4f9a1c77be02d5e3" not in file.name
        assert not file.is_file() or b"4f9a1c77be02d5e3" not in file.read_bytes()
