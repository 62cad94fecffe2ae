import os
import subprocess
import sys

import pytest

from sidecar.formats import config
from sidecar.workspace.files import record_text
from sidecar.workspace.files.repo_files import RepoFiles

ADR = "# 1. Use queues\n\n## Status\n\nAccepted\n\n## Decision\n\nMail goes through a queue.\n"
PATH = "docs/adr/0001-use-queues.md"


def paths(project):
    return {node.id: node.path for node in project.snapshot().nodes()}


def age(root):
    """Files written this instant are looked at twice."""
    for file in (root, *root.rglob("*")):
        os.utime(file, (1e9, 1e9))


def test_new_files_and_folders_are_noticed_without_a_commit(repo):
    repo.write("packages/pay/index.js", "")
    project = repo.project()
    assert paths(project) == {}
    (repo.root / "docs/adr").mkdir(parents=True)
    assert paths(project) == {}
    repo.write(PATH, ADR)
    repo.write("packages/pay/docs/decisions/0002-cards.md", "# Cards\n")
    assert list(paths(project)) == ["adr-001", "adr-002"]
    repo.write("a/b/c/d/adr/0003-deep.md", "# Deep\n")
    repo.commit()
    (repo.root / PATH).unlink()
    assert list(paths(project)) == ["adr-003", "adr-002"]


def test_only_a_changed_file_is_parsed_again(repo, monkeypatch):
    repo.write(PATH, ADR)
    repo.write("docs/adr/0002-cards.md", "# Cards\n")
    repo.commit()
    project = repo.project()
    records = project.files.refresh()
    parsed, parse = [], record_text.parse
    monkeypatch.setattr(record_text, "parse", lambda path, *rest: parsed.append(path) or parse(path, *rest))
    repo.write("app.py", "")
    repo.commit()
    assert project.files.refresh() is records
    repo.write(PATH, ADR.replace("Accepted", "Rejected"))
    assert repo.project().snapshot().get("ADR 1").status == "rejected"
    assert parsed == [PATH]


def test_the_warm_path_loads_no_parser_and_runs_no_git(repo, tmp_path):
    repo.write(PATH, ADR)
    age(repo.root)
    script = f"""
import sys
from pathlib import Path
from sidecar.repo.checkout import Checkout
from sidecar.workspace.files.repo_files import RepoFiles
records = RepoFiles(Path.cwd(), Checkout.containing(Path.cwd()), Path({str(tmp_path / "cache")!r})).refresh()
print(len(records.nodes), sorted({{"yaml", "markdown_it", "pydantic", "subprocess"}} & sys.modules.keys()))
"""
    outputs = [subprocess.check_output([sys.executable, "-P", "-c", script], text=True) for _ in range(2)]
    assert "markdown_it" in outputs[0]
    assert outputs[1] == "1 []\n"


def test_a_repeated_number_leaves_the_older_handle_alone(repo):
    repo.write(PATH, ADR)
    repo.commit()
    repo.write("docs/adr/0001-accept-cards.md", "# Accept cards\n")
    expected = {"adr-001": PATH, "adr-001-accept-cards": "docs/adr/0001-accept-cards.md"}
    assert paths(repo.project()) == expected
    repo.commit()
    assert paths(repo.clone(repo.root.parent / "other").project()) == expected


def test_config_names_and_excludes_folders(repo):
    repo.write("handbook/choices/0001-x.md", "# X\n")
    repo.write("docs/adr/0002-y.md", "# Y\n")
    repo.write(config.PATH, '# Ours\n[adr]\nfolders = ["handbook/choices/"]\nexclude = ["docs/"]\n')
    assert list(paths(repo.project())) == ["adr-001"]
    config.update(repo.root, "workspace", "shop")
    config.update(repo.root, "remote.url", "https://decide.example.invalid")
    assert config.read(repo.root).workspace == "shop"
    config.update(repo.root, "remote.url", None)
    assert "# Ours" in (text := (repo.root / config.PATH).read_text())
    assert "remote" not in text


def test_nothing_outside_the_repository_is_read(repo, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "0001-secret.md").write_text(ADR)
    repo.write(config.PATH, '[adr]\nfolders = ["../outside"]\n')
    (repo.root / "adr").symlink_to(outside)
    (repo.root / ".decisions/secret.md").symlink_to(outside / "0001-secret.md")
    view = repo.project().snapshot()
    assert view.nodes() == []
    assert {problem.path for problem in view.problems} == {config.PATH, ".decisions/secret.md"}


def test_outside_git_only_folders_near_the_root_are_read(tmp_path):
    for path in (PATH, ".decisions/tabs.md", "photos/2020/adr/0002-x.md"):
        (tmp_path / "plain" / path).parent.mkdir(parents=True)
        (tmp_path / "plain" / path).write_text(ADR)
    records = RepoFiles(tmp_path / "plain", None, tmp_path / "cache").refresh()
    assert {node.id for node in records.nodes.values()} == {"adr-001", "tabs"}


def test_a_title_is_enough_and_a_handle_supersedes(repo):
    repo.write(PATH, ADR)
    repo.write(".decisions/use-tabs.md", "# Use tabs\n")
    repo.write(".decisions/streams.md", "---\ndecision: Use streams\nSupersedes: ADR-1\nfiles: a/**, *.{b,c}\n---\n")
    assert repo.json("get", "use-tabs")["decision"]["status"] == "active"
    assert repo.json("edit", "streams", "-d", "Use logs")["decision"]["files"] == ["a/**", "*.{b,c}"]
    assert repo.json("get", "adr-001")["decision"]["supersededBy"] == ["streams"]


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("files: [", "YAML"),
        ("files: *.ts", "quotes"),
        ("a: &a [x]\nb: [*a, *a]", "aliases"),
        ("files: " + "[" * 50_000, "nest"),
        ("files: !!python/object/apply:os.getcwd []", "YAML"),
        ("scope: a\nscope: b", "repeated"),
        ("file: src", "Did you mean `files`"),
        ("checks: [{kind: shell, match: x}]", "not a kind of check"),
        ("checks: [{kind: regex, match: '('}]", "("),
        ("status: depreciated", "not a status"),
        ("id: 'global:x-001'", "colon"),
        ("<<<<<<< HEAD\nscope: a\n=======\nscope: b\n>>>>>>> other", "conflict"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_used_is_a_problem(repo, header, cause):
    repo.write(".decisions/tabs.md", "# Use tabs\n")
    repo.write(".decisions/wrong.md", f"---\n{header}\n---\n# Wrong\n")
    [problem] = repo.project().snapshot().problems
    assert problem.path == ".decisions/wrong.md"
    assert cause in problem.message


def test_an_adr_gains_checks_and_a_status_through_an_overlay(repo):
    repo.write(PATH, "---\nfiles: [src/**]\n---\n" + ADR)
    before = (repo.root / PATH).read_bytes()
    repo.write("lib/mail.py", "import smtplib\n")
    repo.cli("edit", "adr-001", "-f", "lib/**", "--checks", '[{"kind": "import", "match": "smtplib"}]')
    [overlay] = (repo.root / ".decisions/overlays").iterdir()
    assert [found["id"] for found in repo.json("lint", code=1)["findings"]] == ["adr-001"]
    overlay.write_text("# Ask before changing\n" + overlay.read_text())
    repo.cli("deprecate", "adr-001")
    assert repo.json("lint")["findings"] == []
    assert overlay.read_text().startswith("# Ask before changing\n")
    assert "Edit that file" in repo.cli("edit", "adr-001", "-r", "Because.", code=1).output
    assert "git rm" in repo.cli("delete", "adr-001", code=1).output
    assert (repo.root / PATH).read_bytes() == before

    repo.write(PATH, ADR.replace("Accepted", "Rejected"))
    (repo.root / "docs/adr").rename(repo.root / "docs/decisions")
    node = repo.project().snapshot().get("adr-001")
    assert (node.status, node.files) == ("rejected", ("lib/**",))


def test_an_overlay_with_nothing_to_say_is_removed(repo):
    repo.write(PATH, ADR)
    repo.cli("deprecate", "adr-001")
    repo.cli("activate", "adr-001")
    assert list((repo.root / ".decisions/overlays").iterdir()) == []


def test_with_many_files_a_new_process_sees_an_edit_in_place_and_a_new_successor_at_once(repo, monkeypatch):
    monkeypatch.setattr("sidecar.workspace.snapshot.MANY_FILES", 0)
    file = repo.write(".decisions/a.md", "---\nid: a-001\nchecks: [{kind: import, match: left}]\n---\n# No left\n")
    repo.write("app.py", "import left\nimport rite\n")

    def lines(code=1):
        return [finding["line"] for finding in repo.json("lint", code=code)["findings"]]

    assert lines() == lines() == [1]
    with file.open("r+") as opened:
        opened.write("---\nid: a-001\nchecks: [{kind: import, match: rite}]")
    assert lines() == [2]
    repo.add("Anything goes", supersedes=["a-001"], private=True)
    assert lines(code=0) == []


def test_among_many_files_a_hand_edit_counts_at_once(repo):
    for number in range(1, 1_100):
        repo.write(f".decisions/ui-{number:03}.md", f"# Rule {number}\n")
    age(repo.root / ".decisions")
    project = repo.project()
    for _ in range(3):
        project.snapshot()
    (repo.root / ".decisions/ui-001.md").write_text("# Use tabs\n")
    assert project.snapshot().get("ui-001").title == "Use tabs"
