import csv
import io
import json

from tests.service.transfer.samples import listed
from tests.support import Repo


def test_json_round_trips_everything(repo, tmp_path):
    old = repo.add("Use requests", scope="HTTP")
    check = {"kind": "regex", "match": "verify=False", "except": ["tests/**"], "severity": "error", "fix": ""}
    repo.add(
        "Use httpx",
        kind="dependency",
        context="Go async",
        alternatives=["aiohttp"],
        supersedes=[old.id],
        checks=[check],
        confidence=0,
    )
    repo.cli("tag", "add", old.id, "network")
    repo.cli("doc", "attach", old.id, repo.write("notes.txt", "Measured."))
    exported = repo.cli("export", "json").stdout
    (tmp_path / "all.json").write_text(exported)
    other = Repo.create(tmp_path / "other")
    second_home = {"DECIDE_HOME": str(tmp_path / "second-home")}
    other.decide("import", tmp_path / "all.json", "--no-embed", env=second_home)
    assert json.loads(other.decide("export", "json", env=second_home).stdout) == json.loads(exported)
    assert repo.json("import", tmp_path / "all.json", "--no-embed")["added"] == {}


def test_csv_cells_cannot_run_as_formulas(repo):
    repo.add("=HYPERLINK(1)", rationale=" @SUM(A1)", constraints=["-1+1"])
    row = list(csv.reader(io.StringIO(repo.cli("export", "csv").stdout)))[1]
    assert row[2:5] == ["'=HYPERLINK(1)", "'@SUM(A1)", "'-1+1"]


def test_madr_files_are_read_back_as_adrs(repo, tmp_path):
    old = repo.add("Use REST", rationale="Everyone knows it")
    repo.add("Use gRPC", supersedes=[old.id], constraints=["Never add a JSON route"], files=["api/**"])
    other = Repo.create(tmp_path / "other")
    repo.cli("export", "madr", "-o", other.root / "docs/decisions")
    found = [(d["decision"], d["status"], d["constraints"], d.get("files")) for d in other.json("list")["results"]]
    assert found == [
        ("Use REST", "superseded", [], None),
        ("Use gRPC", "active", ["Never add a JSON route"], ["api/**"]),
    ]
    assert "not empty" in repo.cli("export", "madr", "-o", other.root / "docs/decisions", code=1).output
    assert "read where they are" in other.json("import", "docs/decisions", "--no-embed")["skipped"][0]
    third = Repo.create(tmp_path / "third")
    third.json("import", other.root / "docs/decisions", "--no-embed")
    assert listed(third) == {"adr-001": "Use REST", "adr-002": "Use gRPC"}


def test_a_madr_export_keeps_scope_constraints_and_checks_and_makes_no_copy(repo, tmp_path):
    repo.add("Use date-fns", scope="UI", constraints=["Dates in UTC"], checks=[{"kind": "import", "match": "moment"}])
    repo.cli("export", "madr", "-o", tmp_path / "adr")
    assert repo.json("import", tmp_path / "adr", "--no-embed")["added"] == {}
    repo.json("import", tmp_path / "adr", "--no-embed", "--overwrite")
    assert listed(repo) == {"ui-001": "Use date-fns"}
    other = Repo.create(tmp_path / "other")
    other.json("import", tmp_path / "adr", "--no-embed")
    [found] = other.project().snapshot().nodes()
    assert (found.scope, found.constraints, found.checks[0].match) == ("UI", ("Dates in UTC",), "moment")


def test_an_export_brings_back_a_decision_whose_file_was_removed(repo, load):
    repo.add("Use date-fns", scope="UI")
    [path] = repo.json("sync")["written"]
    backup = repo.cli("export", "json").stdout
    repo.commit()
    (repo.root / path).unlink()
    assert "not in this checkout" in load("backup.json", backup)["skipped"][0]
    assert listed(repo) == {}
    assert load("backup.json", backup, "--overwrite")["updated"] == {"decisions": 1}
    assert (listed(repo), (repo.root / path).exists()) == ({"ui-001": "Use date-fns"}, True)


def test_an_export_is_written_through_a_link(repo, tmp_path):
    repo.add("Use tabs")
    (tmp_path / "link.md").symlink_to(tmp_path / "real.md")
    repo.cli("export", "-o", tmp_path / "link.md")
    assert "Use tabs" in (tmp_path / "real.md").read_text()
