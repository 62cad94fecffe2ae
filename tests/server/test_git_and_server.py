"""Git and a team server together: an edit that came by one route is never undone by the other."""

from subprocess import CalledProcessError

import pytest

from tests.server.conftest import Machine
from tests.support import Repo

NO_REQUESTS = {"scope": "API", "rationale": "async", "checks": [{"kind": "import", "match": "requests"}]}


@pytest.fixture
def team(by_hand, repo, tmp_path, monkeypatch, server, workspace):
    """Two clones of one repository, each with a home of its own and linked to the server."""
    repo.git("clone", "-q", "--bare", ".", str(tmp_path / "origin.git"))
    clones = (Repo(tmp_path / "origin.git").clone(tmp_path / name / "shop") for name in ("ana", "ben"))
    return [Machine(clone, monkeypatch).join(server, workspace) for clone in clones]


@pytest.fixture
def served(server, workspace):
    token = server.token()
    return lambda name: server.call(token, "get_decision", workspace, id=name)["decision"]


def publish(machine):
    machine.commit()
    machine.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    machine.git("push", "-q", "origin", "HEAD:main")
    machine.exchange()


def get(machine, name="api-001"):
    return machine.json("get", name)["decision"]


def banned(decision):
    return sorted(check["match"] for check in decision["checks"])


def test_an_edit_made_while_a_teammate_writes_the_file_reaches_the_file(team, served):
    ana, ben = team
    ana.add("Use httpx", **NO_REQUESTS)
    for one in team:
        one.exchange()
    ana.cli("sync")
    ben.cli("edit", "api-001", "-r", "SEC-42", "--forbid-import", "urllib3")
    ben.exchange()
    ana.cli("edit", "api-001", "--forbid-import", "aiohttp")
    publish(ana)
    assert ana.state() == "files differ"
    assert "api-001" in ana.cli("sync", "--check", code=1).stdout
    ana.cli("sync")
    for one in team:
        publish(one)
    for found in (get(ana), get(ben), served("api-001")):
        assert (found["rationale"], banned(found)) == ("SEC-42", ["aiohttp", "requests", "urllib3"])
    assert (ana.state(), ben.state()) == ("in sync", "in sync")


def test_checks_added_apart_both_stand_and_the_author_of_an_overruled_edit_is_told_once(team):
    ana, ben = team
    ana.add("Use httpx", **NO_REQUESTS)
    for one in team:
        one.exchange()
    ana.cli("edit", "api-001", "-r", "Hers", "--forbid-import", "urllib3")
    ben.cli("edit", "api-001", "-r", "His", "--forbid-import", "aiohttp")
    assert [one.json("remote", "push")["overruled"] for one in team] == [{}, {}]
    assert [ana.json("remote", "pull")["overruled"] for _ in "12"] == [{"api-001": ["rationale"]}, {}]
    assert banned(get(ana)) == banned(get(ben)) == ["aiohttp", "requests", "urllib3"]


def test_the_server_takes_no_edit_that_has_not_seen_its_last_one(team, server, workspace):
    ana, _ = team
    ana.add("Use httpx", **NO_REQUESTS)
    ana.exchange()
    token = server.token()
    page = server.request("GET", "/api/records", token, workspace).json()
    ana.cli("edit", "api-001", "-r", "Hers")
    ana.exchange()
    stale = {"records": [page["records"][0] | {"title": "Use aiohttp"}]}
    assert (
        server.request("POST", f"/api/records?after={page['cursor']}", token, workspace, json=stale).status_code == 412
    )


@pytest.mark.parametrize("change", ["supersede", "edit", "delete"])
def test_a_revert_reaches_the_server_and_a_clone_that_is_behind_does_not_undo_it(team, served, change):
    ana, ben = team
    ana.add("Use httpx", **NO_REQUESTS)
    ana.cli("sync")
    publish(ana)
    commands = {"supersede": "add -d Aiohttp --supersedes", "edit": "deprecate", "delete": "delete"}
    ana.cli(*commands[change].split(), "api-001")
    publish(ana)
    ben.git("clean", "-fdq")
    ben.git("pull", "-q")
    ben.exchange()
    ana.git("revert", "--no-edit", "HEAD")
    for one in (ana, ben, ana):
        one.exchange()
        assert served("api-001")["status"] == "active"
    assert (ana.state(), ben.state()) == ("in sync", "files differ")
    assert ana.json("sync")["written"] == ben.json("sync")["written"] == []


def test_an_edit_of_a_file_on_a_side_branch_stays_off_the_server(team, served):
    ana, _ = team
    ana.add("Use httpx", **NO_REQUESTS)
    ana.cli("sync")
    publish(ana)
    ana.git("checkout", "-qb", "try")
    ana.cli("deprecate", "api-001")
    ana.add("Use aiohttp", supersedes=["api-001"])
    ana.commit()
    ana.exchange()
    assert (served("api-001")["status"], served("api-002")["standing"]) == ("active", "elsewhere")


def test_an_agents_edit_on_the_server_is_written_into_the_file(team, server, workspace):
    ana, _ = team
    ana.add("Use httpx", **NO_REQUESTS)
    ana.cli("sync")
    publish(ana)
    server.call(server.token(), "update_decision", workspace, id="api-001", rationale="From the server")
    ana.exchange()
    assert (get(ana)["rationale"], ana.json("sync")["edited"]) == ("async", ["api-001"])
    assert get(ana)["rationale"] == "From the server"


@pytest.mark.parametrize("end", ["merged", "deleted"])
def test_a_teammates_branch_is_open_until_it_ends_on_their_machine(team, end):
    ana, ben = team
    ana.git("checkout", "-qb", "trial")
    ana.add("Use httpx", **NO_REQUESTS)
    ana.commit()
    for one in team:
        one.exchange()
    assert get(ben)["standing"] == "elsewhere"
    ana.git("checkout", "-q", "main")
    ana.git(*(["merge", "trial"] if end == "merged" else ["branch", "-D", "trial"]))
    publish(ana)
    ben.exchange()
    assert "standing" not in get(ben)


def test_a_private_decision_stays_here_with_its_links_until_it_is_shared(team):
    ana, ben = team
    ana.cli("add", "goal", "Ship")
    ana.cli("add", "decision", "My own habit", "--private", "--parent", "goal-001")
    for one in team:
        one.exchange()
    assert (ben.decisions(), ben.json("remote", "status")["remote"]["edges"], ana.state()) == ({}, 0, "in sync")
    ana.cli("edit", "general-001", "--shared")
    for one in team:
        one.exchange()
    assert len(ben.json("edges")["edges"]) == 1


@pytest.mark.parametrize("origin", ["git@example.com:other/shop.git", ""])
def test_a_namesake_must_be_named_outright(team, tmp_path, monkeypatch, server, workspace, origin):
    other = Machine(Repo.create(tmp_path / "other" / workspace), monkeypatch)
    other.git("remote", "add", "origin", origin) if origin else None
    other.cli("remote", "login", server.url, stdin=server.token())
    assert "belongs to" in other.cli("remote", "init", server.url, code=1).output
    other.cli("remote", "init", server.url, "--workspace", workspace)


@pytest.mark.parametrize("route", ["git", "server"])
def test_two_people_who_each_gave_a_file_to_one_decision_keep_both_their_edits(team, route):
    ana, ben = team
    ana.add("Use httpx", **NO_REQUESTS)
    for one, module in zip(team, ("urllib3", "aiohttp"), strict=True):
        one.exchange()
        one.cli("sync")
        one.cli("edit", "api-001", "--forbid-import", module)
    publish(ana)
    if route == "git":
        ben.commit()
        with pytest.raises(CalledProcessError):
            ben.git("pull", "--no-rebase")
    else:
        ben.exchange()
        ben.git("clean", "-fdq")
        ben.git("pull", "-q")
    ben.cli("sync")
    assert banned(get(ben)) == ["aiohttp", "requests", "urllib3"]


def test_a_clone_is_not_ahead_with_a_commit_that_a_teammate_has_already_told_the_server_of(team):
    ana, ben = team
    ana.add("Use httpx", **NO_REQUESTS)
    ana.cli("sync")
    for one in team:
        publish(one)
    ben.cli("delete", "api-001")
    publish(ben)
    ana.git("pull", "-q")
    assert ana.state() == "remote ahead"
