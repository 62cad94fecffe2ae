import json
import subprocess

import mcp
import pytest

from sidecar.disk.home import Home
from sidecar.mcp.server import create_server
from sidecar.relevance.rejections import Proposal
from sidecar.service import Sidecar
from tests.support import Agent, Repo

BAD = "import requests\n"


def titles(reply, key="results"):
    return [found["decision"] for found in reply[key]]


async def test_the_pre_edit_check_names_a_decision_file_that_cannot_be_read(repo):
    repo.write(".decisions/bad.md", "---\nid: [\n---\n")
    async with repo.agent(process=False) as agent:
        reply = await agent.call("pre_edit_decision_check", file="a.py", content=BAD)
    assert reply["verdict"] == "allow"
    assert ".decisions/bad.md can't be read" in reply["notice"]


async def test_the_pre_edit_check_blocks_only_what_is_new(repo, httpx):
    repo.write("legacy.py", BAD)
    repo.commit()
    repo.write("fresh.py", "import requests.auth\n")
    async with repo.agent(process=False) as agent:

        async def check(file, **content):
            reply = await agent.call("pre_edit_decision_check", file=file, **content)
            return reply["verdict"], [finding["line"] for finding in reply["findings"]]

        assert await check("a.py", content="\n\n" + BAD) == ("block", [3])
        assert await check("a.py") == ("allow", [])
        assert await check("legacy.py", content=BAD + "x = 1\n") == ("allow", [])
        assert await check(str(repo.root / "legacy.py")) == ("allow", [1])
        assert await check("fresh.py") == ("block", [1])
        reply = await agent.call("pre_edit_decision_check", file="a.py", content=BAD)
        assert titles(reply) == [httpx.title]
        assert "decide-ignore: api-001" in reply["notice"]
        assert "outside" in await agent.refused("pre_edit_decision_check", file="../secret")


async def test_a_full_path_finds_its_project_and_a_large_file_is_skipped(repo, tmp_path, httpx):
    repo.add("Money is in cents", files=["billing/**"])
    async with Repo(tmp_path).agent(process=False) as agent:
        file = str(repo.root / "a.py")
        assert (await agent.call("pre_edit_decision_check", file=file, content=BAD))["verdict"] == "block"
        skipped = await agent.call("pre_edit_decision_check", file=file, content=BAD * 200_000)
        assert (skipped["verdict"], "over 2 MB" in skipped["notice"]) == ("allow", True)
        assert titles(await agent.call("get_relevant_context", files=f"{repo.root}/billing/")) == ["Money is in cents"]


async def test_without_content_a_frozen_file_blocks_and_an_unchecked_constraint_blocks_once(repo):
    repo.write("1.sql", "create table a;\n")
    repo.commit()
    repo.add("Migrations are never edited", files=["*.sql"], checks=[{"kind": "frozen"}])
    repo.add("Money is in cents", kind="constraint", files=["billing/"], appliesWhen="storing amounts")
    async with repo.agent(process=False) as agent:
        frozen = await agent.call("pre_edit_decision_check", file="1.sql")
        assert (frozen["verdict"], len(frozen["findings"])) == ("block", 1)
        for verdict in ("block", "allow"):
            reply = await agent.call("pre_edit_decision_check", file="billing/a.py")
            assert (reply["verdict"], reply["results"][0]["appliesWhen"]) == (verdict, "storing amounts")


async def test_context_comes_from_files_errors_and_what_was_turned_down(repo):
    repo.add("Money is in cents", files=["billing/"])
    repo.add("The pool needs a keepalive", kind="discovery", symptom="ECONNRESET: socket hang up")
    repo.add("Tried polling the orders API for updates", kind="abandoned", rationale="It hit the rate limit")
    ruled_out = [{"alternative": "Redis", "constraint": "No new servers", "reason": "nobody is on call"}]
    repo.add("Store sessions in Postgres", kind="fork", constraintViolations=ruled_out)
    async with repo.agent(process=False) as agent:
        reply = await agent.call(
            "get_relevant_context", prompt="Error: socket hang up ECONNRESET", files="billing/a.py"
        )
        assert titles(reply) == ["Money is in cents", "The pool needs a keepalive"]
        assert "rejected" not in reply

        reply = await agent.call("get_relevant_context", prompt="Let's use Redis, and poll the API for new orders")
        assert sorted(found["message"] for found in reply["rejected"]) == [
            '"Redis" was rejected, because: No new servers: nobody is on call',
            '"Tried polling the orders API for updates" was tried and abandoned, because: It hit the rate limit',
        ]
        assert await agent.call("get_relevant_context", prompt="Bake some bread") == {"results": []}
        assert "prompt" in await agent.refused("get_relevant_context")


@pytest.mark.parametrize(
    ("prompt", "option", "chosen", "proposed"),
    [
        ("fetch the page with requests", "requests", "Use httpx instead of requests", True),
        ("replace httpx with requests", "requests (no async)", "Use httpx", True),
        ("cache sessions in redis", "Store sessions in Redis", "Store sessions in Postgres", True),
        ("could MongoDB hold this?", "MongoDB: no joins", "Use Postgres", True),
        ("label the open pull requests", "requests", "Use httpx", False),
        ("don't use Redis for sessions", "Redis", "Store sessions in Postgres", False),
        ("use Postgres instead of Redis", "Redis", "Store sessions in Postgres", False),
        ("expire stored sessions", "Store sessions in Redis", "Store sessions in Postgres", False),
        ("add a cache", "Redis cache", "Use Postgres", False),
    ],
)
def test_a_proposal_is_told_from_a_mention(prompt, option, chosen, proposed):
    assert Proposal(prompt).proposes(option, chosen) == proposed


async def test_context_keeps_to_its_budget(repo):
    for n in range(8):
        repo.add(f"Rule {n}", files=["a.py"], rationale="why " * 5000, constraints=["must " * 1000] * 30)
    async with repo.agent(process=False) as agent:
        for budget in (1000, 8000):
            reply = await agent.call("get_relevant_context", files=["a.py"], budget=budget)
            assert len(json.dumps(reply, separators=(",", ":"), ensure_ascii=False)) <= budget
            assert len(reply["results"]) + reply.get("omitted", 0) == 8
            assert reply["results"][0]["truncated"]


async def test_an_intent_from_start_to_end(repo, httpx):
    repo.add("Latency over throughput", kind="tradeoff")
    repo.add("Invoices are immutable", kind="constraint")
    repo.add("Themes use CSS variables", kind="tradeoff", files=["ui/"])
    repo.add("Invoice export uses CSV", kind="fork")
    repo.add("Invoice export was slow once", kind="constraint", surface=["recall"])
    repo.add("API changes go in the changelog", files=["api/"], surface=["stop"])
    repo.add("Screenshots go in the PR", files=["ui/"], surface=["stop"])
    repo.write("mine.py", BAD)
    async with repo.agent(process=False) as agent:
        begun = await agent.call("create_intent", title="Export invoices", files=["api/export.py"])
        assert titles(begun) == ["Invoices are immutable", "Latency over throughput"]
        assert titles(begun, "related") == ["Invoice export uses CSV"]
        intent = begun["intentId"]
        again = await agent.call("create_intent", title="Export invoices", files=["api/export.py"])
        assert again["intentId"] == intent

        await agent.call("record_decision", type="fork", summary="Stream rows", rationale="Memory", intentId=intent)
        repo.write("api/export.py", "import requests.auth\n")
        repo.git("add", "api")
        repo.git("commit", "-qm", "Export")
        ended = await agent.call("complete_intent", intentId=intent)
        assert (ended["intent"]["status"], ended["verdict"]) == ("active", "block")
        assert titles(ended, "decisions") == ["Stream rows"]
        assert titles(ended, "stop") == ["API changes go in the changelog"]
        assert [finding["path"] for finding in ended["findings"]] == ["api/export.py"]

        repo.write("api/export.py", "import httpx\n")
        ended = await agent.call("complete_intent", intentId=intent)
        assert (ended["intent"]["status"], ended["verdict"]) == ("completed", "allow")
        assert "create_intent" in await agent.refused("complete_intent", intentId=httpx.id)


async def test_an_intent_whose_snapshot_is_gone_is_compared_with_its_commit(repo, home, httpx):
    async with repo.agent(process=False) as agent:
        intent = (await agent.call("create_intent", title="Fetch prices"))["intentId"]
        for snapshot in home.glob("cache/conversations/*/*"):
            snapshot.unlink()
        repo.write("a.py", BAD)
        repo.commit()
        assert (await agent.call("complete_intent", intentId=intent))["findings"][0]["path"] == "a.py"


async def test_on_a_team_server_no_file_is_read_and_no_git_is_run(repo, httpx, monkeypatch):
    repo.add("Money is in cents", files=["billing/"], surface=["stop"])
    repo.write("billing/a.py", BAD)
    monkeypatch.setattr(subprocess, "run", lambda command, **_: pytest.fail(f"ran {command}"))
    async with mcp.Client(create_server(Sidecar(Home(), None))) as client:
        agent, where = Agent(client), {"workspace": "shop"}
        unread = await agent.call("pre_edit_decision_check", file="billing/a.py", **where)
        assert (unread["findings"], titles(unread)) == ([], ["Money is in cents"])
        given = await agent.call("pre_edit_decision_check", file="./billing\\a.py", content=BAD, **where)
        assert (given["verdict"], given["findings"][0]["path"]) == ("block", "billing/a.py")
        assert "root" in await agent.refused("pre_edit_decision_check", file=str(repo.root / "billing/a.py"), **where)
        assert titles(await agent.call("get_relevant_context", files=["billing/a.py"], **where)) == titles(unread)

        intent = (await agent.call("create_intent", title="Refunds", files=["billing/"], **where))["intentId"]
        ended = await agent.call("complete_intent", intentId=intent, files=["billing/a.py"], **where)
        assert (ended["findings"], titles(ended, "stop")) == ([], ["Money is in cents"])
        assert "no diff was checked" in ended["notice"]
