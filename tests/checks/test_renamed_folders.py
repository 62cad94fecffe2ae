"""A folder is renamed in a repository that has a past, and its checks give the verdicts that they gave before."""

import pytest

from sidecar.relevance import lint
from tests.support import Repo

BAD = "import pickle\n"


def failing(repo, **options):
    return [one.path for one in lint.lint(repo.project().snapshot(), **options).findings]


def create(repo, *paths):
    for path in paths:
        repo.write(path, f"name = {path!r}\n")
    repo.commit()


def move(repo, *pairs):
    for old, new in pairs:
        (repo.root / new).parent.mkdir(parents=True, exist_ok=True)
        repo.git("mv", old, new)
    repo.commit()


@pytest.fixture
def api(repo):
    create(repo, "api/a.py", "api/b.py", "api/c.py", "tools/run.py")
    repo.add("No pickle", checks=[{"kind": "import", "match": "pickle", "files": ["/api/"]}])
    return repo


@pytest.mark.parametrize(
    "commits",
    [
        [[("api/a.py", "api/z.py")], [("api", "web")]],
        [[("api", "web")], [("web/a.py", "web/z.py")]],
        [[("api/a.py", "tools/a.py")], [("api", "web")]],
        [[("api", "web"), ("web/a.py", "tools/a.py")]],
        [[("api/a.py", "web/a.py"), ("api/b.py", "web/b.py")], [("api/c.py", "tools/c.py")]],
        [[("api", "http")], [("http", "web")]],
    ],
)
def test_a_new_file_is_checked_whatever_else_was_renamed(api, commits):
    for pairs in commits:
        move(api, *pairs)
    api.write("web/new.py", BAD)
    api.write("tools/new.py", BAD)
    assert failing(api) == ["web/new.py"]


def test_the_folder_is_followed_however_it_grows(api):
    move(api, ("api", "web"))
    create(api, *(f"web/{name}{n}.py" for n in range(5) for name in ("more", f"part{n}/")))
    api.write("web/new.py", BAD)
    assert failing(api) == ["web/new.py"]


def test_only_files_that_left_at_the_end_are_followed(api):
    move(api, ("api/a.py", "tools/a.py"))
    create(api, "api/d.py")
    move(api, ("api", "web"), ("web/b.py", "tools/b.py"))
    api.write("tools/a.py", BAD)
    api.write("tools/b.py", BAD)
    assert failing(api) == ["tools/b.py"]


@pytest.mark.parametrize("home", ["web", "tools"])
def test_a_late_arrival_in_the_old_folder_does_not_undo_the_rename(api, home):
    move(api, ("api", "web"))
    create(api, "api/late.py")
    move(api, ("api/late.py", f"{home}/late.py"))
    api.write("web/a.py", BAD)
    assert failing(api) == ["web/a.py"]


def test_a_shallow_clone_says_why_it_lost_the_folder(api, tmp_path):
    api.cli("sync")
    move(api, ("api", "web"))
    api.git("clone", "-q", "--depth=1", api.root.as_uri(), str(tmp_path / "shallow"))
    assert "fetch the history" in Repo(tmp_path / "shallow").cli("lint").output


def test_what_was_allowed_still_is(repo):
    create(repo, "src/shared/a.py", "src/db/b.py")
    repo.add("Views stay out", checks=[{"kind": "depends", "files": "/ui/", "match": "/src/", "allow": "/src/shared/"}])
    move(repo, ("src/shared", "src/common"))
    repo.write("ui/fine.py", "import src.common.a\n")
    repo.write("ui/wrong.py", "import src.db.b\n")
    assert failing(repo) == failing(repo, diff="HEAD") == ["ui/wrong.py"]


@pytest.mark.parametrize("names", [("a.py", "b.py"), ("a/views.py", "b/views.py")])
def test_files_that_look_alike_each_keep_their_own_old_violation(api, names):
    for name in names:
        api.write(f"api/{name}", BAD)
    api.json("baseline")
    api.commit()
    move(api, ("api", "web"))
    assert failing(api) == failing(api, diff="HEAD~") == []


def test_old_imports_stay_old_when_the_check_is_edited_to_follow(repo):
    check = {"kind": "depends", "files": "/ui/", "match": "/db/"}
    repo.write("ui/page.py", "import db.pool\n")
    create(repo, "db/pool.py")
    name = repo.add("Views stay out", checks=[check]).id
    repo.json("baseline")
    move(repo, ("db", "data"))
    repo.write("ui/page.py", "import data.pool\n")
    repo.cli("edit", name, "--checks", str(check | {"match": "/data/"}))
    assert (failing(repo), repo.json("lint")["baselined"]) == ([], 1)
