import json
import subprocess
import sys
from unittest.mock import ANY

import pytest

from sidecar.model.records import Check, Node
from sidecar.relevance import lint, tallies
from sidecar.workspace.writing import writing
from tests.support import CALLER, Repo

REQUESTS = {"kind": "import", "match": "requests"}
PRINT = {"kind": "pattern", "match": "print($$$)"}
MODULE = "import os\n\n\ndef show(cart):\n    total = cart.total\n    print(total)\n    return total\n"


@pytest.fixture
def shop(repo):
    repo.add("Use httpx", scope="API", rationale="We need async", checks=[REQUESTS, PRINT])
    return repo


@pytest.fixture
def frozen(repo):
    repo.write("db/1.sql", "create table a;\ncreate table b;\n")
    repo.commit()
    repo.add("Applied migrations stay", files=["db/"], checks=[{"kind": "frozen"}])
    return repo


def places(repo, *arguments):
    found = json.loads(repo.cli("lint", "--json", *arguments, code=ANY).stdout)["findings"]
    return [f"{one['path']}:{one['line']}" for one in found]


def test_a_finding_names_the_decision_and_the_reason(shop):
    shop.write("a.py", "import requests  # decide-ignore: api-001\n")
    assert shop.decide("lint", code=1).stdout == (
        "a.py:1:1: warning api-001 `requests` is not allowed. The waiver here needs a reason after the id.\n"
        "    Decision api-001: Use httpx. Why: We need async.\n"
        "Found 1 warning (1 file checked).\n"
    )
    assert lint.check_text(shop.project().snapshot(), "a.py", "import requests  # decide-ignore: api-001\n") == list(
        lint.lint(shop.project().snapshot()).findings
    )
    shop.cli("deprecate", "api-001")
    assert [one["kind"] for one in shop.json("lint")["findings"]] == ["stale-waiver"]


def test_which_files_are_read(shop, tmp_path):
    for path in ("src/a.py", "lib/b.py", "build/c.py"):
        shop.write(path, "import requests\n")
    shop.write(".gitignore", "build/\n")
    (tmp_path / "secret.py").write_text("import requests\n")
    (shop.root / "link.py").symlink_to(tmp_path / "secret.py")
    (shop.root / "latin.py").write_bytes(b"# caf\xe9\nimport requests\n")
    (shop.root / "wide.py").write_text("import requests\n", encoding="utf-16")
    (shop.root / "wider.py").write_text("import requests\n", encoding="utf-32")
    shop.write("large.py", "import requests\n" * 140_000)
    assert places(shop) == ["latin.py:2", "lib/b.py:1", "src/a.py:1", "wide.py:1"]
    assert places(shop, "src", "build/c.py") == ["build/c.py:1", "src/a.py:1"]
    assert Repo(shop.root / "src").json("lint", "a.py", code=1)["files"] == 1
    assert shop.json("lint", code=1)["notices"] == [
        "large.py was skipped: it is over 2 MB.",
        "wider.py was skipped: it is not UTF-8 text.",
    ]
    assert "no file or folder" in shop.cli("lint", "missing.py", code=2).output
    assert "no file or folder" in shop.cli("lint", "--staged", "missing.py", code=2).output
    assert "no commit named" in shop.cli("lint", "--diff", "--output=x", code=2).output


def test_a_large_run_in_processes_finds_the_same(shop):
    for number in range(820):
        shop.write(f"src/{number:03}.py", "import requests\n" if number % 100 == 0 else "import os\n")
    shop.write("multiprocessing/__init__.py", "raise SystemExit('the repository ran code')")
    expected = [f"src/{number:03}.py" for number in range(0, 820, 100)]
    assert [found["path"] for found in json.loads(shop.decide("lint", "--json", code=1).stdout)["findings"]] == expected
    assert [found.path for found in lint.lint(shop.project().snapshot()).findings] == expected


def test_decision_files_may_quote_what_they_forbid(repo):
    repo.add("No FIXME", checks=[{"kind": "regex", "match": "FIXME"}])
    repo.write("docs/adr/0001-a.md", "# 1. Tickets\n\n## Decision\n\nFile a ticket, not a FIXME.\n")
    repo.cli("sync")
    repo.write("docs/notes.md", "FIXME\n")
    assert places(repo) == ["docs/notes.md:1"]


def test_what_cannot_be_read_or_run_fails_lint(repo):
    with writing(repo.project(), CALLER) as change:
        change.create(Node(change_id="key", title="Old", checks=(Check("regex", "("), Check("pattern", "a", "cobol"))))
    repo.write(".decisions/broken.md", "---\nchecks: [\n---\n# Broken\n")
    for arguments in ((), ("README.md",), ("--staged",)):
        found = repo.json("lint", *arguments, code=1)["findings"]
        assert [(one["path"], one["severity"]) for one in found] == [
            (".decisions/broken.md", "error"),
            ("", "error"),
            ("", "error"),
        ]
    assert lint.check_text(repo.project().snapshot(), "a.py", "(") == []


@pytest.mark.parametrize(
    ("after", "lines"),
    [
        ("# a header\n" + MODULE, []),
        (MODULE.replace("\n", "\r\n"), []),
        (MODULE.replace("print(total)", "print(\n        total,\n    )"), []),
        (MODULE.replace("    print(total)\n", "") + "print(total)\n", []),
        (MODULE.replace("import os", "print(total)"), [1]),
        (MODULE + "print(total)\n", [8]),
        (MODULE.replace("print(total)", "print(cart)"), [6]),
        (None, []),
    ],
)
def test_an_edit_is_blamed_only_for_what_it_brings(shop, after, lines):
    assert [found.line for found in lint.introduced(shop.project().snapshot(), "a.py", MODULE, after)] == lines


def test_diff_starts_where_the_branch_left(shop):
    shop.write("old.py", "import requests\n")
    shop.write("renamed.py", "import requests\nimport sys\n")
    shop.write("split.py", MODULE)
    shop.commit()
    shop.git("branch", "feature")
    shop.write("old.py", "import httpx\n")
    shop.commit()
    shop.git("switch", "-q", "feature")
    shop.git("mv", "renamed.py", "moved.py")
    shop.write("split.py", "import os\n")
    shop.write("part.py", MODULE)
    shop.write("new.py", "x = 1\nimport requests\n")
    shop.commit()
    shop.write("untracked.py", "print(1)\n")
    assert places(shop, "--diff", "main") == places(shop, "--diff", "main...HEAD") == ["new.py:2", "untracked.py:1"]
    assert places(shop, "--diff", "main", "new.py", "part.py") == ["new.py:2"]


def test_fixing_one_file_does_not_pay_for_another(shop):
    shop.write("a.py", "import requests\na = 1\n")
    shop.commit()
    shop.write("a.py", "a = 1\n")
    shop.write("b.py", "import requests\nb = 1\n")
    assert places(shop, "--diff", "HEAD") == ["b.py:1"]


def test_staged_reads_the_index(home, tmp_path):
    repo = Repo.create(tmp_path / "new", commit=False)
    repo.add("Use httpx", checks=[REQUESTS])
    repo.write("staged.py", "import requests\n")
    repo.write("clean.py", "import os\n")
    repo.git("add", ".")
    repo.write("staged.py", "import os\n")
    repo.write("clean.py", "import requests\n")
    assert places(repo, "--staged") == ["staged.py:1"]
    assert places(repo, "--diff", "HEAD") == ["clean.py:1"]


def test_a_merge_is_not_blamed_for_the_other_branch(shop):
    shop.git("switch", "-qc", "other")
    shop.write("theirs.py", "import requests\n")
    shop.commit()
    shop.git("switch", "-q", "main")
    shop.git("merge", "-q", "--no-ff", "--no-commit", "other")
    assert places(shop, "--staged") == []


def test_frozen_in_the_editor_and_the_hook(frozen, monkeypatch):
    project, old = frozen.project(), (frozen.root / "db/1.sql").read_text()
    new = old.replace("table b", "table c")
    assert [found.line for found in lint.check_text(project.snapshot(), "db/1.sql", new)] == [2]
    assert lint.check_text(project.snapshot(), "db/2.sql", new) == []
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")  # typing must not need git again
        assert lint.check_text(project.snapshot(), "db/1.sql", "\ufeff" + old.replace("\n", "\r\n")) == []
        assert lint.introduced(project.snapshot(), "db/1.sql", new, old) == []
        assert lint.introduced(project.snapshot(), "db/1.sql", new, new + "more")
        assert "deleted" in lint.introduced(project.snapshot(), "db/1.sql", old, None)[0].message
    waived = "-- decide-ignore: general-001 never applied\n" + new
    assert lint.check_text(project.snapshot(), "db/1.sql", waived) == []
    frozen.write("db/1.sql", waived)
    frozen.commit()
    assert lint.check_text(project.snapshot(), "db/1.sql", waived) == []
    assert lint.check_text(project.snapshot(), "db/1.sql", waived + "more")


def test_frozen_in_lint(frozen):
    frozen.write("db/2.sql", "new\n")
    frozen.write("db/1.sql", "create table a;\r\ncreate table b;\r\n")
    assert places(frozen) == []
    (frozen.root / "db/1.sql").unlink()
    assert places(frozen) == places(frozen, "db/1.sql") == ["db/1.sql:1"]
    assert places(frozen, "--staged") == []
    frozen.git("restore", "db/1.sql")
    frozen.git("mv", "db/1.sql", "db/one.sql")
    assert places(frozen, "--staged") == ["db/1.sql:1"]
    frozen.commit()
    assert (places(frozen), places(frozen, "--diff", "HEAD~1")) == ([], ["db/1.sql:1"])


def test_checks_follow_a_rename(repo):
    repo.write("api/a.py", "import requests\n")
    repo.commit()
    repo.add("Use httpx", files=["api/**"], checks=[REQUESTS])
    repo.git("mv", "api", "web")
    assert (places(repo), places(repo, "--staged")) == (["web/a.py:1"], [])


def test_outside_git_a_check_stays_under_its_folder(home, tmp_path):
    top = Repo(tmp_path / "plain")
    for path in ("one/src/a.py", "one/src/skip.py", "one/b.py", "two/src/a.py", "one/src/node_modules/a.py"):
        top.write(path, "import requests\n")
    top.write("one/.gitignore", "skip.py\n")
    Repo(top.root / "one").add("Use httpx", files=["src/**"], checks=[REQUESTS])
    assert places(top) == ["one/src/a.py:1"]
    assert places(Repo(top.root / "one/src"), "a.py") == ["a.py:1"]


def test_a_write_says_how_often_each_check_fires(shop):
    shop.write("a.py", "import requests\nimport requests.auth\n")
    project = shop.project()
    trial = tallies.trial(project.snapshot(), project.snapshot().get("api-001"))
    assert [(one.fires, one.places) for one in trial] == [(2, ("a.py:1", "a.py:2")), (0, ())]
    shop.add("No panics", checks=[{"kind": "pattern", "match": "panic($A)", "language": "go"}])
    assert ["covers no file" in line and "general-001" in line for line in tallies.dead_checks(project.snapshot())] == [
        True
    ]


def test_machine_formats_keep_text_as_text(repo):
    repo.add("100%\n::error::x \x1b[31m", checks=[{**REQUESTS, "fix": "httpx", "severity": "error"}])
    repo.write("a,b c.py", "import requests\n")
    annotation, _summary = repo.cli("lint", "--format", "github", code=1).stdout.splitlines()
    assert annotation.startswith("::error title=decide (general-001),file=a%2Cb c.py,line=1,")
    assert "100%25" in annotation
    assert "\x1b" not in annotation + repo.cli("lint", code=1).stdout
    [run] = json.loads(repo.cli("lint", "--format", "sarif", code=1).stdout)["runs"]
    [result] = run["results"]
    assert result["ruleId"] == run["tool"]["driver"]["rules"][0]["id"] == "general-001"
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%2Cb%20c.py"
    assert result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"] == {"text": "import httpx"}


def test_a_clean_file_loads_no_parser(shop):
    script = (
        "import sys; from sidecar.relevance import lint; from sidecar.workspace.sidecar import Sidecar\n"
        "assert not lint.introduced(Sidecar.here().project().snapshot(), 'a.py', '', 'import os')\n"
        "print(*{'ast_grep_py', 're2', 'pathspec', 'numpy', 'pydantic', 'git', 'subprocess'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("", "")
