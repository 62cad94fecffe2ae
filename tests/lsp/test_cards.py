"""Whatever a decision says stays text."""

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from sidecar.lsp import cards
from sidecar.model.inline import escape, one_line
from sidecar.model.records import Alternative, Node, Section

PIECES = [
    *"`\\*_[]()<>!#-+=~&|: \na",
    "1. ",
    "&lt;",
    "<img src=x>",
    "[a](command:b)",
    "![a](b)",
    "https://a.b",
    "a@b.c",
]
HOSTILE = "[run](command:evil) ![x](https://a.invalid/x.png) <img src=x onerror=f()> <https://a.invalid>"
markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip))
def test_escaped_text_is_one_paragraph_of_the_same_words(text):
    opening, inline, _ = markdown.parse(escape(text))
    assert opening.type == "paragraph_open"
    assert {token.type for token in inline.children} <= {"text", "code_inline"}
    assert not any("://" in token.content for token in inline.children if token.type == "text")
    read = "".join(token.content for token in inline.children)
    assert read.replace("`", "").replace(" ", "") == one_line(text).replace("`", "").replace(" ", "")


def test_ordinary_prose_is_left_alone():
    prose = "Use `httpx.Client` (not urllib), with max_retries = 3. It's 2x faster & typed!"
    assert escape(prose) == prose


def test_no_field_of_a_decision_brings_a_link_an_image_or_html(repo):
    texts = dict.fromkeys(("id", "title", "rationale", "description", "scope", "status", "author", "path"), HOSTILE)
    node = Node(
        change_id="1",
        constraints=(HOSTILE,),
        files=(f"` {HOSTILE}",),
        alternatives=(Alternative(HOSTILE, HOSTILE),),
        sections=(Section(HOSTILE, f"**Bold**\n\n{HOSTILE}\n\n<script>f()</script>"),),
        **texts,
    )
    view = repo.project().snapshot()
    page = cards.html(view, node)
    assert "<strong>Bold</strong>" in page
    for html in (page, markdown.render(cards.hover(view, node, HOSTILE))):
        assert "command:evil" in html
        assert not any(tag in html for tag in ("<a ", "<img", "<script"))
