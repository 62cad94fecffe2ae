"""Writing decisions as Markdown and JSON, and reading our JSON back."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

import msgspec

from sidecar.formats import dates
from sidecar.formats.bundle import Bundle, naming
from sidecar.formats.fields import converted
from sidecar.model.errors import InvalidError
from sidecar.model.inline import escape
from sidecar.model.records import Document, Edge, Entity, Node, Theme

JSON_FORMAT = "decision-sidecar"
JSON_VERSION = 1
_PARTS: dict[str, type[Entity]] = {
    "decisions": Node,
    "nodes": Node,
    "edges": Edge,
    "themes": Theme,
    "documents": Document,
}
_TIMES = {"created_at": "createdAt", "updated_at": "updatedAt"}
_FIELDS = {"decision": "title"} | {written: name for name, written in _TIMES.items()}


def markdown_text(text: str) -> str:
    return text and "\n".join(map(escape, text.split("\n")))


def bullets(items: Iterable[str]) -> str:
    return "\n".join("- " + markdown_text(item).replace("\n", "\n  ") for item in items)


def as_markdown(decisions: Sequence[Node], title: str) -> str:
    blocks = [f"# {title}"]
    for scope, nodes in groupby(sorted(decisions, key=lambda node: node.scope), lambda node: node.scope):
        blocks.append(f"## {markdown_text(scope)}")
        for node in nodes:
            blocks += [f"### {markdown_text(node.id)}", f"**Decision:** {markdown_text(node.title)}"]
            blocks += [f"**Status:** {markdown_text(node.status)}"] if node.status != "active" else []
            blocks += [f"**Rationale:** {markdown_text(node.rationale)}"] if node.rationale else []
            blocks += [f"**Constraints:**\n{bullets(node.constraints)}"] if node.constraints else []
            blocks += [f"**Files:**\n{bullets(f'`{glob}`' for glob in node.files)}"] if node.files else []
            blocks.append("---")
    return "\n\n".join(blocks) + "\n"


def as_json(records: Iterable[Entity], attachments: Mapping[str, bytes]) -> str:
    """Everything. Each decision also has the names that DecisionNode's import looks for."""
    parts: dict[str, list[Any]] = {name: [] for name in _PARTS}
    for record in records:
        entry = {_TIMES.get(name, name): value for name, value in msgspec.to_builtins(record).items()}
        part = entry.pop("record") + "s"
        if isinstance(record, Node) and record.is_decision:
            seed = {"id": record.id, "scope": record.scope, "decision": entry.pop("title"), "status": record.status}
            part, entry = "decisions", seed | {"rationale": record.rationale, "constraints": record.constraints} | entry
        parts[part].append(entry)
    whole = {"format": JSON_FORMAT, "version": JSON_VERSION, **parts, "attachments": attachments}
    return msgspec.json.format(msgspec.json.encode(whole)).decode() + "\n"


def is_ours(data: Any) -> bool:
    return isinstance(data, dict) and data.get("format") == JSON_FORMAT


def read_json(data: dict[str, Any]) -> Bundle:
    if data.get("version") not in (JSON_VERSION, str(JSON_VERSION)):
        raise InvalidError(f"it is an export of version {data.get('version')}. Upgrade decision-sidecar to read it.")
    bundle = Bundle("Decision Sidecar export")
    for part, kind in _PARTS.items():
        for number, entry in enumerate(converted(data.get(part) or [], list[dict[str, Any]]), 1):
            with naming(f"{part}, entry {number}"):
                fields = {_FIELDS.get(name, name): value for name, value in entry.items() if value is not None}
                bundle.records.append(converted(dates.with_stamps(fields), kind))
    nodes = [record for record in bundle.records if isinstance(record, Node)]
    bundle.numbers = {node.key: node.number for node in nodes if 0 < node.number < 10**9}
    bundle.records.sort(key=lambda record: bundle.numbers.get(record.key, 10**9))
    bundle.attachments = list(converted(data.get("attachments") or {}, dict[str, bytes]).values())
    return bundle
