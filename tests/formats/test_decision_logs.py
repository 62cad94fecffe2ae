import random
import textwrap

import pytest

from sidecar.formats import rules
from sidecar.formats.adr import names, reading
from sidecar.formats.adr.lineage import settle

WORDS = "queues caches tokens logs builds images locks streams shards quotas themes hooks".split()  # noqa: SIM905
STATUSES = {"Accepted": "active", "Proposed": "proposed", "Rejected": "rejected", "Deprecated": "deprecated"}
FORMS = {
    "## ADR-{n:03}: {title}\n\n**Status:** {status}\n**Date:** {day}\n\n**Decision:** Do it.\n": "",
    "### D{n} — {day} — {title}\n\n- **Decision:** Do it.\n- **Status:** {status}\n\n---\n": "## Decisions\n\n",
    "# {n}. {title}\n\n## Status\n\n{status} on {day}\n\n## Decision\n\nDo it.\n": "",
    "## {title} ({day})\n\nStatus: {status}\n\nDo it.\n": "## Template\n\n### ADR-NNN: Title\n\nStatus: Draft\n\n",
    "- {day}: {title}. Status: {status}": "",
    "- **DEC-{n}** {title}\n  - Date: {day}\n  - Status: {status}": "",
    "| {n} | {day} | {title} | It is simple | {status} |": "| # | Date | Decision | Why | State |\n|-|-|-|-|-|\n",
    "| {title} | {status} | {day} |": "| Decision | Status | Date |\n|-|-|-|\n",
}


def read(text, path="DECISIONS.md"):
    return reading.read(path, textwrap.dedent(text), names.evidence_needed(path))


def nodes(text, path="DECISIONS.md"):
    return sorted(settle(read(text, path).adrs), key=lambda node: node.line)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", range(5))
def test_each_entry_is_read_and_keeps_its_identity_as_others_are_added(form, seed):
    chance = random.Random(seed)
    entries = [
        {"n": n, "title": f"Share our {word}", "status": chance.choice(list(STATUSES)), "day": f"2024-05-{n:02}"}
        for n, word in enumerate(chance.sample(WORDS, chance.randint(3, 9)), 1)
    ]
    known = {}
    for size in range(2, len(entries) + 1):
        written = entries[:size][:: chance.choice((1, -1))]
        text = f"# Decision log\n\n{FORMS[form]}" + "\n".join(form.format(**entry) for entry in written) + "\n"
        text = chance.choice(("", "---\ntitle: Log\n---\n")) + text
        found = nodes(text)
        assert [(node.title, node.status, node.created_at[:10]) for node in found] == [
            (entry["title"], STATUSES[entry["status"]], entry["day"]) for entry in written
        ]
        for node in found:
            assert node.title in text.split("\n")[node.line - 1]
            assert known.setdefault(node.title, (node.id, node.change_id)) == (node.id, node.change_id)


PIECES = (
    *(
        "# ",
        "## ",
        "### ",
        "- ",
        "  - ",
        "| ",
        " |",
        "|-|-|",
        "**",
        "~~",
        "`",
        "```",
        "> ",
        ": ",
        " — ",
        "(",
        ")",
        "[",
        "]",
    ),
    *(
        "\n",
        "\n",
        "\n\n",
        "\n\n",
        "ADR-1",
        "ADR-2",
        "D3",
        "4.",
        "2024-05-01",
        "2024-13-45",
        "Status",
        "Decision",
        "Date",
    ),
    *("Superseded by ", "Supersedes ", "Accepted", "Never ", "Alternatives", "Why", "queues", "決定", "İ", "---", "\0"),
)


@pytest.mark.parametrize("seed", range(4))
def test_any_text_gives_records_that_can_be_told_apart(seed):
    chance = random.Random(seed)
    for _ in range(150):
        text = "x\n" + "".join(chance.choices(PIECES, k=chance.randint(1, 120)))
        found = nodes(text)
        assert len({node.id for node in found}) == len({node.change_id for node in found}) == len(found)
        assert all(node.title and bool(node.entry) <= node.line <= text.count("\n") + 1 for node in found)
        assert all(node.change_id not in (*node.supersedes, *node.related) for node in found)
        assert all(rule.title in rule.text for rule in rules.read(text, 1, all_rules=False)[0])


def test_entries_replace_and_refer_to_each_other():
    first, second, third, fourth = nodes("""
        ## 1. Use CSV

        It is simple.

        ## 2. Use Parquet

        Columns read faster than in #3. Supersedes #1.

        ## 3. ~~Compress by hand~~

        It was slow.

        ## 4. Split files by day

        Supersedes the layout of decision 2. See ADR-3.
        """)
    assert [node.status for node in (second, third, fourth)] == ["active", "deprecated", "active"]
    assert (second.supersedes, fourth.partly_supersedes) == ((first.change_id,), (second.change_id,))
    assert fourth.related == (third.change_id,)


def test_a_group_gives_its_date_or_status_to_the_entries_under_it():
    found = nodes("## 2024-05-01\n\n- Use queues.\n- Use locks.\n\n## Rejected\n\n### D-3: Use cron\n\nIt drifts.\n")
    assert [(node.id, node.status) for node in found] == [
        ("adr-20240501-queues", "active"),
        ("adr-20240501-locks", "active"),
        ("d-003", "rejected"),
    ]


def test_labelled_fields_give_the_why_the_rules_and_the_rejected_options():
    (node,) = nodes("""
        ## D-1: Mail

        - **Decision:** Use a queue. Never send from a handler.
        - **Why:** It survives restarts.
        - **Rejected:**
          - Cron: it drifts
        - **Files:** `mail.py`
        """)
    assert node.rationale == "Use a queue. Never send from a handler. It survives restarts."
    assert node.constraints == ("Never send from a handler.",)
    assert [(one.option, one.reason) for one in node.alternatives] == [("Cron", "it drifts")]


def test_an_index_and_the_pages_about_the_log_are_not_entries():
    found = read("""
        ## How to add a decision

        - Copy an entry.

        ## Index

        | ID | Title | Status |
        |-|-|-|
        | D-1 | Queues | Deprecated |

        ## D-1: Queues

        We use them.

        ## Musings

        None yet.
        """)
    assert [(adr.node.id, adr.node.status) for adr in found.adrs] == [("d-001", "deprecated")]
    assert "Musings (line 16)" in found.notice


@pytest.mark.parametrize(
    ("path", "count"),
    [("docs/adr/README.md", 2), ("docs/adr/storage.md", 2), ("docs/api-decisions.md", 2), ("ADR.md", 2)],
)
def test_a_file_with_another_name_is_a_log_if_its_entries_are_plainly_records(path, count):
    assert len(nodes("# Log\n\n## ADR-1: A\n\nStatus: Accepted\n\n## ADR-2: B\n\nStatus: Draft\n", path)) == count


def test_a_record_with_several_decisions_stays_one_record():
    text = "# Mail\n\nStatus: Accepted\n\n## Decision 1: A\n\nWhy: x\n\n## Decision 2: B\n\nWhy: y\n"
    for path in ("docs/adr/0001-decisions.md", "docs/adr/mail.md"):
        assert [node.title for node in nodes(text, path)] == ["Mail"]


def test_an_entry_of_a_log_in_another_markup_knows_its_line():
    text = "Decisions\n=========\n\nADR-1: Queues\n-------------\n\nYes.\n\nADR-2: Locks\n------------\n\nNo.\n"
    assert [(node.title, node.line) for node in nodes(text, "docs/decisions.rst")] == [("Queues", 4), ("Locks", 9)]


def test_rows_after_an_empty_line_belong_to_the_table():
    found = nodes("| ID | Decision |\n|-|-|\n| D1 | Queues |\n\n| D2 | Locks |\n| D-xxx | What |\n")
    assert [(node.id, node.line) for node in found] == [("d-001", 3), ("d-002", 5)]


@pytest.mark.parametrize(
    ("old", "is_whole"),
    [
        ("- ~~**D-1 Holes**: pipes have them.~~ Superseded by D-2.\n- **D-2 Caps**: yes.", True),
        ("- **D-1** Pipes have holes. Superseded by D-2.\n- **D-2 Caps**: yes.", True),
        ("| ID | Decision |\n|-|-|\n| D1 | ~~Use holes~~ Superseded by D-2 |\n| D2 | Caps |", True),
        ("## ~~D-1 Holes~~ (superseded by D-2)\n\nYes.\n\n## D-2 Caps\n\nYes.", True),
        (
            "## D-1 Holes\n\n1. They are round.\n2. ~~They are all small.~~ Superseded by D-2.\n\n## D-2 Caps\n\nYes.",
            False,
        ),
    ],
)
def test_a_line_through_a_part_of_an_entry_retires_only_that_part(old, is_whole):
    first, second = nodes(old)
    assert "uperseded" not in first.title
    assert (first.in_force, bool(second.supersedes), bool(second.partly_supersedes)) == (
        not is_whole,
        is_whole,
        not is_whole,
    )


def test_a_lone_record_may_be_named_as_a_log_is():
    text = (
        "# Use queues\n\nStatus: Draft\n\n## 1. Context\n\nSlow.\n\n## 2. Decision\n\nQueue.\n\n## 3. Risks\n\nFew.\n"
    )
    assert [(node.id, node.status) for node in nodes(text, "docs/ADR.md")] == [("adr-queues", "proposed")]


def test_an_entry_about_a_date_format_is_no_template():
    assert [node.id for node in nodes("## YYYY-MM-DD: Title\n\nWhy: x\n\n## D1: Use `YYYY-MM-DD`\n\nYes.\n")] == [
        "d-001"
    ]
