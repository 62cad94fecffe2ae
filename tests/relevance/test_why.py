import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.relevance.support import adr
from tests.support import Repo


def ids(reply):
    return [result["id"] for result in reply["results"]]


def test_why_tells_the_story_and_marks_weaker_matches(repo):
    repo.write("src/client.py", "import httpx\n\npool = httpx.Client()\n")
    repo.add("Use urllib3", scope="Net")
    repo.add(
        "Use httpx \x1b[31meverywhere",
        scope="Net",
        rationale="It has timeouts by default",
        context="Stop calls from hanging",
        alternatives=["aiohttp"],
        supersedes=["net-001"],
    )
    repo.add("Size the database pool by core count", scope="Data", status="proposed")
    first, second = repo.json("why", "src/client.py")["results"]
    assert (first["id"], first["weak"], first["line"], first["reason"]) == (
        "net-002",
        False,
        1,
        "names the library httpx",
    )
    assert (first["goals"], first["rejected"]) == (["Stop calls from hanging"], [{"option": "aiohttp"}])
    assert (second["id"], second["weak"], second["status"]) == ("data-001", True, "proposed")

    done = repo.decide("why", "src/client.py:3", env={"PYTHONPROFILEIMPORTTIME": "1"})
    for expected in ("line 3: names the library httpx", "Stop calls", "aiohttp", "net-001 Use urllib3", "[proposed]"):
        assert expected in done.stdout
    assert "\x1b" not in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not imported & {"pydantic", "git", "lancedb", "onnxruntime"}


def test_a_file_is_found_from_a_subfolder_the_root_or_anywhere(repo, tmp_path):
    repo.write("src/a:1.py", "x = 1\n")
    repo.add("Alpha", files=["src/**"])
    below = Repo(repo.root / "src")
    for place, target in ((below, "a:1.py"), (below, "src/a:1.py:1:4"), (Repo(tmp_path), "shop/src/a:1.py")):
        reply = place.json("why", target)
        assert (reply["path"], ids(reply)) == ("src/a:1.py", ["general-001"])


def test_a_missing_or_binary_file_is_matched_by_its_path(repo):
    repo.add("Alpha", files=["assets/"])
    repo.write("assets/logo.png", "\0general-001")
    for name, notice in (("logo.png", "binary"), ("new.png", "doesn't exist")):
        reply = repo.json("why", f"assets/{name}")
        assert ids(reply) == ["general-001"]
        assert notice in reply["notice"]


def test_a_line_past_the_end_gets_a_notice(repo):
    repo.write("a.py", "x = 1\ny = 2\n")
    assert "notice" not in repo.json("why", "a.py:2")
    assert repo.json("why", "a.py:3")["notice"] == "a.py ends at line 2."


def test_what_is_not_a_file_of_the_repository_is_refused(repo, tmp_path):
    other = Repo.create(tmp_path / "other")
    other.add("Alpha", files=["README.md"])
    (tmp_path / "loose.py").write_text("x = 1\n")
    (repo.root / "link.md").symlink_to(other.root / "README.md")
    for target, cause in (("../loose.py", "outside"), ("link.md", "outside"), (".", "folder"), ("a.py:0", "from 1")):
        assert cause in repo.cli("why", target, code=1).output


def test_no_commits_a_shallow_clone_and_no_git_all_answer(repo, tmp_path, monkeypatch):
    fresh = Repo.create(tmp_path / "fresh", commit=False)
    for place in (repo, fresh):
        adr(place, 1, "Use httpx")
        place.write("a.py", "import httpx\n")
    repo.commit()
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))
    for place in (fresh, Repo(tmp_path / "shallow"), repo):
        assert ids(place.json("why", "a.py")) == ["adr-001"]

    repo.commit()
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    assert not shutil.which("git")
    assert ids(repo.json("why", "a.py")) == ["adr-001"]


def test_a_damaged_cache_is_rebuilt_and_the_repository_is_left_alone(repo):
    repo.write("a.py", "import httpx\n")
    repo.commit()
    repo.add("Use httpx", files=["a.py"])
    before = repo.json("why", "a.py")
    for file in Path(os.environ["DECIDE_HOME"]).glob("cache/checkouts/*/*.msgpack"):
        file.write_bytes(file.read_bytes()[:-9])
    assert repo.json("why", "a.py") == before
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_a_symbol_stands_for_its_line_even_a_private_method(repo):
    repo.write("ky.ts", "class Ky {\n  get() { this.#retry() }\n  async #retry<T>() {}\n}\n")
    repo.add("Retry at most twice", files=["ky.ts::Ky.#retry"])
    reply = repo.json("why", "ky.ts::Ky.#retry")
    assert (reply["line"], reply["results"][0]["line"]) == (3, 3)
    assert "has no Missing" in repo.json("why", "ky.ts::Missing")["notice"]


def test_only_three_weak_matches_are_shown_unless_asked(repo):
    repo.write("pool.py", "pool = []\n")
    for word in ("Size", "Drain", "Warm", "Watch", "Label"):
        adr(repo, len(list(repo.root.glob("docs/adr/*"))), f"{word} the pool")
    assert [len(ids(repo.json("why", "pool.py", *more))) for more in ((), ("-n", 10))] == [3, 5]


@pytest.mark.parametrize(
    ("manifest", "text", "path", "code"),
    [
        ("go.mod", "module example.org/x/lantern\n", "cmd/a.go", 'package a\nimport "example.org/x/lantern/db"\n'),
        ("Cargo.toml", '[package]\nname = "lantern"\n', "tests/a.rs", "use lantern::Db;\n"),
        ("web/package.json", '{"name": "@lantern/web"}', "web/a.ts", 'import db from "@lantern/db";\n'),
        ("pom.xml", "", "src/org/x/lantern/web/A.java", "import org.x.lantern.db.Pool;\nclass A {}\n"),
    ],
)
def test_the_projects_own_name_is_not_a_library(repo, manifest, text, path, code):
    repo.write(manifest, text)
    repo.write(path, code)
    adr(repo, 1, "Release Lantern monthly")
    assert not any("library" in one["reason"] for one in repo.json("why", path)["results"])


def test_why_names_the_decisions_whose_checks_cover_a_file_that_keeps_to_them(repo):
    repo.write("web/cart.py", "total = 1\n")
    repo.write("jobs/nightly.py", "total = 1\n")
    repo.add("Keep views thin", scope="Web", checks=[{"kind": "import", "match": "sqlite3", "files": ["/web/"]}])
    assert repo.cli("why", "web/cart.py").stdout == "Checked in this file:\n  web-001  Keep views thin\n"
    assert repo.json("why", "web/cart.py")["checkedBy"] == ["web-001"]
    assert "No decision is known" in repo.cli("why", "jobs/nightly.py").stdout


def test_a_word_with_an_optional_plural_is_not_a_call(repo):
    repo.write("mail.py", "from email.mime.application import MIMEApplication\n")
    repo.add("Host our application(s) on one platform")
    assert all(result["weak"] for result in repo.json("why", "mail.py")["results"])
