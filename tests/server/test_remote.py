import json
import re
import shutil
import subprocess
import threading
from contextlib import contextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from sidecar.model import clock
from sidecar.model.errors import RefusedError
from sidecar.sharing.client import Remote
from sidecar.sharing.stream import frames
from tests.server.services import LOOPBACK, Server
from tests.support import Repo

pytestmark = pytest.mark.usefixtures("by_hand")


@contextmanager
def other_site(status, location=""):
    """Answers everything alike, and keeps the headers of each request."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            requests.append(self.headers)
            self.send_response(status)
            for header in {"Location": location + self.path, "Content-Length": "0", "Connection": "close"}.items():
                self.send_header(*header)
            self.end_headers()

    with HTTPServer((LOOPBACK, 0), Handler) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://{LOOPBACK}:{site.server_port}", requests
        finally:
            site.shutdown()


def test_login_and_init_verify_before_they_write(repo, server, workspace, home):
    assert "wrong or revoked" in repo.cli("remote", "login", server.url, stdin="guess\n", code=1).output
    with other_site(200) as (url, _):
        assert "not as a decide server" in repo.cli("remote", "login", url, stdin="guess\n", code=1).output
    assert "Can't reach" in repo.cli("remote", "login", url, stdin="guess\n", code=1).output
    assert not (home / "credentials").exists()
    repo.cli("remote", "login", server.url + "/mcp", stdin=f"\ufeff{server.token(None, workspace)}\r\n")
    assert "limited to" in repo.cli("remote", "init", server.url, code=1).output
    assert not (repo.root / ".decisions").exists()
    repo.cli("remote", "init", server.url, "--workspace", workspace)
    assert f'[remote]\nurl = "{server.url}"' in (repo.root / ".decisions/config.toml").read_text()
    repo.cli("remote", "logout")
    assert "There is no token" in repo.cli("remote", "status", code=1).output


def test_a_cloned_config_sends_nothing(repo, server, monkeypatch):
    repo.cli("remote", "login", server.url, stdin=server.token())
    monkeypatch.setenv("DECIDE_TOKEN", server.token())
    with other_site(200) as (url, requests):
        repo.write(".decisions/config.toml", f'[remote]\nurl = "{url}"\n')
        repo.add("Keep this here")
        for command in ("status", "push", "pull", "watch"):
            assert "remote init" in repo.cli("remote", command, code=1).output
        assert "sent only to the URL in" in repo.cli("remote", "init", code=1).output
    assert requests == []


def test_a_cloned_config_cannot_take_the_workspace_of_another_project(ana, server, workspace, tmp_path):
    stranger = Repo.create(tmp_path / "stranger")
    stranger.write(".decisions/config.toml", f'workspace = "{workspace}"\n[remote]\nurl = "{server.url}"\n')
    assert "is the remote of 'shop'" in stranger.cli("remote", "init", code=1).output


@pytest.mark.parametrize("name", ["global", "_Global"])
def test_no_project_is_linked_to_the_global_workspace(repo, server, name):
    assert "Global decisions stay" in repo.cli("remote", "init", server.url, "--workspace", name, code=1).output


def test_a_token_never_follows_a_redirect(repo):
    with other_site(200) as (target, requests), other_site(307, target.replace("http", "ws")) as (url, _):
        assert "redirect" in repo.cli("remote", "login", url, stdin="secret", code=1).output
        with Remote(url, "secret") as remote, pytest.raises(RefusedError, match="redirect"):
            next(frames(remote, pytest.fail))
    assert requests == []


def test_ci_needs_only_the_environment(repo, server, workspace, monkeypatch):
    token = server.token(None, workspace, read_only=True)
    server.call(server.token(), "add_decision", workspace, decision="Pin actions by hash")
    monkeypatch.setenv("DECIDE_TOKEN", token)
    monkeypatch.setenv("DECIDE_SERVER_URL", server.url)
    repo.cli("remote", "init", "--workspace", workspace)
    assert repo.json("remote", "pull")["added"] >= 1
    assert "read-only" in repo.cli("remote", "push", code=1).output


def test_status_compares_content_and_both_sides_converge(ana, ben, server, workspace):
    ana.add("Use Tailwind", scope="UI")
    assert ana.state() == "local ahead"
    ana.cli("remote", "push")
    assert (ana.state(), ben.state()) == ("in sync", "remote ahead")
    ben.add("Dark mode first", scope="Style")
    status = ben.json("remote", "status")
    assert (status["state"], status["local"]["nodes"]) == ("diverged", status["remote"]["nodes"])
    for one in (ben, ana):
        one.exchange()
    assert ana.decisions() == ben.decisions() == {"ui-001": "Use Tailwind", "style-001": "Dark mode first"}

    ben.cli("delete", "ui-001", "--yes")
    ana.cli("deprecate", "style-001")
    for one in (ben, ana, ben):
        one.exchange()
    assert ana.json("list") == ben.json("list")
    assert [one["status"] for one in ana.json("list")["results"]] == ["deprecated"]

    def ends():
        remote = server.request("GET", "/api/records", server.token(), workspace).json()["cursor"]
        return remote, *(one.project().log.refresh().position() for one in (ana, ben))

    settled = ends()
    for one in (ana, ben):
        one.cli("remote", "push", "--all")
        one.exchange()
        assert one.state() == "in sync"
    assert ends() == settled


@pytest.mark.parametrize("step", ["push", "pull"])
@pytest.mark.parametrize("first_back", [0, 1], ids=["earlier edit first", "later edit first"])
def test_edits_made_apart_keep_both_fields_and_the_later_of_a_clash(ana, ben, first_back, step):
    ana.add("Use Tailwind", scope="UI", rationale="Cheap")
    ana.exchange()
    ben.cli("remote", "pull")
    ana.cli("edit", "ui-001", "-d", "Use Tailwind 3", "-r", "One set of tokens")
    ben.cli("edit", "ui-001", "-d", "Use Tailwind 4", "-f", "web/**")
    first, second = (ben, ana) if first_back else (ana, ben)
    first.cli("remote", "push")
    second.cli("remote", step)
    for one in (second, first):
        one.exchange()
    for one in (ana, ben):
        found = one.json("get", "ui-001")["decision"]
        assert [found[name] for name in ("decision", "rationale", "files")] == [
            "Use Tailwind 4",
            "One set of tokens",
            ["web/**"],
        ]
        assert one.state() == "in sync"


def test_an_edit_that_undoes_a_teammates_stands(ana, ben):
    ana.add("Use Tailwind", scope="UI", rationale="Cheap")
    ana.exchange()
    ana.cli("edit", "ui-001", "-r", "Fashionable")
    ana.exchange()
    ben.exchange()
    ben.cli("edit", "ui-001", "-r", "Cheap")
    for one in (ben, ana):
        one.exchange()
        assert one.json("get", "ui-001")["decision"]["rationale"] == "Cheap"


def test_two_people_who_took_one_id_both_keep_it(ana, ben):
    ana.add("Use Tailwind", scope="UI")
    ana.exchange()
    ben.add("Dark mode first", scope="UI")
    cites = ben.write("theme.csv", "ui-001,3\n")
    for one in (ben, ana):
        one.exchange()
    assert ana.decisions() == ben.decisions()
    assert ([name[:7] for name in ana.decisions()], cites.read_text()) == (["ui-001-"] * 2, "ui-001,3\n")


def test_the_author_on_the_server_is_the_token(machine, server, workspace, ben):
    ana = machine("ana").join(server, workspace, server.token("ana-laptop"))
    ana.add("Use Tailwind", scope="UI")
    ana.exchange()
    ben.exchange()
    assert ben.json("get", "ui-001")["decision"]["author"] == "ana-laptop"
    assert ana.state() == "in sync"


def test_themes_documents_and_edges_transfer(ana, ben):
    ana.cli("add", "goal", "Ship")
    ana.cli("add", "action", "Build")
    ana.cli("link", "goal-001", "action-001")
    ana.cli("themes", "create", "launch")
    ana.cli("doc", "attach", "goal-001", ana.write("plan.txt", "the plan"))
    ana.exchange()
    ben.exchange()
    counts = ben.json("remote", "status")["local"]
    assert [counts[kind] for kind in ("nodes", "edges", "themes", "documents")] == [2, 1, 1, 1]
    assert [file.read_text() for file in (ben.home.path / "documents").glob("*/*")] == ["the plan"]


def test_files_reach_the_server_but_decide_nothing_in_a_checkout_without_them(ana, ben, server, workspace):
    adr = "# Use Postgres\n\n## Status\n\n{}\n\n## Decision\n\nWe keep orders in Postgres.\n"
    for status, shown in (("Accepted", "active"), ("Deprecated", "deprecated")):
        ana.write("docs/adr/0001-use-postgres.md", adr.format(status))
        assert ana.state() == "files differ"
        ana.commit()
        assert ana.state() == "local ahead"
        ana.exchange()
        assert ana.state() == "in sync"
        assert server.call(server.token(), "get_decision", workspace, id="adr-001")["decision"]["status"] == shown
    ben.exchange()
    assert (ben.decisions(), ben.state()) == ({}, "in sync")


def test_one_persons_uncommitted_sync_takes_nothing_from_the_others(ana, ben):
    ana.add("Use Tailwind", scope="UI")
    for one in (ana, ben):
        one.exchange()
    assert ben.decisions() == {"ui-001": "Use Tailwind"}
    ana.cli("sync")
    for one in (ana, ben):
        one.exchange()
    assert (ben.decisions(), ana.state(), ben.state()) == ({"ui-001": "Use Tailwind"}, "in sync", "in sync")
    assert ben.json("sync")["written"] == []


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"path": "src/main.py"}, "path"),
        ({"path": "../../notes.md", "source": "adr"}, "path"),
        ({"id": "global:api-001"}, "id"),
        ({"change_id": "theme:x"}, "change_id"),
        ({"updated_at": "9999-01-01T00:00:00.000000Z"}, "future"),
        ({"updated_at": "yesterday"}, "times"),
        ({"title": "x" * 10_001}, "title"),
        ({"title": 7}, "str"),
        ({"confidence": 10**30}, "confidence"),
        ({"extra": {"deep": json.loads("[" * 500 + "]" * 500)}}, "nested"),
        ({"checks": [{"kind": "regex", "match": "("}]}, "("),
        ({"record": "edge", "source": "a", "target": "a"}, "itself"),
        ({"record": "document", "node": "a", "name": "x", "content_hash": "../server"}, "SHA-256"),
    ],
)
def test_a_bad_record_is_refused_and_the_others_are_taken(server, workspace, fields, reason):
    good = {"record": "node", "change_id": "a", "id": "api-001", "title": "Good", "updated_at": clock.now()}
    body = {"records": [good | {"change_id": "b", "id": "api-002"} | fields, good]}
    receipt = server.request("POST", "/api/records", server.token(), workspace, json=body).json()
    assert receipt["added"] == 1
    assert [reason in text for text in receipt["refused"]] == [True]


def test_a_record_that_a_pull_refused_is_reported_and_fetched_again(ana, server, workspace, monkeypatch):
    server.call(server.token(), "add_node", workspace, node_type="goal", title="Ship")
    with monkeypatch.context() as slow_clock:
        slow_clock.setattr("sidecar.sharing.remote_records.CLOCK_SLACK", timedelta(days=-1))
        assert "Check the clock" in ana.cli("remote", "pull", code=1).output
        status = ana.json("remote", "status")
        assert (status["state"], len(status["refused"])) == ("remote ahead", 1)
    assert ana.json("remote", "pull")["added"] == 1
    assert ana.state() == "in sync"


def test_a_purge_gives_the_command_that_erases_the_servers_history(ana, server, workspace, by_hand):
    ana.add("The password is hunter2", scope="Ops")
    ana.exchange()
    push, purge = re.findall("`decide (.*?)`", ana.json("purge", "ops-001", "--yes")["notice"])
    ana.cli(*push.split())
    assert "hunter2" in server.cli("history", "ops-001", "--project", workspace, "--json")
    server.cli(*purge.split(), "--yes")
    assert "hunter2" not in server.cli("history", "ops-001", "--project", workspace, "--json")


def test_a_purge_skips_no_change_and_is_not_undone(ana, ben):
    ana.add("The key is hunter2", scope="Ops")
    ana.exchange()
    ana.add("Queued before the purge", scope="Ops")
    ana.cli("purge", "ops-001", "--yes")
    ana.cli("remote", "pull")
    assert "hunter2" not in ana.cli("history", "--json").stdout
    ana.exchange()
    ben.exchange()
    assert ben.decisions() == {"ops-002": "Queued before the purge"}


def test_the_queue_outlasts_an_outage_and_a_restored_server(machine, tmp_path):
    with Server(tmp_path / "server") as server:
        token = server.token()
        ana = machine("ana").join(server, "shop", token)
        ana.add("In the backup")
        ana.exchange()
        shutil.copytree(server.home / "workspaces", tmp_path / "backup")
        ana.add("Acknowledged, then lost")
        ana.cli("remote", "push")
        command = ["decide", "remote", "watch", "--json"]
        with subprocess.Popen(command, cwd=ana.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as watcher:
            try:
                assert b"Watching" in watcher.stderr.readline()
                server.kill()
                ana.add("Written offline")
                assert "Can't reach" in ana.cli("remote", "push", code=1).output
                assert "The queue holds 1 record." in ana.cli("remote", "status", code=1).output
                shutil.rmtree(server.home / "workspaces")
                shutil.copytree(tmp_path / "backup", server.home / "workspaces")
                server.start()
                server.call(token, "add_decision", "shop", scope="API", decision="Written after the restore")
                ana.exchange()
                while json.loads(watcher.stdout.readline()).get("title") != "Written offline":
                    pass
            finally:
                watcher.kill()
        history = server.call(token, "get_history", "shop")["entries"]
        assert sorted(entry["title"] for entry in history) == sorted(ana.decisions().values())
        assert len(history) == 4


def test_adopt_never_repoints_and_a_dry_run_writes_nothing(repo, server, tmp_path, home):
    repo.cli("remote", "login", server.url, stdin=server.token())
    names = ("aimed", "recorded", "shared", "unused")
    aimed, recorded, shared, _ = (Repo.create(tmp_path / "code" / name) for name in names)
    aimed.write(".decisions/config.toml", '[remote]\nurl = "https://other.example"\n')
    recorded.add("Use Tailwind")
    shared.write(".decisions/config.toml", "# ours\n")

    def adopt(*options):
        reply = repo.json("remote", "adopt", tmp_path / "code", "--url", server.url, *options)
        return [one["result"] for one in reply["projects"]]

    def files():
        found = (*(tmp_path / "code").rglob("*"), *(home / "workspaces").rglob("*"))
        return {file: file.read_bytes() for file in found if file.is_file()}

    before = files()
    assert adopt("--dry-run") == ["skipped", "would adopt", "would adopt"]
    assert files() == before
    assert adopt() == ["skipped", "adopted", "adopted"]
    assert adopt() == ["skipped", "unchanged", "unchanged"]
    assert recorded.json("remote", "status")["workspace"] == "recorded"
