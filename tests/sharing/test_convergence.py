"""Decision files converge through real git, whatever each clone does between its pulls."""

import random

import pytest
from msgspec.structs import replace

from sidecar.service import decisions
from tests.support import CALLER


def exchange(machine, rebase):
    machine.share()
    if not machine.pull("--rebase" if rebase else "--no-rebase"):
        # Git keeps a file that one side edited and the other deleted, and `sync` settles the rest.
        machine.json("sync")
        machine.git("add", "-A")
        machine.git(*(("-c", "core.editor=true", "rebase", "--continue") if rebase else ("commit", "--no-edit")))
    written = machine.share()["written"]
    machine.push()
    return written


@pytest.mark.parametrize("seed", range(3))
def test_clones_converge_under_any_order_of_edits_deletes_and_syncs(clone, seed):
    chance, machines = random.Random(seed), [clone("one"), clone("two")]
    made, deleted = set(), set()
    for step in range(16):
        machine, action = chance.choice(machines), chance.choice(["add", "edit", "delete", "exchange", "exchange"])
        nodes = sorted(machine.project().snapshot().nodes(), key=lambda node: node.created_at)
        if action == "exchange":
            exchange(machine, rebase=chance.random() < 0.5)
        elif action == "add" or not nodes:
            made.add(machine.add(f"Rule {step}", scope="UI").key)
        elif action == "edit":
            key = chance.choice(nodes).key
            decisions.revise(
                machine.project(), CALLER, key, lambda node, step=step: replace(node, title=f"Edit {step}")
            )
        else:
            deleted.add(key := chance.choice(nodes).key)
            machine.cli("delete", key)
    for machine in machines * 2:
        exchange(machine, rebase=False)
    one, two = ({n.key: (n.id, n.title) for n in machine.project().snapshot().nodes()} for machine in machines)
    assert one == two
    assert made - deleted <= one.keys() <= made
    assert len({handle for handle, _ in one.values()}) == len(one)
    assert all(machine.json("sync", "--check")["written"] == [] for machine in machines)
