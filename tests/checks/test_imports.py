import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.checks.manifests import manifest_of
from tests.checks.support import expect, forbid, violations

SOURCES = {
    ("requests", "a.py"): '''
        import requests  HIT
        import os, requests.auth as auth  HIT
        from requests import (  HIT
            get, post)
        from requests.adapters import *  HIT
        def lazy():
            import requests  HIT
            return importlib.import_module("requests.auth")  HIT
        __import__('requests')  HIT
        importlib.import_module(name="requests")  HIT
        import requests_mock, grequests, my.requests
        from . import requests
        from .requests import get
        from app import requests
        # import requests
        """import requests"""
        print("requests")
    ''',
    ("urllib.request", "a.py"): """
        from urllib import parse, request  HIT
        import urllib.request  HIT
        from urllib import parse
        import urllib
    """,
    ("PyYAML", "a.py"): "import yaml  HIT\nimport ruamel.yaml",
    ("typing-extensions", "a.py"): "from typing_extensions import Self  HIT",
    ("google-cloud-storage", "a.py"): "from google.cloud import storage  HIT\nfrom google.cloud import bigquery",
    ("lodash", "a.tsx"): """
        import _ from "lodash";  HIT
        import type { A } from 'lodash/fp';  HIT
        import {  HIT
          get,
        } from "lodash";
        import "lodash";  HIT
        export * from "lodash";  HIT
        import x = require("lodash");  HIT
        const y = require(`lodash/get.js`);  HIT
        const z = await import(/* lazy */ "lodash");  HIT
        import d from "npm:lodash@4/get";  HIT
        import e from "lodash-es";
        import f from "./lodash";
        import g from "@scope/lodash";
        import h from "lodash.get";
        export default "lodash";
        log("lodash"); // require("lodash")
    """,
    ("fs", "a.mjs"): 'import a from "node:fs/promises"  HIT\nimport b from "fs-extra"',
    ("node:*", "a.ts"): 'import a from "node:fs"  HIT\nimport b from "node-fetch"',
    ("lodash*", "a.ts"): 'import a from "lodash-es"  HIT\nimport b from "./lodash"',
    ("flask-*", "a.py"): "import flask_login  HIT\nimport flask",
    ("flask-*", "requirements.txt"): "Flask-Login  HIT\nflask",
    ("node:fs", "a.cjs"): 'require("fs")  HIT',
    ("@aws-sdk/*", "a.ts"): 'import a from "@aws-sdk/client-s3"  HIT\nimport b from "@aws-sdk-x/a"',
    ("axios", "a.vue"): """
        <template><p>import a from "axios"</p></template>
        <script setup lang="ts">
        import axios from "axios"  HIT
        </script>
    """,
    ("github.com/pkg/errors", "a.go"): """
        package a
        import "github.com/pkg/errors"  HIT
        import (
            "errors"
            e "github.com/pkg/errors/v2"  HIT
            _ `github.com/pkg/errors`  HIT
            "github.com/pkg/errorsx"
        )
        var s = "github.com/pkg/errors"
    """,
    ("axios", "a.astro"): '---\nimport a from "axios"  HIT\n---\n<p>import a from "axios"</p>',
    ("gin", "a.go"): 'package a\nimport "github.com/gin-gonic/gin/render"  HIT\nimport "github.com/me/app/gin"',
    ("zap", "go.mod"): "require go.uber.org/zap v1.27.0  HIT\nrequire github.com/a/zapper v1.0.0",
    ("errors", "a.go"): 'package a\nimport "errors"  HIT\nimport "github.com/pkg/errors"',
    ("junit", "A.java"): "import org.junit.Test;  HIT\nimport org.junit.jupiter.api.Test;",
    ("lombok", "B.java"): "@lombok.Data  HIT\nclass B { int n = lombok.MAX; }",
    ("GuzzleHttp", "global.php"): "<?php\nnew GuzzleHttp\\Client();  HIT\nnew App\\GuzzleHttp\\A(new GuzzleHttp());",
    ("GuzzleHttp", "spaced.php"): "<?php\nnamespace App;\nnew GuzzleHttp\\Client();",
    ("serde-json", "a.rs"): """
        use serde_json::{Value, json};  HIT
        pub(crate) use ::serde_json as j;  HIT
        use {std::io, serde_json::Map};  HIT
        extern crate serde_json;  HIT
        use crate::serde_json;
        use serde_json5::Value;
    """,
    ("chrono", "a.rs"): """
        fn f() -> chrono::Duration {  HIT
            println!("{}", chrono::Utc::now());  HIT
            g("chrono::Utc"); // chrono::Utc
            my::chrono::now()
        }
    """,
    ("time", "a.rs"): "use std::time;\nfn f() { time::Instant::now(); }",
    ("glob", "a.rs"): "struct Glob;\nfn f() { Glob::new(); }",
    ("config", "a.rs"): "mod config;\nuse config::Settings;",
    ("rand", "a.rs"): "use fastrand as rand;\nfn f() { rand::bool(); }",
    ("log", "a.rs"): "use log::{self, Log};  HIT\nfn f() { log::set_logger(L); }  HIT",
    ("anyhow", "a.rs"): "use anyhow::anyhow;  HIT\nfn f() -> anyhow::Result<()> {}  HIT",
    ("okio", "A.kt"): "fun f(e: okio.IOException) {}  HIT",
    (
        "Serilog",
        "A.cs",
    ): "class A { void F() {\nSerilog.Log.Debug(a);  HIT\nserilog.Log.Debug(a); Serilog.Flush();\n} }",
    (
        "symfony/http-client",
        "a.php",
    ): "<?php\nuse Symfony\\Component\\HttpClient\\A;  HIT\nuse Symfony\\Component\\Yaml;",
    ("psr/http-message", "a.php"): "<?php\nuse Psr\\Http\\Message\\A;  HIT\nuse Psr\\Http\\Client\\A;",
    ("requests", "setup.py"): """
        import requests  HIT
        BASE = ["requests>=2"]  HIT
        WORDS = ["requests"]
        setup(
            name="requests", keywords=WORDS,
            install_requires=BASE + read("requests"),
            extras_require={"requests": ["requests-mock"],
                "web": ('Requests[socks]; os_name == "nt"',)},  HIT
        )
    """,
    ("requests", "setup.cfg"): """
        [metadata]
        keywords =
            requests
        [options]
        install_requires =
            six
            # requests

            requests>=2  HIT
        packages = requests
        [options.extras_require]
        web = requests  HIT
    """,
    ("std::sync::Mutex", "a.rs"): "use std::{io, sync::{Arc, Mutex}};  HIT\nuse std::sync::Arc;",
    ("org.joda.time", "A.java"): """
        package org.joda.time.mine;
        import org.joda.time.DateTime;  HIT
        import static org.joda.time.DateTime.*;  HIT
        import org.joda.timex.A;
        class A {
            org.joda.time.Period p;  HIT
            String s = "org.joda.time.Period";
        }
    """,
    (
        "com.google.guava:guava",
        "A.java",
    ): "import com.google.common.collect.Lists;  HIT\nimport com.google.gson.Gson;",
    ("org.mockito:mockito-core", "A.kt"): "import org.mockito.Mockito as M  HIT\nimport org.mockito.*  HIT\n",
    ("lombok", "A.java"): "import lombok.Data;  HIT\nclass A { void f() { lombok.size(); } }",
    ("Newtonsoft.Json", "A.cs"): """
        using Newtonsoft.Json;  HIT
        global using static Newtonsoft.Json.JsonConvert;  HIT
        using J = global::Newtonsoft.Json.Linq.JObject;  HIT
        using System.Text.Json;
        class A { object F() => Newtonsoft.Json.JsonConvert.Null; }  HIT
    """,
    ("net-http", "a.rb"): """
        require "net/http"  HIT
        Kernel.require('net/http/post')  HIT
        autoload :HTTP, "net/http"  HIT
        require_relative "net/http"
        params.require("net/http")
    """,
    ("GuzzleHttp", "a.php"): r"""
        <p>use GuzzleHttp\Client;</p>
        <?php
        use GuzzleHttp\Client as C;  HIT
        use GuzzleHttp\{Pool, Psr7\Request};  HIT
        use function GuzzleHttp\json_decode;  HIT
        use App\GuzzleHttp;
        $xml = '<?xml version="1.0"?>';
        new \GuzzleHttp\Client();  HIT
        echo '\GuzzleHttp\Client';
    """,
    ("legacy/db.php", "a.php"): "<?php\nrequire_once('legacy/db.php');  HIT\ninclude 'other/db.php';",
    ("boost", "a.cpp"): """
        #include <boost/asio.hpp>  HIT
        #  include "boost/any.hpp"  HIT
        #include <booster.h>
        // #include <boost/asio.hpp>
    """,
    ("zlib", "a.c"): "#include <zlib.h>  HIT\n",
    ("requests", "pyproject.toml"): """
        [project]
        name = "requests"
        keywords = ["requests"]
        dependencies = [
            "Requests[socks]>=2",  HIT
            "requests-mock",
            # "requests",
        ]
        optional-dependencies.web = ['requests ; python_version < "3.12"']  HIT
        [dependency-groups]
        dev = [{ include-group = "requests" },
            "requests"]  HIT
        [tool.poetry.group.test.dependencies]
        requests = { version = "2", extras = ["requests"] }  HIT
        [tool.poetry.dependencies.requests]  HIT
        [[tool.mypy.overrides]]
        module = ["requests"]
    """,
    ("yaml", "requirements/dev.txt"): """
        PyYAML==6.0  HIT
        pyyaml  HIT
        -e git+https://example.invalid/a.git#egg=PyYAML  HIT
        # pyyaml
        types-PyYAML
        -r pyyaml
    """,
    ("requests.auth", "requirements-dev.txt"): "requests",
    ("lodash", "web/package.json"): """
        {"name": "lodash",
         "scripts": {"lodash": "x"},
         "dependencies": {
           "lodash": "^4",  HIT
           "old": "npm:lodash@3",  HIT
           "lodash-es": "^4"},
         "devDependencies": {"@types/lodash": "4",
           "lodash": "4"},  HIT
         "overrides": {"lodash": "4"}}
    """,
    ("github.com/pkg/errors", "go.mod"): """
        module github.com/pkg/errors
        require github.com/pkg/errors v0.9.1  HIT
        require (
            github.com/pkg/errors/v2 v2.0.0  HIT
            github.com/pkg/errors v0.9.1 // indirect
        )
        exclude (
            github.com/pkg/errors v0.8.0
        )
    """,
    ("serde_json", "Cargo.toml"): """
        [features]
        serde_json = []
        [dependencies]
        serde-json.workspace = true  HIT
        json = { package = "serde_json", version = "1" }  HIT
        other = { features = ["serde_json"] }
        [target.'cfg(unix)'.dev-dependencies.serde_json]  HIT
    """,
    ("com.google.common", "pom.xml"): """
        <dependency>
          <groupId>com.google.guava</groupId>
          <artifactId>guava</artifactId>  HIT
        </dependency>
        <!-- <dependency><groupId>com.google.guava</groupId><artifactId>guava</artifactId></dependency> -->
        <dependency>
          <exclusions><exclusion>
            <groupId>com.google.guava</groupId><artifactId>guava</artifactId>
          </exclusion></exclusions>
          <groupId>a</groupId><artifactId>b</artifactId>
        </dependency>
    """,
    ("org.projectlombok:lombok", "app/build.gradle"): """
        compileOnly 'org.projectlombok:lombok:1.18'  HIT
        annotationProcessor("org.projectlombok:lombok")  HIT
        api group: 'org.projectlombok', name: 'lombok', version: '1'  HIT
        // api 'org.projectlombok:lombok:1'
        api 'org.projectlombok:lombok-mapstruct-binding:1'
    """,
    ("org.joda.time", "build.gradle.kts"): 'implementation("joda-time:joda-time:2")  HIT',
    ("Newtonsoft.Json", "a.csproj"): '<PackageReference Include="Newtonsoft.Json" Version="13" />  HIT',
    ("httparty", "Gemfile"): 'gem "httparty", "~> 0.2"  HIT\ngem "httparty-x"',
    ("GuzzleHttp", "composer.json"): '{"require": {"guzzlehttp/guzzle": "7"}}  HIT',
    ("requests", "README.md"): "import requests",
}


@pytest.mark.parametrize(("match", "path"), SOURCES)
def test_every_spelling_fires_and_nothing_else(match, path):
    expect(forbid(match), path, SOURCES[match, path])


def test_a_language_narrows_code_and_manifests():
    check = forbid("yaml", language="python")
    expect(check, "a.js", 'import "yaml"')
    expect(check, "package.json", '{"dependencies": {"yaml": "2"}}')
    expect(check, "requirements.txt", "pyyaml  HIT")


@pytest.mark.parametrize(
    ("fix", "statement", "fixed"),
    [
        ("httpx", "from requests import get", "from httpx import get"),
        ("import httpx", "import requests", "import httpx"),
        ("import httpx", "import os, requests", None),
    ],
)
def test_a_fix_keeps_the_other_imports(fix, statement, fixed):
    assert [found.fix for found in violations(forbid("requests", fix=fix), "a.py", statement)] == [fixed]


@given(st.data())
def test_a_half_typed_manifest_is_read_as_far_as_it_goes(data):
    path, whole = data.draw(st.sampled_from([(path, text) for (_, path), text in SOURCES.items() if manifest_of(path)]))
    cut = data.draw(st.integers(0, len(whole)))
    text = whole[:cut] + data.draw(st.text("[]{}\"'=,\n#<")) + whole[data.draw(st.integers(cut, len(whole))) :]
    for package, start, end in manifest_of(path)[1](text):
        assert isinstance(package, str)
        assert 0 <= start <= end <= len(text)
