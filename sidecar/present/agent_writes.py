"""What an agent is told after it has written a decision."""

from collections.abc import Sequence

from sidecar.model.records import Node
from sidecar.present import budget, decision_json
from sidecar.present.shapes import Json, filled
from sidecar.service.receipts import Addition, Written

_SET_ON_AN_ADR = ("checks", "guidance", "when", "supersedes", "change_id")
_OF_A_DECISION = ("id", "status", "enforcement", "outdated", "path")
_OF_A_CHECK = ("fires", "covers", "baselined", "unmatched", "partial")


def added(receipt: Addition, notices: Sequence[str]) -> Json:
    reply, similar = _with_notices(decision_json.added(receipt), notices), receipt.neighbours.similar
    reply["similar"] = budget.results(similar, "", budget=budget.MOST, needed=len(similar))["results"]
    return reply | filled(next=_missing(receipt.written.decision.node)) if receipt.written else reply


def updated(receipt: Written, notices: Sequence[str]) -> Json:
    """An ADR's text is not sent back: it is long, and no update changes it."""
    reply, node = _with_notices(decision_json.written(receipt), notices), receipt.decision.node
    if node.is_adr:
        kept = {name: value for name, value in reply["decision"].items() if name in _SET_ON_AN_ADR}
        reply["decision"] = decision_json.on_a_page(node) | kept
    return reply


def in_brief(reply: Json) -> Json:
    """For an agent that is working through a list. It has just sent the checks, and seen where they fire."""
    if not reply["decision"]:
        return reply
    decision = {name: value for name, value in reply["decision"].items() if name in _OF_A_DECISION}
    checks = [{name: value for name, value in one.items() if name in _OF_A_CHECK} for one in reply.get("checks", ())]
    unrelated = () if reply.get("similar") else ("related", "notice")
    rest = {name: value for name, value in reply.items() if name not in unrelated}
    return rest | {"decision": decision} | filled(checks=checks)


def _with_notices(reply: Json, notices: Sequence[str]) -> Json:
    if any(one.get("partial") for one in reply.get("checks", ())):
        notices = [*notices, "Counts marked `partial` stopped early. try_checks with this id gives the whole count."]
    return reply | filled(notices=[*reply.get("notices", ()), *notices])


def _missing(node: Node) -> str:
    is_rule = node.in_force and (node.kind == "constraint" or node.constraints)
    is_unenforced = is_rule and node.enforcement == "open"
    wanted = ["`checks` (test them with try_checks), or `guidance` on why no check can"] if is_unenforced else []
    wanted += [] if node.when else ["`when`: three tasks or symptoms that should find it"]
    opening = "No check enforces this. " if is_unenforced else ""
    return f"{opening}Call update_decision on {node.id} with {'; and '.join(wanted)}." if wanted else ""
