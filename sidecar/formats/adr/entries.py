"""One entry of a log, put into the form of an ADR so that one reader serves both."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from sidecar.formats import dates, markdown
from sidecar.formats.adr import names
from sidecar.formats.adr.metadata import status_in_title
from sidecar.formats.adr.outline import topic_of
from sidecar.formats.adr.status import is_only_a_status, is_retirement
from sidecar.formats.markdown import Block, plain

TELLING_FIELDS = ("status", "decision", "rationale", "context")
_OF_ITSELF = ("status", "date", "supersedes", "superseded_by")
_CHOICES = ("use ", "why ", "no ")
_SHORT_ENTRY = 300
_SEPARATORS = " \t-—–:：|·.,"
_LABEL = re.compile(
    r"(?P<bullet>[-*+] +)?(?:\*\*(?P<bold>[^*\n]{1,40}?)(?:[:：.]\*\*|\*\*[:：]|\*\* *$)"
    r"|(?P<bare>\w[\w '’/-]{0,30}?)[:：](?!//))(?P<rest>.*)"
)
_PLACEHOLDER = re.compile(
    r"\b(?:[A-Z]{1,4}-?)?(?:N{3,}|X{3,}|0+[NX]+)\b|(?i:YYYY-MM|\b[a-z]{1,4}-x{2,}\b)|(?i:\b0+\W+(?:short "
    r"|decision )?title\W*$)|^<[^<>]*>$"
    r"|^\[[^][]*title]$|(?i:\b0+\W+(?:example|sample|template)\b)"
)
_SUBJECT = re.compile(
    r"(?i)\b(?:(?:context|background|problem|reasoning) (?!and\b|statement)\w+|(?!our|the|final)[a-z]+ choice)$"
)
_TITLE_COLUMNS = (r"title|name", r"(the |key |design )?(decision|choice)( made| taken| summary)?|what( we decided)?")
DECISION_ID = r"(ADR|AD|DEC|D[DR]?)[- ]?\d"
_ID_COLUMN = re.compile(r"(decision |adr )?(id|#|no\.?|nr\.?|number|ref)|adr|编号|番号")


@dataclass(frozen=True)
class Entry:
    line: int
    """From 0."""
    title: str = ""
    handle: str = ""
    date: str = ""
    status: str = ""
    """What its row, its group or a line through it says."""
    text: str = ""
    form: Literal["heading", "item", "row"] = "heading"
    level: int = 0
    """A heading's."""
    opening: str = ""
    """Its heading or first line, as written."""
    says_decision: bool = False
    """It starts with an id such as `ADR-4` or `D12`, or with `Decision:`."""
    has_fields: bool = False
    is_of_a_day: bool = False
    """It lies under a dated heading, so it is no line of an index."""
    is_in_chapter: bool = False
    """It lies under a heading that names a subject, as the sections of a manual do."""
    is_marked: bool = False
    """Something about it shows that it is an entry, and not just any heading or item."""
    items: "tuple[Entry, ...]" = ()
    """For a heading that has nothing but a list under it, the items."""

    @property
    def is_placeholder(self) -> bool:
        return bool(_PLACEHOLDER.search(plain(self.opening)) and not (self.date or re.search("[1-9]", self.handle)))

    @property
    def stands_alone(self) -> bool:
        """Whether it is an entry even with no text under it."""
        return self.says_decision or bool(self.title and (self.handle or self.date))

    @property
    def is_bare(self) -> bool:
        """At most a number sets it apart, which any page's sections may have."""
        return not (self.says_decision or self.has_fields or self.date or self.status or self.form == "row")

    @property
    def is_topic(self) -> bool:
        """A bare heading that is too short to state a choice, as `Storage` and `Error handling` are."""
        size = len(re.findall(r"[\u3040-\u9fff]{1,2}|[^\W\u3040-\u9fff]+", self.title))
        return self.is_bare and self.form == "heading" and size < 4 and not self.title.lower().startswith(_CHOICES)

    @property
    def is_blank(self) -> bool:
        """Its decision's label is followed at once by that of another field, and it states no status."""
        lines = markdown.without_comments(self.text).split("\n")[:200]
        labels = [_LABEL.match(line.strip()) for line in lines if line.strip(" -")]
        topics = [(topic_of(one["bold"] or one["bare"]), one["rest"].strip()) if one else ("", "") for one in labels]
        is_empty = (one == ("decision", "") and later[0] in TELLING_FIELDS[2:] for one, later in pairwise(topics))
        return any(is_empty) and not self.status and "status" not in dict(topics)

    @property
    def is_own(self) -> bool:
        """Whether a row or an item is a decision wherever it lies."""
        return self.says_decision or (self.form == "row" and self.has_fields)

    def follows(self, other: "Entry") -> bool:
        """Whether it has a later id of the same series, and so is no part of the other at any level."""
        own, others = (re.match(r"\W*(\D{1,20})(\d{1,8})", one.opening) for one in (self, other))
        if not (own and others and all(one.says_decision and one.handle for one in (self, other))):
            return False
        return own[1] == others[1] and int(own[2]) > int(others[2])


def head(written: str, line: int) -> Entry:
    """The id, date and title in a heading such as `D-12 — 2024-05-01 — Use queues`."""
    text = re.sub(r"<[^<>]*>|\{#[^{}]*}|~~", "", plain(written[:2000])).strip()
    day, text = dates.split_off(re.sub(r"^[^\w`\"“'.(\[]+", "", text))
    handle, rest = names.labelled(text.strip(_SEPARATORS[:-2]))
    says_decision = bool(handle and not text.lstrip(_SEPARATORS + "[")[:1].isdigit())
    if labelled := re.match(r"(?i)(?:decision|adr) ?(?:[:：—–]|- ) *(?=\S)", rest):
        says_decision, rest = True, rest[labelled.end() :]
    if not day:
        day, rest = dates.split_off(rest.lstrip(_SEPARATORS[:-2]))
    title = rest.lstrip(_SEPARATORS[:-2]).rstrip(_SEPARATORS)
    status = ""
    struck = re.search(r"~~(.+?)~~", written[:2000], re.DOTALL)
    # A line through the start of the title retires the entry, and one through a later part doesn't.
    if struck and set(names.words(title)[:1]) & {*names.words(struck[1])} - {*names.words(written[: struck.start()])}:
        remark = plain(written[struck.end() : 2000]).strip(_SEPARATORS + "()[]→")
        status = remark if is_only_a_status(remark) else "Retired"
        title = title.partition(remark)[0].rstrip(_SEPARATORS + "([→") if status == remark else title
    return Entry(line, title, handle, day, status, opening=written, says_decision=says_decision)


def has_fields(text: str) -> bool:
    labels = (_LABEL.match(line.strip()) for line in text.split("\n")[:50])
    return any(found and topic_of(found["bold"] or found["bare"]) in TELLING_FIELDS for found in labels)


def field_of(heading: str) -> str:
    """The topic of a heading that is a field. `Background jobs` and `Database choice` only look like one."""
    text = plain(heading[:200])
    return "" if _SUBJECT.search(text) or len(text.split()) > 3 else topic_of(heading)


def is_all_fields(block: Block, below: str) -> bool:
    """Whether an item or a paragraph is an entry that has no title, as it starts with `Date:` or `Decision:`."""
    if block.kind == "paragraph":
        is_labelled = re.match(r"(?i)\W*(date|id|decision)\W*:", block.text)
        return bool(is_labelled and re.search(r"(?im)^\W*decision\W*:", block.text))
    return bool(re.match(r"(?i)\W*(date|id)\W*:", block.text)) and has_fields(block.text + "\n" + below)


def item(block: Block, below: str) -> Entry | None:
    """Its title is its first sentence, or its bold opening if that is a statement."""
    entry = head(block.text, block.start)
    if is_all_fields(block, below):
        text = re.sub(r"(?m)^ +", "", block.text) + "\n" + below
        handle = names.labelled(plain(block.text).partition(":")[2].strip())[0]
        found = Entry(block.start, handle=handle, text=text, form="item", has_fields=True, is_marked=True)
        return replace(found, says_decision=entry.says_decision)
    if entry.says_decision and not entry.title and has_fields(below):
        return replace(entry, text=below, form="item", has_fields=True, is_marked=True)
    bold = re.match(r"\*\*(.+?)\*\*(.*)", block.text, re.DOTALL)
    named = head(bold[1], 0).title if bold else ""
    title = named if len(named.split()) > 2 else "".join(markdown.sentences(entry.title)[:1])
    label = _LABEL.match(block.text)
    is_field = label and not entry.says_decision and topic_of(label["bold"] or label["bare"])
    if is_field or not title or replace(entry, opening=title[:40]).is_placeholder or re.match(r"\[ ]", block.text):
        return None
    opens_with_date = dates.split_off(plain(block.text)[:24] + " x")[0]
    statement = entry.title.removeprefix(title).lstrip(_SEPARATORS) if title != entry.title else ""
    if "~~" not in block.text:  # in a long entry, such a sentence may be of a part, unless it names a successor
        is_whole = len(statement) < _SHORT_ENTRY or "Superseded by" in statement
        statement = re.sub(r"(?:^|(?<=\.) )(?=Superseded\b)", "\n\nStatus: " if is_whole else "\n", statement)
    fields = re.sub(r"(?<=[.;]) (?=(?:Status|Why|Reason|Rationale|Rejected|Alternatives?): )", "\n\n", statement)
    text = f"{fields}{'.' if fields and block.text.endswith('.') else ''}\n\n{below}"
    is_marked = bool(entry.says_decision or opens_with_date or has_fields(below))
    opening = block.text[:300] if len(plain(block.text)) < len(title) + 30 else ""
    entry = replace(entry, title=title.rstrip("."), text=text, form="item", opening=opening)
    return replace(entry, is_marked=is_marked, has_fields=has_fields(below))


def rows(table: Block) -> Iterator[Entry]:
    """The rows of a table that has a column of decisions."""
    written, *body = table.rows
    header = [plain(cell).lower() for cell in written]
    topics = [topic_of(cell.partition(" (")[0]) for cell in header]
    titled = [n for pattern in _TITLE_COLUMNS for n, cell in enumerate(header) if re.fullmatch(pattern, cell)]
    titled += [n for n, topic in enumerate(topics) if topic == "decision"]
    number = next((n for n, cell in enumerate(header) if _ID_COLUMN.fullmatch(cell)), None)
    starts_with_ids = bool(body) and all(re.match(DECISION_ID, plain(row[0])) for row in body)
    if starts_with_ids and not titled:  # the ids say what the rows are
        number, titled = 0, [n for n, topic in enumerate(topics) if n and topic not in ("date", "status")]
    elif starts_with_ids and titled[0]:  # whatever their column is called
        number = 0
    if not titled and "date" in topics and "rationale" in topics:  # a reason follows what it is the reason for
        titled = [n for n in range(topics.index("rationale")) if not topics[n] and n != number][-1:]
    if not titled or not (number is not None or {"decision", "date", "status"} & set(topics)):
        return
    # In `Decision | Choice`, the first only names the question.
    chosen = [n for n in titled if re.match("choice|chosen", header[n]) and n != titled[0]][:1]
    for line, row in enumerate(body, table.start + 2):
        first = row[number] if number is not None else ""
        entry = head(row[titled[0]], line)
        title = ": ".join([entry.title, *(plain(row[n]) for n in chosen)])
        if not re.search(r"\w", title) or _PLACEHOLDER.search(plain(f"{first} {row[0]}")):
            continue
        cells = {n: cell.replace("<br>", " ") for n, cell in enumerate(row) if re.search(r"\w", cell) and n != number}
        sentence, *more = markdown.sentences(title)
        if titled[0] in cells and not more:
            del cells[titled[0]]
        yield replace(
            entry,
            title=sentence.rstrip("."),
            handle=names.labelled(plain(first).replace("~~", ""))[0] or (entry.handle if entry.says_decision else ""),
            status=next((cells[n] for n in cells if topics[n] == "status"), entry.status),
            text="\n\n".join(f"**{plain(written[n])}:** {cell}" for n, cell in cells.items()),
            form="row",
            opening=f"{first} {row[titled[0]]}",
            has_fields=bool({"rationale", "status", "date"} & set(topics)) or number is not None,
            is_marked=True,
        )


def _is_banner(line: str) -> bool:
    """A quote such as `> Superseded — we dropped the script`, or a field such as `**Superseded 2024-05-01:**`."""
    is_set_off = re.match(r">|\*\*Superseded (on )?\d{4}-\d\d-\d\d\W{0,2}\*\*", line)
    return bool(is_set_off) and is_only_a_status(said := plain(line[:300].lstrip(">"))) and is_retirement(said)


def as_record(text: str) -> str:
    """An entry's text with its status and date first, and a heading for each other labelled field.

    Any label ends the field before it, if both are written alike: the items of a list under a label are not fields.
    """
    lines = text.split("\n")
    code = markdown.code_lines(markdown.blocks(text))
    top: list[list[str]] = []
    rest: list[list[str]] = [current := []]
    style, under_heading = None, False
    for number, line in enumerate(lines):
        found = None if number in code else _LABEL.match(line)
        topic = topic_of(label := found["bold"] or found["bare"]) if found else ""
        own_style = (bool(found["bullet"]), bool(found["bold"])) if found else None
        if number not in code and _is_banner(line):
            top.append(current := [f"Status: {line.lstrip('> ')}"])
        elif found and topic in _OF_ITSELF and found["rest"].strip() and not under_heading:
            top.append(current := [line.removeprefix(found["bullet"] or "")])
        elif found and (own_style == style or (topic and not (style and found["bullet"] and not style[0]))):
            style = own_style
            if topic == "decision" and (aside := status_in_title(label)) and is_retirement(aside):
                top.insert(0, [f"Status: {aside}"])
            rest += [["", f"###### {label}", "", found["rest"].strip()], current := []]
        elif re.fullmatch(r"-{3,}|\*{3,}", line.strip()) and number not in code:
            rest.append(current := [""])
        else:
            is_heading = number not in code and bool(re.match(r"#{1,6} ", line))
            under_heading, style = under_heading or is_heading, None if is_heading else style
            if top and current is top[-1] and (is_heading or not line.strip() or re.match(r"[-*+] |\*\*", line)):
                rest.append(current := [])
            current.append(line)
    parts = (textwrap.dedent("\n".join(part)) for part in rest if part)
    return "\n\n".join([*("\n".join(part) for part in top), "\n".join(parts)])
