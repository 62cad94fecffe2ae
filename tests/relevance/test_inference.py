import pytest

from sidecar.relevance import on_file
from tests.relevance.support import adr, listed, shown

RETRIES = """
A webhook delivery that fails is retried with exponential backoff and jitter. Each delivery attempt is recorded, and
after the last attempt the webhook moves to the dead letter queue, where an operator can replay it. Receivers must be
idempotent, because a delivery may arrive twice when an acknowledgement is lost. The backoff ceiling is one hour.
"""
THEMES = (
    """
Colours come from design tokens, and a theme maps each token to a palette. Components never name one. The dark theme
and the light theme share spacing and typography, and contrast is checked for each palette whenever a token is added.
"""
    * 5
)
DELIVERY = '''\
import time


def pause(seconds):
    time.sleep(seconds)


def deliver(webhook, attempt):
    """Retry a failed delivery with exponential backoff and jitter, then move it to the dead letter queue."""
    return webhook.send(backoff(attempt))
'''
MATRIX = '''\
"""Small matrices."""
import os
import time


def transpose(rows):
    """Return the columns of a matrix, and use no library."""
    return [list(column) for column in zip(*rows)]


class Store:
    value = None
'''


@pytest.mark.parametrize(
    ("decision", "path", "text", "line"),
    [
        ("Keep billing/ledger.py append-only", "billing/ledger.py", "x = 1\n", 0),
        ("Only billing.ledger writes balances", "billing/ledger.py", "x = 1\n", 0),
        ("Nothing in apps/admin/ is public", "apps/admin/a.py", "x = 1\n", 0),
        ("Round only in format_price", "a.py", "x = 1\n\ndef format_price(p):\n    return p\n", 3),
        ("Call chargeCard once per order", "a.ts", "import { chargeCard } from './b';\n\nchargeCard(1);\n", 3),
        ("Cart is immutable", "a.py", "x = 1\nclass Cart:\n    pass\n", 2),
        ("Never log STRIPE_KEY", "a.py", "import os\nkey = os.environ['STRIPE_KEY']\n", 2),
        ("Dates go through dayjs", "a.ts", "const a = 1;\nimport d from 'dayjs/esm';\n", 2),
        ("Use Redis for sessions", "a.py", "import os\nfrom redis.asyncio import Client\n", 2),
        ("Use requests for outgoing calls", "a.py", "import requests\n", 1),
        ("Resize with Pillow", "a.py", "from PIL import Image\n", 1),
        ("Upload with gcloud-aio-storage", "a.py", "from gcloud.aio.storage import Blob\n", 1),
        ("Commands are built on Cobra", "a.go", 'package a\n\nimport "github.com/spf13/cobra"\n', 3),
        ("Serialise with Jackson", "A.java", "import com.fasterxml.jackson.databind.ObjectMapper;\n", 1),
        ("Pin zod to version 3", "package.json", '{\n"dependencies": {\n"zod": "3"\n}}\n', 3),
    ],
)
def test_a_one_line_decision_shows_on_what_it_names(repo, decision, path, text, line):
    repo.add(decision)
    assert shown(repo, path, text=text) == [("general-001", "mention", line)]
    assert shown(repo, "maths/matrix.py", text=MATRIX) == []


def test_everyday_words_show_nothing(repo):
    for decision in (
        "Store every time in UTC",
        "Rate-limit requests for each user",
        "Always return a value from a function",
        "Host the code on GitHub",
        "Run `translate --from db` for each OS",
        "Keep index.ts files free of logic in lib/core",
    ):
        repo.add(decision)
        assert shown(repo, "web/index.ts", text="// Mirrored on GitHub\nimport { a } from './core';\n") == []
        assert shown(repo, "matrix.py", text=MATRIX + "import requests\n") == []


def test_a_package_named_like_an_everyday_word_must_be_chosen_by_name(repo):
    manifest = '[project]\ndependencies = ["coverage"]\n'
    repo.add("Streamline Test Coverage of Integrations")
    repo.add("Use coverage in CI")
    assert shown(repo, "pyproject.toml", text=manifest) == [("general-002", "mention", 2)]


def test_a_title_that_the_code_repeats_shows_on_that_symbol_but_scattered_words_do_not(repo):
    repo.add("Retry failed deliveries with exponential backoff")
    assert shown(repo, "hooks.py", text=DELIVERY) == [("general-001", "words", 8)]
    assert "backoff" in listed(repo, "hooks.py", text=DELIVERY)["general-001"].reason
    scattered = ("\n" * 20).join(f"# {word}" for word in ("retry", "failed", "delivery", "exponential", "backoff"))
    assert listed(repo, "notes.py", text=scattered)["general-001"].weak


@pytest.mark.parametrize("times", [1, 4])
def test_a_document_shows_on_the_code_that_it_describes_and_nowhere_else(repo, times):
    adr(repo, 1, "Failures", RETRIES * times)
    adr(repo, 2, "Looks", THEMES)
    assert shown(repo, "hooks.py", text=DELIVERY) == [("adr-001", "words", 8)]
    assert shown(repo, "matrix.py", text=MATRIX) == []
    assert shown(repo, "CHANGELOG.md", text=RETRIES) == []
    assert "adr-001" not in listed(repo, "docs/adr/0001-failures.md")


def test_at_most_three_are_inferred_after_all_that_is_declared(repo):
    for topic in ("timeouts", "proxies", "redirects", "cookies", "streaming"):
        repo.add(f"Configure httpx {topic} centrally", scope="Net")
    repo.add("Alpha", scope="Cited")
    repo.add("Beta", scope="Anchored", files=["src/**"])
    repo.add("Gamma", scope="Checked", checks=[{"kind": "regex", "match": "verify=False"}])
    found = listed(repo, "src/a.py", text="import httpx\n# cited-001\nhttpx.get(url, verify=False)\n").values()
    assert [match.signal for match in found] == ["check", "anchor", "citation", *["mention"] * 5]
    assert [match.weak for match in found] == [False] * 6 + [True] * 2
    assert [match.score for match in found] == sorted((match.score for match in found), reverse=True)


def test_status_decides_what_is_inferred(repo):
    for status in ("proposed", "deprecated", "rejected", "active"):
        repo.add(f"Use httpx, {status}", status=status)
    repo.add("Use the platform's client", supersedes=["general-004"])
    repo.add("Use httpx in workers", files=["workers/**"])
    found = listed(repo, "a.py", text="import httpx\n")
    assert {id: match.weak for id, match in found.items()} == {
        "general-001": False,
        "general-003": True,
        "general-005": False,
        "general-006": True,
    }
    assert [old.id for old in found["general-005"].replaces] == ["general-004"]


def test_a_line_puts_its_own_decisions_first(repo):
    repo.write("hooks.py", DELIVERY.replace("\n\ndef pause", "\n# cited-001\ndef pause"))
    repo.add("Alpha", scope="File", files=["hooks.py"])
    repo.add("Beta", scope="Cited")
    repo.add("Retry failed deliveries with exponential backoff", scope="Words")
    order = {line: [one[0] for one in shown(repo, "hooks.py", line=line)] for line in (0, 5, 10)}
    assert order == {
        0: ["file-001", "cited-001", "words-001"],
        5: ["cited-001", "file-001", "words-001"],
        10: ["words-001", "file-001", "cited-001"],
    }


def test_neighbours_and_imports_suggest_what_they_cite_today(repo):
    adr(repo, 1, "Alpha")
    adr(repo, 2, "Beta")
    repo.write("src/pay/a.ts", "import { b } from '../lib/b.js';\n")
    repo.write("src/lib/b.ts", "// ADR-2\n")
    sibling = repo.write("src/pay/c.ts", "// ADR-1\n")
    project = repo.project()
    found = on_file.for_file(project.snapshot(), "src/pay/a.ts")
    assert [(match.node.id, match.reason, match.weak) for match in found] == [
        ("adr-001", "cited in c.ts, in this folder", True),
        ("adr-002", "cited in b.ts, which this file imports", True),
    ]
    sibling.write_text("")
    assert [match.node.id for match in on_file.for_file(project.snapshot(), "src/pay/a.ts")] == ["adr-002"]


def test_commits_tie_a_file_to_a_decision_across_a_rename(repo):
    adr(repo, 1, "Alpha")
    repo.commit()
    adr(repo, 2, "Beta")
    repo.write("a.py", "x = 1\n" * 9)
    repo.commit()
    assert {id: match.signal for id, match in listed(repo, "a.py").items()} == {"adr-002": "commit"}
    repo.write("a.py", "x = 1\n" * 10)
    repo.commit("Carry out ADR 1")
    repo.git("mv", "a.py", "b.py")
    repo.commit()
    assert list(listed(repo, "b.py")) == ["adr-001", "adr-002"]


def test_a_deleted_citation_leaves_no_trace(repo):
    adr(repo, 1, "Alpha")
    repo.commit()
    repo.write("src/a.py", "# ADR-1\nx = 1\n")
    repo.commit()
    assert shown(repo, "src/a.py") == [("adr-001", "citation", 1)]
    assert listed(repo, "src/a.py", text="x = 1\n") == {}
    repo.write("src/a.py", "x = 1\n")
    assert listed(repo, "src/a.py") == {}


def test_a_decision_anchored_to_the_file_sits_on_the_symbol_that_it_names(repo):
    repo.add("Alpha", files=["a.py"])
    repo.add("Round only in format_price", files=["*.py"])
    text = "x = 1\n\n\n\n\ndef format_price(p):\n    return p\n"
    assert shown(repo, "a.py", text=text, line=7) == [("general-002", "anchor", 6), ("general-001", "anchor", 0)]


def test_among_many_globs_the_one_about_the_code_leads_and_all_are_shown(repo):
    for number, title in enumerate(("Headers", "Naming", "Failures", "Looks", "Tabs"), 1):
        file = adr(repo, number, title, {"Failures": RETRIES * 4, "Looks": THEMES}.get(title, "It is settled."))
        file.write_text(f'---\nfiles: ["src/**"]\n---\n{file.read_text()}')
    found = shown(repo, "src/hooks.py", text=DELIVERY)
    assert (found[0][:2], len(found)) == (("adr-003", "anchor"), 5)


def test_a_decision_shows_on_the_files_of_the_action_that_carried_it_out(repo):
    repo.add("Alpha")
    repo.cli("add", "action", "Build it", "-f", "src/a.py")
    repo.cli("link", "general-001", "action-001")
    assert listed(repo, "src/a.py")["general-001"].reason == "carried out in src/a.py"


def test_an_unread_proposal_and_the_projects_own_package_give_no_hint(repo):
    repo.write("shop/__init__.py", "")
    repo.write("tests/load.py", "import redis\nfrom shop import settings\n")
    repo.add("Use Redis for sessions", scope="Data", status="proposed", source="extractor")
    repo.add("Logs of Shop hold no addresses", scope="Privacy")
    assert shown(repo, "tests/load.py") == []
    assert listed(repo, "tests/load.py")["data-001"].weak
    repo.cli("activate", "data-001")
    assert shown(repo, "tests/load.py") == [("data-001", "mention", 1)]


def test_a_method_that_most_classes_have_gives_no_hint(repo):
    for number in range(40):
        repo.write(f"m{number}.py", f"class Thing{number}:\n    def __init__(self):\n        pass\n")
    repo.write(
        "cart.py", "class Cart:\n    def __init__(self):\n        pass\n\n    def reprice(self):\n        pass\n"
    )
    repo.commit()
    repo.add("Document everything public", constraints=["`__init__` needs no docstring"])
    repo.add("Never call `reprice` twice")
    assert shown(repo, "cart.py") == [("general-002", "mention", 5)]


def test_a_library_with_many_users_is_shown_only_where_it_serves_the_decision(repo):
    for name in ("help", "colours", "progress", *(f"other{n}" for n in range(30))):
        repo.write(f"ui/{name}.py", "x = 1\n" if name.startswith("other") else "import rich\n")
    repo.commit()
    repo.add("Use rich for progress bars", scope="UI")
    assert (shown(repo, "ui/progress.py"), shown(repo, "ui/help.py")) == ([("ui-001", "mention", 1)], [])
