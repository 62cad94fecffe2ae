"""Whatever a build file holds, imports resolve to paths within the repository, or to none."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.checks.past_tree import OverlaidTree
from sidecar.checks.resolve.dependencies import dependencies
from sidecar.checks.source import Source

SOURCES = {
    "app/src/a.ts": 'import "./b"; import "lib"; import "lib/x"; import "@/b"; import "#b"; import "@s/lib/x";',
    "app/a.go": 'package a\nimport ("./src"; "lib"; "lib/x"; "app/src")',
    "app/src/main.rs": '#[path = "b.rs"] mod c; use lib::x; use crate::b; use super::super::d; use self::c::e;',
    "app/src/a.py": "from . import b\nimport lib.x, x, src.b",
}
BESIDE = {".ts": "app/src/b.ts", ".go": "app/src/b.go", ".rs": "app/src/b.rs", ".py": "app/src/b.py"}
OTHERS = [*BESIDE.values(), "lib/x.ts", "lib/x/x.go", "lib/src/lib.rs", "lib/src/x.rs", "lib/x.py"]

PIECES = ". .. / \\ * ** ! # @ {a,b} [ é \0 C: lib app src x tsconfig.json ${configDir} file: workspace: npm: dist"
paths = st.lists(st.sampled_from([*PIECES.split(), "/", "./", "../", "../lib"]), max_size=5).map("".join)
values = st.recursive(
    paths | st.booleans() | st.integers(0, 1),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(paths, inner, max_size=3),
    max_leaves=4,
)
names = st.sampled_from(["lib", "lib/*", "*", "@/*", "#b", "@s/lib", ".", "./*", "./x"])


def shaped(**fields):
    """Mostly a table with the right keys, and sometimes anything."""
    return st.fixed_dictionaries({}, optional={key: one | values for key, one in fields.items()}) | values


def toml(value, joint=", "):
    if isinstance(value, dict):
        return "{" + joint.join(f"{json.dumps(key)} = {toml(one)}" for key, one in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


listed, by_name = st.lists(paths, max_size=3), st.dictionaries(names, paths | st.lists(paths, max_size=2), max_size=3)
located = shaped(path=paths, name=names, package=names, workspace=st.just(True))
crates = st.dictionaries(names, located, max_size=2)
tsconfig = shaped(
    compilerOptions=shaped(baseUrl=paths, paths=by_name),
    references=st.lists(located, max_size=2),
    **dict.fromkeys(("extends", "include", "exclude", "files"), listed),
).map(json.dumps)
package = shaped(
    name=names, main=paths, workspaces=listed, **dict.fromkeys(("exports", "imports", "dependencies"), by_name)
).map(json.dumps)
cargo = shaped(
    package=located,
    lib=located,
    bin=st.lists(located, max_size=2),
    dependencies=crates,
    workspace=shaped(dependencies=crates),
    patch=shaped(**{"crates-io": crates}),
    target=shaped(unix=shaped(dependencies=crates)),
).map(lambda data: toml(data, "\n")[1:-1])


def lines(*words):
    line = st.lists(st.sampled_from(words) | paths, max_size=5).map(" ".join)
    return st.lists(line, max_size=6).map("\n".join)


go = lines("module", "module app", "use", "require", "replace lib =>", "=>", "(", ")", '"', "`", "//", "lib", "v1.0.0")
python = lines("where =", "pythonpath =", "package_dir =", "[tool.setuptools.package-dir]", "[", "]", "{", "}", '"')
yaml = lines("packages:", "-", "&a", "*a", "<<:", "?", "[", "]", "!!set", "2020-13-45", "---")
CONFIGS = {
    "app/src/a.ts": {
        "tsconfig.json": tsconfig,
        "jsconfig.json": tsconfig,
        "package.json": package,
        "lerna.json": shaped(packages=listed).map(json.dumps),
        "pnpm-workspace.yaml": yaml,
    },
    "app/a.go": {"go.mod": go, "go.work": go},
    "app/src/main.rs": {"Cargo.toml": cargo},
    "app/src/a.py": {"pyproject.toml": python, "setup.cfg": python},
}


def resolved(path, configs):
    files = dict.fromkeys(OTHERS, b"") | {path: SOURCES[path].encode()} | configs
    tree = OverlaidTree(None, lambda: files)
    return {file for _, file in dependencies(Source(path, SOURCES[path]), tree)}, set(tree.unchecked)


@pytest.mark.parametrize("path", SOURCES)
@given(data=st.data())
def test_any_build_files_are_read_alike_however_they_were_saved(path, data):
    places = [(folder + name, text) for folder in ("", "app/", "lib/") for name, text in CONFIGS[path].items()]
    chosen = data.draw(st.lists(st.sampled_from(places), max_size=4))
    texts = {name: data.draw(text)[: data.draw(st.none() | st.none() | st.integers(0, 60))] for name, text in chosen}
    files, unchecked = resolved(path, {name: text.encode() for name, text in texts.items()})
    assert BESIDE[path[-3:]] in files
    assert not any(file.startswith("/") or ".." in file.split("/") for file in files)
    for encoding in ("utf-8", "utf-16-le"):
        saved = {name: ("\ufeff" + text.replace("\n", "\r\n")).encode(encoding) for name, text in texts.items()}
        assert resolved(path, saved) == (files, unchecked)
