"""Code that is easy to misjudge, and what is said when a check has to pass over something."""

import pytest

from sidecar.checks import rule_objects
from sidecar.model.limits import CHECKED_FILE_BYTES
from sidecar.model.records import Check
from sidecar.repo import history
from tests.checks.support import expect, forbid
from tests.hooks.hook_client import Session
from tests.lsp_client import editor

SWITCHED = """
    #if 0 /* old */
    {0}
    #ifdef A
    {0}
    #endif
    it's not even code
    #elif defined(B)
    {0} HIT
    #elif (0) && C
    {0}
    #else
    {0} HIT
    #endif
    #if true
    {0} HIT
    #else
    {0}
    #endif
    #if 0 || A
    {0} HIT
    #endif
    /*
    #if 0
    */
    {0} HIT
    /*
    #endif
    */
"""


@pytest.mark.parametrize(
    ("check", "path", "line"),
    [
        (forbid("iostream"), "a.cpp", "#include <iostream>"),
        (Check("pattern", "gets($$$)"), "a.c", "void f() { gets(a); }"),
        (forbid("Newtonsoft.Json"), "A.cs", "using Newtonsoft.Json;"),
    ],
)
def test_code_that_no_build_takes_is_a_comment(check, path, line):
    expect(check, path, SWITCHED.format(line))


@pytest.mark.parametrize("path", ["a.c", "a.cpp"])
@pytest.mark.parametrize("pattern", ["gets($A)", "gets"])
def test_a_macros_body_is_code(pattern, path):
    text = """
        #define READ(a) gets(a) HIT
        #define HELP "gets(a)" // gets(a)
        #define BEGIN if (ready) {
        #define TWICE(a) do { \\
            gets(a); \\HIT
        } while (0)
        #if 0
        #define OLD gets(a)
        #endif
        void f() { gets(a); } HIT
    """
    expect(Check("pattern", pattern), path, text)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_is_checked_and_fixed_as_it_was_saved(repo, encoding):
    repo.add("Use httpx", checks=[{"kind": "import", "match": "requests", "fix": "httpx"}])
    file = repo.root / "a.py"
    file.write_bytes("\ufeffé = 1\r\nimport requests\r\n".encode(encoding))
    assert not Session(repo).denial("Edit", "a.py", old_string="é = 1", new_string="é = 2")
    assert Session(repo).denial("Edit", "a.py", old_string="é = 1", new_string="import requests.auth")
    assert [one["line"] for one in repo.json("lint", code=1)["findings"]] == [2]
    repo.cli("lint", "--fix")
    assert file.read_bytes() == "\ufeffé = 1\r\nimport httpx\r\n".encode(encoding)


@pytest.mark.parametrize("most", [1, 2])
def test_git_is_not_asked_to_search_a_large_file(repo, monkeypatch, most):
    monkeypatch.setattr(history, "_MOST_PATHSPECS", most)
    for name in ("[a].txt", "b.txt"):
        repo.write(name, "needle\n" + "x" * CHECKED_FILE_BYTES)
    for name in ("a.txt", "c/d.txt"):
        repo.write(name, "Needle\n")
    assert history.files_matching(repo.project().checkout, "needle") == ["a.txt", "c/d.txt"]


PAGE = """\
import fs from "fs/promises";
import { a } from "node:os";
import React from "react";
import { b } from "hoisted/b";
import type { C } from "geojson";
import { pool } from "@db/pool";
// import "commented";
const later = () => import("store/rows");
"""


@pytest.fixture
def shop(repo):
    repo.write("package.json", '{"workspaces": ["libs/*"], "devDependencies": {"react": "1", "@types/geojson": "1"}}')
    repo.write("libs/a/package.json", '{"name": "a", "dependencies": {"hoisted": "1"}}')
    repo.write("db/pool.ts", "")
    repo.write("ui/a.ts", PAGE)
    repo.write("ui/b.ts", 'import "@db/pool"; // decide-ignore: api-001 it is being moved\n')
    repo.add("Views use the API", scope="API", checks=[{"kind": "depends", "files": ["ui/"], "match": "db/"}])
    return repo


async def test_an_import_that_leads_nowhere_is_named_once(shop):
    report = shop.json("lint")
    assert [notice.split("`")[1] for notice in report["notices"]] == ["@db/pool", "store"]
    assert report["findings"] == []  # nor is the waiver called stale
    async with editor(shop.root) as opened, shop.agent(process=False) as agent:
        notes = await opened.open("ui/a.ts").diagnostics()
        assert [(one.range.start.line + 1, one.severity.name) for one in notes] == [
            (6, "Information"),
            (8, "Information"),
        ]
        shop.write("tsconfig.json", "{")
        (note,) = await opened.open("ui/c.ts", 'import "store";').diagnostics()
        assert note.message.startswith("tsconfig.json can't be read")
        reply = await agent.call(
            "pre_edit_decision_check", file="ui/c.ts", content='import "store";', project=str(shop.root)
        )
        assert "tsconfig.json can't be read" in reply["notice"]


def test_the_hook_says_once_what_it_passed_over(shop):
    def told(text):
        return Session(shop).tool("Write", "ui/c.ts", content=text).get("systemMessage", "")

    assert "Imports of `store` went unchecked" in told('import "store/rows";')
    assert told('import "store/columns";') == ""
    shop.write("package.json", "{")
    assert told('import "react";') == "package.json can't be read, so imports that need it went unchecked."
    assert told('import "react";') == ""


def test_a_waiver_in_plain_text_may_be_only_quoted_and_is_not_removed(repo):
    repo.add("Use httpx", checks=[{"kind": "import", "match": "requests"}])
    for name in ("sample.txt", "requirements.txt"):
        repo.write(name, "httpx  # decide-ignore: old-001 it was needed\n")
    assert [one["path"] for one in repo.json("lint")["findings"]] == ["requirements.txt"]


@pytest.mark.parametrize("expression", ["^[^A-Z]*$", "^[^ ]*$", "^.{0,8}$"])
def test_an_expression_that_most_text_matches_can_still_fire(repo, expression):
    repo.add("Keep names plain", checks=[{"kind": "path", "match": expression, "files": ["*.txt"]}])
    for name in ("a.txt", "My notes.txt"):
        repo.write(name, "")
    assert [one["path"] for one in repo.json("lint", code=1)["findings"]] == ["My notes.txt"]


SIBLINGS = {"kind": "integer", "follows": {"kind": "string", "stopBy": "end"}}


@pytest.mark.parametrize(
    ("check", "hostile"),
    [
        ({"rule": SIBLINGS}, "x = [" + "1," * 50_000 + "]"),
        ({"rule": {"kind": "list", "has": SIBLINGS}}, "x = [" + "1," * 50_000 + "]"),
        ({"rule": {"kind": "integer", "nthChild": 2}}, "x = [" + "1," * 50_000 + "]"),
        ({"rule": {"kind": "list", "has": {"kind": "string", "stopBy": "end"}}}, "[" * 20_000 + "]" * 20_000),
        (
            {"match": "os.nice($A)", "rule": {"follows": SIBLINGS["follows"]}},
            "from os import nice as n\nx = [" + "n(1)," * 20_000 + "]",
        ),
    ],
    ids=["siblings", "on one node", "position", "depth", "alias"],
)
def test_a_rule_that_would_stall_on_a_file_gives_up_on_that_file_and_says_so(repo, monkeypatch, check, hostile):
    monkeypatch.setattr(rule_objects, "_SECONDS", 0.1)
    monkeypatch.setattr(rule_objects, "_SECONDS_PER_MB", 0)
    repo.add(
        "Odd rule",
        checks=[{"kind": "pattern", "language": "python", **check}, {"kind": "pattern", "match": "eval($A)"}],
    )
    repo.write("plain.py", "x = ['a', 1, os.nice(b)]\n")
    repo.write("hostile.py", f"eval(a)\n{hostile}\n")
    report = repo.json("lint", code=1)
    assert [(one["path"], one["line"]) for one in report["findings"]] == [("hostile.py", 1), ("plain.py", 1)]
    assert [notice.partition(" by ")[0] for notice in report["notices"]] == ["hostile.py was skipped"]


def test_spared_matches_do_not_hide_a_later_one_in_silence(repo):
    repo.add("Link each TODO", checks=[{"kind": "regex", "match": "TODO", "unless": "#1"}])
    repo.write("a.txt", "TODO #1\n" * 10_000 + "TODO\n")
    assert "after 10,000 matches" in repo.json("lint")["notices"][0]
