"""What `scripts/demo` shows. Every result comes from a real process, over its real protocol."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import mcp
from lsprotocol.types import DiagnosticSeverity

from sidecar.checks.languages import language_of
from sidecar.cli.output import one_line, plain
from sidecar.disk.home import Home
from sidecar.repo.checkout import Checkout
from tests.lsp_client import editor

CLIENT = '''"""Prices from the supplier. We used to call requests here."""

from requests import get


def price(sku):
    return get(f"https://supplier.example/prices/{sku}").json()
'''
STOCK = '"""Stock levels. Should requests be used here?"""\n\nimport requests\n'
ADR = """# 1. Use httpx for outbound HTTP

## Status

Accepted

## Decision

Our handlers are async, and requests blocks the event loop. So we call other services with httpx.
"""
CHECK = {"kind": "import", "match": "requests", "files": ["/shop/"], "example": "import requests"}
WHEN = ["fetch data from a supplier's API", "the server stalls under load", "add a webhook sender"]
FILES_TRIED, FILES_SHOWN = 150, 5


def step(title: str) -> None:
    print(f"\n== {title}", flush=True)


def show(text: object) -> None:
    print(textwrap.indent(plain(text).rstrip(), "   "), flush=True)


def run(root: Path, *command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=root, input=stdin, capture_output=True, text=True)


async def show_file(file, *, hover: bool) -> None:
    found, hints = await file.diagnostics(), await file.hints()
    for one in found[:3]:
        show(f"diagnostic  line {one.range.start.line + 1}  [{one.source} {one.code}] {one_line(one.message)}")
    for hint in hints[:3]:
        label = hint.label if isinstance(hint.label, str) else "".join(part.value for part in hint.label)
        show(f"inlay hint  line {hint.position.line + 1}  {label}")
    places = [one.range.start for one in found] + [hint.position for hint in hints]
    if hover and places:
        text = await file.hover(places[0].line, places[0].character)
        show("hover\n" + textwrap.indent("\n".join([line for line in text.splitlines() if line][:10]), "  | "))
    if not places:
        show("(nothing)")


async def enforce(root: Path) -> None:
    """The calls that the `enforce` prompt asks of an agent. A model would choose them; here they are written out."""
    server = mcp.StdioServerParameters(command="decide-mcp", cwd=root, env=dict(os.environ))
    async with mcp.Client(server) as agent:

        async def call(tool: str, **arguments: object) -> None:
            show(f"{tool} -> {(await agent.call_tool(tool, arguments)).content[0].text}")

        step(
            "`decide enforce` would start your agent on the `enforce` prompt. This demo makes its calls, with no model"
        )
        await call("get_coverage")
        await call("try_checks", checks=[CHECK])
        await call("update_decision", id="adr-001", checks=[CHECK], when=WHEN, baseline=True, share=True)

        step('Another agent searches for "why does everything hang when it is busy?"')
        found = await agent.call_tool("search_decisions", {"query": "why does everything hang when it is busy?"})
        ranking = json.loads(found.content[0].text)
        show("\n".join(f"{one['id']}: {one['decision']}" for one in ranking["results"]) or ranking.get("notice", ""))


async def main_job(root: Path) -> None:
    for path, text in {"shop/prices.py": CLIENT, "docs/adr/0001-use-httpx.md": ADR}.items():
        (root / path).parent.mkdir(parents=True)
        (root / path).write_text(text)
    run(root, "git", "init")
    step("A repository has one ADR, and one file that breaks it. `decide` says")
    show(run(root, "decide").stdout)
    async with editor(root) as session:
        file = session.open("shop/stock.py", STOCK)
        await enforce(root)

        step("The result is files to review, and `decide lint` passes, as the old violation is in the baseline")
        show(run(root, "git", "ls-files", "--others", ".decisions").stdout + run(root, "decide", "lint").stdout)

        step("An editor with a new file open now receives (the docstring that mentions requests is left alone)")
        await file.diagnostics(until=lambda found: any(one.severity <= DiagnosticSeverity.Warning for one in found))
        await show_file(file, hover=True)

        step("An agent tries to write that file, and its hook answers")
        edit = {"file_path": str(root / "shop/stock.py"), "content": STOCK}
        event = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": edit, "cwd": str(root)}
        answer = json.loads(run(root, "decide-hook", stdin=json.dumps(event)).stdout)["hookSpecificOutput"]
        show(f"{answer['permissionDecision']}: {answer['permissionDecisionReason']}")

        step("Someone saves the file anyway, and CI runs `decide lint`")
        (root / "shop/stock.py").write_text(STOCK)
        linted = run(root, "decide", "lint")
        show(f"{linted.stdout}exit status {linted.returncode}")


async def own_decisions(path: Path) -> None:
    checkout = Checkout.containing(path.resolve())
    if not checkout or not path.exists():
        sys.exit(f"{path} is not in a git repository.")
    root = checkout.root
    listed = run(root, "decide", "list", "--json")
    decisions = json.loads(listed.stdout or sys.exit(listed.stderr))["results"]
    step(f"{root.name} has {len(decisions)} decision(s)")
    show(run(root, "decide").stdout)
    if not decisions:
        show("No ADRs were found. `decide infer --dry-run` looks for decisions in its history.")
        return
    show("\n".join(f"{one['id']}  {one_line(one['decision'])}" for one in decisions[:8]))

    own = {one.get("path") for one in decisions}
    sources = [name for name in checkout.files() if name not in own and (root / name).is_file()]
    code = [name for name in sources if language_of(name) and not name.endswith((".md", ".json"))]
    tried, shown = code[:: len(code) // FILES_TRIED + 1], 0
    async with editor(root) as session:
        for name in tried:
            file = session.open(name, (root / name).read_text(errors="replace"))
            if await file.hints() or await file.diagnostics():
                step(f"The editor opens {plain(name)}, and receives")
                await show_file(file, hover=not shown)
                if (shown := shown + 1) == FILES_SHOWN:
                    return
            file.close()
    step(f"The editor stays quiet on the other {len(tried) - shown} source file(s) that were tried")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        real, home = Home(), Path(folder, "home")
        if sys.argv[1:] and real.registry.exists():  # a copy, so that decisions not yet shared are shown too
            shutil.copytree(real.path / "workspaces", home / "workspaces", ignore=shutil.ignore_patterns("remote*"))
            shutil.copy(real.registry, home)
        os.environ["DECIDE_HOME"] = str(home)
        asyncio.run(own_decisions(Path(sys.argv[1])) if sys.argv[1:] else main_job(Path(folder).resolve() / "shop"))
