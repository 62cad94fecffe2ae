"""Replicas, against real PostgreSQL and SeaweedFS."""

import os
import threading
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain

import pytest

from scripts.bench.server_load import arena
from sidecar.disk.home import Home
from sidecar.model.errors import DecideError, StoreError
from sidecar.model.records import Node
from sidecar.service.team.storage import coordination
from sidecar.service.team.workspaces import Team
from sidecar.store import fenced
from sidecar.store.blobs import content_hash
from sidecar.store.table import Table
from sidecar.workspace.writing import new_change_id, writing
from tests.server.services import (
    LOOPBACK,
    Server,
    cluster,
    eventually,
    next_frame,
    s3_environment,
    tool_call,
    tool_result,
)
from tests.server.test_mcp import HELLO
from tests.support import CALLER, need


@pytest.fixture(scope="module")
def env():
    from importlib.util import find_spec

    need(find_spec("psycopg") and find_spec("obstore"), "the cluster extra")
    with cluster() as settings:
        yield settings


@pytest.fixture(scope="module")
def replicas(env, tmp_path_factory):
    with (
        Server(tmp_path_factory.mktemp("a"), env=env) as first,
        Server(tmp_path_factory.mktemp("b"), env=env) as second,
    ):
        yield first, second
    for server in (first, second):
        assert "Traceback" not in server.output.read_text(), server.output.read_text()


@pytest.fixture
def replica(env, monkeypatch, tmp_path, workspace):
    """Makes the test's workspace as a new replica in this process sees it."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    with ExitStack() as stack:

        def make(name=workspace):
            home = Home(tmp_path / os.urandom(4).hex())
            shared = stack.enter_context(closing(coordination(home, env["DECIDE_DATABASE_URL"], "s3://decide/team")))
            return Team(home, shared).project(name, create=True)

        yield make


def goal(title):
    return Node(change_id=new_change_id(), title=title, node_type="goal")


def add(project, *titles):
    with writing(project, CALLER) as change:
        for title in titles:
            change.create(goal(title))


def log(project):
    return [(seq, one.record.id, one.record.title) for (seq, _), one in project.log.refresh().revisions_after(0)]


def numbered(*titles):
    return [(seq, f"goal-{seq:03d}", title) for seq, title in enumerate(titles, 1)]


def in_the_bucket(project):
    bucket = project.sidecar.shared.blobs
    tables = (bucket.table(project.name, name) for name in bucket.tables(project.name))
    return [(row.seq, row.entry().record.title) for table in tables for row in chain.from_iterable(table.rows(0))]


def take_the_lock_away(project):
    sql = "SELECT pg_terminate_backend(pid, 5000) FROM pg_locks WHERE locktype = 'advisory' AND granted"
    assert project.sidecar.shared.query(sql) == [(True,)]


def stall_before(monkeypatch, owner, method, meanwhile):
    """The next call of a method waits while something else happens."""
    real = getattr(owner, method)

    def stalled(*arguments, **options):
        monkeypatch.setattr(owner, method, real)
        meanwhile()
        return real(*arguments, **options)

    monkeypatch.setattr(owner, method, stalled)


@pytest.mark.parametrize("earlier", [[], ["Earlier"]], ids=["new table", "existing table"])
def test_a_replica_that_lost_its_lock_cannot_commit(replica, monkeypatch, earlier):
    stalled, successor = replica(), replica()
    add(stalled, *earlier)

    def overtake():
        take_the_lock_away(successor)
        add(successor, "Successor")

    stall_before(monkeypatch, fenced.Fenced, "commit", overtake)
    with pytest.raises(DecideError):
        add(stalled, "Stale", "Stale too")
    add(stalled, "Recovered")
    titles = (*earlier, "Successor", "Recovered")
    assert log(stalled) == log(successor) == log(replica()) == numbered(*titles)
    assert in_the_bucket(successor) == list(enumerate(titles, 1))


def test_a_late_append_only_repeats_rows_that_were_decided(replica, monkeypatch):
    monkeypatch.setattr(fenced, "TAIL_ROWS", 0)  # so that readers go to the table
    stalled, successor = replica(), replica()

    def overtake():
        take_the_lock_away(successor)
        add(successor, "Successor")

    stall_before(monkeypatch, Table, "append", overtake)
    add(stalled, "Decided")
    assert log(stalled) == numbered("Decided", "Successor")
    add(stalled, "Recovered")
    assert log(stalled) == log(successor) == log(replica()) == numbered("Decided", "Successor", "Recovered")
    assert in_the_bucket(successor) == [(1, "Decided"), (1, "Decided"), (2, "Successor"), (3, "Recovered")]


def test_a_frozen_replica_loses_the_lock_by_itself(replica, monkeypatch):
    frozen, successor = replica(), replica()

    def overtake():
        monkeypatch.setattr(fenced, "STALL_SECONDS", 30)
        add(successor, "Successor")

    monkeypatch.setattr(fenced, "STALL_SECONDS", 1)
    stall_before(monkeypatch, fenced.Fenced, "commit", overtake)
    with pytest.raises(DecideError):
        add(frozen, "Stale")
    assert log(frozen) == numbered("Successor")


def test_old_versions_do_not_pile_up_in_the_bucket(replica, monkeypatch):
    monkeypatch.setattr(fenced, "COMMITS_PER_COMPACTION", 5)
    monkeypatch.setattr(fenced, "VERSIONS_KEPT", 3)
    monkeypatch.setattr(fenced, "TAIL_ROWS", 0)
    project, titles = replica(), []
    bucket = project.sidecar.shared.blobs

    def first_version_has_gone():
        titles.append(f"Step {len(titles)}")
        add(project, titles[-1])
        return len(bucket.version_times(project.name, *bucket.tables(project.name))) < len(titles)

    eventually(first_version_has_gone)
    assert log(replica()) == numbered(*titles)


def test_a_commit_that_did_not_reach_the_bucket_is_copied_by_the_next(replica, monkeypatch):
    def outage():
        raise StoreError("S3 is down")

    stall_before(monkeypatch, Table, "append", outage)
    add(replica(), "First")
    other = replica()
    assert log(other) == numbered("First")
    add(other, "Second")
    assert in_the_bucket(other) == [(1, "First"), (2, "Second")]


@pytest.mark.parametrize("restored", ["empty", "older", "failed over"])
def test_the_bucket_mends_a_restored_database(replica, workspace, restored):
    name = f"{workspace} é#100%=~"
    project = replica(name)
    query = project.sidecar.shared.query
    add(project, "First")
    (backup,) = query("SELECT * FROM heads WHERE workspace = ?", name)
    add(project, "Second")
    query("DELETE FROM tail WHERE workspace = ?", name)
    query("DELETE FROM heads WHERE workspace = ?", name)
    if restored != "empty":
        query("INSERT INTO heads VALUES (?, ?, ?, ?, ?, ?)", *backup)
    if restored == "failed over":
        with pytest.raises(StoreError, match="Try again"):
            add(project, "Would be the second seq 2")
    else:
        project = replica(name)
        project.sidecar.shared.prepare()
    assert name in project.sidecar.names()
    add(project, "Third")
    assert log(project) == numbered("First", "Second", "Third")


def test_a_table_whose_creation_was_cut_short_is_passed_over(replica, workspace):
    from obstore.store import S3Store

    files = S3Store.from_url("s3://decide/team", client_options={"allow_http": True})
    files.put(f"workspaces/{workspace}/log-0.lance/_transactions/0.txn", b"no version followed")
    project = replica()
    project.sidecar.shared.prepare()
    add(project, "First")
    assert log(replica()) == numbered("First")


def test_a_store_that_ignores_conditional_writes_is_refused(replica, env, monkeypatch, repo):
    objects = {}

    class Careless(BaseHTTPRequestHandler):
        def answer(self, body=b""):
            self.send_response(200)
            for header in {
                "ETag": '"1"',
                "Last-Modified": self.date_time_string(),
                "Content-Length": len(body),
            }.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def do_PUT(self):
            objects[self.path] = self.rfile.read(int(self.headers["Content-Length"]))
            self.answer()

        def do_GET(self):
            self.answer(objects[self.path])

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.answer(b"<DeleteResult><Deleted><Key>probe</Key></Deleted></DeleteResult>")

    with ThreadingHTTPServer((LOOPBACK, 0), Careless) as store:
        threading.Thread(target=store.serve_forever, args=(0.01,), daemon=True).start()
        for name, value in s3_environment(f"http://{LOOPBACK}:{store.server_port}").items():
            monkeypatch.setenv(name, value)
        assert "ignores conditional writes" in repo.cli("server", "--port", "0", code=1).output
        store.shutdown()


def test_replicas_share_tokens_sessions_leases_documents_and_events(replicas, workspace):
    first, second = replicas
    token = first.cli("server", "token", "create", "shared", "--workspace", workspace).strip()
    hello = first.request(
        "POST", "/mcp", token, json={"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
    )
    session = {"Mcp-Session-Id": hello.headers["mcp-session-id"]}
    call = tool_call("add_decision", {"decision": "Shard by tenant"})
    with first.events(token) as events:
        key = tool_result(second.request("POST", "/mcp", token, json=call, headers=session))["decision"]["change_id"]
        assert next_frame(events)["change_id"] == key
    assert first.call(token, "search_decisions", query="tenant")["results"]
    assert "locked by shared / script" in first.call(first.token(), "add_decision", workspace, decision="No")["error"]

    path = f"/api/documents/{content_hash(b'plan')}"
    document = {"record": "document", "node": key, "content_hash": content_hash(b"plan"), "name": "plan.txt"}
    first.request("POST", "/api/records", token, json={"records": [document]})
    assert second.request("GET", path, first.token(), params={"workspace": workspace}).status_code == 410
    first.request("PUT", path, token, content=b"plan")
    assert second.request("GET", path, token).content == b"plan"

    second.cli("server", "token", "revoke", "shared")
    assert first.request("GET", path, token).status_code == 401


def test_replicas_recover_when_the_database_drops_their_connections(replicas, replica, workspace):
    first, second = replicas
    token = first.token()
    with first.events(token, pin=workspace) as events:
        others = "backend_type = 'client backend' AND pid != pg_backend_pid()"
        replica().sidecar.shared.query(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
        assert "node" in second.call(token, "add_node", workspace, node_type="goal", title="After")
        assert next_frame(events)["title"] == "After"


def test_nothing_acknowledged_is_lost_or_doubled_when_a_replica_is_killed(replicas):
    assert arena(list(replicas), seconds=8)["acknowledged"] >= 10
