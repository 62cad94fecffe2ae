from markdown_it import MarkdownIt

from sidecar.present import agent_json


def ids(reply, key="decisions"):
    return [found["id"] for found in reply[key]]


def test_review_shows_new_decisions_stop_decisions_and_violations(repo, httpx):
    due = repo.add("API changes go in the changelog", files=["api/"], surface=["stop"])
    repo.commit()
    assert repo.cli("review").stdout == "Nothing to review.\n"

    recorded = repo.add("Stream rows", source="agent", alternatives=["Load them all"])
    repo.write("api/a.py", "import requests\n")
    reply = repo.json("review", code=1)
    assert (ids(reply), ids(reply, "stop"), ids(reply, "findings")) == ([recorded.id], [due.id], [httpx.id])
    text = repo.cli("review", code=1).stdout
    assert all(part in text for part in ("Rejected: Load them all", "changelog", "api/a.py:1:"))
    staged = repo.json("review", "--staged")
    assert (staged["stop"], staged["findings"]) == ([], [])
    repo.commit()
    assert ids(repo.json("review")) == [recorded.id]
    assert ids(repo.json("review", "--diff", "HEAD~", code=1), "stop") == [due.id]


def test_review_names_the_decision_that_an_agents_goes_against(repo):
    old = repo.add("Use threads for jobs", checks=[{"kind": "import", "match": "celery"}], alternatives=["Celery"])
    repo.commit()
    repo.add("Use Celery for thumbnails", source="agent")
    assert f"it rules out celery. see {old.id}: use threads for jobs" in repo.cli("review").stdout.lower()


def test_accepting_puts_a_proposal_in_force_and_dropping_undoes_a_supersession(repo):
    rest, tabs = repo.add("Use REST"), repo.add("Use tabs")
    repo.commit()
    proposed = repo.add("Use gRPC", status="proposed", source="infer_history", supersedes=[rest.id])
    mistake = repo.add("Use spaces", source="agent", supersedes=[tabs.id])
    assert "both" in repo.cli("review", "--accept", mistake.id, "--drop", mistake.id, code=1).stderr
    assert "No record" in repo.cli("review", "--accept", f"{proposed.id},nope-001", code=1).stderr
    repo.cli("review", "-i", code=2)

    reply = repo.json("review", "--accept-all", "--drop", mistake.id)
    assert reply == {"accepted": [proposed.id], "dropped": [mistake.id], "reinstated": [tabs.id]}
    statuses = {found["decision"]: found["status"] for found in repo.json("list")["results"]}
    assert statuses == {"Use REST": "superseded", "Use tabs": "active", "Use gRPC": "active"}
    assert ids(repo.json("review")) == []


def test_dropping_the_middle_of_a_lineage_puts_nothing_back_in_force(repo):
    first = repo.add("Use SOAP")
    middle = repo.add("Use REST", supersedes=[first.id])
    repo.add("Use gRPC", supersedes=[middle.id])
    assert repo.json("review", "--drop", middle.id) == {"accepted": [], "dropped": [middle.id]}


def test_of_many_waiting_decisions_the_newest_are_shown_and_all_can_be_accepted(repo, monkeypatch):
    monkeypatch.setattr(agent_json, "MOST_DECISIONS", 2)
    made = [repo.add(title).id for title in ("Use REST", "Use tabs", "Stream rows")]
    reply = repo.json("review")
    assert (ids(reply), reply["omittedDecisions"]) == (made[1:], 1)
    assert repo.json("review", "--accept-all")["accepted"] == made


def test_a_refactoring_that_orphans_a_decision_is_pointed_out(repo, session):
    repo.write("app/limits.py", "class Bucket: ...\nclass Clock: ...\n")
    repo.write("app/old.py", "")
    nodes = [repo.add(f"Keep {file}", files=[file]) for file in ("app/limits.py::Bucket", "app/old.py")]
    repo.add("Keep the clock", files=["app/limits.py::Clock", "gone/long_ago.py"])
    repo.commit()
    session.send("SessionStart")
    repo.write("app/limits.py", "class Clock: ...\n")
    (repo.root / "app/old.py").unlink()
    assert sorted(text.split()[0] for text in repo.json("review")["orphaned"]) == [node.id for node in nodes]
    assert "Keep app/old.py" in session.stop()  # it has no check, so the agent compares it with its work first
    reply = session.send("Stop", stop_hook_active=True)
    assert "Bucket" in reply["systemMessage"]
    assert "decision" not in reply


def test_a_review_of_a_shared_decision_lasts(repo):
    node = repo.add("Stream rows", source="agent")
    repo.cli("sync")
    assert ids(repo.json("review")) == [node.id]
    repo.cli("review", "--accept", node.id)
    assert ids(repo.json("review")) == []


def test_the_changelog_tells_this_branchs_reasoning(repo):
    old = repo.add("Use REST")
    repo.write("docs/adr/0001-old.md", "# 1. An old one\n\n## Status\n\nAccepted\n\n## Decision\n\nOld.\n")
    repo.commit()
    repo.git("switch", "-qc", "feature")
    assert "No decisions" in repo.cli("changelog").stdout
    rejected = [{"option": "GraphQL", "reason": "no streaming"}]
    repo.add("Use gRPC", kind="fork", rationale="We stream", alternatives=rejected, supersedes=[old.id])
    repo.write("docs/adr/0002-new.md", "# 2. Version the schema\n\n## Status\n\nAccepted\n\n## Decision\n\nNew.\n")
    repo.commit()

    text = repo.cli("changelog").stdout
    for part in ("### Use gRPC (general-002, fork)", "We stream", "GraphQL: no streaming", "general-001: Use REST"):
        assert part in text
    assert sorted(ids(repo.json("changelog"), "results")) == ["adr-002", "general-002"]
    later = repo.add("Compress frames")
    assert ids(repo.json("changelog", "--since", "HEAD"), "results") == [later.id]
    assert "no commit" in repo.cli("changelog", "--since", "nope", code=1).stderr
    repo.git("mv", "docs/adr", "docs/decisions")
    assert ids(repo.json("changelog"), "changed") == ["adr-001"]


def test_a_changelog_since_a_release_takes_in_merged_branches_only(repo):
    repo.add("Before the release")
    repo.commit()
    repo.git("tag", "v1")
    for branch in ("merged", "open"):
        repo.git("switch", "-qc", branch, "v1")
        repo.add(f"On {branch}")
        repo.commit(branch)
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "merged")
    assert [found["decision"] for found in repo.json("changelog", "--since", "v1")["results"]] == ["On merged"]


def test_a_rebased_branch_keeps_its_changelog_and_an_edit_is_told_apart(repo):
    old = repo.add("Use REST")
    repo.cli("sync")
    repo.commit()
    repo.git("switch", "-qc", "feature")
    new = repo.add("Stream rows")
    repo.git("switch", "-q", "main")
    repo.commit("Later")
    repo.git("rebase", "-q", "main", "feature")
    repo.cli("deprecate", old.id)
    for options in ([], ["--base", "main"]):
        reply = repo.json("changelog", *options)
        assert (ids(reply, "results"), ids(reply, "changed")) == ([new.id], [old.id])
    assert "- Use REST (general-001, deprecated)" in reply["markdown"]


def test_users_text_cannot_change_the_changelogs_structure(repo):
    def structure(text):
        tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
        flat = [inner.type for token in tokens for inner in (token, *(token.children or ()))]
        return [kind for kind in flat if kind not in ("text", "code_inline")]

    def changelog(branch, text):
        repo.git("switch", "-qc", branch)
        repo.add(text, rationale=text, constraints=[text, text + "!"], alternatives=[text], context=text)
        return repo.cli("changelog").stdout

    plain = structure(changelog("plain", "words"))
    hostile = ["# a\n\n```\n<img src=x> ![b](c) **d", "1. <!-- e | f |\n|---|---|", "---", "> `g", "~~~ [h]: i \\"]
    for n, text in enumerate(hostile):
        assert structure(changelog(f"hostile-{n}", text)) == plain


def test_leaving_an_interactive_review_keeps_the_answers_given(repo, monkeypatch):
    monkeypatch.setattr("sidecar.cli.commands.review.interactive", lambda: True)
    for title in ("Use tabs", "Squash on merge", "Store UTC"):
        repo.add(title, status="proposed")
    repo.cli("review", "-i", stdin="a\nq\n")
    assert sorted(one["status"] for one in repo.json("list")["results"]) == ["active", "proposed", "proposed"]


def test_a_changelog_leaves_out_an_edit_that_was_taken_back(repo):
    old = repo.add("Use REST")
    repo.cli("sync")
    repo.commit()
    repo.git("switch", "-qc", "feature")
    repo.cli("edit", old.id, "-d", "Use SOAP")
    assert ids(repo.json("changelog"), "changed") == [old.id]
    repo.cli("edit", old.id, "-d", "Use REST")
    assert "updated_at" in repo.git("diff")
    assert repo.json("changelog")["changed"] == []


def test_a_changelog_lists_an_adr_whose_overlay_changed(repo):
    repo.write("docs/adr/0001-use-httpx.md", "# 1. Use httpx\n\n## Status\n\nAccepted\n\n## Decision\n\nUse it.\n")
    repo.commit()
    repo.git("switch", "-qc", "feature")
    repo.cli("edit", "adr-001", "--forbid-import", "requests")
    assert ids(repo.json("changelog"), "changed") == ["adr-001"]
