"""The sentence of a decision that a check enforces."""

import re
from collections import Counter
from collections.abc import Iterator

from sidecar.checks.source import words
from sidecar.model.records import Check, Node

_BREAK = re.compile(r"(?:(?<=[.!?])|(?<=。))\s+(?![a-z])|\n\s*\n|\n\s*(?:[-*+]|\d+[.)]|#+|\|)\s+")
_FENCED = re.compile(r"(?ms)^\s*(```|~~~).*?(?:^\s*\1|\Z)")
_WEIGHTS = {"decision": 1.0, "consequences": 0.9, "other": 0.9}


def sentence_for(node: Node, check: Check) -> str:
    """The one that shares the rarest words with the check. Empty if none does better than the title."""
    own = re.sub(r"\\[a-zA-Z]|\$+[A-Z_]+", " ", " ".join([check.match, check.contains, *check.layers]))
    wanted = {word for word in words(own or check.example or " ".join(check.files)) if len(word) > 2}
    wanted = wanted or {word for word in words(f"{check.example} {' '.join(check.files)}") if len(word) > 2}
    sentences = [(text, weight, words(text) & wanted) for text, weight in _sentences(node)]
    uses = Counter(word for _, _, shared in sentences for word in shared)
    text, _, shared = max(sentences, key=lambda one: one[1] * sum(1 + 1 / uses[word] for word in one[2]))
    return text if shared and text != node.title else ""


def _sentences(node: Node) -> Iterator[tuple[str, float]]:
    """Where it is decided counts for more than where it is discussed."""
    yield from ((text, 1.0) for text in node.constraints)
    yield node.title, 0.95
    texts = [(one.text, _WEIGHTS.get(one.role, 0.6)) for one in node.sections]
    for text, weight in (*texts, (node.rationale, 0.9), (node.description, 0.9), (node.consequences, 0.8)):
        for part in _BREAK.split("\n" + _FENCED.sub("\n", text)):
            yield " ".join(part.replace("**", "").split()), weight
