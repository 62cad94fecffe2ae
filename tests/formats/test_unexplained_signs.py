"""The check of what was read against the plain signs of a record, and options that are easy to misstate."""

import pytest

from sidecar.formats.adr import names
from sidecar.formats.assembly import Assembly
from sidecar.workspace.files.record_text import parse

LOG, OLD, NEW = "DECISIONS.md", "docs/adr/0001-queues.md", "docs/adr/0002-streams.md"
ENTRIES = "# Decisions\n\n" + "".join(f"## ADR-{n}: Use tool {n}\n\n**Decision:** Yes.\n\n" for n in (1, 2, 3))


def record(status="Accepted", more=""):
    return f"# Use it\n\nStatus: {status}\n\n## Decision\n\nWe use it.\n\n## Afterwards\n\n{more}\n"


def assembled(files):
    return Assembly({path: parse(path, text, names.evidence_needed(path) or 0) for path, text in files.items()}, list)


def told(files):
    return [(notice.path, notice.line) for notice in assembled(files).notices]


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({LOG: ENTRIES + "```\nsend()\n\n## ADR-4: Use locks\n"}, (LOG, 18)),
        ({LOG: ENTRIES + "Decision: one.\n\nDecision: two.\n\nDecision: three.\n"}, (LOG, 15)),
        ({LOG: ENTRIES + "**It held for a year.** Reverted in May.\n"}, (LOG, 15)),
        ({OLD: record(more="This decision was reversed after the outage.")}, (OLD, 11)),
        ({OLD: record(), NEW: record(more="So ADR-1 is now superseded.")}, (NEW, 11)),
        ({OLD: record(), "docs/adr/README.md": "- ADR-1: Queues\n- ADR-2: Streams\n"}, ("docs/adr/README.md", 2)),
    ],
)
def test_a_sign_that_the_records_do_not_explain_is_named_by_its_line(files, place):
    assert told(files) == [place]


@pytest.mark.parametrize(
    "files",
    [
        {LOG: ENTRIES + "## Template\n\n### ADR-000: Title\n\nStatus: Superseded by ADR-XXX\n"},
        {OLD: record(more="Superseded by: none\n\n```\nStatus: Superseded\n```")},
        {OLD: record(more="The old schema is\nsuperseded by this one. If it fails, this decision is reverted.")},
        {OLD: record(more="We wait a minute. Superseded 2024-06-01: we wait two.")},
        {"docs/adr/2024-05-01-queues.md": record().replace("# Use it", "# ADR-42: Use it")},
        {OLD: record(), NEW: record(more="It extends ADR-1, and does not supersede ADR-1.")},
        {OLD: record(), NEW: record("Proposed", "Once accepted, ADR-1 is superseded.")},
        {OLD: record("Superseded by ADR-2"), NEW: record(more="So ADR-1 is now superseded.")},
    ],
)
def test_records_that_add_up_get_no_notice(files):
    assert told(files) == []


def test_a_status_in_an_overlay_settles_the_doubt():
    overlay = {".decisions/overlays/adr-001.yaml": f"adr: {OLD}\nstatus: active\nwas: active\n"}
    assert told({OLD: record(more="This decision was reverted in May, and then brought back."), **overlay}) == []


OPTIONS = {"1": "Cron", "2": "A queue", "2a": "A queue in Redis", "2b": "A hosted queue"}


@pytest.mark.parametrize(("chosen", "rejected"), [("2a", ["Cron", "A hosted queue"]), ("2", ["Cron"])])
def test_an_option_is_not_rejected_for_its_own_variant(chosen, rejected):
    listed = "".join(f"**Option {label}:** {name}\nIt has its merits.\n\n" for label, name in OPTIONS.items())
    text = f"# Mail\n\n## Considered options\n\n{listed}## Decision\n\nOption {chosen}, as it is cheap.\n"
    (node,) = assembled({OLD: text}).nodes.values()
    assert [(one.option, one.reason) for one in node.alternatives] == [(one, "It has its merits.") for one in rejected]


def test_a_wrapped_line_does_not_end_an_options_name():
    option = "**Option 1:** Send each message from a scheduled job that runs on the hosts of\nAmazon. It is slow."
    (node,) = assembled({OLD: f"# Mail\n\n## Rejected options\n\n{option}\n"}).nodes.values()
    assert node.alternatives[0].option.endswith("hosts of Amazon")


def test_an_archived_copy_of_a_log_gives_way_to_the_log():
    found = assembled({"_archive/2024/DECISIONS.md": ENTRIES, "docs/DECISIONS.md": ENTRIES})
    assert {node.path for node in found.nodes.values()} == {"docs/DECISIONS.md"}
