"""Findings as GitLab's Code Quality report."""

from collections.abc import Sequence

from sidecar.model.results import Finding
from sidecar.present.fingerprints import fingerprints
from sidecar.present.shapes import Json

_SEVERITIES = {"error": "critical", "warning": "major", "info": "info"}


def report(findings: Sequence[Finding]) -> list[Json]:
    return [
        {
            "description": one.message,
            "check_name": one.id,
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[one.severity],
            "location": {"path": one.path or ".decisions", "lines": {"begin": one.line}},
        }
        for one, fingerprint in zip(findings, fingerprints(findings), strict=True)
    ]
