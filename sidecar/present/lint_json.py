"""Findings and checks as JSON."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sidecar.model.results import Finding
from sidecar.model.wording import shorten
from sidecar.present.shapes import Json, filled

if TYPE_CHECKING:  # listing decisions needn't load the checks
    from sidecar.relevance.lint import Report, Tally


def finding(found: Finding) -> Json:
    return {
        "id": found.id,
        "path": found.path,
        "line": found.line,
        "column": found.column,
        "endLine": found.end_line,
        "endColumn": found.end_column,
        "severity": found.severity,
        "message": found.message,
        **filled(rationale=shorten(found.rationale), kind=found.kind, derived=found.derived),
        **({} if found.fix is None else {"fix": found.fix}),
    }


def report(found: "Report") -> Json:
    return {"findings": list(map(finding, found.findings)), "files": found.files, **filled(notices=found.notices)}


def tallies(found: Iterable["Tally"]) -> list[Json]:
    return [
        {
            "id": one.node.id,
            "kind": one.check.kind,
            "match": one.check.match,
            "severity": one.check.severity,
            "derived": one.check.derived,
            "fires": one.fires,
            **filled(files=one.files, places=one.places, partial=one.partial),
        }
        for one in found
    ]
