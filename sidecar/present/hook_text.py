"""What the hook says. It states facts, because a client may take commands from a hook for a prompt injection."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from sidecar.model.limits import CHECKED_FILE_BYTES, MB
from sidecar.model.records import Node
from sidecar.model.results import Finding, Match, Problem
from sidecar.model.weakening import Weakening
from sidecar.model.wording import counted, line, shorten
from sidecar.present.advice import ways_forward

if TYPE_CHECKING:  # an edit mustn't wait for the audit to load
    from sidecar.service.agents.edits import Breach
    from sidecar.service.agents.ending import Finished, Unfinished
    from sidecar.service.agents.tool_edits import JudgedCall
    from sidecar.service.agents.turns import Brief

LIST_CHARACTERS = 1_800
"""A reply has two lists at most. Clients cut it at 10,000 UTF-16 units, and a character may take two."""
_PLACES = 5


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
    status = f" ({line(node.caveat, 80)})" if node.caveat else ""
    return f"- {line(node.id, 80)}{status}: {line(node.title, 200)}"


def _decision(node: Node, *more: str) -> str:
    facts = {
        "Why": node.rationale or node.description,
        "Constraints": "; ".join(node.constraints),
        "Applies when": node.applies_when,
        "Partly replaced by": ", ".join(node.partly_superseded_by),
        "Recorded in": node.place,
    }
    if any(f"because: {line(facts['Why'])[:80]}" in note for note in more):  # a rejection has given the rationale
        del facts["Why"]
    details = [*more, *(f"{name}: {line(text)}" for name, text in facts.items() if text)]
    return "\n  ".join([_headline(node), *details])


def _place(finding: Finding) -> str:
    fix = "" if finding.fix is None else f" Fix: `{line(finding.fix, 80)}`"
    return f"{line(finding.path, 150)}:{finding.line}:{finding.column}: {line(finding.what, 200)}{fix}"


def _where(breach: "Breach") -> str:
    return f" ({line(breach.where, 150)})" if breach.where else ""


def _violations(breaches: Sequence["Breach"]) -> str:
    """Each decision once, with the places that break it."""
    items = []
    for breach in breaches:
        places = [_place(finding) + _where(breach) for finding in breach.findings[:_PLACES]]
        places += [f"and {len(rest)} more"] if (rest := breach.findings[_PLACES:]) else []
        items += [_decision(breach.decision, *places)] if breach.decision else [f"- {place}" for place in places]
    return _listed(items)


def _blocking(breaches: Sequence["Breach"]) -> list[Finding]:
    return [finding for breach in breaches for finding in breach.findings if finding.blocks]


def _names(names: Iterable[str]) -> str:
    return line(", ".join(names))


def denial(call: "JudgedCall") -> str:
    parts = []
    if blocking := _blocking(call.breaches):
        parts += ["This edit was not made, because it breaks what this project has decided:"]
        parts += [_violations(call.breaches), line(ways_forward(blocking), 600)]
        if not call.is_exact:
            parts += ["The edit's place in the file wasn't found, so its lines are numbered as if added at the end."]
    if call.held:
        parts += [f"These decisions govern {_names(call.held)}, and no check can tell whether an edit keeps to them:"]
        parts += [_listed(_decision(node) for nodes in call.held.values() for node in nodes)]
        parts += ["They stop an edit only this once. An edit that keeps to them can be sent again as it is."]
    return "\n".join(parts)


def _weakened(found: Sequence[Weakening]) -> str:
    from sidecar.present.weakening_text import details

    def item(one: Weakening) -> str:
        place = f" ({line(one.path, 150)}:{one.line})" if one.path else ""
        return "\n  ".join([f"- {line(one.message)}{place}", *(line(text, 500) for text in details(one))])

    return _listed(map(item, found))


def question(found: Sequence[Weakening]) -> str:
    """For the user, to approve or only to know."""
    return f"With this, the agent weakens what the project enforces:\n{_weakened(found)}"


def refusal(found: Sequence[Weakening]) -> str:
    return (
        f"This was not done, because it weakens what the project enforces, which only the user may do here:\n"
        f"{_weakened(found)}\nThe way forward is to make the code comply, or to tell the user why it can't."
    )


def remarks(call: "JudgedCall") -> str:
    heading = "This edit may go against these decisions. Their checks only advise, so it was not stopped:"
    return f"{heading}\n{_violations(call.breaches)}" if call.breaches else ""


def gaps(call: "JudgedCall") -> str:
    """For the user: what the verdict on a call doesn't cover."""
    sentences = (
        (call.too_large, f"The edit of {{}} wasn't checked: the file is over {CHECKED_FILE_BYTES // MB} MB."),
        (call.unreadable, "The edit of {} can't be read beforehand. It is checked when the turn ends."),
        (call.homeless, "{} is in no git repository, so no project's decisions were checked."),
    )
    said = [sentence.format(_names(paths)) for paths, sentence in sentences if paths]
    said += [line(sentence, 500) for sentence in call.unchecked[:_PLACES]]
    return "\n".join(filter(None, [*said, unreadable(call.problems)]))


def not_followed(folders: Sequence[str]) -> str:
    return (
        f"What commands change in {_names(folders)} isn't checked, since its git settings could make git run a "
        "program. If you trust it, `decide lint` there checks it."
    )


def unreadable(problems: Sequence[Problem]) -> str:
    items = (f"- {line(problem.path, 150)}: {line(problem.message)}" for problem in problems)
    return f"These decision files can't be read, so they enforce nothing:\n{_listed(items)}" if problems else ""


def briefs(projects: Sequence["Brief"]) -> str:
    return "\n\n".join([_brief(one) for one in projects if one.in_force][:2])


def _brief(brief: "Brief") -> str:
    parts = [
        f"Project {line(brief.workspace, 80)} has {counted(brief.in_force, 'recorded decision')} in force, and edits "
        "are checked against them. The decision-sidecar tools search_decisions and get_relevant_context find them, as "
        "do `decide search TEXT` and `decide why FILE`; record_decision adds one."
    ]
    return "\n".join(parts + (["Among them:", _listed(map(_headline, brief.foremost))] if brief.foremost else []))


def _match(match: Match) -> str:
    notes = [match.reason, *(f"It replaces {old.id}: {old.title}" for old in match.replaces)]
    return _decision(match.node, *(line(note, 600) for note in notes if note))


def relevant(matches: Sequence[Match]) -> str:
    heading = "Recorded decisions of this project that bear on the request:"
    return f"{heading}\n{_listed(map(_match, matches))}" if matches else ""


def reopened(matches: Sequence[Match]) -> str:
    heading = "This plan seems to propose what the project has already turned down:"
    ending = "It is stopped only this once. If it doesn't, or the user knows and agrees, it can be sent again as it is."
    return f"{heading}\n{_listed(map(_match, matches))}\n{ending}" if matches else ""


def unfinished(turn: "Unfinished") -> str:
    parts = []
    if turn.breaches:
        parts += ["Changes made during this turn break what this project has decided:"]
        parts += [_violations(turn.breaches), line(ways_forward(_blocking(turn.breaches)), 600)]
    if turn.weakened:
        parts += ["This turn weakened what the project enforces, which only the user may do here. It is to be undone:"]
        parts += [shorten(_weakened(turn.weakened), LIST_CHARACTERS // 3)]
    if turn.due:
        parts += ["These decisions govern files that this turn changed, and no check can tell whether it kept to them."]
        parts += ["They are due for comparison with the changes. If they hold, nothing is left to do:"]
        parts += [_listed(map(_decision, turn.due))]
    if turn.dependencies:
        parts += [
            f"This turn added to the project's dependencies ({_names(turn.dependencies)}) and recorded no decision. "
            "If that was a choice, record_decision with type dependency keeps the reason and the packages turned "
            "down. If it was routine, nothing is left to do."
        ]
    return "\n".join(parts)


def finished(turn: "Finished") -> str:
    """For the user."""
    parts = ["This turn weakened what the project enforces:", _weakened(turn.weakened)] if turn.weakened else []
    if turn.breaches:
        found = ((breach, finding) for breach in turn.breaches for finding in breach.findings)
        parts += ["The agent's changes still break recorded decisions:"]
        parts += [_listed(f"- {line(one.id, 80)} at {_place(one)}{_where(breach)}" for breach, one in found)]
    if turn.unchecked:
        parts += [f"The changes to {_names(turn.unchecked)} weren't checked: there was too much to keep or read."]
    if turn.outside_git:
        parts += [f"{_names(turn.outside_git)} is in no git repository, so changes made by commands aren't checked."]
    if turn.was_purged:
        parts += ["`decide purge` ran during this turn, so what it broke or weakened is unknown. Run `decide review`."]
    if turn.orphans:
        parts += ["Decisions have lost their code. `decide edit ID -f PATH` anchors one anew:"]
        parts += [_listed(f"- {line(text)}" for text in turn.orphans)]
    return "\n".join(parts)
