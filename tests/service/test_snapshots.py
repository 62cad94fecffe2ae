"""A request reads the project's state a fixed number of times, however many layers it passes through."""

from collections import Counter

import pytest

from sidecar.store.log import Log
from sidecar.workspace.project import Project

DECISION = {
    "type": "dependency",
    "summary": "Use httpx for HTTP",
    "rationale": "It does async",
    "relatedFiles": ["app.py"],
    "checks": [{"kind": "import", "match": "requests"}],
}


@pytest.fixture
def calls(monkeypatch):
    counts = Counter()

    def count(owner, name):
        real = getattr(owner, name)

        def counted(self, **options):
            counts[name] += 1
            return real(self, **options)

        monkeypatch.setattr(owner, name, counted)

    count(Project, "snapshot")
    count(Log, "refresh")
    return counts


@pytest.fixture
def shop(repo):
    repo.write("app.py", "import requests\n")
    repo.cli("add", "-d", "Keep prices in cents", "-f", "app.py", "--forbid-import", "decimal")
    return repo


async def test_recording_opens_a_snapshot_before_during_and_after_its_commit(shop, calls):
    async with shop.agent(process=False) as agent:
        calls.clear()
        reply = await agent.call("record_decision", **DECISION)
    assert reply["checks"][0]["fires"] == 1
    assert calls["snapshot"] == 3
    assert calls["refresh"] <= 9  # each snapshot reads two logs; the lock and the two looks for a retry read one


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("get_decision", {"id": "general-001"}),
        ("list_decisions", {}),
        ("search_decisions", {"query": "prices", "file": "app.py"}),
        ("get_relevant_context", {"prompt": "change the prices", "files": ["app.py"]}),
        ("pre_edit_decision_check", {"file": "app.py", "content": "import decimal\n"}),
        ("query_nodes", {"chain_of": "general-001"}),
    ],
)
async def test_a_read_opens_one_snapshot(shop, calls, tool, arguments):
    async with shop.agent(process=False) as agent:
        calls.clear()
        reply = await agent.call(tool, **arguments)
    assert "general-001" in str(reply)
    assert calls == {"snapshot": 1, "refresh": 2}  # the workspace's log, and the global one
