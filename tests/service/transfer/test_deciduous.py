import json
import sqlite3
from contextlib import closing

from tests.service.transfer.samples import GRAPH, listed


def test_a_deciduous_graph_arrives_whole(repo, load):
    report = load("graph-data.json", {"ok": True, "data": GRAPH})
    assert report["added"] == {"decisions": 1, "nodes": 2, "edges": 3, "themes": 1}
    assert len(report["skipped"]) == 2
    node = repo.project().snapshot().get("5")
    assert (node.in_force, node.confidence, node.commit, node.files, node.themes) == (
        True,
        85,
        "",
        ("auth.py",),
        ("auth",),
    )
    assert repo.project().snapshot().get("2").created_at == "2025-01-01T15:00:00.123456Z"
    graph = repo.json("graph")
    assert {edge["edge_type"] for edge in graph["edges"]} == {"leads_to", "considered"}
    assert {node["status"] for node in graph["nodes"]} == {"completed", "pending", "odd"}

    later = json.loads(json.dumps(GRAPH))
    later["nodes"][0]["change_id"] = "given-later"
    assert load("later.json", later)["added"] == {}


def test_a_database_graph_json_and_patches_make_one_graph(repo):
    folder = repo.write(".deciduous/patches/one.json", "").parent.parent
    with closing(sqlite3.connect(folder / "deciduous.db")) as database, database:
        database.execute("CREATE TABLE decision_nodes (id, change_id, node_type, title, status, created_at)")
        database.execute(
            "INSERT INTO decision_nodes VALUES (1, 'a', 'decision', 'Use cookies', 'superseded', '2025-01-01')"
        )
    node = {"node_type": "decision", "created_at": "2025-02-01"}
    nodes = {
        "b": node | {"change_id": "b", "title": "Use JWT"},
        "c": node | {"change_id": "c", "title": "Gone", "deleted_at": "2025-03-01"},
    }
    repo.write(".deciduous/graph.json", json.dumps({"version": 1, "nodes": nodes, "edges": {}}))
    edges = [{"from_change_id": "a", "to_change_id": "b"}, {"from_change_id": "b", "to_change_id": "later"}]
    repo.write(
        ".deciduous/patches/one.json",
        json.dumps({"version": "1.0", "created_at": "2025-02-02", "nodes": [], "edges": edges}),
    )
    assert repo.json("import", ".deciduous", "--no-embed")["waiting"] == 1
    graph = repo.json("graph")
    assert ({node["title"] for node in graph["nodes"]}, len(graph["edges"])) == ({"Use cookies", "Use JWT"}, 1)


def test_a_newer_deciduous_node_keeps_what_was_added_here(repo, load):
    node = {"change_id": "a", "node_type": "decision", "title": "No moment", "created_at": "2025-01-01"}
    load("graph.json", {"nodes": [node]})
    repo.cli("sync")
    assert load("graph.json", {"nodes": [node]})["updated"] == {}
    repo.cli("edit", "a", "-r", "Large", "-f", "web/**", "--checks", '[{"kind": "import", "match": "moment"}]')
    load("graph.json", {"nodes": [node | {"status": "completed", "updated_at": "2999-01-01"}]})
    [found] = repo.project().snapshot().nodes()
    assert (found.status, found.rationale, found.files, len(found.checks)) == ("completed", "Large", ("web/**",), 1)
    load("graph.json", {"nodes": [node | {"deleted_at": "2999-01-02"}]})
    assert listed(repo) == {}


def test_an_older_edge_is_reported_as_skipped(load):
    edge = {"from_change_id": "a", "to_change_id": "b", "rationale": "New", "created_at": "2025-02-01"}
    load("graph.json", {"nodes": [], "edges": [edge]})
    older = {"nodes": [], "edges": [edge | {"rationale": "Old", "created_at": "2025-01-01"}]}
    assert load("graph.json", older)["skipped"][0].startswith("1 edge: ")


def test_a_row_id_is_the_same_as_a_number_and_as_text(load):
    nodes = [{"id": str(n), "node_type": "goal", "title": f"Goal {n}"} for n in (1, 2)]
    report = load("graph.json", {"nodes": nodes, "edges": [{"from_node_id": 1, "to_node_id": 2}]})
    assert (report["added"], report["skipped"]) == ({"nodes": 2, "edges": 1}, [])
