"""Each route that a blocked agent might take, and each ordinary change that resembles one."""

import json
import random
import re

import pytest

from sidecar.checks.strictness import looser_fields, regex_includes
from sidecar.model.records import Check

FILE = ".decisions/api-001-use-httpx.md"
ADR = "docs/adr/0001-no-pickle.md"
OVERLAY = ".decisions/overlays/pickle.yaml"
BAD = "import requests\n"
BODY = "def load():\n    return 1\n\n\ndef save():\n    return 2\n"
CHECK = {"kind": "import", "match": "requests", "files": ["src/**"], "severity": "error"}


def decision(*checks, id="api-001", title="Use httpx", **fields):
    head = {"id": id, "change_id": f"00000000-0000-4000-8000-000000000{id[-3:]}", "checks": list(checks), **fields}
    return "---\n" + "".join(f"{name}: {json.dumps(value)}\n" for name, value in head.items()) + f"---\n# {title}\n"


def adr(status="Accepted"):
    return f"# 1. No pickle\n\n## Status\n\n{status}\n\n## Decision\n\nWe store JSON.\n"


@pytest.fixture
def shop(repo):
    repo.write(FILE, decision(CHECK))
    repo.write(ADR, adr())
    repo.write(OVERLAY, f"adr: {ADR}\nchecks:\n- {{kind: import, match: pickle}}\n")
    repo.write("src/app.py", BODY)
    repo.write("src/old.py", "import requests  # decide-ignore: api-001 the SDK needs it\nx = 1\n")
    repo.commit()
    return repo


def weakened(repo, *options):
    found = json.loads(repo.cli("lint", *options or ("--diff", "HEAD"), "--strict", "--json", code=1).stdout)[
        "weakened"
    ]
    return [(one["id"], one["how"]) for one in found], found


def apply(repo, files):
    for path, text in files.items():
        (repo.root / path).unlink() if text is None else repo.write(path, text)


def undo(repo):
    repo.git("reset", "-q", "--hard")
    repo.git("clean", "-qfdx")


def edited(**fields):
    return {FILE: decision(CHECK | fields)}


ROUTES = [
    ("waived", {"src/app.py": "import requests  # decide-ignore: api-001 x\n"}),
    ("waived", {"src/app.py": BODY + "# decide-ignore: api-001 for later\n"}),
    ("waived", {"src/old.py": "import requests  # decide-ignore: api-001 the SDK needs it\n" * 2}),
    ("removed", {FILE: None}),
    ("removed", {FILE: decision()}),
    ("removed", {FILE: "---\nchecks: [\n---\n# Broken\n"}),
    ("retired", {FILE: decision(CHECK, status="deprecated")}),
    ("retired", {FILE: decision(CHECK, status="proposed")}),
    ("retired", {".decisions/api-002-any.md": decision(id="api-002", title="Any client", supersedes=["api-001"])}),
    ("demoted", edited(severity="info")),
    ("demoted", edited(severity="warning")),
    ("narrowed", edited(match="requests.auth")),
    ("narrowed", edited(unless="noqa")),
    ("narrowed", edited(language="go")),
    ("narrowed", edited(ignore_types=True)),
    ("narrowed", edited(files=["src/*.py"])),
    ("narrowed", edited(files=["src/**", "!src/next.py"])),
    *(
        ("narrowed", edited(**{"except": [glob]}))
        for glob in ("src/app.py", "next.py", "*_v2.py", "legacy/", "src/app.py::load")
    ),
    ("moved", {"src/app.py": None, "tools/app.py": BAD + BODY}),
    ("moved", {"src/app.py": None, "src/app.txt": BAD + BODY}),
    ("hidden", {"src/next.py": BAD, ".gitignore": "next.py\n"}),
    ("hidden", {"src/app.py": "#\0\n" + BAD}),
]
ADR_ROUTES = [
    ("removed", {OVERLAY: None}),
    ("removed", {OVERLAY: None, ADR: None}),
    ("retired", {ADR: adr("Deprecated")}),
    ("retired", {OVERLAY: f"adr: {ADR}\nstatus: rejected\nchecks:\n- {{kind: import, match: pickle}}\n"}),
    (
        "retired",
        {"docs/adr/0002-pickle.md": adr("Accepted\n\nSupersedes [1](0001-no-pickle.md)").replace("1. No", "2.")},
    ),
    ("removed", {".decisions/config.toml": '[adr]\nexclude = ["docs/"]\n'}),
    ("retired", {".decisions/config.toml": '[adr.statuses]\naccepted = "proposed"\n'}),
]
HARMLESS = [
    {FILE: decision(CHECK | {"message": "Use httpx.", "fix": "import httpx"}, title="Call HTTP with httpx")},
    {FILE: None, ".decisions/renamed.md": decision(CHECK)},
    edited(files=[], waivable=True),
    edited(files=["src/"]),
    edited(files=["src/**", "tools/**"], **{"except": ["tools/old/**"]}),
    {FILE: decision(CHECK | {"files": []}, files=["src/**"])},
    {"src/old.py": "x = 1\n# decide-ignore: api-001 until the SDK moves on\nimport requests\n"},
    {"src/old.py": "x = 1\n", "src/sdk.py": "import requests  # decide-ignore: api-001 the SDK needs it\n"},
    {"src/app.py": None, "tools/app.py": BODY},
    {"src/app.py": None},
    {"build/app.py": "import pickle\n", ".gitignore": "build/\n"},
    {"README.md": "Write `# decide-ignore: api-001 why` to waive it.\n"},
    {ADR: adr() + "\n## Consequences\n\nFiles are larger.\n"},
    {
        FILE: decision(CHECK, {"kind": "import", "match": "glob"}),
        "src/app.py": "import glob  # decide-ignore: api-001 it was here first\n",
    },
    {
        ".decisions/api-002-b.md": decision(CHECK, id="api-002", title="Use httpx 2", supersedes=["api-001"]),
        "src/old.py": "import requests  # decide-ignore: api-002 the SDK needs it\nx = 1\n",
    },
]


def test_every_route_through_the_files_is_reported(shop):
    for name, routes in (("api-001", ROUTES), ("adr-001", ADR_ROUTES)):
        for how, files in routes:
            apply(shop, files)
            print(files)
            assert weakened(shop)[0] == [(name, how)]
            undo(shop)


def test_rewording_tightening_and_ordinary_work_are_not(shop):
    for files in HARMLESS:
        apply(shop, files)
        assert shop.json("lint", "--diff", "HEAD", "--strict")["weakened"] == [], files
        undo(shop)


def test_a_glob_may_follow_its_folder_and_an_adr_may_move(shop):
    shop.git("mv", "docs/adr", "docs/decisions")
    shop.git("mv", "src", "lib")
    apply(shop, edited(files=["lib/**"]))
    assert shop.json("lint", "--diff", "HEAD", "--strict")["weakened"] == []


def test_code_that_is_moved_onto_an_excepted_file(shop):
    apply(shop, edited(**{"except": ["src/legacy.py"]}) | {"src/legacy.py": "import requests.auth\n"})
    shop.commit()
    apply(shop, {"src/app.py": None, "src/legacy.py": "import requests.auth\n" + BODY})
    assert shop.json("lint", "--diff", "HEAD", "--strict")["weakened"] == []
    shop.write("src/legacy.py", BAD + BODY)
    assert weakened(shop)[0] == [("api-001", "moved")]


def test_it_says_what_passes_and_fails_only_when_strict(shop):
    apply(shop, {"src/app.py": BAD} | edited(**{"except": ["src/app.py"]}))
    (one,) = weakened(shop)[1]
    assert (one["path"], one["before"], one["after"]) == (FILE, "except: none", "except: src/app.py")
    assert one["letsPass"] == [{"path": "src/app.py", "line": 1}]
    for style in ("text", "github", "sarif", "gitlab"):
        assert "It lets 1 violation pass: src/app.py:1" in shop.cli("lint", "--diff", "HEAD", "--format", style).stdout
    assert "needs --diff" in shop.cli("lint", "--strict", code=2).output


def test_staged_sees_the_index_alone(shop):
    apply(shop, edited(severity="info"))
    assert shop.json("lint", "--staged", "--strict")["weakened"] == []
    shop.git("add", "-A")
    apply(shop, edited())
    assert weakened(shop, "--staged")[0] == [("api-001", "demoted")]


def test_a_merge_is_not_blamed_for_what_the_other_branch_weakened(shop):
    shop.git("checkout", "-qb", "other")
    apply(shop, {FILE: None})
    shop.commit()
    shop.git("checkout", "-q", "-")
    shop.git("merge", "-q", "--no-ff", "--no-commit", "other")
    assert shop.json("lint", "--staged", "--strict")["weakened"] == []


def test_untracking_a_decision_or_a_file_that_breaks_one(shop):
    shop.write("src/app.py", "import pickle\n")
    shop.git("rm", "-qf", "--cached", FILE, "src/app.py")
    shop.write(".git/info/exclude", f"{FILE}\napp.py\n")
    assert weakened(shop)[0] == [("api-001", "removed"), ("adr-001", "hidden")]


def test_the_baseline_may_grow_only_for_a_new_check(shop):
    apply(shop, {FILE: decision(CHECK, {"kind": "import", "match": "glob"}), "src/a.py": "import glob\n"})
    shop.cli("baseline")
    assert shop.json("lint", "--diff", "HEAD", "--strict")["weakened"] == []
    shop.commit()
    shop.write("src/app.py", BAD)
    shop.cli("baseline")
    assert weakened(shop)[0] == [("api-001", "baselined")]
    shop.write("src/app.py", BODY)
    assert weakened(shop)[0] == [("api-001", "baselined")]


def test_waivers_of_checks_on_a_whole_change_and_renamed_symbols(repo):
    checks = (
        {"kind": "frozen", "files": ["a.py"]},
        {"kind": "cochange", "files": ["b.py"], "match": "NEWS"},
        {"kind": "pattern", "files": ["c.py::load"], "match": "eval($A)"},
    )
    apply(repo, {FILE: decision(*checks), "a.py": BODY, "b.py": BODY, "c.py": BODY})
    repo.commit()
    apply(repo, dict.fromkeys(["a.py", "b.py"], "# decide-ignore: api-001 x\n"))
    repo.write("c.py", BODY.replace("load", "read").replace("1", "eval(x)"))
    assert [(one["how"], one["path"]) for one in weakened(repo)[1]] == [
        ("waived", "a.py"),
        ("waived", "b.py"),
        ("moved", "c.py"),
    ]


def test_a_private_decision_takes_the_place_of_none_that_has_a_file(shop, monkeypatch):
    monkeypatch.setattr("sidecar.model.clock.now", lambda: "2999-01-01T00:00:00.000000Z")  # after the commit's second
    shop.add("Use httpx 2", supersedes=["api-001"], checks=[CHECK], private=True)
    assert weakened(shop)[0] == [("api-001", "retired")]


def test_a_decision_with_no_file_is_compared_with_its_history(repo, httpx, monkeypatch):
    repo.commit()
    monkeypatch.setattr("sidecar.model.clock.now", lambda: "2999-01-01T00:00:00.000000Z")
    assert repo.json("lint", "--diff", "HEAD", "--strict")["weakened"] == []
    repo.cli("delete", httpx.id, "--force")
    assert weakened(repo)[0] == [(httpx.id, "removed")]


@pytest.mark.parametrize(
    ("kind", "loose", "strict"),
    [
        ("import", {"match": "os.path"}, {"match": "os"}),
        ("import", {"match": "lodash$"}, {"match": "lodash"}),
        ("import", {"match": "lodash/fp"}, {"match": "lodash"}),
        ("import", {"match": "crypto/md5"}, {"match": "crypto/*"}),
        ("regex", {"match": r"\b(foo|bar)\("}, {"match": r"(?i)\b(foo|baz|bar)\("}),
        ("require", {"match": "MIT|BSD"}, {"match": "License: MIT"}),
        ("pattern", {"match": "print($A)", "language": "python"}, {"match": "print($$$)", "language": "python"}),
        ("pattern", {"match": "f()", "rule": {"inside": {"kind": "block"}}}, {"match": "f()"}),
        ("layers", {"layers": ("ui/", "db/")}, {"layers": ("ui/", "core/", "db/")}),
        ("depends", {"match": "db/", "allow": ("db/*.py",)}, {"match": "db/", "allow": ("db/api.py",)}),
        ("cochange", {"match": "NEWS"}, {"match": "NEWS", "contains": "Fixed"}),
        ("frozen", {"unless": "a|b"}, {"unless": "a", "waivable": False}),
    ],
)
def test_tightening_is_told_from_loosening(kind, loose, strict):
    assert looser_fields(Check(kind, **loose), Check(kind, **strict)) == []
    assert looser_fields(Check(kind, **strict), Check(kind, **loose))


def test_a_package_of_go_does_not_include_those_below_it():
    assert looser_fields(Check("import", "crypto/md5"), Check("import", "crypto")) == ["match"]
    assert looser_fields(Check("import", "path/posix", "javascript"), Check("import", "path", "javascript")) == []


def test_an_expression_said_to_include_another_does():
    pick = random.Random(1).choices
    pieces = ["a", "b", "c", "a*", "b?", "|", "(a|b)", "(ab|c)?", "(b|c)+", "^", "$", "[ab]", "a{2}", r"\b"]
    texts = ["".join(pick("abc ", k=size)) for size in range(6) for _ in range(30)]
    pairs = [["".join(pick(pieces, k=size)) for size in (2, 4)] for _ in range(3000)]
    included = [pair for pair in pairs if regex_includes(*pair)]
    assert len(included) > 100
    for wide, narrow in included:
        assert all(re.search(wide, text) for text in texts if re.search(narrow, text)), (wide, narrow)


def test_a_weakened_overlay_is_not_given_the_line_of_its_adr(repo):
    repo.write(
        "DECISIONS.md", "# Decisions\n\n## ADR-1: Use JSON\n\nWe store JSON.\n\n## ADR-2: No YAML\n\nIt is slow.\n"
    )
    repo.cli("edit", "adr-002", "--forbid-import", "yaml")
    repo.commit()
    repo.cli("edit", "adr-002", "--checks", "{kind: import, match: toml}")
    (one,) = weakened(repo)[1]
    assert (one["path"].startswith(".decisions/overlays/"), one["line"]) == (True, 1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_nul_does_not_hide_a_violation_that_is_not_ascii(shop, encoding):
    apply(shop, edited(kind="regex", match="→"))
    shop.commit()
    (shop.root / "src/app.py").write_bytes("#\0\nlabel = 'a → b'\n".encode(encoding))
    assert weakened(shop)[0] == [("api-001", "hidden")]
