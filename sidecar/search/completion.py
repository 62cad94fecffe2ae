"""Reading a query whose last word may be half typed."""

import re

from sidecar.search import words
from sidecar.search.index import Index

_LAST_WORD = re.compile(r"(?<![\w-])[A-Za-z]{3,19}\Z")
_MOST_READINGS = 5
_MOST_CANDIDATES = 200
_SHORTEST_STEM, _LONGEST_ENDING = 5, 5


def readings(index: Index, text: str) -> list[list[str]]:
    """The query's terms. If no decision has its last word, a list for each word that it may be the start of."""
    terms = list(dict.fromkeys(words.terms(text)))
    last = _LAST_WORD.search(words.without_accents(text).replace("ß", "ss"))
    own = words.terms(last[0]) if last else []
    if not last or len(own) != 1 or index.frequencies(own)[0]:
        return [terms]
    typed = last[0].lower()
    longer = {stem for segment in index.segments for stem in segment.stems_from(typed)}
    # Typing may have gone past the stem: `authenticati` is on its way to a word whose stem is `authent`.
    shorter = [typed[:size] for size in range(max(len(typed) - _LONGEST_ENDING, _SHORTEST_STEM), len(typed))]
    candidates = [*sorted(longer, key=lambda stem: (len(stem), stem))[:_MOST_CANDIDATES], *shorter]
    counts = dict(zip(candidates, index.frequencies(candidates).tolist(), strict=True))
    likeliest = sorted(filter(counts.get, counts), key=lambda stem: -counts[stem])[:_MOST_READINGS]
    return [list(dict.fromkeys(stem if term == own[0] else term for term in terms)) for stem in likeliest] or [terms]
