import asyncio
import json
import signal
import subprocess

import pytest

from sidecar.mcp.schema import input_schema
from sidecar.mcp.tools import all_tools
from sidecar.service.arguments import DecisionFields
from tests.support import Repo

SEED_TOOLS = {
    *("search_decisions", "list_decisions", "get_decision", "add_decision", "update_decision", "delete_decision"),
    *("get_history", "get_status", "list_projects", "record_decision"),
}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_decision_lives_and_dies_over_stdio(repo, mode):
    async with repo.agent(mode) as agent:
        added = await agent.call("add_decision", scope="ui", decision="Use Tailwind", constraints='["No inline CSS"]')
        assert (added["added"], added["decision"]["id"], added["similar"]) == (True, "ui-001", [])
        assert added["decision"]["constraints"] == ["No inline CSS"]

        updated = await agent.call("update_decision", id="UI-1", rationale="One set of tokens")
        assert (updated["decision"]["decision"], updated["decision"]["rationale"]) == (
            "Use Tailwind",
            "One set of tokens",
        )
        change = (await agent.call("get_history"))["entries"][0]
        assert change["changes"] == {"rationale": {"before": "", "after": "One set of tokens"}}
        assert (change["source"], change["user"], change["branch"]) == ("mcp", "tester", "main")
        assert (await agent.call("get_status"))["byScope"] == {"UI": 1}
        assert [p["name"] for p in (await agent.call("list_projects"))["projects"]] == ["shop"]

        await agent.call("delete_decision", id="ui-001")
        assert (await agent.call("list_decisions"))["total"] == 0
        assert (await agent.call("add_decision", scope="UI", decision="Use CSS modules"))["decision"]["id"] == "ui-002"


async def test_record_decision_keeps_every_field_of_its_schema(repo):
    old = repo.add("Poll the queue")
    sent = {
        "context": "Deliver webhooks",
        "surface": ["pre-edit", "stop"],
        "symptom": "ECONNRESET",
        "rationale": "Polling was late",
        "confidence": 80,
        "source": "extractor",
        "forkAuthor": "upstream",
        "supersedes": [old.id],
        "appliesWhen": "in production",
        "workspaceId": "w1",
        "intentId": "work-17",
        "alternatives": ["Cron"],
        "consequences": "Needs a broker",
        "sourceThoughtIds": ["t1"],
        "resolvedCollision": {"peer": "p", "action": "yielded"},
        "constraintsChecked": ["No new ports"],
        "constraintViolations": [{"alternative": "Kafka", "constraint": "No JVM", "reason": "Needs one"}],
    }
    async with repo.agent(process=False) as agent:
        reply = await agent.call(
            "record_decision",
            type="fork",
            summary="Push events",
            repoPath=str(repo.root),
            repoOrigin="https://user:secret@example.com/acme/shop.git",
            relatedFiles=[str(repo.root / "src/queue.py")],
            **sent,
        )
        stored = (await agent.call("get_decision", id=reply["decision"]["change_id"]))["decision"]
        assert (await agent.call("get_decision", id=old.id))["decision"]["status"] == "superseded"
    assert {name: stored[name] for name in sent} == sent
    assert (stored["kind"], stored["files"], stored["repoOrigin"]) == (
        "fork",
        ["src/queue.py"],
        "example.com/acme/shop",
    )


async def test_a_retry_returns_the_first_record_until_that_changes(repo):
    call = {"type": "discovery", "summary": "The clock drifts", "rationale": "Seen in CI"}
    async with repo.agent(process=False) as agent:
        replies = await asyncio.gather(*(agent.call("record_decision", **call) for _ in range(4)))
        assert {reply["decision"]["id"] for reply in replies} == {"general-001"}
        await agent.call("update_decision", id="general-001", status="deprecated")
        assert (await agent.call("record_decision", **call))["decision"]["id"] == "general-002"


async def test_parallel_calls_in_one_process_all_land(repo):
    async with repo.agent(process=False) as agent:
        await asyncio.gather(*(agent.call("add_decision", decision=f"Rule {n}", force=True) for n in range(20)))
        first = await agent.call("list_decisions", limit=15)
        rest = await agent.call("list_decisions", cursor=first["nextCursor"])
    assert len({found["id"] for found in first["results"] + rest["results"]}) == first["total"] == 20
    assert "nextCursor" not in rest


async def test_a_page_counts_the_rules_of_a_long_adr_and_search_carries_them_all(repo):
    rules = "".join(f"- Handlers must not touch table {n}.\n" for n in range(5))
    repo.write("docs/adr/0001-thin-handlers.md", f"# Thin handlers\n\n## Status\n\nAccepted\n\n## Decision\n\n{rules}")
    async with repo.agent(process=False) as agent:
        (listed,) = (await agent.call("list_decisions"))["results"]
        (found,) = (await agent.call("search_decisions", query="thin handlers"))["results"]
    assert (len(listed["constraints"]), listed["moreConstraints"], len(found["constraints"])) == (3, 2, 5)


async def test_schemas_are_flat_and_small(repo):
    async with repo.agent(process=False) as agent:
        listed = await agent.client.list_tools()
        assert "search_decisions" in agent.client.instructions
    assert {tool.name for tool in listed.tools} >= SEED_TOOLS
    text = listed.model_dump_json(by_alias=True, exclude_none=True)
    assert not any(word in text for word in ('"anyOf"', '"oneOf"', '"allOf"', '"$ref"', '"format"'))
    assert len(text) < 14_000


async def test_every_write_can_run_unattended_and_each_field_is_explained_somewhere(repo):
    async with repo.agent(process=False) as agent:
        tools = {tool.name: tool for tool in (await agent.client.list_tools()).tools}
    hints = [tool.annotations for tool in tools.values()]
    assert all(hint.read_only_hint or hint.open_world_hint is False for hint in hints)
    assert [name for name, tool in tools.items() if tool.annotations.destructive_hint] == ["delete_decision"]
    listing = json.dumps([tool.input_schema for tool in tools.values()])
    for tool in all_tools():
        for name, field in input_schema(tool.arguments)["properties"].items():
            if name in tools[tool.name].input_schema["properties"]:
                assert all(
                    json.dumps(field[key]) in listing for key in ("description", "enum", "items") if key in field
                )


async def test_a_null_sent_as_a_string_counts_as_left_out_unless_text_is_expected(repo):
    async with repo.agent(process=False) as agent:
        await agent.call("add_decision", decision="Use UTC", constraints=["No local times"], checks="null")
        nulls = dict.fromkeys(["constraints", "files", "alternatives", "confidence", "status"], "null")
        await agent.call("update_decision", id="general-001", symptom="null", **nulls)
        stored = (await agent.call("get_decision", id="general-001"))["decision"]
    assert (stored["constraints"], stored["symptom"], stored.get("files")) == (["No local times"], "null", None)


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("get_decision", {"id": "ui-404"}, "No record has the id 'ui-404'"),
        ("get_decision", {}, "`id` is required"),
        ("add_decision", {"decision": "x", "file": "a.py"}, "`file` is not a known name"),
        ("try_checks", {"checks": [{"kind": "layers", "match": ["a/", "b/"]}]}, "A list of layers goes in `layers`"),
        ("add_decision", {"decision": " "}, "`decision` can't be empty"),
        ("add_decision", {"decision": "x" * 10_001}, "over 10,000 characters"),
        ("add_decision", {"decision": "x", "rationale": "x" * 2**20}, "over 1 MB"),
        ("add_decision", {"decision": "x", "project": "*"}, "only reads"),
        ("add_decision", {"decision": "x", "files": ["../other/a.py"]}, "outside the repository"),
        ("add_decision", {"decision": "x", "supersedes": "ui-009"}, "ui-009"),
        ("record_decision", {"type": "hunch", "summary": "x", "rationale": "y"}, "`type` is wrong"),
        ("record_decision", {"type": "fork", "summary": "x"}, "`rationale` is required"),
        ("list_decisions", {"project": "elsewhere"}, "no workspace named 'elsewhere'"),
        ("list_decisions", {"cursor": "page two"}, "nextCursor"),
    ],
)
async def test_a_bad_call_says_how_to_correct_it_and_stores_nothing(repo, tool, arguments, said):
    async with repo.agent(process=False) as agent:
        assert said in await agent.refused(tool, **arguments)
        assert (await agent.call("list_decisions"))["total"] == 0


def test_stdout_is_only_protocol_and_the_process_ends_with_its_client(repo):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "raw", "version": "1"}}
    add = {"name": "add_decision", "arguments": {"decision": "Use tabs"}}
    with subprocess.Popen(["decide-mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for number, (method, params) in enumerate([("initialize", hello), ("tools/call", add)]):
            print(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}), file=server.stdin)
            server.stdin.flush()
            assert json.loads(server.stdout.readline())["id"] == number
        server.stdin.close()
        assert server.wait(30) == 0
        assert server.stdout.read() == ""


def test_an_interrupt_ends_a_server_that_is_waiting_for_input(repo):
    with subprocess.Popen(["decide-mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["id"] == 1
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == -signal.SIGINT


@pytest.mark.parametrize("project", ["", "*"])
async def test_paging_shows_each_decision_once_while_those_already_seen_are_removed(repo, tmp_path, project):
    wanted = [repo.add(f"Rule {n}").title for n in range(5)]
    elsewhere = Repo.create(tmp_path / "till").add("Rule of the till").title
    wanted += [*([elsewhere] if project else []), repo.add("Rule for all", globally=True).title]
    seen, cursor = [], ""
    async with repo.agent(process=False) as agent:
        while not seen or cursor:
            page = await agent.call("list_decisions", project=project, status="active", limit=2, cursor=cursor)
            seen += [found["decision"] for found in page["results"]]
            cursor, first = page.get("nextCursor"), page["results"][0]
            await agent.call("update_decision", id=first["id"], project=first.get("workspace"), status="deprecated")
    assert seen == wanted


async def test_a_new_node_does_not_push_a_seen_one_onto_the_next_page(repo):
    for n in range(3):
        repo.add(f"Rule {n}")
    async with repo.agent(process=False) as agent:
        first = await agent.call("query_nodes", limit=2)
        repo.add("Rule 3")
        rest = await agent.call("query_nodes", cursor=first["nextCursor"])
        assert [node["title"] for node in first["nodes"] + rest["nodes"]] == ["Rule 2", "Rule 1", "Rule 0"]
        await agent.call("delete_decision", id="general-001")
        assert "without a cursor" in await agent.refused("query_nodes", cursor=first["nextCursor"])


async def test_a_blank_argument_does_not_hide_its_synonym_and_either_case_names_it(repo, tmp_path):
    other = Repo.create(tmp_path / "till")
    call = {"type": "fork", "decision": "", "summary": "Use tabs", "rationale": "Width", "constraints": [None, " "]}
    async with repo.agent(process=False) as agent:
        await agent.call("record_decision", **call, project="", repo_path=str(other.root), files=[], related_files="a")
        assert (await agent.call("list_decisions", project="till", scope="", status=""))["total"] == 1
    (stored,) = other.json("list")["results"]
    assert (stored["decision"], stored["files"], stored["constraints"]) == ("Use tabs", ["a"], [])


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ({"option": "Cron", "why": "Late", "pros": ["Small", "Known"]}, "Late; pros: Small, Known"),
        ({"description": "Cron", "rejectedBecause": "Late"}, "rejectedBecause: Late"),
        ({"name": "Cron", "reason": "Late", "why": "Coarse", "cons": None}, "Late; why: Coarse"),
    ],
)
def test_an_option_described_in_other_names_loses_nothing(repo, sent, kept):
    (option,) = repo.add("Push events", alternatives=[sent]).alternatives
    assert (option.option, option.reason) == ("Cron", kept)


@pytest.mark.parametrize("sent", [90, "90", "90%", 0.9, "0.9", 89.6, "High"])
def test_the_ways_to_give_a_confidence(sent):
    assert DecisionFields.parse({"confidence": sent}).confidence == 90
