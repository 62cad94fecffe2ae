import random
import subprocess
from unittest.mock import ANY

import pytest

from sidecar.checks.baseline import Baseline
from sidecar.checks.source import Source
from sidecar.model.records import Check
from sidecar.relevance import lint
from tests.checks.support import book

OLD = "function pay(order) {\n  console.log('paying', order);\n  charge(order);\n  console.log('paid');\n}\n"


@pytest.fixture(params=["console.log($$$)", "console.log"])
def adopted(repo, request):
    repo.write("src/pay.js", OLD)
    repo.add("Use the logger", scope="API", checks=[{"kind": "pattern", "match": request.param}])
    repo.commit()
    assert repo.json("baseline")["added"] == 2
    repo.commit()
    return repo


def failing(repo, **options):
    return [f"{one.path}:{one.line}" for one in lint.lint(repo.project().snapshot(), **options).findings]


def test_old_violations_pass_and_new_ones_fail_everywhere(adopted):
    assert adopted.json("lint") == {"findings": [], "files": 1, "baselined": 2}
    assert adopted.json("baseline")["paths"] == []
    snapshot = adopted.project().snapshot()
    assert lint.check_text(snapshot, "src/pay.js", OLD) == []
    faint = lint.check_text(snapshot, "src/pay.js", OLD, baselined=True)
    assert [(one.line, one.excuse, one.blocks) for one in faint] == [(2, "baselined", False), (4, "baselined", False)]

    for text, line in (("console.log('paid');\n" + OLD, 1), (OLD.replace("'paid'", "'done'"), 4)):
        adopted.write("src/pay.js", text)
        assert failing(adopted) == failing(adopted, diff="HEAD") == [f"src/pay.js:{line}"]
        assert [one.line for one in lint.introduced(snapshot, "src/pay.js", OLD, text)] == [line]


def test_they_survive_moves_and_reformatting_but_not_copies(adopted):
    text = "// Payments\n" + OLD.replace("('paying', order);", '(\n    "paying",\n    order,\n  )').replace(
        "\n", "\r\n"
    )
    adopted.write("lib/pay.js", text)
    assert failing(adopted) == ["lib/pay.js:3", "lib/pay.js:8"]
    (adopted.root / "src/pay.js").unlink()
    assert failing(adopted) == failing(adopted, diff="HEAD") == []
    assert adopted.json("baseline", "--prune")["removed"] == 0
    adopted.write("lib/refund.js", text)
    assert len(failing(adopted)) == 2


@pytest.mark.parametrize("copy", ["lib/a.js", "lib/z.js"])
def test_a_copy_of_moved_code_fails_everywhere(adopted, copy):
    adopted.git("mv", "src", "lib")
    adopted.commit()
    snapshot = adopted.project().snapshot()
    assert lint.check_text(snapshot, "lib/pay.js", OLD) == []
    assert lint.introduced_across(snapshot, [("lib/pay.js", OLD, copy, OLD)]) == []
    assert len(lint.introduced(snapshot, copy, None, OLD)) == len(lint.check_text(snapshot, copy, OLD)) == 2
    adopted.write(copy, OLD)
    places = [f"{copy}:2", f"{copy}:4"]
    assert failing(adopted) == failing(adopted, diff="HEAD") == failing(adopted, paths=[copy]) == places
    assert lint.check_text(snapshot, "lib/pay.js", OLD) == []
    (adopted.root / "lib/pay.js").unlink()
    assert lint.check_text(snapshot, copy, OLD) == failing(adopted) == []


def test_a_fix_in_one_file_buys_no_violation_in_another(adopted):
    adopted.write("src/pay.js", OLD.replace("  console.log('paid');\n", ""))
    adopted.write("src/new.js", "start();\nconsole.log('paid');\nstop();\n")
    assert failing(adopted) == ["src/new.js:2"]
    assert adopted.json("baseline", "--prune") == {"added": 0, "removed": 1, "total": 1, "paths": [ANY]}
    adopted.write("src/pay.js", OLD)
    assert failing(adopted) == ["src/new.js:2", "src/pay.js:4"]


def test_only_the_named_decisions_are_recorded_and_no_code_is(repo):
    repo.write("a.py", "import requests\nKEY = 'sk_live_1234'\n")
    repo.add("No keys", scope="Sec", checks=[{"kind": "regex", "match": r"sk_live_\d+"}])
    repo.add("Use httpx", scope="API", checks=[{"kind": "import", "match": "requests"}])
    [path] = repo.json("baseline", "sec-001")["paths"]
    assert "sk_live" not in (repo.root / path).read_text()
    assert failing(repo) == ["a.py:1"]
    assert repo.json("baseline", "--prune", "api-001")["total"] == 1
    repo.write(path, (repo.root / path).read_text() + "<<<<<<< HEAD\n")
    assert failing(repo) == [f"{path}:4", "a.py:1"]


def test_rules_on_whole_files_can_be_adopted(repo):
    repo.write("src/Old.ts", "export const old = 1;\n")
    checks = [
        {"kind": "path", "match": "^[a-z/.]+$"},
        {"kind": "require", "match": "SPDX"},
        {"kind": "companion", "files": "src/$NAME.ts", "match": "tests/$NAME.ts"},
    ]
    repo.add("House style", files=["src/"], checks=checks)
    assert repo.json("baseline")["added"] == 3
    repo.write("src/New.ts", "export const fresh = 1;\n")
    assert failing(repo) == ["src/New.ts:1"] * 3


def test_whatever_two_branches_prune_merges_cleanly(repo):
    chance = random.Random(1)
    found = book(Check("regex", r"\d+")).violations(Source("a", "\n".join(map(str, range(90)))))
    base = Baseline(Baseline().additions(found))
    [(path, text)] = base.files.items()
    for _ in range(40):
        cuts = [sorted(chance.sample(range(91), 2)) for _ in range(2)]
        gone = [base.entries[first:last] + chance.sample(base.entries, chance.randint(0, 9)) for first, last in cuts]
        for name, content in (
            ("base", text),
            ("ours", base.without(gone[0])[path]),
            ("theirs", base.without(gone[1])[path]),
        ):
            repo.write(name, content)
        merged = subprocess.run(
            ["git", "merge-file", "-p", "ours", "base", "theirs"], cwd=repo.root, capture_output=True, text=True
        )
        assert (merged.returncode, merged.stdout) == (0, base.without(gone[0] + gone[1])[path])


def test_two_branches_may_both_record(repo):
    repo.write("old.py", "import requests\n")
    repo.add("Use httpx", checks=[{"kind": "import", "match": "requests"}])
    repo.commit()
    start = repo.git("rev-parse", "HEAD").strip()
    for name in ("one", "two"):
        repo.git("checkout", "-q", "-b", name, start)
        repo.write(f"{name}.py", "import requests\n")
        repo.cli("baseline")
        repo.commit()
    repo.git("merge", "-q", "--no-edit", "one")
    assert repo.json("lint")["baselined"] == 3
    repo.write("old.py", "import requests\nimport requests\n")
    assert len(failing(repo)) == 1


def test_a_file_that_is_only_its_violation_may_be_renamed(repo):
    repo.write("a.py", "import requests\n")
    repo.add("Use httpx", checks=[{"kind": "import", "match": "requests"}])
    repo.cli("baseline")
    (repo.root / "a.py").rename(repo.root / "b.py")
    assert failing(repo) == []
    repo.write("b.py", "")
    [path] = repo.json("baseline", "--prune")["paths"]
    repo.cli("baseline", "--prune")
    assert not (repo.root / path).exists()


def test_a_clash_of_ids_leaves_the_baseline_standing(repo):
    record = "---\nid: api-001\nchecks: [{kind: import, match: NAME}]\n---\n# No NAME\n"
    repo.write("a.py", "import requests\n")
    repo.write(".decisions/one.md", record.replace("NAME", "requests"))
    repo.cli("baseline")
    repo.write(".decisions/two.md", record.replace("NAME", "six"))
    assert failing(repo) == []
    clashing = repo.project().snapshot().named("api-001")
    assert [repo.json("baseline", "--prune", node.id)["total"] for node in clashing] == [1, 1]


@pytest.mark.parametrize(
    ("path", "kind", "text"),
    [
        ("a.py", "string", '"""Gives ``a``.\n\nOld words.\n"""\n'),
        ("a.py", "function_definition", "def pay(a):\n    return Old\n"),
        ("a.ts", "function_declaration", "function pay(a) { return Old; }\n"),
    ],
)
def test_the_body_of_an_old_violation_may_be_edited(path, kind, text):
    rules = book(Check("pattern", rule={"kind": kind}))
    rules.baseline = Baseline(Baseline().additions(rules.violations(Source(path, text))))
    assert rules.violations(Source(path, text.replace("Old", "New"))) == []
    assert len(rules.violations(Source(path, text + text))) == 1
    assert len(rules.violations(Source(path, text.replace("pay", "ship")))) == text.count("pay")


def test_a_go_import_is_known_by_its_package_and_not_by_a_file_of_it(repo):
    repo.write("go.mod", "module shop\n")
    for name in ("orders", "users"):
        repo.write(f"db/{name}/doc.go", f"package {name}\n")
    repo.write("ui/page.go", 'package ui\nimport "shop/db/orders"\n')
    repo.add("Views stay out", checks=[{"kind": "depends", "files": "/ui/", "match": "/db/"}])
    repo.json("baseline")
    repo.write("db/orders/cancel.go", "package orders\n")
    assert failing(repo) == []
    repo.write("ui/page.go", 'package ui\nimport "shop/db/users"\n')
    assert failing(repo) == ["ui/page.go:2"]
