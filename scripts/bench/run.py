"""Time us beside the peers and the floors, in one run, and print each target as a ratio.

    python scripts/bench/run.py WORK [--data DATA --checkouts FOLDER] [--only mcp,replies,hook,files,editor,cli,lint]

WORK keeps the peers and the filled stores between runs. Run it on an idle Linux machine.
"""

import argparse
import asyncio
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import corpus
import harness
import peers
from harness import Session, medians, milliseconds, warm_medians, workspace

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from tests.lsp_client import editor  # noqa: E402


class Row(NamedTuple):
    what: str
    ours: float
    against: str
    theirs: float
    target: float
    unit: str = "ms"

    def __str__(self) -> str:
        ratio = self.ours / self.theirs
        ours, theirs = (f"{value:,.{int(value < 1000)}f} {self.unit}" for value in (self.ours, self.theirs))
        cells = [self.what, ours, f"{self.against}: {theirs}"]
        return (
            f"| {' | '.join(cells)} | {ratio:.2f} | {self.target:g} | {'yes' if ratio <= self.target else '**no**'} |"
        )


def show(what: str, figures: dict[str, float]) -> None:
    print(f"    {what}: " + ", ".join(f"{name} {value:.1f}" for name, value in figures.items()), file=sys.stderr)


def against_best(what: str, figures: dict[str, float], target: float, unit: str = "ms") -> Row:
    best = min((name for name in figures if name not in ("ours", "floor")), key=figures.__getitem__)
    show(what, figures)
    return Row(what, figures["ours"], best, figures[best], target, unit)


def filled_peer(work: Path, make: Callable[[Path, Path], peers.Server], count: int) -> peers.Server:
    original, copy = (work / f"{make.__name__}-{count}" / name for name in ("original", "home"))
    if not (original / "ready").exists():
        shutil.rmtree(original, ignore_errors=True)
        generator = random.Random(1)
        with Session(make(work, original)) as session:
            for _ in range(count):
                session.add(generator)
        (original / "ready").touch()
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(original, copy, symlinks=True)
    return make(work, copy)


def first_search(server: peers.Server) -> None:
    with Session(server) as session:
        reply = session.search(random.Random(SEED))
        assert '"lexical"' not in reply, reply


def mcp_rows(work: Path) -> Iterator[Row]:
    release = peers.release(work)
    for count, rivals in ((1_000, (peers.mem0, peers.memory_service)), (10_000, (peers.mem0,)), (100_000, ())):
        servers = {"ours": workspace(work, count).server, "floor": peers.floor(work / "floor", count)}
        servers |= {make.__name__.replace("_", "-"): filled_peer(work, make, count) for make in rivals}
        if count == 1_000:
            starts = medians({name: partial(first_search, server) for name, server in servers.items()}, 7)
            yield against_best("Spawn to first search result", starts, 0.5)
        with ExitStack() as stack:
            sessions = {name: stack.enter_context(Session(server)) for name, server in servers.items()}
            searches = warm_medians(sessions, Session.search, SEED)
            if rivals:
                yield against_best(f"Search, {count:,}", searches, 0.25 if count == 1_000 else 0.1)
            else:
                yield Row(f"Search, {count:,}", searches["ours"], "floor", searches["floor"], 2)
            if count == 1_000:
                memory = {name: harness.resident_mb(session.process.pid) for name, session in sessions.items()}
                yield against_best("Memory while only reading", memory, 0.65, "MB")
                sizes = {
                    n: len(json.dumps(sessions[n].request("tools/list", {}))) / 1000 for n in ("ours", "memory-service")
                }
                yield against_best("`tools/list`", sizes, 0.33, "KB")
            sessions["release"] = stack.enter_context(Session(workspace(work / "release", count, release).server))
            adds = warm_medians(sessions, Session.add, SEED)
            show(f"Add, {count:,}", adds)
            yield Row(f"Add, {count:,}", adds["ours"], "release 0.1", adds["release"], 1)


def reply_rows(work: Path) -> Iterator[Row]:
    """With the default arguments. The edit breaks some checks, and its file has decisions."""
    generator = random.Random(SEED)
    with Session(workspace(work, 10_000).server) as session:
        searches = [len(session.search(generator)) for _ in range(200)]
        edits = [
            len(session.call("pre_edit_decision_check", file="src/cache/big.py", content=corpus.source(generator, 300)))
            for _ in range(20)
        ]
    yield Row("A search's reply, median", statistics.median(searches), "budget", 2_500, 1, "characters")
    yield Row("A search's reply, largest", max(searches), "budget", 4_000, 1, "characters")
    yield Row("A pre-edit reply, largest", max(edits), "budget", 4_000, 1, "characters")


def hook_rows(work: Path) -> Iterator[Row]:
    """Both forbid one import, and both must refuse the same edit. We hold 1,000 decisions, and mneme one."""
    ours, programs, root = workspace(work, 1_000), peers.programs(work, "mneme"), work / "mneme-project"
    shutil.rmtree(root, ignore_errors=True)
    (root / "adr").mkdir(parents=True)
    (root / "adr/ADR-001-no-legacy.md").write_text(MNEME_ADR)
    variables = peers.variables(work / "mneme-home", MNEME_HOOK_MODE="strict", PATH=f"{programs}:{os.environ['PATH']}")
    mneme = partial(harness.run, cwd=root, variables=variables, ok=(0,))
    mneme("mneme", "init")
    mneme("mneme", "adr", "import", "adr", "--memory", ".mneme/project_memory.json", "--apply")
    content = corpus.source(random.Random(SEED), 100)
    contenders = {
        "ours": partial(ours.run, "decide-hook", stdin=harness.write_event(ours.root, content)),
        "mneme-hq": partial(mneme, "mneme-hook", ok=(2,), stdin=harness.write_event(root, content)),
        "floor": partial(ours.run, sys.executable, "-c", "import ast_grep_py, re2, pathspec, json"),
    }
    assert '"deny"' in contenders["ours"]()
    yield against_best("Pre-edit hook, whole process", medians(contenders, 25), 0.4)


def file_rows(work: Path) -> Iterator[Row]:
    """The hook where every decision has a committed file, any of which may have been edited by hand."""
    contenders = {}
    for count in (10, 10_000):
        ours = workspace(work / "filed", count)
        ours.run("decide", "sync")
        ours.run("git", "add", ".")
        ours.run("git", *harness.AUTHOR, "commit", "-m", "Share")
        contenders[f"{count}"] = partial(ours.run, "decide-hook", stdin=harness.write_event(ours.root, "value = 1\n"))
    times = medians(contenders, 25)
    yield Row("Pre-edit hook, 10,000 decision files", times["10000"], "10 files", times["10"], 1.75)


async def editor_rows(work: Path) -> list[Row]:
    from ast_grep_py import SgRoot

    ours = workspace(work, 10_000)
    os.environ["DECIDE_HOME"] = str(ours.home)
    text = (ours.root / "src/cache/big.py").read_text()
    starts, imports, edits, parses, arrivals = [], [], [], [], []
    for _ in range(8):
        imports.append(milliseconds(partial(ours.run, sys.executable, "-c", "import pygls.lsp.server")))
        start = time.perf_counter()
        async with editor(ours.root) as session:
            await session.open("src/cache/big.py").diagnostics(until=bool)
            starts.append((time.perf_counter() - start) * 1000)
    async with editor(ours.root) as session:
        file = session.open("src/cache/big.py")
        await file.hints()
        for number in range(100):  # typing at ten keys a second, with the editor asking for hints as it goes
            start = time.perf_counter()
            file.change(f"{text}value = {number}\n")
            hints = asyncio.ensure_future(file.hints())
            await file.diagnostics(until=bool)
            edits.append((time.perf_counter() - start) * 1000)
            await hints
            parses.append(milliseconds(partial(SgRoot, text, "python")))
            await asyncio.sleep(max(0.1 - (time.perf_counter() - start), 0))
        memory = harness.resident_mb(session.client._server.pid)
        with Session(ours.server) as agent:
            agent.add(random.Random(SEED))
            handle = (await file.diagnostics())[0].code
            for status in ("deprecated", "active") * 10:
                before = await file.diagnostics()
                start = time.perf_counter()
                agent.call("update_decision", id=handle, status=status)
                await file.diagnostics(until=lambda found, before=before: len(found) != len(before))
                arrivals.append((time.perf_counter() - start) * 1000)
                await asyncio.sleep(random.random() / 5)
    middle = statistics.median
    return [
        Row("Edit to diagnostics, 2,000 lines, p95", harness.p95(edits), "one parse", middle(parses), 4),
        Row("`decide-lsp` spawn to first diagnostics", middle(starts[1:]), "importing pygls", middle(imports[1:]), 1.6),
        Row("Another process's write to the editor, p95", harness.p95(arrivals), "budget", 250, 1),
        Row("Language server memory", memory, "budget", 150, 1, "MB"),
    ]


def cli_rows(work: Path) -> Iterator[Row]:
    ours = workspace(work, 10_000)
    commands = ("list", "get ui-001", "why src/cache/big.py", "lint src/cache/big.py")
    contenders = {command: partial(ours.run, "decide", *command.split()) for command in commands}
    times = medians({**contenders, "floor": partial(ours.run, sys.executable, "-c", "import lancedb")}, 7)
    for command in commands:
        yield Row(f"`decide {command.split()[0]}`, 10,000", times[command], "importing lancedb", times["floor"], 0.25)


def lint_rows(work: Path) -> Iterator[Row]:
    """ast-grep gets the import and pattern checks. We run the other kinds too."""
    ours, generator = workspace(work, 10_000), random.Random(SEED)
    tree = ours.root / "tree"
    checks = [check for check in map(corpus.check, range(harness.CHECKS)) if check.kind in ("import", "pattern")]
    patterns = [f"import {check.match}" if check.kind == "import" else check.match for check in checks]
    rules = [json.dumps({"id": f"r{n}", "language": "python", "rule": {"pattern": p}}) for n, p in enumerate(patterns)]
    (work / "rules.yml").write_text("\n---\n".join(rules))
    scan = (peers.programs(work, "ast-grep") / "ast-grep", "scan", "--rule", work / "rules.yml", "--json", "tree")
    contenders = {"ours": partial(ours.run, "decide", "lint", "--json", "tree"), "ast-grep": partial(ours.run, *scan)}
    try:
        for every, label in ((20, "1 in 20"), (1, "all")):  # we parse only a file that holds a check's words
            for number in range(5_000):
                lines = corpus.source(generator, generator.randint(30, 300)).split("\n", 2)
                (tree / str(number % 100)).mkdir(parents=True, exist_ok=True)
                (tree / f"{number % 100}/{number}.py").write_text("\n".join(lines[2 if number % every else 0 :]))
            assert len(json.loads(contenders["ours"]())["findings"]) == len(json.loads(contenders["ast-grep"]()))
            yield against_best(f"`decide lint`, 5,000 files, {label} with findings", medians(contenders, 3), 1.5)
    finally:
        shutil.rmtree(tree)


SEED = int(time.time())  # fresh queries and records on every run
MNEME_ADR = """\
---
id: ADR-001
title: No legacy module
status: accepted
priority: foundational
date: 2026-01-01
scope: ""
---

## Decision

Do not import legacy_0.

## Constraints

- FORBID_LITERAL: import legacy_0
"""
GROUPS = {
    "mcp": mcp_rows,
    "replies": reply_rows,
    "hook": hook_rows,
    "files": file_rows,
    "editor": lambda work: asyncio.run(editor_rows(work)),
    "cli": cli_rows,
    "lint": lint_rows,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", default=",".join(GROUPS))
    parser.add_argument("--data", help="the evaluation data, to report search quality")
    parser.add_argument("--checkouts", help="the evaluation repositories, to report file relevance")
    options = parser.parse_args()
    print("| Measure | Ours | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|", flush=True)
    for group in options.only.split(","):
        for found in GROUPS[group](options.work.resolve()):
            print(found, flush=True)
    if options.data:
        subprocess.run([sys.executable, ROOT / "scripts/evaluate_search.py", options.data], check=True)
    if options.data and options.checkouts:
        subprocess.run(
            [sys.executable, ROOT / "scripts/evaluate_relevance.py", options.data, options.checkouts], check=True
        )
