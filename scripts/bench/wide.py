"""Time every command, tool, LSP request, hook event and server route, to find the worst gap.

    python scripts/bench/wide.py WORK [--sizes 100,10000,100000] [--repo CHECKOUT] [--graph] [--creep]

Each figure is in milliseconds. Compare the columns of one run. `UNTIMED`, here and in editing.py, has what is
left out, and why.
"""

import argparse
import asyncio
import itertools
import json
import shutil
import statistics
import subprocess
from functools import partial
from pathlib import Path

import click
import corpus
import editing
import harness
import served
from harness import CHANCE, Session, Times, Workspace, cli, milliseconds, typical

from sidecar.cli.main import decide

READS = (
    *("list", "get {id}", "search '{query}'", "why {file}", "lint {file}", "lint", "lint --diff HEAD", "checks"),
    *("history", "projects", "config", "check", "review", "changelog", "nodes", "edges", "graph", "chains"),
    *("sessions", "pulse", "themes", "tag list {id}", "doc list", "export md", "export json", "export csv"),
    *("export dot", "export html", "sync --check", "infer --dry-run", "connect claude-code --dry-run"),
    *("export mermaid", "completion bash", "--help", "help lint", "", "coverage", "enforce --print", "waivers"),
    *("checks kinds", "checks try --forbid-import json", "lint --staged", "review --diff HEAD --format markdown"),
    *("checks list", "themes list"),
)
WRITES = (
    *("init", "add -s Bench -d '{query}' --force", "add goal '{query}'", "edit bench-001 -r '{query}'"),
    *("deprecate bench-001", "activate bench-001", "link bench-001 {id}", "unlink bench-001 {id}"),
    *("status bench-001 completed", "themes create speed", "tag add bench-001 speed", "doc attach bench-001 {file}"),
    *("doc get {document}", "doc detach bench-001 {document}", "tag remove bench-001 speed", "themes delete speed"),
    *("edit bench-001 -c 'Never import `leftpad`'", "checks drop bench-001", "export madr -o {folder}"),
    *("edit bench-001 -c 'Never import `rightpad`'", "checks confirm bench-001"),
    *("delete bench-001", "restore bench-001", "pivot bench-001 '{query}' 'Another way'", "import {sample}", "embed"),
    *("clean", "doctor", "backup {archive}", "purge bench-001 --history-only -y", "delete-scope Bench -y"),
    *("purge bench-001 -y", "backup --restore {archive} -y", "baseline", "baseline --prune"),
)
WITH_FILES = ("", "list", "why {file}", "lint", "review", "coverage", "sync --check", "edit {id} --when '{query}'")
UNTIMED = {"decide archaeology pivot"}
"""It is another name for `decide pivot`."""


def tools(ours: Workspace, names: dict[str, str]) -> Times:
    text, file = (ours.root / names["file"]).read_text(), names["file"]
    with Session(ours.server) as session:

        def fresh() -> str:
            return corpus.query(CHANCE)

        def node() -> str:
            return json.loads(session.call("add_node", node_type="action", title=fresh()))["node"]["id"]

        def decision() -> str:
            return json.loads(session.add(CHANCE))["decision"]["id"]

        def intent() -> str:
            return json.loads(session.call("create_intent", title=fresh()))["intentId"]

        calls = {
            "search_decisions": lambda: {"query": fresh()},
            "list_decisions": dict,
            "get_decision": lambda: {"id": names["id"]},
            "get_history": dict,
            "get_status": dict,
            "list_projects": dict,
            "get_relevant_context": lambda: {"prompt": fresh(), "files": [file]},
            "pre_edit_decision_check": lambda: {"file": file, "content": text + "\n" * CHANCE.randrange(99)},
            "query_nodes": dict,
            "check_activity": dict,
            "get_coverage": dict,
            "try_checks": lambda: {"checks": [{"kind": "import", "match": "json"}]},
            "add_decision": lambda: corpus.decision(CHANCE),
            "record_decision": lambda: {**corpus.decision(CHANCE), "type": "fork", "alternatives": [fresh()]},
            "update_decision": lambda: {"id": decision(), "rationale": fresh()},
            "delete_decision": lambda: {"id": decision()},
            "add_node": lambda: {"node_type": "goal", "title": fresh()},
            "add_edge": lambda: {"from_id": node(), "to_id": node()},
            "update_node": lambda: {"id": node(), "status": "completed"},
            "log_observation": lambda: {"title": fresh()},
            "pivot": lambda: {"id": decision(), "observation": fresh(), "decision": fresh()},
            "create_intent": lambda: {"title": fresh()},
            "complete_intent": lambda: {"intentId": intent()},
        }
        assert calls.keys() == {tool["name"] for tool in session.request("tools/list", {})["tools"]}
        for name, arguments in calls.items():
            times = [milliseconds(partial(session.call, name, **arguments())) for _ in range(6)]
            yield f"MCP {name}", statistics.median(times[1:])


def hooks(ours: Workspace, names: dict[str, str]) -> Times:
    event, text = partial(harness.hook_event, ours.root), (ours.root / names["file"]).read_text()
    events = {
        "SessionStart": lambda: event("SessionStart", source="startup", session_id=str(CHANCE.random())),
        "UserPromptSubmit": lambda: event("UserPromptSubmit", prompt=corpus.query(CHANCE)),
        "PreToolUse": lambda: event(
            "PreToolUse",
            tool_name="Write",
            tool_input={"file_path": str(ours.root / names["file"]), "content": text + "\n"},
        ),
        "Stop": lambda: event("Stop", stop_hook_active=False),
    }
    ours.run("decide-hook", stdin=event("SessionStart", source="startup"))
    for name, make in events.items():
        yield f"hook {name}", typical(lambda make=make: ours.run("decide-hook", stdin=make()), 5)


def merging(ours: Workspace) -> Times:
    """Each side adds a goal to a graph.json of 5,000."""
    goals = [{"change_id": f"goal-{n}", "node_type": "goal", "title": corpus.query(CHANCE)} for n in range(5_002)]
    sides = {ours.home / "base": goals[1:-1], ours.home / "ours": goals[1:], ours.home / "theirs": goals[:-1]}
    for file, nodes in sides.items():
        file.write_text(json.dumps({"nodes": nodes}))
    yield "decide merge-driver, 5,000 nodes", milliseconds(partial(ours.run, "decide", "merge-driver", *sides))


def sharing(ours: Workspace, names: dict[str, str]) -> Times:
    """The first sync writes a file for every decision. What follows is timed with those files in the checkout."""
    start = ours.run("git", "rev-parse", "HEAD").strip()
    try:
        yield "decide sync, the first", milliseconds(partial(ours.run, "decide", "sync"))
        ours.run("decide", "add", "-d", corpus.query(CHANCE), "--force")
        yield "decide sync, one new decision", milliseconds(partial(ours.run, "decide", "sync"))
        edit = harness.write_event(ours.root, "value = 1\n")
        yield "hook PreToolUse, all decisions in files", typical(partial(ours.run, "decide-hook", stdin=edit), 5)
        ours.run("git", "add", ".")
        ours.run("git", *harness.AUTHOR, "commit", "-qm", "Share")
        yield from (
            (f"{name.strip()}, all in files", taken) for name, taken in cli(ours, names, (*WITH_FILES, "doctor"))
        )
        with Session(ours.server) as session:
            yield "MCP search_decisions, all in files", typical(partial(session.search, CHANCE))
            yield "MCP record_decision, all in files", typical(partial(session.add, CHANCE))
    finally:
        ours.run("git", "reset", "-q", "--hard", start)
        ours.run("git", "reflog", "expire", "--expire-unreachable=now", "--all")  # the next run must not see the commit
        ours.run("git", "clean", "-fdq")


def everything(ours: Workspace, file: str) -> dict[str, float]:
    sample = ours.home / "sample.json"
    sample.write_text(json.dumps([corpus.decision(CHANCE) for _ in range(20)]))
    first = json.loads(ours.run("decide", "list", "--json"))["results"][0]["id"]
    names = {"id": first, "file": file, "sample": str(sample), "folder": str(ours.home / "madr")}
    names |= {"document": Path(file).name, "archive": str(ours.home / "backup.zip")}
    found = dict(itertools.chain(cli(ours, names, READS), hooks(ours, names)))
    found |= asyncio.run(editing.requests(ours, names)) + asyncio.run(editing.commands(ours, names))
    writes = (tools(ours, names), cli(ours, names, WRITES, once=True), served.team(ours))
    found |= itertools.chain(served.viewer(ours, first), *writes, merging(ours), sharing(ours, names))
    found |= served.gemini(ours)
    rows = [f"{row.replace(',', '')} " for row in (*found, *UNTIMED)]
    missing = [name for name in commands_in(decide, "decide") if not any(row.startswith(f"{name} ") for row in rows)]
    assert not missing, f"Time {missing}, or say beside UNTIMED why not."
    return found


def commands_in(command: click.Command, name: str) -> list[str]:
    if not isinstance(command, click.Group):
        return [name]
    parts = command.list_commands(None)
    return [found for part in parts for found in commands_in(command.get_command(None, part), f"{name} {part}")]


def real_repository(work: Path, source: Path) -> dict[str, float]:
    ours = Workspace(work / "real" / source.name, work / "real/home")
    shutil.rmtree(ours.root.parent, ignore_errors=True)
    subprocess.run(["git", "clone", "-q", "--shared", source, ours.root], check=True)
    ours.run("decide", "embed")
    files = [name for name in ours.run("git", "ls-files").splitlines() if name.endswith((".ts", ".py", ".go", ".java"))]
    by_size = sorted(files, key=lambda name: (ours.root / name).stat().st_size)
    return everything(ours, by_size[len(by_size) * 9 // 10])


def large_graph(work: Path) -> Times:
    """50,000 nodes in a Deciduous export, half of them in one deep chain."""
    ours = harness.workspace(work, 100)
    kinds = ("goal", "option", "decision", "action", "outcome")
    nodes = [{"id": n, "node_type": kinds[n % 5], "title": corpus.query(CHANCE)} for n in range(50_000)]
    edges = [{"from_node_id": n - 1, "to_node_id": n} for n in range(1, 50_000) if n < 25_000 or n % 5]
    (ours.home / "graph.json").write_text(json.dumps({"nodes": nodes, "edges": edges}))
    yield from cli(ours, {}, (f"import {ours.home / 'graph.json'} --no-embed",), once=True)
    queries = ("nodes", "nodes --type goal", "nodes --descendants goal-001", "edges", "graph", "graph --json", "chains")
    yield from cli(ours, {}, (*queries, "sessions", "pulse"))


def creep(work: Path) -> None:
    """A workspace that took 5,000 single writes, in turns with one that was given as many records in one commit."""
    worn, fresh = harness.workspace(work, 100), harness.workspace(work, 5_100)
    with Session(worn.server) as first, Session(fresh.server) as second:
        for _ in range(5_000):
            first.add(CHANCE)
        print("\n| Measure | After 5,000 single writes | After one write | Ratio |\n|---|---|---|---|")
        sessions = {"worn": first, "fresh": second}
        figures = {"Table, KB a record": {"worn": table_kb(worn) / 5_100, "fresh": table_kb(fresh) / 5_100}}
        for name, action in (("Search, ms", Session.search), ("Add, ms", Session.add)):
            figures[name] = harness.warm_medians(sessions, action, CHANCE.randrange(10**9))
    lists = {name: partial(ours.run, "decide", "list") for name, ours in (("worn", worn), ("fresh", fresh))}
    figures["`decide list`, ms"] = harness.medians(lists, 7)
    for name, found in figures.items():
        print(f"| {name} | {found['worn']:.1f} | {found['fresh']:.1f} | {found['worn'] / found['fresh']:.2f} |")


def table_kb(ours: Workspace) -> float:
    return sum(file.stat().st_size for file in (ours.home / "workspaces").rglob("*") if file.is_file()) / 1000


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", type=lambda text: Path(text).resolve())
    parser.add_argument("--sizes", default="100,10000,100000")
    parser.add_argument("--repo", type=Path, help="a real repository with ADRs; a clone of it is used")
    parser.add_argument("--graph", action="store_true")
    parser.add_argument("--creep", action="store_true")
    options = parser.parse_args()
    sizes = [int(size) for size in options.sizes.split(",") if size]
    columns = {f"{size:,}": everything(harness.workspace(options.work, size), "src/cache/big.py") for size in sizes}
    if options.repo:
        columns[options.repo.name] = real_repository(options.work, options.repo)
    print(f"| Operation | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for operation in next(iter(columns.values()), ()):
        row = [column[operation] for column in columns.values()]
        print(f"| {operation} | {' | '.join(f'{one:,.0f}' for one in row)} |", flush=True)
    for operation, taken in large_graph(options.work) if options.graph else ():
        print(f"| 50,000 nodes: {operation} | {taken:,.0f} |", flush=True)
    if options.creep:
        creep(options.work)
