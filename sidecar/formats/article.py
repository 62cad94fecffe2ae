"""Markdown for the viewer, which builds its elements one by one and never parses HTML."""

from typing import TypeAlias

Step: TypeAlias = tuple[int, str, str]
"""1, a tag and "" to open an element; -1 to close it; or 0, a tag or none, and a text."""

_DEEPEST = 24
_TAGS = {"a": "span", "h1": "h4", "h2": "h4", "h3": "h5", "h4": "h5", "h6": "h5"}
"""A link keeps only its words, and headings rank below the page's own."""
_LEAVES = {"code_inline": "code", "code_block": "pre", "fence": "pre", "hardbreak": "br", "hr": "hr"}


def steps(markdown: str) -> list[Step]:
    """HTML in the text stays text, and an image is its description."""
    from markdown_it import MarkdownIt

    blocks = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).parse(markdown)
    found: list[Step] = []
    depth = 0
    for token in (token for block in blocks for token in block.children or [block] if not token.hidden):
        if not token.nesting:
            found.append((0, _LEAVES.get(token.type, ""), " " if token.type == "softbreak" else token.content))
        elif max(depth, depth + token.nesting) <= _DEEPEST:  # emphasis can nest without end
            found.append((token.nesting, _TAGS.get(token.tag, token.tag), ""))
        depth += token.nesting
    return found
