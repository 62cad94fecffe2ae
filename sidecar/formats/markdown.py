"""A Markdown text as a flat list of blocks, each of which knows its lines."""

import re
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
_CODE_SPAN = re.compile(r"(``[^\n]{1,300}?``|`[^`]+`)")
_LINK = re.compile(r"!?\[([^][]*)](?:\([^()]*\)|\[[^][]*])")
_EMPHASIS = re.compile(r"\*\*|(?<![\w*\\])(?:__?|\*)(?=[^\s.*/_,)])|(?<=[^\s/*_\\(])(?:__?|\*)(?![\w*/])")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)(?<!\d\.) (?=[A-Z`\"“])|(?<=。)")
_TABLE_TOP = re.compile(r"(?m)(?<![^\n])(?<!\|\n)(\|.*)\n(?=.*[-–—=])\|[-–—=:| ]*$")
_LONGEST_ASIDE = 400
_PLAIN_LINES = re.compile(r"(?:(?:#{1,6} [^\W\d_][^\n\r\0]*(?<![\s#])|(?:- )?[^\W\d_][^\n\r\0]*)?\n)*")
_CJK_BREAK = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n *(?=[\u3000-\u9fff\uff00-\uffef])")


@dataclass
class Block:
    kind: Literal["heading", "paragraph", "item", "table", "other"]
    """An item is the first paragraph of a list item. Code and HTML are `other`."""
    start: int
    end: int
    """Lines, from 0, with the end left out. An item's lines are those of all that is nested in it."""
    text: str = ""
    level: int = 0
    """A heading's level. For the rest, how many lists it is in."""
    rows: list[list[str]] = field(default_factory=list)


def blocks(text: str) -> list[Block]:
    found: list[Block] = []
    # A Mac types a no-break space when Option is still down from the `#`.
    text = re.sub(r"(?m)^(#{1,6}| *[-*+])\xa0", r"\1 ", text)
    tokens = _PARSER.parse(_TABLE_TOP.sub(_with_sound_rule, text))
    depth = 0
    for index, token in enumerate(tokens):
        depth += token.nesting if token.tag == "li" else 0
        start, end = token.map or (0, 0)
        if token.type == "heading_open" and not token.level and not _is_above_a_rule(token, tokens[index + 1]):
            found.append(Block("heading", start, end, tokens[index + 1].content, int(token.tag[1])))
        elif token.type == "paragraph_open" and index and tokens[index - 1].type == "list_item_open":
            start, end = tokens[index - 1].map or (start, end)
            found.append(Block("item", start, end, tokens[index + 1].content, depth))
        elif token.type in ("paragraph_open", "heading_open"):
            found.append(Block("paragraph", start, end, tokens[index + 1].content, depth))
        elif token.type == "table_open":
            found.append(Block("table", start, end, level=depth))
        elif token.type == "tr_open":
            found[-1].rows.append([])
        elif token.type in ("th_open", "td_open"):
            found[-1].rows[-1].append(tokens[index + 1].content)
        elif token.type in ("fence", "code_block", "html_block"):
            found.append(Block("other", start, end, level=depth))
    return found


def _is_above_a_rule(heading: Token, words: Token) -> bool:
    """Markdown makes a heading of any paragraph with `---` right under it, though its author only drew a line."""
    return heading.markup == "-" and bool(re.search(r"\n|\.$|:\*\*|\*\*:", words.content))


def code_lines(found: list[Block]) -> set[int]:
    """The numbers of the lines that Markdown takes for code or HTML."""
    return {number for block in found if block.kind == "other" for number in range(block.start, block.end)}


def headings(text: str) -> list[Block]:
    """Where each line is a heading, or prose or an item that starts with a letter, none need be parsed."""
    if not _PLAIN_LINES.fullmatch(text + "\n"):
        return [block for block in blocks(text) if block.kind == "heading"]
    found = [(number, line.split(" ", 1)) for number, line in enumerate(text.split("\n")) if line[:1] == "#"]
    return [Block("heading", number, number + 1, words, len(marks)) for number, (marks, words) in found]


def _with_sound_rule(top: re.Match[str]) -> str:
    """Markdown sees no table if the rule under its header has a cell too few, or dashes that an editor has curled."""
    cells = len(re.findall(r"(?<!\\)\|", top[1].strip().removesuffix("|")))
    return f"{top[1]}\n{'|---' * cells}|"


def without_colours(text: str) -> str:
    """Text that was pasted from a terminal may keep its colour codes, which hide the markup after them."""
    return re.sub(r"\x1b\[[\d;:]*[mK]", "", text)


def without_comments(text: str) -> str:
    first, *rest = text.split("<!--")
    return first + "".join(part.partition("-->")[2] if "-->" in part else "<!--" + part for part in rest)


def plain(text: str) -> str:
    """Inline Markdown as one line, without emphasis, link targets or comments. Code keeps its backticks."""
    parts = _CODE_SPAN.split(_CJK_BREAK.sub("", text).replace("\0", ""))
    prose = _EMPHASIS.sub("", _LINK.sub(r"\1", without_comments("\0".join(parts[::2]))))
    code = iter(parts[1::2])
    prose = re.sub(r"\\([^\w\s\0])", r"\1", prose)
    return " ".join(re.sub("\0", lambda _: next(code), prose).split())


def sentences(text: str) -> list[str]:
    """A full stop inside code or brackets ends nothing."""
    found: list[str] = []
    for piece in filter(None, _SENTENCE_END.split(text)):
        last = found[-1] if found and len(found[-1]) < _LONGEST_ASIDE else ""
        if last.count("`") % 2 or last.count("(") > last.count(")"):
            found[-1] += piece if last.endswith("。") else f" {piece}"
        else:
            found.append(piece)
    return found


def table(rows: list[list[str]]) -> str:
    """A table whose header is the first row."""
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]]) if rows else ""
