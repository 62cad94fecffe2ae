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


def test_with_no_agent_enforce_says_what_else_to_do(shop):
    done = shop.cli("enforce", "ADR-1", code=1)
    assert (done.stdout, "`decide enforce --print`" in done.stderr) == ("", True)
    assert "Do only these decisions, and no rule files: adr-001." in shop.cli("enforce", "ADR-1", "--print").stdout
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


def test_setting_up_ci_names_the_checks_that_it_could_not_see(shop):
    shop.cli("add", "-d", "Keep no pickles", "--forbid-import", "pickle")
    shop.cli("add", "-d", "Leave out the debugger", "--forbid-import", "pdb", "--private")
    said = shop.cli("connect", "github", "--action", "acme/tools@v1").stdout
    assert "CI can't see the checks of general-001, which" in said
    assert "`decide sync`" in shop.json()["next"]
    shop.cli("sync")
    assert "CI can't see" not in shop.cli("connect", "github").stdout + shop.cli().stdout


def test_a_check_that_old_code_breaks_says_where_and_what_to_do(shop):
    said = shop.cli("edit", "adr-001", "--forbid-import", "requests").stdout
    assert "  app.py:1\n" in said
    assert "`decide baseline adr-001`" in said
    shop.cli("baseline", "adr-001")
    assert "`decide baseline" not in shop.cli("edit", "adr-001", "--forbid-import", "urllib3").stdout


def test_a_check_on_a_superseded_decision_is_said_to_stop_nothing(shop):
    shop.cli("add", "-d", "Use aiohttp", "--supersedes", "adr-001")
    said = shop.cli("edit", "adr-001", "--forbid-import", "requests").stdout
    assert "not in force. Give them to general-001." in said


@pytest.mark.parametrize(
    ("name", "is_guessed"),
    [("django-viewflow", True), ("viewflow", False), ("scikit-learn", False), ("flask-*", False), ("@a/b-c", False)],
)
def test_a_guess_at_the_module_of_a_python_package_is_told(shop, name, is_guessed):
    assert ("In Python," in shop.cli("edit", "adr-001", "--forbid-import", name).stdout) == is_guessed


def test_commands_that_other_tools_have_lead_to_ours(shop):
    assert "run `decide` alone" in shop.cli("status", code=2).stderr
    assert "`decide lint`" in shop.cli("check").stderr
