"""What an ADR says of other records: those that it replaces, is replaced by, or only refers to."""

import re
from urllib.parse import unquote

from msgspec.structs import replace

from sidecar.formats.adr import names
from sidecar.formats.adr.lineage import Link
from sidecar.formats.adr.status import PARTLY, SUPERSEDED, is_only_a_status
from sidecar.formats.markdown import plain

_MOST_MENTIONS = 200
_VERB = re.compile(
    rf"(?P<lead>(?:{PARTLY})[ -])?(?:(?P<passive>(?:{SUPERSEDED}|amended|revised|reversed)(?: (?:{PARTLY}))?[*_]{{0,2}}"
    r"(?: (?:on |in )?\(?[\d-]{10}\)?)?[ ,:(—–-]{1,3}(?:by|with|see)\b)"
    r"|super[sc]ee?des?\b|replaces\b|obsoletes\b|amends\b)",
    re.IGNORECASE,
)
_SUBJECT = re.compile(
    r"(?:^|[.;,(—–|·•→]|~~|\n|\bthis (?:adr|decision|record|document|proposal|rfc|entry)|\bthis(?= $)|\bit|\band|\bbut"
    r"|status)"
    r"(?:[\W_]|\b(?:is|was|has|been|now|also|fully|hereby|later|subsequently|effectively|then|note|since)\b)*$",
    re.IGNORECASE,
)
_ID = r"(?i:adr|rfc)[-_ #]{0,2}\d{1,8}(?:-\d\d\b)?|(?:[A-Z]{2,10}-){1,2}\d{2,6}|(?:D|DD|DR|AD|DEC|TD)-?\d{1,4}\b"
_LINKED = r"\[(?P<text>[^][]{0,300})]\(<?(?P<file>[^()\s>]{1,300})[^()]{0,200}\)"
_FILE = r"(?P<name>(?<![\w/.-])[\w/.-]{1,200}\.(?:mdx?|rst|adoc)\b)"
_NAMED = re.compile(rf"{_LINKED}|{_FILE}|(?<![\w-])(?P<id>{_ID})")
_TARGET = re.compile(rf"{_LINKED}|{_FILE}|(?<![\w-])(?P<id>{_ID}|0\d{{2,4}}\b)")
_TARGET_IN_LOG = re.compile(rf"{_TARGET.pattern}|(?:(?i:decision|entry) #?|(?<!\d )[#§])(?P<number>\d{{1,4}})\b(?!-)")
_A_PART = re.compile(
    rf"{PARTLY}|amend|§|\b(?:parts?|portions?|sections?|clauses?|aspects?|only|except|the rest|otherwise|remains"
    r"|(?:rule|decision|point|item)s? #?\d)\b",
    re.IGNORECASE,
)
_JOINING = re.compile(r"(?:[\W_]|\b(?:and|both|the|adrs?|decisions?|earlier|previous|original|in|record)\b)*", re.I)
_WHOLLY = r"and|in full|in its entirety|entirely|completely|fully|wholesale|above|below|on \d|as of|in \d|because|which"


def claims(text: str, *, about_itself: bool, in_log: bool = False, is_status: bool = False) -> list[Link]:
    """The links in sentences such as `Superseded by ADR-7`.

    Away from the status, such words often describe something else, so there the sentence must start `Supersedes`
    or `This ADR`. Only the latter counts after the name of another record, as in `ADR-2 (supersedes ADR-1)`.
    """
    links: list[Link] = []
    text = re.sub(r"(?<=[a-z,])\n(?![*_]*[A-Z][a-z]+\b)", " ", text[:5000])
    verbs = list(_VERB.finditer(text))
    for verb, end in zip(verbs, [*(later.start() for later in verbs[1:]), len(text)], strict=False):
        line = text[: verb.start()].rpartition("\n")[2]
        subject = _SUBJECT.search(line[-60:].rpartition("`")[2] or " ")
        if not subject or text.count("`", 0, verb.start()) % 2:
            continue
        of_another = _follows_another(line, passive=bool(verb["passive"]), after_claim=bool(links))
        is_sentence = verb[0].startswith("Super") and not verb["passive"]
        is_named = subject[0].lower().startswith("this")
        if is_named or ((about_itself or is_sentence) and not of_another):
            # After other words, and away from the status, it is those words that were superseded.
            of_those_words = verb["passive"] and not (is_status or is_named) and _ends_a_statement(line)
            partly = bool(_A_PART.search(verb[0]) or "revised" in verb[0].lower() or of_those_words)
            links += targets(text[verb.end() : end], passive=bool(verb["passive"]), partly=partly, in_log=in_log)
    return links


def _ends_a_statement(before: str) -> bool:
    return len(re.findall(r"[^\W\d]{2,}", before)) > 2 and not is_only_a_status(plain(before))


def _follows_another(before: str, *, passive: bool, after_claim: bool) -> bool:
    """Whether what comes before a claim on its line makes some other record its subject."""
    if not _NAMED.search(before):
        return False
    if after_claim:
        return before.count("(") > before.count(")")
    opens_line = _NAMED.match(re.sub(r"^[\W_]*?(\w[\w ]{0,20}[*_]*:)?[*_ ]*(?=[\w\[])", "", before))
    return bool(passive or opens_line or _NAMED.search(re.split(r"[.;] ", before)[-1]))


def amendments(status: str) -> list[Link]:
    """The successors in a status such as `Accepted (the rule on names is superseded by ADR-4)`."""
    found = (verb for verb in _VERB.finditer(status[:2000]) if verb["passive"])
    of_a_part = (
        verb for verb in found if re.search(r"(?i)(?<!\bnot)(?<!\bbe)(?<!never)(?<=\w) $", status[: verb.start()])
    )
    return [
        link
        for verb in of_a_part
        if not re.search(r"`|\b[Ii]t (is|was)|[Tt]his \w+ (is|was)", before := status[: verb.start()])
        and not _NAMED.search(before)
        for link in targets(status[verb.end() :], passive=True, partly=True)
    ]


def first_named(status: str) -> Link | None:
    """The successor, if this turns out to be a superseded status in words that we can't follow."""
    target = _TARGET.search(status[:500])
    return _link(target, passive=True, partly=False) if target else None


def targets(text: str, *, passive: bool, partly: bool = False, in_log: bool = False) -> list[Link]:
    """The records that a text starts by listing. Words that narrow the claim make it partial."""
    text = text[:2000].strip()
    if re.fullmatch(r"\d{1,6}", text):
        text = f"ADR-{text}"
    found: list[Link] = []
    position = 0
    for target in (_TARGET_IN_LOG if in_log else _TARGET).finditer(text):
        before = text[position : target.start()]
        if found and before.count("(") > before.count(")"):  # a remark on the last one
            continue
        gap = re.sub(r"\([^()]*\)", "", before)
        is_joined = _JOINING.fullmatch(gap)
        if (target["id"] or "").isdigit() and not (is_joined or re.search(r"\b(of|in|from) \W*$", gap)):
            break  # in `migration 0091`, the number is no record's
        is_over = re.search(r"[.;]\s", gap) and (found or not is_joined)
        is_over = is_over or (not found and ")" in gap)  # the claim was an aside, which has ended
        is_none = len(gap) > 100 or re.search(r"\n|(?i:\b(?:none|nothing|n/a)\b)|^\W*[—–-] ", gap)
        if is_over or (not is_joined and (is_none or (found and not re.fullmatch(r",? and .* (of|in) ", gap)))):
            break
        if found and _narrows(before if is_joined else "", passive):
            found[-1] = replace(found[-1], partly=True)
        # "the retry policy of ADR-3"
        partly = partly or not (is_joined or (passive and not _A_PART.search(gap)))
        found.append(_link(target, passive, partly))
        position = target.end()
    if found and _narrows(after := text[position:], passive):
        only_last = len(found) > 1 and after.startswith(("'s", "’s"))
        found = [replace(link, partly=True) if link is found[-1] or not only_last else link for link in found]
    return found


def _narrows(after: str, passive: bool) -> bool:
    """Whether the words after a record's name limit the claim, as in `ADR-3's cache` or `ADR-3 for mobile`."""
    clause = re.split(r"\.\s|\n", after.lstrip("*_`"))[0]
    limited = re.match(r" #\d\d?\b", clause) or re.match(
        r"\W{0,3}(?:for|on(?! \d)|regarding|where|as to|with respect|insofar)\b", clause
    )
    goes_on = not passive and re.match(rf"['’]s\b| (?!(?:{_WHOLLY}))[a-z]", clause)
    return bool(limited or goes_on or _A_PART.search(clause[:60]))


def is_of_a_part(text: str) -> bool:
    return bool(_A_PART.search(text[:80])) or any(link.partly for link in targets(text, passive=True))


def mentions(text: str) -> list[Link]:
    """Every document that a text links to, and every id that it names."""
    found = []
    for named in _NAMED.finditer(text):
        link = _link(named, passive=False, partly=False)
        is_id = named["id"] or ("://" not in link.file and re.match(_ID, plain(named["text"] or "")))
        found.append(Link(link.file, link.handle if is_id else ""))
    return list(dict.fromkeys(found))[:_MOST_MENTIONS]


def _link(target: re.Match[str], passive: bool, partly: bool) -> Link:
    file = unquote((target["file"] or target["name"] or "").partition("#")[0])
    name = plain(target["id"] or target["text"] or target.groupdict().get("number") or "")
    return Link(file, names.proposal(name)[0] or names.labelled(name)[0], passive, partly)
