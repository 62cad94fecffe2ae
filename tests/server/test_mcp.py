import pytest

from sidecar.disk.home import Home
from sidecar.model.errors import RefusedError
from sidecar.service.team import leases
from sidecar.store.coordination import Embedded
from tests.server.services import tool_call, tool_result

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "script", "version": "1"}}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_agent_records_and_finds_a_decision_under_its_tokens_name(server, workspace, mode):
    async with server.agent(server.token(f"ana-{mode}"), mode) as agent:
        added = await agent.call("add_decision", workspace=workspace, scope="API", decision="Paginate with cursors")
        found = await agent.call("search_decisions", workspace=workspace, query="cursors")
        history = await agent.call("get_history", workspace=workspace)
    assert added["decision"]["author"] == f"ana-{mode}"
    assert [one["id"] for one in found["results"]] == ["api-001"]
    assert (history["entries"][0]["user"], history["entries"][0]["agent"]) == (f"ana-{mode}", "test-client")


def test_star_reads_every_workspace_and_writes_none(server, workspace):
    token = server.token()
    for name in (workspace, workspace + "-b"):
        server.call(token, "add_decision", workspace=name, scope="Star", decision=f"Hash passwords in {name}")
    found = server.call(token, "list_decisions", workspace="*", scope="Star")["results"]
    assert {workspace, workspace + "-b"} <= {one["workspace"] for one in found}
    assert "only reads" in server.call(token, "add_decision", workspace="*", decision="Everywhere")["error"]
    assert "Name the workspace" in server.call(token, "add_decision", decision="Nowhere")["error"]


@pytest.mark.parametrize("header", ["X-Decide-Workspace", "X-Deciduous-Workspace"])
async def test_the_header_beats_the_argument(server, workspace, header):
    async with server.agent(server.token(), **{header: workspace.upper()}) as agent:
        assert (await agent.call("list_decisions"))["total"] == 0
        await agent.call("add_decision", workspace="elsewhere", decision="Pinned")
        assert (await agent.call("list_decisions", workspace="*"))["total"] == 1
        assert [one["name"] for one in (await agent.call("list_projects"))["projects"]] == [workspace]


def test_a_path_only_names_a_workspace(server, repo):
    repo.write("docs/adr/0001-secret.md", "# Secret plan\n\nStatus: accepted\n\n## Decision\n\nKeep it here.\n")
    repo.write("private.py", "import requests\n")
    token, root = server.token(), str(repo.root)
    checks = [{"kind": "import", "match": "requests"}]
    server.call(token, "add_decision", repoPath=root, decision="Use httpx", checks=checks)
    assert [one["decision"] for one in server.call(token, "list_decisions", workspace="shop")["results"]] == [
        "Use httpx"
    ]
    for file in ("private.py", f"{root}/private.py"):
        assert not server.call(token, "pre_edit_decision_check", repoPath=root, file=file).get("findings")
    sent = server.call(token, "pre_edit_decision_check", repoPath=root, file="a.py", content="import requests\n")
    assert sent["verdict"] == "block"
    absolute = server.call(token, "add_decision", repoPath=root, decision="Keep it", files=[f"{root}/private.py"])
    assert "from the repository's root" in absolute["error"]
    assert not (repo.root / ".git" / "decide-id").exists()
    assert "can't name a workspace" in server.call(token, "add_decision", workspace="../up", decision="x")["error"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_lease_refuses_others_by_name_and_never_its_holder(server, workspace, mode):
    token = server.token(f"lease-{mode}")

    async def write(client, branch="main", refused=False, **more):
        async with server.agent(token, mode, client) as agent:
            call = agent.refused if refused else agent.call
            return await call("add_node", workspace=workspace, node_type="goal", title=client, branch=branch, **more)

    await write("first")
    await write("first")
    refusal = await write("second", refused=True)
    assert f"locked by lease-{mode} / first for another" in refusal
    await write("first")
    await write("first", refused=True, agent="helper")
    await write("second", "feature")
    activity = server.call(token, "check_activity", workspace=workspace)
    assert f"lease-{mode} / second" in [lock["holder"] for lock in activity["locks"]]
    assert {branch["branch"] for branch in activity["branches"]} == {"main", "feature"}


def test_lock_scope_makes_branches_contend(server, workspace):
    server.cli("server", "workspace", workspace, "--lock-scope", "workspace")
    first, second = server.token(), server.token()
    assert "node" in server.call(first, "add_node", workspace=workspace, node_type="goal", title="A", branch="a")
    refused = server.call(second, "add_node", workspace=workspace, node_type="goal", title="B", branch="b")
    assert f"Workspace '{workspace}' is locked" in refused["error"]


def test_a_lease_lasts_ten_seconds_from_the_last_write(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("sidecar.store.coordination.time", type("Clock", (), {"time": lambda: now[0]}))
    held = leases.Leases(Embedded(Home()))
    held.claim("shop", "main", "ana")
    now[0] = 6
    held.claim("shop", "main", "ana")
    now[0] = 13
    with pytest.raises(RefusedError, match="ana for another 3 seconds"):
        held.claim("shop", "main", "ben")
    now[0] = 16
    assert held.held("shop") == []
    held.claim("shop", "main", "ben")


def test_an_unknown_session_gets_404_under_the_requests_id(server):
    token = server.token()
    hello = server.request(
        "POST", "/mcp", token, json={"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
    )
    session = {"Mcp-Session-Id": hello.headers["mcp-session-id"]}
    call = tool_call("list_projects", {}) | {"id": "mine"}
    assert "projects" in tool_result(server.request("POST", "/mcp", token, json=call, headers=session))
    anothers = server.request("POST", "/mcp", server.token(), json=call, headers=session)
    assert server.request("DELETE", "/mcp", token, headers=session).is_success
    ended = [
        server.request("POST", "/mcp", token, json=one, headers=session) for one in (call, call | {"params": None})
    ]
    for reply in (anothers, *ended):
        assert reply.status_code == 404
        assert reply.json() == {
            "jsonrpc": "2.0",
            "id": "mine",
            "error": {"code": -32001, "message": "Session not found"},
        }


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_enforce_prompt_is_served(server, mode):
    async with server.agent(server.token(), mode) as agent:
        assert [prompt.name for prompt in (await agent.client.list_prompts()).prompts] == ["enforce"]
        assert "try_checks" in (await agent.client.get_prompt("enforce")).messages[0].content.text
