"""What the hook says. It states facts, because a client may take commands from a hook for a prompt injection."""

from collections.abc import Iterable, Sequence

from sidecar.model.records import Node
from sidecar.model.results import Finding, Match, Problem
from sidecar.model.wording import shorten
from sidecar.present.advice import ways_forward
from sidecar.service import Snapshot
from sidecar.service.agents.edits import Verdict

LIST_CHARACTERS = 1_800
"""A reply has two lists at most. Clients cut it at 10,000 UTF-16 units, and a character may take two."""
_PLACES = 5


def line(text: str, limit: int = 300) -> str:
    """A record's text can't start a line of its own, or act on a terminal."""
    return shorten(" ".join("".join(c if c.isprintable() else " " for c in text[: 4 * limit]).split()), limit)


def _listed(items: Iterable[str]) -> str:
    """As many items as fit."""
    kept: list[str] = []
    room, left = LIST_CHARACTERS, 0
    for item in items:
        if left or (kept and len(item) > room):
            left += 1
        else:
            kept.append(shorten(item, room))
            room -= len(item)
    return "\n".join([*kept, *([f"- and {left} more"] if left else [])])


def _headline(node: Node) -> str:
    status = "" if node.in_force else f" ({line(node.status, 20)})"
    return f"- {line(node.id, 80)}{status}: {line(node.title, 200)}"


def _decision(node: Node, *more: str) -> str:
    facts = {
        "Why": node.rationale or node.description,
        "Constraints": "; ".join(node.constraints),
        "Applies when": node.applies_when,
        "Recorded in": node.path,
    }
    if any(f"because: {line(facts['Why'])[:80]}" in note for note in more):  # a rejection has given the rationale
        del facts["Why"]
    details = [*more, *(f"{name}: {line(text)}" for name, text in facts.items() if text)]
    return "\n  ".join([_headline(node), *details])


def _place(finding: Finding) -> str:
    fix = "" if finding.fix is None else f" Fix: `{line(finding.fix, 80)}`"
    what = finding.message.partition(f" Decision {finding.id}: ")[0]  # the rest repeats the decision
    return f"{line(finding.path, 150)}:{finding.line}:{finding.column}: {line(what, 200)}{fix}"


def _violations(snapshot: Snapshot, findings: Sequence[Finding]) -> str:
    """Each decision once, with the places that break it."""
    by_id: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: not finding.blocks):
        by_id.setdefault(finding.id, []).append(finding)
    items = []
    for name, found in by_id.items():
        places = [*map(_place, found[:_PLACES]), *([f"and {len(found) - _PLACES} more"] if found[_PLACES:] else [])]
        items += [_decision(node, *places) for node in snapshot.named(name)[:1]] or [f"- {place}" for place in places]
    return _listed(items)


def denial(snapshot: Snapshot, path: str, verdict: Verdict) -> str:
    parts = []
    if blocking := [finding for finding in verdict.findings if finding.blocks]:
        parts += ["This edit was not made, because it breaks what this project has decided:"]
        parts += [_violations(snapshot, verdict.findings), line(ways_forward(blocking), 600)]
    if verdict.held:
        parts += [f"These decisions govern {line(path, 150)}, and no check can tell whether an edit keeps to them:"]
        parts += [_listed(map(_decision, verdict.held))]
        parts += ["They stop an edit only this once. An edit that keeps to them can be sent again as it is."]
    return "\n".join(parts)


def remarks(snapshot: Snapshot, findings: Sequence[Finding]) -> str:
    heading = "This edit may go against these decisions. Their checks only advise, so it was not stopped:"
    return f"{heading}\n{_violations(snapshot, findings)}" if findings else ""


def unreadable(problems: Sequence[Problem]) -> str:
    items = (f"- {line(problem.path, 150)}: {line(problem.message)}" for problem in problems)
    return f"These decision files can't be read, so they enforce nothing:\n{_listed(items)}" if problems else ""


def brief(workspace: str, count: int, standing: Sequence[Node]) -> str:
    parts = [
        f"Project {line(workspace, 80)} has {count:,} recorded decision{'s' * (count != 1)} in force, and edits are "
        "checked against them. The decision-sidecar tools search_decisions and get_relevant_context find them, as do "
        "`decide search TEXT` and `decide why FILE`; record_decision adds one."
    ]
    return "\n".join(parts + (["Among them:", _listed(map(_headline, standing))] if standing else []))


def relevant(matches: Sequence[Match]) -> str:
    def item(match: Match) -> str:
        notes = [match.reason, *(f"It replaces {old.id}: {old.title}" for old in match.replaces)]
        return _decision(match.node, *(line(note, 600) for note in notes if note))

    items = map(item, matches)
    return f"Recorded decisions of this project that bear on the request:\n{_listed(items)}" if matches else ""


def audit(snapshot: Snapshot, findings: Sequence[Finding], decisions: Sequence[Node]) -> str:
    parts = []
    if findings:
        parts += ["Changes made during this turn break what this project has decided:"]
        parts += [_violations(snapshot, findings), line(ways_forward(findings), 600)]
    if decisions:
        parts += [
            "These decisions are due for review against this turn's changes. If they hold, nothing is left to do:"
        ]
        parts += [_listed(map(_decision, decisions))]
    return "\n".join(parts)


def left_standing(findings: Sequence[Finding], orphans: Sequence[str], loosened: Sequence[str]) -> str:
    """For the user, at the end of a turn."""
    parts = [f"This turn changed or ended the checks of {line(', '.join(loosened))}."] if loosened else []
    if findings:
        parts += ["The agent's changes still break recorded decisions:"]
        parts += [_listed(f"- {line(finding.id, 80)} at {_place(finding)}" for finding in findings)]
    if orphans:
        parts += ["Decisions have lost their code. `decide edit ID -f PATH` anchors one anew:"]
        parts += [_listed(f"- {line(text)}" for text in orphans)]
    return "\n".join(parts)
