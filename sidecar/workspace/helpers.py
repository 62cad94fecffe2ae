"""The goal and the options that a decision's own fields imply, written as helper nodes so that the graph shows them."""

import uuid

from msgspec.structs import replace

from sidecar.model.records import Edge, Node
from sidecar.model.wording import shorten
from sidecar.workspace.upsert import upsert
from sidecar.workspace.writing import Change

_MOST_OPTIONS = 100


def build(change: Change, decision: Node) -> None:
    """Stage the goal, options and edges that a new decision implies."""
    for record in _implied(change, decision):
        _put(change, record)


def follow(change: Change, old: Node, new: Node) -> None:
    """Bring a decision's helpers into line with an edit of it."""
    if not new.is_decision or new.is_adr:
        return
    before, after = _implied(change, old), _implied(change, new)
    kept = {record.key for record in after}
    for record in before:
        # A goal may have other decisions under it. One that is left with none is not shown.
        stays = record.key in kept or (isinstance(record, Node) and record.node_type == "goal")
        if not stays and (current := change.current(record.key)) and not current.deleted_at:
            change.delete(current)
    if after != before:
        for record in after:
            _put(change, record)


def _implied(change: Change, decision: Node) -> list[Node | Edge]:
    """Each helper's change_id follows from what it stands for, so the same decision always implies the same records."""
    records: list[Node | Edge] = []

    def helper(node_type: str, title: str, status: str, parent: str, *identity: str) -> str:
        key = str(uuid.uuid5(uuid.NAMESPACE_OID, "\n".join([node_type, *identity])))
        records.append(
            Node(
                change_id=key,
                node_type=node_type,
                title=shorten(title),
                status=status,
                source=decision.source,
                branch=decision.branch,
                helper=True,
            )
        )
        if parent:
            records.append(Edge(source=parent, target=key))
        return key

    intent = change.snapshot.by_key(decision.intent_id) if decision.intent_id else None
    goal = intent.change_id if intent and intent.node_type == "goal" else ""
    if decision.context and not (intent and goal and intent.title.casefold() == decision.context.casefold()):
        shared = (change.project.name, decision.branch, goal, decision.context)
        goal = helper("goal", decision.context, "active", goal, *shared)
    if not decision.rejected:
        return [*records, Edge(source=goal, target=decision.change_id)] if goal else records

    verdicts = [] if decision.kind == "abandoned" else [("chosen", decision.title, decision.rationale)]
    verdicts += [
        ("rejected", lost.option, ": ".join(filter(None, [lost.constraint, lost.reason])))
        for lost in decision.rejected[:_MOST_OPTIONS]
    ]
    for verdict, title, reason in verdicts:
        status, name = ("completed", "") if verdict == "chosen" else ("rejected", title.casefold())
        option = helper("option", title, status, goal, decision.change_id, verdict, name)
        records.append(Edge(source=option, target=decision.change_id, edge_type=verdict, rationale=shorten(reason)))
    return records


def _put(change: Change, record: Node | Edge) -> None:
    if isinstance(record, Edge):
        upsert(change, record)
    elif not isinstance(current := change.current(record.key), Node):
        change.create(record)
    elif current.deleted_at or current.title != record.title:
        change.update(replace(current, title=record.title))
