"""One ADR, as far as it can be known without the others."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, splitext
from typing import Any

from msgspec.structs import replace

from sidecar.formats import conflicts, dates, fields, front_matter, markdown
from sidecar.formats.adr import names, outline, status, substance
from sidecar.formats.adr.lineage import Adr, Link
from sidecar.formats.adr.names import Evidence
from sidecar.formats.adr.outline import Part, topic_of
from sidecar.formats.errors import LineError
from sidecar.formats.markdown import Block, plain
from sidecar.model import handles, limits

_FILES_KEYS = ("files", "globs", "paths", "applies_to")
_SCOPE_KEYS = ("scope", "domain", "topic", "category", "area")


def read(path: str, text: str, needed: Evidence = Evidence.NONE) -> Adr | None:
    """None if the text turns out not to be a record."""
    header, body = front_matter.split(_as_markdown(path, text))
    data = _header(header)
    lines, blocks = body.split("\n"), markdown.blocks(body)
    if conflicts.first_line(text):  # an example in a code block is no conflict
        code = {n for block in blocks if block.kind == "other" for n in range(block.start, block.end)}
        if any(line.startswith("<<<<<<<") and n not in code for n, line in enumerate([*lines, *header.split("\n")])):
            raise LineError("It has merge conflict markers. Resolve them by hand.", conflicts.first_line(text))
    heading = _title_block(blocks)
    if heading:
        blocks.remove(heading)
        lines[heading.start : heading.end] = [""] * (heading.end - heading.start)
    parts = outline.parts(blocks)
    pairs = list(_metadata(data, parts))
    said = plain(written := _status_text(pairs))
    handle, title = _identity(path, data, plain(heading.text) if heading else "")

    standing = status.status_of(said)
    # A heading that repeats the file's `ADR-8` says what the file is as surely as a status does.
    says_so = bool(heading and re.match(r"(?i)ADR\W*\d+(:| [-—–]) ", plain(heading.text)))
    evidence = bool(standing or says_so) + any(part.topic == "decision" for part in parts)
    is_template = status.is_placeholder(said) and (not handles.split(handle)[1] or title[:1] in "{[<")
    if evidence < needed or is_template or not (blocks or heading or data):
        return None
    dated = [*(value for topic, value in pairs if topic == "date"), said[:40], names.day_in(names.stem(path))]
    day = next(filter(None, map(dates.find, dated)), "")
    scope = next((data[key] for key in _SCOPE_KEYS if isinstance(data.get(key), str)), "")
    node = replace(
        fields.from_data(_anchors_and_checks(data)),
        change_id=fields.change_id_for(path),
        id=handle,
        title=title[: limits.TITLE_CHARACTERS],
        source="adr",
        path=path,
        scope=handles.scope_name(scope if len(scope) < 40 else ""),
        status="proposed" if status.is_placeholder(said) else standing or _status_by_folder(path) or "active",
        status_text=said[:300],
        created_at=day,
        updated_at=day,
        sections=outline.sections(lines, parts),
        rationale=substance.rationale(parts),
        constraints=substance.constraints(parts),
        alternatives=substance.alternatives(parts, title),
    )
    links = list(_links(pairs, parts))
    if standing == "superseded" and not any(link.passive for link in links):
        links += status.successors(written)
    return Adr(node, tuple(dict.fromkeys(links)))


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


def _texts(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str) and item]


def _anchors_and_checks(data: dict[str, Any]) -> dict[str, Any]:
    """Other tools use some of these keys for things that are not paths, or not our checks."""
    named = [(key, glob) for key in _FILES_KEYS for glob in _texts(fields.globs(data.get(key)))]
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
    above_the_rest = all(other.level > first.level for other in headings[1:])
    if topic_of(first.text) and len(plain(first.text).split()) < 5 and not names.numbered(plain(first.text))[0]:
        return first if above_the_rest and first.level == 1 and len(headings) > 1 else None
    numbered_section = topic_of(first.text) and not above_the_rest and first.level > 1
    return first if (first.level == 1 or above_the_rest or first is blocks[0]) and not numbered_section else None


def _identity(path: str, data: dict[str, Any], heading: str) -> tuple[str, str]:
    """The handle and the title. The number in a heading is often wrong, so the file's name comes first."""
    handle, rest = names.numbered(names.stem(path))
    written = plain("".join(_texts(data.get("title"))[:1])) or heading
    written = re.sub(
        r"(?i)^(architectur\w+ )?decision( record)?( \(adr\))?(:| -| —| (?=#?\d)|$) ?#?|^\[(?=\w+.?\d)", "", written
    )
    if re.search(r"(?i)[-—–:] architecture decision record( template)?$", written):  # the template's own heading
        written = ""
    in_title, title = names.numbered(written)
    is_label = re.match(r"(?i)adr|0|\S*\d ?[-.:)\]—–：](\s|$)", written)
    if not in_title or not (is_label or in_title.partition("-")[2] == handle.partition("-")[2]):
        in_title, title = "", re.sub(r"^ADR ?[-:—–] ", "", written)
    in_header = names.numbered("".join(_texts(data.get("id"))[:1]))[0]
    handle = handle or in_header or in_title
    if not handle or re.fullmatch(r"adr-\d{8}", handle):  # many records may share a day
        handle = "-".join(filter(None, [handle or "adr", names.slug(rest, 2 if handle else 4)]))
    from_name = re.sub(r"[-_\s]+", " ", rest).strip()
    return handle, title or from_name[:1].upper() + from_name[1:] or handle.upper()


def _metadata(data: dict[str, Any], parts: list[Part]) -> Iterator[tuple[str, str]]:
    """Each labelled value and its topic, from the surest place to the least sure."""
    for key, value in data.items():
        yield from ((topic_of(key.replace("_", " ")), text) for text in _texts(value))
    for part in _top(parts):
        label, colon, value = part.heading.text.partition(":")
        if colon and value.strip():
            yield topic_of(label), value
        for block in part.blocks:
            pairs = [(topic_of(label), value) for label, value in outline.labelled(block)]
            yield from pairs
            if part.topic and block.text and not any(topic for topic, _ in pairs) and not _is_unticked(block):
                yield part.topic, block.text
    for block in parts[0].blocks[:3]:  # a bare line under the title
        if len(block.text) < 30 and status.status_of(block.text) and len(block.text.split()) < 3:
            yield "status", block.text


def _is_unticked(block: Block) -> bool:
    return block.text.startswith("[ ]")


def _top(parts: list[Part]) -> Iterator[Part]:
    """The parts in which a record speaks of itself."""
    opening = True
    for part in parts:
        opening = opening and part.topic not in ("context", "decision", "options", "rejected")
        about_itself = part.topic in ("status", "date", "supersedes", "superseded_by")
        nested = part.parent and part.parent.topic not in ("", "status", "decision")
        if (opening and not part.parent) or (about_itself and not nested and not part.is_in_options):
            yield part


def _status_text(pairs: list[tuple[str, str]]) -> str:
    values = [value for topic, value in pairs if topic == "status" and plain(value)]
    if len(values) > 1 and all(status.status_of(value) and dates.find(value) for value in values):  # a history
        return max(reversed(values), key=dates.find)
    return next(filter(status.status_of, values[:3]), values[0] if values else "")


def _links(pairs: list[tuple[str, str]], parts: list[Part]) -> Iterator[Link]:
    for topic, value in pairs:
        if topic in ("supersedes", "superseded_by"):
            yield from status.targets(value, passive=topic == "superseded_by")
        elif topic == "status":
            yield from status.stated_links(value, about_itself=True)
    top = {id(part) for part in _top(parts)}
    for part in parts:
        if not part.is_in_options and part.subject not in ("options", "rejected"):
            for block in part.blocks:
                opens_item = part.subject == "links" and re.match(
                    r"(?i)\W*(partial|partly|super|amend|repl)", block.text
                )
                yield from status.stated_links(block.text, about_itself=id(part) in top or bool(opens_item))
