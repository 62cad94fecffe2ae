"""The sentence of a decision that a check enforces."""

import re
from collections import Counter
from collections.abc import Iterator

from sidecar.checks.source import words
from sidecar.model.records import Check, Node

_BREAK = re.compile(r"(?:(?<=[.!?])|(?<=。))\s+(?![a-z])|\n\s*\n|\n\s*(?:[-*+]|\d+[.)]|#+|\|)\s+")
_FENCED = re.compile(r"(?ms)^\s*(```|~~~).*?(?:^\s*\1|\Z)")
_WEIGHTS = {"decision": 1.0, "consequences": 0.9, "other": 0.9}


def sentence_for(node: Node, check: Check) -> tuple[str, bool]:
    """The one that shares the rarest words with the check, and whether it is only background.

    A title such as "X instead of Y" doesn't say what is wrong with Y, so it gives way to background that names Y.
    """
    own = re.sub(r"\\[a-zA-Z]|\$+[A-Z_]+", " ", " ".join([check.match, check.contains, *check.layers]))
    wanted = {word for word in words(own or check.example or " ".join(check.files)) if len(word) > 2}
    wanted = wanted or {word for word in words(f"{check.example} {' '.join(check.files)}") if len(word) > 2}
    sentences = [(text, weight, words(text) & wanted) for text, weight in _sentences(node)]
    uses = Counter(word for _, _, shared in sentences for word in shared)
    text, _, shared = max(sentences, key=lambda one: one[1] * sum(1 + 1 / uses[word] for word in one[2]))
    if text != node.title or not shared:
        return text if shared else "", False
    if check.kind != "import" or shared != wanted or shared <= words(node.rationale):
        return "", False
    background = (text for one in node.sections if one.role == "context" for text in _split(one.text))
    return next((text for text in background if shared <= words(text)), ""), True


def _sentences(node: Node) -> Iterator[tuple[str, float]]:
    """Where it is decided counts for more than where it is discussed."""
    yield from ((text, 1.0) for text in node.constraints)
    yield node.title, 0.95
    texts = [(one.text, _WEIGHTS.get(one.role, 0.6)) for one in node.sections]
    for text, weight in (*texts, (node.rationale, 0.9), (node.description, 0.9), (node.consequences, 0.8)):
        yield from ((part, weight) for part in _split(text))


def _split(text: str) -> Iterator[str]:
    return (" ".join(part.replace("**", "").split()) for part in _BREAK.split("\n" + _FENCED.sub("\n", text)))
