"""One verdict: each scenario file is replayed through the editor, MCP, the hooks and `lint`.

A scenario is TOML that lists decisions, then files, each under `-- PATH --` or `-- committed PATH --`. A line
`^ ID SEVERITY` marks a finding at the caret's column in the line above. Any other finding fails the test.

`baseline = true` records the committed violations, and only the editor then shows those marked `baselined`. The
decisions listed in `whole_change` must say nothing until the work is done.
"""

import re
import tomllib
from pathlib import Path

import pytest

from tests.hooks.hook_client import Session
from tests.lsp_client import editor

SCENARIOS = sorted(Path(__file__).with_name("scenarios").glob("*.txt"))
SEVERITIES = {1: "error", 2: "warning", 3: "info", 4: "baselined"}


def set_up(repo, scenario):
    """Record the decisions and commit the old files. Returns the new files, and the editor's and lint's findings."""
    header, *parts = re.split(r"^-- (.+) --\n", scenario.read_text(encoding="utf-8"), flags=re.MULTILINE)
    files, expected = {}, []
    for path, body in zip(parts[::2], parts[1::2], strict=True):
        lines = []
        for line in body.splitlines(keepends=True):
            if marker := re.fullmatch(r"( *\^) (\S+) (\w+)\n", line):
                expected.append((marker[2], path, len(lines), len(marker[1]), marker[3]))
            else:
                lines.append(line)
        if path.startswith("committed "):
            repo.write(path.removeprefix("committed "), "".join(lines))
        else:
            files[path] = "".join(lines)
    repo.commit()
    settings = tomllib.loads(header)
    for decision in settings.get("decisions", ()):
        repo.add(**decision)
    if settings.get("baseline"):
        repo.cli("baseline")
        repo.commit()
    at_once = [found for found in expected if found[0] not in settings.get("whole_change", ())]
    return files, sorted(at_once), sorted(found for found in expected if found[4] != "baselined")


def from_json(findings):
    return sorted(tuple(found[name] for name in ("id", "path", "line", "column", "severity")) for found in findings)


def from_hook(text):
    decisions = re.findall(r"^- (\S+): .*((?:\n  .*)*)", text, flags=re.MULTILINE)
    return sorted(
        (name, path, int(line), int(column))
        for name, details in decisions
        for path, line, column in re.findall(r"\n  (\S+):(\d+):(\d+): ", details)
    )


async def from_editor(repo, files):
    found = []
    async with editor(repo.root, encoding="utf-32") as opened:
        for path, text in files.items():
            for one in await opened.open(path, text).diagnostics():
                start = one.range.start
                found.append((one.code, path, start.line + 1, start.character + 1, SEVERITIES[one.severity]))
    return sorted(found)


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda path: path.stem)
async def test_every_interface_gives_the_same_findings(repo, scenario):
    files, in_editor, expected = set_up(repo, scenario)
    blocking = [found for found in expected if found[4] != "info"]
    session = Session(repo)
    session.send("SessionStart")

    assert await from_editor(repo, files) == in_editor
    async with repo.agent(process=False) as agent:
        for path, clean in files.items():
            here = [found for found in expected if found[1] == path and found in in_editor]
            blocks = any(found in blocking for found in here)
            for text in (clean, "\ufeff" + clean.replace("\n", "\r\n")):
                reply = await agent.call("pre_edit_decision_check", file=path, content=text)
                assert (from_json(reply["findings"]), reply["verdict"] == "block") == (here, blocks)
                output = session.tool("Write", path, content=text).get("hookSpecificOutput", {})
                said = output.get("permissionDecisionReason" if blocks else "additionalContext", "")
                assert (from_hook(said), bool(output)) == ([found[:4] for found in here], bool(here))

    for path, text in files.items():
        repo.write(path, text)
    for command in (["lint"], ["lint", "--diff", "HEAD"], ["review"]):
        assert from_json(repo.json(*command, code=int(bool(blocking)))["findings"]) == expected
    assert from_hook(session.stop()) == [found[:4] for found in blocking]
