"""Whether shared words are enough to show a decision unasked, and which line they point at."""

from collections.abc import Mapping
from itertools import compress, islice

import numpy as np

from sidecar.model.records import Node, Value
from sidecar.search import words
from sidecar.search.outline import Lines, Outline
from sidecar.search.overlap import Vocabulary

_WINDOW = 4
_OWN_LINE = 0.25
"""What a term on the line itself adds to being near it."""
_TELLING_TERMS = 12
_WORDS_IN_REASON = 4
_FEWEST_ECHOED, _FEWEST_SHARED = 3, 8
_MOST_TITLE_TERMS = 40
_FEW_USERS = 2
_FILLER = frozenset(
    words.terms(
        """
        use always never every prefer only instead avoid keep make go get set new one rather over without
        async await bool class const def default export false fn func function import int let null public private return
        self static str string true type value var void file code name
        """
    )
)
"""Words of any rule, and of any source file."""


class Gathering(Value, frozen=True):
    """Where a file has most of some terms close together."""

    line: int = 0
    terms: frozenset[str] = frozenset()


def gathering(outline: Outline, weights: Mapping[str, float], within: Lines | None = None) -> Gathering:
    """Imports list names that have nothing to do with each other, so they are left out."""
    on = np.zeros((len(weights), len(outline.line_terms) + 1), bool)
    for row, term in zip(on, weights, strict=True):
        row[outline.lines_with.get(term, [])] = True
    on[:, [line for line in outline.import_lines if line < on.shape[1]]] = False
    if within:
        on[:, : within[0]] = on[:, within[1] + 1 :] = False
    near = on.copy()
    for step in range(1, _WINDOW + 1):
        near[:, step:] |= on[:, :-step]
        near[:, :-step] |= on[:, step:]
    worth = np.fromiter(weights.values(), float)
    line = int(np.argmax((worth @ near + _OWN_LINE * worth @ on) * on.any(axis=0)))
    return Gathering(line, frozenset(compress(weights, near[:, line]))) if line else Gathering()


def _tells(term: str) -> bool:
    return term not in _FILLER and not term.isdigit() and len(term) > 1


def telling(shared: Mapping[str, float]) -> dict[str, float]:
    """The first of the shared terms, less those that say nothing."""
    return {term: shared[term] for term in islice(filter(_tells, shared), _TELLING_TERMS)}


def _subject(node: Node) -> set[str]:
    """The terms of a title that say what it is about. A name counts whole, as its parts are in much else."""
    each = ((token, words.terms_of(token)) for token in words.tokens(node.title)[:_MOST_TITLE_TERMS])
    return {term for token, terms in each for term in (terms[-1:] if token.isascii() else terms) if _tells(term)}


def place(outline: Outline, terms: Mapping[str, float], focus: Lines | None) -> int:
    """The line for a hint that rests on some terms. The focus wins if it holds them about as well as anywhere."""
    best = gathering(outline, terms)
    if focus and len((near := gathering(outline, terms, focus)).terms) >= max(2, 0.7 * len(best.terms)):
        best = near
    return outline.heading_of(best.line) if len(best.terms) >= max(min(len(terms), 2), len(terms) // 3) else 0


def is_alike(shared: Mapping[str, float], cosine: float, evidence: float, vocabulary: Vocabulary) -> bool:
    """Whether a longer decision is about a file: by its words alone, or by fewer with commits and neighbours.

    Until the repository's everyday words are known, they raise every cosine.
    """
    if len(telling(shared)) < _FEWEST_SHARED:
        return False
    return cosine >= (0.27 if vocabulary.is_thin else 0.2) or (cosine >= 0.12 and evidence >= 0.35)


def echoes(node: Node, outline: Outline, vocabulary: Vocabulary) -> bool:
    """Whether a file repeats all of a title, in its path and in one place. A long file has most words somewhere."""
    subject = _subject(node)
    in_text = {term: vocabulary.rarity(term) for term in subject - outline.path_terms.keys()}
    names_the_file = not subject.isdisjoint(words.terms(outline.name.partition(".")[0]))
    if len(subject) + names_the_file < _FEWEST_ECHOED or not all(term in outline.terms for term in in_text):
        return False
    return not in_text or gathering(outline, in_text).terms == in_text.keys()


def serves(node: Node, library: str, outline: Outline, vocabulary: Vocabulary) -> bool:
    """Whether a file may use a library for what a title says it is for. One that several files use has other uses."""
    purpose = _subject(node) - {library}
    if not purpose or vocabulary.files_with.get(library, 0) <= _FEW_USERS:
        return True
    return any(term in outline.terms or term in outline.path_terms for term in purpose)


def as_written(outline: Outline, terms: list[str]) -> list[str]:
    """Terms are stems. These are a few words and names of the file that gave them."""
    found: dict[str, tuple[str, ...]] = {}
    for term in terms:
        if len(found) < _WORDS_IN_REASON and not any(term in given for given in found.values()):
            lines = [outline.source.lines[line - 1][:500] for line in outline.lines_with.get(term, ())[:20]]
            tokens = (
                token for token in words.tokens(" ".join([*lines, outline.path])) if term in words.terms_of(token)
            )
            shortest = min(tokens, key=len, default=term)
            found[shortest] = words.terms_of(shortest)
    return list(found)
