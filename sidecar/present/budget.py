"""Replies cut to fit an agent's context."""

from collections.abc import Iterable, Sequence

import msgspec

from sidecar.model.results import Finding, Match, distinct
from sidecar.model.wording import shorten
from sidecar.present import decision_json, lint_json, shapes
from sidecar.present.shapes import Json
from sidecar.relevance.rejections import Rejection

BUDGET = 8_000
"""Characters of JSON."""
_PROSE = ("scope", "decision", "rationale", "appliesWhen", "passage", "reason")
_LISTS = ("constraints", "files")
_SIZES = ((600, 12), (200, 4), (60, 1))
"""Characters in a text and items in a list, from the usual to the least."""
_KEYS_OF_THE_REPLY = 50
MOST_FINDINGS = 50


def results(found: Iterable[Match], rejections: Iterable[Rejection] = (), budget: int = BUDGET) -> Json:
    """As many decisions as fit, each once. The first is cut down until it does."""
    matches = distinct(found)
    warnings = {
        one.node.change_id: {"id": one.node.id, "option": shorten(one.option, 150), "message": one.sentence}
        for one in rejections
    }
    kept: list[Json] = []
    said: list[Json] = []
    budget -= _KEYS_OF_THE_REPLY
    for match in matches:
        warning = warnings.get(match.node.change_id)
        forms = (_compact(decision_json.match(match), *size) for size in (_SIZES[:1] if kept else _SIZES))
        shape = next((form for form in forms if _size(form, warning) <= budget), None)
        if not shape:
            break
        budget -= _size(shape, warning)
        kept.append(shape)
        said += [warning] if warning else []
    return {"results": kept, **shapes.filled(rejected=said, omitted=len(matches) - len(kept) or None)}


def _size(*parts: Json | None) -> int:
    return len(msgspec.json.encode(parts).decode())


def first_findings(found: Sequence[Finding]) -> list[Finding]:
    """Those that block are the last to be left out."""
    return sorted(found, key=lambda finding: not finding.blocks)[:MOST_FINDINGS]


def findings(found: Sequence[Finding]) -> Json:
    kept = first_findings(found)
    left = len(found) - len(kept)
    return {"findings": [lint_json.finding(one) for one in kept], **shapes.filled(omittedFindings=left or None)}


def _compact(shape: Json, characters: int, items: int) -> Json:
    """One record may be a megabyte."""
    cut = {name: shorten(shape[name], characters) for name in _PROSE if name in shape}
    lists = {
        name: tuple(shorten(text, characters // 2) for text in shape[name][:items]) for name in _LISTS if name in shape
    }
    compact = shape | cut | lists
    return compact | shapes.filled(truncated=compact != shape)
