"""A decision as a Markdown file in `.decisions/`: facts in the front matter, prose below."""

import re
import textwrap
from posixpath import basename, splitext
from typing import Any

from msgspec.structs import replace

from sidecar.formats import conflicts, fields, front_matter, identity, markdown
from sidecar.formats.adr import names
from sidecar.formats.adr.outline import topic_of
from sidecar.formats.adr.status import status_of
from sidecar.formats.config import FOLDER
from sidecar.model import limits
from sidecar.model.errors import InvalidError
from sidecar.model.records import DEFAULT_SCOPE, LOCAL_FIELDS, STATUSES, Node

_LOCAL = (*LOCAL_FIELDS, "private", "entry", "line", "partly_superseded_by", "deleted_at", "node_type")
_FIRST = ("id", "status", "scope", "kind", "files", "checks", "supersedes")
_LAST = ("source", "author", "branch", "commit", "created_at", "updated_at", "change_id")
KEYS = (*_FIRST, *(name for name in Node.__struct_fields__ if name not in _FIRST + _LAST + _LOCAL), *_LAST)
_KNOWN = dict.fromkeys(KEYS)
_HEADED = ("rationale", "constraints", "context", "consequences")
_PROSE = ("title", "description", *_HEADED, "sections")


def path_for(node: Node) -> str:
    """The handle is no part of it, because two people may take the same one."""
    return f"{FOLDER}/{fields.file_name(node.title, node.change_id)}.md"


def read(path: str, text: str) -> Node:
    conflicts.refuse(text)
    header, body = front_matter.split(text)
    if not header and re.match(r"---\s*\n\w+:", body):
        raise InvalidError("The front matter has no closing `---` line.")
    data = fields.known(front_matter.load(header, 2), _KNOWN)
    prose = _read_prose(body)
    if twice := [name for name in prose if data.get(name, prose[name]) != prose[name]]:
        raise InvalidError(f"It gives `{twice[0]}` in the front matter and again below. Keep one.")
    node = fields.from_data(data | prose, **({} if data.keys() >= {"change_id", "id"} else _named_by(path)))
    if not node.title.strip() or len(node.title) > limits.TITLE_CHARACTERS:
        raise InvalidError(f"It needs a title of up to {limits.TITLE_CHARACTERS:,} characters: `# What was decided`.")
    if not node.id:
        raise InvalidError("It needs an `id`, such as ui-001.")
    identity.vet(node)
    scope = node.scope or DEFAULT_SCOPE
    return replace(identity.as_copy(node), path=path, id=node.id.lower(), scope=scope, status=_status(node))


def _named_by(path: str) -> dict[str, str]:
    name = splitext(basename(path))[0]
    numbered = re.match(r"[a-z]+-\d{3,9}\b", name.lower())
    return {"change_id": fields.change_id_for(path), "id": numbered[0] if numbered else "-".join(names.words(name))}


def _status(node: Node) -> str:
    """An imported status that we don't know is kept, with `status_text` to vouch for it. A typing slip is refused."""
    if node.status == node.status_text:
        return node.status
    if status := node.status.lower() if node.status.lower() in STATUSES else status_of(node.status):
        return status
    raise InvalidError(f"`{node.status[:40]}` is not a status. Use one of: {', '.join(STATUSES)}.")


def _read_prose(body: str) -> dict[str, Any]:
    lines = body.split("\n")
    headings = markdown.headings(body)
    title = headings[0] if headings and headings[0].level == 1 else None
    cuts = [block for block in headings if block.level == 2]

    def between(start: int, end: int) -> str:
        return "\n".join(lines[start:end]).strip("\n").rstrip()

    starts = [*(cut.start for cut in cuts), len(lines)]
    lead = [between(0, title.start), between(title.end, starts[0])] if title else [between(0, starts[0])]
    found: dict[str, Any] = {"title": title and title.text, "description": "\n\n".join(filter(None, lead))}
    for cut, end in zip(cuts, starts[1:], strict=True):
        name, text = cut.text.lower().rstrip(":"), between(cut.end, end)
        if name == "constraints":  # git leaves the heading twice where two people each added it
            found[name] = [*found.get(name, ()), *_items(text)]
        elif name in _HEADED and name not in found:
            found[name] = text
        else:
            role = "decision" if topic_of(name) == "decision" else "other"
            found.setdefault("sections", []).append({"heading": cut.text, "text": text, "role": role})
    return {name: value for name, value in found.items() if value}


def _items(text: str) -> list[str]:
    """Each list item or paragraph, with whatever is nested in it."""
    lines = text.split("\n")
    starts = [b.start for b in markdown.blocks(text) if b.level == (b.kind == "item") and b.kind != "other"]
    items = []
    for start, end in zip([0, *starts[1:]], [*starts[1:], len(lines)], strict=True):
        first = re.sub(r"^ {0,3}(?:[-*+]|\d{1,9}[.)])(?:\s+|$)", "", lines[start])
        items.append(f"{first}\n{textwrap.dedent(chr(10).join(lines[start + 1 : end]))}".strip())
    return list(filter(None, items))


def _write_prose(prose: dict[str, Any]) -> str:
    parts = [f"# {prose['title']}" if "title" in prose else "", prose.get("description", "")]
    for name in filter(prose.__contains__, _HEADED):
        value = prose[name]
        text = "\n".join("-" + textwrap.indent(item, "  ")[1:] for item in value) if name == "constraints" else value
        parts += [f"## {name.capitalize()}", text]
    for section in prose.get("sections", ()):
        parts += [f"## {section['heading']}", section["text"]]
    return "\n\n".join(filter(None, parts)) + "\n"


def _is_one_plain_line(text: object) -> bool:
    return isinstance(text, str) and text[:1].isalpha() and text.isprintable() and text[-1] not in " #"


def _survives(prose: dict[str, Any]) -> bool:
    """Whether Markdown gives this prose back, and leaves the heading after it a heading."""
    texts = (text for name, value in prose.items() for text in (value if name == "constraints" else [value]))
    if all(map(_is_one_plain_line, texts)):  # as most are, and parsing is slow
        return True
    probe = prose | {"sections": [*prose.get("sections", ()), {"heading": "End", "text": "", "role": "other"}]}
    text = _write_prose(probe)
    return "\r" not in text and not re.search("^(<{7}|>{7})", text, re.MULTILINE) and _read_prose(text) == probe


def _divided(node: Node) -> tuple[dict[str, Any], dict[str, Any]]:
    """The front matter and the prose. Text that Markdown would not give back exactly goes in the front matter."""
    data = fields.to_data(node if node.status in STATUSES else replace(node, status_text=node.status), KEYS)
    for section in data.get("sections", ()):
        section.setdefault("role", "other")
    prose = {name: data[name] for name in _PROSE if name in data}
    if not _survives(prose):
        prose = {name: value for name, value in prose.items() if _survives({name: value})}
        prose = prose if _survives(prose) else {}
    return {name: value for name, value in data.items() if name not in prose}, prose


def write(node: Node, existing: str = "") -> str:
    """A file that says what `node` says, keeping what it can of the existing one's comments and layout."""
    data, prose = _divided(node)
    if not existing:
        return f"---\n{front_matter.dump(data)}---\n\n{_write_prose(prose)}"
    header, body = front_matter.split(existing)
    written = {fields.field_name(key) for key in front_matter.load(header)}
    before = _divided(read(node.path, existing))[0]
    before |= {name: object() for name in written & prose.keys()}
    body = body if _read_prose(body) == prose else "\n" + _write_prose(prose)
    return f"---\n{front_matter.rewrite(header, before, data, fields.field_name)}---\n{body}"
