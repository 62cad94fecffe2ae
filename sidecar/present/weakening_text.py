"""A weakening in words."""

from collections.abc import Iterator

from sidecar.model.records import Severity
from sidecar.model.results import Finding
from sidecar.model.weakening import Weakening
from sidecar.model.wording import counted, shorten

_PLACES = 3


def places(one: Weakening) -> tuple[list[str], int]:
    """The first places that pass only because of it, and how many more there are."""
    found = list(dict.fromkeys(f"{finding.path}:{finding.line}" for finding in one.lets_pass))
    return found[:_PLACES], len(found[_PLACES:])


def details(one: Weakening) -> Iterator[str]:
    """What follows its message."""
    why = f" Why: {shorten(one.rationale, 300)}" if one.rationale else ""
    yield f"Decision {one.id}: {shorten(one.title, 200).rstrip('.')}.{why}"
    if one.before:
        yield f"Before: {shorten(one.before, 300)}. After: {shorten(one.after, 300)}."
    if one.lets_pass:
        first, more = places(one)
        rest = f" and {more:,} more" if more else ""
        yield f"It lets {counted(len(one.lets_pass), 'violation')} pass: {', '.join(first)}{rest}."


def as_finding(one: Weakening, strict: bool) -> Finding:
    """For formats that know only findings."""
    message = " ".join([f"Enforcement is weakened. {one.message}", *details(one)])
    severity: Severity = "error" if strict else "warning"
    return Finding(one.id, one.path, one.line, 1, one.line, 1, severity, message, one.rationale, kind="weakened")
