"""What to say when a check fires."""

from collections.abc import Iterable
from functools import cache

from sidecar.checks.kinds import kind_of
from sidecar.checks.quoting import sentence_for
from sidecar.checks.rule import BOUNDARY_KINDS, WHOLE_FILE, Rule, Violation
from sidecar.model.results import Finding
from sidecar.model.wording import shorten, storable

_STRENGTH = ("error", "warning", "info")


def findings(violations: Iterable[Violation]) -> list[Finding]:
    """In the order of the text. Where two checks of a decision fire at one place, the stronger one speaks."""
    found: dict[tuple[str, tuple[int, int], str, str], Violation] = {}
    for one in sorted(violations, key=lambda one: (bool(one.excuse), _STRENGTH.index(one.rule.check.severity))):
        node, check = one.rule.node, one.rule.check
        # A finding on a whole file stands at a line that it doesn't concern.
        about = check.kind + check.match + check.contains if check.kind in WHOLE_FILE else ""
        found.setdefault((one.path, one.start, node.change_id, about), one)
    rules = {id(one.rule): one.rule for one in found.values()}
    grounds = cache(lambda number: _grounds(rules[number]))
    said = (_finding(one, grounds(id(one.rule))) for one in found.values())
    return sorted(said, key=lambda one: (one.path, one.line, one.column, one.id))


def _grounds(rule: Rule) -> str:
    node = rule.node
    why = shorten(node.rationale or node.description, 300)
    quoted, is_background = ("", False) if rule.check.message else sentence_for(node, rule.check)
    quoted = shorten(quoted, 300)
    is_news = quoted.rstrip(".") not in " ".join(why.replace("**", "").split())
    return _sentences(
        f"Decision {node.id}: {shorten(node.title, 200)}",
        f"It belongs to the branch {node.branch}, so here it only advises" * node.elsewhere,
        f"It says: {quoted}" * (is_news and not is_background),
        why and f"Why: {why}",
        f"Context: {quoted}" * (is_news and is_background),
    )


def _sentences(*parts: str) -> str:
    texts = (" ".join(part.split()) for part in parts if part.strip())
    return " ".join(text if text.endswith((".", "!", "?", "…", "。")) else text + "." for text in texts)


def _finding(one: Violation, grounds: str) -> Finding:
    node, check = one.rule.node, one.rule.check
    waiver = "The waiver here needs a reason after the id" if check.waivable else "This check can't be waived"
    message = _sentences(
        "In the baseline" * (one.excuse == "baselined"),
        check.message or ("" if one.detail else kind_of(check.kind).complaint(check)),
        one.detail,
        waiver * one.waiver_refused,
        grounds,
    )
    return Finding(
        node.id,
        storable(one.path),
        *one.start,
        *one.end,
        "info" if one.excuse else check.severity,
        message,
        node.rationale or node.description,
        one.fix,
        check.kind,
        check.derived,
        excuse=one.excuse,
        reason=one.reason,
        waivable=check.waivable,
        imported=one.gist if check.kind in BOUNDARY_KINDS else "",
    )
