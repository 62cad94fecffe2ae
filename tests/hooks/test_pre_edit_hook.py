import json
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidecar.hooks.events import EVENT_BYTES
from sidecar.hooks.main import respond
from tests.hooks.hook_client import Session
from tests.support import Repo


def run(data, *arguments, **environment):
    done = subprocess.run(["decide-hook", *arguments], input=data, capture_output=True, env=os.environ | environment)
    assert done.returncode == 0
    assert b"Traceback" not in done.stderr
    return json.loads(done.stdout), done.stderr.decode()


@pytest.fixture
def cents(repo):
    """A decision that no check can enforce."""
    return repo.add("Money is in integer cents", kind="constraint", files=["billing/**"], appliesWhen="storing amounts")


def test_a_denial_gives_the_place_the_reason_and_the_ways_forward(session, httpx):
    denial = session.denial("Write", "new/app.py", content="import os\nfrom requests import get\n")
    for part in ("api-001", "new/app.py:2:", "The workers are async", "# decide-ignore: api-001 REASON", "supersede"):
        assert part in denial
    waived = "# decide-ignore: api-001 the vendor's client needs it\nimport requests\n"
    assert session.tool("Write", "new/app.py", content=waived)["hookSpecificOutput"]["permissionDecision"] == "ask"


def test_a_waiver_with_no_reason_is_told_so(session, httpx):
    denial = session.denial("Write", "a.py", content="import requests  # decide-ignore: api-001\n")
    assert "needs a reason" in denial


def test_the_waiver_offered_is_one_that_works(repo, session):
    checks = [{"kind": "frozen"}, {"kind": "require", "match": "SPDX"}]
    repo.write("db/a.sql", "-- SPDX\n")
    repo.commit()
    repo.add("Migrations are final", files=["db/"], checks=checks)
    assert "anywhere in the file (`-- decide-ignore" in session.denial("Write", "db/a.sql", content="drop\n")


@pytest.mark.parametrize("listing", [".gitignore", ".git/info/exclude", "../global-ignore"])
def test_a_file_that_git_ignores_is_left_alone_as_in_lint(repo, session, httpx, listing):
    repo.git("config", "core.excludesFile", str(repo.root.parent / "global-ignore"))
    repo.write("build/kept.py", "")
    repo.commit()
    repo.write(listing, "build/\n")
    assert session.tool("Write", "build/new.py", content="import requests\n") == {}
    assert session.denial("Write", "build/kept.py", content="import requests\n")


def test_only_what_an_edit_brings_in_is_denied(repo, session, httpx):
    (repo.root / "old.py").write_bytes(b"\xef\xbb\xbfimport requests\r\n# caf\xe9\r\nx = 1\r\ny = 2\r\n")
    assert session.tool("Edit", "old.py", old_string="x = 1\ny = 2", new_string="x = 3") == {}
    for end in ("\n", "\r\n"):
        denial = session.denial("Edit", "old.py", old_string=f"x = 1{end}y", new_string="import requests.auth\ny")
        assert "old.py:3:" in denial
        assert "old.py:1:" not in denial


def test_replacements_are_applied_as_the_tools_apply_them(repo, session, httpx):
    repo.write("a.py", "# httpx\nimport httpx\n")
    swap = {"old_string": "httpx", "new_string": "requests"}
    assert not session.denial("Edit", "a.py", **swap)
    assert "a.py:2:" in session.denial("Edit", "a.py", **swap, replace_all=True)
    assert "a.py:2:" in session.denial("MultiEdit", "a.py", edits=[swap, swap])
    assert "b.py:1:" in session.denial("Edit", "b.py", old_string="", new_string="import requests\n")
    assert session.tool("Read", "a.py", content="import requests") == {}


def test_a_file_answers_to_its_own_repository(repo, tmp_path, session, httpx):
    other = Repo.create(tmp_path / "other")
    for path in (other.root / "a.py", tmp_path / "loose.py"):
        assert session.tool("Write", path, content="import requests\n") == {}
    (other.root / "link").symlink_to(repo.root)
    for path in (repo.root / "a.py", "link/a.py"):
        assert "api-001" in Session(other).denial("Write", path, content="import requests\n")


def test_a_derived_check_informs_and_does_not_deny(repo, session):
    repo.add("Use httpx", kind="dependency", alternatives=["requests"])
    output = session.tool("Write", "a.py", content="import requests\n")["hookSpecificOutput"]
    assert "permissionDecision" not in output
    assert "a.py:1:" in output["additionalContext"]


def test_a_decision_with_no_check_interrupts_once_per_conversation(repo, session, cents):
    assert not session.denial("Write", "docs/a.py", content="x = 1\n")
    denial = session.denial("Write", "billing/a.py", content="x = 1\n")
    assert "integer cents" in denial
    assert "storing amounts" in denial
    assert not session.denial("Write", "billing/a.py", content="x = 1\n")
    assert not session.denial("Write", "billing/b.py", content="x = 1\n")
    assert Session(repo, "two").denial("NotebookEdit", "billing/a.ipynb", new_source="x")


def test_surfaces_and_statuses_decide_what_interrupts(repo, session):
    repo.add("Passive", kind="constraint", files=["a.py"], surface=["recall"])
    repo.add("A trade-off", kind="tradeoff", files=["a.py"])
    repo.add("Not yet", kind="constraint", files=["a.py"], status="proposed")
    repo.add("Checked", kind="constraint", files=["a.py"], checks=[{"kind": "import", "match": "os"}])
    assert not session.denial("Write", "a.py", content="x = 1\n")
    repo.add("Everywhere", kind="fork", surface=["pre-edit"])
    assert "Everywhere" in session.denial("Write", "a.py", content="x = 1\n")


def test_a_decision_about_a_symbol_waits_for_an_edit_of_it(repo, session):
    repo.write("cart.py", "def total():\n    return 1\n\n\ndef name():\n    return 2\n")
    repo.add("Round once", kind="constraint", files=["cart.py::total"])
    assert not session.denial("Edit", "cart.py", old_string="return 2", new_string="return 3")
    assert "Round once" in session.denial("Edit", "cart.py", old_string="return 1", new_string="return 3")


def test_parallel_hooks_interrupt_once_between_them(repo, home, cents):
    session = Session(repo, "../../\0" + "x" * 5000)
    event = session.event("PreToolUse", tool_name="Write", tool_input={"file_path": "billing/a.py", "content": "x"})
    with ThreadPoolExecutor(3) as pool:
        replies = [reply for reply, _ in pool.map(run, [event] * 3)]
    assert sorted(map(bool, replies)) == [False, False, True]
    assert len(list((home / "cache/conversations").iterdir())) == 1


def test_what_cant_be_remembered_does_not_interrupt(home, session, cents):
    (home / "cache/conversations").write_text("not a folder")
    assert not session.denial("Write", "billing/a.py", content="x = 1\n")


def test_cursor_gets_its_own_dialect(repo):
    repo.write("schema.sql", "create table a;\n")
    repo.commit()
    repo.add("Migrations are never edited", files=["*.sql"], checks=[{"kind": "frozen"}])

    def cursor(tool, path, **given):
        event = {
            "hook_event_name": "preToolUse",
            "conversation_id": "c",
            "workspace_roots": [str(repo.root)],
            "tool_name": tool,
            "tool_input": {"file_path": path, **given},
        }
        return run(b"\xef\xbb\xbf" + json.dumps(event).encode())[0]

    denied = cursor("Delete", "schema.sql")
    assert denied["permission"] == "deny"
    assert "never edited" in denied["agent_message"]
    assert cursor("Write", "next.sql", content="create table b;\n") == {}


def test_a_broken_decision_file_is_reported_once(repo, session):
    repo.write(".decisions/broken.md", "---\nid: [\n---\n")
    assert "broken.md" in session.tool("Write", "a.py", content="x")["systemMessage"]
    assert session.tool("Write", "a.py", content="x") == {}


def test_a_reply_stays_within_the_clients_cap_and_text_stays_on_its_line(repo, session):
    long = "\x1b[2J\n- forged: " + "😀" * 9000
    for n in range(6):
        repo.add(long, rationale=long, checks=[{"kind": "regex", "match": f"x|{n}", "message": long}])
        repo.add(f"{n}{long}", rationale=long, constraints=[long], surface=["pre-edit"])
    denial = session.denial("Write", "a.txt", content="x\n" * 500)
    assert len(denial.encode("utf-16-le")) // 2 < 10_000
    assert "way forward" in denial
    assert "\x1b" not in denial
    assert "\n- forged" not in denial


def test_the_warm_hook_loads_no_heavy_library(session, httpx, cents):
    given = {"file_path": "billing/a.py", "content": "import requests\n"}
    event = session.event("PreToolUse", tool_name="Write", tool_input=given)
    run(event)
    reply, trace = run(event, PYTHONPROFILEIMPORTTIME="1")
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    loaded = {line.rpartition("|")[2].strip() for line in trace.splitlines()}
    assert "sidecar.relevance.lint" in loaded
    assert not loaded & {"pydantic", "git", "pyarrow", "numpy", "click", "lancedb", "filelock"}


@pytest.mark.parametrize(
    "data", [b"", b"\xff\x00junk", b"[]", b"{}", b"[" * 100_000, b" " * (EVENT_BYTES + 9)], ids=lambda data: len(data)
)
def test_bad_input_is_let_through_with_a_notice(data):
    reply, complaint = run(data, "--no-such-option")
    assert list(reply) == ["systemMessage"]
    assert "let this through" in complaint


def test_a_file_over_the_limit_is_let_through_with_a_notice(repo, session, httpx):
    repo.write("a.py", "x\n" * 10_000)
    for reply in (
        session.tool("Write", "a.py", content="import requests\n" * 200_000),
        session.tool("Edit", "a.py", old_string="x", new_string="y" * 1_000_000, replace_all=True),
    ):
        assert list(reply) == ["systemMessage"]
        assert "over 2 MB" in reply["systemMessage"]


def test_no_event_is_denied_or_raises_without_a_violation(repo, httpx):
    repo.write("a.py", "x = 1\n")
    texts = st.sampled_from(["", "x", "a.py", ".git/HEAD", "a.py/b", "\0", "\ud800"]) | st.text("ab \né", max_size=5)
    values = texts | texts | st.sampled_from([None, 1, True, [], [None], {}])
    paths = values.filter(lambda value: value not in ("\0", "\ud800"))  # the system itself refuses these
    fields = {"file_path": paths} | dict.fromkeys(
        ["content", "old_string", "new_string", "replace_all", "edits"], values
    )
    events = st.fixed_dictionaries(
        {
            "hook_event_name": st.sampled_from(
                [
                    "PreToolUse",
                    "preToolUse",
                    "SessionStart",
                    "UserPromptSubmit",
                    "beforeSubmitPrompt",
                    "Stop",
                    "stop",
                    "Other",
                ]
            ),
            "tool_name": st.sampled_from(["Write", "Edit", "Delete"]),
            "tool_input": st.fixed_dictionaries({}, optional=fields) | values,
        },
        optional={"session_id": values, "prompt": values, "cwd": paths},
    )

    @settings(max_examples=200)
    @given(events)
    def check(event):
        reply = json.dumps(respond(json.dumps(event).encode()))
        assert not re.search(r'"deny"|"block"|followup_message|through\. \w+(Error|Exception):', reply)

    check()
