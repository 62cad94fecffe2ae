"""Findings as SARIF 2.1.0, for code scanning."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from sidecar import __version__
from sidecar.model.results import Finding
from sidecar.model.wording import shorten
from sidecar.present.fingerprints import fingerprints

_LEVELS = {"error": "error", "warning": "warning", "info": "note"}
_UNTITLED = {"problem": "Decision files must be readable", "stale-waiver": "A waiver must excuse something"}
_MOST_RESULTS = 25_000
_DESCRIPTION_CHARACTERS = 1_024
"""GitHub's limits."""


def log(findings: Sequence[Finding], titles: Mapping[str, str], notices: Sequence[str]) -> dict[str, Any]:
    """Each decision is a rule. `titles` are by id."""
    results = list(zip(findings, fingerprints(findings), strict=True))
    if more := len(results[_MOST_RESULTS:]):
        results = sorted(results, key=lambda pair: list(_LEVELS).index(pair[0].severity))[:_MOST_RESULTS]
        notices = [*notices, f"{more:,} more results are left out, since GitHub takes {_MOST_RESULTS:,}."]
    rules = {one.id: _rule(one, titles.get(one.id) or _UNTITLED.get(one.kind, one.id)) for one, _ in results}
    notifications = [{"level": "note", "message": _message(notice)} for notice in notices]
    run = {
        "tool": {"driver": {"name": "decide", "version": __version__, "rules": list(rules.values())}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(*pair) for pair in results],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _message(text: str) -> dict[str, str]:
    """SARIF reads `[text](target)` as a link, even in plain text."""
    return {"text": text.replace("](", "\\](")}


def _rule(finding: Finding, title: str) -> dict[str, Any]:
    why = finding.rationale or title
    short, full = ({"text": shorten(text, _DESCRIPTION_CHARACTERS - 1)} for text in (title, why))
    return {"id": finding.id, "shortDescription": short, "fullDescription": full, "help": {"text": why}}


def _result(finding: Finding, fingerprint: str) -> dict[str, Any]:
    file = {"uri": quote(finding.path or "."), "uriBaseId": "%SRCROOT%"}
    region = {
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.end_line,
        "endColumn": finding.end_column,
    }
    result = {
        "ruleId": finding.id,
        "level": _LEVELS[finding.severity],
        "message": _message(finding.message),
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }
    if finding.fix is None:
        return result
    replacement = {"deletedRegion": region, "insertedContent": {"text": finding.fix}}
    return result | {"fixes": [{"artifactChanges": [{"artifactLocation": file, "replacements": [replacement]}]}]}
