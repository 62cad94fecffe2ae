"""Real coding agents, each run against a scripted model with a home of its own and only loopback to reach.

    agent = Codex(repo, tmp_path)
    agent.connect()
    run = agent.run("Fetch the page", Create("a.py", "import requests\\n"), END)
    assert "not allowed" in run.answers[0]

Steps are the same for every client. A client's class says how its model would make each of them.
"""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field

from tests.real_agents import scripted_model
from tests.real_agents.scripted_model import URL
from tests.support import need, program

SERVER = "decision-sidecar"


@dataclass
class Create:
    path: str
    text: str


@dataclass
class Replace:
    """`old` and `new` are one whole line each."""

    path: str
    old: str
    new: str


@dataclass
class Shell:
    command: str


@dataclass
class Mcp:
    """A call of one of our tools."""

    tool: str
    arguments: dict


@dataclass
class Call:
    """A call of any tool, as the client names it."""

    name: str
    input: dict | str = field(default_factory=dict)


END = None
"""The model ends its turn. Steps after it are taken only if the client sends the model back."""


@dataclass
class Run:
    opening: str
    """All that the model was given before its first step."""
    answers: list[str]
    """For each step, the text that the model was given next and hadn't seen. Empty if it wasn't asked again."""
    output: str
    """What the user saw."""


class Agent:
    name: str
    """As `decide connect` knows it."""
    executable: str

    def __init__(self, repo, folder):
        self.repo, self.folder, self.home = repo, folder, folder / "user"
        self.home.mkdir(exist_ok=True)
        self.path = program(self.executable)
        isolated = subprocess.run([program("unshare"), "-rn", "true"], capture_output=True)
        need(isolated.returncode == 0, "permission to make a network namespace")

    def environment(self, installed=True):
        """Nothing of this machine's is passed on. Without `installed`, our programs are off PATH."""
        tools = self.folder / "bin"
        if not tools.exists():
            tools.mkdir()
            (tools / "node").symlink_to(program("node"))
        ours = [os.path.dirname(shutil.which("decide-hook"))] if installed else []
        path = os.pathsep.join([*ours, str(tools), "/usr/bin", "/bin"])
        (self.home / ".profile").write_text(f"PATH={path}\n")  # a login shell resets it
        names = ("DECIDE_HOME", "HF_HUB_OFFLINE", "HF_HUB_CACHE", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM")
        kept = {name: os.environ[name] for name in names}
        return kept | {"HOME": str(self.home), "PATH": path, "SHELL": "/bin/bash", "LANG": "C.UTF-8"}

    def connect(self, *options, client=None):
        command = ["decide", "connect", client or self.name, *options]
        subprocess.run(command, cwd=self.repo.root, env=self.environment(), check=True, capture_output=True)

    def run(self, prompt, *steps, installed=True, options=()):
        calls = [self.calls(step) for step in steps]
        arguments, variables = self.start(prompt)
        job, log = self.folder / "job.json", self.folder / "requests.json"
        script = [call for some in calls for call in some]
        job.write_text(json.dumps({"script": script, "command": [self.path, *arguments, *options], "log": str(log)}))
        done = subprocess.run(
            [program("unshare"), "--map-root-user", "--net", sys.executable, "-I", scripted_model.__file__, job],
            cwd=self.repo.root,
            env=self.environment(installed) | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == 0, done.stdout
        news = _news(json.loads(log.read_text()))
        ends = [sum(map(len, calls[: index + 1])) for index in range(len(calls))]
        return Run(news[0], [news[end] if end < len(news) else "" for end in ends], done.stdout)

    def calls(self, step):
        """The entries of the model's script that make a step. The last is the one whose answer matters."""
        if step is END:
            return [None]
        return [vars(step)] if isinstance(step, Call) else [vars(call) for call in self.spell(step)]

    def full(self, path):
        return str(self.repo.root / path)

    def write_home(self, path, text):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(text)


def _news(requests):
    """Each request repeats the conversation so far. This is the text that each adds."""

    def texts(value):
        if isinstance(value, dict | list):
            return [text for item in (value.values() if isinstance(value, dict) else value) for text in texts(item)]
        return [value] if isinstance(value, str) else []

    seen, news = Counter(), []
    for request in requests:
        present = Counter(texts({name: value for name, value in request.items() if name != "tools"}))
        news.append("\n".join(present - seen))
        seen |= present
    return news


def _patch(step):
    if isinstance(step, Create):
        body = f"*** Add File: {step.path}\n" + "".join(f"+{line}\n" for line in step.text.splitlines())
    else:
        body = f"*** Update File: {step.path}\n@@\n-{step.old}\n+{step.new}\n"
    return Call("apply_patch", f"*** Begin Patch\n{body}*** End Patch\n")


class ClaudeCode(Agent):
    name, executable = "claude-code", "claude"

    def start(self, prompt):
        allowed = f"Bash,mcp__{SERVER}"
        arguments = ["-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools", allowed]
        arguments += ["--output-format", "stream-json", "--verbose"]  # with what hooks tell the user
        variables = {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": "none"}
        return arguments, variables | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}

    def spell(self, step):
        match step:
            case Create(path, text):
                return [Call("Write", {"file_path": self.full(path), "content": text})]
            case Replace(path, old, new):
                file = {"file_path": self.full(path)}
                return [Call("Read", file), Call("Edit", file | {"old_string": old, "new_string": new})]
            case Shell(command):
                return [Call("Bash", {"command": command})]
            case Mcp(tool, arguments):
                return [Call(f"mcp__{SERVER}__{tool}", arguments)]


@dataclass
class NamespacedCall(Call):
    namespace: str = ""


class Codex(Agent):
    name, executable = "codex", "codex"

    def start(self, prompt):
        """A user would trust the project when asked, and approve its hooks with `/hooks`."""
        config = self.home / ".codex/config.toml"
        text = config.read_text() if config.exists() else ""
        if "trust_level" not in text:
            self.write_home(".codex/config.toml", f'{text}\n[projects."{self.repo.root}"]\ntrust_level = "trusted"\n')
        provider = f'model_providers.scripted={{name="scripted", base_url="{URL}/v1", wire_api="responses"}}'
        model = ["-c", provider, "-c", "model_provider=scripted", "-m", "gpt-5.5"]
        return ["exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", *model, prompt], {}

    def spell(self, step):
        match step:
            case Create() | Replace():
                return [_patch(step)]
            case Shell(command):
                return [Call("exec_command", {"cmd": command})]
            case Mcp(tool, arguments):
                return [NamespacedCall(tool, arguments, f"mcp__{SERVER.replace('-', '_')}")]


class Copilot(Agent):
    """With a model that is given `create` and `edit`."""

    name, executable = "copilot", "copilot"
    model = {"COPILOT_MODEL": "claude-sonnet-4.5", "COPILOT_PROVIDER_TYPE": "anthropic"}

    def start(self, prompt):
        variables = {"COPILOT_OFFLINE": "true", "COPILOT_ALLOW_ALL": "true", "COPILOT_PROVIDER_BASE_URL": URL}
        return ["-p", prompt], variables | self.model

    def spell(self, step):
        match step:
            case Create(path, text):
                return [Call("create", {"path": self.full(path), "file_text": text})]
            case Replace(path, old, new):
                return [Call("edit", {"path": self.full(path), "old_str": old, "new_str": new})]
            case Shell(command):
                return [Call("bash", {"command": command, "description": "Run"})]
            case Mcp(tool, arguments):
                return [Call(f"{SERVER}-{tool}", arguments)]


class CopilotWithPatches(Copilot):
    model = {"COPILOT_MODEL": "gpt-5.4", "COPILOT_PROVIDER_WIRE_API": "responses"}

    def spell(self, step):
        return [_patch(step)] if isinstance(step, Create | Replace) else super().spell(step)


class Gemini(Agent):
    name, executable = "gemini", "gemini"

    def start(self, prompt):
        file = self.home / ".gemini/settings.json"
        settings = json.loads(file.read_text()) if file.exists() else {}
        settings |= {"security": {"auth": {"selectedType": "gemini-api-key"}}}
        settings |= {"privacy": {"usageStatisticsEnabled": False}}
        self.write_home(".gemini/settings.json", json.dumps(settings))
        variables = {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
        return ["-p", prompt, "--yolo", "-m", "gemini-2.5-pro"], variables | {"GEMINI_CLI_NO_RELAUNCH": "true"}

    def spell(self, step):
        match step:
            case Create(path, text):
                return [Call("write_file", {"file_path": path, "content": text})]
            case Replace(path, old, new):
                return [Call("replace", {"file_path": path, "old_string": old, "new_string": new, "instruction": "x"})]
            case Shell(command):
                return [Call("run_shell_command", {"command": command})]
            case Mcp(tool, arguments):
                return [Call(f"mcp_{SERVER}_{tool}", arguments)]


AGENTS = (ClaudeCode, Codex, Copilot, Gemini)
