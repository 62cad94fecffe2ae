"""Findings and checks as JSON."""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

from sidecar.model.results import Finding
from sidecar.model.weakening import Weakening
from sidecar.model.wording import shorten
from sidecar.present.shapes import Json, filled

if TYPE_CHECKING:  # listing decisions needn't load the checks
    from sidecar.relevance.tallies import Tally
    from sidecar.service.baseline import Outcome
    from sidecar.service.lint import Report
    from sidecar.service.waivers import Placed

_FOLDERS = 5
_PLACES = 20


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
        **filled(
            rationale=shorten(found.rationale),
            kind=found.kind,
            derived=found.derived,
            excuse=found.excuse,
            reason=found.reason,
        ),
        **({} if found.fix is None else {"fix": found.fix}),
    }


def report(found: "Report") -> Json:
    return {
        "findings": list(map(finding, found.findings)),
        "files": found.files,
        **({} if found.weakened is None else {"weakened": list(map(weakening, found.weakened))}),
        **filled(baselined=found.baselined or None, fixed=found.fixed or None, notices=found.notices),
    }


def weakening(one: Weakening) -> Json:
    places = [{"path": found.path, "line": found.line} for found in one.lets_pass[:_PLACES]]
    return {
        "id": one.id,
        "how": one.how,
        "path": one.path,
        "line": one.line,
        "message": one.message,
        **filled(title=shorten(one.title), before=shorten(one.before), after=shorten(one.after)),
        **filled(letsPass=places, letsPassCount=len(one.lets_pass) or None),
    }


def waivers(found: Iterable["Placed"]) -> Json:
    return {
        "results": [
            {"id": one.id, "path": one.path, "line": one.line, "reason": one.reason, "stale": one.stale}
            | filled(author=one.author, date=one.date)
            for one in found
        ]
    }


def tallies(found: Iterable["Tally"]) -> list[Json]:
    return [
        {
            "id": one.node.id,
            "kind": one.check.kind,
            "match": one.check.match,
            "severity": one.check.severity,
            "derived": one.check.derived,
            "fires": one.fires,
            "covers": one.covers,
            **filled(rule=one.check.rule, layers=one.check.layers),
            **filled(files=one.files, folders=dict(islice(one.folders.items(), _FOLDERS)), unmatched=one.unmatched),
            **filled(places=one.places, baselined=one.baselined or None, waived=one.waived or None),
            **filled(partial=one.partial),
            **({} if one.node.in_force else {"inForce": False}),
        }
        for one in found
    ]


def baseline(outcome: "Outcome") -> Json:
    counts = {"added": sum(outcome.added.values()), "removed": sum(outcome.removed.values()), "total": outcome.total}
    return {**counts, "paths": outcome.paths, **filled(notices=outcome.notices)}
