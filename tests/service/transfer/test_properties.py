import json
import tempfile
from contextlib import suppress
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from sidecar.formats import decision_csv, decisionnode, exports, recognise
from sidecar.model.errors import DecideError
from sidecar.model.records import Node
from tests.service.transfer.samples import CSV, GRAPH, MARKDOWN, TAILWIND

WORDS = (
    st.text("ab1 ,;|'\"=+-#*_`\\<>[].é", min_size=1, max_size=20).map(lambda text: " ".join(text.split())).filter(bool)
)


@given(WORDS, st.lists(WORDS, max_size=3), st.lists(WORDS, max_size=3))
def test_csv_and_markdown_give_back_the_text_that_went_in(title, lines, constraints):
    node = Node(
        change_id="c", id="ui-001", scope="UI", title=title, rationale="\n".join(lines), constraints=tuple(constraints)
    )
    for entries in (
        decision_csv.entries(decision_csv.write([node]), "file"),
        decisionnode.markdown_entries(exports.as_markdown([node], "Project Decisions"), "file"),
    ):
        (back,) = decisionnode.read_entries("", entries).records
        assert (back.title, back.rationale, back.constraints) == (node.title, node.rationale, node.constraints)


KEYS = st.sampled_from(
    [
        *TAILWIND,
        *GRAPH,
        *GRAPH["nodes"][1],
        *GRAPH["edges"][0],
        "decisions",
        "documents",
        "tags",
        "name",
        "checks",
        "kind",
    ]
)


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
)


@given(st.dictionaries(KEYS, JUNK, max_size=4), st.text(max_size=30), st.integers(0, 300))
def test_damaged_input_is_read_or_refused_but_never_crashes(junk, text, cut):
    ours = {"format": exports.JSON_FORMAT, "version": 1}
    graphs = [GRAPH | junk, {"nodes": [GRAPH["nodes"][1] | junk], "edges": [junk]}]
    documents = {
        f"{n}.json": json.dumps(data) for n, data in enumerate([junk, [TAILWIND | junk], ours | junk, *graphs])
    }
    documents |= {
        name: whole[:cut] + text + whole[cut:]
        for name, whole in (("a.csv", CSV), ("a.md", MARKDOWN), ("a.mdc", MARKDOWN))
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, content in documents.items():
            (Path(folder) / name).write_text(content, encoding="utf-8")
            with suppress(DecideError):
                bundle = recognise.read_file(Path(folder) / name, name, Path(folder))
                assert bundle is None or all(record.key for record in bundle.records)
