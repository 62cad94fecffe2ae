"""The goal and the options that follow from a decision's own fields. They are derived when the graph is read."""

import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec.structs import replace

from sidecar.model.graph import Graph
from sidecar.model.records import Edge, Entity, Node
from sidecar.model.wording import shorten

VERDICTS = ("chosen", "rejected")
_MOST_OPTIONS = 100


def graph_with_helpers(nodes: Mapping[str, Node], stored: Iterable[Edge]) -> Graph:
    """A helper that something links to has been stored, and that copy is shown. So were all of them in format 1."""
    goals = _stored_goals(nodes)
    shown, edges, implied = dict[str, Node](), {edge.key: edge for edge in stored}, set()
    for key, node in nodes.items():
        for record in _implied(node, nodes.get(node.intent_id), goals):
            if isinstance(record, Edge):
                edge = edges.setdefault(record.key, record)
                if edge is not record and edge.edge_type in VERDICTS and shown[edge.source].helper:
                    edges[edge.key] = replace(edge, rationale=record.rationale)
            else:
                kept = nodes.get(record.key, record)
                shown[record.key] = replace(kept, title=record.title) if kept.helper else kept
                implied.add(record.key)
        shown.setdefault(key, node)
    graph = Graph(shown, edges.values())
    for node_type in ("option", "goal"):  # options go first, as that can leave their goal with nothing under it
        spare = {key for key, one in graph.nodes.items() if one.helper and one.node_type == node_type} - implied
        if spare := spare - {edge.source for edge in graph.edges if edge.edge_type not in VERDICTS}:
            graph = graph.among(node for key, node in graph.nodes.items() if key not in spare)
    return graph


def implied_by(decisions: Iterable[Node], nodes: Mapping[str, Node]) -> Iterator[Node | Edge]:
    """The goals, options and edges that follow from some decisions, among the nodes of their graph."""
    goals = _stored_goals(nodes)
    for decision in decisions:
        yield from _implied(decision, nodes.get(decision.intent_id), goals)


def retitled_option(before: Entity, after: Entity, find: Callable[[str], object]) -> Node | None:
    """The stored option that stands for a decision, with that one's new title. One that was given its own keeps it."""
    if not (isinstance(before, Node) and isinstance(after, Node)) or before.title == after.title:
        return None
    option = find(_key("option", after.change_id, "chosen", ""))
    if isinstance(option, Node) and not option.deleted_at and option.title == shorten(before.title):
        return replace(option, title=shorten(after.title))
    return None


def _stored_goals(nodes: Mapping[str, Node]) -> dict[tuple[str, str], str]:
    return {(one.branch, one.title): key for key, one in nodes.items() if one.helper and one.node_type == "goal"}


def _implied(decision: Node, intent: Node | None, goals: Mapping[tuple[str, str], str]) -> Iterator[Node | Edge]:
    if not decision.is_decision or decision.is_adr:
        return
    goal = intent.change_id if intent and intent.node_type == "goal" else ""
    if decision.context and not (intent and goal and intent.title.casefold() == decision.context.casefold()):
        known = goals.get((decision.branch, shorten(decision.context)))
        key = known or _key("goal", decision.branch, goal, decision.context)
        yield from _helper(decision, key, "goal", decision.context, "active", goal)
        goal = key
    if goal and not decision.rejected:
        yield Edge(source=goal, target=decision.change_id)
    verdicts = [("chosen", decision.title, decision.rationale)] * bool(
        decision.rejected and decision.kind != "abandoned"
    )
    for lost in decision.rejected[:_MOST_OPTIONS]:
        verdicts.append(("rejected", lost.option, ": ".join(filter(None, [lost.constraint, lost.reason]))))
    for verdict, title, reason in verdicts:
        status, name = ("completed", "") if verdict == "chosen" else ("rejected", title.casefold())
        key = _key("option", decision.change_id, verdict, name)
        yield from _helper(decision, key, "option", title, status, goal)
        yield Edge(source=key, target=decision.change_id, edge_type=verdict, rationale=shorten(reason))


def _key(*identity: str) -> str:
    """It follows from what a helper stands for, so that every machine derives the same."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, "\n".join(identity)))


def _helper(of: Node, key: str, node_type: str, title: str, status: str, parent: str) -> Iterator[Node | Edge]:
    yield Node(
        change_id=key,
        id=f"{node_type}-x{key[:6]}",
        node_type=node_type,
        title=shorten(title),
        status=status,
        source=of.source,
        branch=of.branch,
        created_at=of.created_at,
        private=of.private,
        helper=True,
    )
    if parent:
        yield Edge(source=parent, target=key)
