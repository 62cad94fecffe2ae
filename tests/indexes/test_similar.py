import pytest

from sidecar.service import decisions
from sidecar.service.arguments import DecisionFields
from tests.support import CALLER


def signals(repo, decision, **fields):
    parsed = DecisionFields.parse({"decision": decision, **fields})
    added = decisions.add(repo.project(), CALLER, parsed, force=False)
    assert (added.node is None) == bool(added.neighbours.similar)
    return [match.signal for match in added.neighbours.similar]


@pytest.fixture(params=["with a model", "on words"])
def either_way(request):
    if request.param == "with a model":
        request.getfixturevalue("model")


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("Use Redis for caching", ["duplicate"]),
        ("Caching uses Redis", ["duplicate"]),
        ("Never use Redis for caching", ["contradiction"]),
        ("Use Hazelcast for caching", ["contradiction"]),
        ("Use Memcached to cache sessions", ["contradiction"]),
        ("Use Redis for rate limiting", []),
        ("Use Kafka for events", []),
        ("Caching must be optional", []),
    ],
)
def test_verdicts(repo, either_way, new, expected):
    repo.add("Use Redis for caching", rationale="It is already deployed", alternatives=["Memcached"])
    assert signals(repo, new) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Shipping depends on catalogue", "Catalogue depends on shipping", []),
        ("The order service calls the billing service", "The billing service calls the order service", []),
        ("The core must never import the UI", "The UI imports the core", []),
        ("Redis and Postgres run in Docker", "Postgres and Redis run in Docker", ["duplicate"]),
        ("Prefer tabs over spaces", "Prefer spaces over tabs", ["contradiction"]),
    ],
)
def test_two_things_that_trade_places_make_another_statement(repo, either_way, old, new, expected):
    repo.add(old)
    assert signals(repo, new) == expected


def test_a_model_catches_a_paraphrase(repo, model):
    repo.add("Use httpx for outgoing HTTP requests")
    assert signals(repo, "Make HTTP calls with httpx") == ["duplicate"]


def test_naming_a_rejected_option_picks_it_unless_to_leave_it(repo, model):
    repo.add("Release builds generate machine code through LLVM", alternatives=["Cranelift"])
    assert signals(repo, "Cranelift becomes the only code generator for debug and release") == ["contradiction"]
    assert signals(repo, "The last Cranelift code paths get deleted in the next release") == []


def test_a_decision_on_the_same_subject_is_listed_and_holds_nothing_back(repo, model):
    repo.add("Every pull request needs two approvals before merge", scope="Git")
    repo.add("Store timestamps in UTC")
    shown = repo.cli("add", "-s", "Git", "-d", "One approving review is enough to merge a PR").stdout
    assert shown.splitlines()[1:] == [
        "Related: git-001  Every pull request needs two approvals before merge",
        "If it replaces one: decide edit git-002 --supersedes ID",
    ]
    repo.cli("edit", "git-002", "--supersedes", "git-001")
    assert repo.json("get", "git-001")["decision"]["status"] == "superseded"
    assert "related" not in repo.json("add", "-d", "Thumbnails are resized on upload")


def test_a_constraint_or_a_check_rules_a_choice_out(repo):
    repo.add("Style with Tailwind", constraints=["No inline styles"])
    repo.add("Format dates with Temporal", checks=[{"kind": "import", "match": "moment"}])
    assert signals(repo, "Use inline styles for charts") == ["contradiction"]
    assert signals(repo, "Use moment for the calendar") == ["contradiction"]


@pytest.mark.parametrize(
    ("files", "conflicts"),
    [(["api/**"], False), (["web/admin/"], True), (["*.ts"], True), (["web/a.ts::Page"], True), ([], True)],
)
def test_the_same_rule_for_different_files_is_no_conflict(repo, files, conflicts):
    repo.add("Use tabs for indentation", files=["web/**"])
    assert bool(signals(repo, "Use spaces for indentation", files=files)) == conflicts


def test_only_decisions_in_force_and_not_superseded_by_the_new_one_count(repo):
    repo.add("Use npm as the package manager", status="deprecated")
    assert signals(repo, "Use Yarn as the package manager") == []
    assert signals(repo, "Use pnpm as the package manager", supersedes=["general-002"]) == []


async def test_add_holds_back_and_record_only_lists(repo):
    repo.add("Store timestamps in UTC")
    async with repo.agent(process=False) as agent:
        held = await agent.call("add_decision", scope="Data", decision="Store timestamps in local time")
        noted = await agent.call("record_decision", type="fork", summary="Store timestamps in UTC", rationale="Simple")
    assert (held["added"], held["similar"][0]["id"]) == (False, "general-001")
    assert "another choice" in held["similar"][0]["reason"]
    assert (noted["added"], noted["similar"][0]["signal"]) == (True, "duplicate")


def test_superseding_says_which_checks_it_ends(repo):
    repo.add("Use httpx", checks=[{"kind": "import", "match": "requests"}, {"kind": "import", "match": "urllib3"}])
    reply = repo.json("add", "-d", "Use aiohttp", "--supersedes", "general-001", "--forbid-import", "urllib3")
    assert reply["notices"] == ["It supersedes general-001, so these checks no longer fire: import requests."]


@pytest.mark.parametrize(
    ("answer", "statuses"), [("", ["active"]), ("Y", ["active", "active"]), ("general-001", ["superseded", "active"])]
)
def test_a_terminal_can_add_beside_or_supersede(repo, monkeypatch, answer, statuses):
    monkeypatch.setattr("sidecar.cli.commands.add.interactive", lambda: True)
    repo.add("Use Redis for caching")
    repo.cli("add", "-d", "Use Hazelcast for caching", stdin=answer + "\n", code=0 if answer else 1)
    assert [one["status"] for one in repo.json("list")["results"]] == statuses


@pytest.mark.parametrize(("folder", "expected"), [("core/", ["duplicate"]), ("apps/", [])])
def test_like_words_with_other_checks_are_no_duplicate(repo, either_way, folder, expected):
    check = {"kind": "depends", "match": "db/"}
    repo.add("Reach the database through services", checks=[check | {"files": "core/"}])
    assert signals(repo, "Always reach the database through services", checks=[check | {"files": folder}]) == expected
