"""What an ADR says of its own standing."""

import re
import unicodedata

SUPERSEDED = r"super[sc]ee?ded|replaced|obsoleted"
PARTLY = r"partial(?:ly)?|partly|in part|largely|mostly|partiellement|parcialmente|teilweise|частично|一部|部分|일부"
_NOT = r"(?:not|never|nicht|non?|não|не) "
_ACCEPTED = (
    r"accepted|approved|adopted|akzeptiert|angenommen|acept\w+|aprobad\w|accepté\w*|aceit\w+|aprovad\w|принят\w*"
    r"|accettat\w|approvat\w|geaccepteerd|aanvaard|accepterad|(?:za)?akceptowan\w|przyjęt\w|kabul|diterima|прийнят\w*"
)
_ACCEPTED_CJK = "決定|承認|採用|採択|接受|采纳|批准|승인|채택"
# Whichever comes first in the text is the status: "Proposed, see why this is not Accepted" is proposed.
_STATUSES = {
    "proposed": r"propos\w+|draft|pending|provisional|on hold|open|review|discussion|consideration|rfc|wip|deferred"
    r"|submitted|future(?= decisions)|в планах"
    r"|idea|planned|exploring|postponed|suspended|parked|stagnant|tentative|undecided|tbd|awaiting"
    r"|not (?:yet )?implemented"
    rf"|(?:not yet|to be) (?:{_ACCEPTED}|decided|discussed)"
    r"|vorgeschlagen|entwurf|brouillon|propuest\w|borrador|pendi?ente"
    rf"|rascunho|предлож\w+|черновик|[未待미](?:{_ACCEPTED_CJK})|承認待ち|提案|検討中|未決|미결정|önerildi|voorgesteld|proponowan\w|diusulkan|保留|提议|草案|草稿|제안",
    "rejected": rf"rejected|declined|denied|{_NOT}(?:{_ACCEPTED})|won'?t (?:do|fix)|abgelehnt|verworfen|rechazad\w"
    r"|rejeté\w*|refusé\w*|rejeitad\w|отклон\w+|відхилен\w*|rifiutat\w|afgewezen|odrzucon\w|reddedildi|ditolak"
    r"|却下|不採用|不采纳|見送り|拒绝|否决|거부|기각",
    "active": rf"{_ACCEPTED}|{_ACCEPTED_CJK}|active|implemented|shipped|decided|done|final|completed?|agreed|amended"
    r"|in effect|in force|living|locked|settled|resolved|confirmed|ratified|binding|current|applied|deployed|released"
    r"|live|chosen|selected|mandatory"
    r"|recommended|implementable|ready for release|采用|merged|enforced|finali[sz]ed|standing|vigente|resuelt\w|aktiv"
    r"|действует|kept|implementad\w|decidid\w|entschieden|umgesetzt|完了|已完成|완료"
    r"|有效|生效|已定|已实[施现]|確定|确定|확정",
    "abandoned": r"reverted|reversed|abandon\w+|withdrawn|cancell?ed|rolled back|discontinued|revoked|dropped"
    r"|discarded"
    r"|zurückgezogen|撤回|撤销"
    r"|取り下げ",
    "superseded": rf"{SUPERSEDED}|ersetzt|abgelöst|reemplazad\w|sustituid\w|supersedid\w|superad\w|remplacé\w*"
    r"|zastąpion\w|sostituit\w|substituíd\w|замен\w+|置換|置き換え|取代|替代|대체",
    "deprecated": r"deprecated|obsolete|retired|archived|outdated|invalidated|inactive|no longer \w+|veraltet|überholt"
    r"|obsol[eè]t\w"
    r"|deprec[ai]+d\w|déprécié\w*|устарел\w*|廃止|非推奨|弃用|废弃|폐기",
}
_STATUS = re.compile("|".join(f"(?<![a-z])(?P<{name}>{words})(?![a-z])" for name, words in _STATUSES.items()))
_PARTLY_BEFORE = re.compile(rf"(?:{PARTLY}|\bparts? of\b)[^.;,]{{0,40}}$")
_PARTLY_AFTER = re.compile(rf"[ (]*(?:{PARTLY})")
_CLAUSE_END = re.compile(r"[;(—–]|[.,:] | - | (?:after|because|since|until|once|when|if|but|in favou?r|as)\b")
_DENIED = re.compile(r"\b(?:not|never|no|non|un|nicht|não|не|needs?|requires?|nearly|almost)\b")
_FILLS_ANY_FIELD = re.compile(r"tbd|to be|open|pend|awaiting|planned|proposal|rfc|idea|review|discussion|implemented")
"""As in `Deciders: TBD` and `Type: RFC`, which say nothing of the record's standing."""
_STILL_OPEN = re.compile(
    r"\W*(?:(?:open(?![ -]source)|future|pending|unresolved|outstanding|upcoming|deferred)\b"
    r".{0,25}\b(?:decision|question)s"
    r"|decisions \W*(?:still |yet |not yet )?(?:to (?:make|be \w+|take)|pending|needed|required|deferred|open)\b"
    r"|decisions not yet)"
)
_NO_STATEMENT = re.compile(r"\[x]|\d[\d./-]*|\b(?:status|current|currently|update[d]?|as of)\b(?=[^a-z]*[a-z])")


def status_of(text: str) -> str:
    """Empty if no word of the text is a known status. Of `Proposed → Accepted`, it is the last."""
    first, *later = re.split(r"→|[-=]>", re.sub("~~[^~]*~~", "", text[:500].lower()))
    found = _first_status(first)
    for step in later if len(first.split()) < 4 else ():
        is_one_word = re.fullmatch(r"\W*[^\W\d]+\W*", _CLAUSE_END.split(step)[0])  # a status, if not one that we know
        found = _first_status(" ".join(step.split()[:2])) or ("" if is_one_word and found == "active" else found)
    return found


def _first_status(text: str) -> str:
    """Only the first clause that has words counts: `Shelved after it was implemented` is not active."""
    clauses = _CLAUSE_END.split(text := re.sub(r"(?<=\w)-(?=\w)|[_\s]+", " ", text))
    opening = next((clause for clause in clauses if re.search(r"[^\W\d]", _NO_STATEMENT.sub("", clause))), "")
    text = text[text.index(opening) :]
    found = _STATUS.search(text, 0, len(opening))
    if not found or not found.lastgroup or _DENIED.search(text, 0, found.start()):
        return ""
    is_partial = _PARTLY_BEFORE.search(text, 0, found.start()) or _PARTLY_AFTER.match(text, found.end())
    return "active" if is_partial and found.lastgroup in ("superseded", "deprecated", "abandoned") else found.lastgroup


def is_only_a_status(text: str) -> bool:
    """`Superseded`, `Accepted on 2024-05-01` or `Open decisions`, but not `Open source the parser`."""
    text = re.sub(r"^[\W_]+", "", text[:200].lower().removeprefix("status:"))
    found = _STATUS.match(text := re.sub(rf"^(?:{PARTLY}) ", "", text))
    return bool(found and re.match(r"\W*$| decisions\W*$| by | ?[.:;,(—–]| - | (on |in )?\d{4}", text[found.end() :]))


def of_a_group(heading: str) -> str:
    """The status that a heading such as `Superseded` or `Decisions still to make` gives to the entries under it."""
    if is_only_a_status(heading):
        return heading
    return "Undecided" if _STILL_OPEN.match(heading[:200].lower()) else ""


def is_out_of_force(text: str) -> bool:
    """A value that is no more than a word for a record out of force."""
    word = _CLAUSE_END.split(re.split(r" by | (?:on )?\d", text[:200].lower())[0])[0].strip()
    return is_only_a_status(word) and status_of(word) != "active" and not _FILLS_ANY_FIELD.search(word)


def is_partly_replaced(text: str) -> bool:
    return bool(re.match(rf"(?i)\W*(?:(?:{PARTLY})[ -](?:{SUPERSEDED})|(?:{SUPERSEDED})[ (]*(?:{PARTLY}))\W*$", text))


def is_retirement(text: str) -> bool:
    """It starts with a word that is said of a decision itself. `Replaced` and `Dropped` are said of its subject too."""
    return bool(re.match(r"(?i)\W*(?:super[sc]ee?ded|reversed|reverted|revoked|obsolete|withdrawn)\b", text))


def is_a_sign(text: str) -> bool:
    """A picture such as a cross or a traffic light, other than one that plainly means yes."""
    return any(unicodedata.category(sign) == "So" and sign not in "✅✔✓☑🟢👍" for sign in text[:20])


def is_verdict(text: str) -> bool:
    """A word such as `Accepted` or `Rejected`. `Done` and `Pending` are said of much besides a record."""
    is_outcome = status_of(text) in ("rejected", "superseded", "deprecated") or re.match(_ACCEPTED, text.lower())
    return bool(is_outcome) and is_only_a_status(text.partition("→")[0])


def own_words(text: str) -> str:
    """A status that isn't understood, short enough to show in its place."""
    words = re.findall(r"[^\W\d_]+", _CLAUSE_END.split(text.lower())[0])
    said = " ".join(words[:3])[:40]
    return said if said and not status_of(said) else "unknown"


def is_placeholder(text: str) -> bool:
    """`{proposed | accepted | rejected}`, as a template has it."""
    choices = [choice for choice in re.split(r"[|/,]|\bor\b", text[:300]) if len(choice.split()) < 5]
    return len(set(map(status_of, choices)) - {""}) > 2
