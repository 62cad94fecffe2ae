"""Run the MCP conformance scenarios that suit any server, and Inspector's strict listing, on the team server.

Needs Node 22 or later. The pinned tools are installed into a temporary folder, or into the folder given.

    python scripts/conformance.py [FOLDER]
"""

import os
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import uvicorn

from sidecar.disk.home import Home
from sidecar.server.app import create_app
from sidecar.service.team.workspaces import Team
from sidecar.store.coordination import Embedded

PACKAGES = (
    "conformance-handshake@npm:@modelcontextprotocol/conformance@0.1.16",
    "conformance-modern@npm:@modelcontextprotocol/conformance@0.2.0-alpha.12",
    "@modelcontextprotocol/inspector@2.19.0",
)
BOTH_ERAS = ("tools-list", "resources-list", "prompts-list", "server-sse-multiple-streams", "dns-rebinding-protection")
SUITES = {
    "conformance-handshake": ((), ("server-initialize", "ping", *BOTH_ERAS)),
    "conformance-modern": (
        ("--spec-version", "2026-07-28"),
        ("caching", "http-header-validation", "sep-2164-resource-not-found", *BOTH_ERAS),
    ),
}


def start(home):
    """The real app, behind a shim that adds a token: the conformance runner can't send one."""
    team = Team(home, Embedded(home))
    app, header = create_app(team, (), rate=1000), f"Bearer {team.tokens.create('conformance')}".encode()

    async def signed_in(scope, receive, send):
        await app(scope | {"headers": [*scope.get("headers", ()), (b"authorization", header)]}, receive, send)

    listener = socket.create_server(("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(signed_in, log_level="warning"))
    threading.Thread(target=server.run, args=([listener],), daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"


def commands(modules, url):
    for suite, (options, scenarios) in SUITES.items():
        for scenario in scenarios:
            runner = modules / suite / "dist" / "index.js"
            yield f"{suite} {scenario}", [runner, "server", "--url", url, "--scenario", scenario, *options]
    for era in ("legacy", "modern"):
        listing = ["--transport", "http", "--protocol-era", era, "--method", "tools/list", "--strict"]
        yield f"inspector {era}", [modules / ".bin" / "mcp-inspector", "--cli", url, *listing]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        tools = Path(sys.argv[1] if sys.argv[1:] else scratch).resolve()
        quietly = ("--silent", "--ignore-scripts", "--no-audit", "--no-fund")
        subprocess.run(["npm", "install", "--prefix", tools, *quietly, *PACKAGES], check=True)
        failed = False
        for name, command in commands(tools / "node_modules", start(Home(Path(scratch) / "home"))):
            env = os.environ | {"HOME": scratch}
            done = subprocess.run(["node", *command], cwd=scratch, env=env, capture_output=True, text=True, timeout=300)
            print("FAILED" if done.returncode else "passed", name, flush=True)
            if done.returncode:
                failed = True
                print(done.stdout[-3000:], done.stderr[-3000:], sep="\n")
    sys.exit(failed)


if __name__ == "__main__":
    main()
