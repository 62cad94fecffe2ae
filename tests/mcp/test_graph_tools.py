import mcp

from sidecar.disk.home import Home
from sidecar.mcp.server import create_server
from sidecar.model.results import Lease
from sidecar.service import Sidecar
from tests.graphs import edge, load, node, titles
from tests.support import Agent, Repo


async def test_an_agent_builds_and_reads_a_graph(repo):
    async with repo.agent() as agent:
        goal = (await agent.call("add_node", node_type="goal", title="Faster checkout"))["node"]
        assert (goal["id"], goal["node_type"], goal["status"]) == ("goal-001", "goal", "pending")
        option = await agent.call("add_node", node_type="Option", title="Cache prices", parent_id=goal["change_id"])
        again = await agent.call("add_node", node_type="Option", title="Cache prices", parent_id=goal["change_id"])
        assert again["node"] == option["node"]
        await agent.call("add_node", node_type="decision", title="Cache prices for a minute", confidence=0.8)
        await agent.call("add_edge", from_id=2, to_id="general-001", edge_type="chosen", rationale="Least work")
        assert "1 (goal-001) → 2 (option-001)" in await agent.refused("add_edge", from_id=3, to_id=1)
        await agent.call("update_node", id=1, status="completed", confidence=100)

        found = await agent.call("query_nodes", ancestors_of="general-001")
        assert [(one["id"], one["status"]) for one in found["nodes"]] == [
            ("option-001", "pending"),
            ("goal-001", "completed"),
        ]
        assert [one["edge_type"] for one in found["edges"]] == ["leads_to", "chosen"]
        assert [one["id"] for one in (await agent.call("list_decisions"))["results"]] == ["general-001"]

        await agent.call("pivot", id=3, observation="Stale prices were charged", decision="Never cache prices")
        searched = await agent.call("search_decisions", query="cache prices")
        assert [one["decision"] for one in searched["results"]] == ["Never cache prices"]


async def test_a_borrow_crosses_branches_and_shows_in_activity(repo):
    async with repo.agent(process=False) as agent:
        recorded = await agent.call(
            "record_decision",
            type="fork",
            summary="Reset the timer",
            rationale="Fair",
            alternatives=["No"],
            branch="b8",
        )
        source = recorded["decision"]["change_id"]
        assert "took_from" in await agent.refused("log_observation", title="Borrowed", why="It feels right")
        await agent.refused("log_observation", title="Borrowed", took_from="nothing")
        logged = await agent.call("log_observation", title="Borrowed", took_from=source, why="Feels right", branch="b7")
        activity = await agent.call("check_activity", branch="b7")

    (borrow,) = logged["edges"]
    assert (borrow["from_change_id"], borrow["edge_type"], borrow["rationale"]) == (source, "took_from", "Feels right")
    assert [(one["branch"], one["node"]["title"]) for one in activity["branches"]] == [
        ("b7", "Borrowed"),
        ("b8", "Reset the timer"),
    ]
    assert activity["locks"] == []


async def test_replies_are_bounded_and_say_so(repo):
    keys = [f"n{n}" for n in range(230)]
    dense = (edge(a, b) for a in keys[:30] for b in keys[:30] if a < b)
    load(repo, *(node(key, description="word " * 1000) for key in keys), *dense)
    async with repo.agent(process=False) as agent:
        first = await agent.call("query_nodes", limit=10_000)
        rest = await agent.call("query_nodes", limit=10_000, cursor=first["nextCursor"])
        chain = await agent.call("query_nodes", chain_of="n0", limit=30)
        assert "only one" in await agent.refused("query_nodes", chain_of="n0", ancestors_of="n1")

    assert (len(first["nodes"]), first["total"], first["truncated"], rest["truncated"]) == (200, 230, True, False)
    assert sorted(titles(first["nodes"] + rest["nodes"])) == sorted(keys)
    assert len(first["nodes"][0]["description"]) < 500
    assert first["nodes"][0]["truncated"]
    assert (len(chain["edges"]), chain["notice"]) == (120, "315 edges between these nodes are left out.")


async def test_with_no_checkout_tools_go_by_workspace_and_run_no_git(repo, tmp_path):
    load(repo, node("here"), node("below"), edge("here", "below"))
    load(Repo.create(tmp_path / "other"), node("there"))
    sidecar = Sidecar(
        Home(), cwd=None, leases=lambda workspace: [Lease("main", "ann", 5)] if workspace == "shop" else []
    )
    async with mcp.Client(create_server(sidecar)) as client:
        agent = Agent(client)
        action = {"node_type": "action", "title": "Ship", "workspace": "shop"}
        assert "Give its hash" in await agent.refused("add_node", **action, commit="HEAD")
        assert (await agent.call("add_node", **action, commit="ABC1234"))["node"]["commit"] == "abc1234"
        assert "only reads" in await agent.refused("add_node", **action | {"workspace": "*"})

        everywhere = await agent.call("query_nodes", workspace="*", search="here")
        below = await agent.call("query_nodes", workspace="*", descendants_of="here")
        activity = await agent.call("check_activity", workspace="*")

    assert {one["title"]: one["workspace"] for one in everywhere["nodes"]} == {"here": "shop", "there": "other"}
    assert titles(below["nodes"]) == ["below"]
    assert activity["locks"] == [{"branch": "main", "holder": "ann", "seconds_left": 5, "workspace": "shop"}]
