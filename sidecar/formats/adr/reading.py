"""One ADR, as far as it can be known without the others."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from posixpath import basename, dirname, splitext
from typing import Any

from msgspec.structs import replace

from sidecar.formats import config, conflicts, dates, fields, front_matter, markdown
from sidecar.formats.adr import (
    beside,
    entries,
    links,
    log_files,
    metadata,
    names,
    options,
    outline,
    remarks,
    status,
    substance,
    summary,
)
from sidecar.formats.adr.entries import Entry
from sidecar.formats.adr.lineage import Adr, Beside, Link
from sidecar.formats.adr.names import Evidence
from sidecar.formats.adr.outline import Part, topic_of
from sidecar.formats.errors import LineError
from sidecar.formats.markdown import Block, plain
from sidecar.model import handles, limits
from sidecar.model.records import Node, Value

_FILES_KEYS = ("files", "globs", "paths", "applies_to")
_OPENING_SECTIONS = r"summary|abstract|meta|metadata|overview|introduction|(table of )?contents"
_SCOPE_KEYS = ("scope", "domain", "topic", "category", "area")
_DOUBTFUL_LOG = (
    "Most of its sections have no id, date or decision field, so it is not read as a log. "
    f"If each of them is a decision, add it to adr.logs in {config.PATH}."
)
_MAYBE_TOPICS = (
    "Each section is read as a decision, though most only name a topic or lack the fields that others have. "
    f"Add the file to adr.logs in {config.PATH} if that is right, or else to adr.exclude."
)
_DOUBTFUL_RECORD = (
    "It has a status but no section named Decision, so it is not read as an ADR. "
    f"If it is one, add its folder to adr.folders in {config.PATH}."
)


class Reading(Value, frozen=True):
    adrs: tuple[Adr, ...] = ()
    notice: str = ""
    """What was left out that someone may have expected."""
    beside: tuple[Beside, ...] = ()
    """The statuses that it gives to other files' records."""


def read(path: str, text: str, needed: Evidence = Evidence.NONE) -> Reading:
    """The records in a file: one, the entries of a log, or none."""
    if needed == Evidence.METADATA:
        return Reading(beside=tuple(beside.in_metadata(path, _header(text))))
    converted = _as_markdown(path, text := markdown.without_colours(text))
    header, body = front_matter.split(converted)
    data = _header(header)
    blocks = markdown.blocks(body)
    if conflicts.first_line(text):  # an example in a code block is no conflict
        code = markdown.code_lines(blocks)
        lines = [*body.split("\n"), *header.split("\n")]
        if any(line.startswith("<<<<<<<") and n not in code for n, line in enumerate(lines)):
            raise LineError("It has merge conflict markers. Resolve them by hand.", conflicts.first_line(text))
    found = _records(path, text, data, body, blocks, needed)
    return replace(found, beside=tuple(beside.in_index(path, blocks))) if needed == Evidence.ENTRIES else found


def _records(path: str, text: str, data: dict[str, Any], body: str, blocks: list[Block], needed: Evidence) -> Reading:
    log = log_files.as_log(path, body, blocks, needed)
    is_guessed = needed != Evidence.DECLARED_LOG
    if log and not (is_guessed and log.is_doubtful):
        place = log_files.placing(path, text, body)
        told = [log_files.left_out(log, place), _MAYBE_TOPICS * (is_guessed and (log.has_topics or log.is_uneven))]
        return Reading(tuple(remarks.followed([*_entries(path, log.entries, place)])), " ".join(filter(None, told)))
    if needed == Evidence.ENTRIES and names.is_log(path):  # a lone record may have such a name too
        needed = Evidence.BOTH
    adr = _record(path, data, body, blocks, needed) if needed < Evidence.ENTRIES else None
    if adr:
        return Reading((adr,))
    if log:
        return Reading(notice=_DOUBTFUL_LOG)
    if (names.is_log(path) or needed == Evidence.DECLARED_LOG) and any(block.kind != "heading" for block in blocks):
        return Reading(notice="No entry was found in it. Give each decision a heading with an id or a date.")
    if needed == Evidence.BOTH and (near := _record(path, data, body, blocks, Evidence.EITHER)) and near.is_complete:
        return Reading(notice=_DOUBTFUL_RECORD)
    is_near = needed == Evidence.SOME or (needed == Evidence.EITHER and blocks)
    return Reading(notice="It has no status and no decision section, so it is not read as an ADR." if is_near else "")


def _entries(path: str, found: list[Entry], place: Callable[[int, str], int]) -> Iterator[Adr]:
    """An entry is known by its id, or else by its date and title, and never by its place."""
    taken: Counter[str] = Counter()
    for entry in found:
        body = entries.as_record(entry.text)
        parts = outline.parts(markdown.blocks(body))
        decided = summary.opening(summary.about(outline.with_opening_as_decision(parts), "decision"))
        title = entry.title or "".join(markdown.sentences(decided)[:1]).rstrip(".") or entry.handle.upper()
        if not title:
            continue
        day, words = entry.date[:10].replace("-", ""), "-".join(names.words(title))[:80]
        key = entry.handle or "-".join(filter(None, [day, words]))
        key = f"{key}-{words}" if entry.handle and taken[key] else key
        taken[key] += 1
        key += f"-{taken[key]}" if taken[key] > 1 else ""
        change_id = fields.change_id_for(f"{path}#{key}")
        handle = entry.handle or "-".join(filter(None, ["adr", day, names.slug(title, 3) or f"x{change_id[:6]}"]))
        node = Node(change_id=change_id, id=handle, title=title, path=path, entry=key, created_at=entry.date)
        adr = _filled(replace(node, line=place(entry.line, title)), {}, body, parts, entry.status)
        if not entry.handle and status.is_placeholder(adr.node.status_text):  # the format, shown as an entry
            continue
        pointers = entry.opening if entry.form == "heading" and entry.has_fields else f"{entry.opening} {body[:300]}"
        files = (link for link in links.mentions(pointers) if link.file)
        own = [Link(one.file, "") for one in files if one.file in entry.opening or one.handle == handle]
        yield replace(adr, in_adr_folder=False, summarises=tuple(own), remark=remarks.find(parts))


def _record(path: str, data: dict[str, Any], body: str, blocks: list[Block], needed: Evidence) -> Adr | None:
    lines = body.split("\n")
    if heading := _title_block(blocks):
        blocks = [block for block in blocks if block is not heading]
        lines[heading.start : heading.end] = [""] * (heading.end - heading.start)
    parts = outline.parts(blocks)
    written = plain(heading.text) if heading else ""
    handle, title = _identity(path, data, written or metadata.title(parts))
    node = replace(fields.from_data(_anchors_and_checks(data)), id=handle, title=title, path=path)
    node = replace(node, change_id=fields.change_id_for(path), created_at=dates.find(names.day_in(names.stem(path))))
    adr = _filled(node, data, "\n".join(lines), parts, "")

    said, topics = adr.node.status_text, {part.topic for part in parts}
    # A heading that repeats the file's `ADR-8` says what the file is as surely as a status does.
    has_status = bool(status.status_of(said) or re.match(r"(?i)ADR\W*\d+(:| [-—–]) ", written))
    has_decision = "decision" in topics
    is_enough = {
        Evidence.SOME: has_status or has_decision or (bool(said) and "context" in topics) or _is_proposal(parts),
        Evidence.EITHER: has_status or has_decision,
        Evidence.BOTH: has_status and has_decision and (names.is_log(path) or any(map(_is_named_decision, parts))),
    }.get(needed, True)
    is_template = status.is_placeholder(said) and (not handles.split(handle)[1] or title[:1] in "{[<")
    if not is_enough or is_template or not (blocks or heading or data):
        return None
    return replace(adr, in_adr_folder=needed <= Evidence.SOME, is_complete=bool(said) and has_decision)


def _is_named_decision(part: Part) -> bool:
    """Reports and plans have a status too, beside a `Solution`, a `Recommendation` or a list of `Decisions`."""
    other_names = r"solution|proposal|recommend|outcome$|selected|preferred|chosen|choice|what|decisions"
    name = re.sub(r"decision outcome", "decision", plain(part.heading.text).lower())
    return part.topic == "decision" and not re.search(other_names, name.partition(":")[0])


def _is_proposal(parts: list[Part]) -> bool:
    return {"summary", "motivation"} <= {plain(part.heading.text).lower() for part in parts}


def _filled(node: Node, data: dict[str, Any], body: str, parts: list[Part], group_status: str) -> Adr:
    """A record with all that its text says. What the text says of itself comes before what lies around it."""
    pairs = list(metadata.pairs(data, parts))
    written = metadata.status_text(pairs) or metadata.status_in_title(node.title) or group_status
    unsure = "" if written else metadata.status_under_another_label(data, parts)
    said = plain(written := written or unsure)
    stated = "" if unsure else "proposed" if status.is_placeholder(said) else status.status_of(said)
    unknown = status.own_words(said) if re.search(r"[^\W\d]", said) or status.is_a_sign(said) else ""
    unknown = " ".join(names.words(re.split(r"\(| by | on \d", unsure)[0])[:4]) or unknown
    replaced_by = metadata.replaced_by(pairs)
    is_partial = status.is_partly_replaced(said)
    if stated in ("active", "") and not (unsure or is_partial) and metadata.names_a_successor(replaced_by):
        stated, said = "superseded", f"Superseded by {replaced_by}"
    dated = [*(value for topic, value in pairs if topic == "date"), node.created_at if node.entry else "", said[:40]]
    day = next(filter(None, map(dates.find, dated)), node.created_at)
    scope = next((data[key] for key in _SCOPE_KEYS if isinstance(data.get(key), str)), "")
    claims = metadata.claims([*pairs, ("status", written)], parts, node)
    claims = (replace(link, partly=True) if is_partial and link.passive else link for link in claims)
    told = outline.with_opening_as_decision(parts) if node.entry else parts
    node = replace(
        node,
        title=node.title[: limits.TITLE_CHARACTERS],
        source="adr",
        scope=handles.scope_name(scope if len(scope) < 40 else ""),
        status=stated or unknown or _status_by_folder(node.path) or "active",
        status_text=said[:300],
        created_at=day,
        updated_at=day,
        sections=outline.sections(body.split("\n"), parts),
        rationale=substance.rationale(told),
        constraints=substance.constraints(told),
        alternatives=options.rejected(told, node.title),
    )
    texts = (text for part in parts for block in part.blocks for text in (block.text, *chain(*block.rows)))
    mentions = links.mentions("\n".join([*(value for _, value in pairs), *texts]))
    started = next((dates.find(value) for topic, value in pairs if topic == "started"), "")
    adr = Adr(node, tuple(dict.fromkeys(claims)), tuple(mentions), links.first_named(written))
    return replace(adr, started=started, replaced_by=replaced_by, fields=metadata.short_fields(data, parts))


def _status_by_folder(path: str) -> str:
    """Some teams move a record to `rejected/` or `archive/` in place of writing that in it."""
    folder = basename(dirname(path)).lower().strip("_.")
    if re.fullmatch("drafts?|proposed|proposals|rejected|withdrawn|superseded|deprecated|obsolete|archived?", folder):
        return status.status_of(folder.removesuffix("s")) or "deprecated"
    return ""


def _as_markdown(path: str, text: str) -> str:
    match names.MARKUPS.get(splitext(path)[1].lower()):
        case "rst":
            from sidecar.formats.adr import rst

            return rst.to_markdown(text)
        case "adoc":
            from sidecar.formats.adr import asciidoc

            return asciidoc.to_markdown(text)
    if hugo := re.match(r"\+{3}\n(.*?\n)\+{3}\n", text, re.DOTALL):  # flat TOML differs from YAML by one sign
        return "---\n" + re.sub(r"(?m)^(\w+) ?= ?", r"\1: ", hugo[1]) + "---\n" + text[hugo.end() :]
    # Not a heading in CommonMark, but its author meant one.
    return re.sub(r"\A(\s*#)(?=\w)", r"\1 ", text)


def _header(text: str) -> dict[str, Any]:
    try:
        data = front_matter.load(text, 2)
    except LineError:
        # Nothing ever parsed most ADRs, so `title: A: b` is common. Only what we enforce must be exact.
        data = {key: value.strip("\"' ") for key, value in re.findall(r"^(\w[\w -]*):(.*)", text, re.MULTILINE)}
        if data.keys() & {"checks", *_FILES_KEYS}:
            raise
    return {front_matter.normal_key(key): value for key, value in data.items()}


def _anchors_and_checks(data: dict[str, Any]) -> dict[str, Any]:
    """Other tools use some of these keys for things that are not paths, or not our checks."""
    named = [(key, glob) for key in _FILES_KEYS for glob in metadata.texts(fields.globs(data.get(key)))]
    checks = data.get("checks")
    return {
        "files": [glob for key, glob in named if key == "files" or re.search(r"/|\*\.", glob)],
        "checks": [one for one in checks if isinstance(one, dict) and "kind" in one]
        if isinstance(checks, list)
        else [],
    }


def _title_block(blocks: list[Block]) -> Block | None:
    headings = [block for block in blocks if block.kind == "heading"]
    if not headings:
        return None
    first = headings[0]
    if re.fullmatch(_OPENING_SECTIONS, plain(first.text).lower()):
        return None
    above_the_rest = all(other.level > first.level for other in headings[1:])
    if topic_of(first.text) and len(plain(first.text).split()) < 5 and not names.numbered(plain(first.text))[0]:
        return first if above_the_rest and first.level == 1 and len(headings) > 1 else None
    numbered_section = topic_of(first.text) and not above_the_rest and first.level > 1
    return first if (first.level == 1 or above_the_rest or first is blocks[0]) and not numbered_section else None


def _identity(path: str, data: dict[str, Any], heading: str) -> tuple[str, str]:
    """The handle and the title. The number in a heading is often wrong, so the file's name comes first."""
    numbered = names.proposal if names.is_among_proposals(path) else names.numbered
    handle, rest = numbered(names.stem(path))
    written = plain("".join(metadata.texts(data.get("title"))[:1])) or heading
    written = re.sub(
        r"(?i)^(architectur\w+ )?decision( record)?( \(adr\))?(:| -| —| (?=#?\d)|$) ?#?|^\[(?=\w+.?\d)", "", written
    )
    if re.search(r"(?i)[-—–:] architecture decision record( template)?$", written):  # the template's own heading
        written = ""
    in_title, title = numbered(written)
    is_label = re.match(r"(?i)adr|0|\S*\d ?[-.:)\]—–：](\s|$)", written)
    if not in_title or not (is_label or in_title.partition("-")[2] == handle.partition("-")[2]):
        in_title, title = "", re.sub(r"^(ADR|RFC) ?[-:—–] |^(n|N{3,4})\. ", "", written)
    in_header = names.numbered("".join(metadata.texts(data.get("id"))[:1]))[0]
    handle = handle or in_header or in_title
    rest = (
        title
        if not handle and title and names.is_log(path) and not names.is_adr_folder(basename(dirname(path)))
        else rest
    )
    if not handle or re.fullmatch(r"adr-\d{8}", handle):  # many records may share a day
        handle = "-".join(filter(None, [handle or "adr", names.slug(rest, 2 if handle else 4)]))
    from_name = re.sub(r"[-_\s]+", " ", rest).strip()
    return handle, title or from_name[:1].upper() + from_name[1:] or handle.upper()
