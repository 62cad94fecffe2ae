"""Real repositories and real processes, for tests to drive."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from sidecar.disk.home import Home
from sidecar.model.records import Caller
from sidecar.service import Sidecar

CALLER = Caller("cli")
MACHINE_ENVIRONMENT = dict(os.environ)


def need(found, what):
    """Skip when an editor, a browser or a server is missing, except in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


def program(name):
    return need(shutil.which(name), f"{name} on PATH")


def download_model():
    script = (
        "from huggingface_hub import constants, hf_hub_download as get\n"
        "for name in ('tokenizer.json', 'onnx/model_quantized.onnx'):\n"
        "    try: get('Xenova/all-MiniLM-L6-v2', name, local_files_only=True)\n"
        "    except OSError: get('Xenova/all-MiniLM-L6-v2', name)\n"
        "print(constants.HF_HUB_CACHE)"
    )
    done = subprocess.run([sys.executable, "-c", script], env=MACHINE_ENVIRONMENT, capture_output=True, text=True)
    return need(done.stdout.strip(), "the default model, or a network to download it")


class Agent:
    """An MCP client whose calls return the tool's JSON."""

    def __init__(self, client):
        self.client = client

    async def call(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return json.loads(result.content[0].text)

    async def refused(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content[0].text
        return json.loads(result.content[0].text)["error"]


class Repo:
    def __init__(self, root):
        self.root = Path(root).resolve()

    @classmethod
    def create(cls, root, commit=True):
        root.mkdir(parents=True)
        made = cls(root)
        made.git("init", "-q")
        if commit:
            made.write("README.md", f"# {root}\n")
            made.commit()
        return made

    def git(self, *arguments):
        return subprocess.run(["git", *arguments], cwd=self.root, check=True, capture_output=True, text=True).stdout

    def clone(self, root):
        self.git("clone", "-q", str(self.root), str(root))
        return Repo(root)

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text), encoding="utf-8", newline="")
        return file

    def commit(self, message="Change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def project(self):
        """As a new process would see it."""
        return Sidecar(Home(), self.root).project()

    def add(self, decision, globally=False, **fields):
        """Record a decision in this process, which is far quicker than starting one."""
        from sidecar.service import decisions
        from sidecar.service.arguments import DecisionFields

        parsed = DecisionFields.parse({"decision": decision, **fields})
        return decisions.add(self.project(), CALLER, parsed, force=True, globally=globally).node

    def decide(self, *arguments, code=0, stdin="", env=None):
        """Run the installed command. Use it where the process matters: a write costs over a second."""
        done = subprocess.run(
            ["decide", *map(str, arguments)],
            cwd=self.root,
            input=stdin,
            capture_output=True,
            text=True,
            env=os.environ | (env or {}),
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def cli(self, *arguments, code=0, stdin=None):
        """Run the same command inside this process."""
        from contextlib import chdir

        from click.testing import CliRunner

        from sidecar.cli.main import decide

        with chdir(self.root):
            done = CliRunner().invoke(decide, list(map(str, arguments)), input=stdin, catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done

    def json(self, *arguments, code=0):
        return json.loads(self.cli(*arguments, "--json", code=code).stdout)

    @asynccontextmanager
    async def agent(self, mode="auto", process=True):
        """The official client, on a real `decide-mcp` process or on the same server in memory."""
        import mcp

        from sidecar.mcp.server import create_server

        if process:
            server = mcp.StdioServerParameters(command="decide-mcp", cwd=self.root, env=dict(os.environ))
        else:
            server = create_server(Sidecar(Home(), self.root))
        async with mcp.Client(server, mode=mode) as client:
            yield Agent(client)
