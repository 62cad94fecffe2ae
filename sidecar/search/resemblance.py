"""Whether a new decision repeats or contradicts another.

A cosine alone can't say: "Use Redis for caching" is nearer to "Use Redis for queues" than to "Use Memcached for
caching". So both are read as claims, and the model is asked only about the words in which they differ.
"""

from collections.abc import Callable, Iterator
from operator import eq
from typing import TypeAlias

from sidecar.model.records import Node, Value
from sidecar.search import words
from sidecar.search.claims import Claim, Phrase, claim_of

Likeness: TypeAlias = Callable[[str, str], float]
"""The cosine of two short texts."""

UNRELATED = 0.1
RELATED = 0.35
SYNONYMS = 0.5
SAME_TOPIC = 0.5
LOOSE_PARAPHRASE = 0.6
PARAPHRASE = 0.7
CLOSE_PARAPHRASE = 0.8
REMOTE_PARAPHRASE = 0.6
"""Of two whole records, for a model that is too far away to ask about words. For Gemini it is a cosine of 0.75."""
SAME_WORDS = 0.75
_MOST_RULES = 30
# A model puts opposites close together. Each of these marks out a different part of a system.
_CONTRASTS = frozenset(
    words.terms(
        """frontend backend client server web mobile desktop ios android development dev staging production prod local
        remote internal external public private incoming outgoing inbound outbound read reads writes input output upload
        download import export create delete admin user unit integration e2e authentication authorization access refresh
        request response minimum maximum horizontal vertical sync async light dark"""
    )
)


class Verdict(Value, frozen=True):
    signal: str
    reason: str


DUPLICATE = Verdict("duplicate", "Looks like a duplicate: it says the same")
NEGATION = Verdict("contradiction", "Looks like a contradiction: one forbids what the other asks for")
OTHER_CHOICE = Verdict("contradiction", "Looks like a contradiction: another choice for the same thing")


def compare(new: Node, old: Node, cosine: float, likeness: Likeness | None) -> Verdict | None:
    """`cosine` is that of the two records, or 0 if one has no vector. `likeness` needs a model on this machine."""
    pair = _Pair(claim_of(new.title), claim_of(old.title), cosine, likeness)
    if new.title.casefold() == old.title.casefold():
        return DUPLICATE
    if option := pair.ruled_out(pair.new, _ruled_out(old, pair.old, pair.new), pair.old):
        return Verdict("contradiction", f"Looks like a contradiction: it rules out {option}")
    if option := pair.ruled_out(pair.old, _ruled_out(new, pair.new, pair.old), pair.new):
        return Verdict("contradiction", f"Looks like a contradiction: the new decision rules out {option}")
    verdict = pair.verdict()
    return None if verdict == DUPLICATE and _check_other_things(new, old) else verdict


def _check_other_things(one: Node, other: Node) -> bool:
    """Written checks say exactly what a decision means, however alike the words are."""
    mine, theirs = (
        {(check.kind, check.summary, check.files or node.files) for check in node.checks if not check.derived}
        for node in (one, other)
    )
    return bool(mine and theirs) and mine.isdisjoint(theirs)


def _ruled_out(node: Node, claim: Claim, other: Claim) -> Iterator[tuple[Phrase, bool]]:
    """What a decision is against, and whether that holds everywhere or only for the decision's subject."""
    yield from ((option, False) for option in claim.rejects)
    for alternative in node.rejected[:_MOST_RULES]:
        option = claim_of(alternative.option)
        yield from [] if option.negative else [(option.whole, False)]
    for rule in (claim, *map(claim_of, node.constraints[:_MOST_RULES])):
        yield from [(rule.whole, True)] if rule.negative and not rule.reverses(other) else []
    if not node.files:
        banned = (check for check in node.checks if check.kind == "import" and not (check.derived or check.files))
        yield from ((Phrase.of(check.match), True) for check in banned)


def _opposed(one: Phrase, other: Phrase) -> bool:
    return bool(one.terms & _CONTRASTS and other.terms & _CONTRASTS)


class _Pair:
    def __init__(self, new: Claim, old: Claim, cosine: float, likeness: Likeness | None) -> None:
        self.new, self.old = new, old
        self._cosine = cosine
        self._likeness = likeness

    def ruled_out(self, claim: Claim, options: Iterator[tuple[Phrase, bool]], by: Claim) -> str:
        """The option that a claim picks although another decision is against it."""
        if claim.negative:
            return ""
        # Outside the forms that can be parsed, naming an option on the same topic is taken as picking it.
        naming_picks = self._cosine >= SAME_TOPIC and not claim.leaves
        for option, everywhere in options:
            if not option or option.beyond(claim.whole):
                continue
            picked = len(claim.choice.beyond(option)) < len(claim.choice) or len(claim.whole.beyond(option)) <= 1
            if everywhere and picked:
                return str(option)
            if not everywhere and (picked or naming_picks) and option.beyond(by.whole) and self._related(claim, by):
                return str(option)
        return ""

    def _related(self, one: Claim, other: Claim) -> bool:
        if not (one.subject and other.subject) or one.subject.terms & other.whole.terms:
            return True
        if self._cosine < SAME_TOPIC:
            return self._alike(one.subject, other.subject, RELATED)
        # Two rationales can weigh the same things for quite different subjects.
        return not self._likeness or self._likeness(str(one.subject), str(other.subject)) >= UNRELATED

    def verdict(self) -> Verdict | None:
        new, old = self.new, self.old
        if (not new.whole.terms & old.whole.terms and self._cosine < RELATED) or new.reverses(old):
            return None
        agreeing = NEGATION if new.negative != old.negative else DUPLICATE
        rest = new.whole.beyond(old.whole), old.whole.beyond(new.whole)
        subjects = new.subject.beyond(old.whole), old.subject.beyond(new.whole)
        choices = new.choice.beyond(old.whole), old.choice.beyond(new.whole)
        if _opposed(*subjects) or (all(subjects) and self._one_template() and not self._synonyms(*subjects)):
            return None
        if all(choices):
            if self._rivals(subjects):
                return OTHER_CHOICE
            if self._one_template() and not self._synonyms(*choices):
                return None
            return agreeing if self._paraphrase(CLOSE_PARAPHRASE) else None
        shared = len(new.whole) - len(rest[0])
        if not all(rest) and shared and shared >= SAME_WORDS * (shared + len(rest[0]) + len(rest[1])):
            return agreeing
        same_choice = new.choice and old.choice and not any(choices)
        if same_choice and (not all(subjects) or self._synonyms(*subjects)):
            return agreeing
        return agreeing if self._paraphrase(LOOSE_PARAPHRASE if same_choice else PARAPHRASE) else None

    def _one_template(self) -> bool:
        """Whether the two are one sentence with some words swapped. A paraphrase moves words about too."""
        new, old = self.new, self.old
        in_both = new.whole.terms & old.whole.terms
        orders = ([terms & in_both for _, terms in claim.whole.words if terms & in_both] for claim in (new, old))
        return bool(in_both) and new.link == old.link and eq(*orders)

    def _rivals(self, subjects: tuple[Phrase, Phrase]) -> bool:
        """Whether two different choices settle the same thing."""
        new, old = self.new, self.old
        if new.negative or old.negative or not (new.subject and old.subject):
            return False
        if new.aspect != old.aspect or new.choice.has_number != old.choice.has_number:
            return False
        return (
            not any(subjects)
            or self._synonyms(*subjects)
            or (all(subjects) and not self._one_template() and self._alike(new.subject, old.subject, CLOSE_PARAPHRASE))
        )

    def _synonyms(self, one: Phrase, other: Phrase) -> bool:
        return not _opposed(one, other) and self._alike(one, other, SYNONYMS)

    def _alike(self, one: Phrase, other: Phrase, least: float) -> bool:
        """To a model, `worker 1` and `worker 2` are the same, so words with digits are never put to it."""
        if not (one and other and self._likeness) or any(map(str.isdigit, f"{one}{other}")):
            return False
        return self._likeness(str(one), str(other)) >= least

    def _paraphrase(self, least: float) -> bool:
        if not self._likeness:
            return self._cosine >= REMOTE_PARAPHRASE
        return self._cosine >= SAME_TOPIC and self._likeness(self.new.text, self.old.text) >= least
