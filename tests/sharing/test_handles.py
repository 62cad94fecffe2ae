import pytest
from msgspec.structs import replace
from sidecar.sharing.merging import absorb
from sidecar.sharing.renumbering import follow_moves

from sidecar.service import Sidecar
from sidecar.workspace.writing import new_change_id, writing
from tests.sharing.conftest import Machine
from tests.sharing.support import NO_LODASH, NO_MOMENT, take_one_handle
from tests.support import CALLER


def assert_each_cites_its_own(machine):
    assert machine.titles() == {"ui-001": "Never use moment", "ui-002": "Never use lodash"}
    assert "ui-001" in machine.text("a.js")
    expected = "\ufeff// See UI-002.\r\nimport 'lodash' // decide-ignore: ui-002 small\r\nlet id = 'ui-001'\r\n"
    assert (machine.root / "b.js").read_bytes() == expected.encode()
    assert machine.json("lint")["findings"] == []


@pytest.mark.parametrize(("how", "user"), [("--no-rebase", "one"), ("--rebase", "one"), ("--rebase", "two")])
@pytest.mark.parametrize("order", ["together", "decision first", "code first", "never shared", "uncommitted"])
def test_the_later_of_two_with_one_handle_is_renumbered_with_its_waivers(clone, order, how, user):
    one, two = clone("one"), clone("two", user)
    take_one_handle(one, two, order)
    assert two.pull(how)
    two.json("sync", "--check", code=1)
    reply = two.json("sync")
    assert (reply["references"], reply["unclear"]) == (["b.js:1", "b.js:2"], [])
    assert_each_cites_its_own(two)


def test_anyone_can_renumber_and_late_citations_follow(clone):
    one, two = clone("one"), clone("two")
    take_one_handle(one, two)
    two.git("push", "-q", "origin", "HEAD:feature")
    one.git("pull", "-q", "--no-rebase", "--no-commit", "origin", "feature")
    one.share()
    assert_each_cites_its_own(one)
    assert (one.root / "b.js").stat().st_mode & 0o100
    one.push()
    two.write("c.js", "// As ui-001 says.\n")
    two.commit()
    assert two.pull()
    assert two.json("sync")["references"] == ["c.js:1"]
    assert two.text("c.js") == "// As ui-002 says.\n"
    assert_each_cites_its_own(two)


def test_a_citation_that_history_cannot_place_is_reported(clone):
    one, two = clone("one"), clone("two")
    take_one_handle(one, two)
    two.pull()
    two.push()
    three = clone("three")
    three.write("c.js", "// As ui-001 says.\n")
    three.commit()
    assert three.json("sync")["unclear"] == ["c.js:1"]
    assert three.text("c.js") == "// As ui-001 says.\n"


@pytest.mark.parametrize("marker", ["decide-ignore", "Decide-ignore"])
def test_a_shallow_clone_does_not_give_out_an_id_that_is_still_waived(repo, tmp_path, marker):
    repo.write(".decisions/ui-001.md", "# Use tabs\n")
    repo.write("app.js", f"// {marker}: api-001, ui-002 left behind\n")
    repo.commit()
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))
    assert Machine(tmp_path / "shallow").add("Use spaces", scope="UI").id == "ui-003"


def test_an_enormous_id_in_a_file_makes_no_two_ids_alike(repo):
    repo.write(".decisions/big.md", "---\nid: ui-999999999\n---\n# Use tabs\n")
    assert len({repo.add(title, scope="UI").id for title in ("One", "Two", "Three")}) == 3
    assert repo.json("sync")["renumbered"] == []


def test_a_clone_that_never_saw_a_deleted_decision_does_not_reuse_its_id(clone):
    one = clone("one")
    one.add("Never use moment", **NO_MOMENT)
    one.share()
    one.git("rm", "-qr", ".decisions")
    one.commit()
    one.push()
    two = clone("two")
    assert two.add("Use dark mode", scope="UI").id == "ui-002"
    for title in ("Never use lodash", "Never use jQuery"):
        one.add(title, scope="UI")
    one.share()
    one.cli("delete", "ui-003")
    one.commit()
    one.push()
    two.pull()
    assert two.add("Use a grid", scope="UI").id == "ui-004"


@pytest.mark.parametrize("committed", [False, True])
def test_citations_follow_a_decision_that_a_server_renumbered(clone, committed):
    one, two = clone("one"), clone("two")
    one.write("theirs.js", "// See ui-001.\n")
    one.commit()
    one.push()
    two.pull()
    mine = two.add("Never use lodash", **NO_LODASH)
    two.write("mine.js", "import 'lodash' // decide-ignore: ui-001 small\n")
    if committed:
        two.commit()
    theirs = replace(mine, change_id=new_change_id(), title="Never use moment", checks=(), author="one")
    table = Sidecar(two.project().sidecar.home, None).project("two")
    with writing(table, CALLER) as change:
        absorbed = absorb(change, [theirs], "pulled", keep_handles=True)
    references = follow_moves(table, absorbed.moved)
    assert (references.updated, references.unclear) == ({"mine.js:1": ["ui-002"]}, ["theirs.js:1"])
    assert ("ui-002" in two.text("mine.js"), "ui-001" in two.text("theirs.js")) == (True, True)
    assert two.json("lint")["findings"] == []


@pytest.mark.parametrize("scope", ["Météo", "Me\u0301te\u0301o"])
def test_accents_are_folded_in_handles_and_file_names(repo, scope):
    repo.cli("add", "-s", scope, "-d", "Les températures du cœur")
    reply = repo.json("sync")
    assert reply["shared"][0]["id"] == "meteo-001"
    assert reply["written"][0].startswith(".decisions/les-temperatures-du-coeur-")
