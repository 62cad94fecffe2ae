"""An `import` check follows names: members, relative imports and aliases. It leaves a package's replacement alone."""

import ast
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.checks import script_imports
from sidecar.checks.imports import imports_in
from sidecar.checks.reading import Tree
from sidecar.checks.source import Source
from sidecar.checks.validate import validate
from sidecar.model.errors import InvalidError
from tests.checks.support import book, expect, forbid
from tests.checks.test_resolving import write

SOURCES = {
    ("os.system", "a.py"): """
        from os import system as run  HIT
        import os, os as o
        os.system(a)  HIT
        call = (o  HIT
            .system)
        run(a); os.systemd(); my.os.system(); "os.system"
    """,
    ("os.system", "star.py"): "from os import *\nsystem(a)  HIT\nplatform.system()",
    ("os.path", "a.py"): "import os.path  HIT\nos.path.join(a)",
    ("datetime.datetime.utcnow", "a.py"): "from datetime import datetime as d\nd.utcnow()  HIT\nd.now()",
    ("child_process.exec", "a.ts"): """
        import { exec as run } from "node:child_process";  HIT
        import cp, { execFile } from "child_process";
        const { exec } = require("child_process");  HIT
        require("child_process").exec(a);  HIT
        cp?.exec(a);  HIT
        cp.execFile(a); /a/.exec(b); run(a);
    """,
    ("os.Exit", "a.go"): 'package a\nimport o "os"\nfunc f() { o.Exit(1) }  HIT\nfunc g() { o.Getenv(a) }',
    ("exec.Command", "a.go"): 'package a\nimport "os/exec"\nfunc f() { exec.Command(a) }  HIT',
    (
        "std::process::exit",
        "a.rs",
    ): "use std::process;\nfn f() { process::exit(1); }  HIT\nfn g() { my::process::exit(); }",
    ("java.util.Date", "A.java"): "import java.util.*;\nclass A { Date a;  HIT\njava.sql.Date b; }",
    ("java.util.Date", "B.java"): "import java.util.*;\nimport java.sql.Date;\nclass B { Date a; }",
    ("java.lang.System.exit", "A.java"): "class A { void f() {\nSystem.exit(1);  HIT\n} }",
    (
        "System.DateTime.Now",
        "A.cs",
    ): "using System;\nclass A { object a = DateTime.Now;  HIT\nobject b = DateTime.UtcNow; }",
    ("log", "a.go"): 'package a\nimport "log"  HIT\nimport "log/slog"',
    ("math/rand", "a.go"): 'package a\nimport "math/rand"  HIT\nimport "math/rand/v2"',
    ("net/*", "a.go"): 'package a\nimport "net"  HIT\nimport "net/http"  HIT',
    ("github.com/a/b$", "a.go"): 'package a\nimport "github.com/a/b"  HIT\nimport "github.com/a/b/v2"',
    ("lodash$", "a.js"): 'import a from "lodash"  HIT\nimport b from "lodash/get"',
    ("lodash$", "package.json"): '{"dependencies": {"lodash": "4"}}',
    ("urllib$", "a.py"): "import urllib  HIT\nfrom urllib.parse import quote",
    (
        "shop.db",
        "shop/web/a.py",
    ): "from ..db import pool  HIT\nfrom .. import db  HIT\nfrom . import db\nfrom ..dbx import a",
    ("redis", "adapters/redis/a.py"): "import redis  HIT\nfrom .pool import a\nfrom ..redis import b",
    ("crate::db", "src/ui.rs"): """
        use super::db::Conn;  HIT
        fn f() { super::db::open(); }  HIT
        mod tests { use super::db; }
    """,
}


@pytest.mark.parametrize(("match", "path"), SOURCES)
def test_a_name_is_followed(match, path):
    expect(validate(forbid(match), ()), path, SOURCES[match, path])


@pytest.mark.parametrize("match", ["src/db", "@/db", "src/db/*"])
def test_every_route_to_a_folder_of_scripts_fires(tmp_path, match):
    write(tmp_path, '-- tsconfig.json\n{"compilerOptions": {"paths": {"@/*": ["src/*"]}}}\n-- src/db/index.ts\n')
    text = 'import "../db";\nimport "@/db/pool";\nimport "../../src/db/pool.js";\nimport "../dbx";\nimport "./db";'

    def lines(path, text):
        return [one.start[0] for one in book(forbid(match)).violations(Source(path, text), Tree(tmp_path))]

    assert lines("src/ui/a.ts", text) == [1, 2, 3]
    assert lines("src/db/a.ts", 'import "../db/pool";') == []


def test_imports_for_the_type_checker_can_be_ignored():
    python = """
        if typing.TYPE_CHECKING:
            from db import (
        A)
        # a comment
            import db
        else:
            import db  HIT
        def f():
            if TYPE_CHECKING: import db
            import db  HIT
        if not TYPE_CHECKING:
            import db  HIT
    """
    script = """
        import type A from "db";
        import { type B, type C as D } from "db";
        export type * from "db";
        import { type E, F } from "db";  HIT
        import type from "db";  HIT
        import { type } from "db";  HIT
        import {} from "db";  HIT
    """
    check = forbid("db", ignore_types=True)
    expect(check, "a.py", python.replace("        A)", "                A)"))
    expect(check, "a.ts", script)
    expect(check, "b.ts", textwrap.dedent(script) + 'let a: typeof import("db");\nawait import("db");  HIT')
    expect(check, "a.d.ts", 'import { A } from "db";')


@pytest.mark.parametrize(
    ("match", "files", "advice"),
    [
        ("..storage..", (), "**/storage/"),
        ("org.shop.storage..", (), "`org.shop.storage`"),
        ("$gostd", (), "depguard"),
        (r"^lodash(/.*)?$", (), "`lodash`"),
        (r"^os\.path", (), "`os.path`"),
        ("shop.*.models", (), "`shop/*/models`"),
        ("console.log", (), "pattern"),
        ("src/shop/db", ("**/*.py",), "`shop.db`"),
    ],
)
def test_a_name_that_cannot_match_is_refused_with_one_that_can(match, files, advice):
    with pytest.raises(InvalidError) as refused:
        validate(forbid(match), files)
    assert advice in str(refused.value)


PYTHON = [
    "import a", "import a.b as c, d", "from . import a", "from ..a.b import (c,  # import x)\n d as e,)",
    "from a \\\n import b", "from.a import*", "x = 1; import a", "if x: from a import b; import c", "# import a '",
    "'''\nimport a\n'''", '"""a \\""" \nimport a"""', "'import a'", "x = '#'; import a", "r'\\''", "important = 1",
    "reimport = ''", "def f():\n    yield from a\n    import b", "'a\\\nimport b'", "f'{x!r} \"'", '""""a"""',
]  # fmt: skip


@given(st.lists(st.sampled_from(PYTHON)))
def test_pythons_imports_are_those_that_its_parser_finds(lines):
    text = "\n".join(lines)
    expected = []
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            expected += [(node.lineno, name.name) for name in node.names]
        elif isinstance(node, ast.ImportFrom):
            for name in node.names:
                parts = filter(None, [node.module, name.name.strip("*")])
                expected.append((node.lineno, "." * node.level + ".".join(parts)))
    assert sorted((one.line, one.module) for one in imports_in(Source("a.py", text))) == sorted(expected)


SCRIPT = [
    'import a, * as b from "a";', "import 'a'", 'import { a, // }\n b } from "b"', 'export * as a from "c";',
    'import type { A } from "d";', 'import from from "e";', 'import a from "f" with { type: "json" };', '"use client";',
    '/* import "g" */', '// import "h"', 'f(`\nimport "i"`);', 'f(require("j"), import(/* a */ "k"));', "export { a };",
    'f(<a>don\'t import "l"</a>);', 'import a = require("m");', 'export default "n";', "f(import.meta.url);",
]  # fmt: skip


@given(st.lists(st.sampled_from(SCRIPT)))
def test_a_scripts_imports_are_those_that_the_parser_finds(lines):
    source = Source("a.tsx", "\n".join(lines))
    assert script_imports.imports(source) == list(script_imports.parsed(source))


@pytest.mark.parametrize(
    ("fields", "flagged"),
    [
        ({}, ["app.py", "mail.py", "requirements-dev.txt", "requirements.txt"]),
        ({"except": ["/mail.py"]}, ["app.py"]),
        ({"except": ["requirements-dev.txt"]}, ["app.py", "mail.py", "requirements.txt"]),
        ({"except": ["/mail.py"], "files": ["*.py", "/requirements.txt"]}, ["app.py", "requirements.txt"]),
    ],
)
def test_a_package_that_some_code_may_import_may_be_listed(repo, fields, flagged):
    for path in ("app.py", "mail.py"):
        repo.write(path, "import boto3\n")
    for path in ("requirements.txt", "requirements-dev.txt"):
        repo.write(path, "boto3\n")
    repo.add("One module talks to AWS", checks=[{"kind": "import", "match": "boto3", **fields}])
    assert [one["path"] for one in repo.json("lint", code=1)["findings"]] == flagged
