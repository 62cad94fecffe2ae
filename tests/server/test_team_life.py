"""Three clones and a team server, driven through random runs of ordinary work.

For a long run: DECIDE_TEST_RUNS=200 pytest tests/server/test_team_life.py
"""

import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from unittest.mock import patch

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from sidecar.service import lint
from sidecar.sharing.client import Remote
from tests.server.conftest import Machine
from tests.server.services import LOOPBACK, free_ports
from tests.support import Repo

STEPS = 40
SOURCE = "".join(f"import lib{number}  # api-001\n" for number in range(STEPS + 1))
WORK = [
    *[("add", kind) for kind in ("shared", "shared", "private", "successor")],
    *[("edit", field) for field in ("checks", "rationale") * 2],
    *[("use_the_server", step) for step in ("push", "push", "push", "pull")],
    *[(name, choice) for name in ("use_git", "finish_branch") for choice in (False, True)],
    ("use_git", True),
    *[(name,) for name in ("delete", "sync", "commit", "switch_branch", "switch_branch", "revert", "clean")],
    ("go_offline_or_come_back",),
    ("compare_with_a_fresh_clone",),
]


@dataclass
class Promised:
    """What commands have acknowledged about one decision."""

    owner: int | None
    """Set for a private one."""
    banned: set
    reasons: set
    replaced_reasons: set = field(default_factory=set)
    withdrawn: bool = False
    """Someone deleted it, or reverted a commit that changed its file."""


def tries(machine, *arguments):
    return not subprocess.run(["git", *arguments], cwd=machine.root, capture_output=True, check=False).returncode


def content(decision):
    return decision["id"][:7], decision["status"], decision["rationale"], sorted(banned(decision))


def banned(decision):
    return {check["match"] for check in decision["checks"]}


def failing(machine):
    findings = lint.run(machine.project()).findings
    return {f"lib{one.line - 1}" for one in findings if one.blocks}


class Team(RuleBasedStateMachine):
    def __init__(self, folder, server, monkeypatch):
        super().__init__()
        self.folder, self.server, self.monkeypatch = Path(tempfile.mkdtemp(dir=folder)), server, monkeypatch
        self.workspace, self.numbers, self.branches = "team-" + os.urandom(4).hex(), count(), count()
        self.promised, self.reported, self.offline = {}, set(), set()
        first = Repo.create(self.folder / "first")
        first.write("app.py", SOURCE)
        first.commit()
        first.git("clone", "-q", "--bare", ".", str(self.folder / "origin.git"))
        self.machines = [self.clone(self.folder / "origin.git").join(server, self.workspace) for _ in range(3)]

    @rule(work=st.sampled_from(WORK), who=st.integers(0, 2), which=st.integers(0, 3))
    def step(self, work, who, which):
        """One rule, because Hypothesis leaves most of several out of each run. `which` picks a decision or a branch."""
        self.which = which
        getattr(self, work[0])(who, *work[1:])
        for machine in self.machines:
            assert {path.name for path in machine.root.iterdir()} <= {".git", ".decisions", "README.md", "app.py"}
            assert (machine.root / "app.py").read_text() == SOURCE

    def clone(self, source):
        return Machine(Repo(source).clone(Path(tempfile.mkdtemp(dir=self.folder)) / "shop"), self.monkeypatch)

    def listed(self, who):
        machine = self.machines[who] if isinstance(who, int) else who
        nodes = (node for node in machine.project().snapshot().nodes() if node.is_decision)
        return {node.title: machine.json("get", node.change_id)["decision"] for node in nodes}

    def pick(self, who):
        found = [one for _, one in sorted(self.listed(who).items())]
        return found[self.which % len(found)] if found else None

    def run(self, who, *arguments):
        """Run a command that reports overruled edits."""
        reply = self.machines[who].json(*arguments)
        self.reported.update((name[:7], one) for name, fields in reply["overruled"].items() for one in fields)
        return reply

    def add(self, who, kind):
        number, private = next(self.numbers), kind == "private"
        old = self.pick(who) if kind == "successor" else None
        fields = {"scope": "API", "rationale": f"why {number}", "checks": [{"kind": "import", "match": f"lib{number}"}]}
        is_replaceable = old and old["status"] == "active" and self.promised[old["decision"]].owner is None
        supersedes = [old["change_id"]] if is_replaceable else []
        self.machines[who].add(f"Rule {number}", private=private, supersedes=supersedes, **fields)
        self.promised[f"Rule {number}"] = Promised(who if private else None, {f"lib{number}"}, {f"why {number}"})

    def edit(self, who, field):
        if old := self.pick(who):
            number, promised = next(self.numbers), self.promised[old["decision"]]
            if field == "checks":
                self.machines[who].cli("edit", old["change_id"], "--forbid-import", f"lib{number}")
                promised.banned.add(f"lib{number}")
            else:
                self.machines[who].cli("edit", old["change_id"], "-r", f"why {number}")
                promised.reasons.add(f"why {number}")
                promised.replaced_reasons.add(old["rationale"])

    def delete(self, who):
        if old := self.pick(who):
            self.machines[who].cli("delete", old["change_id"])
            self.promised[old["decision"]].withdrawn = True

    def sync(self, who):
        self.run(who, "sync")

    def use_the_server(self, who, step):
        if who in self.offline:
            nobody = f"http://{LOOPBACK}:{free_ports(1)[0]}"
            with patch("sidecar.sharing.remote.Remote", lambda url, *rest: Remote(nobody, *rest)):
                self.machines[who].cli("remote", step, code=1)
        else:
            self.run(who, "remote", step)

    def go_offline_or_come_back(self, who):
        self.offline ^= {who}

    def commit(self, who):
        if self.machines[who].git("status", "--porcelain"):
            self.machines[who].commit()

    def merge(self, who, *arguments):
        self.commit(who)
        if not tries(self.machines[who], "merge", "--no-edit", *arguments):
            self.sync(who)
            self.machines[who].commit("Merge")
        self.commit(who)

    def branch(self, who):
        return self.machines[who].git("branch", "--show-current").strip()

    def side_branches(self, who):
        return [
            name for name in self.machines[who].git("branch", "--format=%(refname:short)").split() if name != "main"
        ]

    def use_git(self, who, publish):
        if who not in self.offline:
            self.machines[who].git("fetch", "-q", "--prune")
            self.merge(who, "origin/main")
            if publish:
                self.machines[who].git("push", "-q", "origin", "HEAD")

    def switch_branch(self, who):
        self.commit(who)
        others = [name for name in ["main", *self.side_branches(who)] if name != self.branch(who)]
        target = [others[self.which]] if self.which < len(others) else ["-c", f"work-{who}-{next(self.branches)}"]
        self.machines[who].git("switch", "-q", *target)

    def finish_branch(self, who, squash):
        for name in self.side_branches(who)[:1]:
            self.commit(who)
            self.machines[who].git("switch", "-q", "main")
            self.merge(who, *["--squash"] * squash, name)
            self.machines[who].git("branch", "-D", name)
            tries(self.machines[who], "push", "origin", "--delete", name)

    def revert(self, who):
        machine = self.machines[who]
        self.commit(who)
        if len(machine.git("log", "-1", "--format=%p").split()) == 1 and tries(machine, "diff", "HEAD~2", "HEAD~2"):
            for number in re.findall(r"rule-(\d+)", machine.git("show", "--name-only", "--format=")):
                self.promised[f"Rule {number}"].withdrawn = True
            tries(machine, "revert", "--no-edit", "HEAD")

    def clean(self, who):
        self.machines[who].git("clean", "-fdq")

    def compare_with_a_fresh_clone(self, who):
        reply = self.run(who, "sync")
        self.commit(who)
        if "Git will bring" not in reply["summary"]:
            private = {name for one in self.promised.values() if one.owner is not None for name in one.banned}
            assert failing(self.clone(self.machines[who].root)) == failing(self.machines[who]) - private

    def settle(self):
        self.offline.clear()
        for who in range(3):
            while self.side_branches(who):
                self.finish_branch(who, squash=False)
        for who in [0, 1, 2] * 3:
            self.use_git(who, publish=False)
            self.use_the_server(who, "push")
            self.sync(who)
            self.use_git(who, publish=True)
            self.use_the_server(who, "push")

    def check_that_all_agree_and_nothing_is_lost(self):
        fresh = self.listed(self.clone(self.folder / "origin.git"))
        shared, token = {title: content(one) for title, one in fresh.items()}, self.server.token()
        found = self.server.call(token, "list_decisions", self.workspace, limit=STEPS)["results"]
        assert {one["decision"] for one in found} == set(fresh)
        for title, one in fresh.items():
            served = self.server.call(token, "get_decision", self.workspace, id=one["change_id"])["decision"]
            assert content(served) == shared[title]
        for who, machine in enumerate(self.machines):
            here = self.listed(who)
            own = {title for title, one in self.promised.items() if one.owner == who}
            assert {title: content(one) for title, one in here.items() if title not in own} == shared
            assert machine.state() == "in sync"
            for title, promised in self.promised.items():
                if promised.owner in (None, who) and not promised.withdrawn:
                    overruled = {field for name, field in self.reported if name == here[title]["id"][:7]}
                    unreplaced = promised.reasons - promised.replaced_reasons
                    assert "checks" in overruled or banned(here[title]) == promised.banned, title
                    assert "rationale" in overruled or {here[title]["rationale"]} == unreplaced, title

    def teardown(self):
        if not sys.exception():
            self.settle()
            self.check_that_all_agree_and_nothing_is_lost()


def test_nothing_is_lost_and_all_come_to_agree(by_hand, tmp_path, server, monkeypatch):
    runs = int(os.environ.get("DECIDE_TEST_RUNS", "4"))
    limits = settings(max_examples=runs, stateful_step_count=STEPS, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Team(tmp_path, server, monkeypatch), settings=limits)
