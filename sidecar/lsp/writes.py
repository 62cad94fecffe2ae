"""The worker's operations that change a decision. Each reply has a `summary` to show, which names the project."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import Field

from sidecar.lsp import wording
from sidecar.model.errors import InvalidError
from sidecar.model.records import Caller, Node
from sidecar.model.wording import counted
from sidecar.present import decision_json
from sidecar.present.shapes import Json
from sidecar.service import Project, baseline, checks, decisions, pinning, receipts, restore, settle
from sidecar.service.arguments import Arguments, DecisionFields

CALLER = Caller("editor")


class TypedChecks(Arguments):
    """In a form, a check's `rule` is typed as YAML or JSON."""

    @classmethod
    def reshaped(cls, data: Any) -> Any:
        given = data.get("checks") if isinstance(data, dict) else None
        for check in given if isinstance(given, list) else ():
            if isinstance(check, dict) and isinstance(check.get("rule"), str):
                rules = checks.checks_in(check["rule"])
                if rules[1:]:
                    raise InvalidError("A `rule` is one object, not a list. Put the list under `any:` or `all:`.")
                check["rule"] = next(iter(rules), {})
        return super().reshaped(data)


class Add(TypedChecks, DecisionFields):
    globally: bool = Field(False, alias="global")
    force: bool = False


class Update(TypedChecks, DecisionFields):
    id: str
    extending: list[str] = []
    """The lists that are added to, and not replaced."""


class One(Arguments):
    id: str


class Derived(One):
    matches: list[str] = []


class Judgement(One):
    path: str


class Move(One):
    old: str
    new: str


def _add(project: Project, arguments: Add) -> Json:
    outcome = decisions.add(project, CALLER, arguments, force=arguments.force, globally=arguments.globally)
    added = receipts.added(project, outcome)
    summary = {"summary": wording.written("Recorded", project, added.written)} if added.written else {}
    return decision_json.added(added) | summary


def _written(verb: str, project: Project, node: Node) -> Json:
    receipt = receipts.written(project, node)
    return decision_json.written(receipt) | {"summary": wording.written(verb, project, receipt)}


def _update(project: Project, arguments: Update) -> Json:
    given = arguments.model_fields_set - {"id"}
    verb = {"active": "Activated", "deprecated": "Deprecated"}.get(arguments.status if given == {"status"} else "")
    extending = {"checks", "files"}.intersection(arguments.extending)
    node = decisions.update(project, CALLER, arguments.id, arguments, extending=extending)
    return _written(verb or "Updated", project, node)


def _confirm(project: Project, arguments: Derived) -> Json:
    return _written("Confirmed", project, checks.confirm(project, CALLER, arguments.id, arguments.matches))


def _drop(project: Project, arguments: Derived) -> Json:
    return _written("Updated", project, checks.drop(project, CALLER, arguments.id, arguments.matches))


def _delete(project: Project, arguments: One) -> Json:
    node = decisions.delete(project, CALLER, arguments.id)
    return {"summary": f"Deleted {node.id} in {wording.name_of(project)}."}


def _restore(project: Project, arguments: One) -> Json:
    """Only what is gone: for a decision that is back already, `restore` would undo its last edit."""
    present = next(iter(project.snapshot().named(arguments.id)), None)
    return _written("Restored", project, present or restore.restore(project, CALLER, arguments.id))


def _accept(project: Project, arguments: One) -> Json:
    done = settle.settle(project, CALLER, [arguments.id], [])
    return {"summary": f"Accepted {', '.join(done.accepted)} in {wording.name_of(project)}."}


def _baseline(project: Project, arguments: One) -> Json:
    node, outcome = project.snapshot().get(arguments.id), baseline.record(project, [arguments.id])
    done = f"Baselined {counted(sum(outcome.added.values()), 'violation')} of {node.id}."
    summary = " ".join([done, *(f"Commit {path}." for path in outcome.paths), *outcome.notices])
    return decision_json.written(receipts.plain(project, node)) | {"summary": summary}


def _judge(
    judge: Callable[[Project, Caller, str, str], Node], says: str, project: Project, arguments: Judgement
) -> Json:
    receipt = receipts.plain(project, judge(project, CALLER, arguments.id, arguments.path))
    return decision_json.written(receipt) | {"summary": f"{receipt.decision.node.id} {says} {arguments.path}."}


def _reanchor(project: Project, arguments: Move) -> Json:
    node = pinning.reanchor(project, CALLER, arguments.id, arguments.old, arguments.new)
    return {"summary": f"{node.id} is now anchored to {arguments.new.lstrip('/')}."}


OPERATIONS: dict[str, tuple[type[Arguments], Callable[[Project, Any], Json]]] = {
    "add": (Add, _add),
    "update": (Update, _update),
    "confirmChecks": (Derived, _confirm),
    "dropChecks": (Derived, _drop),
    "delete": (One, _delete),
    "restore": (One, _restore),
    "accept": (One, _accept),
    "baseline": (One, _baseline),
    "pin": (Judgement, partial(_judge, pinning.pin, "is now always shown on")),
    "dismiss": (Judgement, partial(_judge, pinning.dismiss, "is no longer suggested for")),
    "forget": (Judgement, partial(_judge, pinning.forget, "is neither pinned nor dismissed in")),
    "unmark": (Judgement, partial(_judge, pinning.unmark, "no longer has a pin or dismissal for")),
    "reanchor": (Move, _reanchor),
}
