import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sidecar.disk import credentials
from sidecar.disk.home import Home
from sidecar.embed.choice import GEMINI_CREDENTIAL
from tests.support import Repo


@pytest.fixture
def history(repo):
    def change(message, path="app.py", text=None):
        repo.write(path, text or f"# {message.splitlines()[0]}\n")
        repo.commit(message)

    change("Add dependencies", "requirements.txt", "requests\nflask\n")
    change("Move to httpx\n\nrequests can't do async.", "requirements.txt", "httpx\nflask\n")
    change("Try quart", "requirements.txt", "httpx\nquart\n")
    change("Tidy up", "requirements.txt", "httpx\nflask\nrich\n")
    change("Cache prices in memory")
    change('Revert "Cache prices in memory"\n\nThis reverts commit abc.\n\nWorkers disagreed because each had a copy.')
    change("Add retries")
    change('Revert "Add retries"')
    change("Add retries", text="again\n")
    change(
        "feat(api): use cursors instead of offsets (#12)\n\nOffsets skip rows because orders keep arriving.", "api.py"
    )
    change("fix: use a list instead of a set\n\nBecause order matters.")
    change("Use tabs instead of spaces")
    return repo


def test_reverts_swaps_and_explained_choices_that_still_stand_are_proposed_once(history):
    found = history.json("infer")["results"]
    assert [(d["decision"], d["kind"], d["files"]) for d in found] == [
        ("Use httpx instead of requests", "dependency", ["requirements.txt"]),
        ("Tried and reverted: Cache prices in memory", "abandoned", ["app.py"]),
        ("Use cursors instead of offsets", "fork", ["api.py"]),
    ]
    assert found[1]["rationale"] == "Workers disagreed because each had a copy."
    assert {(d["status"], d["source"], len(d["commit"])) for d in found} == {("proposed", "infer_history", 40)}
    history.cli("delete", found[0]["id"])
    assert history.json("infer")["results"] == []


def test_a_change_that_came_back_under_another_subject_and_path_was_not_abandoned(repo):
    repo.write("old/jobs.py", "import queue\nqueue.start()\n")
    repo.commit("Add a job queue")
    repo.git("revert", "--no-edit", "HEAD")
    assert len(repo.json("infer", "--dry-run")["results"]) == 1
    repo.write("new/jobs.py", "import queue\nqueue.start()\n")
    repo.commit("Second go at background work")
    assert repo.json("infer", "--dry-run")["results"] == []


def test_no_history_and_no_repository(tmp_path):
    assert Repo.create(tmp_path / "new", commit=False).json("infer")["results"] == []
    assert "inside a repository" in Repo(tmp_path).cli("infer", code=1).output


def test_gemini_refines_only_when_asked_and_is_sent_no_code(history, monkeypatch):
    received = []

    class Gemini(BaseHTTPRequestHandler):
        def do_POST(self):
            assert self.path.startswith("/v1beta/models/gemini-flash-latest:")
            received.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            answers = [
                {"index": 0, "keep": True, "decision": "Make HTTP calls with httpx", "rationale": "It is async."},
                {"index": 1, "keep": False, "decision": "", "rationale": ""},
            ]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(
                json.dumps({"candidates": [{"content": {"parts": [{"text": json.dumps(answers)}]}}]}).encode()
            )

    with HTTPServer(("127.0.0.1", 0), Gemini) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        assert "decide setup" in history.cli("infer", "--gemini", code=1).output
        credentials.store(Home(), GEMINI_CREDENTIAL, "key")
        assert "3 proposals with their commit messages" in history.cli("infer", "--gemini", "--dry-run").stderr
        assert received == []
        found = history.json("infer", "--gemini")["results"]
        server.shutdown()
    assert [d["decision"] for d in found] == ["Make HTTP calls with httpx", "Use cursors instead of offsets"]
    assert "can't do async" in received[0]
    assert "flask" not in received[0]
