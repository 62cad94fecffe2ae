import pytest
from hypothesis import given
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from sidecar.checks import globs, syntax
from sidecar.checks.languages import LANGUAGES
from sidecar.checks.source import Source
from sidecar.checks.validate import validate
from sidecar.checks.waivers import waiver_comment, waivers_in
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check
from tests.checks.support import book, expect, forbid, violations

LOGGING = """
    console.log("a", 1);  HIT
    console  HIT
      .log();
    // console.log("a")
    say("console.log(1)");
    console.error(1);
"""


@pytest.mark.parametrize("path", ["a.js", "a.jsx", "a.ts", "a.tsx"])
@pytest.mark.parametrize("language", ["", "javascript"])
@pytest.mark.parametrize("match", ["console.log($$$)", "console.log"])
def test_a_javascript_pattern_covers_the_family(match, language, path):
    expect(Check("pattern", match, language), path, LOGGING)


@pytest.mark.parametrize(
    ("match", "path", "text"),
    [
        ("fmt.Println($$$)", "a.go", "package a\nfunc f() {\nfmt.Println(a)  HIT\nfmt.Printf(a)\n}"),
        ("defer $F($$$)", "a.go", "package a\nfunc f() {\ndefer g()  HIT\ng()\n}"),
        ("func init() { $$$ }", "a.go", "package a\nfunc init() { g() }  HIT\nfunc f() { g() }"),
        ("strcpy($A, $B)", "a.c", "void f() {\np = strcpy(a, b);  HIT\nstrncpy(a, b, 1);\n}"),
        ("print($$$)", "a.dart", "void f() {\nprint(a);  HIT\n}"),
        ("$X.unwrap()", "a.rs", "fn f() {\na.b().unwrap();  HIT\na.unwrap_or(1);\n}"),
        ("System.out.println", "A.java", "class A { void f() {\nSystem.out.println(1);  HIT\n} }"),
        ("eval", "a.py", "eval(a)  HIT\nmodel.eval()\nf'{eval(a)}'  HIT\n'eval'"),
        ("innerHTML", "a.ts", "el.innerHTML = a  HIT\nel.innerHTMLx = a"),
        ("console.log(...)", "a.ts", "console.log(a, b)  HIT\nconsole.log()  HIT\nconsole.info(a)"),
        ("open($A, ...)", "a.py", "open(a, 'w', b=1)  HIT\nopen()"),
        ("say('(...)')", "a.py", "say('(...)')  HIT\nsay('(a)')"),
        ("console.$_($$$)", "a.ts", "console.warn(a)  HIT\nlogger.warn(a)"),
        ("Bun.$", "a.ts", "await Bun.$`ls`  HIT\nBun.$a\nBun.spawn()"),
        (
            "Optional[$T]",
            "a.py",
            "a: Optional[int]  HIT\ndef f() -> Optional[A]: ...  HIT\nB = Optional[C]  HIT\nd: E[F]",
        ),
        ("sleep($A)", "a.rb", "sleep 1  HIT\nsleep(1)  HIT\nsleep 1, 2\nsleep()\nx.sleep 1"),
        ("puts($$$)", "a.rb", "puts a, b  HIT\nputs(a)  HIT\nio.puts a"),
        ("$_SERVER", "a.php", "<?php\n$server = 1;\necho $_SERVER['a'];  HIT\necho '$_SERVER';"),
        ("$_GET[$KEY]", "a.php", "<?php\n$get['a'];\n$a[$_GET];\n$_GET['a'];  HIT"),
        ("$_GET[$KEY]", "a.py", "get['a']"),
        ("console.log($$$)", "a.md", "console.log(1)"),
    ],
)
def test_patterns_in_other_languages(match, path, text):
    expect(validate(Check("pattern", match), ()), path, text)


def test_patterns_that_share_a_walk_keep_their_own_captures():
    first = Check("pattern", "log($A, $$$REST)", fix="logger.info($A, [$$$REST])")
    second = Check("pattern", "$F($$$ALL)", fix="await $F($$$ALL)")
    found = book(first, second).violations(Source("a.js", 'x = "é😀"; log(a, b,  c)'))
    assert [(one.start, one.fix) for one in found] == [
        ((1, 11), "logger.info(a, [b,  c])"),
        ((1, 11), "await log(a, b,  c)"),
    ]


def test_regex_and_require_work_on_any_text():
    expect(Check("regex", r"^TODO\b.*$"), "notes", "TODO one  HIT\n no TODO\nTODO  HIT")
    expect(Check("regex", "x*"), "notes", "a\nx  HIT")
    expect(Check("regex", "TODO"), "a.bin", "\0TODO")
    expect(Check("require", "^# SPDX"), "a.py", "x = 1  HIT\ny = 2")
    expect(Check("require", "^# SPDX"), "a.py", "#!/bin/python\n# SPDX")
    [found] = violations(Check("regex", r"http://(\w+)", fix="https://$1"), "a", "😀 http://a")
    assert (found.start, found.end, found.fix) == ((1, 3), (1, 11), "https://a")


def test_a_symbol_narrows_a_check():
    text = "class Cart:\n    def total(self):\n        print(1)  {}\n    def show(self):\n        print(2)  {}"
    expect(Check("pattern", "print($A)", files=("a.py::Cart.total",)), "a.py", text.format("HIT", ""))
    expect(Check("pattern", "print($A)", exclude=("a.py::total",)), "a.py", text.format("", "HIT"))


def test_a_minified_file_is_still_checked():
    assert violations(Check("pattern", "f($A)"), "a.js", "f(a);" * 50_000)


def test_waivers():
    expect(
        forbid("requests"),
        "a.py",
        """
        import requests  # decide-ignore: api-001 the SDK needs it

        # decide-ignore: API-1 the SDK needs it
        # decide-ignore: ui-002 another decision
        import requests

        # Decide-ignore: api-001 a long reason, which
        # runs on to a second line
        import requests
        import requests  # HIT

        import requests  # decide-ignore: ui-002, api-001 both

        import requests  # decide-ignore: api-0011 another decision  HIT

        import requests  # decide-ignore: api-001  HIT

        "decide-ignore: api-001 a string"
        import requests  HIT
        # decide-ignore: api-001 too far

        import requests  HIT
        """,
    )
    [found] = violations(forbid("a"), "a.js", "/* decide-ignore: api-001 -- */ import 'a'")
    assert found.waiver_refused
    expect(Check("require", "SPDX"), "a.sql", "select 1;\n\n-- decide-ignore: api-001 vendored")


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_every_language_reads_its_own_waiver(language):
    path = "a" + language.files.split()[0] if language.files[0] == "." else language.files
    comment = waiver_comment(path, "global:api-001", "it is\nold */ -->")
    found = [(one.id, one.reason) for one in waivers_in(Source(path, comment + "\n"))]
    assert found == ([("global:api-001", "it is old")] if language.comment[0] else [])
    assert syntax.symbols(path, comment) == syntax.imports(path, comment) == []
    assert "decide" not in Source(path, comment + "\n").code or not language.comment_kinds


def test_symbols_and_comments():
    text = '"""About."""\n@final\nclass Cart:\n    def total(self):\n        local = 1  # why\nLIMIT = 2\n'
    assert [(s.name, s.kind, s.line, s.end_line) for s in syntax.symbols("a.py", text)] == [
        ("Cart", "class", 2, 5),
        ("Cart.total", "method", 4, 5),
        ("LIMIT", "variable", 6, 6),
    ]
    assert [(c.text, c.line, c.column) for c in syntax.comments("a.py", text)] == [
        ('"""About."""', 1, 1),
        ("# why", 5, 20),
    ]
    assert [s.name for s in syntax.symbols("a.go", "package a\nfunc (c *Cart) Total() {}")] == ["Cart.Total"]


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        (Check("regex", "(?<=a)b"), "look-around"),
        (Check("require", "("), "not valid RE2"),
        (Check("regex", ""), "needs a `match`"),
        (Check("regex", "a+", example="b"), "own example"),
        (Check("pattern", "f($A)", "cobol"), "not a language"),
        (Check("pattern", "f($A)", "sql"), "not a language"),
        (Check("pattern", "requests.get("), "unmatched brackets"),
        (Check("pattern", "f($a)", "python"), r"use \$A"),
        (Check("pattern", "a()\nb()", "python"), "one expression"),
        (Check("pattern", "$$$"), "one expression"),
        (Check("pattern", "$DEBUG"), "only a metavariable"),
        (Check("pattern", "f($A)", example="f(1, 2)"), "own example"),
        (Check("pattern", "f($A)", fix="g($B)"), "doesn't capture"),
        (Check("import", "requests>=2"), "one name"),
        (Check("import", "requests", example="import httpx"), "own example"),
        (Check("frozen"), "needs `files`"),
    ],
)
def test_a_check_that_cannot_work_is_refused(check, cause, capfd):
    with pytest.raises(InvalidError, match=cause):
        validate(check, ())
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    "check",
    [
        Check("pattern", "fmt.Println($A)", "golang", example='fmt.Println("a")'),
        Check("pattern", "strcpy($$$)", "c", example="strcpy(a, b)"),
        Check("pattern", "System.out.println($$$)", "java", example='System.out.println("a")'),
        Check("pattern", "var_dump($$$)", "php", example="var_dump($a);"),
        Check("pattern", "$X.unwrap()", "rust", example="a.unwrap()"),
        Check("pattern", "$http.get($$$)", "JS"),
        Check("import", "PyYAML", example="import yaml"),
        Check("import", "github.com/pkg/errors", example='import "github.com/pkg/errors"'),
    ],
)
def test_a_fragment_will_do_as_an_example(check):
    assert validate(check, ()).language in {"", *(language.name for language in LANGUAGES)}


def _joined(parts, most):
    return st.lists(st.sampled_from(parts), min_size=1, max_size=most).map("/".join)


@given(
    st.sampled_from(["", "/"]),
    _joined(["a", "b*", "*", "**", "?", "[ab]", "*.py"], 3),
    st.sampled_from(["", "/"]),
    st.data(),
)
def test_globs_agree_with_gitignore(start, middle, end, data):
    pattern = start + middle + end
    for path in data.draw(st.lists(_joined(["a", "b", "bc", "c.py"], 4), min_size=10)):
        assert globs.matches((pattern,), path) == GitIgnoreSpec.from_lines([pattern]).match_file(path), (pattern, path)


def test_globs_as_people_write_them():
    assert globs.matches(("src/**/*.{ts,tsx}",), "src/a.tsx")
    assert globs.matches(("app/[id]/page.tsx::Page",), "app/[id]/page.tsx")
    assert not globs.matches(("src/", "!*.md"), "src/a.md")
    assert not globs.matches(("*a" * 40 + "b", "{a,b}" * 40), "a" * 200)
