import re

import pytest

from tests.sharing.conftest import Machine
from tests.sharing.support import NO_LODASH, NO_MOMENT


@pytest.fixture
def clash(clone):
    """Two people took ui-001, each waived theirs, and the second has merged the first's work."""
    one, two = clone("one"), clone("two")
    for machine, name, fields in ((one, "moment", NO_MOMENT), (two, "lodash", NO_LODASH)):
        machine.add(f"Never use {name}", **fields)
        machine.write(f"{name}.js", f"import '{name}' // decide-ignore: ui-001 legacy\n")
        machine.write(f"{name}.csv", "ui-001,3\n")
        machine.share()
    one.push()
    assert two.pull()
    return two


def test_a_clash_fails_nothing_and_changes_no_file(clash):
    assert clash.json("lint")["findings"] == []
    assert clash.json("sync")["written"] == []
    assert clash.git("status", "--porcelain") == ""


def test_each_of_two_with_one_id_is_shown_and_found_by_its_long_form(clash):
    names = {title.split()[-1]: name for name, title in clash.titles().items()}
    assert all(re.fullmatch("ui-001-[0-9a-f]{4}", name) for name in names.values())
    assert all(name in clash.cli("get", "ui-001", code=1).output for name in names.values())
    waiver = f"// decide-ignore: {names['moment']} legacy"
    clash.write("new.js", f"import 'moment' {waiver}\n\nimport 'lodash' {waiver}\n")
    findings = [(found["id"], found["severity"]) for found in clash.json("lint", code=1)["findings"]]
    assert findings == [(names["lodash"], "warning"), (names["moment"], "info")]  # the second waiver is stale

    edited = clash.json("edit", names["moment"], "-r", "It is huge.")["decision"]
    assert (edited["id"], "id: ui-001\n" in clash.text(edited["path"])) == (names["moment"], True)
    clash.cli("delete", names["lodash"])
    assert clash.titles() == {"ui-001": "Never use moment"}
    assert clash.json("get", names["moment"])["decision"]["id"] == "ui-001"
    assert {found["kind"] for found in clash.json("lint")["findings"]} == {"stale-waiver"}


def test_a_shallow_clone_gives_out_no_id_that_is_still_named_or_that_a_fetch_reveals(repo, tmp_path):
    repo.write(".decisions/gone.md", "---\nid: ui-009\n---\n# Use frames\n")
    repo.commit()
    repo.git("rm", "-qr", ".decisions")
    repo.write(".decisions/ui-001.md", "# Use tabs\n")
    repo.write("app.js", "// decide-ignore: api-001, ui-002 left behind\n// See UI-003.\n// Not gui-004 or ui-404\n")
    repo.commit()
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))
    shallow = Machine(tmp_path / "shallow")
    assert shallow.add("Use spaces", scope="UI").id == "ui-004"
    shallow.git("fetch", "-q", "--unshallow")
    assert shallow.add("Use dark mode", scope="UI").id == "ui-010"


def test_an_enormous_id_in_a_file_makes_no_two_ids_alike(repo):
    repo.write(".decisions/big.md", "---\nid: ui-999999999\n---\n# Use tabs\n")
    assert len({repo.add(title, scope="UI").id for title in ("One", "Two", "Three")}) == 3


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


@pytest.mark.parametrize("scope", ["Météo", "Me\u0301te\u0301o"])
def test_accents_are_folded_in_handles_and_file_names(repo, scope):
    repo.cli("add", "-s", scope, "-d", "Les températures du cœur")
    reply = repo.json("sync")
    assert reply["shared"][0]["id"] == "meteo-001"
    assert reply["written"][0].startswith(".decisions/les-temperatures-du-coeur-")
