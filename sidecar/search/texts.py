"""What of a node is searched: its words by field, and the passages that are embedded."""

import re
from collections.abc import Iterable, Iterator
from hashlib import sha256

from sidecar.model.records import DEFAULT_SCOPE, Node

TITLE_WEIGHT = 3.0
ROLE_WEIGHTS = {"context": 2.5, "decision": 1.5, "status": 0.5, "other": 0.5}
"""People search for the problem that they have, more than for its solution."""
WHEN_WEIGHT = 5.0
"""A `when` line is in the searcher's own words, and a few of them must stand out in a long document."""
MOST_WHEN_PASSAGES = 8
PASSAGE_CHARACTERS = 700
MOST_PASSAGES = 6

_ROLE_ORDER = ("decision", "context")
_LINK_TARGET = re.compile(r"(?<=\])\([^()\s]{0,500}\)|https?://\S+")
_FENCE = re.compile(r"^ {0,8}(?:```|~~~).*$", re.MULTILINE)
_MARKUP = re.compile(r"[*#|>`\[\]]+|[-=]{3,}")


def fields(node: Node, inherited: Iterable[str] = ()) -> Iterator[tuple[str, float]]:
    """Every searchable text of a node but its `when` lines, with how much its words count."""
    yield node.title, TITLE_WEIGHT
    yield node.symptom, ROLE_WEIGHTS["context"]
    yield "\n".join([*node.constraints, *node.themes, _scope(node)]), ROLE_WEIGHTS["decision"]
    checked = (f"{check.match} {check.message}" for check in node.checks if not check.derived)
    rationale = "" if _is_document(node) else node.rationale
    yield "\n".join([rationale, *background(node), *node.files, *checked, *inherited]), 1.0
    for section in node.sections:
        yield without_links(section.text), ROLE_WEIGHTS.get(section.role, 1.0)


def passages(node: Node) -> list[str]:
    """The texts to embed. The first sums the decision up, and a short record has no other but its `when` lines."""
    if not node.is_decision:
        return []
    return [*_own_passages(node), *(line[:PASSAGE_CHARACTERS] for line in node.when[:MOST_WHEN_PASSAGES])]


def _own_passages(node: Node) -> list[str]:
    title = node.title[:PASSAGE_CHARACTERS]
    if not _is_document(node):
        sections = (_prose(section.text) for section in node.sections)
        whole = "\n".join([node.rationale, *node.constraints, node.symptom, *background(node), *sections])
        return [f"{title}. {chunk}" for chunk in _chunks(whole)[:MOST_PASSAGES]] or [title]
    ranked = [[s for s in node.sections if s.role == role] for role in _ROLE_ORDER]
    ranked.append([s for s in node.sections if s.role not in (*_ROLE_ORDER, "status")])
    parts = [_chunks("\n".join(_prose(section.text) for section in group)) for group in ranked]
    # The openings of all parts come before the later chunks of any.
    chunks = [part[n] for n in range(MOST_PASSAGES) for part in parts if n < len(part)]
    return [f"{title}. {chunk}" for chunk in chunks[:MOST_PASSAGES]] or [title]


def digest(text: str) -> str:
    """Stands for a text wherever its vector is kept."""
    return sha256(text.encode(errors="replace")).hexdigest()[:32]


def sentences(text: str) -> list[str]:
    for end in (". ", "! ", "? ", ": ", "。"):  # several times quicker than a pattern that looks behind
        text = text.replace(end, end[0] + "\n")
    return [stripped for part in text.split("\n") if (stripped := part.strip())]


def without_links(markdown: str) -> str:
    return _LINK_TARGET.sub("", markdown)


def _scope(node: Node) -> str:
    return "" if node.scope == DEFAULT_SCOPE else node.scope


def _is_document(node: Node) -> bool:
    """An ADR's rationale and rejected options are extracts of its sections, so they aren't counted twice."""
    return node.source == "adr" and bool(node.sections)


def background(node: Node) -> list[str]:
    """The texts around a decision, other than its sections."""
    rejected = () if _is_document(node) else (f"Rejected: {a.option}. {a.reason}".strip() for a in node.rejected)
    return [node.description, node.applies_when, node.context, *rejected, node.consequences]


def _prose(markdown: str) -> str:
    """Without code blocks, addresses or markup, and with each paragraph on one line."""
    text = _MARKUP.sub("", without_links("\n\n".join(_FENCE.split(markdown)[::2])))
    return "\n".join(" ".join(paragraph.split()) for paragraph in text.split("\n\n"))


def _chunks(text: str) -> list[str]:
    """Runs of whole sentences, each about a passage long."""
    chunks: list[str] = []
    for sentence in sentences(text[: 2 * MOST_PASSAGES * PASSAGE_CHARACTERS]):
        if chunks and len(chunks[-1]) + len(sentence) < PASSAGE_CHARACTERS:
            chunks[-1] += " " + sentence
        else:
            chunks += [sentence[n : n + PASSAGE_CHARACTERS] for n in range(0, len(sentence), PASSAGE_CHARACTERS)]
    return chunks
