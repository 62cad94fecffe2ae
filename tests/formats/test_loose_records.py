"""Logs and folders as people keep them: with slips of markup, drafts, and remarks in place of a status."""

import pytest

from sidecar.formats.adr import names
from sidecar.formats.assembly import Assembly
from sidecar.workspace.files.record_text import parse
from tests.formats.test_doubtful_records import BODY, read

TITLE = "# Decisions\n\n"
TWO = "## D1: Queues\n\n**Why:** Safe.\n\n## D2: Locks\n\n**Why:** Safe.\n\n"
DATED = "## 2024-05-01 — Use queues\n\nThey last.\n\n{}\n\n## 2024-06-01 — Use streams\n\nThey scale.\n\n{}\n"


def folder(files):
    found = Assembly({path: parse(path, text, names.evidence_needed(path)) for path, text in files.items()}, list)
    return list(found.nodes.values()), [notice.path for notice in found.notices]


@pytest.mark.parametrize(
    "text",
    [
        "1. Use queues\n  - They last\n  - They scale\n2. Use locks\n- They hold\n",
        "## Use queues\n\nThey last.\n\n### 2024-05-01\n\n## Use locks\n\nThey hold.\n",
        "## 1. Use queues\n\n## 2. Use locks\n\nThey hold.\n",
        "## DR-1: Use queues\n\nThey last.\n\n### DR-2: Use locks\n\nThey hold.\n",
        "# Decision 1\n\n## Use queues\n\nThey last.\n\n# Decision 2\n\n## Use locks\n\nThey hold.\n",
        "# Decision 1\n\n## Use queues\n\nStatus: Accepted\n\n## Use locks\n\nStatus: Accepted\n",
        "ADR-1\n\nDecision:\n\nUse queues.\n\nADR-2: Use locks\n\nThey hold.\n",
        "|Date (UTC)|Area|Gist|Reason|\n|-|-|-|-|\n|2024-05-01|a|Use queues|b|\n|2024-05-02|c|Use locks|d|",
        "## 2024-05-01\n\n**Decision:** Use queues.\n**Why:** Safe.\n\n**Decision:** Use locks.\n**Why:** Safe.\n",
        "## 2024-05-01\n\n- Decision: Use queues.\n- Reason: Safe.\n- Decision: Use locks.\n- Reason: Safe.\n",
        "Date: 2024-05-01\nDecision: Use queues.\n\n---\n\nDate: 2024-05-02\nDecision: Use locks.\n",
        "## Context\n\nA shop.\n\n## Decisions\n\n### Use queues\n\nWhy: Safe.\n\n### Use locks\n\nWhy: Safe.\n",
        "## Use queues\n\nWhy: Safe.\n\n## Trade-offs made\n\n### Use locks\n\nWhy: Safe.\n",
        "## Use queues\nWhy: They last.\n---\n## Use locks\nWhy: They hold.\n---\n",
        "## Example\n\n### 2020-01-01: Use X\n\nYes.\n\n## 2024-05-01: Use queues\n\n## 2024-05-02: Use locks\n",
        "## ADR-000: Example decision\n\nStatus: Superseded\n\n## ADR-1: Use queues\n\n## ADR-2: Use locks\n",
        "## D1: Use queues\n\n## D2: Use locks\n\n<!--\n**Decision:**\n**Why:**\n-->\n",
    ],
)
def test_a_log_gives_each_of_its_entries_and_no_more(text):
    nodes, told = read(TITLE + text)
    assert [(node.title, node.status) for node in nodes] == [("Use queues", "active"), ("Use locks", "active")]
    assert not told


@pytest.mark.parametrize("title", ["Background jobs", "Database choice", "Context API"])
def test_a_subject_that_starts_or_ends_as_a_field_does_is_an_entry(title):
    nodes, _ = read(f"{TITLE}## 1. Use queues\n\nThey last.\n\n## 2. {title}\n\nThe usual.\n")
    assert [node.title for node in nodes] == ["Use queues", title]


def test_topics_count_where_their_text_tells_of_a_choice():
    nodes, told = read(f"{TITLE}## Storage\n\nWe chose files.\n\n## Login\n\nTokens rather than cookies.\n")
    assert [node.title for node in nodes] == ["Storage", "Login"]
    assert "adr.exclude" in told


def test_a_heading_above_the_entries_is_not_one_of_them():
    entries = "".join(f"### 2024-05-0{n}: Choice {n}\n\nYes.\n\n" for n in (1, 2, 3))
    nodes, told = read(f"{TITLE}## Decisions\n\n{entries}## Later\n\n- **Theme choice:** Look again in May.\n")
    assert len(nodes) == 3
    assert "Later" in told


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("## D3: Cron\n\n**Why:** Simple.\n\n> ⚠️ Superseded — we dropped the script.\n", "superseded"),
        ("## D3: SUPERSEDED — Cron\n\nSimple.\n", "superseded"),
        ("## D3: Cron\n\nSimple.\n\n_Superseded by D1._\n", "superseded"),
        ("## D3: Cron\n\n## Status\n\nDeprecated\n\n## Decision\n\nUse it.\n", "deprecated"),
        ("## D3: Cron\n\nStatus\n\nDeprecated\n", "deprecated"),
        ("## D3: Cron\n\nStatus\nDeprecated\n", "deprecated"),
        ("## D3: Cron\n\nStatus: Chosen\n", "active"),
        ("## D3: Cron\n\nStatus: To be discussed\n", "proposed"),
        ("## D3: Cron\n\nStatus: ✅\n", "active"),
        ("## D3: Cron\n\nStatus: ❌\n", "unknown"),
        ("## Future decisions to make\n\n### 3. Cron\n\nShould we?\n", "proposed"),
        ("## Open source decisions\n\n### 3. Cron\n\nWe use it.\n", "active"),
    ],
)
def test_an_entrys_status_is_seen_wherever_it_is_put(text, status):
    assert [node.status for node in read(TITLE + TWO + text)[0]] == ["active", "active", status]


def test_a_log_may_open_with_what_was_rejected():
    nodes, _ = read(f"{TITLE}## Rejected approaches\n\n### 1. Cron\n\nIt drifts.\n\n{TWO}")
    assert [node.status for node in nodes] == ["rejected", "active", "active"]


def test_a_partial_status_limits_the_field_that_names_the_successor():
    *_, old = read(f"{TITLE}{TWO}## D3: Cron (partially superseded)\n\n**Superseded by:** D2\n")[0]
    assert (old.status, old.partly_superseded_by) == ("active", ("d-002",))


@pytest.mark.parametrize(
    "said",
    [("**Superseded by:** Use streams", ""), ("", 'Supersedes "Use queues" above.'), ("", "Supersedes: Use queues")],
)
def test_an_entry_may_be_named_by_its_whole_title(said):
    (old, new), told = read(TITLE + DATED.format(*said))
    assert (new.supersedes, told) == ((old.key,), "")


@pytest.mark.parametrize(
    ("said", "is_told"),
    [
        (("**Update:** reverted in July.", ""), True),
        (("", "Supersedes the 2024-05-01 entry."), True),
        (("Superseded by: none", "Supersedes: the old script"), False),
    ],
)
def test_a_remark_that_may_retire_an_entry_is_reported(said, is_told):
    nodes, told = read(TITLE + DATED.format(*said))
    assert [(node.status, node.supersedes) for node in nodes] == [("active", ())] * 2
    assert ("changes no status" in told) == is_told


def test_a_successor_may_go_by_its_date():
    assert read(TITLE + DATED.format("Superseded by: 2024-06-01 entry", ""))[0][0].status == "superseded"


@pytest.mark.parametrize(("claim", "is_claim"), [("migration 0001", False), ("the retries of 0001", True)])
def test_a_bare_number_after_a_noun_is_no_record(claim, is_claim):
    files = {"adr/0001-a.md": f"# A{BODY}", "adr/0002-b.md": f"# B\n\nSupersedes: {claim}{BODY}"}
    assert bool(folder(files)[0][1].partly_supersedes) == is_claim


@pytest.mark.parametrize(
    ("path", "title", "is_record"),
    [
        ("docs/adr/rollout.md", "Rollout plan", False),
        ("docs/adr/drafts/0001-a.md", "A", False),
        ("docs/adr/drafts/0004-caching.md", "Caching", True),
        ("docs/adr/caching.md", "Caching", True),
        ("docs/adr-caching.md", "Caching", True),
    ],
)
def test_plans_and_copies_beside_the_records_are_reported_and_not_read(path, title, is_record):
    record = "# {}\n\nStatus: Accepted" + BODY
    files = {f"docs/adr/000{n}-a.md": record.format("A") for n in (1, 2, 3)} | {path: record.format(title)}
    nodes, told = folder(files)
    assert (len(nodes), told) == ((4, []) if is_record else (3, [path]))


def test_a_page_titled_as_one_record_is_no_log():
    points = "".join(f"### {n}. Point\n\n**Why:** Safe.\n\n" for n in (1, 2))
    text = f"# Decision record — Mail\n\nA draft.\n\n## Context\n\nSlow.\n\n## Decisions\n\n{points}"
    (node,), _ = read(text, "docs/decisions/mail.md")
    assert not node.entry


def test_a_file_that_only_says_where_its_record_went_is_reported_and_not_read():
    assert folder({"adr/0001-a.md": "# A\n\nIt is now [here](../kb/0001-a.md).\n"}) == ([], ["adr/0001-a.md"])


@pytest.mark.parametrize(("count", "told"), [(1, []), (3, ["site/adr"])])
def test_a_folder_that_repeats_another_is_reported(count, told):
    files = {f"{top}/adr/000{n}-a.md": f"# A{BODY}" for top in ("docs", "site") for n in range(1, count + 1)}
    assert folder(files)[1] == told


def test_a_second_list_under_supersedes_claims_nothing():
    lists = "\n## Supersedes\n\n- ADR-1 (its choice of host remains)\n\nUpdates:\n\n- ADR-2\n"
    files = {f"adr/000{n}-a.md": f"# A{BODY}" + lists * (n == 3) for n in (1, 2, 3)}
    first, _, last = folder(files)[0]
    assert (last.supersedes, last.partly_supersedes) == ((), (first.key,))


def test_a_sample_projects_log_is_left_out():
    assert names.evidence_needed("example-project/DECISIONS.md") is None
    assert names.evidence_needed("template-engine/DECISIONS.md") is not None


def test_front_matter_below_the_title_gives_its_status():
    text = f"# ADR-1 | Queues\n\n---\ntype: record\nstatus: deprecated\n---{BODY}"
    (node,), _ = read(text, "docs/adr/0001-queues.md")
    assert (node.title, node.status) == ("Queues", "deprecated")


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ("**Decision (superseded):** Run it hourly.\n\n**Current state:** The script is gone.", "superseded"),
        ("**Decision (revised):** Run it hourly.", "active"),
        ("**Decision:** Run it hourly.\n**Superseded 2024-06-01:** the script is gone.", "superseded"),
        ("**Decision:** Run it hourly.\n**Superseded scripts:** all of them.", "active"),
    ],
)
def test_a_fields_label_can_retire_its_entry(fields, status):
    assert read(f"{TITLE}{TWO}## D3: Cron\n\n{fields}\n")[0][-1].status == status


@pytest.mark.parametrize(("sentences", "in_force"), [(1, False), (30, True)])
def test_a_remark_deep_in_a_long_item_is_reported_and_retires_nothing(sentences, in_force):
    item = f"- **D1 — Run it from cron.** {'It runs hourly. ' * sentences}Superseded 2024-06-01: it is daily now.\n"
    nodes, told = read(f"{TITLE}{item}- **D2 — Take a lock first.** It holds.\n")
    assert (nodes[0].in_force, "changes no status" in told) == (in_force, in_force)


def test_the_parts_of_a_long_entry_are_not_entries():
    long = "## 2024-07-01 — Add tracing\n\nIn two steps.\n\n### Intake\n\n**Decision:** HTTP.\n\n### Advice\n\nWait.\n"
    nodes, _ = read(TITLE + DATED.format("**Why:** Safe.", "**Why:** Fast.") + long)
    assert [node.title for node in nodes] == ["Use queues", "Use streams", "Add tracing"]


def test_a_dated_heading_over_several_decisions_is_not_one():
    nodes, _ = read(f"{TITLE}## 2024-05-01 Launch decisions\n\n### 1. Queues\n\nYes.\n\n### 2. Locks\n\nFew.\n")
    assert [(node.title, node.created_at[:10]) for node in nodes] == [("Queues", "2024-05-01"), ("Locks", "2024-05-01")]


def test_a_heading_that_is_typed_twice_is_one_entry():
    assert len(read(TITLE + "## 2024-05-01 — Use queues\n\n" + DATED.format("", ""))[0]) == 2


def test_a_bare_list_with_no_title_is_reported_and_not_read():
    nodes, told = read("- Remove the flag if Kim agrees\n- Add a button to the form\n")
    assert not nodes
    assert "adr.logs" in told


def test_an_index_is_no_log_whatever_its_column_of_ids_is_called():
    index = "| Decision | Title | Status |\n|-|-|-|\n| [ADR-1](adr/0001-mail.md) | Sending later | Accepted |\n"
    nodes, _ = folder({"docs/DECISIONS.md": TITLE + index, "docs/adr/0001-mail.md": f"# Queues{BODY}"})
    assert [node.title for node in nodes] == ["Queues"]


def test_an_index_is_reported_if_none_of_its_records_is_there():
    index = {"docs/adr/README.md": "| # | Title | Status |\n|-|-|-|\n| 0001 | Queues | Accepted |\n"}
    assert folder(index) == ([], ["docs/adr/README.md"])
    assert not folder(index | {"docs/adr/0001-mail.md": f"# Queues{BODY}"})[1]


def test_entries_that_are_left_out_for_want_of_an_id_are_named():
    nodes, told = read(f"{TITLE}{TWO}## Cron\n\n**Why:** Simple.\n", "docs/adr/README.md")
    assert len(nodes) == 2
    assert "Cron" in told


@pytest.mark.parametrize(("status", "is_told"), [("Not installed", True), ("Accepted", False)])
def test_a_page_whose_statuses_are_mostly_unknown_may_be_no_log(status, is_told):
    _, told = read(TITLE + "".join(f"## {tool}\n\nStatus: {status}\n\n" for tool in ("Redis", "Kafka", "Celery")))
    assert ("adr.exclude" in told) == is_told


def test_a_revised_record_stays_in_force_as_partly_replaced():
    old, new = read(f"{TITLE}## D1: Queues\n\nStatus: Accepted, revised by D2\n\n## D2: Locks\n\nThey hold.\n")[0]
    assert (old.status, old.partly_superseded_by) == ("active", (new.id,))


def test_paragraphs_with_ids_of_any_series_are_a_days_entries():
    days = "## 2024-05-01 — Set-up\n\n**D0.1 — Use queues.** Yes.\n\nReason: speed.\n\n"
    days += "**D0.2 — Use locks.** Yes.\n\n- They hold for a minute.\n- They can be renewed.\n\n"
    nodes, told = read(f"{TITLE}{days}## 2024-05-02 — Builds\n\n**CI.1 — Build each push.** Yes.\n")
    assert ([node.id for node in nodes], told) == (["d-000-1", "d-000-2", "ci-001"], "")


def test_one_plain_heading_makes_no_log():
    nodes, told = read(f"{TITLE}## How I went about the task\n\nFirst the server.\n\nThen the client.\n")
    assert not nodes
    assert "adr.logs" in told


def test_a_log_is_reported_if_most_sections_lack_the_fields_that_one_has():
    rest = "## 2. What the next stage may bring\n\nMuch.\n\n## 3. What the last stage may bring\n\nMore.\n"
    nodes, told = read(f"{TITLE}## 1. Start with one queue\n\n**Reason:** It is enough.\n\n{rest}")
    assert len(nodes) == 3
    assert "adr.exclude" in told
