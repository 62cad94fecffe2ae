"""Pages that only look like records, and statuses that are easy to miss."""

import pytest

from sidecar.formats import rule_files
from sidecar.formats.adr import names
from sidecar.formats.assembly import Assembly
from sidecar.workspace.files.discovery import Discovery
from sidecar.workspace.files.record_text import parse

ADR = "docs/adr/0001-queues.md"
BODY = "\n\n## Context\n\nMail is slow.\n\n## Decision\n\nQueue it.\n"
MANUAL = "# Appeals\n\n## Endpoints\n\nThere are two.\n\n## Trying it\n\nUse curl.\n"


def read(text, path="DECISIONS.md", statuses=None, needed=None):
    found = Assembly({path: parse(path, text, needed or names.evidence_needed(path))}, list, statuses)
    nodes = sorted(found.nodes.values(), key=lambda node: node.line)
    return nodes, " ".join(notice.message for notice in found.notices + found.problems)


@pytest.mark.parametrize(
    "text",
    [
        MANUAL,
        "# Decisions, people and plans\n\n## 1. Who we are\n\nA shop.\n\n## 2. To do\n\nMuch.\n",
        "# Design decisions\n\n## Scoring\n\n### Formula\n\nA sum.\n\n### Weights\n\nEqual.\n",
    ],
)
def test_a_page_that_may_be_a_manual_is_reported_and_not_read(text):
    nodes, told = read(text)
    assert not nodes
    assert "adr.logs" in told


@pytest.mark.parametrize(
    "top", ["", "# DECISIONS.md\n\n", "# Shop — log of decisions\n\n", "# Decisions\n\n## Key decisions\n\n"]
)
@pytest.mark.parametrize("number", ["", "1. "])
def test_bare_headings_count_on_a_page_that_presents_itself_as_a_log(top, number):
    nodes, told = read(f"{top}### {number}Use queues\n\nThey last.\n\n### Use locks\n\nThey hold.\n")
    assert nodes[0].title == "Use queues"
    assert len(nodes) == 2 or "Use locks" in told


def test_the_configuration_makes_any_page_a_log(tmp_path):
    (tmp_path / ".decisions").mkdir()
    (tmp_path / ".decisions/config.toml").write_text('[adr]\nlogs = ["choices.*"]\n')
    for name in ("choices.md", "choices.yaml", "other.md"):
        (tmp_path / name).write_text(MANUAL)
    ((path, needed),) = Discovery(tmp_path.resolve(), None).run().files.items()
    nodes, told = read(MANUAL, path, needed=needed)
    assert ([node.title for node in nodes], told) == (["Endpoints", "Trying it"], "")


def test_a_days_decisions_are_not_one_record_in_force():
    text = "# Decisions — Monday\n\n## Cron\n\n**Verdict:** Rejected\n**Why:** Drift.\n\n## Queues\n\n**Why:** Safe.\n"
    nodes, told = read(text, path := "docs/decisions/2024-05-06-meeting.md")
    assert not nodes
    assert "adr.logs" in told
    assert [node.in_force for node in read(text, path, needed=names.Evidence.DECLARED_LOG)[0]] == [False, True]


@pytest.mark.parametrize(
    ("section", "is_record"),
    [("Decision", True), ("Decision Outcome", True), ("Solution", False), ("Decisions", False)],
)
def test_a_numbered_page_outside_an_adr_folder_needs_a_section_named_decision(section, is_record):
    nodes, told = read(f"# Mail\n\nStatus: Done\n\n## {section}\n\nQueue it.\n", "docs/04-mail.md")
    assert (bool(nodes), "adr.folders" in told) == (is_record, not is_record)


@pytest.mark.parametrize(
    "top",
    [
        "# Q\n\nLifecycle: Deprecated",
        "# Q\n\n- Author: Bo\n- **Standing:** withdrawn (2024-05-01)",
        "# Q\n\n| | |\n|-|-|\n| Phase | On hold |",
        "# Q\n\n## Fate\n\nSuperseded by ADR-2 on 2024-05-01",
        "# Q\n\n**Outcome:** Approved → Binned",
        "# Q\n\nStatus: Accepted → Shelved",
        "# Q\n\nDocument status: Shelved",
        "---\nmaturity: draft\n---\n# Q",
        "---\ndeprecated: true\n---\n# Q",
    ],
)
def test_a_status_that_is_not_plainly_read_is_out_of_force_and_reported(top):
    (node,), told = read(top + BODY, ADR)
    assert not node.in_force
    assert "not understood" in told
    (node,), told = read(top + BODY, ADR, {node.status_text: "rejected"})
    assert (node.status, told) == ("rejected", "")


@pytest.mark.parametrize(
    "top",
    [
        "Deciders: TBD",
        "Type: RFC",
        "Status: Accepted\nOld API: deprecated",
        "- Cron: rejected\n- Threads: rejected",
        "We queue mail.\n\n- Cron: rejected",
        "Cron: rejected, as it drifts",
        "Status: Accepted\nSuperseded by: none",
    ],
)
def test_other_fields_retire_nothing(top):
    (node,), told = read(f"# Q\n\n{top}{BODY}", ADR)
    assert (node.status, told) == ("active", "")


def test_a_successor_that_is_no_record_is_reported():
    (node,), told = read(f"---\nstatus: accepted\nsuperseded_by: release 2.0\n---\n# Q{BODY}", ADR)
    assert node.in_force
    assert "release 2.0" in told


def test_a_claim_after_a_dot_between_fields_counts():
    (old, new), _ = read("## D1 Disk\n\nYes.\n\n## D2 Logins\n\n**Date:** 2024-05-01 · **Amends D1.**\n")
    assert old.partly_superseded_by == (new.id,)


@pytest.mark.parametrize(
    ("text", "lost"),
    [
        ("- 2024-05-01: Use queues.\n- Use locks.\n- 2024-05-03: Use logs.\n", "Use locks (line 2)"),
        ("## D1 Queues\n\n```\nsend()\n\n## D2 Locks\n\nYes.\n", "Locks (line 6)"),
        ("## D1 Queues\n\n<p>Yes.</p>\n## D2 Locks\n\nYes.\n", "Locks (line 4)"),
    ],
)
def test_an_entry_that_is_not_read_is_named(text, lost):
    assert lost in read(text)[1]


def coloured(text):
    return "".join(f"\x1b[1;32m{line}\x1b[0m\n" for line in text.split("\n"))


@pytest.mark.parametrize(
    "text",
    ["- 2024-05-01: Use queues.", "## D1 Queues\n\nStatus: Rejected", "| ID | Decision |\n|-|-|\n| D1 | Locks |"],
)
def test_colour_codes_change_nothing_in_a_log(text):
    assert read(coloured(text)) == read(text + "\n")
    assert len(read(text)[0]) == 1


def rules(root, text):
    (root / "CLAUDE.md").write_text(text)
    bundle = rule_files.read(root.resolve(), {"CLAUDE.md": text})
    return bundle.records, "\n".join(bundle.skipped)


def test_colour_codes_change_nothing_in_rule_files(tmp_path):
    (tmp_path / "more.md").write_text(coloured("- Always add types."))
    found, _ = rules(tmp_path, coloured("- Never use print.\n\n@more.md"))
    assert [node.title for node in found] == ["Never use print.", "Always add types."]


def test_a_cycle_of_includes_through_a_linked_folder_reads_each_file_once(tmp_path):
    try:
        (tmp_path / "again").symlink_to(".")
    except OSError:
        pytest.skip("Links can't be made here.")
    (node,), skipped = rules(tmp_path, "- Never use print.\n\n@again/CLAUDE.md\n")
    assert (node.description, skipped) == ("From CLAUDE.md:1.", "")


def test_an_include_is_read_or_named(tmp_path):
    for name in ("my rules.md", "bold.md", ".cursorrules", ".env"):
        (tmp_path / name).write_text(f"- Always heed {name} here.\n")
    found, skipped = rules(tmp_path, "@my\\ rules.md @.cursorrules @.env @types/node\n\nSee **@bold.md**.\n")
    assert [node.title[12:-6] for node in found] == ["my rules.md", ".cursorrules", "bold.md"]
    assert "@.env" in skipped
    assert "@types" not in skipped
