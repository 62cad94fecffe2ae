"""The parts of `wide.py` that need a server on loopback: the viewer, the team server and a stand-in for Gemini."""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import corpus
import harness
import httpx2
from harness import CHANCE, Times, Workspace, cli, milliseconds, typical
from websockets.sync.client import connect

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from tests import loopback

READS = ("/healthz", "/metrics", "/api/identity", "/api/records", "/ui/", "/ui/api/workspaces", "/ui/api/graph")
VIEWS = ("opening", "graph", "node", "search", "attention", "lint", "folders", "weakened")


@contextmanager
def running(ours: Workspace, *arguments: object) -> Iterator[subprocess.Popen]:
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["decide", *map(str, arguments)], cwd=ours.root, env=ours.variables, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def viewer(ours: Workspace, id: str) -> Times:
    def start() -> None:
        with running(ours, "ui", "--json") as process:
            httpx2.get(json.loads(process.stdout.readline())["url"], trust_env=False).raise_for_status()

    yield "decide ui, until the page is served", typical(start, 3)
    with running(ours, "ui", "--json") as process, httpx2.Client(timeout=120, trust_env=False) as http:
        page = httpx2.URL(json.loads(process.stdout.readline())["url"])
        for view in VIEWS:  # once each, since most answers are kept until the next write
            address = page.copy_with(path=f"/api/{view}").copy_merge_params({"id": id, "q": corpus.query(CHANCE)})
            yield f"viewer {view}", milliseconds(lambda address=address: http.get(address).raise_for_status())


def team(ours: Workspace) -> Times:
    """An empty server is given the whole workspace, and is then asked about it."""
    host = Workspace(ours.root, ours.home.with_name("server"))
    shutil.rmtree(host.home, ignore_errors=True)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url, start = f"http://127.0.0.1:{port}", time.perf_counter()
    token = host.run("decide", "server", "token", "create", "bench").strip()
    yield "decide server token create", (time.perf_counter() - start) * 1000
    asking = {"headers": {"Authorization": f"Bearer {token}"}, "params": {"workspace": ours.root.name}}
    with (
        running(host, "server", "--port", port),
        httpx2.Client(base_url=url, timeout=120, trust_env=False, **asking) as http,
    ):
        yield "decide server, until it answers", milliseconds(partial(wait_for, http))
        yield "decide remote login", milliseconds(partial(ours.run, "decide", "remote", "login", url, stdin=token))
        linked = ("remote init {url}", "remote push", "remote pull", "remote status", "remote adopt . {url} --dry-run")
        yield from cli(ours, {"url": url}, linked, once=True)
        yield "decide remote watch, until it prints a write", milliseconds(partial(watch, ours))
        yield from cli(ours, {"url": url}, ("remote disconnect", "remote logout {url}"), once=True)
        yield from routes(http)
        managing = ("server workspace {name}", "server token list", "server token revoke bench")
        yield from cli(host, {"name": ours.root.name}, managing, once=True)


def watch(ours: Workspace) -> None:
    with running(ours, "remote", "watch", "--since", "0") as process:
        assert process.stdout.readline()


def wait_for(http: httpx2.Client) -> None:
    for _ in range(2_000):
        with suppress(httpx2.ConnectError):
            http.get("/healthz")
            return
        time.sleep(0.01)
    raise RuntimeError("The server did not start.")


def routes(http: httpx2.Client) -> Times:
    document = os.urandom(100_000)
    digest = hashlib.sha256(document).hexdigest()
    stored = f"/api/documents/{digest}"

    def send(**record: str) -> None:
        times = dict.fromkeys(("created_at", "updated_at"), "2026-01-01T00:00:00.000000Z")
        receipt = http.post("/api/records", json={"records": [record | times]}).raise_for_status().json()
        assert receipt["added"] == 1, receipt

    def push() -> str:
        key = str(uuid.uuid4())
        send(record="node", title=corpus.query(CHANCE), change_id=key, id=f"pushed-{CHANCE.randrange(10**6):06}")
        return key

    def call(tool: str, **arguments: object) -> None:
        params = {"name": tool, "arguments": {"workspace": http.params["workspace"], **arguments}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        reply = http.post("/mcp", json=message, headers={"Accept": "application/json, text/event-stream"})
        assert '"isError":false' in reply.raise_for_status().text, reply.text

    for path in READS:
        yield f"GET {path}", typical(lambda path=path: http.get(path).raise_for_status(), 5)
    yield "POST /api/records", typical(push)
    yield "PUT /api/documents", typical(lambda: http.put(stored, content=document).raise_for_status())
    send(record="document", node=push(), content_hash=digest, name="bench.bin")
    for path in (stored, f"/ui{stored}"):
        yield f"GET {path.rpartition('/')[0]}", typical(lambda path=path: http.get(path).raise_for_status())
    yield "POST /mcp, get_status", typical(partial(call, "get_status"))
    yield "POST /mcp, add_node", typical(lambda: call("add_node", node_type="goal", title=corpus.query(CHANCE)))
    address = str(http.base_url.copy_with(scheme="ws", path="/events", params=http.params))
    with connect(address, additional_headers={"Authorization": http.headers["Authorization"]}, proxy=None) as events:
        yield "POST /api/records, until /events tells of it", typical(lambda: (push(), events.recv(60)))


def gemini(ours: Workspace) -> Times:
    with loopback.serving(loopback.Gemini().answer) as address:
        variables = ours.variables | {"GOOGLE_GEMINI_BASE_URL": address}
        setup = partial(harness.run, "decide", "setup", cwd=ours.root, variables=variables, stdin=loopback.KEY)
        yield "decide setup, with a mock of Gemini", milliseconds(setup)
