"""Patterns for declarations, decorators, macros and method references, in the forms that real code has."""

import pytest

from sidecar.checks.source import Source
from sidecar.checks.validate import validate
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check
from tests.checks.support import book, expect, violations

CASES = {
    ("def $F(..., $A=[], ...): $$$", "a.py"): """
        def f(a=[]): pass  HIT
        async def f(b, a: list = [], *c) -> None: pass  HIT
        def f(a=[1], b=()): pass
        def f(a: list): pass
    """,
    ("async def $F($$$) -> None: $$$", "a.py"): "async def f() -> None: a  HIT\nasync def f(): a\ndef f() -> None: a",
    ("cache = {}", "a.py"): "cache: dict[str, int] = {}  HIT\ncache: dict\nother: dict = {}",
    ("var $A = $B", "a.ts"): "var a: number = 1;  HIT\nlet a: number = 1;\nvar b: number;",
    ("function ($$$) { $$$ }", "a.ts"): "f(function <T>(a: T): T { return a; });  HIT\nf((a): T => a);",
    ("try { $$$ } catch ($E) {}", "a.ts"): "try { a(); } catch (e: unknown) {}  HIT\ntry {} catch (e: any) { b(); }",
    ("let $A = Vec::new();", "a.rs"): "fn f() {\nlet a: Vec<u8> = Vec::new();  HIT\nlet a: Set = Set::new();\n}",
    ("process.env", "a.ts"): "const { A } = process.env;  HIT\nf(A);\nconst { env } = process;  HIT\nf(env.B);  HIT",
    ("Any", "a.py"): "import typing as t\nfrom m import Kind\na: t.Any  HIT\nKind.Any\nfield.Any",
    ("Optional[$T]", "a.py"): "import typing\na: typing.Optional[int]  HIT\nb = typing.Optional[int]  HIT",
    ("Exception($$$)", "a.py"): "import errors\nerrors.Exception(1)\nException(1)  HIT",
    ("DEBUG", "a.py"): "import logging\nlogging.DEBUG\nDEBUG  HIT",
    ("@mark.skip(...)", "a.py"): "@mark.skip  HIT\n@mark.skip(reason='a')  HIT\n@mark.skipif(a)\ndef f(): pass",
    ("@dataclass", "a.py"): "@dataclass  HIT\nclass A: pass\n@dataclass(frozen=True)\nclass B: pass",
    ("System.out.println", "A.java"): "class A { B b =\nSystem.out::println;  HIT\nB c = System.out::printf; }",
    ("System.exit($$$)", "A.java"): "class A { B b =\njava.lang.System::exit;  HIT\nB c = MySystem::exit; }",
    ("$A.get()", "A.java"): "class A { B b =\nOptional::get;  HIT\nB c = names::get; }",
    ("write($$$)", "a.rs"): 'fn f() {\nwrite!(a, "b");\nassert!(write(a));  HIT\n}',
    ("dbg!($$$)", "a.rs"): "fn f() {\nassert!(dbg!(a));  HIT\nassert!(dbg != a);\nassert!(dbg(a));\n}",
}


@pytest.mark.parametrize(("pattern", "path"), CASES)
def test_other_forms(pattern, path):
    expect(validate(Check("pattern", pattern), ()), path, CASES[pattern, path])


def test_a_rule_sees_the_types_that_its_pattern_leaves_out():
    check = Check("pattern", "def $F($$$): $$$", rule={"not": {"has": {"field": "return_type", "kind": "type"}}})
    expect(check, "a.py", "def f(a): pass  HIT\ndef f(a) -> None: pass")


@pytest.mark.parametrize(
    ("pattern", "path", "text"),
    [
        ("var $A = $B", "a.ts", "var a: number = 1;"),
        ("System.exit($$$A)", "A.java", "class A { B b = System::exit; }"),
        ("$A.unwrap()", "a.rs", "fn f() { assert!(parse!(a).unwrap()); }"),
    ],
)
def test_no_fix_is_offered_that_would_lose_code(pattern, path, text):
    assert [one.fix for one in violations(Check("pattern", pattern, fix="other($A)"), path, text)] == [None]


def test_rust_macros_are_searched_whatever_rules_the_checks_have():
    outside_modules = Check("pattern", "$A.unwrap()", rule={"not": {"inside": {"kind": "mod_item", "stopBy": "end"}}})
    on_macros = Check("pattern", "$A.clone()", rule={"not": {"inside": {"kind": "macro_invocation", "stopBy": "end"}}})
    text = "fn f() { g!(a.unwrap(), a.clone(), a.expect(b)); }\nmod tests { fn t() { g!(a.unwrap()); } }"
    found = book(outside_modules, on_macros, Check("pattern", "$A.expect($B)")).violations(Source("a.rs", text))
    assert sorted((one.start[0], one.rule.check.match) for one in found) == [(1, "$A.expect($B)"), (1, "$A.unwrap()")]


@pytest.mark.parametrize("down", [{}, {"stopBy": "end"}])
def test_a_rule_that_passes_the_siblings_twice_for_each_node_is_refused(down):
    rule = {"kind": "identifier", "inside": {"kind": "list", "has": {**down, "regex": "a"}}}
    validate(Check("pattern", language="python", rule=rule), ())
    rule["inside"]["has"]["follows"] = {"stopBy": "end", "regex": "b"}
    with pytest.raises(InvalidError, match="nests too many"):
        validate(Check("pattern", language="python", rule=rule), ())
