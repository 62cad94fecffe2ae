import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests import loopback
from tests.hooks.hook_client import Session
from tests.support import Repo

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty DECIDE_HOME with no model, and a git that ignores the machine's configuration."""
    path = tmp_path / "decide-home"
    monkeypatch.setenv("DECIDE_HOME", str(path))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no-models"))
    config = tmp_path / "gitconfig"
    config.write_text("[user]\nname = tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = main\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for name in ("DECIDE_TOKEN", "GEMINI_API_KEY", "GOOGLE_API_KEY", "GITHUB_ACTIONS", "CLAUDE_PROJECT_DIR"):
        monkeypatch.delenv(name, raising=False)
    return path


@pytest.fixture(scope="session")
def model_cache():
    """The machine's Hugging Face cache, with the default model in it."""
    from tests.support import download_model

    return download_model()


@pytest.fixture
def model(home, model_cache, monkeypatch):
    """Ask for this to search with the real local model."""
    monkeypatch.setenv("HF_HUB_CACHE", model_cache)


@pytest.fixture
def repo(home, tmp_path, monkeypatch):
    """A git repository named shop, with one commit, as the working directory."""
    made = Repo.create(tmp_path / "shop")
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture
def user(tmp_path, monkeypatch):
    """An empty HOME, so that no test can reach a real client's configuration."""
    path = tmp_path / "user"
    path.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(path))
    for name in ("XDG_CONFIG_HOME", "APPDATA", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    return path


@pytest.fixture
def session(repo):
    return Session(repo)


@pytest.fixture
def httpx(repo):
    """A decision with a check that denies."""
    checks = [{"kind": "import", "match": "requests"}]
    return repo.add("Use httpx for HTTP calls", scope="API", rationale="The workers are async", checks=checks)


@pytest.fixture
def gemini(home, monkeypatch):
    mock = loopback.Gemini()
    monkeypatch.setattr("sidecar.embed.gemini.FIRST_DELAY_SECONDS", 0.001)
    with loopback.serving(lambda *request: mock.answer(*request)) as address:
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", address)
        yield mock


@pytest.fixture
def found(repo):
    """The ids that `decide search` gives."""
    return lambda *arguments: [result["id"] for result in repo.json("search", *arguments)["results"]]
