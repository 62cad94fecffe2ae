"""Findings as SARIF 2.1.0, for code scanning."""

from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from sidecar import __version__
from sidecar.model.results import Finding

_LEVELS = {"error": "error", "warning": "warning", "info": "note"}


def log(findings: Sequence[Finding], titles: Mapping[str, str], notices: Sequence[str]) -> dict[str, Any]:
    """Each decision is a rule. `titles` are by id."""
    rules = {one.id: _rule(one, titles.get(one.id, "Decision files must be readable")) for one in findings}
    notifications = [{"level": "note", "message": _message(notice)} for notice in notices]
    run = {
        "tool": {"driver": {"name": "decide", "version": __version__, "rules": list(rules.values())}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(one) for one in findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _message(text: str) -> dict[str, str]:
    """SARIF reads `[text](target)` as a link, even in plain text."""
    return {"text": text.replace("](", "\\](")}


def _rule(finding: Finding, title: str) -> dict[str, Any]:
    why = {"text": finding.rationale or title}
    return {"id": finding.id, "shortDescription": {"text": title}, "fullDescription": why, "help": why}


def _result(finding: Finding) -> dict[str, Any]:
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
    }
    if finding.fix is None:
        return result
    replacement = {"deletedRegion": region, "insertedContent": {"text": finding.fix}}
    return result | {"fixes": [{"artifactChanges": [{"artifactLocation": file, "replacements": [replacement]}]}]}
