"""Code that is easy to misjudge, and what is said when a check has to pass over something."""

import pytest

from sidecar.model.limits import CHECKED_FILE_BYTES
from sidecar.model.records import Check
from sidecar.repo import history
from tests.checks.support import expect, forbid
from tests.hooks.hook_client import Session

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
