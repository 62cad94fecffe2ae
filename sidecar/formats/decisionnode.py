"""DecisionNode's records: the fields that all its formats share, its JSON, and its Markdown export."""

import re
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from msgspec.structs import replace
from pydantic import BeforeValidator

from sidecar.formats import fields
from sidecar.formats.bundle import Bundle, folded, naming, stable_id
from sidecar.formats.entries import Entry, Stamp
from sidecar.model import handles
from sidecar.model.errors import InvalidError
from sidecar.model.records import STATUSES, Node

_LABEL = re.compile(
    r"(?:\*\*|__)(decision|rationale|constraints|status|files|created) ?(?::(?:\*\*|__)|(?:\*\*|__):)", re.I
)
_HEADING = re.compile(r" {0,3}(#{1,3})[ \t]+(.*)")
_ITEM = re.compile(r" ?(?:[-*+•]|\d+[.)])[ \t]+")


def _items(value: Any) -> Any:
    """A cell holds a list one to a line or, on a single line, between semicolons."""
    if isinstance(value, str):
        return value.splitlines() if "\n" in value else re.split(r";(?:\s|$)", value)
    return value


Items = Annotated[tuple[str, ...], BeforeValidator(_items)]


class Decision(Entry):
    decision: str
    id: str = ""
    scope: str = ""
    rationale: str = ""
    constraints: Items = ()
    status: str = "active"
    tags: Items = ()
    files: Items = ()
    checks: tuple[Any, ...] = ()
    created_at: Stamp = ""
    updated_at: Stamp = ""

    def node(self) -> Node:
        status, title = self.status.strip().lower(), self.decision.strip()
        if status not in STATUSES:
            raise InvalidError(f"the status {self.status!r} is not one of {', '.join(STATUSES)}.")
        handle = handles.normalise(self.id).removeprefix(handles.GLOBAL_PREFIX)
        return Node(
            change_id=stable_id(handle, self.created_at if handle and self.created_at else title),
            id=handle,
            title=title,
            scope=handles.scope_name(self.scope),
            rationale=self.rationale.strip(),
            constraints=_cleaned(self.constraints),
            themes=_cleaned(self.tags),
            files=tuple(glob.strip("`") for glob in _cleaned(self.files)),
            checks=fields.checks(self.checks),
            status=status,
            created_at=self.created_at,
            updated_at=self.updated_at or self.created_at,
            extra=self.model_extra or {},
        )


def _cleaned(items: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, items)))


def read_entries(name: str, entries: Iterable[tuple[str, Any]]) -> Bundle:
    """Each entry comes with its place in the file, for messages."""
    bundle, given = Bundle(name, loose_ids=True), set[str]()
    titles: dict[str, str] = {}
    for place, entry in entries:
        with naming(place):
            decision = Decision.read(entry)
            node = decision.node()
        if titles.setdefault(node.key, node.title) != node.title:  # a copied entry that kept its id and date
            node = replace(node, change_id=stable_id(node.key, node.title))
        bundle.records.append(node)
        given |= decision.model_fields_set
    optional = {"status": "status", "tags": "themes", "files": "files", "checks": "checks", "scope": "scope"}
    bundle.carried = ("title", "rationale", "constraints", *(optional[key] for key in optional.keys() & given))
    return bundle


def json_entries(data: Any, file: str) -> list[tuple[str, Any]] | None:
    """The entries of a bare array or of `{scope, decisions}`. None for JSON of any other shape."""
    top = {folded(key): value for key, value in data.items()} if isinstance(data, dict) else {"decisions": data}
    entries = top.get("decisions", [data] if "decision" in top else None)
    if not isinstance(entries, list):
        return None
    if entries and not any(isinstance(entry, dict) and "decision" in map(folded, entry) for entry in entries):
        return None
    scope = {"scope": top["scope"]} if "scope" in top else {}
    return [(f"{file}, decision {n}", scope | e if isinstance(e, dict) else e) for n, e in enumerate(entries, 1)]


def is_markdown_export(text: str) -> bool:
    labelled = (found[1].lower() for found in _LABEL.finditer(text))
    return bool(re.search(r"(?im)^# +(project|global) decisions\s*$", text)) or (
        "decision" in labelled and bool(re.search(r"(?im)^### +(global:)?[a-z]*-\d+\s*$", text))
    )


def markdown_entries(text: str, file: str) -> Iterator[tuple[str, Any]]:
    """The export is a template with raw text dropped into it, not well-formed Markdown, so it is read by line."""
    scope, label = "", ""
    found: list[tuple[str, dict[str, list[str]]]] = []
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        heading, labelled = _HEADING.fullmatch(line), _LABEL.match(line.strip())
        if heading and len(heading[1]) == 3 and _next_label(lines, number) == "decision":
            found.append((f"{file}, line {number}", {"id": [heading[2]], "scope": [scope]}))
            label = ""
        elif heading and (not label or _next_label(lines, number, over_a_heading=True) == "decision"):
            scope, label = heading[2].strip() if len(heading[1]) == 2 else scope, ""
        elif labelled and found:
            label = labelled[1].lower().replace("created", "createdAt")
            if label in found[-1][1]:
                raise InvalidError(f"{file}, line {number}: a second {label} with no `### id` heading above it.")
            found[-1][1][label] = [line.strip()[labelled.end() :]]
        elif labelled:
            raise InvalidError(f"{file}, line {number}: there is no `### id` heading above this decision.")
        elif re.fullmatch(r"\s*([-*_])(\s*\1){2,}\s*", line):
            label = ""
        elif label:
            found[-1][1][label].append(line.rstrip())
    for place, parts in found:
        yield place, {name: _listed(v) if name in ("constraints", "files") else _text(v) for name, v in parts.items()}


def _next_label(lines: list[str], index: int, *, over_a_heading: bool = False) -> str:
    ahead = [line.strip() for line in lines[index : index + 12] if line.strip()][over_a_heading:]
    labelled = _LABEL.match(ahead[0]) if ahead else None
    return labelled[1].lower() if labelled else ""


def _text(lines: list[str]) -> str:
    """Undo Markdown's escapes, which mean nothing inside a code span."""
    return re.sub(r"\\([][\\<>#*_`~=+&-]|(?<=\d\\)[.)])|(`[^`\n]+`)", r"\1\2", "\n".join(lines).strip())


def _listed(lines: list[str]) -> list[str]:
    items: list[list[str]] = []
    for line in lines:
        bullet = _ITEM.match(line)
        if bullet or not items:
            items.append([])
        items[-1].append(line[bullet.end() :] if bullet else line.strip())
    return [_text(item) for item in items]
