"""A decision's goal and options repeat its words, so they are kept private and purged with it."""

import pytest
from msgspec.structs import replace

from sidecar.workspace import helpers
from sidecar.workspace.writing import writing
from tests.sharing.support import NO_MOMENT, add_goal
from tests.support import CALLER

SECRET = {"rationale": "SECRET reason", "context": "SECRET goal", "alternatives": ["SECRET option"]}


def link_to_its_helpers(repo):
    goal = add_goal(repo, "Ship")
    for node in repo.project().snapshot().graph.nodes.values():
        if node.helper:
            repo.cli("link", node.id, goal.id)


def store_its_helpers_as_format_1_did(repo):
    with writing(repo.project(), CALLER) as change:
        for record in helpers.implied_by(change.snapshot.nodes(), {}):
            change.keep(replace(record, created_at="2020-01-01T00:00:00.000000Z"), "added")


def holders(*folders):
    return [file for one in folders for file in one.rglob("*") if file.is_file() and b"SECRET" in file.read_bytes()]


@pytest.mark.parametrize("history_only", [True, False])
@pytest.mark.parametrize("store", [link_to_its_helpers, store_its_helpers_as_format_1_did])
def test_a_purge_reaches_stored_goals_and_options(repo, home, store, history_only):
    repo.add("SECRET title", **SECRET)
    store(repo)
    repo.cli("sync")
    repo.cli("edit", "general-001", "-d", "Use the vault", "-r", "It is safe")
    assert "SECRET reason" not in repo.cli("graph").stdout
    with writing(repo.project(), CALLER) as change:
        change.update(replace(change.snapshot.get("general-001"), context="Pay", alternatives=()))
    repo.cli("purge", "general-001", *["--history-only"] * history_only)
    assert holders(home, repo.root) == []
    assert ("Use the vault" in repo.cli("graph").stdout) == history_only


@pytest.mark.parametrize("from_the_start", [True, False])
def test_linking_to_a_private_decisions_option_shares_none_of_its_words(repo, from_the_start):
    repo.add("SECRET title", private=from_the_start, **SECRET)
    link_to_its_helpers(repo)
    repo.cli("edit", "general-001", "--private")
    repo.cli("sync")
    assert holders(repo.root) == []


def test_purging_history_changes_neither_number_nor_standing(repo):
    repo.git("checkout", "-qb", "theirs")
    repo.write(".decisions/tabs.md", "# Use tabs\n")
    repo.cli("sync")
    repo.commit()
    number = repo.project().snapshot().get("tabs").number
    repo.cli("purge", "tabs", "--history-only")
    assert repo.project().snapshot().get("tabs").number == number
    repo.git("checkout", "-q", "main")
    assert repo.json("list")["results"] == []


def test_the_baseline_leaves_out_a_private_decision(repo):
    repo.write("app.js", "import 'moment'\n")
    repo.add("Never use moment", private=True, **NO_MOMENT)
    repo.cli("baseline")
    assert not list(repo.root.glob(".decisions/baseline/*"))
