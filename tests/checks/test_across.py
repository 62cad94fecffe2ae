"""The kinds that look beyond one file's text: companion, cochange and path."""

import pytest

from sidecar.checks.captures import captured
from sidecar.checks.validate import validate
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check
from sidecar.relevance import lint

TESTED = {"kind": "companion", "files": "src/$$$DIR/$NAME.ts", "match": "tests/$$$DIR/$NAME.test.ts"}


def failing(repo, **options):
    return [one.path for one in lint.lint(repo.project().snapshot(), **options).findings]


@pytest.mark.parametrize(
    ("glob", "path", "values"),
    [
        ("src/$$$DIR/$NAME.ts", "src/a/b/c.d.ts", {"DIR": "a/b", "NAME": "c.d"}),
        ("src/$$$DIR/$NAME.{ts,tsx}", "src/c.tsx", {"DIR": "", "NAME": "c"}),
        ("$$$DIR/$NAMEService.java", "a/PayService.java", {"DIR": "a", "NAME": "Pay"}),
        ("**/$NAME_test.go", "a/pay_test.go", {"NAME": "pay"}),
        ("apps/$APP/", "apps/web/src/a.ts", {"APP": "web"}),
        ("app/[id]/$NAME.ts", "app/[id]/é.ts", {"NAME": "é"}),
        ("$NAME/$NAME.ts", "a/b.ts", None),
    ],
)
def test_captures(glob, path, values):
    assert captured((glob,), path) == values


def test_a_companion_must_exist_in_the_tree_that_is_judged(repo):
    for path in ("src/old.ts", "src/a/kept.ts", "tests/a/kept.test.ts"):
        repo.write(path, f"// {path}\n")
    repo.commit()
    repo.add("Test everything", checks=[TESTED])
    repo.write("src/new.ts", "let a;\n")
    repo.write("src/types.ts", "// decide-ignore: general-001 only types\n")
    repo.git("add", "src")
    repo.write("tests/new.test.ts", "let b;\n")
    (repo.root / "tests/a/kept.test.ts").unlink()
    assert failing(repo) == ["src/a/kept.ts", "src/old.ts"]
    assert failing(repo, paths=["src/a"]) == failing(repo, diff="HEAD") == ["src/a/kept.ts"]
    assert failing(repo, staged=True) == ["src/new.ts"]
    assert lint.introduced(repo.project().snapshot(), "src/other.ts", None, "let c;\n") == []


def test_a_companion_may_have_to_say_something(repo):
    listed = {"kind": "companion", "files": "cmd/$NAME.ts", "match": "cmd/index.ts", "contains": r"'\./$NAME'"}
    repo.add("Register commands", checks=[listed])
    for name in ("a.b", "c"):
        repo.write(f"cmd/{name}.ts", "")
    repo.write("cmd/index.ts", "import './axb';\nimport './c';\n")
    [found] = repo.json("lint", code=1)["findings"]
    assert found["path"] == "cmd/a.b.ts"
    assert "in cmd/index.ts" in found["message"]


def test_a_companion_may_be_beside_its_file_or_anywhere(repo):
    beside = {"kind": "companion", "files": "$NAME.go", "match": "$NAME_test.go"}
    anywhere = {"kind": "companion", "files": "src/$NAME.py", "match": "tests/**/test_$NAME.{py,pyx}"}
    repo.add("Test everything", checks=[beside, anywhere])
    for path in ("p/a.go", "p/a_test.go", "q/a.go", "src/a.py", "src/b.py", "tests/unit/test_a.py"):
        repo.write(path, "")
    assert failing(repo) == ["q/a.go", "src/b.py"]


def test_cochange_wants_a_changed_line_that_matches(repo):
    repo.write("api/a.py", "a = 1\n")
    repo.write("CHANGES.md", "- API: first\n")
    repo.commit()
    repo.add(
        "Log API changes", checks=[{"kind": "cochange", "files": "api/", "match": "CHANGES.md", "contains": "API"}]
    )
    repo.write("api/a.py", "a = 1\n")
    assert failing(repo) == []
    repo.write("api/a.py", "a = 2\n")
    repo.write("CHANGES.md", "- API: first\n- Other\n")
    assert failing(repo) == failing(repo, diff="HEAD") == ["api/a.py"]
    repo.git("add", "api")
    repo.write("CHANGES.md", "- API: first\n- API: second\n")
    assert (failing(repo), failing(repo, staged=True)) == ([], ["api/a.py"])
    repo.commit()
    repo.write("api/a.py", "a = 3\n")
    assert (failing(repo), failing(repo, diff="HEAD~")) == (["api/a.py"], [])


def test_a_partner_too_large_to_read_still_counts(repo):
    repo.add("Lock it", checks=[{"kind": "cochange", "files": "package.json", "match": "package-lock.json"}])
    repo.write("package.json", "{}")
    repo.write("package-lock.json", " " * 3_000_000 + "{}")
    assert failing(repo) == failing(repo, diff="HEAD") == []


def test_a_path_is_judged_whatever_the_file_holds(repo):
    repo.add("Lower case", checks=[{"kind": "path", "files": "assets/", "match": "^[a-z/.]+$"}])
    for path, text in (("Logo.png", "\0"), ("Film.mov", "x" * 3_000_000), ("Empty", ""), ("fine.txt", "")):
        repo.write(f"assets/{path}", text)
    assert failing(repo) == failing(repo, diff="HEAD") == ["assets/Empty", "assets/Film.mov", "assets/Logo.png"]
    repo.commit()
    repo.git("mv", "assets/Logo.png", "assets/Icon.png")
    assert failing(repo, diff="HEAD") == ["assets/Icon.png"]


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        (Check("companion", "a"), "needs `files`"),
        (Check("companion", "tests/$NAME.ts", files=("src/*.ts",)), "doesn't capture it"),
        (Check("companion", "tests/{name}.ts", files=("src/*.ts",)), "captures nothing"),
        (Check("companion", "../$NAME", files=("$NAME.ts",)), "repository's root"),
        (Check("cochange", "a", files=("b",), contains="("), "not valid RE2"),
        (Check("companion", "a", files=("b",), unless="c"), "means nothing"),
        (Check("path", "*.ts"), "not a glob"),
        (Check("path", ".*"), "could never fire"),
        (Check("path", "^src/", allowed="lib/a"), "`allowed` path"),
    ],
)
def test_one_that_cannot_work_is_refused(check, cause):
    with pytest.raises(InvalidError, match=cause):
        validate(check, ())


@pytest.mark.parametrize("narrowed", [{"files": "app.py::Settings"}, {"files": "app.py", "unless": r"^\s*#"}])
def test_only_some_changes_may_need_a_partner(repo, narrowed):
    text = "class Settings:\n    port = 1\n"
    repo.write("app.py", text)
    repo.commit()
    repo.add("Document settings", checks=[{"kind": "cochange", "match": "settings.md", **narrowed}])
    repo.write("app.py", f"# Settings.\n\n{text}")
    assert failing(repo) == []
    repo.write("app.py", f"{text}    host = 2\n")
    assert failing(repo) == ["app.py"]


@pytest.mark.parametrize("old_file_stays", [True, False])
def test_a_new_file_is_not_an_old_one_for_having_its_licence(repo, old_file_stays):
    licence = (
        "/*\n * Copyright The Example Authors. All rights reserved.\n */\nimport { everything } from './common';\n"
    )
    repo.write("src/old.ts", f"{licence}export const old = 1;\n")
    repo.add("Test everything", checks=[TESTED])
    repo.json("baseline")
    if old_file_stays:
        repo.write("tests/old.test.ts", "")
    else:
        (repo.root / "src/old.ts").rename(repo.root / "src/renamed.ts")
        assert failing(repo) == []
        (repo.root / "src/renamed.ts").unlink()
    repo.write("src/new.ts", f"{licence}export class Fresh {{}}\n")
    assert failing(repo) == ["src/new.ts"]


@pytest.mark.parametrize(
    ("config", "text", "importer", "said"),
    [
        ("tsconfig.json", '{"extends": "../base.json"}', "a.ts", "../base.json, which tsconfig.json extends, can't"),
        ("go.mod", "modul example.com/shop", "a.go", "go.mod can't be read"),
    ],
)
def test_lint_says_which_build_file_it_lacked(repo, config, text, importer, said):
    repo.write(config, text)
    repo.write(f"ui/{importer}", 'import "example.com/shop/db"\n')
    repo.add("Keep the database out", checks=[{"kind": "depends", "files": "ui/", "match": "db/"}])
    assert any(said in notice for notice in lint.lint(repo.project().snapshot()).notices)


def test_a_ban_on_files_is_not_dead_for_being_obeyed(repo):
    repo.add("Keep notes out", checks=[{"kind": "path", "files": "*_NOTES.md", "match": "^$"}])
    assert lint.lint(repo.project().snapshot()).notices == ()
    repo.write("MY_NOTES.md", "a\n")
    assert failing(repo) == ["MY_NOTES.md"]


def test_a_folder_may_be_kept_from_the_rest_of_its_parent(repo):
    repo.add("Keep the core alone", checks=[{"kind": "depends", "files": "/src/core/", "match": "/src/"}])
    repo.write("src/core/a.ts", "import './b';\n")
    repo.write("src/core/b.ts", "import '../ui/c';\n")
    repo.write("src/ui/c.ts", "import '../core/a';\n")
    assert failing(repo) == ["src/core/b.ts"]
