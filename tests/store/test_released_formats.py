"""Each team-N.zip is what a release of format N stored. Never regenerate one: later releases must open it whole."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.server.conftest import Machine, by_hand  # noqa: F401
from tests.server.services import Server
from tests.support import Repo


@pytest.fixture(params=sorted(Path(__file__).parent.glob("team-*.zip")), ids=lambda path: path.stem)
def said(request, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    (tmp_path / "shop/app.py").write_text("import urllib3\nimport requests\nimport sqlite3\nimport loguru\n")
    return json.loads((tmp_path / "said.json").read_text())


@pytest.fixture
def shop(said, by_hand, tmp_path, monkeypatch):  # noqa: F811
    return Machine(Repo(tmp_path / "shop"), monkeypatch)


def keeps(now, then):
    """Later releases may add fields, and no more."""
    if isinstance(then, dict):
        return all(name in now and keeps(now[name], value) for name, value in then.items())
    return len(now) == len(then) and all(map(keeps, now, then)) if isinstance(then, list) else now == then


def shape(graph, without=""):
    edges = {(edge["from_change_id"], edge["edge_type"], edge["to_change_id"]) for edge in graph["edges"]}
    return {(n["id"], n["change_id"], n["title"], n["status"]) for n in graph["nodes"] if n["id"] != without}, edges


def failing(machine):
    return [(finding["id"], finding["line"]) for finding in machine.json("lint", code=1)["findings"]]


@pytest.mark.parametrize("source", ["home", "backup"])
def test_a_home_and_its_backup_open_whole(shop, said, tmp_path, source):
    if source == "backup":
        shutil.rmtree(tmp_path / "home")
        shop.cli("backup", "--restore", tmp_path / "backup.zip")
    for then in said["decisions"]:
        assert keeps(shop.json("get", then["id"])["decision"], then), then
    assert shape(shop.json("graph")) == shape(said["graph"])
    assert failing(shop) == [("api-002", 2), ("adr-001", 3), ("logs-001", 4)]
    assert shop.cli("doc", "get", "notes.txt").stdout == "Measured.\n"
    shop.cli("sync")
    assert shape(shop.json("graph")) == shape(said["graph"])
    assert shop.json("restore", "ui-001")["decision"]["decision"] == "A mistake"


def test_a_repository_opens_whole_with_no_home(shop, said, tmp_path):
    shutil.rmtree(tmp_path / "home")
    unfiled = "" if list(shop.root.glob(".decisions/log-*")) else "logs-001"
    assert shape(shop.json("graph")) == shape(said["graph"], without=unfiled)
    assert failing(shop)[:2] == [("api-002", 2), ("adr-001", 3)]
    shop.cli("sync", "--check")


def test_a_servers_store_opens_whole_and_its_client_carries_on(shop, said, tmp_path, monkeypatch):
    with Server(tmp_path / "server") as server:
        for then in said["decisions"]:
            now = server.call(said["token"], "get_decision", "shop", id=then["id"])["decision"]
            assert all(keeps(now[name], then[name]) for name in ("decision", "status", "rationale", "checks")), then
        link = tmp_path / "home/workspaces/shop/remote.json"
        link.write_text(json.dumps(json.loads(link.read_text()) | {"url": server.url}))
        shop.cli("remote", "login", server.url, stdin=said["token"])
        shop.exchange()
        shop.cli("sync")
        shop.commit()
        shop.exchange()
        assert shop.state() == "in sync"
        mate = Machine(shop.clone(tmp_path / "mate/shop"), monkeypatch).join(server, "shop")
        mate.exchange()
        assert shape(mate.json("graph")) == shape(shop.json("graph")) == shape(said["graph"])
        assert mate.cli("doc", "get", "notes.txt").stdout == "Measured.\n"
