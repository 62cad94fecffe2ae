"""Real servers on loopback, each in a folder of its own: ours, PostgreSQL and SeaweedFS."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client
from websockets.sync.client import connect

from sidecar.disk.home import Home
from sidecar.service.team.storage import coordination
from sidecar.service.team.tokens import Tokens
from tests.support import Agent, need, program

LOOPBACK = "127.0.0.1"


def free_ports(count):
    with ExitStack() as held:
        return [held.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)]


def eventually(condition, seconds=90):
    """The first true value of `condition`, which may fail to connect meanwhile."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx2.TransportError):
            if found := condition():
                return found
        time.sleep(0.05)
    raise AssertionError(f"Still false after {seconds} s: {condition}")


def headers(token, pin=""):
    return ({"Authorization": f"Bearer {token}"} if token else {}) | ({"X-Decide-Workspace": pin} if pin else {})


class Server:
    """A `decide server` process. `env` holds the settings of a replica."""

    def __init__(self, home, *options, env=None):
        self.home, self.options, self.env = Path(home), options, env or {}
        self.home.mkdir(parents=True, exist_ok=True)
        self.output = self.home / "output.txt"
        self.port = free_ports(1)[0]
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.http = httpx2.Client(base_url=self.url, trust_env=False, timeout=120)

    def start(self):
        without_aws = {name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "DECIDE_"))}
        own = {"DECIDE_HOME": str(self.home), "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(self.home / "no-models")}
        with self.output.open("ab") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "sidecar.cli", "server", "--port", str(self.port), *self.options],
                env=without_aws | own | self.env,
                cwd=self.home,
                stdout=output,
                stderr=output,
            )
        eventually(lambda: self.process.poll() is not None or self.http.get("/healthz").is_success)
        assert self.process.poll() is None, self.output.read_text()
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *error):
        self.kill()
        self.http.close()

    def token(self, name=None, *workspaces, read_only=False):
        with closing(coordination(Home(self.home), self.env.get("DECIDE_DATABASE_URL", ""))) as shared:
            return Tokens(shared).create(name or os.urandom(4).hex(), workspaces, read_only=read_only)

    def cli(self, *arguments):
        """An administrator's command, on the server's own home."""
        from click.testing import CliRunner

        from sidecar.cli.main import decide

        done = CliRunner().invoke(decide, arguments, env={"DECIDE_HOME": str(self.home), **self.env})
        assert done.exit_code == 0, done.output
        return done.stdout

    def request(self, method, path, token, pin="", **options):
        return self.http.request(method, path, headers=headers(token, pin) | options.pop("headers", {}), **options)

    def call(self, token, tool, /, pin="", **arguments):
        """One tool call with no handshake, as a script would make it. A tool's failure comes back as `error`."""
        reply = self.request("POST", "/mcp", token, pin, json=tool_call(tool, arguments))
        return tool_result(reply)

    @asynccontextmanager
    async def agent(self, token, mode="auto", client="test-client", **extra_headers):
        async with httpx2.AsyncClient(headers=headers(token) | extra_headers, trust_env=False, timeout=120) as http:
            transport = streamable_http_client(f"{self.url}/mcp", http_client=http)
            info = mcp.types.Implementation(name=client, version="1")
            async with mcp.Client(transport, mode=mode, client_info=info) as connected:
                yield Agent(connected)

    def events(self, token, query="", pin="", **options):
        address = f"ws://{LOOPBACK}:{self.port}/events?{query}"
        return connect(address, additional_headers=headers(token, pin), proxy=None, open_timeout=60, **options)


def tool_call(tool, arguments):
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}


def tool_result(reply):
    assert reply.status_code == 200, reply.text
    return json.loads(reply.json()["result"]["content"][0]["text"])


def next_frame(events):
    return json.loads(events.recv(timeout=60))


@contextmanager
def _running(command, folder, **options):
    with (folder / "output.txt").open("wb") as output:
        process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=output, stderr=output, **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def postgres():
    """Yields its URL."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    programs = Path(need(found, "PostgreSQL")).resolve().parent
    user = {"user": "nobody"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}  # it refuses to run as root
    with tempfile.TemporaryDirectory() as name:
        folder, (port,) = Path(name), free_ports(1)
        if user:
            shutil.chown(folder, **user)

        def run(*command):
            subprocess.run([programs / command[0], *command[1:]], cwd=folder, check=True, capture_output=True, **user)

        run("initdb", "-D", "data", "-U", "decide", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        settings = f"-c listen_addresses={LOOPBACK} -c port={port} -c unix_socket_directories=''"
        run("pg_ctl", "start", "-D", "data", "-l", "output.txt", "-o", settings)
        try:
            yield f"postgresql://decide@{LOOPBACK}:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-D", "data", "-m", "immediate")


def s3_environment(endpoint):
    """Everything is given, so that no S3 client goes looking for a region or for keys."""
    keys = {"AWS_ACCESS_KEY_ID": "decide", "AWS_SECRET_ACCESS_KEY": "only-for-tests"}
    return {"AWS_ENDPOINT_URL": endpoint, "AWS_REGION": "us-east-1", "AWS_DEFAULT_REGION": "us-east-1", **keys}


@contextmanager
def seaweed():
    """Yields the environment that reaches its bucket, which is named decide."""
    weed = program("weed")
    services = ("master", "volume", "filer", "s3")
    names = [f"{service}.port{suffix}" for service in services for suffix in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    env = s3_environment(f"http://{LOOPBACK}:{ports['s3.port']}")
    keys = {"accessKey": env["AWS_ACCESS_KEY_ID"], "secretKey": env["AWS_SECRET_ACCESS_KEY"]}
    with tempfile.TemporaryDirectory() as name, httpx2.Client(trust_env=False, timeout=60) as http:
        folder = Path(name)
        identity = {"name": "decide", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = {
            **ports,
            **dict.fromkeys(("ip", "ip.bind", "s3.ip.bind"), LOOPBACK),
            "dir": folder,
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 32,
            "volume.minFreeSpace": 0,
            "s3.config": folder / "s3.json",
            "s3.port.iceberg": 0,
            "s3.localSocket": folder / "s3.sock",
            "filer.localSocket": folder / "filer.sock",
        }
        with _running([weed, "server", "-s3", *(f"-{key}={value}" for key, value in options.items())], folder):
            first = f"http://{LOOPBACK}:{ports['filer.port']}/buckets/decide/first"
            eventually(lambda: http.put(first, content=b"makes the bucket and its volumes").is_success)
            eventually(lambda: http.get(env["AWS_ENDPOINT_URL"] + "/status").is_success)
            yield env


@contextmanager
def cluster():
    """Yields the environment of a replica."""
    with postgres() as database, seaweed() as s3:
        yield {"DECIDE_DATABASE_URL": database, "DECIDE_STORAGE_URL": "s3://decide/team", **s3}
