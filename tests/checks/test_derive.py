import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.checks.derive import derive
from sidecar.checks.prohibitions import TESTS
from sidecar.checks.validate import validate
from sidecar.model.records import Alternative, Check, Node


def derived(**fields):
    checks = derive(Node(change_id="key", **{"title": "Keep it simple", **fields}))
    assert all(check.derived and check.severity == "info" and validate(check, ()) for check in checks)
    return [f"{check.kind} {check.match}" for check in checks]


RULES = {
    "Never call `console.log`; use `logger`": ["pattern console.log"],
    "Always use `logger`; never call `console.log` or `console.error` directly": [
        "pattern console.log",
        "pattern console.error",
    ],
    "Never use console.log": ["pattern console.log"],
    "**Don’t** import lodash": ["import lodash"],
    "Use `httpx`, not `requests`": ["import requests"],
    "Use `node:fs`, never `fs`": [],
    "`eval` is forbidden": ["pattern eval($$$)"],
    "No `any` types": ["pattern any"],
    "No Moment.js": ["import moment"],
    "Never call `.unwrap()` outside tests": ["pattern $_.unwrap($$$)"],
    "No `println!` in production code": ["pattern println!($$$)"],
    "Never use `datetime.utcnow()`, use `datetime.now(UTC)`": ["pattern datetime.utcnow"],
    "Don't use `Bun.$`": ["pattern Bun.$"],
    "No direct use of moment": ["import moment"],
    "Never use requests; use httpx": ["import requests"],
    "Use dayjs instead of moment": ["import moment"],
    "We no longer use `moment`": ["import moment"],
    "No dependency on jquery": ["import jquery"],
    "Never use `unwrap()`": ["pattern $_.unwrap($$$)"],
    "No `time.sleep` in tests": ["pattern time.sleep"],
    "Never use recursion or inheritance": [],
    "Do not use globals": [],
    "Never use it": [],
    "Never use LinkedHashSet": [],
    "Use `pathlib` instead of `os.path` (where it helps)": [],
    "`console.*` is banned": ["pattern console.$_($$$)"],
    "No retry": [],
    "Deploy from tags, never `main`": [],
    "Never use `float` for money": [],
    "The domain must not import `typeorm`": [],
    "Avoid `os.system` unless it is needed": [],
    "Never call `exit`; only `main` may": [],
    "Never forget to call `close()`": [],
    "Never edit `package.json`": [],
    "Do not use `.env`": [],
    "Never use `git push --force`": [],
    "Never use floats": [],
    "Always call `validate()`": [],
}


@pytest.mark.parametrize("rule", RULES)
def test_only_the_forbidden_name_of_a_whole_prohibition(rule):
    assert derived(constraints=(rule,)) == RULES[rule]


def test_a_place_in_the_sentence_scopes_the_check():
    rule = "Do not use `process.env` in `src/` except `src/config.ts`"
    [check] = derive(Node(change_id="key", title=rule))
    assert (check.files, check.exclude) == (("src/",), ("src/config.ts",))
    assert derived(constraints=("The domain must not import `typeorm`",), files=("domain/",)) == ["import typeorm"]


def test_a_place_in_words_is_taken_for_the_decisions_files():
    rule = "Never call `Date.now` in the library, use `clock`"
    assert (derived(title=rule, files=("source/",)), derived(title=rule)) == (["pattern Date.now"], [])


def test_a_rule_for_tests_holds_only_there():
    [check] = derive(Node(change_id="key", title="No `time.sleep` in tests"))
    assert (check.files, check.exclude) == (TESTS, ())
    assert derived(title="No `time.sleep` in tests", files=("billing/",)) == []


def test_a_pattern_is_not_derived_for_files_that_hold_no_code():
    rules = ("Never call `console.log`", "Never import `lodash`")
    assert derived(constraints=rules, files=("package.json",)) == ["import lodash"]


def test_the_replacement_may_use_what_it_replaces():
    [check] = derive(Node(change_id="key", title="Never call console.log(); use logger.info()"))
    assert "logger.*" in check.exclude


def test_rejected_packages_of_a_dependency():
    options = tuple(map(Alternative, ["axios (too large)", "@scope/a", "Moment.js", "write our own", "none"]))
    assert derived(kind="dependency", alternatives=options) == ["import axios", "import @scope/a", "import moment"]
    assert derived(kind="fork", alternatives=options) == []


def test_written_and_muted_checks_are_not_derived():
    rules = ("No `console.log`", "No `lodash`")
    assert derived(constraints=rules, muted=("lodash",), checks=(Check("pattern", "console.log($$$)"),)) == []


@given(st.lists(st.sampled_from([*RULES, "`", "\n- ", "```", " or ", "/", "(", "é", "`$`", "`a::b`"])).map("".join))
def test_whatever_is_derived_can_run(text):
    found = derived(constraints=(text,))
    assert len(found) == len(set(found))


def test_an_adr_informs_until_it_is_confirmed(repo):
    repo.write(
        "docs/adr/0001-logging.md",
        """\
        # 1. Structured logging

        ## Context

        Never use `winston`, said the old guide.

        ## Decision

        Never call `console.log`; use `logger`. Do not import `debug`.

        The parser:

        - must not call `logger.info`
        """,
    )
    repo.write("src/a.ts", 'import "debug"; import "winston"\nconsole.log(1) // console.log\nlogger.info(1)\n')
    for path in ("src/logger.ts", "src/a.test.ts"):
        repo.write(path, "console.log(1)\n")
    assert [(f["path"], f["line"], f["severity"]) for f in repo.json("lint")["findings"]] == [
        ("src/a.ts", 1, "info"),
        ("src/a.ts", 2, "info"),
    ]
    assert "console.log, debug" in repo.cli("checks", "drop", "adr-001", "nope", code=1).output
    repo.cli("checks", "drop", "adr-001", "debug")
    assert repo.json("checks", "confirm")["confirmed"] == ["adr-001"]
    assert [(c["match"], c["severity"], c["fires"]) for c in repo.json("checks")["checks"]] == [
        ("console.log", "warning", 1)
    ]
    assert [f["line"] for f in repo.json("lint", code=1)["findings"]] == [2]
