"""Whatever is written reads back the same, and no input gives anything but a record or a clear refusal."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sidecar.formats import dates, decision_file, front_matter, graph_file, markdown
from sidecar.formats.adr.names import Evidence
from sidecar.model.errors import InvalidError
from sidecar.model.records import Alternative, Check, Edge, Node, Section
from sidecar.workspace.files.record_text import parse

PIECES = [
    *(
        "\n",
        "\n\n",
        "\r",
        " ",
        "    ",
        "\t",
        "---\n",
        "# ",
        "## ",
        "### ",
        "= ",
        "== ",
        "=====\n",
        "-----\n",
        "- ",
        "* ",
    ),
    *(
        "1. ",
        "> ",
        "```",
        "`",
        "**",
        "<!--",
        "-->",
        "|",
        "|---|---|\n",
        "|===\n",
        "[",
        "]",
        "(",
        ")",
        "{",
        "}",
        ": ",
        "::",
    ),
    *("'", '"', "\\", "#", "&a ", "*a", "!!int ", "!!binary ", "? ", "null", "no", "0012", "é", "決定", "\x00", "\x85"),
    *("\u2028", "\ufeff", "<<<<<<< a\n", "=======\n", ">>>>>>> b\n", "Status", "Decision", "Options", "Rationale"),
    *("Constraints", "Superseded by ", "ADR-1", "2021-02-30", "status: ", "files: ", "checks: ", "kind: ", "adr: "),
    *("without: ", "extra: ", "created_at: ", "sections: ", "title: ", ".. note:: ", ":ref:`x`", "word"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
words = texts.map(lambda text: text + "x") | texts.map(lambda text: "x" + text)
nodes = st.builds(
    Node,
    change_id=st.uuids().map(str),
    id=st.just("ui-001"),
    path=st.just(".decisions/x.md"),
    title=words,
    scope=words,
    description=texts,
    rationale=texts,
    context=texts,
    commit=st.sampled_from(["", "0123456", "12e4567"]),
    confidence=st.none() | st.integers(0, 100),
    constraints=st.lists(texts, max_size=3).map(tuple),
    files=st.sampled_from([(), ("*.ts", "a b/{c,d}")]),
    checks=st.sampled_from([(), (Check("regex", "null", fix=""), Check("regex", r"\d+: #", exclude=("no",)))]),
    alternatives=st.lists(st.builds(Alternative, texts, texts), max_size=2).map(tuple),
    sections=st.lists(st.builds(Section, texts, texts), max_size=2).map(tuple),
    extra=st.dictionaries(texts, st.none() | st.integers(0, 9) | texts, max_size=2),
)


@settings(max_examples=150)
@given(nodes, nodes)
def test_a_decision_file_reads_back_as_written_and_as_rewritten(first, second):
    text = decision_file.write(first)
    assert "\r" not in text
    assert decision_file.read(first.path, text) == first
    assert decision_file.read(first.path, decision_file.write(second, text)) == second


values = st.text("aZé²決019_.:/*-eTx #'", max_size=8) | st.sampled_from(
    ["no", "null", "2025-01-31T09:30:00.000000Z", "1e3"]
)


@given(values | st.lists(values, max_size=3))
def test_the_quick_way_to_write_a_value_gives_the_emitters_bytes(value):
    assert front_matter.dump({"key": value}) == front_matter._emitted("key", value)


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.sampled_from(["a: {}", "b: '{}'", "c:\n  - {}", "  - {}", "null: {}"]), values), max_size=3)
)
def test_the_quick_way_to_read_front_matter_gives_what_the_parser_does(lines):
    text = "".join(form.format(value) + "\n" for form, value in lines)
    if quick := front_matter._load_simple(text):
        assert quick == front_matter.load(f"# a comment takes the slow way\n{text}")


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(["", "a", "# a", "## a", "- a"])
        | st.builds("{}a{}".format, st.sampled_from(["", "## ", "- "]), texts),
        max_size=5,
    )
)
def test_the_quick_way_to_find_headings_gives_what_the_parser_does(lines):
    text = "\n".join(lines)
    assert markdown.headings(text) == [block for block in markdown.blocks(text) if block.kind == "heading"]


plain_lines = st.builds("{}{}".format, st.sampled_from("aé決"), st.text("a #|\\`<>[]:-=*&.", max_size=5))


@settings(max_examples=300)
@given(plain_lines, plain_lines, plain_lines, st.lists(plain_lines, max_size=2))
def test_prose_that_is_written_without_a_trial_reads_back(title, description, rationale, constraints):
    prose = {"title": title, "description": description, "rationale": rationale, "constraints": tuple(constraints)}
    node = Node(change_id="key", id="ui-001", path=".decisions/x.md", scope="UI", **prose)
    assert decision_file.read(node.path, decision_file.write(node)) == node


@given(st.lists(texts, max_size=6).map("".join), st.integers(0, 200))
def test_a_damaged_graph_file_is_read_or_refused(text, cut):
    whole = graph_file.write([Node(change_id="a", title="T", node_type="goal"), Edge(source="a", target="b")])
    with suppress(InvalidError):
        assert all(record.key for record in graph_file.read(whole[:cut] + text + whole[cut:]))


@given(nodes)
def test_the_graph_reads_back_as_written(node):
    node = replace(node, node_type="goal", path="")
    assert graph_file.read(graph_file.write([node])) == [node]


@pytest.mark.parametrize(
    "path", ["adr/0001-x.md", "adr/0001-x.rst", "adr/0001-x.adoc", ".decisions/x.md", ".decisions/overlays/x.yaml"]
)
@settings(max_examples=200)
@given(st.lists(texts, max_size=8).map("\n".join), st.booleans())
def test_no_text_crashes_a_reader(path, text, with_header):
    text = text.replace("\r", "\n")
    parsed = parse(path, f"---\n{text}\n---\n# Title\n" if with_header else text, Evidence.NONE)
    assert not (parsed.problem and (parsed.adrs or parsed.decision or parsed.overlay))


@given(st.text("0123456789-/.:T +Z", max_size=26))
def test_a_date_is_a_stamp_or_is_refused(text):
    with suppress(InvalidError):
        assert dates.parse(stamp := dates.parse(text)) == stamp


@pytest.mark.parametrize(
    "text",
    [
        "2025-01-31T09:30:00Z",
        "2025-01-31T10:30:00.000000000+01:00",
        "2025-01-31 09:30:00 UTC",
        "Fri, 31 Jan 2025 04:30:00 -0500",
        "1/31/2025, 9:30:00 AM",
        "31.01.2025 09:30",
        "1738315800000",
    ],
)
def test_spellings_of_one_moment(text):
    assert dates.parse(text) == "2025-01-31T09:30:00.000000Z"


def test_an_ambiguous_date_is_not_guessed():
    with pytest.raises(InvalidError, match="day or the month"):
        dates.parse("01/02/2025")
