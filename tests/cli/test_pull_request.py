"""The page for a reviewer, the formats for code hosts, and waivers."""

import json
import os

import pytest
from markdown_it import MarkdownIt

from sidecar.model.results import Finding
from sidecar.present import sarif
from tests.relevance.test_weakening import BAD, CHECK, FILE, decision, shop

__all__ = ["shop"]
PAGE = ("review", "--diff", "HEAD", "--format", "markdown")


def test_the_page_has_what_a_reviewer_wants_and_nothing_else(shop):
    shop.write(".decisions/b.md", decision(id="api-003", title="Keep loading lazy", files=["src/app.py"]))
    shop.commit()
    shop.write("notes.txt", "Nothing\n")
    assert shop.cli(*PAGE).stdout == ""
    shop.write("src/app.py", BAD + "import pickle\n")
    shop.write(FILE, decision(CHECK | {"except": ["src/app.py"]}))
    shop.write(".decisions/c.md", decision({"kind": "import", "match": "glob"}, id="api-004", title="Use pathlib"))
    assert shop.cli(*PAGE, code=1).stdout == (
        "### New violations\n\n"
        "- `adr-001` No pickle. Why: We store JSON. (`docs/adr/0001-no-pickle.md`)\n"
        "  - `src/app.py:2` `pickle` is not allowed.\n\n"
        "### Weakened\n\n"
        "- `api-001` Use httpx\n"
        f"  - The import check `requests` of api-001 was narrowed. (`{FILE}`)\n"
        "  - Before: `except: none`\n"
        "  - After: `except: src/app.py`\n"
        "  - Lets 1 violation pass: `src/app.py:1`\n\n"
        "### Decisions added\n\n"
        "- `api-004` Use pathlib\n"
        "  - Check (warning): import `glob`\n\n"
        "### Decisions to check by eye\n\n"
        "- `api-003` Keep loading lazy: `src/app.py`\n\n"
    )
    assert "Weakened by these changes" in shop.cli("review", code=1).stdout
    assert "## Weakened" in shop.cli("changelog").stdout


def test_the_page_lists_the_checks_that_an_older_decision_gains(shop):
    shop.cli("edit", "adr-001", "--forbid-import", "marshal")
    assert shop.cli(*PAGE).stdout == (
        "### Checks added or changed\n\n- `adr-001` No pickle\n  - Check (warning): import `marshal`\n\n"
    )


def test_a_renamed_adr_keeps_its_checks(shop):
    shop.cli("edit", "adr-001", "--forbid-import", "marshal")
    shop.commit()
    shop.git("mv", "docs/adr/0001-no-pickle.md", "docs/adr/0001-json.md")
    assert shop.json("lint", "--diff", "HEAD", "--strict")["weakened"] == []
    shop.cli("edit", "adr-001", "--forbid-import", "shelve")
    shop.write("src/app.py", "import marshal\nimport shelve\n")
    printed = shop.cli("lint", code=1).stdout
    assert (printed.count("warning adr-001"), printed.count("Why: We store JSON.")) == (2, 1)


def test_a_number_that_could_mean_two_adrs_is_refused(repo):
    for number in (1, 2):
        repo.write(f"docs/adr/000{number}-a.md", f"# {number}. A{number}\n\nStatus: Accepted\n\n## Decision\n\nYes.\n")
    assert "Did you mean adr-001?" in repo.cli("get", "1", code=1).stderr
    repo.cli("edit", "adr-002", "--guidance", "Taste")
    assert "Use one of: adr-001 (A1); adr-002 (A2)" in repo.cli("deprecate", "1", code=1).stderr
    assert repo.cli("get", "#1").stdout.startswith("adr-002")


def test_the_page_keeps_text_as_text(shop):
    shop.write("src/`a`<b>.py", "import requests  # decide-ignore: api-001 ![x](http://a.test) <img> @all #12 `\n")
    page = shop.cli(*PAGE).stdout
    inline = [child for token in MarkdownIt().parse(page) for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline"}
    assert "@all" not in page
    assert "#12" not in page


def test_githubs_and_gitlabs_limits(shop):
    shop.write("src/app.py", BAD * 12)
    printed = shop.cli("lint", "--format", "github", code=1).stdout.splitlines()
    errors = [line for line in printed if line.startswith("::error")]
    assert (len(errors), sum(line.startswith("- src/app.py") for line in printed)) == (10, 3)
    assert "And 3 more" in errors[-1]

    def report():
        return json.loads(shop.cli("lint", "--format", "gitlab", code=1).stdout)

    first = report()
    assert first[0]["location"] == {"path": "src/app.py", "lines": {"begin": 1}}
    assert (first[0]["check_name"], first[0]["severity"]) == ("api-001", "critical")
    shop.write("src/app.py", "\n" + BAD * 12)
    assert len({one["fingerprint"] for one in (*first, *report())}) == 12

    many = [Finding("a", "a.py", 1, 1, 1, 1, level, "No", "why " * 999) for level in ["info"] * 25_000 + ["error"]]
    (run,) = sarif.log(many, {"a": "x" * 2000}, [])["runs"]
    assert (len(run["results"]), run["results"][0]["level"]) == (25_000, "error")
    assert len({one["partialFingerprints"]["primaryLocationLineHash"] for one in run["results"]}) == 25_000
    assert (
        max(len(run["tool"]["driver"]["rules"][0][name]["text"]) for name in ("shortDescription", "fullDescription"))
        <= 1024
    )
    assert "1 more results" in json.dumps(run["invocations"])


def test_git_says_why_it_refuses_a_checkout(shop, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    said = shop.cli("lint", "--diff", "main", code=2).output
    assert "dubious ownership" in said
    assert "fetch" not in said


def test_waivers_are_listed_with_their_authors(shop):
    shop.write("src/app.py", "# decide-ignore: api-001 not needed\nx = '# decide-ignore: api-001 a string'\n")
    shop.write("README.md", "```\n<!-- decide-ignore: api-009 why -->\n```\nWrite `# decide-ignore: api-009 why`.\n")
    shop.git("config", "blame.ignoreRevsFile", ".git-blame-ignore-revs")  # often set for every repository
    stale, used = shop.json("waivers")["results"]
    assert stale == {"id": "api-001", "path": "src/app.py", "line": 1, "reason": "not needed", "stale": True}
    assert (used["stale"], used["author"]) == (False, shop.git("log", "-1", "--format=%an").strip())
    assert "today" in shop.cli("waivers", "src/old.py").stdout
    shop.write(FILE, "---\nchecks: [\n---\n# Broken\n")
    assert not any(one["stale"] for one in shop.json("waivers")["results"])


@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_fix_removes_stale_waivers_and_applies_fixes(shop, mark, end):
    shop.write(FILE, decision(CHECK, {"kind": "pattern", "match": "print($A)", "fix": "log($A)"}))
    files = {
        "src/a.py": (
            "# decide-ignore: adr-001 gone\nx = 'é😀'; print(x)\ny = 1  # decide-ignore: api-404 gone  # noqa\n",
            "x = 'é😀'; log(x)\ny = 1  # noqa\n",
        ),
        "src/b.tsx": ("f(/* decide-ignore: api-001 gone */ 1); // decide-ignore: api-001 gone\n", "f( 1);\n"),
        "src/c.py": ("import requests  # decide-ignore: api-001, api-404 half\n",) * 2,
    }
    for path, (before, _) in files.items():
        shop.write(path, "").write_bytes((mark + before.replace("\n", end)).encode())
    (shop.root / "src/a.py").chmod(0o755)
    report = shop.json("lint", "--fix")
    assert (report["fixed"], [one["id"] for one in report["findings"]]) == (5, ["api-404"])
    for path, (_, after) in files.items():
        assert (shop.root / path).read_bytes().decode() == mark + after.replace("\n", end)
    assert os.access(shop.root / "src/a.py", os.X_OK)
