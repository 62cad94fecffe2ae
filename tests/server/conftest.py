import os

import pytest

from sidecar.disk.home import Home
from tests.server.services import Server
from tests.support import Repo


class Machine:
    """A checkout with a DECIDE_HOME of its own. Using one makes that the current home."""

    def __init__(self, repo, monkeypatch):
        self._repo, self._monkeypatch = repo, monkeypatch
        self.home = Home(repo.root.parent / "home")

    def __getattr__(self, name):
        self._monkeypatch.setenv("DECIDE_HOME", str(self.home.path))
        return getattr(self._repo, name)

    def join(self, server, workspace, token=None):
        self.cli("remote", "login", server.url, stdin=token or server.token())
        self.cli("remote", "init", server.url, "--workspace", workspace)
        return self

    def exchange(self):
        self.cli("remote", "push")
        self.cli("remote", "pull")

    def decisions(self):
        return {one["id"]: one["decision"] for one in self.json("list")["results"]}

    def state(self):
        return self.json("remote", "status")["state"]


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for many tests, each of which keeps to workspaces of its own."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running
    assert "Traceback" not in running.output.read_text(), running.output.read_text()


@pytest.fixture
def workspace():
    return "team-" + os.urandom(4).hex()


@pytest.fixture
def machine(tmp_path, monkeypatch):
    return lambda name: Machine(Repo.create(tmp_path / name / "shop"), monkeypatch)


@pytest.fixture
def ana(machine, server, workspace):
    return machine("ana").join(server, workspace)


@pytest.fixture
def ben(machine, server, workspace):
    return machine("ben").join(server, workspace)


@pytest.fixture
def by_hand(monkeypatch):
    """No write starts a push, so that the test says when."""
    monkeypatch.setattr("sidecar.sharing.background.push_soon", lambda home, workspace: None)
