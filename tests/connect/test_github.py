"""The action's own steps, against a local repository and a mock of GitHub's API."""

import json
import os
import re
import runpy
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml

from tests.relevance.test_weakening import BAD, FILE, shop
from tests.support import Repo, program

__all__ = ["shop"]
ROOT = Path(__file__).resolve().parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
WORKFLOW = ".github/workflows/decisions.yml"
MARK = "<!-- decision-sidecar -->"
BOT = {"type": "Bot", "login": "github-actions[bot]"}


class GitHub(BaseHTTPRequestHandler):
    def answer(self):
        comments, body = self.server.comments, self.rfile.read(int(self.headers["content-length"] or 0))
        status, reply = 200, {}
        if self.path == "/user" or self.headers["authorization"] != "Bearer may-write":
            status = 403
        elif page := re.fullmatch(r"/repos/a/b/issues/7/comments\?per_page=100&page=(\d+)", self.path):
            reply = list(comments.values())[(int(page[1]) - 1) * 100 :][:100]
        elif (self.command, self.path) == ("POST", "/repos/a/b/issues/7/comments"):
            comments[len(comments)] = {"id": len(comments), "user": BOT, **json.loads(body)}
        else:
            number = int(self.path.removeprefix("/repos/a/b/issues/comments/"))
            comments.pop(number) if self.command == "DELETE" else comments[number].update(json.loads(body))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = do_DELETE = answer

    def log_message(self, *arguments):
        pass


@pytest.fixture
def github():
    with HTTPServer(("127.0.0.1", 0), GitHub) as server:
        server.comments = {n: {"id": n, "user": {"type": "User", "login": "x"}, "body": MARK} for n in range(120)}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def run_action(repo, github, temp, labels=(), added="", **given):
    """The step that installs takes minutes, so it runs only with DECIDE_TEST_INSTALL=1."""
    inputs = {name: spec["default"] for name, spec in ACTION["inputs"].items()}
    inputs |= {"token": "may-write", "python": sys.executable} | given
    request = {"number": 7, "base": {"ref": "main"}, "labels": [{"name": name} for name in labels]}
    action = {"action": "labeled", "label": {"name": added}} if added else {"action": "synchronize"}
    (temp / "event.json").write_text(json.dumps({"pull_request": request} | action))
    (temp / "summary.md").write_text("")
    variables = os.environ | {
        "RUNNER_TEMP": str(temp),
        "GITHUB_ACTION_PATH": str(ROOT),
        "GITHUB_EVENT_PATH": str(temp / "event.json"),
        "GITHUB_STEP_SUMMARY": str(temp / "summary.md"),
        "GITHUB_API_URL": f"http://127.0.0.1:{github.server_port}",
        "GITHUB_REPOSITORY": "a/b",
    }
    installed, steps = temp / "decision-sidecar", ACTION["runs"]["steps"]
    if not installed.exists() and not os.environ.get("DECIDE_TEST_INSTALL"):
        installed.symlink_to(sys.prefix)
    for step in steps[installed.exists() :]:
        own = {name: inputs[re.fullmatch(r"\$\{\{ inputs\.(\w+) }}", value)[1]] for name, value in step["env"].items()}
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, cwd=repo.root, env=variables | own, capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        assert step is steps[-1] or not done.returncode, done.stderr
    return done.returncode, done.stdout, (temp / "summary.md").read_text()


def test_the_action_reviews_a_pull_request(shop, github, tmp_path):
    shop.git("branch", "-M", "main")
    shop.git("switch", "-qc", "work")
    shop.git("rm", "-q", FILE)
    shop.write("src/app.py", BAD)
    shop.write("json.py", "raise SystemExit('The pull request was run')\n")
    shop.commit()
    shop.git("clone", "-q", "--depth=1", shop.root.as_uri(), str(tmp_path / "runner"))
    runner = Repo(tmp_path / "runner")

    def run(**options):
        return run_action(runner, github, tmp_path, **{"strict": "true", "comment": "true"} | options)

    code, printed, summary = run()
    assert (code, printed.count("::error ")) == (1, 1)
    assert "api-001 was deleted" in summary
    assert github.comments[120]["body"].startswith(f"{MARK}\n{summary.strip()}")
    assert "adding the label" in summary

    label = "Weakening-Approved"
    assert run(labels=[label], added=label)[0] == 0
    assert len(github.comments) == 121
    assert "adding the label" not in github.comments[120]["body"]

    runner.write("src/app.py", "\n" + BAD)
    assert run(labels=[label])[0] == 0
    runner.write("src/more.py", BAD)
    assert run(labels=[label], added=label)[0] == 1  # the page hadn't shown it yet
    runner.git("clean", "-qf")
    runner.git("checkout", "-q", ".")

    code, printed, summary = run(token="a-fork's", strict="false")
    assert (code, "Weakened" in summary, "The comment wasn't updated" in printed) == (0, True, True)
    assert run(strict="yes")[0] == 2

    runner.git("revert", "--no-edit", "HEAD")
    assert run()[::2] == (0, "")
    assert len(github.comments) == 120


def test_only_the_label_itself_or_our_own_comment_approves():
    approval, label = runpy.run_path(str(ROOT / "scripts/github_action.py"))["approval"], {"name": "ok"}
    pushed, now = {"action": "synchronize", "pull_request": {"labels": [label]}}, {"a": 1, "b": 1}
    comment = {"body": 'Page\n<!-- {"shown": {"a": 1, "b": 1}, "approved": {"a": 1}} -->', "is_ours": True}
    assert approval(pushed, "ok", now, comment) == {"a": 1}
    assert approval(pushed | {"action": "labeled", "label": {"name": "bug"}}, "ok", now, comment) == {"a": 1}
    assert approval(pushed | {"action": "labeled", "label": label}, "ok", now, None) == now
    assert not approval(pushed, "ok", now, None)
    assert not approval(pushed, "ok", now, comment | {"is_ours": False})
    assert not approval(pushed | {"pull_request": {"labels": []}}, "ok", now, comment)


def test_the_workflow_and_the_action_pass_actionlint(repo):
    def lint():
        done = subprocess.run([program("actionlint"), WORKFLOW], cwd=repo.root, capture_output=True, text=True)
        return done.stdout + done.stderr

    repo.write(".decision-sidecar/action.yml", (ROOT / "action.yml").read_text())
    assert "DECIDE_REPOSITORY" in repo.cli("connect", "github").stdout
    assert lint() == ""
    repo.cli("connect", "github", "--action", "acme/decision-sidecar@v0.2.0")
    assert lint() == ""
    assert "Nothing to change" in repo.cli("connect", "github").stdout
    repo.cli("connect", "github", "--remove")
    assert not (repo.root / WORKFLOW).exists()
    repo.write(WORKFLOW, "name: Mine\n")
    assert "has been edited" in repo.cli("connect", "github", code=1).output
