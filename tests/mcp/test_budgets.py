"""Replies cost the user's context."""

import json

from sidecar.service import search

TOPICS = ["invoices", "refunds", "webhooks", "ledgers", "payouts", "disputes"]


def size(reply):
    return len(json.dumps(reply, separators=(",", ":"), ensure_ascii=False))


async def test_a_search_keeps_its_ranking_and_the_constraints_that_bear_on_the_question(repo):
    for topic in TOPICS:
        rules = [f"Table {n} of {topic} must be read through its repository class" for n in range(60)]
        rules.insert(45, "Amounts must be rounded half to even")
        repo.add(f"Billing {topic} are immutable", rationale="Auditors ask. " * 100, constraints=rules)
    question = "How are billing amounts rounded?"
    async with repo.agent(process=False) as agent:
        reply = await agent.call("search_decisions", query=question)
        whole = await agent.call("get_decision", id=reply["results"][0]["id"])
    ranked = search.search(repo.project().snapshot(), question, limit=5).matches
    assert [one["id"] for one in reply["results"]] == [match.node.id for match in ranked]
    assert size(reply) <= 2_500
    for one in reply["results"]:
        assert one["constraints"][0] == "Amounts must be rounded half to even"
        assert len(one["constraints"]) + one["moreConstraints"] == len(whole["decision"]["constraints"]) == 61


async def test_short_decisions_come_whole(repo):
    rules = ["No inline styles", "No CSS modules", "Tokens only", "No !important"]
    for topic in TOPICS:
        repo.add(f"Style {topic} with Tailwind", rationale="One set of tokens", constraints=rules)
    async with repo.agent(process=False) as agent:
        results = (await agent.call("search_decisions", query="tailwind"))["results"]
    assert [(one["constraints"], one.get("truncated")) for one in results] == [(rules, None)] * 5


async def test_no_record_takes_a_search_or_a_pre_edit_check_over_the_limit(repo):
    long = 'billing "😀" ' * 700
    for n in range(6):
        fields = {"rationale": long, "constraints": [long] * 20, "appliesWhen": long, "files": ["a.py", "b" * 200]}
        repo.add(f"{n} {long}", checks=[{"kind": "regex", "match": f"x|{n}", "message": long, "fix": long}], **fields)
        repo.add(f"Held {n} {long}", kind="constraint", **fields)
    async with repo.agent(process=False) as agent:
        found = await agent.call("search_decisions", query="billing")
        checked = await agent.call("pre_edit_decision_check", file="a.py", content="x\n" * 100)
    assert max(size(found), size(checked)) <= 4_000
    assert len(found["results"]) == 5
    assert checked["verdict"] == "block"
    assert len(checked["findings"]) + checked["omittedFindings"] == 600
    assert "way forward" in checked["notice"]
    assert checked["results"][0]["decision"].startswith("Held")


async def test_a_check_that_found_no_project_says_so(repo, tmp_path, httpx):
    (tmp_path / "elsewhere").mkdir()
    async with type(repo)(tmp_path / "elsewhere").agent(process=False) as agent:
        lost = await agent.call("pre_edit_decision_check", file="a.py", content="import requests\n")
        found = await agent.call("pre_edit_decision_check", file=str(repo.root / "a.py"), content="import requests\n")
    assert "no git repository" in lost["notice"]
    assert found["verdict"] == "block"


async def test_similar_decisions_come_back_cut(repo):
    for n in range(3):
        repo.add(f"Sign tokens with key {n}", constraints=[f"Rule {m} " + "of signing " * 20 for m in range(30)])
    async with repo.agent(process=False) as agent:
        reply = await agent.call("record_decision", type="constraint", summary="Sign tokens with key 9", rationale="x")
    assert reply["similar"]
    assert size(reply["similar"]) <= 4_000
