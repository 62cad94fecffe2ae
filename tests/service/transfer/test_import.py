import json

import pytest

from sidecar.model import limits
from tests.service.transfer.samples import CSV, MARKDOWN, REST, TAILWIND, listed
from tests.support import Repo


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("array.json", [TAILWIND, REST]),
        ("scope.json", {"scope": "UI", "decisions": [TAILWIND]}),
        ("export.csv", CSV),
        (
            "saved.csv",
            "\ufeffOur decisions,,\r\n\r\n" + CSV.replace("createdAt", "Created At").replace("\n", "\r\n\r\n"),
        ),
        ("export.md", MARKDOWN),
    ],
)
def test_each_decisionnode_export_gives_the_same_record_once(repo, load, name, content):
    load(name, content)
    found = repo.json("get", "ui-004")["decision"]
    assert all(found[key] == TAILWIND[key] for key in ("scope", "decision", "rationale", "constraints", "status"))
    assert name.endswith(".md") or found["createdAt"] == "2024-03-20T10:00:00.000000Z"
    for again in (load(name, content), load("other.json", [TAILWIND])):
        assert (again["added"], again["updated"], again["skipped"]) == ({}, {}, [])
    assert repo.add("Next", scope="UI").id == "ui-005"


def test_an_import_replaces_only_what_is_older_unless_told(repo, load):
    load("a.json", [TAILWIND])
    edited = TAILWIND | {"decision": "Use UnoCSS"}
    assert "--overwrite" in load("a.json", [edited])["skipped"][0]
    assert load("a.json", [edited | {"updatedAt": "2024-05-01"}])["updated"] == {"decisions": 1}
    repo.cli("edit", "ui-004", "-d", "Use plain CSS", "-f", "web/**")
    load("a.json", [edited | {"updatedAt": "2024-06-01"}])
    assert listed(repo) == {"ui-004": "Use plain CSS"}
    load("a.json", [edited], "--overwrite")
    assert listed(repo) == {"ui-004": "Use UnoCSS"}
    assert repo.json("get", "ui-004")["decision"]["files"] == ["web/**"]


def test_a_taken_id_is_kept_and_a_renumbered_source_makes_no_copy(repo, load):
    repo.add("Use gRPC", scope="API")
    assert load("a.json", [REST])["clashes"] == ["api-001"]
    assert (
        load("a.json", [REST])["unchanged"]
        == load("a.json", [REST | {"id": "api-007"}])["unchanged"]
        == {"decisions": 1}
    )
    assert [(name[:8], title) for name, title in listed(repo).items()] == [
        ("api-001-", "Use gRPC"),
        ("api-001-", "Use REST"),
    ]


def test_a_deleted_record_stays_deleted(repo, load):
    load("a.json", [REST])
    repo.cli("delete", "api-001")
    load("a.json", [REST])
    assert listed(repo) == {}


def test_the_store_folder_gives_this_project_and_on_request_the_global_one(repo, tmp_path):
    store = Repo(tmp_path / "store")
    store.write(".decisions/Shop/ui.json", json.dumps({"scope": "UI", "decisions": [TAILWIND]}))
    store.write(".decisions/Shop/vectors.json", "{}")
    store.write(".decisions/Blog/ui.json", json.dumps([TAILWIND | {"decision": "Another project's"}]))
    store.write(".decisions/_global/api.json", json.dumps([REST]))
    assert len(repo.json("import", store.root, "--no-embed")["skipped"]) == 2
    repo.json("import", store.root, "--global", "--no-embed")
    assert listed(repo) == {"ui-004": TAILWIND["decision"], "global:api-001": "Use REST"}


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.json", [TAILWIND, {"id": "x-001"}], "decision 2: decision: Field required"),
        ("a.json", [TAILWIND, REST | {"createdAt": "01/02/2024"}], "decision 2"),
        ("a.json", [TAILWIND, REST | {"decision": "x" * 10_001}], "over 10,000 characters"),
        ("a.json", '[{"decision": "cut', "not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("graph-data.json", {"nodes": [{"x": 1, "y": 2}], "edges": []}, "neither a list of decisions nor"),
        ("a.csv", "name,price\nhat,3\n", "no header row"),
        ("a.csv", 'id,decision\na-001,"open\n', "Check its quotes"),
        ("a.csv", "", "is empty"),
    ],
)
def test_a_bad_file_is_named_and_nothing_is_imported(repo, load, name, content, said):
    assert said in load(name, content, code=1)
    assert listed(repo) == {}


def test_a_file_over_the_limit_is_refused_unread(repo, tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(limits.IMPORT_BYTES * 50)
    assert "200 MB" in repo.cli("import", tmp_path / "huge.json", code=1).output


def test_a_dry_run_reports_and_changes_nothing(repo, load):
    assert load("a.json", [TAILWIND, REST], "--dry-run")["added"] == {"decisions": 2}
    assert repo.json("projects")["projects"] == []


def test_an_imported_adr_can_be_shared_and_edited(repo, tmp_path):
    other = Repo.create(tmp_path / "other")
    other.write("docs/adr/0001-rest.md", "# Use REST\n\nStatus: Accepted\n\n## Decision\n\nWe use REST.\n")
    repo.json("import", other.root / "docs/adr", "--no-embed")
    assert [node["id"] for node in repo.json("sync")["shared"]] == ["adr-001"]
    assert repo.json("import", other.root / "docs/adr", "--no-embed")["unchanged"] == {"decisions": 1}
    repo.cli("delete", "adr-001")
    assert "was deleted here" in repo.json("import", other.root / "docs/adr", "--no-embed")["skipped"][0]


def test_two_entries_with_one_id_and_date_both_arrive(repo, load):
    entries = [{"id": "api-001", "decision": title, "createdAt": "2025-01-01"} for title in ("REST", "Paging")]
    load("copied.json", entries)
    assert load("copied.json", entries)["unchanged"] == {"decisions": 2}
    assert list(listed(repo).values()) == ["REST", "Paging"]


@pytest.mark.parametrize("folder", ["", "docs/adr"])
def test_an_agents_file_does_not_hide_the_adrs_beside_it(repo, tmp_path, folder):
    other = Repo(tmp_path / "other")
    other.write("docs/adr/AGENTS.md", "Never edit an accepted record.\n")
    other.write("docs/adr/0001-queues.md", "# Use queues\n")
    repo.json("import", other.root / folder, "--no-embed")
    assert sorted(listed(repo).values()) == ["Never edit an accepted record.", "Use queues"]


@pytest.mark.parametrize("folder", ["", ".decisions"])
def test_another_repositorys_decision_files_arrive_whole(repo, tmp_path, folder):
    other = Repo(tmp_path / "other")
    other.write(".decisions/tabs.md", "---\nid: ui-004\nstatus: active\n---\n# Use tabs\n\n## Constraints\n\n- Only\n")
    repo.json("import", other.root / folder, "--no-embed")
    assert repo.json("get", "ui-004")["decision"]["constraints"] == ["Only"]
    assert repo.json("import", other.root / folder, "--no-embed")["unchanged"] == {"decisions": 1}


def test_a_time_in_our_export_is_checked_under_either_name(load):
    entry = {"change_id": "a", "decision": "Use tabs", "updated_at": "soon"}
    assert "not a date" in load("a.json", {"format": "decision-sidecar", "version": 1, "decisions": [entry]}, code=1)


def test_a_check_does_not_widen_when_its_paths_are_left_out(repo, load):
    checks = [{"kind": "import", "match": "a"}, {"kind": "import", "match": "b", "files": [f"{repo.root}/src/**"]}]
    entry = {"change_id": "a", "decision": "Use tabs", "files": ["C:\\Users\\me\\app.py"], "checks": checks}
    report = load("a.json", {"format": "decision-sidecar", "version": 1, "decisions": [entry]})
    node = repo.project().snapshot().get("a")
    assert (node.files, [(check.match, check.files) for check in node.checks]) == ((), [("b", ("src/**",))])
    assert len(report["skipped"]) == 2
