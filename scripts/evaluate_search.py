"""Search quality, measured through a real `decide-mcp` process.

python scripts/evaluate_search.py [DATA] [--embedder local|none|OWNER/MODEL] [--misses]

DATA holds adr/OWNER+NAME/ (each repository's ADRs at their own paths) and queries.jsonl, whose lines have `repo`,
`query` and `relevant` (paths; empty when nothing answers). The one-line decisions in data/short_decisions.json are
always measured alone, and then added to each repository, to see whether they are found beside long ADRs.
"""

import argparse
import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import mcp

SHORT = json.loads((Path(__file__).parent / "data" / "short_decisions.json").read_text(encoding="utf-8"))
BIN = Path(sys.executable).parent


async def call(client: mcp.Client, tool: str, **arguments: object) -> dict:
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        raise SystemExit(result.content[0].text)
    return json.loads(result.content[0].text)


async def ask(client: mcp.Client, queries: list[tuple[str, list[str]]], misses: bool) -> Counter:
    """A result is right if it, or a decision that it replaces, has a relevant path or id."""
    tally = Counter()
    for query, relevant in queries:
        results = (await call(client, "search_decisions", query=query, limit=3))["results"]
        right = [any((one.get("path") or one["id"]) in relevant for one in (r, *r["replaces"])) for r in results]
        doubtful = all(r.get("weak") for r in results)
        if relevant:
            tally.update(answerable=1, first=any(right[:1]), top3=any(right), doubted=doubtful)
        else:
            tally.update(unanswerable=1, silent=not results, rightly_doubted=doubtful)
        if misses and not (any(right) if relevant else not results):
            print(f"    {query} -> {[(r['id'], r['score']) for r in results]}")
    return tally


async def add_short_decisions(client: mcp.Client) -> list[tuple[str, list[str]]]:
    queries = []
    for scope, decision, rationale, asked in SHORT["decisions"]:
        added = await call(client, "add_decision", scope=scope, decision=decision, rationale=rationale, force=True)
        queries += [(query, [added["decision"]["id"]]) for query in asked]
    return queries


def report(name: str, tally: Counter) -> None:
    answerable = tally["answerable"]
    shares = f"first {tally['first'] / answerable:.1%}, top 3 {tally['top3'] / answerable:.1%}"
    line = f"{name:36} {answerable:3} queries: {shares}, empty or all weak {tally['doubted']}"
    if tally["unanswerable"]:
        line += (
            f"; {tally['unanswerable']} unanswerable: empty {tally['silent']}, or all weak {tally['rightly_doubted']}"
        )
    print(line, flush=True)


def connect(root: Path, environment: dict[str, str]) -> mcp.Client:
    subprocess.run(["git", "init", "-q", str(root)], check=True)
    return mcp.Client(mcp.StdioServerParameters(command=str(BIN / "decide-mcp"), cwd=root, env=environment))


async def evaluate(options: argparse.Namespace, folder: Path) -> None:
    environment = os.environ | {"DECIDE_HOME": str(folder / "home")}
    subprocess.run([BIN / "decide", "config", "embedder", options.embedder], env=environment, check=True)
    async with connect(folder / "one-liners", environment) as client:
        queries = await add_short_decisions(client) + [(query, []) for query in SHORT["unanswered"]]
        report("One-line decisions", await ask(client, queries, options.misses))
    if not options.data:
        return
    lines = [json.loads(line) for line in (options.data / "queries.jsonl").read_text(encoding="utf-8").splitlines()]
    total, mixed = Counter(), Counter()
    for name in sorted({line["repo"] for line in lines}):
        root = folder / name.replace("/", "+")
        shutil.copytree(options.data / "adr" / root.name, root)
        async with connect(root, environment) as client:
            queries = [(line["query"], line["relevant"]) for line in lines if line["repo"] == name]
            report(name, tally := await ask(client, queries, options.misses))
            total += tally
            mixed += await ask(client, await add_short_decisions(client), False)
    report("All ADRs", total)
    report("One-line decisions among ADRs", mixed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--embedder", default="local")
    parser.add_argument("--misses", action="store_true", help="List the queries that were answered wrongly.")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(evaluate(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
