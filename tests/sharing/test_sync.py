import json
import re
import shutil
import subprocess

import pytest
from msgspec.structs import replace

from sidecar.model import clock
from sidecar.model.records import IN_FORCE, Edge, Node
from sidecar.service import decisions, sync
from sidecar.workspace.writing import writing
from tests.sharing.support import GRAPH, NO_MOMENT, add_goal, share_a_goal
from tests.support import CALLER, program


def retitle(machine, reference, title):
    return decisions.revise(machine.project(), CALLER, reference, lambda node: replace(node, title=title))


def past_titles(machine, node):
    return {revision.record.title for revision in machine.project().snapshot().stored.history(key=node.key)}


def files(machine):
    return {file.name: file.read_bytes() for file in (machine.root / ".decisions").iterdir()}


def test_a_fresh_clone_needs_no_set_up(clone):
    one = clone("one")
    one.add("Never use moment", files=["src/**"], **NO_MOMENT)
    one.add("Keep secrets out of logs", globally=True)
    one.json("sync", "--check", code=1)
    assert not (one.root / ".decisions").exists()
    assert [node["id"] for node in one.share()["shared"]] == ["ui-001"]
    [(name, data)] = files(one).items()
    assert name.startswith("never-use-moment-")
    assert not any(word in data.decode() for word in ("number", "derived", str(one.root)))
    one.push()

    two = clone("two")
    two.write("src/app.js", "import moment from 'moment'\n")
    assert [found["id"] for found in two.json("lint", code=1)["findings"]] == ["ui-001"]
    assert two.json("search", "moment")["results"][0]["rationale"] == "It is large."
    assert two.json("why", "src/app.js")["results"][0]["id"] == "ui-001"
    two.json("sync", "--check")


def test_a_second_sync_changes_nothing(clone):
    one = clone("one")
    one.add("Use Postgres", context="Store orders", alternatives=["MongoDB"], themes=["data"])
    one.share()
    before, position = files(one), one.project().snapshot().cursor.table
    assert one.json("sync")["written"] == []
    assert (files(one), one.project().snapshot().cursor.table) == (before, position)
    one.push()
    two = clone("two")
    two.share()
    assert files(two) == before
    assert len(two.json("edges")["edges"]) == 4
    assert "graph.json" not in before


def test_sync_shares_all_that_binds_and_is_not_private(clone):
    one = clone("one")
    on_main = one.add("On main")
    one.cli("add", "-d", "My own habit", "--private")
    one.git("checkout", "-qb", "feature")
    one.add("On the feature")
    one.commit()
    one.git("checkout", "-q", "main")
    assert sync.unshared_keys(one.project().snapshot()) == {on_main.key}
    assert one.share()["onOtherBranches"] == 1
    assert sync.unshared_keys(one.project().snapshot()) == set()
    assert [node["title"] for node in one.json("sync", "--all")["shared"]] == ["On the feature"]
    one.cli("edit", "general-002", "--shared")
    assert len(files(one)) == 3


def test_where_files_are_committed_a_new_decision_gets_its_own_at_once(clone):
    one = clone("one")
    one.add("Use tabs")
    one.share()
    one.cli("add", "-d", "Never unpickle", "--forbid-import", "pickle")
    one.cli("add", "-d", "My own habit", "--private")
    one.write("AGENTS.md", "- Never commit generated files to the repository.\n")
    one.cli("import", "AGENTS.md", "--no-embed")
    assert (len(files(one)), one.json("sync")["written"]) == (2, [])
    [proposal] = one.json("list", "--status", "proposed")["results"]
    one.cli("review", "--accept", proposal["id"])
    assert len(files(one)) == 3


def test_a_strangers_branch_leaves_nothing_in_force(clone):
    one, two = clone("one"), clone("two")
    one.add("Never use moment", **NO_MOMENT)
    one.share()
    one.git("push", "-q", "origin", "HEAD:stranger")
    two.git("fetch", "-q")
    two.git("checkout", "-q", "stranger")
    two.json("sync")
    two.git("checkout", "-q", "main")
    assert two.json("sync", "--all")["written"] == []
    assert two.titles() == {}


def test_git_rm_retires_a_decision_and_restore_brings_its_file_back(clone):
    one = clone("one")
    one.add("Never use moment", **NO_MOMENT)
    one.share()
    before = files(one)
    one.git("rm", "-qr", ".decisions")
    assert one.json("sync")["written"] == []
    assert one.titles() == {}
    one.cli("restore", "ui-001")
    assert files(one).keys() == before.keys()
    one.cli("delete", "ui-001")
    assert files(one) == {}


def test_an_edit_keeps_what_was_added_by_hand(clone):
    one = clone("one")
    node = one.add("Never use moment", **NO_MOMENT)
    [path] = one.share()["written"]
    one.edit(path, "status: active\n", "# Agreed in March\nstatus: active  # until the rewrite\n")
    one.edit(path, "It is large.\n", "It is huge.\n\n## Notes\n\nSee the size report.\n")
    assert one.json("sync")["written"] == []
    assert one.project().snapshot().stored.record(node.key).rationale == "It is huge."
    one.cli("deprecate", "ui-001")
    for kept in ("# Agreed in March", "# until the rewrite", "status: deprecated", "## Notes\n\nSee the size report."):
        assert kept in one.text(path)


@pytest.mark.parametrize("driver", [True, False])
def test_graphs_merge_with_or_without_the_driver(clone, driver):
    one, two, goal = share_a_goal(clone)
    retitle(two, goal.key, "Ship soon")
    add_goal(one, "First")
    add_goal(two, "Second")
    retitle(one, goal.key, "Ship today")
    one.share()
    one.push()
    two.share()
    if not driver:
        two.git("config", "--remove-section", "merge.decide")
    assert two.pull() == driver
    assert two.share()["repaired"] == ([] if driver else [GRAPH])
    two.push()
    assert one.pull()
    assert one.json("sync")["written"] == []
    assert one.titles() == two.titles()
    assert sorted(one.titles().values()) == ["First", "Second", "Ship today"]
    assert "Ship soon" in past_titles(two, goal)


def test_a_conflict_in_a_decision_file_goes_to_the_later_edit(clone):
    one, two = clone("one"), clone("two")
    node = one.add("Use tabs")
    [path] = one.share()["written"]
    one.push()
    two.pull()
    retitle(one, node.key, "Use two spaces")
    retitle(two, node.key, "Use four spaces")
    one.share()
    one.push()
    two.share()
    assert not two.pull()
    assert "conflict" in two.json("sync", "--check", code=1)["problems"][0]["message"]
    reply = two.json("sync")
    assert (reply["repaired"], reply["overruled"]) == ([path], {"general-001": ["title"]})
    assert two.titles() == {"general-001": "Use four spaces"}
    assert "Use two spaces" in past_titles(two, node)


def test_a_stale_database_erases_nothing(clone, tmp_path):
    one = clone("one")
    goal, decision = add_goal(one, "Ship"), one.add("Use tabs")
    shutil.copytree(f"{one.root}-home", tmp_path / "backup")
    one.share()
    retitle(one, goal.key, "Ship today")
    retitle(one, decision.key, "Use spaces")
    add_goal(one, "Later")
    one.share()
    before, titles = files(one), one.titles()
    shutil.rmtree(f"{one.root}-home")
    shutil.copytree(tmp_path / "backup", f"{one.root}-home")
    one.json("sync")
    assert (files(one), one.titles()) == (before, titles)


def test_the_graph_file_is_read_in_place(clone):
    one = clone("one")
    goal = add_goal(one, "Ship")
    one.share()
    one.edit(GRAPH, '"Ship"', '"Sail"')
    assert one.titles() == {"goal-001": "Sail"}
    retitle(one, goal.key, "Fly")
    assert '"Fly"' in one.text(GRAPH)
    one.git("checkout", GRAPH)
    assert (one.json("sync")["written"], one.titles()) == ([], {"goal-001": "Ship"})
    one.git("revert", "--no-edit", "HEAD")
    assert (one.json("sync")["written"], one.titles()) == ([], {})


def test_graph_edits_stay_on_their_branch(clone):
    one = clone("one")
    add_goal(one, "Ship")
    one.cli("add", "action", "Build")
    one.share()
    one.git("checkout", "-qb", "try")
    one.cli("status", "goal-001", "abandoned")
    one.cli("link", "goal-001", "action-001")
    one.share()
    one.git("checkout", "-q", "main")
    for _ in ("open", "discarded"):
        one.cli("sync", "--check")
        graph = one.json("graph")
        assert ({node["status"] for node in graph["nodes"]}, graph["edges"]) == ({"active", "pending"}, [])
        subprocess.run(["git", "branch", "-qD", "try"], cwd=one.root, capture_output=True)
    one.cli("link", "goal-001", "action-001")
    assert len(one.json("edges")["edges"]) == 1


def test_a_copy_from_a_team_server_is_not_taken_for_a_hand_edit(clone):
    one = clone("one")
    goal = add_goal(one, "Ship")
    one.share()
    one.push()
    two = clone("two")
    with writing(two.project(), CALLER) as change:
        change.keep(replace(goal, author="token"), "pulled")
    assert two.json("sync")["written"] == []


@pytest.mark.parametrize(
    ("old", "how"),
    [
        ("docs/adr/ui-001-tabs.md", "add"),
        *((".decisions/ui-001.md", how) for how in ("add", "edit", "pivot", "review")),
    ],
)
def test_what_supersedes_a_decision_in_a_file_is_shared_at_once(clone, old, how):
    one = clone("one")
    one.write(old, "# Use tabs\n")
    match how:
        case "add":
            one.add("Use spaces", supersedes=["ui-001"])
        case "edit":
            one.cli("edit", one.add("Use spaces").id, "--supersedes", "ui-001")
        case "pivot":
            one.cli("pivot", "ui-001", "Tabs misalign", "Use spaces")
        case "review":
            one.cli("review", "--accept", one.add("Use spaces", supersedes=["ui-001"], status="proposed").id)
    one.commit()
    one.push()
    found = {d["decision"]: d["status"] for d in clone("two").json("list")["results"]}
    assert found.pop("Use spaces") in IN_FORCE
    assert found == {"Use tabs": "superseded"}


def test_a_slow_clock_still_wins_over_what_it_edited(clone, monkeypatch):
    one, two, goal = share_a_goal(clone)
    with monkeypatch.context() as slow:
        slow.setattr(clock, "now", lambda: "2001-01-01T00:00:00.000000Z")
        retitle(two, goal.key, "Ship today")
        two.share()
    two.push()
    one.pull()
    one.json("sync")
    assert one.titles() == {"goal-001": "Ship today"}


def test_an_edge_waits_for_both_ends_and_a_delete_travels(clone):
    one, two = clone("one"), clone("two")
    goal = add_goal(one, "Ship")
    one.git("checkout", "-qb", "feature")
    other = add_goal(one, "Test")
    one.commit()
    one.git("checkout", "-q", "main")
    with writing(one.project(), CALLER) as change:
        change.create(Edge(source=goal.key, target=other.key))
    one.share()
    assert json.loads(one.text(GRAPH))["edges"] == []
    one.share("--all")
    assert len(json.loads(one.text(GRAPH))["edges"]) == 1
    one.push()
    two.pull()
    two.share()
    one.cli("delete", goal.id)
    one.share()
    one.push()
    two.pull()
    two.json("sync")
    assert two.titles() == {other.id: "Test"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"nodes": [', "truncated"),
        ('{"version": 2}', "version"),
        ('{"nodes": [{"change_id": "x", "title": "In force everywhere"}]}', "file of its own"),
        ('{"nodes": [{"change_id": "x", "node_type": "goal", "titel": ""}]}', "titel"),
        ('{"themes": [{"name": "x", "updated_at": "soon"}]}', "not a date"),
    ],
)
def test_a_broken_graph_is_refused_and_left_alone(repo, text, cause):
    add_goal(repo, "Ship")
    repo.write(GRAPH, text)
    assert cause in repo.cli("sync", code=1).output
    assert (repo.root / GRAPH).read_text() == text


def test_nothing_is_written_through_a_link(repo, tmp_path):
    repo.add("Use tabs")
    (outside := tmp_path / "outside").mkdir()
    (repo.root / ".decisions").symlink_to(outside)
    assert "outside the repository" in repo.cli("sync", code=1).output
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize("refusal", [[], ["-e", "inject=syncfs:error=ENOSYS"]], ids=["all at once", "one by one"])
def test_many_files_are_on_the_disk_before_they_have_their_names(repo, tmp_path, refusal):
    with writing(repo.project(), CALLER) as change:
        for number in range(150):
            change.create(Node(change_id=f"key-{number}", title=f"Rule {number}"))
    trace = [program("strace"), "-f", "-y", "-e", "trace=syncfs,fsync,/rename", *refusal, "-o", tmp_path / "trace"]
    subprocess.run([*trace, "decide", "sync"], cwd=repo.root, check=True, capture_output=True)
    calls = re.findall(r"(syncfs|fsync|rename)\w*\(.*/\.decisions/", (tmp_path / "trace").read_text())
    assert calls[0] == "syncfs"
    assert calls.count("fsync") == 150 * bool(refusal)
    assert calls.count("rename") == len(files(repo)) == len(repo.project().snapshot().filed) == 150


def test_a_stored_option_follows_its_decisions_title(clone):
    one = clone("one")
    one.add("Use tabs", scope="UI", alternatives=["Spaces"])

    def options():
        return {node["title"]: node["id"] for node in one.json("nodes", "--type", "option")["nodes"]}

    one.cli("add", "action", "Reformat", "--parent", options()["Use tabs"])
    one.cli("edit", "ui-001", "-d", "Use hard tabs")
    assert options().keys() == {"Use hard tabs", "Spaces"}
    one.edit(one.share()["shared"][0]["path"], "# Use hard tabs", "# Indent with tabs")
    assert one.json("sync", "--check", code=1)["written"] == [GRAPH]
    one.share()
    assert options().keys() == {"Indent with tabs", "Spaces"}
    assert "hard tabs" not in one.text(GRAPH)


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_decisions_first_file_is_said_to_narrow_its_checks(repo, is_shared):
    repo.add("Never use moment", **NO_MOMENT)
    if is_shared:
        repo.cli("sync")
    assert "now cover only README.md" in " ".join(
        repo.cli("edit", "ui-001", "--append", "-f", "README.md").output.split()
    )
    assert "now cover only" not in " ".join(repo.cli("edit", "ui-001", "--append", "-f", "*.js").output.split())


def test_the_hook_stops_a_commit_until_all_is_shared(repo):
    repo.cli("sync", "--install-hook")
    repo.add("Use tabs")
    with pytest.raises(subprocess.CalledProcessError):
        repo.commit()
    (path,) = repo.json("sync")["written"]
    repo.write("README.md", "Something else\n")
    repo.cli("sync", "--check")
    with pytest.raises(subprocess.CalledProcessError) as refused:
        repo.git("commit", "-am", "It leaves out the new file")
    assert f"Not staged: {path}" in refused.value.stderr
    repo.commit()
    repo.cli("edit", "general-001", "-r", "They are one character.")
    for litter in (".#", "._"):
        repo.write(path.replace("/", f"/{litter}"), "me@laptop.123")
    repo.git("commit", "-am", "It takes the edit along")
    repo.write(".decisions/config.toml", "weakening = 'deny'\n")
    with pytest.raises(subprocess.CalledProcessError) as refused:
        repo.git("commit", "--allow-empty", "-m", "It leaves out the settings")
    assert "Not staged: .decisions/config.toml" in refused.value.stderr
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\nmake lint\n")
    assert "managed by something else" in repo.cli("sync", "--install-hook", code=1).output


@pytest.mark.parametrize("claim", [{"id": "GLOBAL:goal-001"}, {"change_id": "theme:speed"}])
def test_a_node_of_the_graph_file_cannot_pass_for_something_else(repo, claim):
    repo.write(GRAPH, json.dumps({"nodes": [{"change_id": "a", "node_type": "goal", "title": "Ship"} | claim]}))
    assert f"`{next(iter(claim))}`" in repo.cli("sync", code=1).output
    assert repo.project().snapshot().nodes() == []


def test_a_type_in_the_graph_file_may_be_in_any_case(repo):
    repo.write(GRAPH, json.dumps({"nodes": [{"change_id": "a", "node_type": " Goal", "title": "Ship"}]}))
    repo.cli("sync")
    assert [node.node_type for node in repo.project().snapshot().nodes()] == ["goal"]
