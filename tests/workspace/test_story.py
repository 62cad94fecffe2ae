from hypothesis import given
from hypothesis import strategies as st

from sidecar.model.graph import Graph
from sidecar.model.records import Alternative
from sidecar.service import decisions
from sidecar.service.arguments import DecisionFields
from sidecar.workspace.story import Inheritance, affected, inherited, stories, story
from tests.graphs import edge, load, node, tangle, titles
from tests.support import CALLER

VIOLATION = {"alternative": "MongoDB", "constraint": "ACID", "reason": "No joins"}


def drawn(repo):
    graph = repo.json("graph")
    names = {found["id"]: f"{found['node_type']} {found['title']}" for found in graph["nodes"]}
    return {(names[e["from_id"]], e["edge_type"], names[e["to_id"]], e["rationale"]) for e in graph["edges"]}


def test_a_recorded_decision_draws_its_own_graph(repo):
    old = repo.add("Files")
    repo.add("Postgres", rationale="Known", context="Store", constraintViolations=[VIOLATION], supersedes=[old.id])

    assert drawn(repo) == {
        ("goal Store", "leads_to", "option Postgres", ""),
        ("goal Store", "leads_to", "option MongoDB", ""),
        ("option Postgres", "chosen", "decision Postgres", "Known"),
        ("option MongoDB", "rejected", "decision Postgres", "ACID: No joins"),
        ("decision Postgres", "supersedes", "decision Files", ""),
    }
    assert repo.json("list")["total"] == 2
    told = story(repo.project().snapshot(), repo.project().snapshot().get("general-002"))
    assert (told.goals, told.rejected) == (("Store",), (Alternative("MongoDB", "No joins", "ACID"),))
    assert [replaced.title for replaced in told.replaces] == ["Files"]


def test_decisions_with_one_context_share_its_goal_under_their_intent(repo):
    load(repo, node("Launch", "goal"))
    for title in ("Postgres", "Nightly backups"):
        repo.add(title, context="Store", intentId="Launch")
    assert drawn(repo) == {
        ("goal Launch", "leads_to", "goal Store", ""),
        ("goal Store", "leads_to", "decision Postgres", ""),
        ("goal Store", "leads_to", "decision Nightly backups", ""),
    }


def test_helpers_follow_an_edit_a_delete_and_a_restore(repo):
    decision = repo.add("Postgres", context="Store", alternatives=["MongoDB"])
    edit = DecisionFields.parse({"decision": "Postgres 17", "context": "Keep", "alternatives": ["SQLite"]})
    decisions.update(repo.project(), CALLER, decision.id, edit)
    edited = ["Keep", "Postgres 17", "SQLite", "Postgres 17"]
    assert titles(repo.json("nodes")["nodes"]) == edited

    repo.cli("delete", decision.id)
    assert repo.json("nodes")["nodes"] == []
    repo.cli("restore", decision.id)
    assert titles(repo.json("nodes")["nodes"]) == edited


def test_a_helper_is_stored_only_once_something_links_to_it(repo):
    decision = repo.add("Postgres", context="Store", alternatives=["MongoDB"])
    assert [record.key for record in repo.project().snapshot().stored.records()] == [decision.key]
    goal, _, option, _ = repo.json("nodes")["nodes"]
    assert "cycle" in repo.cli("link", decision.id, goal["id"], code=1).output
    assert "follows from" in repo.cli("delete", option["id"], code=1).output

    repo.cli("add", "observation", "It lost writes", "--parent", option["id"])
    repo.cli("edit", decision.id, "--rejected", "")
    assert ("option MongoDB", "leads_to", "observation It lost writes", "") in drawn(repo)
    assert repo.json("get", option["id"])["decision"]["decision"] == "MongoDB"


def test_the_story_is_told_whichever_way_options_point(repo):
    load(
        repo,
        *(node("why", "goal"), node("d", "decision"), node("won", "option"), node("before", "option")),
        *(node("after", "option"), node("marked", "option", status="rejected", description="Too slow")),
        *(edge("why", "won"), edge("won", "d", "chosen"), edge("before", "d", "rejected", "Costly")),
        *(edge("d", "after", rationale="Rejected: unsafe"), edge("d", "marked")),
    )
    view = repo.project().snapshot()
    told = story(view, view.get("d"))
    assert told.goals == ("why",)
    assert {a.option: a.reason for a in told.rejected} == {
        "before": "Costly",
        "after": "Rejected: unsafe",
        "marked": "Too slow",
    }


def test_a_decision_inherits_from_the_work_that_carries_it_out(repo):
    load(
        repo,
        *(node("d", "decision"), node("next", "decision"), node("lost", "option")),
        node("act", files=("a.py",), commit="HEAD~1"),
        node("result", "outcome", commit="abc1234"),
        node("dropped", status="abandoned", files=("no.py",)),
        *(node(name, files=(f"{name}.py",)) for name in ("later", "spike", "borrower")),
        *(edge("d", "act", rationale="Do it"), edge("act", "result"), edge("result", "next"), edge("next", "later")),
        *(edge("d", "lost", "rejected"), edge("lost", "spike"), edge("d", "dropped")),
        edge("d", "borrower", "took_from"),
    )
    view = repo.project().snapshot()
    assert inherited(view, ["d", "act", "nothing"]) == {"d": Inheritance(("a.py",), ("abc1234",), ("lost", "Do it"))}
    assert inherited(view) == inherited(view, ["d", "next"])
    assert "d" in affected(view, {"result"})
    assert affected(view, {"later"}) == {"later", "next"}

    repo.cli("delete", "act")
    assert "d" in affected(repo.project().snapshot(), {"act"})
    assert inherited(repo.project().snapshot(), ["d"])["d"].commits == ()


def test_only_an_option_is_rejected_by_the_words_of_an_edge(repo):
    load(repo, node("d", "decision"), node("act", files=("a.py",)), edge("d", "act", rationale="Rejected cards retry"))
    assert inherited(repo.project().snapshot())["d"].files == ("a.py",)


def test_each_decision_has_its_own_goal_and_not_one_that_it_is_merely_linked_with(repo):
    load(
        repo,
        *(node("why", "goal"), node("rival", "goal"), node("d", "decision"), node("other", "decision")),
        *(edge("why", "d"), edge("rival", "d", "blocks"), edge("rival", "other")),
    )
    view = repo.project().snapshot()
    assert [told.goals for told in stories(view, [view.get("d"), view.get("other")])] == [("why",), ("rival",)]


def test_the_commit_that_was_merely_checked_out_is_not_inherited(repo):
    key = repo.add("Use httpx").change_id
    repo.cli("add", "action", "About to switch", "--parent", 1)
    assert inherited(repo.project().snapshot()) == {}

    repo.cli("add", "action", "Switched", "--parent", 1, "--commit", "HEAD")
    assert inherited(repo.project().snapshot())[key].commits == (repo.git("rev-parse", "HEAD").strip(),)


def test_a_tangled_graph_has_a_story_too(repo):
    tangle(repo)
    view = repo.project().snapshot()
    assert (story(view, view.get("a")).goals, inherited(view)) == ((), {})
    assert affected(view, {"missing"}) == {"missing", "a"}


@given(st.lists(st.tuples(st.sampled_from("abcdefgh"), st.sampled_from("abcdefghz")), max_size=12))
def test_a_chain_is_all_that_a_walk_reaches(pairs):
    graph = Graph({key: node(key) for key in "abcdefgh"}, [edge(*pair) for pair in pairs])
    assert sorted(member.title for chain in graph.chains for member in chain) == list("abcdefgh")
    for first, *others in graph.chains:
        assert sorted(found.title for found in graph.walk([first.change_id], "both")) == [n.title for n in others]
