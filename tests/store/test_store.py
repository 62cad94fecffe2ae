import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sidecar.disk.home import Home
from sidecar.model.errors import StoreError
from sidecar.model.query import DECISIONS
from sidecar.model.records import Node
from sidecar.service import Sidecar
from sidecar.store.location import COMMITS_PER_COMPACTION
from sidecar.store.rows import FORMAT, Row
from sidecar.workspace.writing import new_change_id, writing
from tests.support import CALLER, program

WRITER = """
import itertools, sys
from sidecar.model.records import Caller, Node
from sidecar.service import Sidecar
from sidecar.workspace.writing import new_change_id, writing
import sidecar.store.table
print("ready", flush=True)
sys.stdin.readline()
for n in range(int(sys.argv[2])):
    with writing(Sidecar.here().project(), Caller("cli")) as change:
        node = change.create(Node(change_id=new_change_id(), title=f"{sys.argv[1]} {n}", scope="UI"))
    sys.stdout.write(f"{node.id} {node.title}\\n")
    sys.stdout.flush()
"""


def put(project, title):
    with writing(project, CALLER) as change:
        return change.create(Node(change_id=new_change_id(), title=title, scope="UI"))


def titles(project):
    return [node.title for node in project.snapshot().nodes(DECISIONS)]


def test_six_writers_on_a_new_workspace_lose_nothing_though_some_are_killed(repo, home):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, f"w{n}", "30"], **pipes) for n in range(6)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    acknowledged, chance = [], random.Random(7)
    for writer in writers[:3]:
        acknowledged += [writer.stdout.readline() for _ in range(chance.randint(1, 8))]
        writer.kill()
    for writer in writers:
        acknowledged += writer.stdout.readlines()
        writer.stdout.close()
    assert [writer.wait() for writer in writers][3:] == [0, 0, 0]

    through_cache = repo.project().snapshot().nodes()
    shutil.rmtree(home / "cache")
    stored = repo.project().snapshot().nodes()
    assert stored == through_cache
    assert {f"{node.id} {node.title}\n" for node in stored} >= set(acknowledged)
    assert len({node.id for node in stored}) == len({node.title for node in stored}) == len(stored) >= 93


@pytest.mark.parametrize("harm", ["none", "deleted", "garbage", "stale"])
def test_a_reader_is_right_and_never_loads_lancedb_whatever_befell_the_cache(repo, home, tmp_path, harm):
    project = repo.project()
    put(project, "First")
    project.log.close()
    shutil.copytree(home / "cache", tmp_path / "old-cache")
    put(project, "Second")
    project.log.close()
    if harm in ("deleted", "stale"):
        shutil.rmtree(home / "cache")
    if harm == "stale":
        shutil.copytree(tmp_path / "old-cache", home / "cache")
    if harm == "garbage":
        for file in (home / "cache").rglob("*.sqlite"):
            file.write_bytes(b"not a database" * 100)
    done = repo.decide("list", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "First" in done.stdout
    assert "Second" in done.stdout
    assert "lancedb" not in done.stderr


def test_a_running_reader_follows_writes_across_the_loss_of_the_cache(repo, home):
    reader, writer = repo.project(), repo.project()
    assert titles(reader) == []
    put(writer, "First")
    before = reader.snapshot()
    assert reader.snapshot() is before
    shutil.rmtree(home / "cache")
    second = put(writer, "Second")
    assert titles(reader) == ["First", "Second"]
    assert reader.snapshot().changed_since(before.cursor) == {second.change_id}


def test_a_cache_of_another_history_is_never_served(repo, home, tmp_path):
    project = repo.project()
    put(project, "Kept")
    shutil.copytree(home / "workspaces", tmp_path / "earlier")
    put(project, "Undone")
    cursor = project.snapshot().cursor
    shutil.rmtree(home / "workspaces")
    shutil.copytree(tmp_path / "earlier", home / "workspaces")
    put(project, "Instead")
    assert titles(project) == ["Kept", "Instead"]
    assert project.snapshot().changed_since(cursor) is None


def test_files_stop_growing_with_the_number_of_writes(repo, home):
    project = repo.project()
    for n in range(4 * COMMITS_PER_COMPACTION + 1):
        put(project, f"Rule {n}")
    table = home / "workspaces/shop/log.lance"
    assert len(list((table / "_versions").iterdir())) < 1.5 * COMMITS_PER_COMPACTION
    assert len(list((table / "data").iterdir())) < 2.5 * COMMITS_PER_COMPACTION  # the last two rounds are kept
    shutil.rmtree(home / "cache")
    assert len(titles(repo.project())) == 4 * COMMITS_PER_COMPACTION + 1


def test_a_commit_is_synced_to_disk(repo, tmp_path):
    trace = tmp_path / "trace"
    command = [program("strace"), "-f", "-y", "-e", "trace=fsync,fdatasync", "-o", trace, sys.executable, "-c", WRITER]
    put(repo.project(), "The table exists")
    subprocess.run([*command, "w", "1"], input="", text=True, check=True, capture_output=True)
    assert "log.lance/data/" in trace.read_text()
    assert "log.lance/_versions/" in trace.read_text()


def test_a_newer_format_is_refused_and_left_alone(repo):
    project = repo.project()
    put(project, "First")
    with project.log.writing():
        project.log.location.commit([Row(2, FORMAT + 1, "uid", "key", revision='{"shape": "unknown"}')])
    head = project.log.location.head()
    assert "Upgrade decision-sidecar" in repo.decide("list", code=1).stderr
    with pytest.raises(StoreError, match=f"format {FORMAT + 1}"):
        put(repo.project(), "Second")
    assert project.log.location.head() == head


def test_a_failed_block_commits_nothing(repo):
    project = repo.project()

    def fail_midway():
        with writing(project, CALLER) as change:
            change.create(Node(change_id="a", title="Half"))
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        fail_midway()
    assert titles(project) == []


STEPS = st.lists(
    st.tuples(st.sampled_from(["add", "edit", "delete", "forget"]), st.text(min_size=1), st.integers(0, 9))
)


@settings(max_examples=15)
@given(STEPS)
def test_the_store_agrees_with_a_dictionary(steps):
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        writer, reader = (Sidecar(home, None).project("p", create=True) for _ in range(2))
        expected, issued = {}, []
        for action, text, pick in steps:
            handle = list(expected)[pick % len(expected)] if expected else None
            if action == "forget":
                shutil.rmtree(home.cache, ignore_errors=True)
            elif action == "add" or not handle:
                issued.append(put(writer, text).id)
                expected[issued[-1]] = text
            else:
                with writing(writer, CALLER) as change:
                    node = change.snapshot.get(handle)
                    expected[handle] = change.update(replace(node, title=text)).title
                    if action == "delete":
                        del expected[change.delete(node).id]
            assert {node.id: node.title for node in reader.snapshot().nodes()} == expected
        assert len(set(issued)) == len(issued)


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_kills_during_compaction_import_and_sync_lose_nothing():
    done = subprocess.run(
        [sys.executable, Path(__file__).parents[2] / "scripts/kills.py", "8"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "2 kills during sync" in done.stdout


def test_a_stale_version_hint_cannot_hide_a_write(repo, home):
    idle, busy = repo.project(), repo.project()
    put(idle, "First")
    (hint,) = (home / "workspaces/shop/log.lance").rglob("*hint*")
    stale = hint.read_bytes()
    for n in range(2 * COMMITS_PER_COMPACTION + 5):  # until the version in the hint has been cleaned away
        put(busy, f"Rule {n}")
    hint.write_bytes(stale)
    put(idle, "Last")
    shutil.rmtree(home / "cache")
    assert titles(repo.project())[-2:] == [f"Rule {n}", "Last"]


def test_a_write_leaves_out_the_rest_client_which_still_loads_on_demand(repo):
    script = (
        "import sys; from sidecar.workspace.sidecar import Sidecar\n"
        "with Sidecar.here().project().log.writing(): assert 'urllib3' not in sys.modules\n"
        "from lance_namespace_urllib3_client import ApiClient"
    )
    subprocess.run([sys.executable, "-c", script], cwd=repo.root, check=True)
