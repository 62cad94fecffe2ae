"""Starting an installed agent on a prompt, unattended, allowed only to read and to call some of our tools.

No file of the user's or the repository's is changed.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from sidecar.connect import commands, connected
from sidecar.connect.clients import clients
from sidecar.connect.entries import SERVER_NAME
from sidecar.disk import programs
from sidecar.disk.home import Home
from sidecar.model.errors import NotFoundError, RefusedError, UnavailableError
from sidecar.model.records import Value

TOOLS = ("get_coverage", "try_checks", "get_decision", "search_decisions", "update_decision", "add_decision")
MARKS = ("DECIDE_ENFORCING", "GEMINI_CLI_DECIDE_ENFORCING")
"""Either variable holds our server to the job. In GitHub Actions, Gemini CLI passes on only those with its prefix."""
_POLL_SECONDS = 1.0
_ERROR_CHARACTERS = 2_000


class Installed(Value, frozen=True):
    key: str
    name: str
    program: str


class _Job(Value, frozen=True):
    program: str
    root: Path
    server: dict[str, object]
    scratch: Path
    """A folder for files that the client must be given."""


def _claude(job: _Job) -> list[str]:
    """Unattended, it doesn't ask whether the folder is trusted, so the repository's settings and hooks are left out."""
    allowed = ",".join(f"mcp__{SERVER_NAME}__{tool}" for tool in TOOLS)
    options = ["--print", "--setting-sources", "user", "--permission-mode", "dontAsk", "--tools", "Read,Grep,Glob"]
    servers = json.dumps({"mcpServers": {SERVER_NAME: job.server}})
    return [*options, "--strict-mcp-config", "--mcp-config", servers, "--allowedTools", allowed]


def _codex(job: _Job) -> list[str]:
    """It reads through a shell, which its sandbox keeps from writing. Its other servers are turned off by name."""
    import tomlkit

    listed = subprocess.run([job.program, "mcp", "list", "--json"], cwd=job.root, capture_output=True, text=True)
    if listed.returncode:
        raise UnavailableError(f"Codex can't list its servers: {listed.stderr[-_ERROR_CHARACTERS:].strip()}")
    servers = tomlkit.inline_table()
    servers.update({one["name"]: {"enabled": False} for one in json.loads(listed.stdout)})
    awaited = {"required": True, "startup_timeout_sec": 60}  # or on a busy machine it begins without our tools
    servers[SERVER_NAME] = job.server | awaited | {"enabled": True, "enabled_tools": list(TOOLS)}
    settings = [f"mcp_servers={servers.as_string()}", 'approval_policy="never"', 'web_search="disabled"']
    settings += ["features.apps=false", "features.plugins=false"]
    return ["exec", "--sandbox", "read-only", "--ignore-rules", *(f"--config={one}" for one in settings)]


def _copilot(job: _Job) -> list[str]:
    servers = {"mcpServers": {SERVER_NAME: job.server | {"type": "stdio", "args": [], "tools": list(TOOLS)}}}
    available = ",".join(["view", "grep", "rg", "glob", *(f"{SERVER_NAME}-{tool}" for tool in TOOLS)])
    options = ["--silent", "--no-ask-user", "--disable-builtin-mcps", "--additional-mcp-config", json.dumps(servers)]
    return [*options, f"--available-tools={available}", f"--allow-tool={SERVER_NAME}"]


def _gemini(job: _Job) -> list[str]:
    """It takes a server only from its settings, and starts none in a folder that the user hasn't trusted."""
    reading = ["read_file", "read_many_files", "grep_search", "glob", "list_directory"]
    rules = [
        'toolName = "*"\ndecision = "deny"\npriority = 900',
        f'toolName = {json.dumps(reading)}\ndecision = "allow"\npriority = 950',
        f'mcpName = "{SERVER_NAME}"\ntoolName = {json.dumps(TOOLS)}\ndecision = "allow"\npriority = 950',
    ]
    policy = job.scratch / "policy.toml"
    policy.write_text("".join(f"[[rule]]\n{rule}\n" for rule in rules), encoding="utf-8")
    options = ["--approval-mode", "default", "--policy", str(policy), "--allowed-mcp-server-names", SERVER_NAME]
    return [*options, "--prompt", "Begin."]


_OPTIONS = {"claude-code": _claude, "codex": _codex, "copilot": _copilot, "gemini": _gemini}
NAMES = tuple(_OPTIONS)


def installed(root: Path, name: str | None = None) -> Installed | None:
    """The agent with this name, which must be there, or else the first that is."""
    known = clients()
    for key in [name] if name else NAMES:
        if not (program := programs.find(known[key].program)):
            continue
        if key != "gemini" or known[key].name in connected(root):
            return Installed(key, known[key].name, program)
        if name:
            raise RefusedError("Gemini CLI takes servers only from its settings. Run `decide connect gemini` first.")
    if name:
        raise NotFoundError(f"{known[name].name} is not installed: there is no `{known[name].program}` on PATH.")
    return None


def run(agent: Installed, root: Path, home: Home, prompt: str, model: str, meanwhile: Callable[[], None]) -> str:
    """The agent's last words. `meanwhile` is called every second until it ends."""
    variables = {"DECIDE_HOME": str(home.path), "DECIDE_PROJECT": str(root), **dict.fromkeys(MARKS, "1")}
    server: dict[str, object] = {"command": commands.server(shared=False), "env": variables}
    with tempfile.TemporaryDirectory(prefix="decide-") as folder:
        options = _OPTIONS[agent.key](_Job(agent.program, root, server, Path(folder)))
        given, said, errors = (Path(folder, name) for name in ("prompt", "output", "errors"))
        given.write_text(prompt, encoding="utf-8")
        command = [agent.program, *options, *([f"--model={model}"] if model else [])]
        with given.open("rb") as stdin, said.open("wb") as stdout, errors.open("wb") as stderr:
            environment = os.environ | variables  # for a client that starts the server from its own settings
            process = subprocess.Popen(command, cwd=root, env=environment, stdin=stdin, stdout=stdout, stderr=stderr)
        _wait(process, meanwhile)
        answer, complaint = (file.read_text(encoding="utf-8", errors="replace").strip() for file in (said, errors))
    if process.returncode:
        last = f"{complaint}\n{answer}".strip()[-_ERROR_CHARACTERS:]
        raise UnavailableError(f"{agent.name} ended with code {process.returncode}.\n{last}".strip())
    return answer


def _wait(process: "subprocess.Popen[bytes]", meanwhile: Callable[[], None]) -> None:
    try:
        while True:
            try:
                process.wait(_POLL_SECONDS)
                return
            except subprocess.TimeoutExpired:
                meanwhile()
    finally:
        process.terminate()  # it must not go on spending after we are interrupted
