"""Each case is a repository. A line that ends in `-> FILES` imports those files, and no other line imports any."""

import re
import textwrap

import pytest

from sidecar.checks.reading import Tree
from sidecar.checks.resolve.dependencies import dependencies
from sidecar.checks.source import Source

REPOSITORIES = {
    "python": """
        -- src/shop/__init__.py src/shop/db/__init__.py src/shop/db/pool.py src/shop/json.py src/shop/web/__init__.py
        -- src/shop/web/view.py
        import shop.db.pool as p  -> src/shop/db/pool.py
        from shop.db import pool, connect  -> src/shop/db/pool.py src/shop/db/__init__.py
        from .. import db  -> src/shop/db/__init__.py
        from ..db.pool import *  -> src/shop/db/pool.py
        from ..db.unwritten import a  -> src/shop/db/unwritten.py
        importlib.import_module("..db.pool", __package__)  -> src/shop/db/pool.py
        importlib.import_module(".pool", package="shop.db")  -> src/shop/db/pool.py
        import billing.tax  -> libs/billing/code/billing/tax.py
        from acme.one import a  -> libs/one/src/acme/one/__init__.py
        from acme import two  -> libs/two/src/acme/two.py
        importlib.import_module(".pool", app.name)
        from ...... import far
        import mail.send  -> services/mail/src/mail/send.py
        import json, db, requests, redis.client
        from alembic import op
        -- tests/test_it.py
        import shop.json  -> src/shop/json.py
        import helper  -> tests/helper.py
        import logging
        -- libs/billing/pyproject.toml
        [tool.setuptools.packages.find]
        where = ["code"]
        -- libs/billing/code/billing/__init__.py libs/billing/code/billing/tax.py alembic/env.py tests/helper.py
        -- libs/one/setup.py libs/one/src/acme/one/__init__.py libs/two/setup.py libs/two/src/acme/two.py
        -- tests/logging.py services/mail/src/mail/send.py web/src/redis/client/index.css
    """,
    "a python namespace package": """
        -- src/tool/tool.py src/tool/toml/__init__.py src/tool/json/__init__.py src/tool/config/__init__.py
        -- src/tool/config/file.py
        from tool.toml import load  -> src/tool/toml/__init__.py
        from tool.tool import Tool  -> src/tool/tool.py
        import toml, json
        -- site/backend/backend/__init__.py site/backend/shop/__init__.py
        -- site/backend/backend/urls.py
        import backend  -> site/backend/backend/__init__.py
        import shop  -> site/backend/shop/__init__.py
    """,
    "relative scripts": """
        -- db/index.ts db/pool.ts db/old.js db/view.vue db/a.css db/types.d.ts ui.ts ui/index.ts
        -- ui/page.tsx
        import a from "../db";  -> db/index.ts
        import b from "../db/pool.js";  -> db/pool.ts
        export * from "./../db/old";  -> db/old.js
        import "../db/a.css?inline";  -> db/a.css
        import type { T } from "../db/types";  -> db/types.d.ts
        import c from ".";  -> ui/index.ts
        import d from "../db/unwritten";  -> db/unwritten.ts
        import e from "../../outside";
        import f from "db/pool";
        const g = lazy(() => import("../db/view.vue"));  -> db/view.vue
        const h = <p>import a from "../db"</p>, i = `require("../db")`;
        -- ui/a.vue
        <template>import a from "../db"</template>
        <script setup lang="ts">
        import a from "../db/pool"  -> db/pool.ts
        </script>
    """,
    "tsconfig": """
        -- base.json
        { // with comments, and a cycle
          "extends": "./web/tsconfig.app.json",
          "compilerOptions": {"paths": {"@db": ["db/pool.ts"], "@db/*": ["gone/*", "db/*"],
            "own/*": ["${configDir}/src/*"],
            "@acme/*": ["libs/*"], "out/*": ["../*"], "react": ["node_modules/preact"],},},
        }
        -- web/tsconfig.json
        {"files": [], "references": [{"path": "./tsconfig.node.json"}, {"path": "./tsconfig.app.json"}]}
        -- web/tsconfig.node.json
        {"include": ["vite.config.ts"], "compilerOptions": {"baseUrl": "src"}}
        -- web/tsconfig.app.json
        {"extends": ["../../../etc/tsconfig", "../base"], "include": ["src"]}
        -- db/pool.ts db/sql/index.ts web/src/b.ts libs/x/a.ts
        -- web/src/a.ts
        import "@db";  -> db/pool.ts
        import "@db/sql";  -> db/sql/index.ts
        import "own/b";  -> web/src/b.ts
        import "@acme/x/unwritten";  -> libs/x/unwritten.ts
        import "@acme/library";
        import "out/a";
        import "react";
        import "b";
        -- web/vite.config.ts
        import "b";  -> web/src/b.ts
        import "@db";
    """,
    "npm workspaces": """
        -- pnpm-workspace.yaml
        packages: ["packages/*", "!packages/left-out", "../*"]
        -- package.json
        {"workspaces": {"packages": ["apps/**"]}}
        -- packages/db/package.json
        {"name": "@acme/db", "exports": {".": {"types": "./dist/index.d.ts"}, "./sql/*": ["./src/queries/*.ts"]}}
        -- packages/bare/package.json
        {"name": "bare", "main": "bundle.js"}
        -- packages/left-out/package.json
        {"name": "left-out"}
        -- packages/config/package.json
        {"name": "config"}
        -- packages/config/base.json
        {"compilerOptions": {"paths": {"shared": ["../db/src"]}}}
        -- packages/db/src/index.ts packages/db/dist/index.d.ts packages/db/src/queries/a.ts vendor/x/index.js
        -- apps/a/web/tsconfig.json
        {"extends": "config/base.json"}
        -- apps/a/web/package.json
        {"imports": {"#lib/*": {"node": "./src/lib/*.js"}, "#db": "@acme/db"},
         "dependencies": {"x": "file:../../../vendor/x"}}
        -- apps/a/web/src/lib/b.ts
        -- apps/a/web/src/a.svelte
        <script>
        import "@acme/db";  -> packages/db/src/index.ts
        import "@acme/db/sql/a";  -> packages/db/src/queries/a.ts
        import "bare";  -> packages/bare/package.json
        import "shared";  -> packages/db/src/index.ts
        import "#lib/b";  -> apps/a/web/src/lib/b.ts
        import "#db";  -> packages/db/src/index.ts
        import "$lib/b";  -> apps/a/web/src/lib/b.ts
        import "@/lib/b";  -> apps/a/web/src/lib/b.ts
        import "x";  -> vendor/x/index.js
        import "left-out";
        import "@acme/other";
        </script>
    """,
    "go": """
        -- go.work
        use (
            ./app // the main one
            ./lib
            ../elsewhere
        )
        -- lib/go.mod
        module "example.com/lib"
        -- app/go.mod
        module example.com/app/v2
        require example.com/app/v2/contrib v1.0.0
        replace example.com/fork v1.0.0 => ../fork
        replace example.com/far => ../../far
        -- app/db/db.go app/db/conn.go app/db/db_test.go lib/a.go fork/x/x.go
        -- app/web/web.go
        package web
        import (
            "example.com/app/v2/db"  -> app/db/db.go app/db/conn.go
            l "example.com/lib"  -> lib/a.go
            _ "example.com/fork/x"  -> fork/x/x.go
            "example.com/app/v2/unwritten"  -> app/unwritten/unwritten.go
            "example.com/app/v2/contrib/a"
            "example.com/library"
            "example.com/far"
            "db"
        )
    """,
    "rust": """
        -- Cargo.toml
        [workspace.dependencies]
        my-core = { path = "core" }
        -- core/Cargo.toml
        package.name = "my-core"
        -- app/Cargo.toml
        package.name = "app"
        [dependencies]
        my-core.workspace = true
        far = { path = "../../far" }
        [target.'cfg(unix)'.dependencies]
        renamed = { path = "../core", package = "my-core" }
        -- core/src/lib.rs core/src/money.rs app/src/lib.rs app/src/db.rs app/src/db/pool.rs app/src/web/page/part.rs
        -- app/src/web/mod.rs app/tests/common/mod.rs
        -- app/src/web/page.rs
        mod part;
        use crate::db::{self, pool::Pool};  -> app/src/db.rs app/src/db/pool.rs
        use super::super::db::Conn;  -> app/src/db.rs
        pub(crate) use part::A;  -> app/src/web/page/part.rs
        use my_core::money::*;  -> core/src/money.rs
        use renamed::B;  -> core/src/lib.rs
        use far::a;
        fn f() {
            crate::db::open("crate::db::pool");  -> app/src/db.rs
            db::open();
            db::pool::open();  -> app/src/db/pool.rs
        }
        mod tests {
            use super::*;
            use super::super::C;  -> app/src/web/mod.rs
        }
        -- app/tests/it.rs
        mod common;
        use common::a;  -> app/tests/common/mod.rs
        use app::db;  -> app/src/db.rs
    """,
    "rust with #[path]": """
        -- Cargo.toml src/db/pool.rs src/os/unix.rs src/os/windows.rs src/os/net.rs src/web/deep/x.rs
        -- src/lib.rs
        #[cfg_attr(unix, path = "os/unix.rs")]
        /// One for each platform.
        #[cfg_attr(any(windows, %s), path = "os/windows.rs")]
        mod sys;  -> src/os/unix.rs src/os/windows.rs
        // #[path = "db/pool.rs"]
        mod web;
        #[path = "../../outside.rs"] mod far;
        -- src/web.rs
        #[path = "db/pool.rs"] mod store;  -> src/db/pool.rs
        use store::Pool;  -> src/db/pool.rs
        use crate::sys::net::Socket;  -> src/os/net.rs
        mod deep { #[path = "x.rs"] mod y; }  -> src/web/deep/x.rs
        #[path = "web_tests.rs"] mod tests;  -> src/web_tests.rs
        cfg_net! {
            #[path = "os/net.rs"] mod net;  -> src/os/net.rs
        }
        mod inner {
            cfg_net! { pub use std::net; }
            use super::deep::y::Z;  -> src/web/deep/x.rs
        }
        -- src/web_tests.rs
        use super::*;  -> src/web.rs
        use super::deep::y::Z;  -> src/web/deep/x.rs
        -- src/a.rs
        #[path = "b.rs"] mod b;  -> src/b.rs
        -- src/b.rs
        #[path = "a.rs"] mod a;  -> src/a.rs
        use self::C;
    """
    % ('target_os = "other", ' * 30),
    "java and kotlin": """
        -- db/src/main/java/com/shop/db/Pool.java db/src/main/java/com/shop/db/Table.java
        /* package com.other; */
        package com.shop.db;
        -- misplaced/Lock.java
        package com.shop.db;
        -- util/Strings.kt
        package com.shop.util
        internal fun <T : Any> List<T>.shout() = 1
        data class Name(val a: Int)
        -- web/src/main/java/com/shop/web/Page.java
        package com.shop.web;
        import com.shop.db.Pool.Inner;  -> db/src/main/java/com/shop/db/Pool.java
        import static com.shop.db.Pool.*;  -> db/src/main/java/com/shop/db/Pool.java
        import com.shop.db.*;  -> db/src/main/java/com/shop/db/Table.java
        import com.shop.db.Unwritten;  -> db/src/main/java/com/shop/db/Unwritten.java
        import com.shop.util.StringsKt;  -> util/Strings.kt
        import com.shop.db.Lock;  -> misplaced/Lock.java
        import org.other.db.Pool;
        class Page { Table t;
            com.shop.util.Name n;  -> util/Strings.kt
            String s = "com.shop.db.Pool"; }
        -- web/Main.kt
        package com.shop
        import com.shop.util.shout as s  -> util/Strings.kt
        import com.shop.db.Table  -> db/src/main/java/com/shop/db/Table.java
        import kotlin.math.*
        -- web/Shadow.java
        package com.shop.db;
        import org.other.Pool;
        class Shadow { Pool p; String s = "Lock"; class Table {} Table t; Object o = a.Lock; Twice w;
            Object k = Lock.take();  -> misplaced/Lock.java
            Lock again; }
        -- util/Clock.kt
        package com.shop.util
        class Clock
        fun String(a: Int) = ""
        -- web/Timer.kt
        package com.shop.util
        val name: String = ""
        val clock = Clock()  -> util/Clock.kt
        -- one/Twice.java two/Twice.java
        package com.shop.db;
    """,
    "c#": """
        -- Data/Db.cs
        namespace Shop.Data;
        public sealed record class Db;
        -- Data/Setup.cs
        namespace Microsoft.Extensions.DependencyInjection
        { static class Setup { static void AddData(this IServices s) {} } }
        -- Core/Split.cs
        namespace Shop.Data { interface IDb {} }
        -- Mail/A.cs Mail/B.cs
        namespace Shop.Mail;
        -- Web/Page.cs
        using Shop.Data;  -> Core/Split.cs
        global using Shop.Mail;  -> Mail/*.cs
        using D = Shop.Data.Db2;
        using Microsoft.Extensions.DependencyInjection;
        using System.Data;
        namespace Shop.Web;
        class Page { IDb a; }
        -- Web/Program.cs
        using Microsoft.Extensions.DependencyInjection;  -> Data/Setup.cs
        using static Shop.Data.Db;  -> Data/Db.cs
        namespace Shop.Web;
        class Program { void F() { services.AddData();
            new Data.Db();  -> Data/Db.cs
        } }
        -- Root/User.cs
        namespace Shop;
        class User {} class Box<T> {} interface IJob {} class Key {} class Row {}
        -- Web/Home.cs
        namespace Shop.Web.Pages;
        class Home : IJob {  -> Root/User.cs
            string Key { get; } string F() => User.Name + Key;
            Box<int> G() {}  -> Root/User.cs
            List<Row> rows;  -> Root/User.cs
            Page? page;  -> Web/Page.cs
            Db notInScope; }
    """,
}


def write(root, repository):
    """The files of a repository, with their marks. A header may name several files, which get the same text."""
    _, *parts = re.split(r"(?m)^-- (.*)\n", textwrap.dedent(repository))
    files = {path: text for paths, text in zip(parts[::2], parts[1::2], strict=True) for path in paths.split()}
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(re.sub("  -> .*", "", text))
    return files


def imported(root, path):
    source = Source(path, (root / path).read_text())
    return {(one.line, file) for one, file in dependencies(source, Tree(root))}


@pytest.mark.parametrize("as_on_windows", [False, True])
@pytest.mark.parametrize("name", REPOSITORIES)
def test_imports_lead_to_their_files(tmp_path, name, as_on_windows):
    files = write(tmp_path, REPOSITORIES[name])
    for path in files if as_on_windows else ():
        (tmp_path / path).write_bytes(b"\xef\xbb\xbf" + (tmp_path / path).read_bytes().replace(b"\n", b"\r\n"))
    for path, text in files.items():
        lines = enumerate(text.split("\n"), 1)
        assert imported(tmp_path, path) == {
            (n, file) for n, line in lines for file in line.partition("  -> ")[2].split()
        }


def test_nothing_outside_the_repository_is_read(tmp_path):
    write(
        tmp_path,
        """
        -- outside/tsconfig.json
        {"compilerOptions": {"paths": {"db": ["${configDir}/db.ts"]}}}
        -- outside/go.mod
        module far
        -- repo/tsconfig.json
        {"extends": ["../outside/tsconfig.json", "./link/tsconfig.json", "./link.json"]}
        -- repo/go.work
        use ../outside
        use ./link
        -- repo/go.mod
        module near
        replace far => ../outside
        -- outside/package.json outside/a.go outside/index.ts outside/far.py outside/src/lib.rs
        {"name": "far"}
        -- repo/package.json repo/lerna.json repo/pnpm-workspace.yaml
        {"workspaces": ["../*", "link"], "packages": ["../*", "*"], "dependencies": {"far": "file:../outside"},
         "imports": {"#up": "../outside/index.ts"}}
        -- repo/Cargo.toml repo/pyproject.toml
        pythonpath = ["../outside", "link"]
        dependencies = {far = {path = "../outside"}}
        -- repo/src/lib.rs
        use far::a;
        -- repo/a.py
        import far
        -- repo/db.ts
        -- repo/a.ts
        import "db"; import "far"; import "#up";
        -- repo/a.go
        package a
        import "far"
        """,
    )
    (tmp_path / "repo/link").symlink_to(tmp_path / "outside")
    (tmp_path / "repo/link.json").symlink_to(tmp_path / "outside/tsconfig.json")
    for path in ("a.ts", "a.go", "a.py", "src/lib.rs"):
        assert imported(tmp_path / "repo", path) == set()


@pytest.mark.parametrize(
    "config",
    [
        "[" * 100_000,
        '{"extends": 1, "references": [1], "compilerOptions": {"paths": {"*": 1}, "baseUrl": []}, "workspaces": 1}',
        '{"compilerOptions": {"baseUrl": "' + "a/" * 5000 + '"}, "workspaces": ["**/**/**"], "imports": {"#a": [{}]}}',
        '{"compilerOptions": {"baseUrl": "\\u0000"}, "main": "."',
        "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}, *a{n}]}}\n" for n in range(40)),
    ],
    ids=["deep", "wrong types", "long", "cut short", "merges that multiply"],
)
def test_a_strange_config_leaves_relative_imports_working(tmp_path, config):
    names = "tsconfig.json package.json pnpm-workspace.yaml"
    write(tmp_path, f'-- {names}\n{config}\n-- b.ts\n-- a.ts\nimport "./b"; import "c"; import "#a"\n')
    assert imported(tmp_path, "a.ts") == {(1, "b.ts")}


def test_a_file_that_changes_its_namespace_is_noticed(tmp_path):
    write(tmp_path, "-- Db.cs\nnamespace Old; class Db {}\n-- A.cs\nusing New;\nclass A { Db a; }\n")
    assert imported(tmp_path, "A.cs") == set()
    write(tmp_path, "-- Db.cs\nnamespace New;  class Db {}\n")
    assert imported(tmp_path, "A.cs") == {(1, "Db.cs")}
