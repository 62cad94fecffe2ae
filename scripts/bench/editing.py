"""The language server's requests and commands, for wide.py."""

import asyncio
import os
import statistics
import sys
import time
from functools import partial
from pathlib import Path

import corpus
from harness import CHANCE, Workspace
from lsprotocol import types

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from sidecar.lsp.commands import COMMANDS
from tests.lsp_client import editor

ROUNDS = 6
UNTIMED = {"choose", "setUp", "sync", "import", "baseline"}
"""The first waits for the user. The others do what the command line's rows time."""
FRONT_MATTER = "---\nid: draft-001\nchecks:\n  - kind: regex\n    match: a(\n    \n---\n# A draft\n"


async def requests(ours: Workspace, names: dict[str, str]) -> list[tuple[str, float]]:
    os.environ["DECIDE_HOME"] = str(ours.home)
    comment = "#" if names["file"].endswith(".py") else "//"
    text = (ours.root / names["file"]).read_text() + f"\n{comment} see {names['id']}\n"
    place = types.Position(text.count("\n") - 1, 9)
    async with editor(ours.root) as session:
        file, client = session.open(names["file"], text), session.client
        draft = session.open(".decisions/draft.md", FRONT_MATTER)
        everywhere = types.ReferenceParams(types.ReferenceContext(False), file.id, place)
        key = types.CompletionParams(draft.id, types.Position(5, 4))
        asks = {
            "diagnostics": file.diagnostics,
            "inlay hints": file.hints,
            "code lenses": file.lenses,
            "hover": partial(file.hover, place.line, place.character),
            "code actions": partial(file.actions, 0),
            "definition": lambda: client.text_document_definition_async(types.DefinitionParams(file.id, place)),
            "references": lambda: client.text_document_references_async(everywhere),
            "completion": lambda: client.text_document_completion_async(types.CompletionParams(file.id, place)),
            "workspace symbols": lambda: client.workspace_symbol_async(types.WorkspaceSymbolParams("cache")),
            "front matter diagnostics": draft.diagnostics,
            "front matter completion": lambda: client.text_document_completion_async(key),
        }
        found = []
        for name, ask in asks.items():
            edited, whole = (draft, FRONT_MATTER) if name.startswith("front") else (file, text)
            times = []
            for _ in range(ROUNDS):
                await asyncio.sleep(0.1)
                start = time.perf_counter()
                edited.change(whole + "\n" * CHANCE.randrange(999))
                await ask()
                times.append((time.perf_counter() - start) * 1000)
            found.append((f"LSP {name}, after an edit", statistics.median(times[1:])))
        return found


async def commands(ours: Workspace, names: dict[str, str]) -> list[tuple[str, float]]:
    """A round writes and then reads, so the first reads meet a changed workspace, as the sidebar's do."""
    os.environ["DECIDE_HOME"] = str(ours.home)
    times: dict[str, list[float]] = {}
    async with editor(ours.root) as session:
        here, check = {"uri": session.open(names["file"]).uri}, {"kind": "import", "match": "json"}
        group = (await session.command("groups"))["groups"][-1]

        async def timed(name: str, **arguments: object) -> dict:
            start = time.perf_counter()
            reply = await session.command(name, **arguments)
            times.setdefault(name, []).append((time.perf_counter() - start) * 1000)
            return reply

        for _ in range(ROUNDS):
            rules = ["Never import `leftpad`", "Never import `rightpad`"]
            fields = {"decision": corpus.query(CHANCE), "constraints": rules, "files": [names["file"]]}
            one = {"id": (await timed("add", **fields, force=True))["decision"]["change_id"]}
            calls = {
                "update": {**one, "rationale": corpus.query(CHANCE)},
                "dropChecks": {**one, "matches": ["leftpad"]},
                "confirmChecks": one,
                "accept": one,
                "reanchor": {**one, "old": names["file"], "new": "**"},
                **dict.fromkeys(("pin", "dismiss", "forget"), one | here),
                "unmark": {**one, "path": names["file"]},
                **{name: {} for name in ("project", "overview", "groups", "waiting", "findings", "waivers", "forms")},
                "inGroup": {"source": group["source"], "enforcement": group["enforcement"]},
                "list": {"words": "cache"},
                "search": {"query": corpus.query(CHANCE)},
                **dict.fromkeys(("page", "pageAgain", "open", "template", "draft", "enforcePrompt", "graph"), one),
                **dict.fromkeys(("forFile", "bans", "moveCursor"), here),
                "places": {"anchor": names["file"]},
                "tryChecks": {"checks": [check]},
                "history": {},
                "graphData": {"resource": "search", "params": {"q": corpus.query(CHANCE)}},
                "delete": one,
                "restore": one,
            }
            for name, arguments in calls.items():
                await timed(name, **arguments)
            await session.command("delete", **one)
        for _ in range(ROUNDS):  # last, as from now on every write starts a scan
            await timed("check")
    assert times.keys() | UNTIMED == COMMANDS.keys()
    return [(f"editor {name}", statistics.median(taken[1:])) for name, taken in times.items()]
