"""What the editor shows and writes is about the file, decision and project that the user means."""

import json
from urllib.parse import unquote

import pytest
from pygls.exceptions import JsonRpcException

from sidecar.lsp import pages
from sidecar.lsp.projects import Projects, file_of
from sidecar.model.records import Node
from sidecar.service import Home, Sidecar
from tests.lsp_client import editor
from tests.support import Repo

NO_PICKLE = "---\nid: data-001\nchecks: [{kind: import, match: pickle}]\n---\n# Store JSON\n"


async def test_a_checked_project_follows_its_own_files_and_no_others(repo, tmp_path):
    repo.write(".decisions/json.md", NO_PICKLE)
    repo.write(".gitignore", "build/\n")
    repo.write("old.py", "import os\n")
    repo.commit()
    repo.write("build/made.py", "import pickle\n")
    Repo.create(repo.root / "inner").write("theirs.py", "import pickle\n")
    (link := tmp_path / "link").symlink_to(repo.root)
    async with editor(link) as ed:
        reply = await ed.command("check")
        assert (reply["total"], reply["root"]) == (0, link.as_uri())
        for path in ("build/made.py", "inner/theirs.py"):
            file = ed.open(path)
            assert await file.diagnostics() == []
            file.close()
        for path in ("old.py", "new.py"):  # as an agent in a terminal would
            repo.write(path, "import pickle\n")

        def listed():
            return {uri for uri, sent in ed.published.items() if sent.diagnostics}

        await ed.until(lambda: len(listed()) >= 2)
        assert (await ed.command("findings"))["total"] == 2
        assert listed() == {(link / "old.py").as_uri(), (link / "new.py").as_uri()}


async def test_a_write_touches_only_what_was_chosen(repo):
    pins = ["/app.py::load", "/app.py::save", "lib/*.py"]
    repo.write(".decisions/json.md", f"---\nid: data-001\npinned: {pins}\n---\n# Store JSON\n")
    repo.write(".decisions/utc.md", "---\nid: data-001\n---\n# Times are in UTC\n")
    for path in ("app.py", "lib/app.py", "alone.py"):
        repo.write(path, "def load(): ...\ndef save(): ...\n")
    async with editor(repo.root) as ed:
        (chosen,) = (await ed.command("list", words="json"))["results"]
        reply = await ed.command("unmark", id=chosen["key"], path=pins[0])
        assert reply["summary"].startswith(f"{chosen['id']} ")

        newest = (await ed.command("history"))["entries"][0]
        assert (await ed.command("page", id=newest["key"]))["decision"]["pinned"] == pins[1:]

        check = {"kind": "pattern", "language": "python", "rule": "- kind: call\n- kind: string"}
        with pytest.raises(JsonRpcException, match="under `any:`"):
            await ed.command("update", id=chosen["key"], checks=[check])

        with pytest.raises(JsonRpcException, match=r"\[Run\] \(command"):  # VS Code shows this in a notification
            await ed.command("reanchor", id=chosen["key"], old="[Run](command:x)", new="app.py")

        for path, anchor in {"app.py": "/app.py::load", "alone.py": "alone.py::load"}.items():
            start = await ed.command("template", uri=ed.open(path).uri, first=1, last=1)
            assert start["fields"]["files"] == [anchor]


def test_a_link_leads_to_its_project_after_vs_code_has_unquoted_it_twice(tmp_path):
    root = Repo.create(tmp_path / "C# 100%25").root
    state = Projects(Sidecar(Home(), root)).state_at(root)
    link = pages.link(state, Node(change_id="key", title=""), extension=True)
    (target,) = json.loads(unquote(unquote(link.partition("?")[2])))
    assert file_of(target["uri"]) == root
