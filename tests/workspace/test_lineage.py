"""Supersession follows from the successors that bind, however they came and went."""

import pytest

from tests.sharing.support import NO_MOMENT


def statuses(repo):
    return {one["decision"]: one["status"] for one in repo.json("list")["results"]}


@pytest.mark.parametrize("old", ["table", "file", "adr"])
@pytest.mark.parametrize("undo", ["delete", "drop", "deprecate", "revert"])
def test_a_predecessor_comes_back_as_it_was(repo, old, undo):
    if old == "adr":
        repo.write("docs/adr/ui-001-tabs.md", "# Use tabs\n\nStatus: Accepted\n")
    else:
        repo.add("Use tabs", scope="UI", status="completed")
        repo.cli("sync") if old == "file" else None
    repo.write(".decisions/other.md", "# Another\n")
    repo.commit()
    before = statuses(repo)["Use tabs"]
    new = repo.add("Use spaces", scope="Style", supersedes=["ui-001"])
    assert repo.git("status", "--porcelain").split() == ["??", new.path]
    assert statuses(repo)["Use tabs"] == "superseded"
    assert repo.json("list", "--status", "superseded")["total"] == 1
    repo.commit()
    if undo == "revert":
        repo.git("revert", "--no-edit", "HEAD")
    else:
        repo.cli(*(["review", "--drop"] if undo == "drop" else [undo]), new.id)
    assert statuses(repo)["Use tabs"] == before


@pytest.mark.parametrize("form", ["id", "change_id"])
def test_a_file_written_by_hand_supersedes_by_either_name(repo, form):
    old = repo.add("Never use moment", **NO_MOMENT)
    repo.cli("sync")
    repo.write("app.js", "import 'moment'\n")
    repo.write(".decisions/any.md", f"---\nsupersedes: [{getattr(old, form)}]\n---\n# Any library will do\n")
    repo.cli("lint")
    assert [one["id"] for one in repo.json("search", "moment")["results"]] == ["any"]


def test_an_edit_of_a_superseded_decision_does_not_store_that_status(repo):
    repo.add("Retry twice")
    repo.add("Retry three times", supersedes=["general-001"])
    assert "general-002 supersedes general-001" in repo.cli("activate", "general-001", code=1).output
    assert repo.json("edit", "general-001", "-r", "Load")["decision"]["status"] == "superseded"
    assert "In force: general-001" in repo.cli("delete", "general-002").stdout


def test_two_that_supersede_each_other_both_stand(repo):
    for own, other in ("ab", "ba"):
        repo.write(f".decisions/{own}.md", f"---\nsupersedes: [{other}]\n---\n# Rule {own}\n")
    assert set(statuses(repo).values()) == {"active"}
