"""What an ADR says of its own standing, and of the records that it replaces or is replaced by."""

import re
from urllib.parse import unquote

from sidecar.formats.adr import names
from sidecar.formats.adr.lineage import Link
from sidecar.formats.markdown import plain

_SUPERSEDED = r"super[sc]ee?ded|replaced|obsoleted"
_PARTLY = r"partial(?:ly)?|partly|in part|largely|mostly|partiellement|parcialmente|teilweise|частично|一部|部分|일부"
_NOT = r"(?:not|never|nicht|non?|não|не) "
_ACCEPTED = (
    r"accepted|approved|adopted|akzeptiert|angenommen|acept\w+|aprobad\w|accepté\w*|aceit\w+|aprovad\w|принят\w*"
)
_ACCEPTED_CJK = "決定|承認|採用|採択|接受|采纳|批准|승인|채택"
# Whichever comes first in the text is the status: "Proposed, see why this is not Accepted" is proposed.
_STATUSES = {
    "proposed": r"propos\w+|draft|pending|provisional|on hold|open|review|discussion|consideration|rfc|wip|deferred"
    r"|idea|postponed|suspended|parked|stagnant|tentative|undecided|tbd|awaiting|not (?:yet )?implemented"
    rf"|(?:not yet|to be) (?:{_ACCEPTED}|decided)|vorgeschlagen|entwurf|brouillon|propuest\w|borrador|pendi?ente"
    rf"|rascunho|предлож\w+|черновик|[未待미](?:{_ACCEPTED_CJK})|承認待ち|提案|検討中|保留|提议|草案|草稿|제안",
    "rejected": rf"rejected|declined|denied|{_NOT}(?:{_ACCEPTED})|won'?t (?:do|fix)|abgelehnt|verworfen|rechazad\w"
    r"|rejeté\w*|refusé\w*|rejeitad\w|отклон\w+|却下|不採用|不采纳|見送り|拒绝|否决|거부|기각",
    "active": rf"{_ACCEPTED}|{_ACCEPTED_CJK}|active|implemented|shipped|decided|done|final|completed?|agreed|amended"
    r"|in effect|living",
    "abandoned": r"reverted|reversed|abandon\w+|withdrawn|cancell?ed|rolled back|revoked|dropped|zurückgezogen|撤回"
    r"|取り下げ",
    "superseded": rf"{_SUPERSEDED}|ersetzt|abgelöst|reemplazad\w|sustituid\w|supersedid\w|superad\w|remplacé\w*"
    r"|substituíd\w|замен\w+|置換|置き換え|取代|替代|대체",
    "deprecated": r"deprecated|obsolete|retired|archived|outdated|inactive|no longer \w+|veraltet|überholt|obsol[eè]t\w"
    r"|deprec[ai]+d\w|déprécié\w*|устарел\w*|廃止|非推奨|弃用|废弃|폐기",
}
_STATUS = re.compile("|".join(f"(?<![a-z])(?P<{name}>{words})(?![a-z])" for name, words in _STATUSES.items()))
_PARTLY_BEFORE = re.compile(rf"(?:{_PARTLY}|\bparts? of\b)[^.;,]{{0,40}}$")
_PARTLY_AFTER = re.compile(rf"[ (]*(?:{_PARTLY})")
_VERB = re.compile(
    rf"(?P<lead>(?:{_PARTLY})[ -])?(?:(?P<passive>(?:{_SUPERSEDED}|amended)(?: (?:{_PARTLY}))?[*_]{{0,2}}"
    r"(?: (?:on |in )?\(?[\d-]{10}\)?)?[ ,:(—–-]{1,3}(?:by|with|see)\b)"
    r"|super[sc]ee?des?\b|replaces\b|obsoletes\b|amends\b)",
    re.IGNORECASE,
)
_SUBJECT = re.compile(
    r"(?:^|[.;,(—–|]|\n|\bthis (?:adr|decision|record|document|proposal)|\bit|\band|\bbut|status)"
    r"(?:[\W_]|\b(?:is|was|has|been|now|also|fully|hereby|later|note|since)\b)*$",
    re.IGNORECASE,
)
_TARGET = re.compile(
    r"\[(?P<text>[^][]{0,300})]\(<?(?P<file>[^()\s>]{1,300})[^()]{0,200}\)"
    r"|(?P<name>(?<![\w/.-])[\w/.-]{1,200}\.(?:md|rst|adoc)\b)"
    r"|(?<![\w-])(?P<id>(?i:adr)[-_ #]{0,2}\d{1,8}(?:-\d\d\b)?|(?:[A-Z]{2,10}-){1,2}\d{2,6}|0\d{2,4}\b)"
)
_A_PART = re.compile(
    rf"{_PARTLY}|amend|§|\b(?:parts?|portions?|sections?|clauses?|aspects?|only|except"
    r"|(?:rule|decision|point|item)s? #?\d)\b",
    re.IGNORECASE,
)
_JOINING = re.compile(r"(?:[\W_]|\b(?:and|both|the|adrs?|decisions?|earlier|previous|original|in|record)\b)*", re.I)


def status_of(text: str) -> str:
    """Empty if no word of the text is a known status. Of `Proposed → Accepted`, it is the last."""
    first, *later = re.split(r"→|[-=]>", re.sub("~~[^~]*~~", "", text[:500].lower()))
    found = _first_status(first)
    for step in later if len(first.split()) < 4 else ():
        found = _first_status(" ".join(step.split()[:2])) or found
    return found


def _first_status(text: str) -> str:
    found = _STATUS.search(text := re.sub(r"[-_\s]+", " ", text))
    if not found or not found.lastgroup:
        return ""
    is_partial = _PARTLY_BEFORE.search(text, 0, found.start()) or _PARTLY_AFTER.match(text, found.end())
    return "active" if is_partial and found.lastgroup in ("superseded", "deprecated", "abandoned") else found.lastgroup


def is_placeholder(text: str) -> bool:
    """`{proposed | accepted | rejected}`, as a template has it."""
    choices = [choice for choice in re.split(r"[|/,]|\bor\b", text[:300]) if len(choice.split()) < 5]
    return len(set(map(status_of, choices)) - {""}) > 2


def stated_links(text: str, *, about_itself: bool) -> list[Link]:
    """The links in sentences such as `Superseded by ADR-7`.

    Away from the status, such words often describe something else, so there the sentence must start `This ADR`.
    """
    links = []
    text = re.sub(r"(?<=[a-z,])\n(?![*_]*[A-Z][a-z]+\b)", " ", text[:5000])
    verbs = list(_VERB.finditer(text))
    for verb, end in zip(verbs, [*(later.start() for later in verbs[1:]), len(text)], strict=False):
        subject = _SUBJECT.search(text[max(verb.start() - 60, 0) : verb.start()].rpartition("`")[2] or " ")
        quoted = text.count("`", 0, verb.start()) % 2
        if subject and not quoted and (about_itself or subject[0].lower().startswith("this")):
            partly = bool(_A_PART.search(verb[0]))
            links += targets(text[verb.end() : end], passive=bool(verb["passive"]), partly=partly)
    return links


def successors(status: str) -> list[Link]:
    """The first record that a superseded status names, for languages whose sentences we can't follow."""
    target = _TARGET.search(status[:500])
    return [_link(target, passive=True, partly=False)] if target else []


def targets(text: str, *, passive: bool, partly: bool = False) -> list[Link]:
    """The records that a text starts by listing. Words that narrow the claim make it partial."""
    text = text[:2000].strip()
    if re.fullmatch(r"\d{1,6}", text):
        text = f"ADR-{text}"
    found: list[re.Match[str]] = []
    position = 0
    for target in _TARGET.finditer(text):
        gap = re.sub(r"\([^()]*\)", "", text[position : target.start()])
        if not _JOINING.fullmatch(gap):
            if found or len(gap) > 100 or re.search(r"[.;]\s|\n|(?i:\b(?:none|nothing|n/a)\b)|^\W*[—–-] ", gap):
                break
            partly = True  # "the retry policy of ADR-3"
        found.append(target)
        position = target.end()
    clause = re.split(r"[.;]\s|\n", text[position:])[0]
    narrowed = re.match(r"['’]s\b|\W{0,3}(?:for|on(?! \d)|regarding|where|as to|with respect)\b", clause)
    partly = partly or bool(narrowed or _A_PART.search(clause[:60]))
    return [_link(target, passive, partly) for target in found]


def _link(target: re.Match[str], passive: bool, partly: bool) -> Link:
    file = unquote((target["file"] or target["name"] or "").partition("#")[0])
    handle = names.numbered(plain(target["id"] or target["text"] or ""))[0]
    return Link(file, handle, passive, partly)
