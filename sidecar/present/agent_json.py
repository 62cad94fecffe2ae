"""What an agent is told around a piece of work, as JSON."""

from typing import TYPE_CHECKING

from sidecar.model.records import Node
from sidecar.model.wording import shorten
from sidecar.present import budget, decision_json, graph_json, lint_json
from sidecar.present.advice import ON_WEAKENING, ways_forward
from sidecar.present.shapes import Json, filled
from sidecar.service.agents.review import Review

if TYPE_CHECKING:
    from sidecar.service.agents.intents import Completed, Started
    from sidecar.service.agents.pre_edit import Answer

MOST_DECISIONS = 100
_HELD = "No check can tell whether an edit keeps to {}. Read that in `results`; the same call will then pass."
_UNREAD = "{} can't be read, so it enforces nothing; `decide lint` says why."
_MOST_UNREAD = 3
_MOST_WEAKENED = 20
_NOTICE_CHARACTERS = 1_000


def pre_edit(answer: "Answer") -> Json:
    verdict = answer.verdict
    notices = [
        answer.unchecked,
        f"{answer.weakened[0].message} {ON_WEAKENING[answer.policy]}" if answer.weakened else "",
        ways_forward(verdict.findings) if any(finding.blocks for finding in verdict.findings) else "",
        _HELD.format(", ".join(node.id for node in verdict.held)) if verdict.held else "",
        *(_UNREAD.format(problem.path) for problem in answer.problems[:_MOST_UNREAD]),
        *verdict.unchecked[:_MOST_UNREAD],
    ]
    reply = {
        "verdict": "block" if verdict.blocks or answer.policy == "deny" else "allow",
        **budget.findings(answer.findings, room=budget.MOST // 2),
        **filled(notice=shorten(" ".join(filter(None, notices)), _NOTICE_CHARACTERS)),
    }
    room = budget.MOST - budget.size(reply)
    return reply | budget.results(answer.matches, answer.subject, budget=room, needed=max(len(verdict.held), 1))


def started(work: "Started") -> Json:
    return {
        **_intent(work.intent),
        **budget.results(work.shaping.matches, work.intent.title, work.shaping.rejections),
        **filled(related=list(map(decision_json.mention, work.related)), retry=work.retry),
    }


def completed(work: "Completed") -> Json:
    notice = "" if work.has_checkout else "There is no checkout here, so no diff was checked. Run `decide review`."
    notice = notice or ("Tell the user what is in `weakened`." if work.review.weakened else "")
    return {**_intent(work.intent), **review(work.review), **filled(notice=notice)}


def _intent(intent: Node) -> Json:
    return {"intentId": intent.id, "intent": graph_json.brief(graph_json.node(intent))}


def review(found: Review) -> Json:
    """Of many decisions, as after an import, the last are shown."""
    return {
        "verdict": "block" if found.blocks else "allow",
        "decisions": list(map(_waiting, found.decisions[-MOST_DECISIONS:])),
        "stop": list(map(decision_json.decision, found.due)),
        **budget.findings(found.findings),
        **filled(
            omittedDecisions=len(found.decisions[:-MOST_DECISIONS]) or None,
            weakened=list(map(lint_json.weakening, found.weakened[:_MOST_WEAKENED])),
            omittedWeakened=len(found.weakened[_MOST_WEAKENED:]) or None,
            orphaned=found.orphaned,
            adrift=list(map(decision_json.decision, found.adrift[-MOST_DECISIONS:])),
            advice=ways_forward(found.findings) if found.blocks else "",
        ),
    }


def _waiting(node: Node) -> Json:
    rejected = [shorten(lost.option) for lost in node.rejected]
    return decision_json.decision(node) | filled(alternatives=rejected, source=node.source)
