"""The viewer, served by a real `decide ui` and driven in Chromium."""

import json
import subprocess
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import program


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        expect.set_options(timeout=60_000)
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser):
    """A page that fails its test on any script error, dialog, breach of its policy or request to another host."""
    opened = browser.new_page(viewport={"width": 1440, "height": 900}, has_touch=True)
    opened.set_default_timeout(60_000)
    faults = []
    opened.on("pageerror", lambda error: faults.append(error))
    opened.on("dialog", lambda dialog: faults.append(dialog))
    opened.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    opened.on(
        "request", lambda request: urlsplit(request.url).hostname in ("127.0.0.1", None) or faults.append(request)
    )
    yield opened
    opened.close()
    assert not faults


@pytest.fixture
def ui(repo):
    with subprocess.Popen(["decide", "ui", "--json"], cwd=repo.root, stdout=subprocess.PIPE) as process:
        yield process
        process.kill()


@pytest.fixture
def address(ui):
    return json.loads(ui.stdout.readline())["url"]


@pytest.fixture
def exported(repo, tmp_path):
    def export(*options):
        repo.cli("export", "html", "-o", tmp_path / "graph.html", *options)
        return tmp_path / "graph.html"

    return export


@pytest.fixture
def shop(repo):
    repo.write("jobs/queue.py", "")
    repo.add("Indent with tabs", scope="Style")
    repo.add(
        "Queue jobs in Postgres",
        scope="Jobs",
        context="Never lose a job",
        constraintViolations=[{"alternative": "Redis", "reason": "Loses jobs on restart"}],
    )
    repo.cli("add", "action", "Write the worker", "--parent", "jobs-001", "-f", "jobs/queue.py,jobs/*.sql")
