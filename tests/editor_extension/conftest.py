"""One code-server and one browser serve every journey. Each journey has a repository and a window of its own."""

import itertools
import os
import sys
from pathlib import Path

import pytest

from tests import loopback
from tests.editor_extension.workbench import Server, Workbench, browser_page
from tests.support import MACHINE_ENVIRONMENT, Repo

_numbers = itertools.count(1)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder, gemini = tmp_path_factory.mktemp("vscode"), loopback.Gemini()
    secrets = ("DECIDE_TOKEN", "GEMINI_API_KEY", "GOOGLE_API_KEY")
    variables = {name: value for name, value in MACHINE_ENVIRONMENT.items() if name not in secrets}
    variables |= {"DECIDE_HOME": str(folder / "decide"), "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(folder / "models")}
    with loopback.serving(gemini.answer) as address:
        variables |= {"GOOGLE_GEMINI_BASE_URL": address, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        with Server(folder, variables).running() as running:
            yield running


@pytest.fixture(scope="module")
def window(server):
    with browser_page() as page:
        yield Workbench(page, server)


@pytest.fixture
def code(window, home, tmp_path, monkeypatch):
    """The window, set to use this checkout's sidecar. What it last showed is left in the test's folder."""
    monkeypatch.setenv("DECIDE_HOME", window.server.env["DECIDE_HOME"])
    window.server.configure({"decide.path": str(Path(sys.executable).parent)})
    yield window
    window.page.screenshot(path=tmp_path / "window.png")
    print(f"The window is in {tmp_path / 'window.png'}, and the logs are in {window.server.folder / 'data/logs'}")
    window.page.goto("about:blank")


@pytest.fixture
def repo(code, tmp_path):
    """Its name is its own, as the journeys share a DECIDE_HOME."""
    return Repo.create(tmp_path / f"shop{next(_numbers)}")
