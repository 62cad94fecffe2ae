"""What Windows and macOS do differently, as far as any machine can show it."""

import os
import sys
import unicodedata
from pathlib import PureWindowsPath

import pytest

from sidecar.disk import files
from sidecar.model.errors import InvalidError, RefusedError
from sidecar.workspace.names import workspace_name
from tests.support import Repo

NO_PICKLE = {"kind": "import", "match": "pickle"}


def test_a_checkout_with_windows_line_ends_is_unchanged_until_it_is_edited(repo, tmp_path):
    repo.write("generated/api.txt", "one\ntwo\n")
    repo.add("Never edit generated code", checks=[{"kind": "frozen", "files": ["generated/"]}])
    repo.cli("sync")
    repo.commit()
    repo.git("clone", "-q", "-c", "core.autocrlf=true", ".", str(tmp_path / "windows"))
    clone = Repo(tmp_path / "windows")
    assert (clone.root / "generated/api.txt").read_bytes() == b"one\r\ntwo\r\n"
    clone.cli("lint")
    clone.cli("sync")
    assert clone.git("status", "--porcelain") == ""
    clone.write("generated/api.txt", "one\r\n2\r\n")
    assert [finding["path"] for finding in clone.json("lint", code=1)["findings"]] == ["generated/api.txt"]


def test_every_file_that_we_write_has_a_name_that_each_system_takes(repo, home, tmp_path):
    for title in ("CON", "con", "nul.txt", 'a:b*c?"d" <e>|f\\g/h.'):
        repo.add(title, scope=title)
    repo.add("AUX", globally=True)
    repo.cli("sync")
    repo.cli("search", "con")
    repo.cli("export", "madr", "--output", tmp_path / "adrs")
    written = [path for top in (repo.root / ".decisions", tmp_path / "adrs", home) for path in top.rglob("*")]
    assert len({str(path).casefold() for path in written}) == len(written) > 8
    for name in (path.name for path in written):
        assert not set(name) & set('<>:"\\|?*')
        assert name.partition(".")[0].lower() not in ("con", "nul", "aux")
        assert not name.endswith((".", " "))


def test_a_folder_name_as_macos_spells_it_answers_to_the_typed_one(tmp_path):
    Repo.create(tmp_path / unicodedata.normalize("NFD", "Café")).add("Use tabs")
    assert Repo(tmp_path).json("list", "--project", "café")["total"] == 1


def test_names_that_differ_only_in_case_get_folders_that_macos_tells_apart(tmp_path):
    Repo.create(tmp_path / "a" / "straße").add("Use tabs")
    assert Repo.create(tmp_path / "b" / "STRASSE").project().name == "strasse-2"


@pytest.mark.parametrize("name", ["con", "NUL", "aux.app", "com1", "shop."])
def test_windows_refuses_the_workspace_names_that_it_cannot_store(name, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        assert workspace_name("console") == "console"
        with pytest.raises(InvalidError, match="Windows"):
            workspace_name(name)


def test_on_windows_a_write_waits_for_a_reader_to_close_the_file(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], os.replace

    def replace_when_closed(new, old):
        if refusals:
            raise refusals.pop()
        replace(new, old)

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(os, "replace", replace_when_closed)
        files.write_atomic(tmp_path / "file", b"new")
    assert (tmp_path / "file").read_bytes() == b"new"


@pytest.mark.parametrize("path", ["//host/share/adr", r"\\host\share", "D:/adr"])
def test_a_path_on_another_drive_is_refused_without_being_looked_at(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.delattr(os.path, "realpath")
        with pytest.raises(RefusedError):
            files.inside(PureWindowsPath("C:/shop"), path)


def test_a_repository_reached_through_a_link_is_the_same_project(repo, tmp_path):
    """On macOS, /tmp and /var are links."""
    (tmp_path / "link").symlink_to(repo.root)
    repo.write("src/app.py", "import pickle\n")
    file = tmp_path / "link/src/app.py"
    added = repo.add("No pickle", files=[str(file)], checks=[NO_PICKLE])
    assert added.files == ("src/app.py",)
    assert [finding["path"] for finding in repo.json("lint", file, code=1)["findings"]] == ["src/app.py"]
    assert [found["id"] for found in repo.json("why", file)["results"]] == [added.id]


def test_a_pipe_gets_utf_8_whatever_the_code_page(repo):
    repo.add("Показывать цены в 円")
    assert "Показывать цены в 円" in repo.decide("list", env={"PYTHONIOENCODING": "cp1252"}).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_names_that_are_not_utf_8_stop_nothing(tmp_path):
    odd = os.fsdecode(b"caf\xe9")
    repo = Repo.create(tmp_path / odd, commit=False)
    repo.write(f"docs/{odd}/notes.md", "Notes\n")
    repo.write(f"{odd}.py", "import pickle\n")
    repo.write("app.py", "import pickle\n")
    repo.commit()
    repo.git("config", "user.name", odd)
    repo.add("No pickle", checks=[NO_PICKLE])
    assert repo.json("list")["total"] == 1
    assert len(repo.json("why", "app.py")["results"]) == 1
    assert len(repo.json("lint", code=1)["findings"]) == 2
