import subprocess
import sys

import pytest

from sidecar.relevance import anchors, lint, on_file
from sidecar.service import decisions, pinning
from tests.relevance.support import adr, listed, shown
from tests.support import CALLER, Repo

CART = """\
class Cart:
    def add(self, item):
        self.items.append(item)

    def total(self):
        return sum(self.items)
"""


def anchored(repo, path):
    return [node.id for node in anchors.anchored(repo.project().snapshot(), path)]


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("src/cart.py", "src/cart.py", "lib/src/cart.py"),
        ("src/", "src/deep/cart.py", "source/cart.py"),
        ("*.sql", "db/one.sql", "db/one.py"),
        ("{web,app}/**/*.{ts,tsx}", "app/ui/button.tsx", "api/button.tsx"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/new/page.tsx"),
    ],
)
def test_a_glob_anchors_the_files_that_it_matches(repo, pattern, inside, outside):
    repo.add("Alpha", files=[pattern])
    assert anchored(repo, inside) == ["general-001"]
    assert anchored(repo, outside) == []


def test_a_negated_glob_takes_files_back(repo):
    repo.add("Alpha", files=["src/**", "!src/generated/**"])
    assert (anchored(repo, "src/a.py"), anchored(repo, "src/generated/a.py")) == (["general-001"], [])


def test_a_symbol_anchor_moves_with_its_symbol_and_is_flagged_when_that_goes(repo):
    repo.write("cart.py", CART)
    repo.add("Alpha", files=["cart.py::Cart.total"])
    assert shown(repo, "cart.py") == [("general-001", "anchor", 5)]
    assert shown(repo, "cart.py", text="import os\n\n" + CART) == [("general-001", "anchor", 7)]
    assert anchors.problems(repo.project().snapshot(), "cart.py", CART) == []

    renamed = CART.replace("def total", "def amount") + "# total was here\n"
    repo.write("cart.py", renamed)
    [problem] = anchors.problems(repo.project().snapshot(), "cart.py", renamed)
    assert (problem.severity, problem.kind) == ("info", "dead-anchor")
    assert [dead.anchor for dead in anchors.dead(repo.project().snapshot())] == ["cart.py::Cart.total"]
    assert shown(repo, "cart.py") == [("general-001", "anchor", 0)]


def test_anchors_and_checks_follow_a_file_through_staged_and_committed_renames(repo):
    repo.write("src/cart.py", CART + "import pickle\n")
    repo.commit()
    repo.add("Alpha", files=["src/cart.py"], checks=[{"kind": "import", "match": "pickle"}])
    repo.git("mv", "src/cart.py", "src/basket.py")
    assert anchored(repo, "src/basket.py") == ["general-001"]

    repo.commit()
    repo.git("mv", "src/basket.py", "trolley.py")
    repo.write("trolley.py", CART + "import pickle\n# moved\n")
    repo.commit()
    assert (anchored(repo, "trolley.py"), anchored(repo, "src/basket.py")) == (["general-001"], [])
    assert [finding.path for finding in lint.lint(repo.project().snapshot()).findings] == ["trolley.py"]
    assert anchors.dead(repo.project().snapshot()) == []


@pytest.mark.parametrize("lines_kept", [0, 40], ids=["deleted", "renamed"])
def test_a_symbol_anchor_follows_its_symbol_when_the_file_is_split(repo, lines_kept):
    rest = "".join(f"rate_{n} = {n}\n" for n in range(40))
    repo.write("shop.py", CART + "def main(): pass\n" + rest)
    repo.commit()
    repo.add("Alpha", files=["shop.py::Cart.total"])
    repo.add("Beta", files=["shop.py::main"])
    repo.git("rm", "-q", "shop.py")
    repo.write("shop/cart.py", CART + "def main(): pass\n")
    repo.write("shop/cli.py", "from .cart import Cart\ndef main(): Cart().total()\n")
    repo.write("shop/rates.py", "".join(rest.splitlines(keepends=True)[:lines_kept]))
    repo.git("add", "-A")
    assert (anchored(repo, "shop/cart.py"), anchored(repo, "shop/cli.py")) == (["general-001"], [])

    repo.commit()
    repo.git("mv", "shop/cart.py", "shop/basket.py")
    assert shown(repo, "shop/basket.py") == [("general-001", "anchor", 5)]
    assert [dead.anchor for dead in anchors.dead(repo.project().snapshot())] == ["shop.py::main"]


def test_a_partial_clone_follows_its_own_renames_and_downloads_nothing(repo, tmp_path):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.write("old.py", CART)
    repo.commit()
    repo.git("mv", "old.py", "cart.py")
    repo.write("cart.py", CART + "# one\n")
    repo.commit()
    repo.git("clone", "-q", "--filter=blob:none", repo.root.as_uri(), str(tmp_path / "partial"))
    clone = Repo(tmp_path / "partial")
    clone.add("Alpha", files=["cart.py"])
    packs = set(clone.root.glob(".git/objects/pack/*"))
    clone.git("mv", "cart.py", "basket.py")
    clone.write("basket.py", CART + "# two\n")
    clone.commit()
    assert anchored(clone, "basket.py") == ["general-001"]
    assert set(clone.root.glob(".git/objects/pack/*")) == packs


def test_a_mistyped_anchor_is_told_when_it_is_written(repo):
    repo.write("src/cart.py", CART)
    right = ["src/cart.py", "cart.py", "src/**", "*.sql", "src/cart.py::Cart.total", "!src/gone.py"]
    assert "notices" not in repo.json("add", "-d", "Alpha", *(f"-f{pattern}" for pattern in right))
    done = repo.cli("add", "-d", "Beta", "-fscr/**", "-fkart.py", "-fsrc/cart.py::Kart.total")
    assert done.stdout.splitlines()[1:] == [
        "general-002 is anchored to scr/**, which matches no file.",
        "general-002 is anchored to kart.py, which matches no file.",
        "general-002 is anchored to Kart.total, which is not in src/cart.py.",
    ]


def test_a_renamed_folder_takes_its_anchor_along_for_new_files_too(repo):
    repo.write("src/api/cart.py", CART)
    repo.commit()
    repo.add("Alpha", files=["src/api/**/*.py"])
    repo.git("mv", "src/api", "src/http")
    repo.commit()
    assert anchored(repo, "src/http/new.py") == ["general-001"]
    assert "since renamed to src/http/**/*.py" in listed(repo, "src/http/cart.py")["general-001"].reason


def test_a_folder_emptied_into_a_larger_one_does_not_claim_it(repo):
    repo.write("api/cart.py", CART)
    for name in "abc":
        repo.write(f"core/{name}.py", name)
    repo.commit()
    repo.add("Alpha", files=["api/"])
    repo.git("mv", "api/cart.py", "core/cart.py")
    (repo.root / "api").rmdir()
    assert (anchored(repo, "core/cart.py"), anchored(repo, "core/a.py")) == (["general-001"], [])


def test_a_rename_counts_only_on_the_branch_that_has_it(repo):
    repo.write("src/cart.py", CART)
    repo.commit()
    repo.add("Alpha", files=["src/cart.py"])
    repo.git("switch", "-qc", "rename")
    repo.git("mv", "src/cart.py", "src/basket.py")
    repo.commit()
    assert anchored(repo, "src/basket.py") == ["general-001"]
    repo.git("switch", "-q", "main")
    assert anchored(repo, "src/basket.py") == []


def test_an_anchor_to_nothing_is_flagged_in_the_file_that_holds_it(repo):
    text = '---\nfiles: ["src/gone/**", "README.md"]\n---\n# 1. Alpha\n\n## Decision\n\nIt is settled.\n'
    repo.write("docs/adr/0001-alpha.md", text)
    [problem] = anchors.problems(repo.project().snapshot(), "docs/adr/0001-alpha.md", text)
    assert (problem.line, problem.column, problem.end_column) == (2, 10, 21)
    assert [dead.anchor for dead in anchors.dead(repo.project().snapshot())] == ["src/gone/**"]


def test_only_decisions_in_force_are_anchored_and_a_successor_inherits(repo):
    repo.add("Alpha", files=["a.py"], status="proposed")
    repo.add("Beta", files=["a.py"], status="deprecated")
    repo.add("Gamma", files=["a.py"])
    assert anchored(repo, "a.py") == ["general-003"]
    repo.add("Delta", supersedes=["general-003"])
    assert anchored(repo, "a.py") == ["general-004"]
    found = listed(repo, "a.py")
    assert set(found) == {"general-001", "general-004"}
    assert [old.id for old in found["general-004"].replaces] == ["general-003"]
    decisions.delete(repo.project(), CALLER, "general-004")
    assert anchored(repo, "a.py") == ["general-003"]


def test_a_pin_shows_a_decision_without_narrowing_its_checks(repo):
    repo.write("cart.py", CART)
    repo.write("other.py", "import pickle\n")
    repo.add("Alpha", checks=[{"kind": "import", "match": "pickle"}])
    pinning.pin(repo.project(), CALLER, "general-001", "cart.py::total")
    assert shown(repo, "cart.py") == [("general-001", "anchor", 5)]
    assert shown(repo, "lib/cart.py", text=CART) == []
    assert shown(repo, "other.py") == [("general-001", "check", 1)]


def test_a_dismissal_holds_for_one_file_through_a_rename_until_it_is_pinned(repo):
    adr(repo, 1, "Use httpx for outgoing calls")
    for name in ("a.py", "b.py"):
        repo.write(name, f"import httpx\n{name[0]} = 1\n")
    repo.commit()
    pinning.dismiss(repo.project(), CALLER, "adr-001", "a.py")
    repo.git("mv", "a.py", "c.py")
    assert listed(repo, "c.py") == {}
    assert shown(repo, "b.py") == [("adr-001", "mention", 1)]
    assert pinning.pin(repo.project(), CALLER, "adr-001", "c.py").dismissed == ()
    assert shown(repo, "c.py")[0][:2] == ("adr-001", "anchor")


@pytest.mark.parametrize("in_git", [True, False])
def test_a_verdict_on_a_global_decision_holds_only_in_the_project_that_gave_it(tmp_path, in_git):
    here, there = ((Repo.create if in_git else Repo)(tmp_path / name) for name in ("here", "there"))
    for place in (here, there):
        place.write("src/cart.py", CART)
        place.write("client.py", "import httpx\n")
    name = here.add("Use httpx", globally=True).id
    pinning.pin(here.project(), CALLER, name, "src/cart.py::total")
    pinning.dismiss(here.project(), CALLER, name, "client.py")
    assert (shown(here, "src/cart.py"), shown(here, "client.py")) == ([(name, "anchor", 5)], [])
    assert (shown(there, "src/cart.py"), shown(there, "client.py")) == ([], [(name, "mention", 1)])

    pinning.dismiss(there.project(), CALLER, name, "src/cart.py")
    node = pinning.pin(there.project(), CALLER, name, "client.py")
    assert (shown(here, "src/cart.py"), shown(here, "client.py")) == ([(name, "anchor", 5)], [])
    assert str(tmp_path) not in str(node)


def test_a_pin_of_a_global_decision_follows_a_rename(repo):
    repo.write("src/cart.py", CART)
    repo.commit()
    name = repo.add("Alpha", globally=True).id
    pinning.pin(repo.project(), CALLER, name, "src/cart.py")
    repo.git("mv", "src/cart.py", "src/basket.py")
    assert anchored(repo, "src/basket.py") == [name]
    for workspace in ("store", "market"):  # the first has no table to move, and the second has
        repo.cli("init", "--workspace", workspace)
        assert anchored(repo, "src/basket.py") == [name]
    assert pinning.dismiss(repo.project(), CALLER, name, "src/basket.py").pinned == ()


def test_outside_git_a_decision_applies_under_its_own_folder(tmp_path):
    here, there = Repo(tmp_path / "here"), Repo(tmp_path / "there")
    for folder in (here, there):
        folder.write("src/a.py", "import httpx\n")
    here.add("Use httpx", files=["src/*.py"])
    here.add("Give httpx a timeout")
    assert [one[:2] for one in shown(here, "src/a.py")] == [("general-001", "anchor"), ("general-002", "mention")]
    assert anchored(Repo(here.root / "src"), "a.py") == ["general-001"]
    assert listed(there, "src/a.py") == {}


def test_a_detached_project_leaves_git_to_prepare(repo):
    repo.write("cart.py", CART)
    repo.commit()
    repo.add("Alpha", files=["cart.py"])
    project = repo.project()
    on_file.detach(project)
    repo.git("mv", "cart.py", "basket.py")
    assert on_file.for_file(project.snapshot(), "basket.py", weak=False) == []
    on_file.prepare(project.snapshot())
    assert [match.signal for match in on_file.for_file(project.snapshot(), "basket.py")] == ["anchor"]


def test_a_warm_look_up_reads_no_history_and_loads_nothing_heavy(repo):
    repo.write("src/cart.py", CART)
    repo.commit()
    repo.add("Alpha", files=["src/cart.py"])
    repo.git("mv", "src/cart.py", "src/basket.py")
    assert anchored(repo, "src/basket.py")
    script = (
        "import sys\n"
        "from sidecar.repo import history\n"
        "from sidecar.workspace import sidecar\nfrom sidecar.relevance import anchors\n"
        "del history.head, history.log, history.staged\n"
        "assert anchors.anchored(sidecar.Sidecar.here().project().snapshot(), 'src/basket.py')\n"
        "print(sys.modules.keys() & {'numpy', 'git', 'pydantic', 'ast_grep_py'})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=repo.root, text=True).strip() == "set()"
