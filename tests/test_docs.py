import re
import shlex
from pathlib import Path

import click
import pytest

from scripts import references
from sidecar.cli.main import SECTIONS, decide

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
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


@pytest.mark.parametrize("page", WRITTEN, ids=lambda page: page.name)
def test_links_lead_somewhere_and_commands_take_the_options_shown(page):
    text = page.read_text(encoding="utf-8")
    for target in re.findall(r"]\((?!https?:|#)([^)#\s]+)", re.sub(r"`[^`]*`", "", text)):
        assert (page.parent / target).exists(), target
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


def test_the_quick_start_prints_what_it_shows(repo, model):
    repo.write("shop/prices.py", "from requests import get\n")
    (session,) = code_blocks(ROOT / "docs/quick-start.md", "console")
    for command, printed in re.findall(r"(?m)^\$ decide (.*)\n((?:[^$\n].*\n|\n)*)", session):
        done = repo.cli(*shlex.split(command), code=int(command == "lint"))
        assert done.stdout.split() == printed.split()
    day_to_day = code_blocks(ROOT / "docs/quick-start.md", "sh")[-1]
    for command in re.findall(r"(?m)^decide ((?:search|why) .*)", day_to_day):
        assert "http-001" in repo.cli(*shlex.split(command)).stdout, command
