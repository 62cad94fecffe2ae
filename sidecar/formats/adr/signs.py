"""The plain signs of a record in a file. They are found line by line, and share no rule with the readers they check."""

import re
from collections.abc import Iterator

from sidecar.formats.adr.names import labelled
from sidecar.formats.adr.tally import Sign

_ID = r"(?:(?:ADR|DEC|DD|DR|AD|D|Decision)[- ]?#?\d{1,4}|\b0\d{3})(?![\w-]|\.\d)"
_DAY = r"\d{4}-\d\d-\d\d"
_OPENING = re.compile(
    r"(?P<mark>(?P<heading>#{1,6}) |[-*+] |\| ?|)[*_\[~]*"
    rf"(?:(?P<id>{_ID}|[A-Z]{{1,4}}\d{{0,3}}\.\d{{1,3}}(?= [—–] ))"
    r"(?=[]*_~]*(?:$|[(:.：]| ?[|—–·(]| - )|(?(heading) |(?<=\d\d\d) [A-Z]))"
    rf"|(?P<day>{_DAY})|(?<=# )(?P<number>\d{{1,3}})[.:)] |)"
)
_FIELD = re.compile(r"(?i)(?:#+ |[-*+] )?[*_]*(?:decision[*_]*(?::|$)|(?P<status>status)[*_]*(?::\W*\w|$))")
_ENDED = r"(?i:super[sc]ee?ded|obsolete|withdrawn|reverted|reversed|revoked)"
_OUT = rf"(?:{_ENDED}|(?i:deprecated|retired|rejected|declined|abandoned))"
_NOTHING = r"(?i:none|no|not|nothing|n/?a|null|tbd|false)\b"
_SENTENCE = r"(?:^[^\w`]*|\.[*_]* [*_]*)"
_RETIRES_THE_RECORD = re.compile(
    rf"^[^\w`]*(?:(?i:status)[*_ ]*[:|]\W*{_OUT}|(?i:update|note|edit)\b[^a-zA-Z]*{_ENDED})\b"
    rf"|{_SENTENCE}(?:This (?i:adr|decision|record|entry) (?:is|was|has been) (?:now )?{_ENDED}\b"
    rf"|Super[sc]eded by\W+{_ID})"
    r"|(?i:\bsupersedes this(?: adr| decision| record| entry| one)?)(?:$|[.,;)])"
)
_RETIRES_SOMETHING = re.compile(
    rf"{_SENTENCE}(?=[A-Z]|super[sc]eded.by:){_ENDED}"
    rf"(?:\W+\d|(?:[ _-](?i:by|in|on)\b|[*_]*(?::| [—–(-]))\W*(?!{_NOTHING})\w)"
)
"""Deep in a long record, such words are mostly about the point before them."""
_IN_A_TITLE = re.compile(rf"(?:^#+ [^\w`]*|[(\[]|[—–:-] ){_OUT}(?:$|[]):]| by| [—–-])")
_CLAIMS = re.compile(
    rf"(?i:\bsuper[sc]ee?des)\W+({_ID})(?!['’]s| ?§)"
    rf"|({_ID})(?:]\([^()]*\))?[*_]* (?:(?:is|was|has been|now) )+(?i:super[sc]ee?ded)\b"
    rf"|^\W*Super[sc]edes\b[^.]{{0,60}}?({_DAY})"
)


def find(text: str, *, in_log: bool) -> Iterator[Sign]:
    """Outside a log, the headings and items are those of one record, so only a heading with an id is of interest."""
    fence, headings = "", 0
    for number, whole in enumerate(text.split("\n"), 1):
        line = whole[:5000].rstrip()
        if found := re.match(r" *(```|~~~)", line):
            fence = "" if fence == found[1] else fence or found[1]
        opening, shown, is_heading = _OPENING.match(line), line.strip()[:80], line.startswith("#")
        assert opening
        form = f"{opening['mark'].strip()} {opening.lastgroup}".removesuffix(" mark")
        headings += is_heading and not fence
        is_at_top = in_log or headings < 2
        may_open = (in_log or not is_at_top) if is_heading else (in_log and not fence)  # a fence may be left open
        if opening["id"] and may_open:
            yield Sign(number, "opening", shown, form, labelled(opening["id"])[0])
        if fence or line.startswith("<!--"):
            continue
        if (field := _FIELD.match(line)) and field["status"]:
            yield Sign(number, "status", shown)
        elif field and in_log:
            yield Sign(number, "decision", shown)
        elif in_log and not opening["id"] and (is_heading or opening["day"]):
            yield Sign(number, "opening", shown, form)
        if is_heading and is_at_top and _IN_A_TITLE.search(line):
            yield Sign(number, "retired in title", shown)
        elif said := _RETIRES_THE_RECORD.search(line) or (is_at_top and _RETIRES_SOMETHING.search(line)):
            yield Sign(number, "retired", (line if len(line) < 80 else line[said.start() :]).strip(". ")[:80])
        for claim in _CLAIMS.finditer(line):
            yield Sign(number, "claim", claim[0][:80], name=claim[3] or labelled(claim[1] or claim[2])[0])
