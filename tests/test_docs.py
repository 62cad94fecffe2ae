import json
import re
import shlex
import subprocess
from pathlib import Path

import click
import pytest

from scripts import references
from sidecar.cli.main import SECTIONS, decide
from tests.lsp.test_plain_client import plain

ROOT = Path(__file__).resolve().parents[1]
GUIDES = ROOT / "docs/guides"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
WRITTEN = [page for page in PAGES if not page.read_text(encoding="utf-8").startswith(references.GENERATED)]


def code_blocks(page, *languages):
    blocks = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"))
    return [text.replace("\\\n", " ") for language, text in blocks if language in languages]


def test_the_references_are_current(home):
    stale = "Run: python scripts/references.py"
    assert (ROOT / "docs/cli.md").read_text(encoding="utf-8") == references.cli_reference(), stale
    assert (ROOT / "docs/mcp.md").read_text(encoding="utf-8") == references.mcp_reference(home), stale


def test_every_command_has_a_section_and_help():
    context = click.Context(decide)
    commands = {name: decide.get_command(context, name) for name in decide.list_commands(context)}
    assert {name for name, command in commands.items() if not command.hidden} == set(
        " ".join(SECTIONS.values()).split()
    )
    assert all(command.help for command in commands.values())


def test_every_command_and_setting_of_the_extension_is_in_the_manual():
    manual = (ROOT / "docs/editor.md").read_text(encoding="utf-8")
    contributes = json.loads((ROOT / "editor-extension/package.json").read_text())["contributes"]
    names = [*(command["title"] for command in contributes["commands"]), *contributes["configuration"]["properties"]]
    assert [name for name in names if name.removeprefix("decide.") not in manual] == []


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def links(page):
    """Each link within the project, as its file and the heading that it names."""
    found = re.findall(r"]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, heading) for path, heading in found]


def headings(page):
    """As GitHub spells them in an address."""
    return {
        re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.+)", prose(page))
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_file_and_a_heading(page):
    for file, heading in links(page):
        assert file.exists(), file
        assert not heading or heading in headings(file), f"{file}#{heading}"


@pytest.mark.parametrize("page", WRITTEN, ids=lambda page: str(page.relative_to(ROOT)))
def test_commands_take_the_options_shown(page):
    text = page.read_text(encoding="utf-8")
    shown = re.findall(r"`decide ([^`\n]+)`", text)
    shown += [
        line for block in code_blocks(page, "sh", "console") for line in re.findall(r"(?m)^(?:\$ )?decide (.+)", block)
    ]
    for line in shown:
        words = shlex.split(re.sub(r"[][]", "", line), comments=True)
        command, context = decide, click.Context(decide)
        while isinstance(command, click.Group) and words and (inner := command.get_command(context, words[0])):
            command, words = inner, words[1:]
        assert command is not decide or not words or not words[0].islower() or words[0].startswith("-"), line
        known = {"--help", *(name for option in command.params for name in (*option.opts, *option.secondary_opts))}
        words = words[: next((n for n, word in enumerate(words) if word in ("|", "&&", ">", "<")), None)]
        assert {word.partition("=")[0] for word in words if re.fullmatch(r"--?[a-z][\w=-]*", word)} <= known, line


def test_the_guides_are_short():
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in GUIDES.glob("*.md")) <= 6000


def assert_shows(shown, printed):
    """Spacing doesn't count, and `…` stands for any text."""
    pattern = ".*".join(re.escape(part.strip()) for part in " ".join(shown.split()).split("…"))
    assert re.fullmatch(pattern, " ".join(printed.split())), printed


def follow(repo, page, block=0):
    """Type a page's example into a shell, and compare what it prints."""
    _, *steps = re.split(r"(?m)^\$ ", code_blocks(page, "console")[block])
    assert steps
    for step in steps:
        command, _, shown = step.partition("\n")
        done = subprocess.run(command, shell=True, cwd=repo.root, input="", capture_output=True, text=True)
        assert done.returncode == int(command.endswith("# exits with 1")), command + done.stdout + done.stderr
        assert_shows(shown, done.stdout)


@pytest.fixture
def shop(repo, user):
    """The repository that the guides use."""
    adr = "# {}\n\nStatus: Accepted\n\n## Decision\n\n{}\n".format
    repo.write(
        "docs/adr/0001-use-httpx.md",
        adr("Use httpx for outgoing calls", "Our workers are async, and a blocking client stalls them all."),
    )
    repo.write(
        "docs/adr/0002-services.md",
        adr("Views reach the database through services", "Only services check permissions."),
    )
    repo.write("shop/prices.py", "import httpx\n\n\ndef total(lines):\n    return round(sum(lines), 2)\n")
    repo.write("shop/web/cart.py", "from shop.db import orders\n")
    repo.write("shop/db/orders.py", "ROWS = []\n")
    repo.commit()
    return repo


@pytest.fixture
def started(shop):
    """The shop, with the check that the first guide gives it."""
    shop.cli("edit", "adr-001", "--forbid-import", "requests")
    shop.commit()
    return shop


def test_the_guide_to_starting(shop):
    follow(shop, GUIDES / "start.md")
    follow(shop, ROOT / "README.md")
    _, add, day_to_day = code_blocks(GUIDES / "start.md", "sh")
    assert "time-001" in shop.cli(*shlex.split(add)[1:]).stdout
    for command in re.findall(r"(?m)^decide ((?:search|why|get) .*)", day_to_day):
        assert "adr-001" in shop.cli(*shlex.split(command, comments=True)).stdout, command


def test_the_guide_to_enforcing(started):
    follow(started, GUIDES / "enforce.md")
    started.write("shop/web/orders.py", "from ..db import orders\n")
    assert [found["path"] for found in started.json("lint", code=1)["findings"]] == ["shop/web/orders.py"]


def test_the_guide_to_agents(started, session):
    follow(started, GUIDES / "agent.md")
    (told,) = code_blocks(GUIDES / "agent.md", "text")
    assert_shows(told, session.denial("Write", "shop/rates.py", content="import requests\n"))


def test_the_guide_to_pull_requests(started):
    follow(started, GUIDES / "pull-request.md")


def test_the_guide_to_the_editor(started):
    follow(started, GUIDES / "editor.md")
    (shown,) = code_blocks(GUIDES / "editor.md", "python")
    file = {"uri": (started.root / "shop/prices.py").as_uri()}
    whole = {"start": {"line": 0, "character": 0}, "end": {"line": 9, "character": 0}}
    with plain(started.root) as editor:
        typed = re.sub(r"  # .*", "", shown)
        editor.tell("textDocument/didOpen", {"textDocument": {**file, "languageId": "", "version": 1, "text": typed}})
        (warning,) = editor.ask("textDocument/diagnostic", {"textDocument": file})["result"]["items"]
        hints = editor.ask("textDocument/inlayHint", {"textDocument": file, "range": whole})["result"]
    lines = shown.splitlines()
    assert lines[warning["range"]["start"]["line"]].endswith(f"# warning: {warning['code']}")
    (hint,) = [hint for hint in hints if "money-001" in str(hint["label"])]
    assert lines[hint["position"]["line"]].endswith("# hint: money-001")


def test_the_guide_to_sharing(shop, tmp_path, monkeypatch):
    follow(shop, GUIDES / "team.md")
    monkeypatch.setenv("DECIDE_HOME", str(tmp_path / "teammate-home"))
    follow(shop.clone(tmp_path / "teammate"), GUIDES / "team.md", block=1)
