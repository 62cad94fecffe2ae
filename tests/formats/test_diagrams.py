import re

from hypothesis import given
from hypothesis import strategies as st

from sidecar.formats import diagrams
from sidecar.model.graph import Graph
from sidecar.service.transfer.exporting import as_text
from tests.graphs import edge, load, node, tangle

SYNTAX = st.lists(st.sampled_from([*'"\\\n\r<>[]|`#;%&{}$* ', "fa:fa-car", "-->", "end", "é"])).map("".join)


def graph_of(text):
    return Graph({text: node(text, text, id=text, status=text)}, [edge(text, text, text, text)])


@given(SYNTAX)
def test_no_text_gets_out_of_a_dot_label(text):
    labels = re.compile(r'label="(?:[^"\\&\n]|\\["\\n]|&amp;)*"')
    assert labels.sub("", diagrams.dot(graph_of(text))) == labels.sub("", diagrams.dot(graph_of("x")))


@given(SYNTAX)
def test_no_text_gets_out_of_a_mermaid_label(text):
    labels = re.compile(r'\|?"(?:[\w -]|#\d+;|<br>)*"\|?')
    assert labels.sub("", diagrams.mermaid(graph_of(text))) == labels.sub("", diagrams.mermaid(graph_of("x")))


def test_a_root_narrows_a_diagram_to_its_chain(repo):
    tangle(repo)
    load(repo, node("elsewhere"))
    assert "elsewhere" in as_text(repo.project(), "dot")
    assert as_text(repo.project(), "mermaid", root="a").splitlines()[:6] == [
        "flowchart LR",
        '  n1["general-001<br>a"]:::decision',
        '  n2["feedback-001 #40;done#41;<br>b"]:::observation',
        '  n3["action-001<br>c"]:::action',
        "  n1 --> n2",
        '  n2 -->|"considered"| n3',
    ]
