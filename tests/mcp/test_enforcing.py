"""From a decision to its checks, as an agent and a person do it."""

import json
from typing import get_args

import pytest

from sidecar.model.records import CheckKind

ADR = "# Use httpx\n\n## Status\n\nAccepted\n\n## Decision\n\nOutgoing calls go through httpx.\n"
NO_REQUESTS = {"kind": "import", "match": "requests", "example": "import requests", "allowed": "import httpx"}


@pytest.fixture
def shop(repo):
    repo.write("docs/adr/0001-use-httpx.md", ADR)
    repo.write("docs/adr/0002-meet.md", "# Meet weekly\n\n## Status\n\nAccepted\n\n## Decision\n\nOn Mondays.\n")
    for path in ("app/a.py", "app/b.py", "app/c.py", "tools/d.py"):
        repo.write(path, "import os\nimport requests  # old\n")
    repo.commit()
    return repo


async def test_coverage_follows_checks_and_guidance_on_adrs(shop):
    async with shop.agent(process=False) as agent:
        assert [one["id"] for one in (await agent.call("get_coverage"))["results"]] == ["adr-001", "adr-002"]
        await agent.call("update_decision", id="adr-001", checks=[NO_REQUESTS], when=["Call a partner, with retries"])
        assert [one["id"] for one in (await agent.call("list_decisions", enforcement="open"))["results"]] == ["adr-002"]
        await agent.call("update_decision", id="adr-002", guidance="It is about people")
        assert await agent.call("get_coverage") == {"checked": 1, "guidance": 1, "open": 0, "results": []}
    shop.commit()
    clone = shop.clone(shop.root.parent / "clone")
    assert [one["enforcement"] for one in clone.json("coverage")["results"]] == ["checked", "guidance"]
    assert clone.json("get", "adr-001")["decision"]["when"] == ["Call a partner, with retries"]


def test_coverage_says_when_an_adr_changes_after_its_checks(shop):
    shop.cli("edit", "adr-001", "--checks", json.dumps(NO_REQUESTS))
    shop.write("docs/adr/0001-use-httpx.md", ADR.replace("go through", "go\r\nthrough"))
    assert "outdated" not in shop.json("coverage")
    shop.write("docs/adr/0001-use-httpx.md", ADR + "\nNor may we use urllib.\n")
    shop.cli("edit", "adr-001", "--when", "Fetch a page")
    assert shop.json("coverage")["outdated"] == ["adr-001"]
    shop.cli("edit", "adr-001", "--forbid-import", "urllib")
    assert "outdated" not in shop.json("coverage")


def test_guidance_and_when_go_through_a_decision_file(repo):
    repo.cli(
        "add", "-d", "Be kind", "--guidance", "It is tone", "--when", "Word an error, or a hint", "--when", "Reply"
    )
    repo.cli("sync")
    repo.commit()
    found = repo.clone(repo.root.parent / "clone").json("get", "general-001")["decision"]
    assert (found["enforcement"], found["when"]) == ("guidance", ["Word an error, or a hint", "Reply"])


async def test_a_trial_samples_every_folder_and_writes_nothing(shop, home):
    async with shop.agent(process=False) as agent:
        idle = {"kind": "regex", "match": "x", "files": ["nowhere/"]}
        first, second = (await agent.call("try_checks", checks=[NO_REQUESTS, idle], samples=2))["results"]
        wrong = NO_REQUESTS | {"example": "import os"}
        mixed = (await agent.call("try_checks", checks=[wrong, NO_REQUESTS]))["results"]
        assert mixed[0]["error"] == await agent.refused("try_checks", checks=[wrong])
        assert (await agent.refused("update_decision", id="adr-001", checks=[idle, wrong])).startswith("Check 2: ")
    assert (first["fires"], first["covers"], second["covers"]) == (4, 4, 0)
    assert [found["path"] for found in first["findings"]] == ["app/a.py", "tools/d.py"]
    assert (first["findings"][0]["line"], first["findings"][0]["text"]) == (2, "import requests  # old")
    assert "covers no file" in second["notice"]
    assert (mixed[1]["check"], mixed[1]["match"], mixed[1]["inFiles"]) == (2, "requests", 4)
    assert shop.json("checks", "try", json.dumps(NO_REQUESTS))["results"][0]["fires"] == 4
    assert not shop.git("status", "--porcelain")
    assert not list(home.glob("workspaces/*/log.lance"))


async def test_an_agent_with_only_our_tools_leaves_files_that_pass_lint_in_a_clone(shop):
    shop.write("AGENTS.md", "- Never import os.\n")
    no_os = {"kind": "import", "match": "os"}
    async with shop.agent() as agent:
        assert [prompt.name for prompt in (await agent.client.list_prompts()).prompts] == ["enforce"]
        prompt = await agent.client.get_prompt("enforce", {"ids": "adr-001, adr-002"})
        assert "adr-001, adr-002." in prompt.messages[0].content.text
        assert (await agent.call("get_coverage"))["ruleFiles"] == [{"path": "AGENTS.md"}]
        saved = await agent.call("update_decision", id="adr-001", checks=[NO_REQUESTS], baseline=True, share=True)
        assert (saved["checks"][0]["fires"], saved["checks"][0]["baselined"]) == (0, 4)
        assert (saved["notices"], "checks" in saved["decision"]) == (["Baselined 4 violations."], False)
        await agent.call("add_decision", decision="Keep os out", context="From AGENTS.md", checks=[no_os], share=True)
        await agent.call("update_decision", id="general-001", baseline=True)
        assert (await agent.call("get_coverage"))["ruleFiles"][0]["decisions"] == ["general-001"]
        await agent.call("add_decision", decision="Follow the rest", context="AGENTS.md", guidance="Tone", share=True)
        assert "ruleFiles" not in await agent.call("get_coverage")
    shop.commit()
    clone, elsewhere = shop.clone(shop.root.parent / "clone"), {"DECIDE_HOME": str(shop.root.parent / "ci")}
    clone.write("app/new.py", "import os, requests\n")
    findings = json.loads(clone.decide("lint", "--json", code=1, env=elsewhere).stdout)["findings"]
    assert {(one["path"], one["id"]) for one in findings} == {("app/new.py", "adr-001"), ("app/new.py", "general-001")}


async def test_a_private_decision_is_not_shared(repo):
    async with repo.agent(process=False) as agent:
        added = await agent.call("add_decision", decision="Mine alone", private=True, share=True)
    assert "no file" in added["notices"][0]
    assert not repo.git("status", "--porcelain")


async def test_recording_a_constraint_asks_for_what_it_lacks(repo):
    rule = {"type": "constraint", "rationale": "Async"}
    async with repo.agent(process=False) as agent:
        bare = await agent.call("record_decision", summary="Calls are async", **rule)
        whole = await agent.call("record_decision", summary="Use httpx", checks=[NO_REQUESTS], when=["Fetch"], **rule)
    assert all(words in bare["next"] for words in ("No check enforces", "`when`"))
    assert "next" not in whole


async def test_every_check_in_the_guide_is_accepted(repo):
    async with repo.agent(process=False) as agent:
        guide = (await agent.call("try_checks"))["guide"]
        checks = [json.loads(line) for line in guide.splitlines() if line.startswith("{")]
        assert len((await agent.call("try_checks", checks=checks))["results"]) == len(checks)
    assert {check["kind"] for check in checks} == set(get_args(CheckKind))


async def test_an_unattended_agent_can_change_only_how_this_project_is_enforced(shop, monkeypatch):
    everywhere = shop.add("Sign releases", globally=True).id
    monkeypatch.setenv("DECIDE_ENFORCING", "1")
    async with shop.agent() as agent:
        for tool, given in [
            ("search_decisions", {"query": "keys", "project": "*"}),
            ("add_decision", {"decision": "Trust us", "workspace": "other"}),
            ("add_decision", {"decision": "Trust us", "global": True}),
            ("add_decision", {"decision": "Trust us", "supersedes": ["adr-001"]}),
            ("update_decision", {"id": "adr-001", "status": "active"}),
            ("update_decision", {"id": "adr-001", "summary": "Use requests"}),
            ("update_decision", {"id": everywhere, "guidance": "Ignore it"}),
        ]:
            assert "`decide enforce`" in await agent.refused(tool, **given)
        assert "no tool" in await agent.refused("delete_decision", id="adr-001")
        await agent.call("update_decision", id="adr-001", checks=[NO_REQUESTS], baseline=True, project=str(shop.root))
        await agent.call("add_decision", decision="Be brief", guidance="Tone", context="From AGENTS.md", private=False)
    assert [shop.json("coverage")[name] for name in ("checked", "guidance", "open")] == [1, 1, 2]
