"""An import is resolved against the files of its own moment: the commit, the index, or the disk as it is now."""

import json

import pytest

from sidecar.checks.past_tree import OverlaidTree, at_commit, in_index
from tests.lsp_client import editor

RULE = {"kind": "depends", "files": ["ui/"], "match": "db/"}


def alias(repo, target):
    repo.write("tsconfig.json", json.dumps({"compilerOptions": {"paths": {"store": [target]}}}))


def flagged(repo, *options, code):
    return [found["path"] for found in repo.json("lint", *options, code=code)["findings"]]


@pytest.fixture
def shop(repo):
    for path in ("db/pool.ts", "api/client.ts", "ui/other.ts"):
        repo.write(path, f"// {path}\n")
    alias(repo, "./api/client.ts")
    repo.commit()
    repo.add("Views use the API", checks=[RULE])
    return repo


def test_a_finding_names_both_ends(shop):
    shop.write("ui/a.ts", 'import "../db/pool";\n')
    assert "ui/a.ts imports db/pool.ts" in shop.json("lint", code=1)["findings"][0]["message"]


def test_staged_code_is_resolved_by_the_staged_config(shop):
    shop.write("ui/a.ts", 'import "store";\n')
    alias(shop, "./db/pool.ts")
    shop.git("add", "-A")
    alias(shop, "./api/client.ts")
    assert flagged(shop, "--staged", code=1) == ["ui/a.ts"]
    assert flagged(shop, code=0) == []


def test_old_code_is_resolved_by_the_old_config(shop):
    alias(shop, "./db/pool.ts")
    shop.write("ui/a.ts", 'import "store";\n')
    shop.commit()
    (shop.root / "tsconfig.json").unlink()
    shop.write("ui/a.ts", 'import "../db/pool";\n')
    assert flagged(shop, "--diff", "HEAD", code=0) == []


async def test_the_editor_notices_a_changed_config(shop):
    async with editor(shop.root) as opened:
        assert not await opened.open("ui/a.ts", 'import "store";\n').diagnostics()
        alias(shop, "./db/pool.ts")
        assert len(await opened.open("ui/b.ts", 'import "store";\n').diagnostics()) == 1


def test_a_malformed_config_is_told(shop):
    shop.write("ui/a.ts", 'import "store";\n')
    shop.write("tsconfig.json", '{"compilerOptions": {')
    assert any("tsconfig.json" in notice for notice in shop.json("lint")["notices"])


def test_a_tree_shows_a_commit_the_index_or_some_edits(shop):
    shop.git("mv", "db", "data")
    shop.write("api/client.ts", "staged")
    shop.git("add", "-A")
    shop.write("api/client.ts", "unstaged")
    shop.write("new/a.ts", "untracked")
    (shop.root / "ui/other.ts").unlink()
    checkout = shop.project().checkout
    for tree, folders, text in (
        (at_commit(checkout, "HEAD"), {"api", "db", "ui"}, "// api/client.ts\n"),
        (in_index(checkout), {"api", "data", "ui"}, "staged"),
        (OverlaidTree(shop.root, lambda: {"new/a.ts": None, "b/c.ts": b""}), {"api", "data", "b"}, "unstaged"),
    ):
        assert {path.split("/")[0] for path in tree.paths() if path.endswith(".ts") and tree.is_file(path)} == folders
        assert not tree.is_folder("new")
        assert tree.text("api/client.ts") == text
