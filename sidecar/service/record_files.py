"""Help for someone who is typing in a file of `.decisions/`: what is wrong with it, and what may come next."""

import re
from collections.abc import Iterable
from typing import get_args

from sidecar.checks.reading import Tree
from sidecar.checks.source import Source
from sidecar.formats import decision_file, front_matter, overlay
from sidecar.formats.adr.names import Evidence
from sidecar.formats.assembly import OVERLAYS
from sidecar.formats.config import FOLDER
from sidecar.model.query import DECISIONS
from sidecar.model.records import KINDS, STATUSES, Surface, Value
from sidecar.model.results import Finding, Problem
from sidecar.service.check_forms import forms
from sidecar.workspace.files.discovery import Discovery
from sidecar.workspace.files.record_text import parse
from sidecar.workspace.snapshot import Snapshot

_MOST_CHOICES = 500
_LINE = re.compile(r"(?P<indent> *)(?P<dash>-(?: +|$))?(?:(?P<key>[\w-]+): *)?(?P<rest>.*)")
_CHOSEN = ("status", "scope", "kind", "surface", "supersedes")
_KEYS = {  # those that a person writes, as against those that we keep
    "id": "The name to cite it by, such as api-001.",
    "adr": "The path of the ADR that this file adds to.",
    "status": "Only active, pending and completed are in force.",
    "scope": "Its area, such as UI or API.",
    "kind": "What sort of decision it is.",
    "files": "Globs of the code that it governs, or path::Symbol.",
    "checks": "What flags code that breaks it.",
    "guidance": "Why no check can express it.",
    "when": "Tasks and symptoms for which someone would need it.",
    "supersedes": "The decisions that it replaces.",
    "applies_when": "The condition under which it holds.",
    "symptom": "An error or behaviour that should bring it up.",
    "alternatives": "Options that were turned down.",
    "themes": "Tags.",
    "surface": "When to bring it up to an agent.",
    "pinned": "Files on which it is always shown.",
    "dismissed": "Files on which it is never inferred.",
    "muted": "Matches that are never derived as checks.",
    "confidence": "From 0 to 100.",
}


class Choice(Value, frozen=True):
    label: str
    help: str = ""
    is_key: bool = False
    has_choices: bool = False
    """For a key, whether there are values to offer."""


def with_own_problem(snapshot: Snapshot, path: str, text: str, findings: list[Finding]) -> list[Finding]:
    """A file's findings, with what is wrong with its unsaved text in place of what was wrong with the saved one."""
    if not _keys_of(path) or not snapshot.project.root:
        return findings
    saved = Source(path, Tree(snapshot.project.root).text(path) or "").text
    before, now = (parse(path, one, Evidence.NONE).problem for one in (saved, text))
    others = [one for one in findings if not (before and one.kind == "problem" and one.message == before.message)]
    is_read = now and Discovery(snapshot.project.root, snapshot.project.checkout).would_hold_record(path, text)
    return [*others, _placed(now, path, text)] if now and is_read else others


def _placed(found: Problem, path: str, text: str) -> Finding:
    """On a word that the message quotes, or else on the whole line. Line 1 stands for any line of the YAML."""
    lines = text.split("\n")
    whole = "".join(lines[found.line - 1 : found.line])
    among = _header(path, lines) if found.line == 1 else range(len(lines))[found.line - 1 : found.line]
    quoted = re.findall(r"`(?:[\w.\[\]]+\.)?([^`\n]+)`", found.message)
    words = (re.escape(word) for word in [*re.findall(r"`([^`\n]+)`", found.message), *quoted])
    places = ((n + 1, *at.span()) for w in words for n in among if (at := re.search(rf"(?<!\w){w}(?!\w)", lines[n])))
    line, start, end = next(places, (found.line, len(whole) - len(whole.lstrip()), len(whole)))
    return Finding("decision-file", path, line, start + 1, line, end + 1, "error", found.message, kind="problem")


def choices(snapshot: Snapshot, path: str, text: str, line: int, column: int) -> list[Choice] | None:
    """The keys or values that may be typed at a place. None outside the front matter."""
    lines = text.split("\n")
    if not (keys := _keys_of(path)) or line - 1 not in (header := _header(path, lines)):
        return None
    rows = [_row(lines[n][: column - 1] if n == line - 1 else lines[n]) for n in header]
    here = rows[index := line - 1 - header.start]
    if not (here["indent"] or here["dash"]):
        given = {front_matter.normal_key(row["key"]) for row in rows if row["key"] and not row["indent"]}
        if here["key"]:
            return _values(snapshot, here["key"])
        return [Choice(key, _KEYS[key], True, key in _CHOSEN) for key in _KEYS if key in keys and key not in given]
    above = (row["key"] for row in reversed(rows[:index]) if row["key"] and not (row["indent"] or row["dash"]))
    if (under := next(above, "")) != "checks":
        return _values(snapshot, under)
    return _in_a_check(here, _same_check(rows, index))


def _keys_of(path: str) -> tuple[str, ...]:
    if path.startswith(f"{OVERLAYS}/"):
        return overlay.KEYS if path.endswith((".yaml", ".yml")) else ()
    return decision_file.KEYS if path.startswith(f"{FOLDER}/") and path.endswith(".md") else ()


def _header(path: str, lines: list[str]) -> range:
    """The indexes of the lines that are YAML. While it is being typed, the closing fence may be missing."""
    if path.startswith(f"{OVERLAYS}/"):
        return range(len(lines))
    fences = [n for n, line in enumerate(lines) if line.rstrip() in ("---", "...")]
    if not fences or "".join(lines[: fences[0]]):
        return range(0)
    return range(fences[0] + 1, [*fences, len(lines)][1])


def _row(line: str) -> re.Match[str]:
    found = _LINE.match(line)
    assert found
    return found


def _depth(row: re.Match[str]) -> int:
    return len(row["indent"]) + (max(len(row["dash"]), 2) if row["dash"] else 0)


def _same_check(rows: list[re.Match[str]], index: int) -> dict[str, str] | None:
    """The keys and values of the check that a row is a key of. None for a row that lies deeper."""
    heading = max(n for n in range(index) if rows[n]["key"] == "checks" and not _depth(rows[n]))
    items = [n for n in range(heading + 1, len(rows)) if rows[n]["dash"]]
    if not items or items[0] > index or _depth(rows[index]) != (depth := _depth(rows[items[0]])):
        return None
    first = max(n for n in items if n <= index and _depth(rows[n]) == depth)
    found = {}
    for n, row in enumerate(rows[first:], first):
        if n > index and row[0].strip() and (_depth(row) < depth or (row["dash"] and _depth(row) == depth)):
            break
        if row["key"] and _depth(row) == depth:
            found[row["key"]] = row["rest"].partition("#")[0].strip(" '\"")
    return found


def _in_a_check(here: re.Match[str], check: dict[str, str] | None) -> list[Choice]:
    if check is None:
        return []
    if here["key"] == "kind":
        return [Choice(form.kind, form.title) for form in forms().values()]
    if not (form := forms().get(check.get("kind", "").lower())):
        return [] if here["key"] or "kind" in check else [Choice("kind", "What it fires on.", True, True)]
    if not here["key"]:
        return [Choice(f.name, f.help, True, f.shape in ("choice", "flag")) for f in form.fields if f.name not in check]
    named = (field for field in form.fields if field.name == here["key"])
    return _plain(value for field in named for value in (("true", "false") if field.shape == "flag" else field.choices))


def _values(snapshot: Snapshot, key: str) -> list[Choice]:
    if key == "scope":
        return _plain(sorted({scope for kind, _, scope in snapshot.tally() if kind == "decision"}))
    if key == "supersedes":
        return [Choice(node.id, node.title) for node in snapshot.nodes(DECISIONS, limit=_MOST_CHOICES)]
    return _plain({"status": STATUSES, "kind": KINDS, "surface": get_args(Surface)}.get(key, ()))


def _plain(values: Iterable[str]) -> list[Choice]:
    return list(map(Choice, values))
