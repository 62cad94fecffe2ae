"""Two people change one thing at once, through the CLI and git."""

import pytest

from tests.sharing.support import GRAPH, share_a_goal

WAYS = ["driver", "driver, rebase", "markers", "markers, rebase", "markers, staged", "markers, committed"]


def bring_together(one, two, way):
    one.share()
    one.push()
    two.share()
    if "markers" in way:
        two.git("config", "--remove-section", "merge.decide")
    assert two.pull("--rebase" if "rebase" in way else "--no-rebase") == ("markers" not in way)
    if "staged" in way:
        two.git("add", "-A")
    if "committed" in way:
        two.commit()


def node(machine, handle):
    return machine.project().snapshot().get(handle)


@pytest.mark.parametrize("way", WAYS)
def test_edits_of_different_fields_of_a_goal_both_stand(clone, way):
    one, two, _ = share_a_goal(clone)
    one.cli("status", "goal-001", "completed")
    two.cli("edit", "goal-001", "-d", "Ship today")
    bring_together(one, two, way)
    assert two.json("sync")["overruled"] == {}
    one.write(GRAPH, two.text(GRAPH))
    assert one.json("sync")["written"] == two.json("sync")["written"] == []
    for goal in (node(one, "goal-001"), node(two, "goal-001")):
        assert (goal.status, goal.title) == ("completed", "Ship today")


@pytest.mark.parametrize("way", ["driver", "markers"])
@pytest.mark.parametrize("mine_is_later", [True, False])
def test_sync_says_once_that_an_edit_was_overruled(clone, way, mine_is_later):
    one, two, _ = share_a_goal(clone)
    earlier, later = (one, two) if mine_is_later else (two, one)
    earlier.cli("edit", "goal-001", "-d", "Ship soon")
    earlier.cli("status", "goal-001", "completed")
    later.cli("edit", "goal-001", "-d", "Ship today")
    bring_together(one, two, way)
    assert "goal-001: both sides changed it, and the later edit overruled the other's title." in two.cli("sync").stdout
    assert (node(two, "goal-001").status, node(two, "goal-001").title) == ("completed", "Ship today")
    assert "Ship soon" in two.cli("history", "goal-001", "--json").stdout
    assert two.json("sync")["overruled"] == {}


def share_an_adr(clone, *options):
    one, two = clone("one"), clone("two")
    one.write("docs/adr/0001-jobs.md", "# 1. Jobs\n\nStatus: Accepted\n\n## Decision\n\nUse threads.\n")
    if options:
        one.cli("edit", "adr-001", *options)
    one.commit()
    one.push()
    two.pull()
    return one, two


def edit_at_once(one, two, mine, yours, way="--no-rebase"):
    for machine, options in ((one, mine), (two, yours)):
        machine.cli("edit", "adr-001", *options)
        machine.commit()
    one.push()
    assert not two.pull(way)


@pytest.mark.parametrize(("way", "first"), [("--rebase", ()), ("--no-rebase", ("--forbid-import", "celery"))])
def test_checks_that_two_people_gave_one_adr_both_stand(clone, way, first):
    one, two = share_an_adr(clone, *first)
    replacing = ("--checks", "{kind: import, match: rq}")
    edit_at_once(one, two, replacing, ("--forbid-import", "huey", "--when", "run a job"), way)
    assert len(two.json("sync")["repaired"]) == 1
    adr = node(two, "adr-001")
    assert ({check.match for check in adr.checks}, adr.when) == ({"rq", "huey"}, ("run a job",))


@pytest.mark.parametrize("change", [("--guidance", "%s"), ("--checks", "{kind: import, match: rq, message: %s}")])
def test_two_changes_of_one_part_of_an_overlay_are_left_to_a_person(clone, change):
    option, value = change
    one, two = share_an_adr(clone, option, value % "First")
    edit_at_once(one, two, (option, value % "Mine"), (option, value % "Yours"))
    [problem] = two.json("sync", code=1)["problems"]
    assert problem["message"].endswith("only a person can combine. Resolve them by hand.")
    assert "<<<<<<<" in two.text(problem["path"])


def test_edits_of_neighbouring_lines_of_a_decision_file_both_stand(clone):
    one, two = clone("one"), clone("two")
    one.add("Use tabs", scope="UI")
    [path] = one.share()["written"]
    one.push()
    two.pull()
    one.cli("deprecate", "ui-001")
    two.cli("edit", "ui-001", "--scope", "Style")
    one.share()
    one.push()
    two.share()
    assert not two.pull()
    reply = two.json("sync")
    assert (reply["repaired"], reply["overruled"]) == ([path], {})
    assert (node(two, "ui-001").status, node(two, "ui-001").scope) == ("deprecated", "Style")


def test_a_check_in_ci_fails_on_markers_in_the_graph(clone):
    one, two, _ = share_a_goal(clone)
    clone("clean").cli("sync", "--check")
    one.cli("status", "goal-001", "completed")
    two.cli("edit", "goal-001", "-d", "Ship today")
    bring_together(one, two, "markers, committed")
    two.push()
    assert f"Conflict markers in {GRAPH}" in clone("ci").cli("sync", "--check", code=1).stdout


def share_a_decision(clone):
    one, two = clone("one"), clone("two")
    one.add("Log with a logger", scope="Log", rationale="Logs are collected", context="From the handbook")
    one.share()
    one.push()
    two.pull()
    one.cli("edit", "log-001", "-c", "Never log a name")
    two.cli("edit", "log-001", "-r", "Print loses the level", "-c", "One logger to a module")
    one.commit()
    one.push()
    two.commit()
    return two, node(two, "log-001").path


@pytest.mark.parametrize("way", ["merge", "rebase", "staged", "committed"])
def test_constraints_that_two_people_added_both_stand_wherever_git_put_their_lines(clone, way):
    two, path = share_a_decision(clone)
    assert not two.pull("--rebase" if way == "rebase" else "--no-rebase")
    if way == "staged":
        two.git("add", "-A")
    if way == "committed":
        two.commit()
    assert two.json("sync")["repaired"] == [path]
    both = node(two, "log-001")
    assert set(both.constraints) == {"Never log a name", "One logger to a module"}
    assert (both.rationale, both.sections) == ("Print loses the level", ())
    assert two.text(path).count("## Constraints") == 1


@pytest.mark.parametrize(
    ("old", "new", "context"),
    [("From the handbook", "From the wiki", "From the wiki"), ("## Context\n\nFrom the handbook\n", "", "")],
)
def test_work_on_a_conflicted_file_outlasts_its_repair(clone, old, new, context):
    two, path = share_a_decision(clone)
    assert not two.pull()
    two.edit(path, old, new)
    two.cli("sync")
    both = node(two, "log-001")
    assert (both.context, len(both.constraints)) == (context, 2)


def test_constraints_under_a_repeated_heading_all_count(repo):
    """Two edits by hand leave `updated_at` alone, so git may merge them with no conflict."""
    repo.write(".decisions/log-001.md", "# Log\n\n## Constraints\n\n- No names\n\n## Constraints\n\n- One logger\n")
    assert node(repo, "log-001").constraints == ("No names", "One logger")
