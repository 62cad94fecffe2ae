"""Noticing that a request proposes what has already been turned down."""

import re
from collections.abc import Iterable, Iterator

from sidecar.model.graph import TURNED_DOWN
from sidecar.model.records import Alternative, Node, Value
from sidecar.model.wording import shorten
from sidecar.search import topics, words
from sidecar.workspace.snapshot import Snapshot
from sidecar.workspace.story import story

_PROPOSING = frozenset({"use", "using", "add", "adopt", "try", "install", "import", "introduce", "with", "via", "in"})
_MOVING = frozenset({"switch", "move", "migrate", "port", "change", "convert", "upgrade", "rewrite"})
_REMOVING = frozenset({"remove", "drop", "delete", "uninstall", "replace", "rid"})
_NEGATIONS = frozenset({"not", "no", "never", "t", "without", "avoid", "instead", "than"})
_FILLER = frozenset(words.terms("use try tried attempt option approach abandoned keep add make"))
_ARTICLES = frozenset({"a", "an", "the", "some"})
_CLAUSE_END = re.compile(r"[,;!?\n]|\.(?!\w)|\bbut\b")
_REMARK = re.compile(r": | \(| [-–—] |,? (?:because|but|which) ")
_MOST_OF_IT = 0.6


class Rejection(Value, frozen=True):
    node: Node
    option: str
    reason: str
    verdict: str = "rejected"

    @property
    def sentence(self) -> str:
        because = f", because: {shorten(self.reason, 300)}" if self.reason else "."
        return f'"{shorten(self.option, 150)}" was {self.verdict}{because}'


class Proposal:
    """The terms of a request, less those that it asks to be rid of."""

    def __init__(self, prompt: str) -> None:
        self.terms: set[str] = set()
        self.named: set[str] = set()
        """The terms that it puts forward, as in "use redis", or writes as names."""
        for clause in _CLAUSE_END.split(prompt):
            self._read(words.tokens(clause))

    def _read(self, tokens: list[str]) -> None:
        before: list[str] = []
        moving = removing = False
        for token in (token for token in tokens if token.lower() not in _ARTICLES):
            word, terms = token.lower(), words.terms_of(token)
            if terms and not removing and _NEGATIONS.isdisjoint(before[-3:]):
                self.terms.update(terms)
                if before and (before[-1] in _PROPOSING or (moving and before[-1] == "to") or token != word):
                    self.named.add(terms[-1])
            before.append(word)
            moving = moving or word in _MOVING
            removing = word in _REMOVING or (removing and word not in ("with", "by", "and", "for"))

    def proposes(self, option: str, chosen: str) -> bool:
        """Only the words that tell an option from what was chosen count. One alone needs more, as it may be chance."""
        own, subject = _content(_REMARK.split(option, maxsplit=1)[0]), _content(chosen)
        telling = own - subject or own
        found = telling & self.terms
        if len(found) > 1 and len(found) >= _MOST_OF_IT * len(telling) and _is_a_topic(found):
            return True
        on_the_subject = _is_a_topic((subject - telling) & self.terms)
        if found & self.named:
            return len(found) >= len(telling) / 2 and (found == telling or (on_the_subject and _is_a_topic(found)))
        return found == telling and _is_a_topic(found) and on_the_subject


def _is_a_topic(terms: set[str]) -> bool:
    return not all(map(topics.is_workaday, terms))


def _content(text: str) -> set[str]:
    """A term for each word. A script without spaces has no words, so it gives all of its terms."""
    spelt = ((token, words.terms_of(token)) for token in words.tokens(text))
    return {term for token, terms in spelt for term in (terms[-1:] if token.isascii() else terms)} - _FILLER


def among(snapshot: Snapshot, proposal: Proposal, candidates: Iterable[Node]) -> list[Rejection]:
    """At most one for each decision."""
    return [found for node in candidates if (found := next(_of(snapshot, proposal, node), None))]


def _of(snapshot: Snapshot, proposal: Proposal, node: Node) -> Iterator[Rejection]:
    if node.status in TURNED_DOWN or (node.kind == "abandoned" and node.in_force):
        if _retries(proposal, node):
            verdict = "tried and abandoned" if node.status == "abandoned" else "rejected"
            yield Rejection(node, node.title, node.rationale or node.description, verdict)
    elif node.in_force:
        for lost in story(snapshot, node).rejected:
            if proposal.proposes(lost.option, node.title):
                yield _of_option(lost, node)


def _retries(proposal: Proposal, node: Node) -> bool:
    """A title says what was tried and often how it ended, so half of its words are enough."""
    tried = _content(_REMARK.split(node.title, maxsplit=1)[0]) or _content(node.title)
    found = tried & proposal.terms
    enough = len(found) >= max(len(tried) / 2, 2) and _is_a_topic(found)
    return enough or (bool(tried) and tried <= proposal.named)


def _of_option(lost: Alternative, node: Node) -> Rejection:
    """The decision's rationale praises what won, so it stands as the reason only beside the winner's name."""
    if reason := ": ".join(filter(None, [lost.constraint, lost.reason])):
        return Rejection(node, lost.option, reason)
    return Rejection(node, lost.option, node.rationale, f'rejected in favour of "{shorten(node.title, 80)}"')
