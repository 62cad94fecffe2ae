import json
from itertools import pairwise

import pytest

from sidecar.model import limits
from tests.graphs import edge, load, node, tangle, titles
from tests.support import Repo


def words(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_a_change_of_course_typed_by_hand(repo):
    created = repo.decide("add", "goal", "Let people sign in", "-c", 90).stdout
    assert created == "Created node 1 (type: goal) [confidence: 90%] [branch: main] [handle: goal-001]\n"
    repo.cli("add", "decision", "Keep sessions in cookies", "-c", 75, "-d", "Signed, not encrypted")
    repo.cli("add", "observation", "Cookies break on the kiosk")
    repo.cli("add", "revisit", "Think again")

    assert repo.cli("link", 3, 4, "-r", "forced it").output == 'Linked 3 → 4 (leads_to) "forced it"\n'
    assert repo.cli("status", 2, "superseded").output == "Updated node 2 status to superseded\n"
    assert words(repo.cli("nodes", "--status", "superseded").stdout) == [
        "ID Type Title Status Confidence Handle",
        "2 decision Keep sessions in cookies superseded 75% general-001",
    ]
    assert words(repo.cli("edges").stdout)[1:] == ["3 4 leads_to forced it"]


def test_a_decision_added_as_a_node_is_like_any_other(repo):
    repo.add("Fetch with requests")
    repo.cli("add", "decision", "Fetch with httpx", "-c", 0, "--forbid-import", "requests", "--supersedes", 1)

    decision = repo.json("get", 2)["decision"]
    assert (decision["id"], decision["scope"], decision["status"]) == ("general-002", "General", "active")
    assert (decision["confidence"], decision["checks"][0]["match"]) == (0, "requests")
    assert (decision["branch"], decision["commit"]) == ("main", repo.git("rev-parse", "HEAD").strip())
    assert repo.json("get", 1)["decision"]["status"] == "superseded"


def test_short_options_keep_their_meaning_in_the_decision_form(repo):
    added = repo.json("add", "-d", "Indent with tabs", "-c", "no spaces, width 4")["decision"]
    assert (added["decision"], added["constraints"]) == ("Indent with tabs", ["no spaces", "width 4"])


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (("add", "goal"), 2, "title"),
        (("add", "wish", "x"), 2, "'wish' is not one of"),
        (("add", "Use Redis"), 2, "decide add -d"),
        (("add", "goal", "x", "-c", "sure"), 2, "'-c'"),
        (("add", "goal", "x", "-c", "101"), 2, "101"),
        (("add", "goal", "x", "--forbid-import", "os"), 1, "Only a decision takes checks"),
        (("add", "goal", "x" * (limits.TITLE_CHARACTERS + 1)), 1, "10,000"),
        (("add", "action", "x", "--commit", "--all"), 1, "not a commit"),
        (("add", "action", "x", "--parent", "99"), 1, "No record"),
        (("add", "-d", "x", "--parent", "1"), 2, "TYPE TITLE"),
        (("link", 1, 2, "-t", "supersedes"), 1, "Pivot"),
        (("link", 1, 2, "-t", "likes"), 1, "took_from"),
        (("unlink", 1, 2), 1, "no such edge"),
        (("status", 1, "great"), 2, "abandoned"),
    ],
)
def test_bad_input_is_explained_and_writes_nothing(repo, arguments, code, message):
    load(repo, node("a"), node("b"))
    before = repo.project().snapshot().cursor
    assert message in repo.cli(*arguments, code=code).output
    assert repo.project().snapshot().cursor == before


def test_a_cycle_is_refused_with_its_path(repo):
    load(repo, node("a"), node("b"), node("c"), edge("a", "b"), edge("b", "c"))
    path = "3 (action-003) → 1 (action-001) → 2 (action-002) → 3 (action-003)"
    assert path in repo.cli("link", 3, 1, code=1).output
    assert "2 (action-002) → 2 (action-002)" in repo.cli("link", 2, 2, code=1).output

    repo.cli("unlink", 1, 2)
    repo.cli("link", 3, 1)
    repo.cli("delete", 3)
    repo.cli("link", 1, 2)  # the way back ran through a node that is gone


def test_leaving_the_flow_is_advised_against_and_repeating_an_edge_makes_no_copy(repo):
    load(repo, node("g", "goal"), node("d", "decision"))
    assert "options first" in repo.cli("link", 1, 2).stderr
    assert repo.json("link", 1, 2, "-r", "direct")["added"] is False
    assert [found["rationale"] for found in repo.json("edges")["edges"]] == ["direct"]


def test_a_pivot_is_one_commit_and_can_be_retried(repo):
    repo.add("Queue jobs in Redis", scope="Jobs", files=["jobs/**"], checks=[{"kind": "import", "match": "psycopg"}])
    versions = repo.project().log.location.manifests
    before = len(versions())
    first, again = (repo.json("pivot", "jobs-001", "Jobs vanish on restart", "Queue jobs in Postgres") for _ in "12")

    assert len(versions()) == before + 1
    assert again == first | {"retry": True}
    assert [(e["from_id"], e["edge_type"], e["to_id"]) for e in repo.json("graph")["edges"]] == [
        ("jobs-001", "leads_to", "observation-001"),
        ("observation-001", "leads_to", "revisit-001"),
        ("revisit-001", "leads_to", "jobs-002"),
        ("jobs-002", "supersedes", "jobs-001"),
    ]
    new = repo.json("get", "jobs-002")["decision"]
    assert (first["superseded"]["status"], new["files"], "checks" in new) == ("superseded", ["jobs/**"], False)
    assert "Pivot from that one" in repo.cli("pivot", 1, "Again", "Use files", code=1).output
    repo.cli("link", "jobs-001", "jobs-002")  # lineage runs the other way, and is no part of a cycle


def test_pivoting_from_a_global_decision_masks_it_here_only(repo, tmp_path):
    repo.add("Unrelated", globally=True)
    old = repo.add("Indent with tabs", globally=True)
    repo.cli("pivot", old.id, "The formatter insists", "Indent with spaces")

    nodes = {found["id"]: found for found in repo.json("nodes")["nodes"]}
    assert sorted(nodes) == ["general-001", old.id, "observation-001", "revisit-001"]
    assert (nodes[old.id]["status"], nodes[old.id]["number"]) == ("superseded", None)
    assert Repo.create(tmp_path / "other").json("get", old.id)["decision"]["status"] == "active"


def test_a_pivot_as_deciduous_spells_it(repo):
    repo.add("Send mail through SES")
    assert "superseded by node 4" in repo.cli("archaeology", "pivot", 1, "Too dear", "Use a relay", "-c", 85).output


def test_a_dead_end_added_as_a_node_is_not_in_force(repo):
    assert repo.json("add", "decision", "Poll the API", "--kind", "abandoned")["node"]["status"] == "abandoned"


def test_an_edge_between_two_global_decisions_is_shown(repo):
    first, second = (repo.add(title, globally=True).id for title in ("Sign commits", "Keep keys in hardware"))
    repo.cli("link", first, second, "-t", "Took-From")
    assert [found["to_id"] for found in repo.json("edges", "-t", "took-from")["edges"]] == [second]
    repo.cli("unlink", first, second, "-t", "took-from")
    assert repo.json("graph") == {"nodes": [], "edges": []}


def test_the_outline_gives_the_reason_for_a_rejection(repo):
    repo.add("Postgres", context="Store orders", alternatives=[{"alternative": "MongoDB", "reason": "No joins"}])
    assert words(repo.cli("graph").output)[-1] == 'rejected → 1 (above) — "No joins"'


def test_a_chain_is_named_by_its_root_goal_or_by_the_decision_in_force(repo):
    load(repo, node("part", "goal"), node("whole", "goal"), edge("whole", "part"))
    repo.add("New", supersedes=[repo.add("Old").id])
    assert titles(repo.json("chains")["chains"]) == ["New", "whole"]

    repo.add("Alone")
    assert repo.cli("chains").output.splitlines()[3].startswith("1 node with no edge")
    assert len(repo.json("chains")["chains"]) == 3


def test_a_date_with_no_local_time_is_listed(repo):
    load(repo, node("ancient", at="0001-01-01T00:00:00.000000Z"))
    assert "0001-01-01" in repo.decide("sessions", env={"TZ": "WEST8"}).stdout


def test_filters(repo):
    load(
        repo,
        node("sure", "goal", confidence=95, branch="main", themes=("Auth",)),
        node("unsure", confidence=0, branch="spike", description="About Retries"),
        node("unrated", status="completed"),
        edge("sure", "unsure"),
    )
    for arguments, expected in [
        (("-t", "goal"), ["sure"]),
        (("-s", "completed"), ["unrated"]),
        (("-b", "spike"), ["unsure"]),
        (("--theme", "auth"), ["sure"]),
        (("--min-confidence", 0), ["sure", "unsure"]),
        (("--max-confidence", 0), ["unsure"]),
        (("--search", "retries"), ["unsure"]),
        (("--ancestors", 2), ["sure"]),
        (("--descendants", 1, "-t", "goal"), []),
    ]:
        assert titles(repo.json("nodes", *arguments)["nodes"]) == expected


def test_sessions_split_at_gaps_of_over_four_hours(repo):
    times = ["00:00:00", "04:00:00", "08:00:01"]
    load(repo, *(node(time, at=f"2020-01-01T{time}.000000Z") for time in times))
    assert [found["nodes"] for found in repo.json("sessions")["sessions"]] == [
        ["action-003"],
        ["action-001", "action-002"],
    ]


def test_pulse(repo):
    load(
        repo,
        *(node("met", "goal"), node("done"), node("result", "outcome"), edge("met", "done"), edge("done", "result")),
        *(node("forgotten", "goal"), node("resumed", "goal"), node("stray", "observation", confidence=40)),
        node("dropped", status="abandoned", confidence=10),
        node("rule", "decision", rationale="It stands on its own"),
    )
    repo.cli("add", "action", "fresh", "--parent", "resumed")

    pulse = repo.json("pulse")
    assert titles(pulse["open"]) == ["fresh", "resumed", "forgotten"]
    assert titles(pulse["low_confidence"]) == titles(pulse["orphaned"]) == ["stray"]
    assert titles(pulse["stale"]) == ["forgotten"]
    assert "… and 2 more" in repo.cli("pulse", "-n", 1).output


def test_the_outcome_of_other_work_finishes_nothing(repo):
    load(
        repo,
        *(node("needed"), node("result", "outcome"), edge("needed", "result")),
        *(
            node("waiting"),
            edge("waiting", "needed", "requires"),
            node("lender"),
            edge("lender", "needed", "took_from"),
        ),
    )
    assert titles(repo.json("pulse")["open"]) == ["lender", "waiting"]


def test_every_query_copes_with_a_tangled_graph(repo):
    tangle(repo)
    assert len(repo.json("graph", "b")["edges"]) == 4
    assert [chain["size"] for chain in repo.json("chains")["chains"]] == [3]
    assert titles(repo.json("nodes", "--ancestors", "a")["nodes"]) == ["c", "b"]
    assert words(repo.cli("graph").output) == [
        "1 decision a",
        "2 feedback [done] b",
        "considered → 3 action c",
        "1 (above)",
        "3 (above)",
    ]
    for command in ("nodes", "edges", "sessions", "pulse", "chains"):
        assert "gone" not in repo.cli(command).output
    repo.cli("add", "outcome", "d", "--parent", "c")
    repo.cli("link", "a", "b", "-r", "An edge of an old cycle can still be explained")


def test_a_chain_deeper_than_the_stack(repo):
    keys = [f"step{n}" for n in range(3000)]
    load(repo, *map(node, keys), *(edge(*pair) for pair in pairwise(keys)))
    assert len(repo.cli("graph").output.splitlines()) == 3000
    assert len(repo.json("nodes", "--descendants", 1)["nodes"]) == 2999
    refusal = repo.cli("link", 3000, 1, code=1).output
    assert "2,977 more" in refusal
    assert len(refusal) < 1000


def test_text_cannot_drive_the_terminal(repo):
    nasty = "\x1b]0;owned\x07 100%s"
    odd = node("a", nasty, title=nasty, status=nasty, themes=(nasty,))
    load(repo, odd, node("b", title=nasty), edge("a", "b", nasty, nasty))
    for command in ("nodes", "edges", "graph", "chains", "sessions", "pulse", "themes"):
        output = repo.cli(command).output
        assert "owned" in output
        assert not set(output) & {"\x1b", "\x07"}


def test_reading_across_workspaces(repo, tmp_path):
    load(repo, node("here"))
    load(Repo.create(tmp_path / "other"), node("there"))
    found = repo.json("graph", "--project", "*")["nodes"]
    assert [(one["workspace"], one["title"]) for one in found] == [("other", "there"), ("shop", "here")]
    assert "only reads" in repo.cli("add", "goal", "x", "--project", "*", code=1).output


def test_a_fresh_clone_has_the_shared_graph(repo, tmp_path, monkeypatch):
    repo.add("Postgres", context="Store orders")
    repo.cli("sync")
    repo.commit()
    monkeypatch.setenv("DECIDE_HOME", str(tmp_path / "another-home"))
    clone = repo.clone(tmp_path / "clone")
    shown = clone.cli("nodes")
    assert ("Store orders" in shown.stdout, shown.stderr) == (True, "")


def test_themes(repo):
    load(repo, node("a"), node("b"))
    repo.cli("tag", "add", 1, "Auth", "speed")
    repo.cli("tag", "add", 2, "auth", "AUTH")
    repo.cli("themes", "create", "Auth", "-c", "#ff8800")
    repo.cli("tag", "remove", 1, "SPEED")
    assert repo.json("themes")["themes"] == [{"name": "Auth", "color": "#ff8800", "description": "", "nodes": 2}]
    assert "hex" in repo.cli("themes", "create", "x", "-c", "url(x)", code=1).output

    assert repo.json("themes", "delete", "auth")["untagged"] == 2
    assert repo.json("themes", "list")["themes"] == repo.json("tag", "list", 1)["node"]["themes"] == []


def test_a_document_is_stored_once_and_only_its_workspaces_can_read_it(repo, home, tmp_path):
    other = Repo.create(tmp_path / "other")
    load(repo, node("a"), node("b"))
    load(other, node("a"))
    file = tmp_path / "plan.bin"
    file.write_bytes(b"\xff\x00plan\r\n")
    attached = [repo.json("doc", "attach", number, file)["document"] for number in (1, 1, 2)]
    name = attached[0]["id"]

    assert "No document" in other.cli("doc", "get", name, code=1).output
    other.cli("doc", "attach", 1, file)
    (stored,) = (path for path in (home / "documents").rglob("*") if path.is_file())
    assert len(repo.json("doc", "list")["documents"]) == 2
    assert repo.cli("doc", "get", "plan.bin").stdout_bytes == file.read_bytes()

    repo.cli("doc", "detach", 1, name)
    assert repo.json("doc", "list", 1)["documents"] == []
    stored.write_bytes(b"damaged")
    assert "content is not here" in repo.cli("doc", "get", name, code=1).output
    repo.cli("doc", "attach", 2, file)
    assert repo.cli("doc", "get", name).stdout_bytes == file.read_bytes()


def test_attaching_refuses_a_large_file_and_a_link_out_of_the_repository(repo, tmp_path):
    load(repo, node("a"))
    with open(repo.root / "big", "wb") as file:
        file.truncate(limits.ATTACHMENT_BYTES + 1)
    (tmp_path / "private").write_text("not for sharing")
    (repo.root / "diagram.png").symlink_to(tmp_path / "private")

    assert "25 MB" in repo.cli("doc", "attach", 1, "big", code=1).output
    assert "outside the repository" in repo.cli("doc", "attach", 1, "diagram.png", code=1).output
    assert json.loads(repo.cli("doc", "list", "--json").stdout) == {"documents": []}
