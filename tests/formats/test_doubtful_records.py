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
        MANUAL.replace("Appeals", "Decisions"),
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
    nodes, _ = read(text, "docs/decisions/2024-05-06-meeting.md")
    assert [node.in_force for node in nodes] == [False, True]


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


@pytest.mark.parametrize(
    ("successor", "status"),
    [("release 2.0", "superseded"), ("ADR-9", "superseded"), ("v2, in part", "active"), ("none in 2024", "active")],
)
def test_a_successor_may_be_no_record(successor, status):
    (node,), told = read(f"---\nstatus: accepted\nsuperseded_by: {successor}\n---\n# Q{BODY}", ADR)
    assert (node.status, successor in told) == (status, status == "active")


def test_a_claim_after_a_dot_between_fields_counts():
    (old, new), _ = read("## D1 Disk\n\nYes.\n\n## D2 Logins\n\n**Date:** 2024-05-01 · **Amends D1.**\n")
    assert old.partly_superseded_by == (new.id,)


@pytest.mark.parametrize(
    ("text", "lost"),
    [
        ("- 2024-05-01: Use queues.\n- Use locks.\n- 2024-05-03: Use logs.\n", "Use locks (line 2)"),
        ("## D1 Queues\n\n```\nsend()\n\n## D2 Locks\n\nYes.\n", '"## D2 Locks" looks like a decision'),
        ("## D1 Queues\n\n<p>Yes.</p>\n## D2 Locks\n\nYes.\n", '"## D2 Locks" looks like a decision'),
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


def folder(*tops, statuses=None, **others):
    """The status of each of some ADRs, and what is told of them."""
    texts = {f"docs/adr/000{n}-q.md": f"# Q{n}\n\n{top}{BODY}" for n, top in enumerate(tops, 1)}
    texts |= {f"docs/adr/{name}.md": text for name, text in others.items()}
    found = Assembly({p: parse(p, text, names.evidence_needed(p)) for p, text in texts.items()}, list, statuses)
    return [node.status for node in found.nodes.values()], " ".join(notice.message for notice in found.notices)


def test_a_label_is_known_by_what_the_other_records_put_under_it():
    found, told = folder("Fate: Accepted", "Fate: Accepted", "Fate: Deprecated", "Fate: Binned")
    assert found == ["active", "active", "deprecated", "binned"]
    assert "Binned" in told


def test_an_unknown_field_in_place_of_the_usual_status_is_out_of_force():
    usual = ("Status: Accepted",) * 4
    found, told = folder(*usual, "Fate: Binned", "Author: Bo")
    assert found[4:] == ["fate binned", "active"]
    assert "not understood" in told
    assert "states no status" in told


def test_where_no_word_is_known_the_odd_one_out_is_reported_and_can_be_mapped():
    tops = ("Egoera: Onartua", "Egoera: Onartua", "Egoera: Baztertua")
    assert "Baztertua" in folder(*tops)[1]
    assert folder(*tops, statuses={"egoera baztertua": "rejected"}) == (["active", "active", "rejected"], "")


def test_an_index_gives_its_status_to_a_record_that_states_none():
    rows = ("[1](0001-q.md) | Superseded by ADR-2", "0002 | Rejected", "ADR-3 | Draft", "4 | Rejected")
    index = "| ADR | Status |\n|-|-|\n" + "".join(f"| {row} |\n" for row in rows)
    assert folder("", "Status: Accepted", "", "", README=index)[0] == ["superseded", "active", "proposed", "active"]


@pytest.mark.parametrize("rule", ["|---|\n", "|---|---|---|---|---|\n", "|\u2014|\u2014|\u2014|\n", ""])
def test_a_table_with_a_damaged_rule_is_read(rule):
    nodes, _ = read(f"# Decisions\n\n| ID | Decision | Status |\n{rule}| D1 | Locks | Rejected |\n")
    assert [(node.id, node.status, node.line) for node in nodes] == [("d-001", "rejected", 4 + bool(rule))]
    assert folder(f"| Field | Value |\n{rule}| Owner | Bo |\n| Status | Rejected |")[0] == ["rejected"]


def test_ids_make_a_table_one_of_decisions_whatever_its_header():
    (node,), _ = read("| Key | Date | Gist |\n|-|-|-|\n| D1 | 2024-05-01 | Locks |\n")
    assert (node.id, node.title) == ("d-001", "Locks")


@pytest.mark.parametrize(
    ("more", "added", "told"),
    [
        ("## Cache\n\n**Our choice:**\n\n**Why it matters:** Speed.\n", [], "no decision yet"),
        ("## To write\n\n- D3: Caching\n", [], "no decision yet"),
        ("## Formato\n\nStatus: proposed / accepted / rejected\n", [], ""),
        ("## Rejected ideas\n\n### Cron\n\n**Why:** It drifts.\n", ["rejected"], ""),
        ("## Deferred: Cron\n\n**Why:** No time.\n", ["proposed"], ""),
    ],
)
def test_what_follows_the_entries_is_not_in_force(more, added, told):
    nodes, notices = read(f"# Decisions\n\n## D1 Queues\n\n**Why:** Safe.\n\n## D2 Locks\n\n**Why:** Safe.\n\n{more}")
    assert [node.status for node in nodes[2:]] == added
    assert told in notices


def test_lists_under_topics_are_the_decisions():
    nodes, _ = read("# Decisions\n\n## Backend\n\n- Queue mail.\n- Lock rows.\n\n## Frontend\n\n- No analytics.\n")
    assert [node.title for node in nodes] == ["Queue mail", "Lock rows", "No analytics"]


def test_an_entry_that_two_logs_have_is_one_record():
    text = "## ADR-1: Queues\n\nStatus: Accepted\n\n## ADR-2: Locks\n\nStatus: Accepted\n"
    found, told = folder(recent=text, archive=text)
    assert len(found) == 2
    assert "another log" in told


@pytest.mark.parametrize(
    ("claim", "is_partial"),
    [("Supersedes ADR-1 #2.", True), ("See the wiki (the cache that this replaces), ADR-1 and more.", False)],
)
def test_a_claim_on_a_numbered_point_or_in_an_aside_retires_nothing(claim, is_partial):
    (_, new), _ = read(f"## ADR-1: Disk\n\nYes.\n\n## ADR-2: Cloud\n\n{claim}\n")
    assert (new.supersedes, bool(new.partly_supersedes)) == ((), is_partial)


def test_a_note_of_superseding_that_is_not_understood_is_reported():
    found, told = folder("Status: Accepted\n\n> Note: ADR-2 supersedes this.", "Status: Accepted")
    assert found == ["active", "active"]
    assert '"> Note: ADR-2 supersedes this" changes no status' in told
