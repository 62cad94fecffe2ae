"""`decide` with no command, and `decide enforce` up to where an agent starts."""

import os
import shutil

import pytest

ADR = "# Use httpx\n\n## Status\n\nAccepted\n\n## Decision\n\nOutgoing calls go through httpx.\n"


@pytest.fixture
def shop(repo, user, tmp_path, monkeypatch):
    """On a machine with no coding agent."""
    (tmp_path / "bin").mkdir()
    for name in ("git", "decide-mcp", "decide-hook"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    repo.write("docs/adr/0001-use-httpx.md", ADR)
    repo.write("docs/agents.md", "# About agents\n")
    repo.write("app.py", "import requests\n")
    repo.commit()
    return repo


def test_each_next_step_leads_to_the_one_after(shop):
    assert "1 in force: 1 in docs/adr/" in shop.cli().stdout
    assert "Next: `decide enforce`" in shop.cli("init").stdout
    shop.cli("edit", "adr-001", "--forbid-import", "requests")
    assert "`decide baseline`" in shop.json()["next"]
    shop.cli("baseline")
    assert "0 failing, 1 in the baseline" in shop.cli().stdout
    assert "`decide connect`" in shop.json()["next"]
    shop.cli("connect", "claude-code")
    shop.write(".github/workflows/ci.yml", "steps:\n  # - run: decide lint\n")
    assert (shop.json()["agents"], shop.json()["next"]) == (["Claude Code"], "Run `decide lint` in CI.")
    shop.write(".github/workflows/ci.yml", "steps:\n  - run: decide lint\n")
    assert "Nothing needs doing" in shop.cli().stdout


def test_the_workflow_that_connect_writes_counts_as_ci(shop):
    shop.cli("connect", "github", "--action", "acme/tools@v1")
    assert shop.json()["ci"] == [".github/workflows/decisions.yml"]


def test_it_names_a_decision_from_another_branch(shop):
    shop.git("switch", "-qc", "spike")
    shop.add("Try queues", scope="Jobs")
    shop.commit()
    shop.git("switch", "-q", "main")
    assert "jobs-001 (on spike)" in shop.cli().stdout
    assert shop.json()["open"] == 1
    assert "in force" in shop.cli("enforce", "jobs-001", code=1).stderr


def test_with_no_agent_enforce_prints_the_prompt(shop):
    done = shop.cli("enforce", "ADR-1")
    assert "Do only these decisions, and no rule files: adr-001." in done.stdout
    assert "No agent" in done.stderr
    assert "not installed" in shop.cli("enforce", "--agent", "codex", code=1).stderr


def test_an_agent_that_fails_is_quoted(shop, tmp_path):
    agent = tmp_path / "bin" / "claude"
    agent.write_text("#!/bin/sh\necho 'Please log in' >&2\nexit 3\n")
    os.chmod(agent, 0o755)
    done = shop.cli("enforce", code=1)
    assert "Claude Code ended with code 3.\nPlease log in" in done.stderr
    assert "resumes" in done.stdout


def test_enforce_names_the_checks_that_its_agent_took_away(shop, tmp_path):
    shop.cli("edit", "adr-001", "--forbid-import", "requests")
    shop.commit()
    agent = tmp_path / "bin" / "claude"
    agent.write_text('#!/bin/sh\nfor file in .decisions/overlays/*; do git rm -q "$file"; done\n')
    os.chmod(agent, 0o755)
    assert "weakened adr-001" in shop.cli("enforce", "adr-001").stdout


def test_a_rule_file_is_listed_until_a_decision_names_its_whole_path(shop):
    path = ".cursor/rules/house style (web).mdc"
    shop.write(path, "- Never print.\n")
    shop.write("AGENTS.md", "- Be brief.\n")
    assert path in shop.cli("coverage").stdout
    shop.add("Follow the rest", guidance="Tone", context=f"From `{path}`, web/AGENTS.md and AGENTS.md.old.")
    assert "into checks: AGENTS.md\n" in shop.cli("coverage").stdout


def test_a_rule_file_is_listed_again_when_it_or_an_include_is_edited(shop):
    shop.write("AGENTS.md", "- Be brief.\n\n@style.md\n")
    shop.write("style.md", "- Be plain.\n")
    rest = shop.add("Follow the rest", guidance="Tone", context="From AGENTS.md").id
    shop.write("style.md", "- Be\n  plain.\n")
    assert "AGENTS.md" not in shop.cli("coverage").stdout
    shop.write("style.md", "- Never print.\n")
    assert "AGENTS.md (edited since" in shop.cli("coverage").stdout
    shop.cli("edit", rest, "--guidance", "Tone")
    assert "AGENTS.md" not in shop.cli("coverage").stdout
