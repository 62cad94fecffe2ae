"""Which violations the baseline's entries excuse once code is fixed, moved or copied, and what a change is told."""

import random

import pytest

from tests.relevance.test_out_of_reach import FETCH, REPORT, REST, expect, store
from tests.relevance.test_weakening import BODY, FILE, apply, decision, shop, undo

__all__ = ["shop", "store"]


def test_a_fixed_violation_may_not_come_back_under_its_old_entry(store):
    fixed = REPORT.replace("print(lines)", "return lines")
    expect(store, [("", {"src/report.py": None, "src/output.py": REPORT + REST})])
    store.write("src/report.py", fixed + REST)
    store.commit()
    cases = [
        ("baselined src/report.py", {"src/report.py": REPORT + REST}),
        ("baselined src/new/report.py", {"src/report.py": None, "src/new/report.py": "print(lines)\n"}),
    ]
    expect(store, cases)


@pytest.mark.parametrize("is_move_committed", [True, False])
def test_a_copy_of_baselined_code_that_moved_fails_and_is_not_said_to_pass(store, is_move_committed):
    apply(store, {"src/report.py": REST, "src/output.py": REPORT + REST})
    if is_move_committed:
        store.commit()
    store.write("src/summary.py", REPORT + REST)
    report = store.json("lint", "--diff", "HEAD", code=1)
    assert (len(report["findings"]), report["weakened"]) == (1, [])


def test_an_untouched_violation_is_not_blamed_for_a_copy_elsewhere(store):
    store.write("src/totals.py", "def show(total):\n    print(lines)\n")
    store.cli("baseline")
    store.commit()
    apply(store, {"src/report.py": None, "src/one.py": REPORT + REST, "src/other.py": REPORT + REST})
    store.write("src/totals.py", "def show(total):\n    print(lines)\n" + REST)
    store.commit()
    report = store.json("lint", "--diff", "HEAD~", code=1)
    assert (len(report["findings"]), report["weakened"]) == (1, [])


def test_a_violation_that_already_fails_does_not_cover_for_one_that_comes_back(store):
    failing = "def show(total):\n    print(lines)\n"
    apply(store, {"src/report.py": REST, "src/totals.py": failing})
    store.commit()
    expect(store, [("baselined src/report.py", {"src/report.py": REPORT + REST, "src/totals.py": failing + REST})])


def _imports(*names):
    return "".join(f"from requests import {name}\n" for name in names)


def test_a_violation_that_comes_back_among_like_ones_is_shown_on_its_own_line(store):
    store.write("src/net.py", _imports("get", "head", "post", "put"))
    store.cli("baseline")
    store.write("src/net.py", _imports("head", "put"))
    store.commit()
    store.write("src/net.py", _imports("delete", "head", "put"))
    [one] = store.json("lint", "--diff", "HEAD")["weakened"]
    assert one["letsPass"] == [{"path": "src/net.py", "line": 1}]


@pytest.mark.parametrize("seed", range(50))
def test_each_new_violation_among_like_ones_either_fails_or_is_said_to_pass(store, seed):
    chance, names = random.Random(seed), ["delete", "get", "head", "options", "patch", "post", "put", "request"]
    store.write("src/net.py", _imports(*chance.sample(names, 4)))
    store.cli("baseline")
    path, kept = chance.choice(["src/net.py", "src/calls/net.py"]), chance.sample(names, chance.randint(2, 6))
    apply(store, {"src/net.py": None} | {path: _imports(*kept)})
    store.commit()
    kept.insert(chance.randint(0, len(kept)), "Session")
    store.write(path, _imports(*kept))
    report = store.json("lint", "--diff", "HEAD", "--strict", code=1)
    assert len(report["findings"]) + sum(one["letsPassCount"] for one in report["weakened"]) == 1


def test_a_baselined_import_does_not_excuse_one_of_a_namesake(repo):
    files = {f"app/{name}/models.py": REST.replace("cart", name) for name in ("orders", "users")}
    check = {"kind": "depends", "files": ["web/"], "match": "app/"}
    apply(repo, files | {FILE: decision(check), "web/a.py": "import app.orders.models\n" + BODY})
    repo.cli("baseline")
    repo.commit()
    repo.write("web/a.py", "import app.users.models\n" + BODY)
    assert "app/users/models.py" in repo.cli("lint", code=1).stdout
    repo.write("web/a.py", "import app.users.models\nimport app.orders.models\n" + BODY)
    assert [one["line"] for one in repo.json("lint", code=1)["findings"]] == [1]
    repo.git("mv", "app/orders", "app/sales")
    repo.write("web/a.py", "import app.sales.models\n" + BODY)
    repo.cli("lint", "--diff", "HEAD", "--strict")


@pytest.mark.parametrize(
    ("importer", "line", "old", "new"),
    [
        ("web/a.py", "import app.db\n", "app/db.py", "app/db/__init__.py"),
        ("web/a.py", "import app.db\n", "app/db/__init__.py", "app/db.py"),
        ("web/a.ts", "import '../app/db';\n", "app/db.js", "app/db.ts"),
        ("web/a.ts", "import '../app/db';\n", "app/db.js", "app/db/index.ts"),
    ],
)
def test_a_baselined_import_stays_old_when_its_file_takes_another_form(repo, importer, line, old, new):
    apply(repo, {FILE: decision({"kind": "depends", "files": ["web/"], "match": "app/"}), importer: line, old: "x\n"})
    repo.cli("baseline")
    repo.commit()
    (repo.root / new).parent.mkdir(exist_ok=True)
    repo.git("mv", old, new)
    assert repo.json("lint")["findings"] == []
    repo.cli("lint", "--diff", "HEAD", "--strict")
    repo.write(importer.replace("/a.", "/b."), line)
    assert [one["path"] for one in repo.json("lint", code=1)["findings"]] == [importer.replace("/a.", "/b.")]


def test_a_missing_companion_stays_old_when_its_folder_is_renamed(repo):
    def checks(folder):
        matches = (f"{folder}/$NAME.py", "e2e/$NAME.py")
        return decision(*({"kind": "companion", "files": ["src/$NAME.py"], "match": one} for one in matches))

    apply(repo, {FILE: checks("unit"), "src/a.py": BODY, "e2e/a.py": REST, "unit/b.py": REPORT, "e2e/b.py": FETCH})
    repo.cli("baseline")
    repo.commit()
    repo.git("mv", "e2e/a.py", "unit/a.py")
    assert "needs e2e/a.py" in repo.cli("lint", code=1).stdout
    undo(repo)
    repo.git("mv", "unit", "tests")
    repo.write(FILE, checks("tests"))
    repo.cli("lint")
    repo.cli("lint", "--diff", "HEAD", "--strict")
