import shutil
import sqlite3
import stat
from contextlib import closing

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from sidecar.model.limits import ATTACHMENT_BYTES
from sidecar.sharing.wire import BODY_BYTES
from tests.server.services import Server, eventually


def test_a_new_server_refuses_everything_until_it_has_a_token(tmp_path):
    with Server(tmp_path / "server", "--rate", "1", "--allow-host", "decide.example") as server:
        assert "decide server token create" in server.output.read_text()
        refused = server.request("POST", "/mcp", "")
        assert refused.status_code == 401
        assert "decide server token create" in refused.json()["error"]

        token = server.cli("server", "token", "create", "ana").removesuffix("\n")
        assert server.request("GET", "/api/identity", token, headers={"Host": "Decide.example"}).json()["name"] == "ana"
        with server.events("", f"token={token}"), pytest.raises(InvalidStatus):
            server.events("", f"token={token}x")

        eventually(lambda: server.request("GET", "/api/identity", token).status_code == 429)
        assert server.request("GET", "/api/identity", server.token()).is_success
    kept = [file for file in server.home.rglob("*") if file.is_file()]
    assert not any(token.encode() in file.read_bytes() for file in kept)
    assert stat.S_IMODE((server.home / "server" / "server.sqlite").stat().st_mode) & 0o077 == 0


def test_revoking_a_token_ends_its_requests_and_streams(server):
    token = server.token("leaver")
    assert "leaver" in server.cli("server", "token", "list")
    with server.events(token) as events:
        server.cli("server", "token", "revoke", "leaver")
        with pytest.raises(ConnectionClosed, match="revoked"):
            events.recv(timeout=60)
    assert server.request("GET", "/api/identity", token).status_code == 401


def test_a_restore_brings_back_no_token_that_was_revoked(tmp_path):
    server = Server(tmp_path / "server")
    tokens = [server.token("stays"), server.token("leaver")]
    server.cli("backup", str(tmp_path / "backup.zip"))
    shutil.copytree(server.home, tmp_path / "copy")
    server.cli("server", "token", "revoke", "leaver")
    shutil.rmtree(server.home)
    assert "work again: stays." in server.cli("backup", "--restore", str(tmp_path / "backup.zip"), "--yes")
    shutil.copytree(tmp_path / "copy", server.home, dirs_exist_ok=True)
    with server:
        assert [server.request("GET", "/api/identity", token).status_code for token in tokens] == [200, 401]


def test_a_backup_that_is_made_during_a_write_harms_no_later_token(tmp_path):
    server = Server(tmp_path / "server")
    server.token("leaver")
    with closing(sqlite3.connect(server.home / "server/server.sqlite", isolation_level=None)) as writer:
        writer.executescript("PRAGMA synchronous = OFF; BEGIN; UPDATE tokens SET read_only = 1")
        server.cli("backup", str(tmp_path / "backup.zip"))
    server.cli("server", "token", "revoke", "leaver")
    token = server.token("joiner")
    server.cli("backup", "--restore", str(tmp_path / "backup.zip"), "--yes")
    with server:
        assert "joiner" in server.request("GET", "/api/identity", token).text


def test_a_token_in_the_url_or_a_password_works_only_where_a_browser_needs_it(server):
    token = server.token()
    for path in ("/mcp", "/api/identity", "/ui/", "/metrics"):
        assert server.request("GET", f"{path}?token={token}", "").status_code == 401
    assert server.request("GET", "/ui/", "").headers["www-authenticate"].startswith("Basic")
    assert server.request("GET", "/", "", auth=("", token), follow_redirects=True).text.startswith("<!")
    assert server.request("POST", "/mcp", "", auth=("", token)).status_code == 401


@pytest.mark.parametrize(
    ("header", "status"),
    [({"Host": "rebound.example"}, 421), ({"Origin": "https://page.example"}, 403), ({"Origin": "null"}, 403)],
)
def test_a_foreign_host_or_origin_is_refused(server, header, status):
    for path in ("/mcp", "/healthz", "/api/identity"):
        assert server.request("GET", path, server.token(), headers=header).status_code == status
    with pytest.raises(InvalidStatus, match="403"):
        server.events(server.token(), origin="https://page.example")


@pytest.mark.parametrize(
    ("method", "path", "limit"),
    [("POST", "/mcp", BODY_BYTES), ("POST", "/api/records", BODY_BYTES), ("PUT", "/api/documents/a", ATTACHMENT_BYTES)],
)
def test_bodies_are_limited(server, workspace, method, path, limit):
    for body in (b" " * (limit + 1), iter([b" " * limit, b" "])):
        assert server.request(method, path, server.token(), workspace, content=body).status_code == 413


@pytest.mark.parametrize("body", [b"", b"[]", b"{", b"\xff", b"[" * 100_000, b'{"records": 1, "params": 2}'])
def test_a_malformed_body_gets_400(server, workspace, body):
    for path in ("/mcp", "/api/records"):
        json = {"Content-Type": "application/json"}
        assert server.request("POST", path, server.token(), workspace, content=body, headers=json).status_code == 400


def test_metrics_count_requests(server):
    text = server.request("GET", "/metrics", server.token()).text
    assert 'decide_request_seconds_count{area="healthz",status="200"}' in text
