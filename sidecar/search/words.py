"""The one tokeniser: prose and code become the same terms."""

import re
import threading
import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import chain

import Stemmer

LONGEST_TOKEN = 80
STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are aren as at be because been before being both but by can cannot could
    d did didn do does doesn doing don each else for from had has have having he her here his how i if in into is isn
    it its itself just ll m may me might more most must my no nor not of on onto or other our ours s shall she should
    shouldn so some such t than that the their theirs them then there these they this those through to too us ve very
    via was wasn we were what when where whether which while who whom whose why will with won would you your
    """.split()  # noqa: SIM905
)

# Thai, kana, Han and Hangul: no spaces, or particles joined to the word.
_UNSPACED = "\u0e00-\u0e7f\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
_TOKEN = re.compile(rf"[{_UNSPACED}]+|[^\W{_UNSPACED}]+(?:-[^\W{_UNSPACED}]+)*(?:\+\+|#(?!\w))?")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_SEAM = re.compile(r"[-_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f]")
_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()


def tokens(text: str) -> list[str]:
    """Words and identifiers as they are written."""
    return _TOKEN.findall(text if text.isascii() else unicodedata.normalize("NFKC", text))


def terms(text: str) -> list[str]:
    """Stems in order, without stop words. An identifier gives its parts, then its whole; CJK gives bigrams."""
    return list(chain.from_iterable(map(terms_of, tokens(text))))


def without_accents(text: str) -> str:
    return text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", text))


def count(text: str) -> Counter[str]:
    return Counter(terms(text))


@lru_cache(maxsize=30_000)
def terms_of(token: str) -> tuple[str, ...]:
    """The terms of one token. The last stands for all of it, and is the same for `OrderSync` and `order_sync`."""
    if _IS_UNSPACED(token):
        return tuple(token[n : n + 2] for n in range(max(len(token) - 1, 1)))
    if len(token) > LONGEST_TOKEN:  # a hash or encoded data
        return (token[:LONGEST_TOKEN].casefold(),)
    parts = [part.casefold() for part in _SEAM.split(without_accents(token)) if part]
    kept = [part for part in parts if part not in STOP_WORDS] + (["".join(parts)] if len(parts) > 1 else [])
    with _stemming:
        return tuple(_stemmer.stemWords(kept))
