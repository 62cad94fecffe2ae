"""What a record says of itself: its status, its date, and what it replaces."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from sidecar.formats import dates
from sidecar.formats.adr import links, outline, status
from sidecar.formats.adr.lineage import Link
from sidecar.formats.adr.outline import Part, topic_of
from sidecar.formats.markdown import Block, plain
from sidecar.model.records import Node

_RETIRED = ("superseded", "deprecated", "abandoned")
_NO_STATUS = (
    r"title|name|\bid\b|author|auteur|autor|owner|decider|deciders|decision|choice|chosen|\bby\b|tags?\b|scope|domain"
    r"|topic|categor|area|type|layout|parent|slug|label|description|impact|priority|confidence|source"
)


def texts(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str) and item]


def pairs(data: dict[str, Any], parts: list[Part]) -> Iterator[tuple[str, str]]:
    """Each labelled value and its topic, from the surest place to the least sure."""
    for key, value in data.items():
        yield from ((topic_of(key.replace("_", " ")), text) for text in texts(value))
    for part in _top(parts):
        label, colon, value = part.heading.text.partition(":")
        if colon and value.strip():
            yield topic_of(label), value
        for block in part.blocks:
            opens_list = block.kind == "paragraph" and plain(block.text).endswith(":") and block is not part.blocks[0]
            if opens_list and part.topic in ("supersedes", "superseded_by"):  # such as `It also updates:`
                break
            found = [(topic_of(label), value) for label, value in outline.labelled(block)]
            yield from found
            if part.topic and block.text and not any(topic for topic, _ in found) and not _is_unticked(block):
                yield part.topic, block.text
    for block in parts[0].blocks[:3]:  # a bare line under the title
        is_banner = status.status_of(block.text) in _RETIRED and status.is_only_a_status(plain(block.text))
        is_label = any(topic_of(label) for label, _ in outline.labelled(block)[:1])
        if (is_banner and not is_label) or (len(block.text.split()) < 3 and status.is_only_a_status(block.text)):
            yield "status", block.text


def _is_unticked(block: Block) -> bool:
    return block.text.startswith("[ ]")


def _top(parts: list[Part]) -> Iterator[Part]:
    """The parts in which a record speaks of itself."""
    opening = True
    for part in parts:
        opening = opening and part.topic not in ("context", "decision", "options", "rejected")
        about_itself = part.topic in ("status", "date", "supersedes", "superseded_by")
        nested = part.parent and part.parent.topic not in ("", "status", "decision")
        if (opening and not part.parent) or (about_itself and not nested and not part.is_in_options):
            yield part


def status_text(pairs: list[tuple[str, str]]) -> str:
    values = [value for topic, value in pairs if topic == "status" and plain(value)]
    if len(values) == 1 and all(len(step.split()) < 4 and dates.find(step) for step in values[0].split("; ")):
        values = values[0].split("; ")
    if len(values) > 1 and all(status.status_of(value) and dates.find(value) for value in values):  # a history
        return max(reversed(values), key=dates.find)
    first = values[0] if values else ""
    # A status section may open with a remark, but a short statement stands even if we don't know its words.
    return (
        first
        if 0 < len(plain(first).split()) < 3 and not dates.find(first)
        else next(filter(status.status_of, values[:3]), first)
    )


def status_under_another_label(data: dict[str, Any], parts: list[Part]) -> str:
    """As in `Lifecycle: Deprecated`. Several such fields are more likely verdicts on options."""
    flags = [key for key, value in data.items() if str(value).lower() == "true" and status.is_out_of_force(key)]
    found = [f"{label}: {value}" for label, value in _other_fields(data, parts) if _says_no_more(value)]
    return f"{flags[0]}: true" if flags else found[0] if len(found) == 1 else ""


def short_fields(data: dict[str, Any], parts: list[Part]) -> tuple[tuple[str, str], ...]:
    """The fields that have the look of a status: a few words, with no figures, under a label that we don't know."""
    return tuple(
        (label.lower(), value[:100])
        for label, value in _other_fields(data, parts)
        if re.fullmatch(r"\W*[^\W\d]+(\W+[^\W\d]+){0,2}\W*", value[:100].partition("(")[0])
        and not re.search(_NO_STATUS, label.lower())
    )[:20]


def _other_fields(data: dict[str, Any], parts: list[Part]) -> Iterator[tuple[str, str]]:
    stated = [(key, value) for key, value in data.items() if isinstance(value, str)]
    for part in parts:
        if not part.parent and part.topic in ("", "decision") and part.blocks:
            stated.append((part.heading.text, part.blocks[0].text))
    fields = takewhile(lambda block: not outline.is_prose(block), parts[0].blocks)
    stated += [pair for block in fields for pair in outline.labelled(block)]
    for label, value in stated:
        if 0 < len(label.split()) < 4 and topic_of(label) in ("", "decision"):
            yield plain(label).rstrip(":"), plain(value)


def _says_no_more(value: str) -> bool:
    """`Rejected (see ADR-4)` is a status. `Rejected, as it is slow` is what one says of an option."""
    bare = re.sub(r"\([^()]*\)| by .*", "", value[:300])
    first, arrow, _ = bare.partition("→")
    has_moved_on = bool(arrow) and status.is_only_a_status(first) and status.status_of(bare) != "active"
    return len(bare.split()) < 4 and (status.is_out_of_force(bare) or has_moved_on)


def replaced_by(stated: list[tuple[str, str]]) -> str:
    """Without a number, such a field mostly says `none`, in one language or another."""
    values = (plain(value) for topic, value in stated if topic == "superseded_by")
    return next((value for value in values if re.search("[1-9]", value)), "")


def names_a_successor(value: str) -> bool:
    """`Release 2.0` does, and so does a record that is gone. `None as of 2024` and `v2, in part` don't."""
    opening = " ".join(value.split()[:2])
    is_named = re.match(r"(?i)(?!no\b|none|not|n/?a\b|tbd)\w.*[1-9]", opening)
    is_only_dated = dates.find(opening) and not opening[0].isdigit()  # in a log, entries go by their dates
    return bool(is_named) and not is_only_dated and not links.is_of_a_part(value)


def status_in_title(title: str) -> str:
    """As in `Use CSV (superseded by ADR-2)`, `[Rejected] Use CSV` or `Deferred: Use CSV`."""
    asides = [*re.findall(r"[(\[]([^][()]+)[])]", title), *re.split(r" [—–-] ", title)[1:]]
    asides += [word for word in re.findall(r"^\W*(\w+)(?::| [—–-]) ", title) if status.is_out_of_force(word)]
    return next((aside for aside in asides if status.is_only_a_status(aside)), "")


def title(parts: list[Part]) -> str:
    """The title of a proposal that gives it as a field."""
    found = (pair for part in parts[:2] for block in part.blocks for pair in outline.labelled(block))
    return next((plain(value) for label, value in found if plain(label).lower() in ("title", "name")), "")


def claims(stated: list[tuple[str, str]], parts: list[Part], node: Node) -> Iterator[Link]:
    in_log = bool(node.entry)
    for topic, value in stated:
        if topic in ("supersedes", "superseded_by"):
            yield from links.targets(value, passive=topic == "superseded_by", in_log=in_log)
        elif topic == "status":
            yield from links.claims(value, about_itself=True, in_log=in_log, is_status=True) or links.amendments(value)
    yield from links.claims(
        node.title, about_itself=bool(re.search("[(—–]", node.title)), in_log=in_log, is_status=True
    )
    top = {id(part) for part in _top(parts) if part.topic or part is parts[0] or _is_short(part)}
    for part in parts:
        if not part.is_in_options and part.subject not in ("options", "rejected"):
            for block in part.blocks:
                opens_with_claim = re.match(r"(?i)[\W_]*(partial|partly|super|amend|repl)", block.text)
                is_own = id(part) in top or (opens_with_claim and (part.subject == "links" or in_log))
                yield from links.claims(block.text, about_itself=bool(is_own), in_log=in_log)


def _is_short(part: Part) -> bool:
    return sum(len(block.text) for block in part.blocks) < 1000
