"""The opening of a part of a record, in the author's words."""

import re
from collections.abc import Iterable, Iterator

from sidecar.formats.adr.outline import Part, topic_of
from sidecar.formats.markdown import Block, plain, sentences

CHARACTERS = 400
GIVES_REASON = re.compile(r"\b(because|since|so that|in order to|to avoid)\b|ため", re.IGNORECASE)
_LEADS_ON = (":", "：", "because")


def opening(blocks: Iterable[Block], limit: int = CHARACTERS) -> str:
    """The first sentences. A line that introduces a list brings its first items, and one left hanging ends in `…`."""
    text, end = "", 0
    for block in _as_prose(blocks):
        words = plain(re.sub(r"(?m)^:::.*|^<?https?://\S+$", "", block.text[: limit * 10]))
        is_awaited = text.endswith(_LEADS_ON)
        if is_awaited and (block.kind == "other" or block.start > end + 1):  # code or a heading came in between
            break
        end = block.end
        if block.kind == "other" or (block.level > 1 and not is_awaited and ": " not in text):
            continue
        is_enough = len(text) > limit // 3 or GIVES_REASON.search(text)
        is_other_topic = text and len(words.split()) < 4 and topic_of(words) == "consequences"
        if is_other_topic or (is_enough and block.kind == "paragraph" and not is_awaited):
            break
        for sentence in sentences(words):
            joint = " " if text.endswith((*".!?:;,。：；", "because")) else "; "
            joined = text + joint + sentence if text else sentence
            if len(joined) >= limit:
                is_cut = not text or text.endswith(_LEADS_ON)
                return joined[: limit - 1].rsplit(" ", 1)[0].rstrip(":") + "…" if is_cut else text.rstrip(";,")
            text = joined
    return text.rstrip(":：") + " …" if text.endswith(_LEADS_ON) else text


def _as_prose(blocks: Iterable[Block]) -> Iterator[Block]:
    """A table's rows become items, from their first two cells."""
    for block in blocks:
        if block.kind == "table":
            rows = (": ".join(filter(None, row[:2])) for row in block.rows[1:])
            yield from (Block("item", block.start, block.end, row, 1) for row in rows)
        else:
            yield block


def about(outline: list[Part], topic: str) -> list[Block]:
    """The blocks on a topic. Those of its own section come before those under a heading or label in another."""
    own: list[Block] = []
    elsewhere: list[Block] = []
    for part in outline:
        if part.subject == topic and not part.is_in_options:
            (own if part.outermost.topic == topic else elsewhere).extend(part.blocks)
    return sorted(own, key=lambda block: block.start) + elsewhere
