import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from pyarrow import ArrowMemoryError

from sidecar.disk import credentials
from sidecar.disk.home import Home
from sidecar.store import rows
from tests.support import Repo, need

RULES = [f"Rule {word}" for word in ("one", "two", "three", "four")]


@pytest.fixture
def table(repo, home):
    for rule in RULES:
        repo.add(rule)
    return home / "workspaces/shop/log.lance"


def by_age(folder, pattern):
    return sorted(folder.glob(pattern), key=lambda file: file.stat().st_mtime_ns)


def storage(repo, *flags, code=0):
    return next(r for r in repo.json("doctor", *flags, code=code)["results"] if r["area"] == "workspace shop")


def titles(repo):
    return [found["decision"] for found in repo.json("list")["results"]]


@pytest.mark.parametrize(
    ("pattern", "place", "lost_rule", "loss"),
    [
        ("_versions/*.manifest", -1, "Rule four", "the last 1 commit, made after revision 3"),
        ("data/*", -1, "Rule four", "1 row of the log, the first written after revision 3"),
        ("data/*", 1, "Rule two", "1 row of the log, the first written after revision 1"),
    ],
)
@pytest.mark.parametrize("cache_survives", [True, False])
def test_an_emptied_file_is_found_and_mended(repo, home, table, pattern, place, lost_rule, loss, cache_survives):
    by_age(table, pattern)[place].write_bytes(b"")
    if not cache_survives:
        shutil.rmtree(home / "cache")
        assert "decide doctor" in repo.cli("list", code=1).output
    assert storage(repo, "--dry-run", code=1)["state"] == "fault"

    result = storage(repo)
    assert result["state"] == "repaired"
    assert [text[: len(loss)] for text in result.get("lost", [])] == ([] if cache_survives else [loss])
    assert titles(repo) == [rule for rule in RULES if cache_survives or rule != lost_rule]
    assert list((home / "set-aside").glob("shop-*/log.lance/data/*"))
    repo.add("Rule five")
    assert storage(repo)["state"] == "ok"


@pytest.mark.parametrize(
    "lie",
    [
        "UPDATE revisions SET record = replace(record, 'Rule two', 'Rule 2!!')",
        "UPDATE revisions SET record = x'ff', caller = NULL WHERE seq = 2",
        "DELETE FROM revisions WHERE seq = 4",
        "INSERT INTO vectors VALUES ('model', 'digest', x'00')",
    ],
)
def test_a_cache_that_lies_is_found_by_the_scan(repo, home, table, lie):
    with closing(sqlite3.connect(next((home / "cache").rglob("mirror-*.sqlite")))) as cache, cache:
        cache.execute(lie)
    assert storage(repo)["state"] == "repaired"
    assert titles(repo) == RULES


def test_dead_anchors_dead_checks_and_a_missing_model_are_advice(repo):
    repo.add("Keep it pure", files=["gone/**"], checks=[{"kind": "import", "match": "os"}])
    advice = {r["area"] for r in repo.json("doctor")["results"] if r["state"] == "advice"}
    assert advice >= {"model", "anchors", "checks"}


def test_on_a_full_disk_a_write_fails_clearly_and_nothing_is_lost(repo, tmp_path):
    script = """
        mount -t tmpfs -o size=4m none "$DECIDE_HOME" || exit 77
        decide add -d "Before the disk filled"
        cat /dev/zero > "$DECIDE_HOME/filler"
        decide add -d "While it was full" --force; echo "add: $?"
        decide list; decide doctor; echo "doctor: $?"
        rm "$DECIDE_HOME/filler"
        decide add -d "After space was freed" --force && decide doctor && decide list
    """
    (tmp_path / "decide-home").mkdir(exist_ok=True)
    need(sys.platform == "linux", "Linux")
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script], capture_output=True, text=True)
    need(done.returncode != 77 and "unshare:" not in done.stderr, "a mount namespace")
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stdout + done.stderr
    assert "No space left" in done.stderr
    assert all(line in done.stdout for line in ("add: 1", "doctor: 1", "general-002  General  active  After space"))
    assert done.stdout.count("Before the disk filled") == 3


def test_a_backup_brings_back_a_lost_home(repo, home, table, tmp_path):
    repo.add("Everywhere", globally=True)
    repo.cli("doc", "attach", "general-001", repo.write("notes.txt", "Measured."))
    credentials.store(Home(), "gemini", "a-secret")
    before = [repo.json(*command) for command in (["list"], ["history"], ["doc", "list"])]
    repo.cli("backup", tmp_path / "all.zip")
    assert "exists" in repo.cli("backup", tmp_path / "all.zip", code=1).output
    shutil.rmtree(home)
    repo.cli("backup", "--restore", tmp_path / "all.zip")
    assert [repo.json(*command) for command in (["list"], ["history"], ["doc", "list"])] == before
    assert credentials.read(Home(), "gemini") == ""

    repo.add("Made after the backup")
    assert repo.json("backup", "--restore", tmp_path / "all.zip")["setAside"]
    assert repo.json("list") == before[0]


def test_a_cut_backup_restores_nothing(repo, table, tmp_path):
    repo.cli("backup", tmp_path / "all.zip")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "all.zip").read_bytes()[:-100])
    assert "not a whole backup" in repo.cli("backup", "--restore", tmp_path / "cut.zip", code=1).output
    assert titles(repo) == RULES


def test_a_workspace_in_a_newer_format_is_left_alone_and_the_rest_are_examined(
    repo, home, table, tmp_path, monkeypatch
):
    with monkeypatch.context() as newer:
        newer.setattr(rows, "FORMAT", rows.FORMAT + 1)
        Repo.create(tmp_path / "attic").add("Use tabs")
    shutil.rmtree(home / "cache/workspaces/attic")
    results = {result["area"]: result for result in repo.json("doctor", code=1)["results"]}
    assert "format 2" in results["workspace attic"]["message"]
    assert results["workspace shop"]["state"] == "ok"
    assert not (home / "set-aside").exists()


def test_a_lack_of_memory_is_not_taken_for_damage(repo, home, table, monkeypatch):
    def exhausted(*arguments):
        raise ArrowMemoryError("realloc of size 268042240 failed")

    monkeypatch.setattr("lancedb.table.LanceTable.search", exhausted)
    assert "not enough memory" in repo.cli("doctor", code=1).output
    assert not (home / "set-aside").exists()
