"""format-1.zip is a home as version 0.1.0 wrote it. Never regenerate it: every later version must open it whole."""

import zipfile
from pathlib import Path

from tests.support import Repo


def test_a_workspace_of_format_1_opens_whole_and_takes_writes(home, tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(home)
    repo = Repo.create(tmp_path / "fixture")
    statuses = {found["id"]: found["status"] for found in repo.json("list")["results"]}
    assert statuses == {"http-001": "superseded", "http-002": "active", "global:security-001": "active"}

    found = repo.json("get", "http-002")["decision"]
    assert (found["rationale"], found["constraints"]) == ("It is async, and has timeouts", ["Share one client"])
    assert (found["supersedes"], found["themes"], found["files"]) == (["http-001"], ["network"], ["shop/**"])
    assert found["alternatives"] == [{"alternative": "aiohttp", "reason": "No sync client"}]
    assert {edge["edge_type"] for edge in repo.json("graph")["edges"]} == {
        "leads_to",
        "chosen",
        "rejected",
        "supersedes",
    }
    assert repo.cli("doc", "get", "notes.txt").stdout == "Measured.\n"
    assert repo.json("check")["missing"] == []

    repo.write("shop/prices.py", "import requests\n")
    assert [(f["id"], f["severity"]) for f in repo.json("lint", code=1)["findings"]] == [("http-002", "error")]
    assert repo.json("restore", "ui-001")["decision"]["decision"] == "A mistake"
    assert repo.add("Use dark mode", scope="UI").id == "ui-002"
