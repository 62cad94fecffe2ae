import textwrap

import pytest

from sidecar.formats.adr import names, reading
from sidecar.formats.adr.lineage import settle
from sidecar.workspace.files.record_text import read_elsewhere


def read(text, path="docs/adr/0007-use-queues.md"):
    return reading.read(path, textwrap.dedent(text).lstrip("\n")).adrs[0].node


def settled(**texts):
    adrs = [reading.read(f"docs/adr/000{n}-{name}.md", text).adrs[0] for n, (name, text) in enumerate(texts.items(), 1)]
    return settle(adrs)


@pytest.mark.parametrize(
    "text",
    [
        "# 7. Use queues\n\nDate: 2021-03-04\n\n## Status\n\nRejected\n",
        "#7 Use queues\n\n- **Status**: Rejected\n- **Date**: 4 March 2021\n",
        "# ADR-0007: Use queues\n**Status:** ❌ Rejected  \n**Date:** March 4th, 2021\n",
        "# [ADR 7] Use queues\n\n**Status** Rejected\n\n**Date** 2021/03/04\n",
        "# Use queues\n\n**Status:** Rejected | **Date:** 04.03.2021\n",
        "---\ntitle: 'ADR007: Use queues'\nStatus: not_adopted\ndate: 2021-03-04\n---\n\n## Context\n",
        "---\ntitle: ADR 7: Use queues\nstatus: rejected\ndate: 2021-03-04\n---\n",
        '+++\ntitle = "Use queues"\nstatus = "rejected"\ndate = 2021-03-04\n+++\n',
        "| Status | Date | By |\n|---|---|---|\n| Rejected | 2021-03-04 | x |\n\n## Context\n\n```\n# No title\n```\n",
        "# Use queues\n\n| | |\n|---|---|\n| Date | 2021-03-04 |\n| Status | Rejected |\n",
        "Use queues\n==========\n\nStatus\n------\n\n~~Accepted~~ Rejected on 2021-03-04\n",
        "#\xa0Use queues\n\n##\xa0Status: Rejected\n\n## Date\n\n2021-03-04\n",
        "# Use queues\n\nDate: 2021-03-04\n\n## 1. Status\n\n- [ ] Accepted\n- [x] Rejected\n",
        "# Use queues\n\n## Status\n\n- 2021-02-01 Proposed\n- 2021-03-04 Rejected\n",
        "# Use queues\n\n- **日付**: 2021年3月4日\n- **ステータス**: 不採用\n",
    ],
)
def test_title_status_and_date_in_each_style(text):
    node = read(text)
    assert (node.id, node.title, node.status, node.created_at[:10]) == (
        "adr-007",
        "Use queues",
        "rejected",
        "2021-03-04",
    )


@pytest.mark.parametrize(
    ("written", "status"),
    [
        ("Approved (lazy consensus) & shipped", "active"),
        ("**Proposed**, see why this is not Accepted", "proposed"),
        ("Pending", "proposed"),
        ("On hold", "proposed"),
        ("Not implemented", "proposed"),
        ("Reverted", "abandoned"),
        ("Superceded", "superseded"),
        ("Partially superseded", "active"),
        ("Obsolete", "deprecated"),
        ("Something else", "something else"),
        ("Shelved after it was implemented", "shelved"),
        ("Needs to be confirmed", "needs to be"),
        ("Proposed → Accepted", "active"),
        ("Accepted -> Deprecated (2024)", "deprecated"),
        ("Accepted -> nothing here is deprecated", "active"),
        ("To be approved", "proposed"),
        ("Stagnant", "proposed"),
        ("Parts of it were superseded", "active"),
        ("Partiellement remplacée par ADR-5", "active"),
        ("Nicht akzeptiert", "rejected"),
        ("Deprecada", "deprecated"),
        ("承認待ち", "proposed"),
        ("未承認", "proposed"),
        ("部分被 ADR-5 取代", "active"),
    ],
)
def test_status_words(written, status):
    assert read(f"# Use queues\n\n## Status\n\n{written}\n").status == status


@pytest.mark.parametrize(
    ("folder", "text", "status"),
    [("archive", "", "deprecated"), ("drafts", "", "proposed"), ("proposed", "Status: Accepted", "active")],
)
def test_a_folder_gives_the_status_that_the_text_does_not(folder, text, status):
    assert read(f"# Use queues\n\n{text}\n", f"docs/adr/{folder}/0007-queues.md").status == status


@pytest.mark.parametrize(
    ("text", "is_record"),
    [("# ADR 8: Queues\n\nProse.", True), ("---\nstatus: Living\n---\n# Queues", True), ("# ADR 8 review", False)],
)
def test_what_makes_a_record_of_a_file_outside_any_adr_folder(text, is_record):
    path = "content/ADR-8-queues.md"
    assert bool(reading.read(path, text, names.evidence_needed(path)).adrs) == is_record


def test_a_template_gives_neither_the_title_nor_an_anchor_to_every_file():
    node = read('---\napplies_to: ["*", billing, "*.tf"]\n---\n# Shop - Architecture Decision Record template\n')
    assert (node.title, node.files) == ("Use queues", ("*.tf",))


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        ("- A. Cron\n- B. A queue\n\n## Decision Outcome\n\nChosen option: B", "Chosen option: A queue"),
        ("### A. Cron\n\n### B. A queue (recommended for now)", "Chosen option: A queue"),
        ("- Cron\n- A queue\n\n## Decision Outcome\n\nChosen option:\n\n* A queue\n\nIt is quick.", "A queue"),
        ("- Cron\n- A queue\n\n## Recommended Option\n\nA queue.", "A queue."),
    ],
)
def test_the_why_opens_with_the_option_that_was_taken(text, opening):
    node = read(f"# Mail\n\n## Context\n\nIt is slow.\n\n## Considered Options\n\n{text}\n")
    assert node.rationale.startswith(opening)
    assert [option.option for option in node.alternatives] == ["Cron"]


def test_examples_and_comments_are_not_the_status():
    node = read("# Jobs\n\n<!-- Status: rejected -->\n\n## Context\n\n```\nstatus: draft\n```\n\n- Status: rejected\n")
    assert (node.status, node.status_text) == ("active", "")


def test_madr_gives_its_why_its_rules_and_the_options_not_taken():
    node = read("""
        ---
        files: src/**, lib/*.py
        ---
        # Send mail later

        ## Context and Problem Statement

        Requests time out.

        ## Considered Options

        * A cron job
        * A `redis` queue
        * Threads: lost on a restart

        ## Decision Outcome

        Chosen option: "A `redis` queue", because it **survives** restarts.

        Handlers MUST NOT send mail. It is nice.

        ### Don't

        - Import `smtplib`

        ### Consequences

        One more service.
        """)
    assert node.rationale == 'Chosen option: "A `redis` queue", because it survives restarts.'
    assert node.constraints == ("Handlers MUST NOT send mail.", "Don't: Import `smtplib`")
    assert [(a.option, a.reason) for a in node.alternatives] == [("A cron job", ""), ("Threads", "lost on a restart")]
    assert node.files == ("src/**", "lib/*.py")
    assert [section.role for section in node.sections] == ["context", "options", "decision", "consequences"]
    assert "### Don't\n\n- Import `smtplib`" in node.body


def test_options_are_not_called_rejected_when_the_choice_is_unclear():
    assert read("# Mail\n\n## Options\n\n- Cron\n- Queue\n\n## Decision\n\nThe second.\n").alternatives == ()


@pytest.mark.parametrize(
    ("text", "rejected"),
    [
        ("## Alternatives\n\n### Cron\n\nIt drifts.\n\n### A queue, as this ADR proposes\n\nMore files.", ["Cron"]),
        ("## Options\n\n- Mail we send\n- A light queue", []),
        ("## Alternative approaches\n\n### Cost of upkeep\n\nIt needs an owner.", []),
        ("## Alternatives\n\n### Cron\n\nRejected, as it drifts.\n\n### Cost\n\nIt is low.", ["Cron"]),
        ("## Alternatives considered\n\n- **Cron**: it drifts\n- **Kafka**: deferred until we grow", ["Cron"]),
    ],
)
def test_an_option_is_rejected_only_where_the_text_says_so(text, rejected):
    assert [one.option for one in read(f"# Mail\n\n{text}\n\n## Decision\n\nWe wait.\n").alternatives] == rejected


def test_the_why_never_joins_an_introduction_to_what_it_does_not_introduce():
    node = read(
        "# Mail\n\n## Context\n\nWe use cron.\n\n## Decision\n\nWe send all mail so:\n\n```\nx\n```\n\nNever so.\n"
    )
    assert node.rationale == "We send all mail so … Context: We use cron."


def test_restructured_text(tmp_path):
    (secret := tmp_path / "secret").write_text("hunter2")
    node = read(
        f"""
        .. _label:

        0007: Use queues
        ################

        Status
        ******

        **Provisional** *2021-03-04*

        Decision
        ********

        Never call ``smtplib``, as :doc:`the guide <guide>` says.

        .. include:: {secret}

        Rejected Alternatives
        *********************

        * **Cron**: too slow.
        """,
        "docs/decisions/0007-queues.rst",
    )
    assert (node.title, node.status, node.created_at[:10]) == ("Use queues", "proposed", "2021-03-04")
    assert node.constraints == ("Never call `smtplib`, as the guide says.",)
    assert [option.option for option in node.alternatives] == ["Cron"]
    assert "hunter2" not in node.body


def test_asciidoc():
    text = """
        :jbake-status: published

        = ADR-007: Use queues

        [cols="1,1"]
        |===
        | Status | Superseded by xref:ADR-008-streams.adoc[the next]
        | Date | 2021-03-04
        |===

        == Options

        === Option A: Cron

        === Option B: Queue

        == Decision

        *Option B*

        ----
        == Not a heading
        ----
        """
    adr = reading.read("ADRs/ADR-007-queues.adoc", textwrap.dedent(text)).adrs[0]
    assert (adr.node.title, adr.node.status, adr.node.created_at[:10]) == ("Use queues", "superseded", "2021-03-04")
    assert [link.file for link in adr.links] == ["ADR-008-streams.adoc"]
    assert [option.option for option in adr.node.alternatives] == ["Cron"]
    assert [section.heading for section in adr.node.sections] == ["", "Options", "Decision"]


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("Status: Accepted\n\nSuperceded by [2. New](0002-new.md)", "", "whole"),
        ("Status: Superseded by ADR-2", "Status: Proposed", "whole"),
        ("Status: Ersetzt durch ADR-0002", "", "whole"),
        ("Status: Superseded by [the next](0001-new.md)", "", "whole"),
        ("", "## Status\n\nAccepted. Supersedes ADR 0001.", "whole"),
        ("", "## Links\n\n- Supersedes [old](./0001-old.md)", "whole"),
        ("", "## Context\n\nThis ADR supersedes ADR-001.", "whole"),
        ("", "**Supersedes:** ADR-001", "whole"),
        ("", "Status: Proposed\n\n## Supersedes\n\n- [ADR-1](0001-old.md)", "claimed"),
        ("Status: Partially superseded by ADR-2", "Supersedes: ADR-1", "part"),
        ("", "Supersedes: the retry policy of ADR-1", "part"),
        ("", "Supersedes: ADR-1 (section 3 only)", "part"),
        ("", "**Amends:** ADR-1", "part"),
        ("Status: Accepted (the rule on names is superseded by ADR-2; the rest stands)", "", "part"),
        ("", "Supersedes ADR-7 and the retry part of ADR-1.", "part"),
        ("", "## Decision\n\nWe queue, unlike ADR-9. Supersedes ADR-1.", "whole"),
        ("", "- Related: ADR-9 (queues, supersedes ADR-8), ADR-1 (retries)", "none"),
        ("", "- Related: ADR-9, supersedes ADR-1", "none"),
        ("", "Supersedes: ADR-9 (which builds on ADR-1)", "none"),
        ("## Status\n\nAccepted\n\nADR-9 built on this. Superseded by ADR-2, that work moved on.", "", "none"),
        ("Status: Accepted; the retry gate superseded by ADR-2", "", "part"),
        ("Status: Accepted, and will be superseded by ADR-2", "", "none"),
        ("This ADR has been superseded by ADR-2.", "This ADR supersedes ADR-1's choice of tool.", "whole"),
        ("", "Supersedes: none. See ADR-1", "none"),
        ("", "Status: Accepted. It never supersedes ADR-1", "none"),
        ("", "## Context\n\nThe old cache, which supersedes ADR-1, is slow.", "none"),
        ("", "Supersedes: [theirs](https://example.invalid/adr/0001-theirs.md)", "none"),
        ("Status: Accepted. Set this to `Superseded by ADR-2` later.", "", "none"),
    ],
)
def test_supersession(old, new, outcome):
    first, second = settled(old=f"# Old\n\n{old}\n", new=f"# New\n\n{new}\n")
    assert (first.status == "superseded") == (outcome == "whole" and bool(old))
    assert (second.supersedes == (first.change_id,)) == (outcome in ("whole", "claimed"))
    assert (second.partly_supersedes == (first.change_id,)) == (outcome == "part")


@pytest.mark.parametrize(
    ("name", "handle"),
    [
        ("0012-queues", "adr-012"),
        ("adr012-queues", "adr-012"),
        ("ARCH-001-queues", "arch-001"),
        ("ADR-Core-0003-queues", "adr-core-003"),
        ("20260323-01-queues", "adr-20260323-01"),
        ("2020-09-27-use-the-react-hooks", "adr-20200927-react-hooks"),
        ("0004-queues/README", "adr-004"),
        ("rfc-7807-errors", "adr-rfc-7807-errors"),
        ("rfcs/rfc-7-panels", "rfc-007"),
        ("python-3-migration", "adr-python-3-migration"),
    ],
)
def test_handles(name, handle):
    assert read("# Queues\n", f"docs/adr/{name}.md").id == handle


@pytest.mark.parametrize(
    ("path", "is_candidate"),
    [
        ("doc/adr/0000-use-madr.md", True),
        ("doc/adr/0012-use-a-jinja-template.md", True),
        ("services/pay/docs/decision-records/testing/0001-x.md", True),
        ("notes/ADR-004-x.rst", True),
        ("doc/adr/0000-template.md", False),
        ("doc/adr/adr-template-minimal.md", False),
        ("doc/adr/NNNN-title.md", False),
        ("doc/adr/README.md", False),
        ("doc/adr/AGENTS.md", False),
        ("doc/adr/0004-queues/notes.md", False),
        ("tests/fixtures/docs/adr/0001-x.md", False),
        ("node_modules/x/docs/adr/0001-x.md", False),
        ("blog/2020-01-01-hello.md", False),
    ],
)
def test_which_paths_may_be_records(path, is_candidate):
    assert (names.evidence_needed(path) not in (None, names.Evidence.ENTRIES)) == is_candidate


def test_a_folder_outside_any_repository_can_be_read(tmp_path):
    (folder := tmp_path / "records").mkdir()
    (folder / "0001-old.md").write_text("# Old\n")
    (folder / "0002-new.md").write_text("# New\n\nSupersedes: ADR-1\n")
    (folder / "0003-bad.md").write_bytes(b"\xff")
    (folder / "README.md").write_text("# Index\n")
    nodes, problems = read_elsewhere(folder)
    assert [(node.id, node.supersedes) for node in nodes] == [("adr-001", ()), ("adr-002", (nodes[0].change_id,))]
    assert [problem.path for problem in problems] == ["records/0003-bad.md"]


@pytest.mark.parametrize("opening", ["Rejected: it", "Rejected because it", "Rejected. It"])
def test_the_reason_against_an_option_does_not_repeat_the_verdict(opening):
    node = read(f"# Use queues\n\n## Rejected alternatives\n\n- **Cron** — {opening} drifts over time.\n")
    assert [option.reason for option in node.alternatives] == ["It drifts over time."]


def test_the_reason_against_an_option_does_not_open_with_a_comma():
    node = read("# Use queues\n\n## Rejected alternatives\n\n- **Cron**, which drifts over time.\n")
    assert [option.reason for option in node.alternatives] == ["which drifts over time."]


@pytest.mark.parametrize(
    "text",
    [
        "**Pros**\n\n- Simple\n\n**Cons**\n\n- It drifts",
        "#### Pros\n\n- Simple\n\n#### Cons\n\n- It drifts",
        "- Pros:\n  - Simple\n- Cons:\n  - It drifts",
        "- Good, because it is simple\n- It drifts",
    ],
)
def test_the_reason_against_an_option_is_never_its_pros(text):
    node = read(f"# Use queues\n\n## Rejected alternatives\n\n### Cron\n\n{text}\n")
    assert [option.reason for option in node.alternatives] == ["It drifts"]
