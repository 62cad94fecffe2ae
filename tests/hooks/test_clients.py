"""Each client's way of sending an edit, and of being answered."""

import json

import pytest

from sidecar.hooks import dialects
from sidecar.hooks.events import Event, Reply
from tests.hooks.hook_client import Session
from tests.support import Repo

BAD = "import requests\n"
STAMP = {"timestamp": "2026-01-02T10:00:00.000Z"}
PATCH = "*** Begin Patch\n*** Update File: app.py\n@@\n import os\n+import requests\n*** End Patch\n"


def call(session, name, given, **fields):
    return session.send("PreToolUse", tool_name=name, tool_input=given, **fields)


def reason(reply):
    return reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def patch(session, body):
    return call(session, "apply_patch", {"command": f"*** Begin Patch\n{body}\n*** End Patch"})


@pytest.fixture(autouse=True)
def app(repo, httpx, monkeypatch):
    monkeypatch.delenv("COPILOT_PROJECT_DIR", raising=False)
    repo.write("app.py", "import os\n")
    repo.commit()


def test_every_clients_edits_are_read(session):
    swap = {"filePath": "app.py", "oldString": "os", "newString": "requests"}
    full_path = str(session.repo.root / "app.py")
    calls = [
        ("Write", {"path": "new.py", "file_text": BAD}),
        ("Edit", {"path": "app.py", "old_str": "os", "new_str": "requests"}),
        ("Edit", {"command": "insert", "path": "app.py", "insert_line": 0, "new_str": BAD}),
        ("Edit", json.dumps({"path": "app.py", "old_str": "os", "new_str": "requests"})),
        ("Edit", PATCH),
        ("apply_patch", {"command": PATCH}),
        ("Bash", {"command": f"apply_patch <<'EOF'\n{PATCH}EOF"}),
        ("Bash", {"command": f"cd .git && apply_patch <<EOF\n{PATCH.replace('app.py', '../app.py')}EOF"}),
        ("apply_patch", {"input": PATCH, "explanation": "x"}),
        ("create_file", {"filePath": "new.py", "content": BAD}),
        ("replace_string_in_file", swap),
        ("multi_replace_string_in_file", {"replacements": [swap | {"filePath": "README.md"}, swap]}),
        ("insert_edit_into_file", {"filePath": "app.py", "code": f"# ...existing code...\n{BAD}"}),
        ("search_replace", swap),
        ("mcp__files__edit_file", {"path": full_path, "edits": [{"oldText": "os", "newText": "requests"}]}),
        ("NextYearsTool", {"path": "new.py", "content": BAD}),
    ]
    assert [one for one in calls if "api-001" not in reason(call(session, *one))] == []


def test_tools_that_edit_nothing_are_passed_over(session):
    calls = [
        ("read_file", {"filePath": "app.py"}),
        ("Edit", {"command": "view", "path": "app.py"}),
        ("TodoWrite", {"todos": [{"content": BAD}]}),
        ("run_snippet", {"path": "app.py", "code": BAD}),
        ("create_review_comment", {"path": "app.py", "body": BAD}),
        ("Bash", {"command": f"cat >notes.txt <<EOF\n{PATCH}EOF"}),
        ("mcp_github_create_or_update_file", {"owner": "a", "repo": "b", "path": "app.py", "content": BAD}),
        ("mcp_drive_create_file", {"name": "app.py", "content": BAD}),
        ("list_dir", {"path": "."}),
        ("create_directory", {"path": "a.py"}),
        ("mcp_decision-sidecar_pre_edit_decision_check", {"path": "app.py", "content": BAD}),
    ]
    assert [one for one in calls if call(session, *one)] == []


def test_an_edit_that_cant_be_read_is_never_passed_in_silence(session):
    assert "app.py can't be read" in call(session, "rewrite_file", {"path": "app.py", "how": "x"})["systemMessage"]
    for name, given in (("Edit", {}), ("Edit", "junk"), ("apply_patch", "*** Begin Patch\n"), ("EditFiles", {"x": 1})):
        assert "checked nothing" in call(session, name, given)["systemMessage"]


def test_a_missing_project_is_said_once(tmp_path):
    (tmp_path / "plain").mkdir()
    session = Session(Repo(tmp_path / "plain"))
    assert "no git repository" in session.tool("Write", "a.py", content=BAD)["systemMessage"]
    assert session.tool("Write", "b.py", content=BAD) == {}


def test_an_edit_that_cant_be_placed_is_judged_by_its_new_text(repo, session):
    repo.write("a.py", "# the team’s loader\ndef f():\n    import requests\n    return 1\n")
    assert "a.py:1:" in session.denial("Edit", "a.py", old_string="# the team's loader", new_string=BAD)
    assert "wasn't found" in session.denial("Edit", "app.py", old_string="absent", new_string="    import requests")
    assert not session.denial("Edit", "a.py", old_string=f"{BAD}return 1", new_string=f"{BAD}return 2")
    sketch = "# ...existing code...\ndef f():\n    import requests\n    return 2\n"
    assert call(session, "insert_edit_into_file", {"filePath": "a.py", "code": sketch}) == {}


def test_a_patch_is_judged_as_a_whole(repo, session):
    repo.write("old.py", BAD + "x = 1\n")
    repo.write("1.sql", "create table a;\n")
    repo.commit()
    repo.add("Migrations are final", files=["*.sql"], checks=[{"kind": "frozen"}])
    assert patch(session, "*** Update File: old.py\n*** Move to: new.py\n@@\n-x = 1\n+x = 2") == {}
    assert patch(session, "*** Delete File: old.py\n*** Add File: new.py\n+import requests\n+x = 1") == {}
    assert patch(session, "*** Delete File: old.py\n*** Add File: old.py\n+import requests") == {}
    moved = "*** Update File: app.py\n*** Move to: b.py\n@@\n+import requests"
    assert "b.py:2:" in reason(patch(session, moved))
    assert "1.sql" in reason(patch(session, "*** Update File: 1.sql\n*** Move to: 1.txt"))
    reply = patch(session, f"*** Add File: big.py\n+{'x' * 3_000_000}\n*** Add File: b.py\n+import requests")
    assert "b.py:1:" in reason(reply)
    assert "big.py wasn't checked" in reply["systemMessage"]


def test_an_event_that_arrives_twice_is_answered_once(repo, session):
    repo.add("Prefer pathlib", checks=[{"kind": "import", "match": "glob", "severity": "info"}])

    def twice(name, **fields):
        return [bool(session.send(name, **fields)) for _ in range(2)]

    assert twice("SessionStart") == [True, False]
    assert twice("UserPromptSubmit", prompt="Make the HTTP calls with httpx", prompt_id="1") == [True, False]
    edit = {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": "import glob\n"}, "tool_use_id": "1"}
    assert twice("PreToolUse", **edit) == [True, False]
    edit["tool_input"]["content"] = BAD
    assert twice("PreToolUse", **edit) == [True, True]
    repo.write("a.py", BAD)
    assert twice("Stop", prompt_id="1") == [True, False]
    assert twice("Stop", prompt_id="1", stop_hook_active=True) == [True, False]


def test_vs_code_is_sent_back_in_the_field_that_it_reads(repo, session):
    session.common = {"sessionId": "one", "cwd": str(repo.root), **STAMP}
    session.send("UserPromptSubmit", prompt="Go on")
    repo.write("a.py", BAD)
    inner = session.send("Stop")["hookSpecificOutput"]
    assert (inner["hookEventName"], inner["decision"]) == ("Stop", "block")
    assert "a.py:1:" in inner["reason"]


def test_cursor_gets_context_and_notices_after_its_next_tool(repo, session):
    repo.write(".decisions/broken.md", "---\nid: [\n---\n")
    assert session.send("beforeSubmitPrompt", prompt="Make the HTTP calls with httpx") == {"continue": True}
    assert session.send("preToolUse", tool_name="Write", tool_input={"file_path": "a.py", "content": "x"}) == {}
    told = session.send("postToolUse", tool_name="Write")["additional_context"]
    assert "api-001" in told
    assert "broken.md" in told
    assert session.send("postToolUse", tool_name="Read") == {}
    assert session.send("preToolUse", tool_name="Write", tool_input={}) == {}
    assert "checked nothing" in session.send("postToolUse", tool_name="Write")["additional_context"]


@pytest.mark.parametrize(
    ("fields", "answer"),
    [
        ({"hook_event_name": "PreToolUse"}, '"permissionDecision": "ask", "permissionDecisionReason": "Sure?"'),
        ({"hook_event_name": "PreToolUse", **STAMP}, '"permissionDecision": "ask"'),
        ({"hook_event_name": "BeforeTool"}, '{"systemMessage": "Sure?"}'),
        ({"hook_event_name": "PreToolUse", "turn_id": "1"}, '{"systemMessage": "Sure?"}'),
    ],
)
def test_a_question_is_asked_where_the_client_can_and_told_where_it_cant(fields, answer):
    event = Event(**fields)
    assert answer in json.dumps(dialects.spelt(dialects.within_reach(Reply(ask="Sure?"), dialects.of(event)), event))


def test_a_plan_that_proposes_a_rejected_option_is_stopped_once(repo, tmp_path, monkeypatch):
    repo.add("Store sessions in Postgres", alternatives=[{"option": "Redis", "reason": "one more server to run"}])
    filler = "- Rename the helper and tidy its callers.\n" * 200
    plan = f"# Plan\n{filler}- Use Redis for sessions.\n{filler}"
    (tmp_path / "plan.md").write_text(plan)
    monkeypatch.setenv("GEMINI_PLANS_DIR", str(tmp_path))
    assert call(Session(repo), "ExitPlanMode", {"plan": f"{filler}- Remove Redis."}) == {}
    for name, given in (("ExitPlanMode", {"plan": plan}), ("exit_plan_mode", {"plan_filename": "plan.md"})):
        session = Session(repo, name)
        assert "one more server to run" in reason(call(session, name, given))
        assert call(session, name, given) == {}


def test_a_notebooks_cell_is_checked_before_it_is_written(repo, session):
    old = {"id": "a1", "cell_type": "code", "source": ["import requests.auth\n", "x = 1"]}
    repo.write("n.ipynb", json.dumps({"cells": [old, {"id": "b2", "cell_type": "code", "source": "y = 1"}]}, indent=1))

    def edit(source, **more):
        return session.denial("NotebookEdit", "n.ipynb", new_source=source, **more)

    assert "api-001" in edit(BAD, cell_id="b2")
    assert "api-001" in edit(BAD, cell_id="a1", edit_mode="insert", cell_type="code")
    assert not edit(BAD, edit_mode="insert", cell_type="markdown")
    assert not edit("import requests.auth\nx = 2", cell_id="a1")
    vs_code = {"filePath": "n.ipynb", "cellId": "#VSC-1", "editType": "edit", "language": "python"}
    assert call(session, "edit_notebook_file", vs_code | {"newCode": "import requests.auth\nx = 2"}) == {}
    assert "api-001" in reason(call(session, "edit_notebook_file", vs_code | {"newCode": BAD}))
