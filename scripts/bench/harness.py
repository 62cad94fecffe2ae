"""What the benchmarks share: workspaces of a given size, a bare MCP client, and timers."""

import json
import os
import random
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import corpus
from peers import Server

Times = Iterator[tuple[str, float]]
CHANCE = random.Random()
HERE = Path(__file__).resolve().parents[2]
PROGRAMS = Path(sys.executable).parent
CHECKS = 200
AUTHOR = ("-c", "user.name=bench", "-c", "user.email=bench@example.invalid")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def medians(contenders: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Contenders take turns, so that a drift in the machine's speed falls on all alike. One round warms up."""
    times = [{name: milliseconds(work) for name, work in contenders.items()} for _ in range(rounds + 1)][1:]
    return {name: statistics.median(one[name] for one in times) for name in contenders}


def typical(work: Callable[[], object], rounds: int = 9) -> float:
    """The median after one call to warm up. Slow work is repeated less, or not at all."""
    if (first := milliseconds(work)) > 3000:
        return first
    times = [milliseconds(work)]
    while len(times) < rounds and sum(times) < 1500:
        times.append(milliseconds(work))
    return statistics.median(times)


def p95(times: Iterable[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


def run(*command: object, cwd: Path, variables: dict[str, str], stdin: str = "", ok: Iterable[int] = (0, 1)) -> str:
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=variables, input=stdin, capture_output=True, text=True)
    if done.returncode not in ok or "Traceback" in done.stderr or done.stderr.startswith("Error"):
        raise RuntimeError(f"{command} exited with {done.returncode}: {done.stderr[-2000:]}")
    return done.stdout


def resident_mb(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024


@dataclass
class Workspace:
    root: Path
    home: Path
    source: Path = HERE
    """The checkout of this project whose programs are run."""

    @property
    def variables(self) -> dict[str, str]:
        other = {} if self.source == HERE else {"PYTHONPATH": str(self.source)}
        return {
            **os.environ,
            **other,
            "DECIDE_HOME": str(self.home),
            "XDG_STATE_HOME": str(self.home.with_name("state")),
        }

    @property
    def server(self) -> Server:
        return Server(["decide-mcp"], self.variables, self.root, "record_decision", "search_decisions")

    def run(self, *command: object, stdin: str = "") -> str:
        return run(*command, cwd=self.root, variables=self.variables, stdin=stdin)


def start_repository(new: Workspace) -> None:
    (new.root / "src/cache").mkdir(parents=True)
    (new.root / "src/cache/big.py").write_text(corpus.source(random.Random(2), 2000))
    (new.root / "src/small.py").write_text(corpus.source(random.Random(3), 100))
    new.run("git", "init")
    new.run("git", "add", ".")
    new.run("git", *AUTHOR, "commit", "-m", "Start")


def workspace(work: Path, count: int, source: Path = HERE) -> Workspace:
    """A repository with that many embedded decisions, and a fresh copy of its home. The original is made once."""
    folder = work / f"ours-{count}"
    original = Workspace(folder / "shop", folder / "original", source)
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        start_repository(original)
        original.run(sys.executable, source / "scripts/bench/corpus.py", original.root, count, min(CHECKS, count // 5))
        (folder / "ready").touch()
    original.run("decide", "embed")
    copy = Workspace(original.root, folder / "home", source)
    shutil.rmtree(copy.home, ignore_errors=True)
    shutil.copytree(original.home, copy.home)
    copy.run("decide", "search", "warm the caches")
    copy.run("decide", "why", "src/small.py")
    return copy


class Session:
    """MCP over stdio with no client library, so that only the server is timed."""

    def __init__(self, server: Server) -> None:
        self.server = server
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(server.command, cwd=server.cwd, env=server.variables, **pipes)
        self._number = 0
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        self.request("initialize", hello)
        self._send({"method": "notifications/initialized"})

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *error: object) -> None:
        self.process.kill()
        self.process.communicate()

    def _send(self, message: dict[str, object]) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method: str, params: dict[str, object]) -> dict:
        self._number += 1
        self._send({"id": self._number, "method": method, "params": params})
        for line in self.process.stdout:
            if line.startswith(b"{") and (reply := json.loads(line)).get("id") == self._number:
                if "error" in reply or reply["result"].get("isError"):
                    raise RuntimeError(f"{params} failed: {reply}")
                return reply["result"]
        raise RuntimeError(f"{self.server.command} ended")

    def call(self, tool: str, /, **arguments: object) -> str:
        return self.request("tools/call", {"name": tool, "arguments": arguments})["content"][0]["text"]

    def search(self, generator: random.Random) -> str:
        return self.call(self.server.search, query=corpus.query(generator))

    def add(self, generator: random.Random) -> str:
        """Ours is record_decision, which runs the conflict check and, unlike add_decision, always writes."""
        fields = corpus.decision(generator)
        if self.server.add == "record_decision":
            return self.call(self.server.add, type="fork", **fields)
        return self.call(self.server.add, content=f"{fields['decision']}. {fields['rationale']}")


def warm_medians(
    sessions: dict[str, Session], action: Callable[[Session, random.Random], str], first_seed: int
) -> dict[str, float]:
    """Runs of 20 calls in turn. A pause between runs lets the last server's threads stop spinning."""
    times: dict[str, list[float]] = {name: [] for name in sessions}
    for seed in range(first_seed, first_seed + 6):
        for name, session in sessions.items():
            generator = random.Random(seed)
            time.sleep(0.2)
            times[name] += [milliseconds(partial(action, session, generator)) for _ in range(21)][1:]
    return {name: statistics.median(found) for name, found in times.items()}


def cli(ours: Workspace, names: dict[str, str], commands: tuple[str, ...], *, once: bool = False) -> Times:
    for command in commands:
        work = partial(ours.run, "decide", *shlex.split(command.format(**names, query=corpus.query(CHANCE))))
        yield f"decide {command}", milliseconds(work) if once else typical(work, 3)


def hook_event(root: Path, name: str, **fields: object) -> str:
    return json.dumps({"session_id": "bench", "cwd": str(root), "hook_event_name": name, **fields})


def write_event(root: Path, content: str) -> str:
    edit = {"file_path": str(root / "src/new.py"), "content": content}
    return hook_event(root, "PreToolUse", tool_name="Write", tool_input=edit)
