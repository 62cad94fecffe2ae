"""What a request to an agent is about, and which decisions are about the same, judged by words alone."""

import numpy as np

from sidecar.model.query import DECISIONS
from sidecar.model.records import Node
from sidecar.search import ranking, words
from sidecar.search.index import Index

# How people direct any programming task. A long document holds most of these, and none says what the task concerns.
_WORKADAY = frozenset(
    words.terms(
        """
        add adopt approach ask attempt begin build call change check clean continue create delete done edit explain
        extract find finish fix get give go handle help implement keep know let like list look make mean move need open
        option put read refactor remove rename replace revert review run see send set show simplify sort split start
        stop summarize switch take tell think try undo update use used want work write
        bug case class code comment error example fail feature file folder format function helper import input issue
        line message method module name number output plan print problem project repo repository result script step
        test text thing type value variable version branch commit conflict diff main merge pull push rebase request
        actually already always another anything back bad better bit broken correct different easy empty everything
        first good instead last little local many much never new next now off ok okay old one only out own please really
        right same second short simple since small something still sure thanks two up way well wrong yes yet
        """
    )
)
_SURE_SCORE = 0.35
_SURE_SCORE_WITH_TITLE = 0.2


def of(text: str) -> list[str]:
    return [term for term in dict.fromkeys(words.terms(text)) if term not in _WORKADAY]


def is_workaday(term: str) -> bool:
    return term in _WORKADAY


def best(index: Index, terms: list[str], limit: int) -> list[tuple[str, float, int]]:
    """The change_ids that have any of the terms, best first, each with its score and how many of them it has."""
    if not terms or not index.size:
        return []
    scores = ranking.by_words(index, terms)[0]
    shared = np.bincount(index.postings(terms)[1], minlength=len(scores))
    rows = next(ranking.best_first(scores, index.where(DECISIONS) & (scores > 0), limit), [])
    return [(index.key(row), float(scores[row]), int(shared[row])) for row in rows]


def is_sure(node: Node, terms: set[str], score: float, shared: int) -> bool:
    """A long request dilutes the score, so it is also enough to say half of a title or symptom, or most of a `when`."""
    headings = [set(of(text)) for text in (node.title, node.symptom)]
    said = [(len(heading & terms), len(heading)) for heading in headings if heading & terms]
    if any(2 * found >= size for found, size in said):
        return True
    occasions = [set(of(line)) for line in node.when]
    if any(len(line & terms) >= max(2, 2 / 3 * len(line)) for line in occasions):
        return True
    if len(terms & headings[0].union(*occasions)) >= 2 and score >= _SURE_SCORE_WITH_TITLE:
        return True
    return (shared >= 2 and bool(said) and score >= _SURE_SCORE_WITH_TITLE) or (shared >= 3 and score >= _SURE_SCORE)
