import time

import pytest

LOG = "# Decisions\n\n## 2024-05-02 Use Parquet\n\nIt is quick.\n\n## 2024-05-01 Use CSV\n\nIt is simple.\n"


def adr(title, status="Accepted", more=""):
    return f"# {title}\n\nStatus: {status}\n\n## Decision\n\nWe do it. {more}\n"


def shown(repo, *names):
    return [tuple(row.get(name) for name in names) for row in repo.json("list")["results"]]


def advice(repo, code=0):
    return repo.cli("doctor", "--dry-run", code=code).output


def test_an_overlay_stays_with_its_entry_when_others_are_added_above(repo):
    repo.write("DECISIONS.md", LOG)
    repo.cli("edit", "adr-20240501-csv", "-f", "export/**")
    repo.write("DECISIONS.md", LOG.replace("\n\n", "\n\n## 2024-05-03 Use Arrow\n\nIt is shared.\n\n", 1))
    assert sorted(shown(repo, "line", "id", "files")) == [
        (3, "adr-20240503-arrow", None),
        (7, "adr-20240502-parquet", None),
        (11, "adr-20240501-csv", ["export/**"]),
    ]
    assert "DECISIONS.md:11" in repo.cli("get", "adr-20240501-csv").output


def test_an_unknown_status_is_shown_and_reported_until_the_configuration_maps_it(repo):
    repo.write("docs/adr/0001-mail.md", adr("Mail", "Vervangen door ADR-2"))
    repo.write("docs/adr/0002-api.md", adr("API"))
    assert shown(repo, "status") == [("vervangen door adr",), ("active",)]
    assert "0001-mail.md" in advice(repo)
    assert "decide doctor" in repo.json("list")["notice"]
    repo.write(".decisions/config.toml", '[adr.statuses]\nvervangen = "superseded"\n')
    assert repo.json("get", "adr-001")["decision"]["supersededBy"] == ["adr-002"]
    assert "0001-mail.md" not in advice(repo)


def test_an_unknown_status_is_a_fault_where_it_would_silence_checks(repo):
    repo.write("docs/adr/0001-mail.md", "---\nstatus: Groovy\nchecks: [{kind: import, match: smtplib}]\n---\n# Mail\n")
    assert "not in force" in repo.project().snapshot().problems[0].message


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("notes/ADR-004-review-notes.md", "# ADR-004: Review Notes\n\nDate: 2020-01-01\n\nWe read it.\n"),
        ("reviews/ADR-004-queue.md", adr("Review of ADR-004")),
        ("docs/adr/0004-implementation-plan.md", adr("Plan")),
        ("docs/decisions.md", "| ID | Decision |\n|-|-|\n| [4](adr/0004-queue.md) | Slow work waits |\n"),
    ],
)
def test_a_note_about_an_adr_is_left_out_and_named(repo, path, text):
    repo.write("docs/adr/0004-queue.md", adr("Use a queue"))
    repo.write(path, text)
    assert shown(repo, "id", "path") == [("adr-004", "docs/adr/0004-queue.md")]
    assert [notice.path for notice in repo.project().snapshot().notices] == [path]


def test_the_record_in_the_adr_folder_keeps_a_number_that_an_older_one_elsewhere_has(repo):
    repo.write("DECISIONS.md", "## 4. Tabs\n\nDate: 2019-01-01\n")
    repo.write("web/ADR-004-themes.md", adr("Themes", "Accepted 2020-01-01"))
    repo.write("docs/adr/0004-queue.md", adr("Queue", "Accepted 2024-01-01"))
    assert sorted(shown(repo, "id", "decision")) == [
        ("adr-004", "Queue"),
        ("adr-004-tabs", "Tabs"),
        ("adr-004-themes", "Themes"),
    ]


@pytest.mark.parametrize("path", ["DECISIONS.md", "notes/ADR-1-x.md", "docs/adr/sub/x.md", "docs/01-x.md"])
def test_a_record_that_cannot_be_read_is_reported_wherever_it_lies(repo, path):
    repo.write(path, "")
    (repo.root / path).write_bytes(b"# Caf\xe9\n")
    assert path in advice(repo, code=0 if path == "docs/01-x.md" else 1)


def test_proposals_are_suggested_and_then_read(repo):
    for name, stage in (("0007-lazy-panels", "recommended"), ("0008-dark-mode", "discontinued")):
        repo.write(f"text/{name}.md", f"---\nstage: {stage}\n---\n# Summary\n\nAs RFC 7.\n\n# Motivation\n\nGlare.\n")
    assert "text/ looks like" in advice(repo)
    report = repo.json("import", ".", "--dry-run")
    assert not report["added"]
    assert "text/ looks like" in report["skipped"][0]
    repo.write(".decisions/config.toml", '[adr]\nfolders = ["text"]\n')
    assert shown(repo, "decision", "status") == [("Lazy panels", "active"), ("Dark mode", "abandoned")]
    assert "text/ looks like" not in advice(repo)
    assert [edge["edge_type"] for edge in repo.json("edges")["edges"]] == ["refers_to"]


def test_links_between_adrs_are_edges_and_a_partial_supersession_shows_on_both(repo):
    repo.write("docs/adr/0001-mail.md", adr("Mail"))
    repo.write("docs/adr/0002-retry.md", adr("Retry", "Accepted. Amends ADR-1"))
    repo.write("docs/adr/0003-api.md", adr("API", more="See [mail](0001-mail.md), [1](x.png) and [x](../0002-x.md)."))
    assert sorted(edge["edge_type"] for edge in repo.json("edges")["edges"]) == ["partly_supersedes", "refers_to"]
    assert shown(repo, "status", "partlySupersededBy")[0] == ("active", ["adr-002"])
    assert "partly replaced" in repo.cli("list").output


def test_git_dates_what_the_text_does_not(repo, monkeypatch):
    repo.write("docs/adr/0001-mail.md", adr("Mail"))
    repo.write("DECISIONS.md", "## D1: Tabs\n\nYes.\n")
    project = repo.project()
    assert [node.created_at for node in project.snapshot().filed.values()] == ["", ""]
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2021-03-04T12:00:00Z")
    repo.commit()
    repo.write("DECISIONS.md", "## D2: Locks\n\nNo.\n\n## D1: Tabs\n\nYes.\n")
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2022-01-02T12:00:00Z")
    repo.commit()
    days = {node.id: node.created_at[:10] for node in project.snapshot().filed.values()}
    assert days == {"adr-001": "2021-03-04", "d-001": "2021-03-04", "d-002": "2022-01-02"}


def test_a_successors_claim_retires_a_record_only_while_the_successor_binds(repo):
    repo.write("docs/adr/0001-mail.md", adr("Mail"))
    repo.write("docs/adr/0002-api.md", adr("API", "Accepted. Supersedes ADR-1"))
    assert shown(repo, "status") == [("superseded",), ("active",)]
    repo.cli("deprecate", "adr-002")
    assert shown(repo, "status") == [("active",), ("deprecated",)]


@pytest.mark.parametrize("folder", [".claude/rules", ".claude/commands", ".github/instructions"])
def test_what_tells_an_agent_how_to_write_decisions_is_no_log_of_them(repo, folder):
    text = "# Decisions\n\n## ADR-1: The title\n\nStatus: accepted\n\n## ADR-2: Another\n\nStatus: accepted\n"
    repo.write(f"{folder}/decisions.md", text)
    assert repo.json("list")["results"] == []
    repo.write("docs/decisions.md", text)
    assert len(repo.json("list")["results"]) == 2


@pytest.mark.parametrize(("encoding", "is_read"), [("latin-1", True), ("utf-16", False)])
def test_a_record_that_is_not_utf_8_is_read_if_little_is_lost(repo, encoding, is_read):
    repo.write("docs/adr/0001-mail.md", "")
    (repo.root / "docs/adr/0001-mail.md").write_text(adr("Café mail"), encoding)
    view = repo.project().snapshot()
    assert [node.title for node in view.nodes()] == ["Caf\ufffd mail"] * is_read
    (told,) = view.notices if is_read else view.problems
    assert "UTF-8" in told.message


@pytest.mark.parametrize(("record", "beside"), [("0001-a.md", "0001-a.yaml"), ("0001-a/README.md", "0001-a/kep.yaml")])
def test_a_status_may_be_kept_beside_the_record(repo, record, beside):
    repo.write(f"docs/adr/{record}", "# Mail\n\n## Decision\n\nQueue it.\n")
    for written, status in (("provisional", "proposed"), ("implemented", "active")):
        repo.write(f"docs/adr/{beside}", f"title: Mail\nstatus: {written}\nstage: beta\n")
        assert [node.status for node in repo.project().snapshot().nodes()] == [status]


def test_an_untracked_folder_far_from_the_root_is_listed(repo):
    repo.write("a/b/c/d/main.py", "")
    repo.commit()
    time.sleep(0.05)  # a folder that changed this instant is never trusted
    assert not shown(repo, "id")
    repo.write("a/b/c/d/adr/0001-mail.md", adr("Mail"))
    assert shown(repo, "id") == [("adr-001",)]
    assert repo.project().snapshot().get("adr-001")


def test_doctor_names_a_record_whose_path_gives_no_sign(repo):
    repo.write("handbook/mail/index.md", adr("Mail"))
    repo.write("handbook/plan.md", "# Plan\n\n## Decision\n\nSoon.\n")
    assert "handbook/mail/index.md: It reads like a decision record" in advice(repo)
