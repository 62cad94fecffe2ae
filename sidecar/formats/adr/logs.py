"""Finding the entries of a file that logs many decisions, whether they are headings, list items or table rows."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import groupby, pairwise

from sidecar.formats import markdown
from sidecar.formats.adr import entries, names, status
from sidecar.formats.adr.entries import Entry
from sidecar.formats.adr.outline import topic_of
from sidecar.formats.markdown import Block, plain

_ABOUT_THE_LOG = re.compile(
    r"(?:(?:\w+ ){0,2}(?:templates?|legend)|(?:entry |record |log |decision |adr )?(?:format|index|process|rules|status"
    r"(?:es| key| values)?|conventions)|(?:table of )?contents|toc|\w+ index|schema|entries|purpose|overview"
    r"|introduction|context|background"
    r"|about\b.*|usage|example(?: entry| decision)?"
    r"|summary|notes?|how to \w+.*|how this \w+.*|when to \w+.*|adding .*(?:decision|entr|adr).*|maintenance"
    r"|(?:change ?|revision |document )(?:log|history)|references|related\b.*|see also|links|next steps|glossary"
    r"|roadmap"
    r"|open (?:questions|items|issues)|end of .*)(?: \(.*\))?"
)
_CHOOSING = re.compile(r"(?i)\b(chose|chosen|decided|opted|instead of|rather than)\b")
_OWN_FIELDS = (*entries.TELLING_FIELDS, "date", "options", "consequences")
_GROUP = r"(?i)decision(s| records)\b|^\W*rejected\W*$"


class _Mark(IntEnum):
    """How surely a heading starts an entry."""

    NONE = 0
    NUMBER_OR_DATE = 1
    ID_OR_FIELDS = 2


@dataclass
class _Section:
    heading: Block
    head: Entry
    end: int = 0
    blocks: list[Block] = field(default_factory=list)
    children: "list[_Section]" = field(default_factory=list)
    has_fields: bool = False
    """It has a status, a decision or a reason of its own, under a label or a heading."""

    @property
    def mark(self) -> _Mark:
        if self.has_fields or self.head.says_decision:
            return _Mark.ID_OR_FIELDS
        if self.end and not (self.head.title or self.blocks or self.children):  # a date that heads nothing
            return _Mark.NONE
        return _Mark.NUMBER_OR_DATE if self.head.handle or self.head.date else _Mark.NONE

    def marks_below(self) -> _Mark:
        return max((max(child.mark, child.marks_below()) for child in self.children), default=_Mark.NONE)


@dataclass
class Log:
    entries: list[Entry]
    """Oldest first, as far as their numbers or dates tell. Otherwise from the bottom up."""
    passed_over: list[Entry]
    """Headings and items beside the entries that have nothing to mark them as one."""
    is_one_record: bool
    """The file has a status or a decision of its own, as one record does."""
    title: str = ""
    blank: list[Entry] = field(default_factory=list)
    """Entries that are still to be filled in, or to be written at all."""
    unnumbered: list[Entry] = field(default_factory=list)
    """Entries with no id, in a file that counts as a log only by the ids of the others."""

    @property
    def has_topics(self) -> bool:
        return 2 * sum(entry.is_topic for entry in self.entries) > len(self.entries)

    @property
    def is_uneven(self) -> bool:
        """Its author does write fields for a decision, but has not for most of the sections."""
        is_mostly_bare = 3 * sum(entry.is_bare for entry in self.entries) >= 2 * len(self.entries)
        return is_mostly_bare and any(entry.has_fields for entry in self.entries)

    @property
    def is_doubtful(self) -> bool:
        """Most entries are bare, and the page may as well be a manual: by its title, its chapters or its headings."""
        bare = [entry for entry in self.entries if entry.is_bare]
        if 2 * len(bare) <= len(self.entries) or any(entry.says_decision for entry in self.entries):
            return False
        has_chapters = any(entry.is_in_chapter and not entry.handle for entry in bare)
        argues = 2 * sum(bool(_CHOOSING.search(entry.text)) for entry in bare) > len(bare)
        has_plain_topics = self.has_topics and not argues and not any(entry.handle for entry in bare)
        is_presented = names.is_title_of_a_log(self.title) if self.title else bare[0].form == "heading"
        is_an_essay = len(self.entries) == 1 and not (bare[0].handle or argues)
        return has_chapters or has_plain_topics or is_an_essay or not is_presented


def read(body: str, blocks: list[Block], *, unmarked: bool) -> Log:
    """With `unmarked`, plain headings or items count as entries, if little in the file is marked as one."""
    lines = body.split("\n")
    root = _tree(blocks, len(lines))
    titles = [section for section in root.children if section.heading.level == 1 and not section.head.says_decision]
    is_titled = len(titles) == 1 or bool(titles and names.is_title_of_a_log(plain(titles[0].heading.text)))
    if titles and len(root.children) == 1:
        root = replace(titles[0], head=Entry(0), blocks=root.blocks + titles[0].blocks)
    found = _without_strays(list(_entries(root, Entry(0), lines)))
    headed = [entry for entry in found if entry.form == "heading" and entry.is_marked]
    numbers = {"", *(entry.handle for entry in headed)}
    # Beside headed entries, a table or a list is their index, apart from any ids that only it has.
    indexed = {entry.handle: entry for entry in found if entry.handle and entry.form != "heading"}
    listed = [entry for entry in found if entry.form != "heading" and entry.is_marked]
    extra = [one for one in listed if not headed or one.is_of_a_day or (one.handle not in numbers and one.is_own)]
    announced = _announced(extra, listed, headed)
    chosen = [replace(one, status=indexed.get(one.handle, one).status or one.status) for one in headed]
    chosen += [] if announced else extra
    plain_headings = [entry for entry in found if entry.form == "heading" and not entry.is_marked]
    if unmarked and 2 * len(chosen) < len(plain_headings) and not any(entry.says_decision for entry in chosen):
        chosen, plain_headings = (headed + plain_headings if headed or not chosen else chosen), []
        if all(entry.items and not entry.handle for entry in chosen):  # the headings only sort the decisions
            chosen = [replace(item, status=item.status or one.status) for one in chosen for item in one.items]
    elif unmarked and not chosen:
        chosen = [entry for entry in found if entry.form == "item"]
    blank = [entry for entry in chosen if entry.is_blank]
    chosen = sorted((entry for entry in chosen if not entry.is_blank), key=lambda entry: entry.line)
    passed = sorted([*plain_headings, *_items_left_out(found, chosen)], key=lambda entry: entry.line)
    title = plain(titles[0].heading.text) if is_titled else ""
    return Log(chosen if _runs_forward(chosen) else chosen[::-1], passed, root.has_fields, title, blank + announced)


def _without_strays(found: list[Entry]) -> list[Entry]:
    """Where entries have ids or dates, one label doesn't make an entry of a heading that ranks above them all."""
    headed = [entry for entry in found if entry.form == "heading" and entry.is_marked]
    labelled = [entry.level for entry in headed if entry.handle or entry.date]
    if len(labelled) < 3 * (len(headed) - len(labelled)):
        return found
    top = min(labelled, default=0)
    strays = {one.line for one in headed if one.level < top and not (one.says_decision or one.status)}
    return [replace(entry, is_marked=False) if entry.line in strays else entry for entry in found]


def _announced(extra: list[Entry], listed: list[Entry], headed: list[Entry]) -> list[Entry]:
    """Where entries are written out under headings, the ids that only an index or a list of titles has."""
    written = {entry.handle for entry in headed if entry.says_decision}
    is_index = any(entry.handle in written - {""} for entry in listed)
    only_titles = all(one.handle and not one.is_of_a_day and (is_index or not one.text.strip()) for one in extra)
    return extra if only_titles and len(written) > len(extra) else []


def _items_left_out(found: list[Entry], chosen: list[Entry]) -> Iterator[Entry]:
    """The unmarked items among those that are entries."""
    taken = {entry.line for entry in chosen}
    for _, run in groupby(found, lambda entry: entry.form):
        items = [entry for entry in run if entry.form == "item"]
        if any(entry.line in taken for entry in items):
            yield from (entry for entry in items if entry.line not in taken and not entry.is_marked)


def _runs_forward(found: list[Entry]) -> bool:
    for order in ([entry.date for entry in found if entry.date], [entry.handle for entry in found if entry.handle]):
        if order and order[0] != order[-1]:
            return order[0] < order[-1]
    return False


def _tree(blocks: list[Block], length: int) -> _Section:
    """A heading such as `Context` makes no section: it is a field of the one that it is in."""
    path = [_Section(Block("heading", 0, 0), Entry(0))]
    field_level = 0
    for block in blocks:
        if block.kind != "heading":
            path[-1].blocks += [] if field_level else [block]
            path[-1].has_fields |= not field_level and block.level < 2 and entries.has_fields(block.text)
            continue
        head = replace(entries.head(block.text, block.start), level=block.level)
        if field_level and block.level > field_level and not head.says_decision:
            continue
        topic = "" if head.says_decision else entries.field_of(block.text)
        # Some write an entry's fields at the level of its own heading.
        is_flat = topic in _OWN_FIELDS and path[-1].head.says_decision and not head.handle
        while path[-1].heading.level >= block.level + is_flat or any(head.follows(above.head) for above in path):
            path.pop().end = block.start
        above = path[-1].head.title
        is_at_top = not path[-1].mark and names.is_title_of_a_log(above) and not re.search(r"(?i)record\b", above)
        is_group = not path[-1].mark and bool(re.search(_GROUP, block.text))
        is_group = is_group or (is_at_top and topic in ("context", "consequences", "rules"))
        if _is_rejected(block.text) and not path[-1].mark:  # beside entries, it is of none of them
            is_group = is_group or is_at_top or _follows_entries(path)
        field_level = block.level if topic and block.level > 1 and not (is_group or head.date) else 0
        if field_level:
            path[-1].has_fields |= topic in entries.TELLING_FIELDS
        else:
            path[-1].children.append(section := _Section(block, head))
            path.append(section)
    for section in path:
        section.end = length
    return path[0]


def _follows_entries(path: list[_Section]) -> bool:
    earlier = (section for parent in path[-2:] for section in parent.children[-3:] if section is not path[-1])
    is_among_groups = len(path) < 3 or _is_rejected(path[-1].head.title)
    return is_among_groups and any(max(one.mark, one.marks_below()) == _Mark.ID_OR_FIELDS for one in earlier)


def _is_rejected(title: str) -> bool:
    return topic_of(title) == "rejected" and status.status_of(title) == "rejected"


def _entries(group: _Section, inherited: Entry, lines: list[str]) -> Iterator[Entry]:
    """A group's heading, such as `2024-05-01` or `Superseded`, speaks for the entries that give no date or status."""
    yield from (_under(inherited, entry) for entry in _listed(group.blocks, lines))
    has_entries = 2 * sum(one.has_fields and one.head.stands_alone for one in group.children) > len(group.children)
    for section, following in pairwise([*group.children, group]):
        head = section.head
        if not (section.blocks or section.children or section.has_fields) and head.opening == following.head.opening:
            continue  # a heading that was typed twice
        if head.is_placeholder or (not head.says_decision and _is_about_the_log(section)):
            rows = (entry for entry in _listed(section.blocks, lines) if entry.form == "row")
            yield from [] if head.is_placeholder or re.search("(?i)open|templ|format|change", head.title) else rows
            below = [child for child in section.children if child.head.says_decision and child.head.handle]
            if not re.search("(?i)templ|example|how to", head.title) or len(below) > 1:
                yield from _entries(replace(section, blocks=[], children=below), inherited, lines)
        elif _is_group(section, lines) and not (has_entries and _is_a_long_entry(section)):
            stated = head.title if _is_rejected(head.title) else status.of_a_group(head.title) or inherited.status
            is_chapter = inherited.is_in_chapter or not (section.heading.level == 1 or _holds_decisions(head.title))
            above = Entry(0, date=head.date or inherited.date, status=stated, is_in_chapter=is_chapter)
            yield from _entries(section, above, lines)
        elif (text := "\n".join(lines[section.heading.end : section.end])).strip(" \n-") or head.stands_alone:
            is_marked = section.mark > _Mark.NONE or bool(inherited.date)
            entry = replace(head, text=text, is_marked=is_marked, has_fields=section.has_fields)
            if section.children and not (head.title or section.blocks):  # `# Decision 4`, then `## Queues`
                entry = replace(entry, title=section.children[0].head.title)
                others = [one for one in section.children[1:] if one.has_fields and section.children[0].has_fields]
                yield from _entries(replace(section, children=others), inherited, lines)
            is_a_list = entry.is_topic and not section.children and all(block.level for block in section.blocks)
            yield _under(inherited, replace(entry, items=tuple(_listed(section.blocks, lines)) if is_a_list else ()))


def _is_about_the_log(section: _Section) -> bool:
    title = section.head.title.lower().strip(" :")
    if section.head.date or not _ABOUT_THE_LOG.fullmatch(title):
        return False
    if re.search("template|format$|^example", title):
        return not (section.head.handle and section.has_fields)
    is_entry = section.has_fields and section.head.handle
    return not is_entry and section.marks_below() == _Mark.NONE and not (title == "entries" and section.blocks[1:])


def _is_a_long_entry(section: _Section) -> bool:
    """Beside other entries, one with a heading like theirs and text of its own may have parts that have fields."""
    parts = section.children
    is_mixed = any(not part.mark for part in parts) and not any(part.head.says_decision for part in parts)
    return bool(section.head.title and section.head.stands_alone and section.blocks and is_mixed)


def _is_group(section: _Section, lines: list[str]) -> bool:
    head = section.head
    if head.says_decision:
        return False
    if section.heading.level == 1 and not head.handle and names.is_title_of_a_log(head.title):
        return True
    inside = [entry for entry in _listed(section.blocks, lines) if entry.says_decision]
    if sum(not head.title or bool(head.date and entry.handle) for entry in inside) > 1:
        return True  # a day, with an id or `Decision:` before each
    if section.has_fields and head.title.lower() != "decisions":
        return sum(child.head.says_decision for child in section.children) > 1
    if section.marks_below() > section.mark or any(entry.is_own for entry in _listed(section.blocks, lines)):
        return True
    if not head.title:  # a day, whose headings or items are what was decided on it
        return bool(section.children) or any(block.kind == "item" for block in section.blocks[:1])
    is_divided = any(re.match(r"\d+\.\d", plain(child.heading.text)) for child in section.children)
    is_a_list = _holds_decisions(head.title) and (not head.date or len(section.children) > 1)
    only_introduces = section.heading.level == 1 or len(section.blocks) < min(len(section.children), 2)
    return bool(is_divided or is_a_list or (section.children and only_introduces and not section.mark))


def _holds_decisions(title: str) -> bool:
    return title.lower().endswith("decisions") or bool(status.of_a_group(title))


def _under(group: Entry, entry: Entry) -> Entry:
    is_marked = entry.is_marked or bool(group.date)
    entry = replace(entry, is_of_a_day=bool(group.date), is_in_chapter=group.is_in_chapter)
    return replace(entry, date=entry.date or group.date, status=entry.status or group.status, is_marked=is_marked)


def _listed(blocks: list[Block], lines: list[str]) -> Iterator[Entry]:
    header: list[str] = []
    blocks = _with_details(blocks, lines)
    openings = {block.start for block in blocks if _opens_an_entry(block)} or _decision_paragraphs(blocks)
    first_opening = min(openings, default=len(lines))
    for index, block in enumerate(blocks):
        if block.kind == "table" and not block.level:
            header = lines[block.start : block.start + 2]
            yield from entries.rows(block)
        elif block.kind == "paragraph" and block.text.startswith("|"):  # rows after an empty line, or with no rule
            first, _, rest = block.text.partition("\n")
            own = [] if header else [first, "|-|"]
            for table in markdown.blocks("\n".join([*own, rest] if own else [*header, block.text]))[:1]:
                yield from entries.rows(replace(table, start=block.start - (1 if own else 2))) if table.rows else ()
        elif block.kind == "item" and block.level == 1:
            below = lines[block.start + block.text.count("\n") + 1 : block.end]
            entry = entries.item(block, textwrap.dedent("\n".join(below)))
            if entry and (block.start < first_opening or entry.is_marked):  # otherwise it is a detail of that entry
                yield entry
        elif block.start in openings:
            end = next((later.start for later in blocks[index + 1 : index + 200] if later.start in openings), None)
            below = lines[block.end : end or blocks[-1].end]
            if entry := entries.item(block, "\n".join(below)):
                yield entry


def _with_details(blocks: list[Block], lines: list[str]) -> list[Block]:
    """Bullets right after a numbered item are its details, even if they are indented too little for Markdown.

    So are the fields after `- Decision: …`.
    """
    found: list[Block] = []
    owner, is_numbered = None, False
    for block in blocks:
        if block.kind == "item" and block.level == 1:
            has_number = bool(re.match(r"[ >]*\d", lines[block.start]))
            if has_number or entries.head(block.text, 0).says_decision:
                owner, is_numbered = len(found), has_number
            elif owner is not None and (is_numbered or entries.has_fields(block.text)):
                found[owner] = replace(found[owner], end=block.end)
                continue
            else:
                owner = None
        elif not block.level:
            owner = None
        found.append(block)
    return found


def _decision_paragraphs(blocks: list[Block]) -> set[int]:
    """The lines of paragraphs that each have a `Decision:` field, if no field comes before them."""
    fields = [
        block for block in blocks if block.kind == "paragraph" and not block.level and entries.has_fields(block.text)
    ]
    found = [block.start for block in fields if entries.is_all_fields(block, "")]
    return {*found} if len(found) > 1 and found[0] == fields[0].start else set()


def _opens_an_entry(block: Block) -> bool:
    """A paragraph that starts with an id or a date, as `**D4 — Queues.** We use…` does."""
    if block.kind != "paragraph" or block.level:
        return False
    start = markdown.plain(block.text[:200])
    is_set_off = block.text.startswith("**") or re.match(rf"(?m){entries.DECISION_ID}+($|:| [—–-] )", block.text)
    is_labelled = is_set_off and names.labelled(start)[0]
    return bool(is_labelled or re.match(r"\[?\d{4}-\d\d-\d\d]?( [—–|-]|:)", start))
