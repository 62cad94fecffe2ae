"""Reading an English statement as a claim: what it is about, what it picks, and what it rules out."""

import re
from functools import lru_cache

from sidecar.model.records import Value
from sidecar.search import words

LONGEST_STATEMENT = 400

_NEGATIVE = re.compile(
    r"\b(?:never|not|no|cannot|avoid(?:ed)?|forbid(?:den)?|ban(?:ned)?|prohibit(?:ed)?|disallow(?:ed)?|disabled?)\b"
    r"|n['’]t\b|ない|ません|禁止|不要|不得"
    r"|^(?:we (?:will )?)?(?:stop|drop|abandon|remove|reject|deprecate|move (?:away|off)|keep .+ out of)\b",
    re.IGNORECASE,
)
_REASON = re.compile(r"[.;:] |\s(?:because|since|so that|[-–—])\s", re.IGNORECASE)
_OPTION = r"\s(.+?)(?=\s(?:for|in|as|to|when|with|by)\s|[,)]|$)"
_TURNED_DOWN = (
    re.compile(r"(?:\binstead of|\brather than|(?:[,(]|\band|\bbut) ?(?:not|never|no))" + _OPTION, re.I),
    re.compile(r"\sover" + _OPTION, re.I),
    re.compile(r"^(?:(?:switch|migrate|move) from|replace)\s(.+?)\s(?:to|with|by)\b", re.I),
)
_LEAVING = re.compile(r"\b(?:migrat|remov|replac|delet|retir|convert|rewrit|from|than|unlike|without|legacy)", re.I)
_PREFERS = re.compile(r"\b(?:prefer|cho+se|favou?r|pick)", re.I)
_PARTICLES = re.compile("[\u3041-\u309f]+")
_CHOICE_FIRST = re.compile(
    r"(?:(?:we|will|shall|should|must|always|only|do|not|don['’]t|never|stop|avoid) )*"
    r"(?:use[ds]?|using|adopt(?:ed)?|prefer|cho+se|pick(?:ed)?|go with|standardi[sz]e on|(?:switch|migrate|move) to) "
    r"(?P<choice>.+?)(?: (?:for|as|to|in|on|when|across|between) (?P<subject>.+))?"
    r"|(?P<named>.+?) is (?:the|our) (?P<role>.+)",
    re.I,
)
_CHOICE_LAST = re.compile(
    r"(?P<subject>.+) (?P<link>in|on|with|via|using|through|uses?|as|is|are|be|to|by|after|at|for|from|every) "
    r"(?P<choice>.+)",
    re.I,
)
_COPULAS = {"is", "are", "be"}
_SYMMETRIC = {"and", "or", "nor", *_COPULAS}
_LONGEST_NAME = 4
_MEANS = {"in", "on", "with", "via", "using", "through", "use", "uses", "as", "by", *_COPULAS}
_FILLER = frozenset(
    words.terms(
        """use adopt prefer choose chose pick switch standardize standardise always every only never longer avoid forbid
        forbidden ban prohibit disallow disable enable allow stop drop abandon make write written manage handle run live
        upgrade introduce implement keep kept between based main primary default project new app application codebase"""
    )
)


class Phrase(Value, frozen=True):
    """Words as they were written, each with its terms."""

    words: tuple[tuple[str, frozenset[str]], ...] = ()
    terms: frozenset[str] = frozenset()

    @classmethod
    def of(cls, text: str | None) -> "Phrase":
        found = (
            (token, frozenset(words.terms_of(token)) - _FILLER)
            for token in words.tokens(_PARTICLES.sub(" ", text or ""))
        )
        return cls._having([word for word in found if word[1]])

    @classmethod
    def _having(cls, found: list[tuple[str, frozenset[str]]]) -> "Phrase":
        return cls(tuple(found), frozenset().union(*[terms for _, terms in found]))

    def __len__(self) -> int:
        return len(self.words)

    def __str__(self) -> str:
        return " ".join(token for token, _ in self.words)

    @property
    def has_number(self) -> bool:
        return any(token[0].isdigit() for token, _ in self.words)

    @property
    def is_plain(self) -> bool:
        """With no name or number in it."""
        return all(token.isalpha() and token.islower() for token, _ in self.words)

    def beyond(self, other: "Phrase") -> "Phrase":
        """The words that another phrase doesn't have, whole or in parts."""
        if self.terms.isdisjoint(other.terms):
            return self
        return self._having([(token, terms) for token, terms in self.words if not _among(token, terms, other.terms)])


def _among(token: str, terms: frozenset[str], theirs: frozenset[str]) -> bool:
    if len(terms) == 1 or not token.isascii():
        return len(terms & theirs) > len(terms) * 0.8
    whole = words.terms_of(token)[-1]
    return whole in theirs or (len(terms) > 2 and terms - {whole} <= theirs)


class Claim(Value, frozen=True):
    text: str
    whole: Phrase
    subject: Phrase
    choice: Phrase = Phrase()
    link: str = ""
    """The word that leads from the subject to the choice. `use` where the choice comes first."""
    negative: bool = False
    rejects: tuple[Phrase, ...] = ()

    @property
    def leaves(self) -> bool:
        """Whether it may name something only to move away from it."""
        return bool(_LEAVING.search(self.text))

    def reverses(self, other: "Claim") -> bool:
        """Whether two things trade places around the same words, as in `A calls B` and `B calls A`."""
        mine, theirs = _in_order(self.text), _in_order(other.text)
        one, two = _shared(mine, theirs), _shared(theirs, mine)
        moved = [n for n, pair in enumerate(zip(one, two, strict=False)) if pair[0] != pair[1]]
        if not moved or len(one) != len(two):
            return False
        one, two = (side[moved[0] : moved[-1] + 1] for side in (one, two))
        return any(
            two == one[end:] + one[start:end] + one[:start] and not _SYMMETRIC.issuperset(one[start:end])
            for start in range(1, _LONGEST_NAME + 1)
            for end in range(max(start + 1, len(one) - _LONGEST_NAME), len(one))
        )

    @property
    def aspect(self) -> str:
        """`after 5 minutes` and `with RS256` settle different things; `with`, `in` and `is` settle the same one."""
        if self.link in _COPULAS and self.choice.is_plain:  # "invoices are immutable" describes; it picks nothing
            return str(self.choice)
        return "use" if self.link in _MEANS else self.link


def _shared(own: list[str], other: list[str]) -> list[str]:
    """The words that both have. Nothing, if they are joined by other small words, as a passive or a paraphrase is."""
    places = [n for n, word in enumerate(own) if word in other and words.terms_of(word)]
    span = own[places[0] : places[-1] + 1] if places else []
    return [word for word in span if word in other] if all(w in other or words.terms_of(w) for w in span) else []


@lru_cache(maxsize=2_000)
def _in_order(text: str) -> list[str]:
    """Each word's stem. Small words stay, as they give the direction."""
    tokens = re.findall(
        r"\w+",
        re.sub(r"(?i)\b(?:the|an?|must|may|should|can|cannot|does|do|not|never|always|only)\b", "", text).lower(),
    )
    return ["".join(words.terms_of(token)[-1:]) or token for token in tokens]


@lru_cache(maxsize=2_000)
def claim_of(statement: str) -> Claim:
    """In another language, a statement is all subject."""
    text = _REASON.split(" ".join(statement[:LONGEST_STATEMENT].replace("`", "").split()))[0].rstrip(".")
    rest, rejects = text, []
    for pattern in _TURNED_DOWN:
        if (found := pattern.search(rest)) and (pattern is not _TURNED_DOWN[1] or _PREFERS.search(rest)):
            rejects.append(Phrase.of(found[1]))
            rest = " ".join(f"{rest[: found.start()] or 'Use'} {rest[found.end() :]}".split())
    whole = Phrase.of(rest)
    subject, choice, link = whole, Phrase(), ""
    if found := _CHOICE_FIRST.fullmatch(rest):
        subject, choice = Phrase.of(found["subject"] or found["role"]), Phrase.of(found["choice"] or found["named"])
        link = "use"
    elif found := _CHOICE_LAST.fullmatch(rest):
        subject, choice, link = Phrase.of(found["subject"]), Phrase.of(found["choice"]), found["link"].lower()
    negative = bool(_NEGATIVE.search(rest))
    return Claim(text, whole, subject, choice, link, negative, tuple(rejects))
