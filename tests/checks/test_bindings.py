import pytest

from sidecar.checks.bindings import aliases, bindings
from sidecar.checks.source import Source

CASES = {
    "a.py": (
        "import os.path, numpy as np\nfrom a.b import (c as d,  # e\n f)\nfrom . import g\nfrom h import *\n",
        {"os": "os", "np": "numpy", "d": "a.b.c", "f": "a.b.f", "g": ".g"},
        ["h"],
    ),
    "a.ts": (
        """import cp, { exec as run, spawn, default as whole } from "node:child_process";
        import * as fs from "fs"; import old = require("old"); export { hidden } from "other";
        const { a, b: c, d = 1, e: { f } } = require("m"), g = require("m").h, i = await import("n");""",
        {"cp": "child_process", "run": "child_process.exec", "spawn": "child_process.spawn", "whole": "child_process"}
        | {"fs": "fs", "old": "old", "a": "m.a", "c": "m.b", "d": "m.d", "f": "m.e.f", "g": "m.h", "i": "n"},
        [],
    ),
    "a.go": (
        'package a\nimport (\n"math/rand/v2"\nx "os/exec"\n. "fmt"\n_ "embed"\n"gopkg.in/yaml.v3"\n)',
        {"rand": "math/rand/v2", "x": "os/exec", "yaml": "gopkg.in/yaml.v3"},
        ["fmt"],
    ),
    "a.rs": (
        "pub(crate) use std::{process::{self, exit as quit}, io::*};\nextern crate a as b;",
        {"process": "std::process", "quit": "std::process::exit", "b": "a"},
        ["std::io"],
    ),
    "A.java": ("import static a.B.c;\nimport a.D;\nimport e.*;", {"c": "a.B.c", "D": "a.D"}, ["e"]),
    "A.kt": ("import a.B as C\nimport d.*\n", {"C": "a.B"}, ["d"]),
    "A.cs": ("using A.B;\nusing C = D.E;\nusing static F.G;", {"C": "D.E"}, ["A.B", "F.G"]),
    "a.php": ("<?php\nuse A\\{B, C as D};", {"B": "A\\B", "D": "A\\C"}, []),
    "a.md": ("import os", {}, []),
}


@pytest.mark.parametrize("path", CASES)
def test_local_names_lead_to_full_names(path):
    text, names, modules = CASES[path]
    source = Source(path, text)
    assert aliases(source) == names
    assert [one.name for one in bindings(source) if one.local == "*"] == modules
