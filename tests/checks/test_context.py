"""What a check covers, what spares a hit, and what is said about both."""

import json
import os
import signal
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.checks import globs
from sidecar.checks.indexes import PathIndex
from sidecar.checks.rule import Rule
from sidecar.checks.scan import Scan
from sidecar.checks.source import Source
from sidecar.checks.validate import validate
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check
from sidecar.relevance import lint
from tests.checks.support import NODE, book, expect, forbid, violations

TOKEN = {"kind": "regex", "match": r"TOKEN_\d+"}
ADR = "# 2. Alerts\n\nStatus: Accepted\n\n## Decision\n\nPost with TOKEN_1234.\n"


def test_unless_looks_at_all_the_lines_of_a_hit():
    expect(Check("pattern", "get($$$)", unless="timeout="), "a.py", "get(\n a,\n timeout=1)\nget(a)  HIT\nb(timeout=1)")


@pytest.mark.parametrize(
    ("text", "lines"),
    [("Status: old\nKeep\n", []), ("Keep\n\nStatus: new\n", []), ("Status: new\nLose\n", [2]), ("Status: a\n", [1])],
)
def test_unless_lets_some_frozen_lines_change(text, lines):
    frozen = book(Check("frozen", files=("a",), unless="^Status:"))
    assert [one.start[0] for one in frozen.changes(Source("a", "Status: new\nKeep\n"), Source("a", text))] == lines


def test_waived_violations_are_reported_as_data(repo):
    repo.add("No tokens", checks=[TOKEN, {"kind": "regex", "match": "KEY", "waivable": False}])
    repo.write("a.py", "TOKEN_1  # decide-ignore: general-001 a sample\n\nKEY  # decide-ignore: general-001 please\n")
    report = lint.lint(repo.project().snapshot())
    assert [(one.line, one.excuse, one.reason) for one in report.excused] == [(1, "waived", "a sample")]
    assert [(one.line, "can't be waived" in one.message) for one in report.findings] == [(3, True)]


@pytest.mark.parametrize(
    ("first", "fires"),
    [("/usr/bin/python3.12", 1), ("/usr/bin/env -S uv run --script", 1), ("/bin/sh", 0), ("/usr/bin/env node", 0)],
)
def test_a_script_is_known_by_its_first_line(first, fires):
    assert len(violations(forbid("requests"), "bin/run", f"#!{first}\nimport requests\n")) == fires


@pytest.mark.parametrize("indent", [None, 1])
def test_only_a_notebooks_code_is_code(indent):
    cells = [
        {"cell_type": "markdown", "source": "import requests"},
        {"cell_type": "code", "source": ["%%bash\n", "import requests"]},
        {"cell_type": "code", "source": ["if a:\n", "  !ls\n", "x = '😀'; import requests"], "outputs": ["TOKEN_2"]},
        {"cell_type": "code", "source": "import requests  # decide-ignore: api-001 a demo"},
    ]

    def found(check, some):
        text = json.dumps({"cells": some}, indent=indent)
        lines = text.split("\n")
        return [lines[v.start[0] - 1][v.start[1] - 1 : v.end[1] - 1] for v in violations(check, "a.ipynb", text)]

    assert found(forbid("requests"), cells) == ["import requests"]
    assert found(Check("regex", r"^x =|'; import|TOKEN_\d"), cells[:3]) == ["x =", "'; import", "TOKEN_2"]


@pytest.mark.parametrize("text", ["{", "[]", '{"cells": [1]}', '{"cells": [{"cell_type": "code", "source": [2]}]}'])
def test_a_broken_notebook_gets_a_notice(text):
    scan = Scan()
    assert book(forbid("a")).violations(scan.source("a.ipynb", text.encode())) == []
    assert "skipped" in scan.notices[0]


def test_a_very_long_line_hides_nothing():
    text = 'a("b");' * 30_000 + "console.log(x);"
    assert len(violations(Check("pattern", "console.log"), "a.js", text)) == 1


def test_decision_files_are_skipped_unless_named_even_before_they_exist(repo):
    repo.add("No tokens", scope="A", checks=[{**TOKEN, "files": ["**", "docs/"]}])
    repo.add("None in records", scope="B", checks=[{**TOKEN, "files": ["docs/adr/", ".decisions/*.md"]}])
    snapshot, path = repo.project().snapshot(), "docs/adr/0002-alerts.md"
    assert [one.id for one in lint.introduced(snapshot, path, None, ADR)] == ["b-001"]
    assert [one.id for one in lint.introduced(snapshot, "docs/alerts.md", None, "TOKEN_1")] == ["a-001"]
    repo.write(path, ADR)
    repo.write(".decisions/own.md", "# Use TOKEN_1\n")
    assert [one["id"] for one in repo.json("lint", code=1)["findings"]] == ["b-001", "b-001"]


def test_a_file_that_only_looks_changed_is_still_frozen(repo):
    repo.write(".gitattributes", "m/2.sql ident\n")
    repo.write("m/2.sql", "-- $Id$\n").with_name("1.sql").write_bytes("-- création\n".encode("latin-1"))
    repo.commit()
    (repo.root / "m/2.sql").unlink()
    repo.git("checkout", "-q", ".")
    os.utime(repo.root / "m/2.sql", (1, 1))
    repo.add("Frozen", checks=[{"kind": "frozen", "files": "m/"}])
    snapshot = repo.project().snapshot()
    assert lint.lint(snapshot).findings == lint.lint(snapshot, diff="HEAD").findings == ()
    assert lint.check_text(snapshot, "m/2.sql", (repo.root / "m/2.sql").read_text()) == []
    assert lint.check_text(snapshot, "m/1.sql", "-- création\n") == []
    assert len(lint.check_text(snapshot, "m/1.sql", "-- créations\n")) == 1


@pytest.mark.parametrize("version", ["2", "4"])
def test_ignored_leftovers_do_not_hide_a_rename(repo, version):
    repo.write(".gitignore", "*.log\n")
    repo.write("src/billing/a.py", "x = 1\n")
    repo.write("old/src/billing/b.py", "y = 2\n")
    repo.commit()
    repo.add("No tokens", files=["src/billing/"], checks=[TOKEN])
    repo.git("mv", "src/billing", "src/payments")
    repo.commit()
    repo.git("update-index", "--index-version", version)
    repo.write("src/billing/run.log", "")
    assert lint.introduced(repo.project().snapshot(), "src/payments/b.py", None, "TOKEN_1")


def test_replies_say_what_a_check_covers(repo):
    for path in ("src/a.py", "src/b/c.py", "docs/src/d.py"):
        repo.write(path, "import requests\n")
    add = ("add", "--force", "-d")
    said = repo.cli(*add, "Use httpx", "--check", "{kind: import, match: requests, files: src/}").output
    assert "fires in 3 places today. It covers 3 files in src/ (2), docs/src/ (1)." in said
    assert "covers no file" in repo.cli(*add, "No YAML", "-f", "scr/**", "--forbid-import", "yaml").output
    assert "not in force" in repo.cli(*add, "Later", "--status", "proposed", "--forbid-import", "six").output
    assert repo.json("lint", code=1)["notices"] == [
        "The import check `yaml` of general-002 covers no file (files: scr/**)."
    ]


def test_a_finding_says_what_is_wrong_with_a_library_that_only_the_title_turns_down(repo):
    context = "## Context\n\nWe send one mail a day. Celery would add a broker.\n\n"
    decision = "## Decision\n\n" + "Run each job in the web process. " * 9
    repo.write("docs/adr/0001-jobs.md", f"# 1. Threads instead of Celery\n\nStatus: Accepted\n\n{context}{decision}")
    repo.cli("edit", "adr-001", "--forbid-import", "celery")
    [found] = lint.check_text(repo.project().snapshot(), "a.py", "import celery")
    assert found.message.endswith("web process. Context: Celery would add a broker.")


def test_a_finding_quotes_the_sentence_that_it_enforces(repo):
    text = "# 1. Errors\n\nStatus: Accepted\n\n## Decision\n\n" + "We care about users. " * 30
    repo.write("docs/adr/0001-errors.md", text + "\n\n- Log once.\n- Never call `process.exit` in a library.\n")
    repo.cli("edit", "adr-001", "--forbid-pattern", "process.exit($CODE)")
    [found] = lint.check_text(repo.project().snapshot(), "a.js", "process.exit(1)")
    assert "It says: Never call `process.exit` in a library." in found.message


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        (Check("regex", "/todo/i"), r"\(\?i\)todo"),
        (Check("regex", r"\r\n"), "never matches"),
        (Check("regex", "^"), "matches no text"),
        (Check("regex", "a", unless="b*"), "could never fire"),
        (Check("regex", "a", allowed="ab"), "`allowed`"),
        (Check("require", "a?"), "could never fire"),
        (Check("regex", "a", files=(r"^src/.*\.ts$",)), "not a glob"),
        (Check("regex", "a", files=("..storage..",)), r"\*\*/storage/"),
        (Check("regex", "a", files=("$test",)), "_test.go"),
        (Check("regex", "a", files=("!tests/",)), "covers none"),
        (Check("pattern", "f()", "python", files=("*.ts",)), "other languages"),
    ],
)
def test_a_dead_check_is_refused(check, cause):
    with pytest.raises(InvalidError, match=cause):
        validate(check, ())


@pytest.mark.parametrize("match", ["/api/v1/", r"a\r?\n", r"[^\r\n]+x", "/usr/bin", r"/v\d+/"])
def test_a_look_alike_is_not(match):
    assert validate(Check("regex", match, files=("app/(shop)/$id.tsx", ".*")), ())


def _joined(parts):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=3).map("/".join)


@given(
    _joined(["a", "A-b", "a*", "*b.py", "**", "?", "[ab]", "{a,b}.py", "é"]),
    _joined(["a", "A-b", "ab.py", "b.py", "[ab]", "é"]),
)
def test_the_index_finds_what_the_glob_matches(glob, path):
    rule = Rule(NODE, forbid("x"), (glob,), ())
    assert any(PathIndex([rule]).covering(path)) == globs.matches((glob,), path)


def test_a_file_is_held_against_few_of_many_checks(monkeypatch):
    many, tried = book(*(Check("require", "a", files=(f"**/p{n}/**/*.py",)) for n in range(300))), []
    matches = globs.matches
    monkeypatch.setattr(globs, "matches", lambda *given: tried.append(given) or matches(*given))
    assert len(many.violations(Source("src/p7/m/f.py", ""))) == len(tried) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="needs workers that fork")
def test_workers_end_with_a_killed_scan(tmp_path):
    script = (
        "import os, time; from pathlib import Path; from sidecar.checks import scan, reading, rulebook\n"
        "os.sched_getaffinity = os.cpu_count = lambda *_: {0, 1} if _ else 2\n"
        "scan.Scan.check = lambda *_: print('working', flush=True) or time.sleep(60)\n"
        "scan.Scan().check_in_parallel(rulebook.Rulebook([]), reading.Tree(Path()), ['a'] * 900)"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"working")
        process.send_signal(signal.SIGKILL)
        process.communicate(timeout=30)  # the pipe closes only once every worker has gone
