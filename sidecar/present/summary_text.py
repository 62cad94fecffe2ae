"""A project's summary, as words and as JSON."""

from collections.abc import Sequence

from sidecar.model.wording import counted
from sidecar.present import coverage_json, shapes
from sidecar.present.shapes import Json
from sidecar.service.summary import Summary

_NAMED = 5


def rows(found: Summary, agents: Sequence[str]) -> dict[str, str]:
    """A line on each topic that has something to say."""
    coverage, violations = found.coverage, found.violations
    sources = [f"{size} in {place}" if place else f"{size} with no file" for place, size in found.sources.items()]
    sources += [f"{found.global_decisions} global"] if found.global_decisions else []
    enforcement = f"{coverage.checked} checked, {coverage.guidance} guidance, {coverage.open} open"
    broken = f"{violations.failing} failing, {violations.baselined} in the baseline, {violations.waived} waived"
    elsewhere = [f"{node.id} ({node.caveat})" for node in found.adrift if node.elsewhere]
    adrift = [f"{node.id} (lost its file)" for node in found.adrift if not node.elsewhere]
    unread = [f"{counted(found.problems, 'file')} can't be used"] if found.problems else []
    unread += [f"something in {counted(found.notices, 'file')} was left out"] if found.notices else []
    lines = {
        "Decisions": f"{len(coverage.decisions)} in force" + (f": {_some(sources)}" if sources else ""),
        "Enforced": enforcement if coverage.decisions else "",
        "Outdated": _some([node.id for node in coverage.outdated], " (the text changed after its checks)"),
        "Rule files": _some([file.path for file in coverage.unread], " (not yet turned into checks)"),
        "Violations": broken + " so far; `decide lint` checks every file" * violations.partial
        if coverage.checked
        else "",
        "To review": _some([node.id for node in found.waiting]),
        "Elsewhere": _some(elsewhere, "; not enforced here until merged"),
        "Adrift": _some(adrift, "; `decide review` keeps or drops each"),
        "Overruled": ", ".join(
            f"your edit of {name} ({', '.join(fields)})" for name, fields in found.overruled.items()
        ),
        "Unread": _some(unread, "; `decide doctor` says why"),
        "Agents": ", ".join(agents) or "none connected",
        "CI": _some(found.ci) or "no file runs `decide lint`" if found.in_git else "",
    }
    return {topic: line for topic, line in lines.items() if line}


def _some(items: Sequence[str], remark: str = "") -> str:
    more = f" and {len(items) - _NAMED} more" if items[_NAMED:] else ""
    return ", ".join(items[:_NAMED]) + more + remark if items else ""


def next_step(found: Summary, agents: Sequence[str]) -> str:
    coverage = found.coverage
    steps = {
        "`decide doctor` says what is wrong with the files that can't be used.": found.problems,
        "CI can't see checks that only this machine has. Run `decide sync`, and commit .decisions/.": (
            found.ci and found.unshared_checks
        ),
        "`decide lint` shows the violations. Fix them, or record old ones with `decide baseline`.": (
            found.violations.failing
        ),
        "`decide enforce` has your coding agent write the checks.": (
            found.in_git and (coverage.to_do or coverage.unread)
        ),
        "`decide review` shows what waits for you.": found.waiting or not all(n.elsewhere for n in found.adrift),
        "`decide add` records a first decision.": not coverage.decisions,
        "`decide sync` writes the decisions to files, for teammates and CI.": found.unshared,
        "`decide connect` lets the checks stop your coding agent.": not agents,
        "Run `decide lint` in CI.": found.in_git and coverage.checked and not found.ci,
    }
    return next((step for step, is_due in steps.items() if is_due), "")


def as_json(found: Summary, agents: Sequence[str]) -> Json:
    return {
        "workspace": found.workspace,
        "inForce": len(found.coverage.decisions),
        "sources": found.sources,
        **coverage_json.counts(found.coverage),
        "violations": shapes.fields(found.violations),
        "waiting": [node.id for node in found.waiting],
        "adrift": [node.id for node in found.adrift],
        "overruled": found.overruled,
        "agents": agents,
        "ci": found.ci,
        "next": next_step(found, agents),
    }
