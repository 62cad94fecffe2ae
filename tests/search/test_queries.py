"""What a query may be besides a decision's own words."""

import pytest

from sidecar.service.agents.context import worth_volunteering
from tests.relevance.support import adr

WHEN = ["messages vanish when the service crashes", "send an event after saving an order"]


@pytest.fixture
def adrs(repo):
    adr(repo, 33, "Authentication by tokens", "As ADR 34 says, and ADR 34 again.", status="Superseded by ADR-0035")
    adr(repo, 34, "Keep data in PostgreSQL")
    adr(repo, 35, "Authentication by sessions")
    adr(repo, 36, "Use an outbox table")
    return repo


@pytest.mark.parametrize("query", ["adr-034", "ADR 34", "ADR-0034", "adr34", "ADR #34", "does ADR-34 allow views?"])
def test_an_id_is_found_as_people_write_it(adrs, found, query):
    assert found(query)[0] == "adr-034"


def test_a_superseded_id_comes_before_its_successor_and_filters_hold(adrs, found):
    assert found("ADR 33")[:2] == ["adr-033", "adr-035"]
    assert found("ADR 34", "--status", "proposed") == []


@pytest.mark.parametrize(
    ("query", "first"), [("postg", "adr-034"), ("authenticati", "adr-035"), ("use outb", "adr-036")]
)
def test_a_half_typed_last_word_is_completed(adrs, found, query, first):
    assert found(query)[0] == first


def test_a_word_added_since_the_index_was_saved_is_completed_and_a_finished_one_is_not(adrs, found):
    assert found("kuber") == []
    adrs.add("Deploy on Kubernetes", scope="Ops")
    assert (found("kuber"), found("kuber ")) == (["ops-001"], [])


def test_when_lines_are_searched_and_volunteered(adrs, found):
    prompt = "our messages vanish after a crash"
    assert (found(prompt), worth_volunteering(adrs.project().snapshot(), prompt)) == ([], [])
    adrs.cli("edit", "adr-036", *(word for line in WHEN for word in ("--when", line)))
    snapshot = adrs.project().snapshot()
    assert found(prompt) == [match.node.id for match in worth_volunteering(snapshot, prompt)] == ["adr-036"]
    assert worth_volunteering(snapshot, "put these in order") == []


def test_when_lines_are_found_by_meaning_and_hide_no_repeat(repo, model, found):
    repo.add("Use an outbox table", scope="Events", when=WHEN)
    assert found("notifications get lost on a restart") == ["events-001"]
    assert repo.json("add", "-d", "Use a table as the outbox", code=1)["similar"][0]["id"] == "events-001"
    related = repo.json("add", "-d", "Rely on broker acknowledgements", "--when", WHEN[0])["related"]
    assert [one["id"] for one in related] == ["events-001"]


def test_a_half_typed_word_may_have_accents(adrs, found):
    adrs.add("Übersetzungen kommen vom Server", scope="Text")
    assert found("Überse") == ["text-001"]
