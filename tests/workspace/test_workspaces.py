import json
import os
import shutil

import pytest

from sidecar.model.origins import normalise_origin
from sidecar.workspace import registry
from tests.support import Repo


def titles(repo):
    return [found["decision"] for found in repo.json("list")["results"]]


def test_subfolders_and_worktrees_share_the_lowercased_name(tmp_path):
    repo = Repo.create(tmp_path / "Web Shop")
    repo.add("Use tabs")
    repo.git("worktree", "add", "-q", "-b", "other", str(tmp_path / "elsewhere"))
    inner = Repo(repo.write("a/b/c.py", "").parent)
    for place in (inner, Repo(tmp_path / "elsewhere")):
        assert (place.project().name, titles(place)) == ("web shop", ["Use tabs"])
    assert Repo(tmp_path / "elsewhere").add("Use spaces").branch == "other"


@pytest.mark.parametrize("commit", [True, False])
def test_namesakes_never_share(tmp_path, commit):
    first, second = (Repo.create(tmp_path / owner / "app", commit) for owner in "ab")
    first.add("First's rule")
    assert titles(second) == []
    second.add("Second's rule")
    assert [(r.project().name, titles(r)) for r in (first, second)] == [
        ("app", ["First's rule"]),
        ("app-2", ["Second's rule"]),
    ]
    assert [d["decision"] for d in second.json("list", "--project", "app")["results"]] == ["Second's rule"]


def test_two_projects_from_one_starter_are_told_apart_by_origin(tmp_path):
    starter = Repo.create(tmp_path / "starter")
    first, second = (starter.clone(tmp_path / owner / "app") for owner in "ab")
    first.git("remote", "set-url", "origin", "git@example.com:a/app.git")
    second.git("remote", "set-url", "origin", "git@example.com:b/app.git")
    first.add("First's rule")
    assert titles(second) == []


def test_a_copy_of_the_starter_with_no_origin_does_not_bridge_two_projects(tmp_path):
    starter = Repo.create(tmp_path / "starter")
    first, loose, second = (starter.clone(tmp_path / owner / "app") for owner in "abc")
    first.git("remote", "set-url", "origin", "git@example.com:a/app.git")
    loose.git("remote", "remove", "origin")
    second.git("remote", "set-url", "origin", "git@example.com:b/app.git")
    first.add("First's rule")
    loose.add("Another of its rules")
    assert (len(titles(first)), titles(second)) == (2, [])


def test_a_relative_origin_is_another_folder_for_each_repository(tmp_path):
    first, second = (Repo.create(tmp_path / owner / "app") for owner in "ab")
    for one in (first, second):
        one.git("remote", "add", "origin", "../remote.git")
    first.add("First's rule")
    assert titles(second) == []


def test_a_new_repository_at_an_old_path_starts_empty(tmp_path):
    Repo.create(tmp_path / "app").add("Old rule")
    shutil.rmtree(tmp_path / "app")
    fresh = Repo.create(tmp_path / "app", commit=False)
    fresh.commit("Unrelated")
    assert titles(fresh) == titles(fresh.clone(tmp_path / "clone")) == []


def test_decisions_survive_a_first_commit_a_remote_a_move_and_a_new_clone(tmp_path):
    repo = Repo.create(tmp_path / "app", commit=False)
    repo.add("Use tabs")
    repo.commit()
    repo.git("remote", "add", "origin", "https://me:secret@Example.com/acme/app.git")
    moved = Repo(repo.root.rename(tmp_path / "renamed"))
    assert titles(moved) == ["Use tabs"]
    clone = moved.clone(tmp_path / "fresh")
    assert titles(clone) == ["Use tabs"]
    clone.git("remote", "set-url", "origin", "git@example.com:acme/app")
    shutil.rmtree(moved.root)
    assert titles(clone) == ["Use tabs"]


def test_a_clone_finds_the_decisions_by_a_remote_that_was_added_since_their_last_use(repo, tmp_path):
    repo.add("Use tabs")
    repo.git("remote", "add", "origin", "https://example.com/acme/shop")
    clone = repo.clone(tmp_path / "second")
    clone.git("config", "url.git@example.com:.insteadOf", "work:")
    clone.git("remote", "set-url", "origin", "work:acme/shop")
    assert titles(clone) == ["Use tabs"]


def test_a_submodule_has_the_workspace_of_its_own_repository(repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.add("The library's rule")
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", str(library.root), "vendor/lib")
    repo.add("The shop's rule")
    assert (titles(repo), titles(Repo(repo.root / "vendor/lib"))) == (["The shop's rule"], ["The library's rule"])


def test_the_worktrees_of_a_bare_repository_share_its_name_and_reading_changes_nothing(repo, tmp_path, home):
    repo.git("clone", "-q", "--bare", ".", str(tmp_path / "Store.git"))
    one, two = Repo(tmp_path / "one"), Repo(tmp_path / "two")
    for tree in (one, two):
        Repo(tmp_path / "Store.git").git("worktree", "add", "-q", str(tree.root))
    one.add("Use tabs")
    before = (home / "workspaces.json").read_bytes()
    assert (two.project().name, titles(two)) == ("store", ["Use tabs"])
    assert (home / "workspaces.json").read_bytes() == before


def test_inside_a_git_hook_another_project_is_still_itself(repo, tmp_path):
    other = Repo.create(tmp_path / "other")
    other.write("only-there.py", "import pickle\n")
    other.add("No pickle", checks=[{"kind": "import", "match": "pickle"}])
    repo.write(".git/info/exclude", "*.py\n")
    as_git_sets = {"GIT_DIR": str(repo.root / ".git"), "GIT_INDEX_FILE": str(repo.root / ".git/index")}
    found = json.loads(repo.decide("lint", "--project", other.root, "--json", code=1, env=as_git_sets).stdout)
    assert [finding["path"] for finding in found["findings"]] == ["only-there.py"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such folders")
@pytest.mark.parametrize(
    ("folder", "name"), [(" .. ", "repository"), ("a:b", "a-b"), ("é" * 120, "é" * 95), ("_global", "_global-2")]
)
def test_any_folder_gives_a_workspace_that_can_be_named_and_restored(tmp_path, folder, name):
    repo = Repo.create(tmp_path / folder)
    repo.add("Use tabs")
    repo.cli("backup", tmp_path / "saved.zip")
    assert list(repo.json("backup", tmp_path / "saved.zip", "--restore", "--yes")["workspaces"]) == [name]
    assert len(Repo(tmp_path).json("list", "--project", name)["results"]) == 1


@pytest.mark.parametrize(
    "url",
    ["git@host.test:acme/app.git", "ssh://git@host.test:22/acme/app", "https://me:p%40ss@HOST.test/Acme/app.git/"],
)
def test_origins_have_one_spelling_with_no_credentials(url):
    assert normalise_origin(url) == "host.test/acme/app"


def test_reading_writes_nothing_into_the_repository(repo):
    before = sorted(repo.root.rglob("*"))
    repo.json("list")
    assert sorted(repo.root.rglob("*")) == before
    assert repo.json("projects")["projects"] == []


def test_init_renames_with_the_records_and_joins_on_purpose(repo, tmp_path):
    repo.add("Use tabs")
    assert repo.json("init", "--workspace", "Platform")["workspace"] == "platform"
    other = Repo.create(tmp_path / "other")
    other.add("Left behind")
    assert "1 record stayed in other" in other.json("init", "--workspace", "platform")["notice"]
    assert titles(repo) == titles(other) == ["Use tabs"]
    assert titles(Repo.create(tmp_path / "unrelated" / "other")) == []
    assert "can't name a workspace" in repo.cli("init", "--workspace", "../x", code=1).output


def test_a_rename_that_cannot_be_saved_is_undone(repo, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    repo.add("Use tabs")
    monkeypatch.setattr(registry, "write_atomic", full_disk)
    assert "No space" in repo.cli("init", "--workspace", "platform", code=1).output
    assert titles(repo) == ["Use tabs"]


def test_a_name_in_a_cloned_config_joins_nothing(repo, tmp_path):
    repo.add("Private rule")
    stranger = Repo.create(tmp_path / "stranger")
    stranger.write(".decisions/config.toml", 'workspace = "shop"\n')
    assert titles(stranger) == []


def test_outside_git_a_check_applies_only_under_its_folder(tmp_path, home):
    here, there = Repo(tmp_path / "here"), Repo(tmp_path / "there")
    for folder in (here, there):
        folder.write("sub/a.py", "import requests\n")
    here.add("No requests", checks=[{"kind": "import", "match": "requests"}])
    assert (there.project().name, titles(there)) == ("scratch", ["No requests"])
    assert len(Repo(here.root / "sub").json("lint", code=1)["findings"]) == 1
    assert there.json("lint")["findings"] == []
    assert str(tmp_path) not in here.cli("export", "json").stdout


def test_a_repository_called_global_or_scratch_is_neither(tmp_path):
    assert [Repo.create(tmp_path / name).project().name for name in ("global", "scratch")] == ["global-2", "scratch-2"]


def test_a_global_decision_is_masked_only_where_it_is_superseded(repo, tmp_path):
    other = Repo.create(tmp_path / "other")
    assert repo.add("Use npm", scope="Build", globally=True).id == "global:build-001"
    mask = repo.add("Use pnpm", scope="Build", supersedes=["global:build-001"])
    status = lambda place: place.json("get", "global:build-001")["decision"]["status"]  # noqa: E731
    assert (status(repo), status(other)) == ("superseded", "active")
    repo.cli("deprecate", mask.id)
    assert status(repo) == "active"


def test_star_reads_every_workspace_and_names_each(repo, tmp_path):
    repo.add("Shop rule")
    repo.add("Common rule", globally=True)
    Repo.create(tmp_path / "blog").add("Blog rule")
    found = {d["decision"]: d["workspace"] for d in repo.json("list", "--project", "*")["results"]}
    assert found == {"Shop rule": "shop", "Blog rule": "blog", "Common rule": "global"}
    assert "several workspaces" in repo.cli("get", "general-001", "--project", "*", code=1).output
    assert "only reads" in repo.cli("add", "-d", "x", "--project", "*", code=1).output
