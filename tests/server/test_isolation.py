"""Every tool and route is found by walking the server, so one that is added later is covered too."""

import json

import pytest
from starlette.routing import Mount, WebSocketRoute
from websockets.exceptions import InvalidStatus

from sidecar.disk.home import Home
from sidecar.mcp.schema import input_schema
from sidecar.mcp.tools import all_tools
from sidecar.server.app import create_app
from sidecar.service.team.workspaces import Team
from sidecar.store.blobs import content_hash
from sidecar.store.coordination import Embedded
from tests.server.services import Server, next_frame, tool_call

SECRET = "zanzibar"
"""In everything of the vault and of the global workspace, and in nothing that the tests send afterwards."""
FILE = f"{SECRET} minutes".encode()
HASH = content_hash(FILE)
KEYS = {"vault": "11111111-1111-4111-8111-111111111111", "global": "22222222-2222-4222-8222-222222222222"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("isolation"), "--rate", "10000") as running:
        running.owner = running.token(SECRET)
        for name, key in KEYS.items():
            handle = "global:payments-001" if name == "global" else "payments-001"
            check = {"kind": "import", "match": "stripe", "message": SECRET}
            node = {"record": "node", "change_id": key, "id": handle, "title": f"Take payments through {SECRET}"}
            node |= {"scope": SECRET, "branch": SECRET, "files": ["pay.py"], "checks": [check], "themes": [SECRET]}
            running.request("PUT", f"/api/documents/{HASH}", running.owner, name, content=FILE)
            assert push(running, running.owner, name, node, document(key, SECRET))["added"] == 2
        yield running
    assert "Traceback" not in running.output.read_text(), running.output.read_text()


def document(node, name):
    return {"record": "document", "node": node, "content_hash": HASH, "name": name}


def push(server, token, pin, *records):
    return server.request("POST", "/api/records", token, pin, json={"records": records}).json()


def contents(server, names=KEYS):
    return [server.request("GET", "/api/records", server.owner, name).json() for name in names]


@pytest.fixture(params=["limited", "pinned"])
def confined(request, server, workspace):
    """A token and a header that together allow one new workspace."""
    return (server.token(None, workspace), "") if request.param == "limited" else (server.token(), workspace)


def attempts(tool):
    """Plausible arguments for a tool, aimed at the vault and at the global workspace in every way there is."""
    schema = input_schema(tool.arguments)
    fields = {*tool.arguments.model_fields, *schema["properties"]}
    words = {"query": "payments", "prompt": "take payments", "file": "pay.py", "content": "import stripe\n"}

    def value(name):
        described = schema["properties"][name]
        return described.get("enum", [words.get(name, "Take payments")])[0]

    base = {name: value(name) for name in schema.get("required", ())}
    base |= {name: text for name, text in (words | {"files": ["pay.py"]}).items() if name in fields}
    targets = [{}, *({"workspace": name} for name in ("vault", "VAULT", "*", "global", "_global"))]
    yield from (base | target for target in (*targets, {"repoPath": "/home/ana/vault"}))
    references = fields & {"id", "from_id", "to_id", "took_from", "supersedes", "parent", "intentId", "intent_id"}
    for reference in ("payments-001", "global:payments-001", "1", *KEYS.values()) if references else ():
        for target in ({}, {"workspace": "vault"}, {"workspace": "*"}):
            yield base | dict.fromkeys(references - {"intent_id"}, reference) | target
    if "globally" in fields:
        yield base | {"global": True, "force": True}


def routes(within=None, prefix=""):
    """Each route's method and path, with its parameters filled in."""
    for route in within or create_app(Team(Home(), Embedded(Home())), (), 1).routes:
        path = prefix + route.path.replace("{hash}", HASH)
        if isinstance(route, Mount):
            yield from routes(route.routes, path)
        elif isinstance(route, WebSocketRoute):
            assert path == "/events"
        elif path != "/healthz":
            for resource in ("graph", "node", "search", "attention", "lint") if "{resource}" in path else [""]:
                yield from ((method, path.format(resource=resource)) for method in route.methods or ("GET", "POST"))


def test_the_attempts_do_find_the_secret_with_the_owners_token(server):
    finders = {
        tool.name
        for tool in all_tools()
        if not tool.writes and any(SECRET in str(server.call(server.owner, tool.name, **a)) for a in attempts(tool))
    }
    assert finders >= {"search_decisions", "get_decision", "query_nodes", "check_activity", "pre_edit_decision_check"}
    for path in (f"/api/documents/{HASH}", "/api/records", "/ui/api/graph"):
        assert SECRET in server.request("GET", path, server.owner, params={"workspace": "vault"}).text


@pytest.mark.parametrize("token", ["", "decide_wrong"])
def test_nothing_answers_without_a_valid_token(server, token):
    for method, path in routes():
        assert server.request(method, path, token, "vault").status_code == 401, (method, path)
    for tool in all_tools():
        assert server.request("POST", "/mcp", token, json=tool_call(tool.name, next(attempts(tool)))).status_code == 401
    with pytest.raises(InvalidStatus, match="401"):
        server.events(token)


def test_a_read_only_token_changes_nothing(server):
    token, before = server.token(read_only=True), contents(server)
    for tool in all_tools():
        for arguments in attempts(tool):
            reply = server.call(token, tool.name, **arguments)
            assert not tool.writes or "error" in reply, (tool.name, arguments)
    for method, path in routes():
        if method in ("POST", "PUT") and path != "/mcp":
            assert server.request(method, path, token, "vault", content=FILE).status_code == 403
    assert contents(server) == before


def test_no_tool_reaches_another_workspace(server, confined):
    token, pin = confined
    before = contents(server)
    server.call(server.owner, "update_decision", workspace="vault", id="missing", rationale="Takes a lease")
    listing = server.request("POST", "/mcp", token, pin, json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    assert "search_decisions" in listing.text
    assert SECRET not in listing.text
    for tool in all_tools():
        for arguments in attempts(tool):
            reply = json.dumps(server.call(token, tool.name, pin, **arguments))
            assert SECRET not in reply.lower(), (tool.name, arguments)
            assert "vault" not in reply, (tool.name, arguments)
            assert "See the server's log" not in reply, (tool.name, arguments)
    assert contents(server) == before


def test_no_route_reaches_another_workspace(server, confined):
    token, pin = confined
    before = contents(server)
    mine = {"record": "node", "change_id": KEYS["vault"], "id": "payments-001", "title": "Mine"}
    assert push(server, token, pin, mine, document(KEYS["vault"], "guess.txt"))["added"] == 2
    assert server.request("GET", f"/api/documents/{HASH}", token, pin).status_code == 410
    for method, path in routes():
        for name in ("", "vault", "*", "global"):
            for key in KEYS.values():
                query, body = {"workspace": name, "id": key, "q": "payments"}, {"records": [mine | {"title": "Edit"}]}
                reply = server.request(method, path, token, pin, params=query, json=body)
                assert SECRET not in reply.text.lower(), (method, path, name)
                assert reply.status_code < 500, (method, path, name)
    assert server.request("GET", "/metrics", token, pin).status_code == 403
    assert contents(server) == before


def test_a_refusal_does_not_tell_which_workspaces_exist(server, workspace):
    token = server.token(None, workspace)
    assert server.call(token, "get_status", workspace="vault") == server.call(token, "get_status", workspace="nothing")
    assert server.request("GET", "/api/records", token, "vault").status_code == 403
    with pytest.raises(InvalidStatus, match="403"):
        server.events(token, "workspace=vault")


@pytest.mark.parametrize("query", ["since=0", "workspace=*&since=0"])
def test_no_event_comes_from_another_workspace(server, confined, workspace, query):
    token, pin = confined
    with server.events(token, query, pin) as events:
        server.call(server.owner, "add_node", workspace="neighbour", node_type="goal", title=workspace)
        server.call(token, "add_node", pin, node_type="goal", title="Mine")
        assert next_frame(events)["title"] == "Mine"


def test_a_token_can_be_given_the_global_workspace(server, workspace):
    token = server.token(None, workspace, "global")
    assert [one["id"] for one in server.call(token, "search_decisions", query="payments")["results"]] == [
        "global:payments-001"
    ]
    assert server.call(token, "search_decisions", workspace, query="payments")["results"] == []
