"""Exchanges that nobody asks for, and how their failures come to light."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from sidecar.disk.home import Home
from sidecar.sharing import link as links
from sidecar.sharing.job_log import MOST_BYTES, JobLog
from sidecar.workspace.writing import writing
from tests.lsp_client import editor
from tests.server.services import Server, eventually
from tests.support import CALLER


@contextmanager
def following(machine):
    """A process that follows the machine's server, as an editor does."""
    script = (
        "import sys; from sidecar.disk.home import Home; from sidecar.sharing.background import follow\n"
        "follow(Home(), 'shop'); sys.stdin.read(); assert 'lancedb' not in sys.modules"
    )
    env = os.environ | {"DECIDE_HOME": str(machine.home.path)}
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, env=env) as process:
        yield
    assert process.returncode == 0


def failures(machine):
    return {one["job"]: one for one in machine.json("remote", "status").get("background", ())}


def test_a_write_travels_to_a_follower(ana, ben, server):
    with following(ben):
        eventually(lambda: links.read(ben.home, "shop").pulled)
        ana.add("Use Tailwind", scope="UI")
        eventually(lambda: ben.decisions() == {"ui-001": "Use Tailwind"})
    eventually(lambda: "decide_subscribers 0" in server.request("GET", "/metrics", server.token()).text)
    assert JobLog(ben.home, "shop", "follow").path.read_text() == ""


async def test_a_teammates_check_reaches_an_open_editor(ana, ben, server):
    ben.write("app.py", "import requests\n")
    async with editor(ben.root) as opened:
        file = opened.open("app.py")
        assert await file.diagnostics() == []
        eventually(lambda: links.read(ben.home, "shop").pulled)
        ana.add("Use httpx", scope="API", checks=[{"kind": "import", "match": "requests"}])
        assert [found.code for found in await file.diagnostics(until=bool)] == ["api-001"]
        ana.cli("deprecate", "api-001")
        await file.diagnostics(until=lambda found: not found)
    eventually(lambda: "decide_subscribers 0" in server.request("GET", "/metrics", server.token()).text)


def test_a_crash_of_the_follower_is_in_the_status(ben, tmp_path, monkeypatch):
    (tmp_path / "websockets.py").write_text("raise RuntimeError('a broken install')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with following(ben):
        eventually(lambda: "crashed" in ben.cli("remote", "status").output)
    crash = failures(ben)["follow"]
    assert "a broken install" in crash["failure"]
    assert "websockets.py" in Path(crash["log"]).read_text()


def test_a_failed_push_is_in_the_status_until_one_works(ana, server):
    ana.cli("remote", "login", server.url, stdin=server.token("brief"))
    server.cli("server", "token", "revoke", "brief")
    ana.add("Use Tailwind")
    eventually(JobLog(ana.home, "shop", "push").failure)
    ana.cli("remote", "login", server.url, stdin=server.token())
    assert "revoked" in failures(ana)["push"]["failure"]
    assert ana.json("remote", "push")["added"] == 1
    assert failures(ana) == {}


def test_a_record_refused_in_the_background_is_reported_by_every_push(ana):
    node = ana.add("Use Tailwind")
    with writing(ana.project(), CALLER) as change:
        change.keep(replace(node, updated_at="2999-01-01T00:00:00.000000Z"), "imported")
    assert "future" in eventually(lambda: failures(ana))["push"]["failure"]
    for _ in range(2):
        assert "Check the clock" in ana.cli("remote", "push", code=1).output


def test_the_follower_leaves_a_dead_server_for_the_new_one(machine, server, workspace, tmp_path):
    with Server(tmp_path / "old") as old:
        ben = machine("ben").join(old, "shop")
    with following(ben):
        assert old.url in eventually(JobLog(ben.home, "shop", "follow").failure)
        ben.join(server, workspace)
        server.call(server.token(), "add_decision", workspace, decision="Moved")
        eventually(lambda: ben.decisions() and not failures(ben))


def test_a_log_stays_small_and_notes_a_lasting_failure_once():
    log = JobLog(Home(), "shop", "follow")
    log.path.parent.mkdir(parents=True)
    for number in range(300):
        for _ in range(2):
            log.failed(f"{'long ' * 100}\nreason {number}")
    assert log.failure().endswith("long reason 299")
    assert log.path.read_text().count("reason 299") == 1
    assert log.path.stat().st_size < MOST_BYTES + 1000
