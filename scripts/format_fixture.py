"""Save what this release stores, for every later one to open: python scripts/format_fixture.py tests/store/team-N.zip

The archive holds a home, a repository, a backup and a server's home, and the replies that this release gave about them.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

TOP = Path("/tmp/example")  # it ends up in the archive, so it must be nobody's own
DECIDE = [sys.executable, "-P", "-m", "sidecar.cli"]
ADR = "# 1. Use PostgreSQL\n\n## Status\n\nAccepted\n\n## Decision\n\nWe will use PostgreSQL.\n"
ENVIRONMENT = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(TOP / "none"), "GIT_CONFIG_GLOBAL": os.devnull}


def run(*command: str, home: str = "home", stdin: str = "") -> str:
    environment = ENVIRONMENT | {"DECIDE_HOME": str(TOP / home)}
    return subprocess.check_output(command, cwd=TOP / "shop", env=environment, input=stdin, text=True)


def decide(*arguments: str, home: str = "home", stdin: str = "") -> str:
    return run(*DECIDE, *arguments, home=home, stdin=stdin)


def commit() -> None:
    run("git", "add", "-A")
    run("git", "commit", "-qm", "Decide")


def record() -> None:
    (TOP / "shop/docs/adr").mkdir(parents=True)
    (TOP / "shop/docs/adr/0001-use-postgresql.md").write_text(ADR)
    (TOP / "shop/notes.txt").write_text("Measured.\n")
    run("git", "init", "-qb", "main")
    run("git", "config", "user.name", "tester")
    run("git", "config", "user.email", "tester@example.invalid")
    commit()
    decide("add", "-s", "API", "-d", "Use requests", "--forbid-import", "urllib3")
    decide("add", "goal", "Answer quickly")
    choice = ["-d", "Use httpx", "--rejected", "aiohttp", "--forbid-import", "requests"]
    decide("add", "-s", "API", *choice, "-r", "It is async", "--supersedes", "api-001", "--force")
    decide("add", "action", "Port the client", "--parent", "api-002")
    decide("link", "goal-001", "api-002")
    decide("doc", "attach", "api-002", "notes.txt")
    decide("edit", "adr-001", "--forbid-import", "sqlite3")
    decide("add", "-s", "UI", "-d", "A mistake")
    decide("sync")
    commit()
    decide("delete", "ui-001")
    decide("edit", "api-002", "-r", "It is async, and has timeouts")
    commit()
    decide("add", "-s", "Logs", "-d", "Log as JSON", "--forbid-import", "loguru")


def share() -> str:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token = decide("server", "token", "create", "laptop", home="server").split()[-1]
    environment = ENVIRONMENT | {"DECIDE_HOME": str(TOP / "server")}
    with subprocess.Popen([*DECIDE, "server", "--port", str(port)], env=environment) as server:
        try:
            while socket.socket().connect_ex(("127.0.0.1", port)):
                time.sleep(0.2)
            decide("remote", "login", f"http://127.0.0.1:{port}", stdin=token)
            decide("remote", "init", f"http://127.0.0.1:{port}")
            decide("remote", "push")
            decide("remote", "logout")
        finally:
            server.terminate()
    commit()
    return token


def main() -> None:
    archive = Path(sys.argv[1]).resolve().with_suffix("")
    TOP.mkdir()
    try:
        record()
        said = {"token": share(), "graph": json.loads(decide("graph", "--json"))}
        ids = [one["id"] for one in json.loads(decide("list", "--json"))["results"]]
        said["decisions"] = [json.loads(decide("get", one, "--json"))["decision"] for one in ids]
        (TOP / "said.json").write_text(json.dumps(said))
        decide("backup", str(TOP / "backup.zip"))
        run("git", "config", "--remove-section", "merge.decide")  # it names this machine's Python
        for derived in ("home/cache", "server/cache", "shop/.git/hooks", "none"):
            shutil.rmtree(TOP / derived, ignore_errors=True)
        shutil.make_archive(str(archive), "zip", TOP)
    finally:
        shutil.rmtree(TOP)


if __name__ == "__main__":
    main()
