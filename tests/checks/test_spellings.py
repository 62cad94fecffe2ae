"""A ban catches a call however it is spelt, and leaves its look-alikes alone."""

import pytest

from sidecar.checks.validate import validate
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check
from tests.checks.support import expect, violations

CASES = {
    ("subprocess.run(..., shell=True)", "a.py"): """
        import subprocess, subprocess as sp
        from subprocess import run, run as go
        from other import run as safe
        subprocess.run(cmd, shell=True)  HIT
        sp.run(cmd, shell=True, check=True)  HIT
        run(shell=True, args=cmd)  HIT
        go(cmd, shell = (True),)  HIT
        start = sp.run
        start(cmd, shell=True)  HIT
        safe(cmd, shell=True)
        sp.run(cmd, shell=False)
        job.run(cmd, shell=True)
        def f(run):
            run(cmd, shell=True)
    """,
    ("spawn($$$A unsafe=True $$$B)", "a.py"): "spawn(a, unsafe=True)  HIT\nspawn(unsafe=True, b=1)  HIT\nspawn(a)",
    ("f(a=1, b=2)", "a.py"): "f(b=2, a=1)  HIT\nf(b=2, a=1, c=3)\nf(a=2, b=1)",
    ("f(..., 'x', ...)", "a.py"): "f('x')  HIT\nf(1, \"x\")  HIT\nf(r'x', 2)  HIT\nf(b'x')\nf('xy')\nf(x)",
    ("f($A, $A)", "a.py"): "from m import f as g\ng(1, 1)  HIT\ng(1, 2)",
    ("os.system($$$)", "a.py"): "from os import *\nsystem(a)  HIT\nx.system(a)",
    ("os.system", "a.py"): "import os as o\nfrom os import system\no.system(a)  HIT\nsystem(a)  HIT\nf(system=1)",
    ("random.seed($$$)", "a.py"): "import numpy.random as r\nfrom numpy.random import seed\nr.seed(1)\nseed(1)",
    ("datetime.utcnow()", "a.py"): "import datetime as d\nd.datetime.utcnow()  HIT\nd.datetime.now()",
    ("eval($$$)", "a.py"): "import builtins\nbuiltins.eval(a)  HIT\nmodel.eval()\neval(x for x in y)  HIT",
    ("$A == 'md5'", "a.py"): 'a == "md5"  HIT\na != "md5"',
    ("console.log($$$)", "a.ts"): """
        console?.log(a);  HIT
        console["log"](a);  HIT
        console!.log?.(a);  HIT
        (console.log)(a);  HIT
        window.console.log(a);  HIT
        (console.log(a));  HIT
        const { log: say } = console;
        say(a);  HIT
        my.console.log(a);
        log(a);
        new console.log(a);
    """,
    ("child_process.exec($$$)", "a.js"): """
        import * as cp from 'node:child_process';
        const { exec: run, execFile } = require("child_process");
        cp.exec(a);  HIT
        run(a);  HIT
        require("node:child_process").exec(a);  HIT
        cp.exec.call(null, a);  HIT
        require("other").exec(a);
        execFile(a);
        /a/.exec(a);
    """,
    ("digest('md5')", "a.ts"): 'digest("md5")  HIT\ndigest(`md5`)  HIT\ndigest(`md5${a}`)\ndigest("sha1")',
    ("trace($FIRST, $$$REST)", "a.ts"): "trace(a, b)  HIT\ntrace(a)  HIT\ntrace()",
    ("connect({..., ssl: false})", "a.ts"): "connect({ 'ssl': false, a })  HIT\nconnect({ a, ssl: true })",
    ("new Store($$$)", "a.ts"): "new Store<A>(1);  HIT\nnew Store;  HIT\nStore(1);",
    ("$X.load($$$)", "a.ts"): "a.b().load<T>(1);  HIT\na?.load();  HIT\nload(1);",
    ("$A?.load()", "a.ts"): "a?.load();  HIT\na.load();",
    ("process.env", "a.ts"): "import { env } from 'node:process';\nenv.A;  HIT\nprocess['env'];  HIT\nx = { env: 1 };",
    ("Legacy.Load($$$)", "a.cs"): """
        using L = Shop.Legacy;
        class B { void F() {
        Legacy.Load<Order>(id);  HIT
        L.Load(id);  HIT
        Other.Load(id);
        } }
    """,
    ("Console.WriteLine($$$)", "a.cs"): """
        using static System.Console;
        class B { void F() {
        WriteLine(a);  HIT
        System.Console.WriteLine(a);  HIT
        writer.WriteLine(a);
        } }
    """,
    ("std::process::exit($A)", "a.rs"): """
        use std::process::{self, exit as quit};
        fn f() {
        process::exit(1);  HIT
        quit(1);  HIT
        other::exit(1);
        }
    """,
    ("$X.unwrap()", "a.rs"): 'fn f() {\nprintln!("{}", a.unwrap());  HIT\nA::unwrap();\n}',
    ("legacy::load($A)", "a.rs"): "fn f() {\nlegacy::load::<A>(id);  HIT\n}",
    ("rand.Intn($$$)", "a.go"): 'package a\nimport r "math/rand"\nfunc f() {\nr.Intn(1)  HIT\nq.Intn(1)\n}',
    ("old.Load($A)", "a.go"): "package a\nfunc f() {\nold.Load[T](a)  HIT\nold.Load[T](a, b)\n}",
    ("Thread.sleep($$$)", "A.java"): """
        import static java.lang.Thread.sleep;
        class A { void f() {
        sleep(1);  HIT
        java.lang.Thread.sleep(1);  HIT
        Thread.<T>sleep(1);  HIT
        clock.sleep(1);
        } }
    """,
    ("new Date()", "A.java"): "class A { void f() {\nnew java.util.Date();  HIT\nnew Date(1);\n} }",
    ("@pytest.mark.skip", "a.py"): "import pytest as pt\n@pt.mark.skip  HIT\n@pt.mark.slow\ndef f(): pt.mark.skip",
    ("typing.List[$T]", "a.py"): "from typing import List, Set\na: List[int]  HIT\nb: Set[int]",
    ("React.memo($$$)", "a.tsx"): "import R, { memo } from 'react';\nmemo(A);  HIT\n(R as any).memo(A);  HIT",
    ("($X as any).load()", "a.ts"): "(a as any).load();  HIT\na.load();",
    ("f($X as any)", "a.ts"): "f(a as any);  HIT\nf(a);",
    ("Scope.launch($$$)", "a.kt"): "fun f() {\nScope.launch { a() }  HIT\nScope.async { a() }\n}",
    ("dbg!($$$)", "a.rs"): "fn f() {\nstd::dbg!(a);  HIT\ndbg![a];  HIT\ndbg(a);\nmy_dbg!(a);\n}",
    ("Old.load($$$)", "a.kt"): "import a.Old as O\nfun f() {\nO.load<T>(1)  HIT\nOld?.load()  HIT\n}",
    ("system($$$)", "a.cpp"): "void f() {\nstd::system(a);  HIT\n::system(a);  HIT\nmine::system(a);\n}",
    ("hash('md5', ...)", "a.php"): '<?php\n\\hash("md5", $a);  HIT\nhash("sha1", $a);\n$a->hash("md5");',
}


@pytest.mark.parametrize(("match", "path"), CASES)
def test_other_spellings(match, path):
    expect(validate(Check("pattern", match), ()), path, CASES[match, path])


def test_a_fix_follows_an_alias_and_never_drops_type_arguments():
    check = Check("pattern", "old.load($A, $$$REST)", fix="fresh.load($A, [$$$REST])")
    found = violations(check, "a.ts", "import { load } from 'old';\nload(a, b, c);\nold.load<T>(a);")
    assert [one.fix for one in found] == ["fresh.load(a, [b, c])", None]


IN_FUNCTION = {"inside": {"any": [{"kind": "function_declaration"}, {"kind": "method_signature"}], "stopBy": "end"}}


@pytest.mark.parametrize("path", ["a.js", "a.ts"])
@pytest.mark.parametrize(
    ("match", "rule", "text"),
    [
        ("await $A", {"not": IN_FUNCTION}, "if (a) { await b(); }  HIT\nasync function f() { await b(); }"),
        ("process.env", IN_FUNCTION, "process.env.A;\nfunction f() { process.env.A; }  HIT"),
        ("", {"pattern": "f($$$)", **IN_FUNCTION}, "f();\nfunction g() { window.f(1); }  HIT"),
        ("", {"any": [{"pattern": "f('a')"}, {"pattern": "g()"}]}, 'f("a");  HIT\ng();  HIT\nh();'),
        ("", {"kind": "debugger_statement"}, "debugger;  HIT\n'debugger';"),
        ("f($A)", {"inside": {"pattern": "g($A, $$$)", "stopBy": "end"}}, "g(a, f(a));  HIT\ng(b, f(a));"),
    ],
)
def test_a_rule_finds_or_narrows(match, rule, text, path):
    expect(validate(Check("pattern", match, rule=rule), ()), path, text)


def nested(relations, **more):
    rule = {"kind": "identifier"}
    for relation in relations.split():
        rule = {relation: rule | more}
    return {"kind": "call", **rule}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"rule": nested("has has has", stopBy="end")}, "too many searches"),
        ({"rule": nested("follows precedes", stopBy="end")}, "too many searches"),
        ({"rule": nested("has inside has inside has inside")}, "too many searches"),
        ({"rule": nested("has inside", stopBy="end")}, "whole file again"),
        ({"rule": {"any": [{"kind": "call"}] * 300}}, "200 parts"),
        ({"rule": {"not": {"kind": "call"}}}, "what to find"),
        ({"rule": {"kind": "call_expresion"}, "language": "js"}, "not a kind of node"),
        ({"rule": {"kind": "call", "regex": "("}, "language": "python"}, "not valid in python"),
        ({"rule": {"kind": "call", "insde": {}}}, "Did you mean `inside`"),
        ({"rule": {"pattern-not": "f()"}, "match": "f($$$)"}, "not: {pattern"),
        ({"rule": {"pattern": "f("}}, "unmatched brackets"),
        ({"match": "f($...ARGS)"}, r"\$\$\$ARGS"),
        ({"match": "f($x)"}, r"use \$X"),
        ({"match": "f($$$args)"}, r"use \$\$\$ARGS"),
        ({"match": 'f("...")'}, "only itself"),
        ({"match": r"os\.system"}, "regex check"),
        ({"match": "f($$$)", "allowed": "f(1)"}, "fires on its `allowed`"),
    ],
)
def test_a_pattern_that_cannot_work_is_refused(fields, cause, capfd):
    with pytest.raises(InvalidError, match=cause):
        validate(Check("pattern", **fields), ())
    assert capfd.readouterr().err == ""
