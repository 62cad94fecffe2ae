"""Adding nodes and edges, and changing direction."""

import re
import uuid
from collections.abc import Sequence
from itertools import chain
from typing import ClassVar

from msgspec.structs import replace
from pydantic import Field

from sidecar.indexes import similar, vectors
from sidecar.model.errors import InvalidError, NotFoundError, RefusedError
from sidecar.model.graph import SUPERSEDES, advice, edge_type_named
from sidecar.model.records import EDGE_TYPES, Caller, Edge, Node, NodeType, Value
from sidecar.model.results import Arrow, Neighbours
from sidecar.model.wording import shorten
from sidecar.service import decisions
from sidecar.service.arguments import DecisionFields, Word
from sidecar.service.drafts import with_fields
from sidecar.service.graph.cycles import refuse_cycle
from sidecar.workspace.change import Change
from sidecar.workspace.project import Project
from sidecar.workspace.retries import call_digest, retried
from sidecar.workspace.snapshot import Snapshot
from sidecar.workspace.story import IMPLIED_COMMIT
from sidecar.workspace.upsert import existing, upsert
from sidecar.workspace.writing import writing

_OF_ANY_NODE = {"decision", "description", "rationale", "status", "confidence", "files", "themes", "source"}


class NodeFields(DecisionFields):
    """`decision` is the title. Only a decision takes the fields that are particular to one."""

    decision: str = Field("", min_length=1)
    commit: str = Field("", description="The commit of the work: a hash or HEAD")
    prompt: str = Field("", description="The user's request, word for word")


class NewNode(NodeFields):
    synonyms: ClassVar = {"type": "node_type", "parent": "parent_id"}

    node_type: Word[NodeType] = Field(alias="node_type")
    parent_id: str = Field("", alias="parent_id", description="The node that leads to it")
    edge_type: str = Field("leads_to", alias="edge_type")
    took_from: str = Field("", alias="took_from", description="The node whose idea you borrowed")
    why: str = Field("", description="Rationale of that edge")


class Linked(Value, frozen=True):
    arrow: Arrow
    added: bool
    advice: str


class Created(Value, frozen=True):
    node: Node
    links: Sequence[Linked] = ()
    neighbours: Neighbours = Neighbours()
    retry: bool = False

    @property
    def advice(self) -> str:
        return next((link.advice for link in self.links if link.advice), "")


class Pivoted(Value, frozen=True):
    superseded: Node
    steps: list[Node]
    """The observation and the revisit."""
    node: Node
    retry: bool


def add_node(project: Project, caller: Caller, fields: NewNode) -> Created:
    """Add a node, and the edges from its parent and from what it borrows, in one commit."""
    if not fields.decision:
        raise InvalidError("Give the node a title.")
    if fields.why and not (fields.took_from or fields.parent_id):
        raise InvalidError("`why` is the rationale of an edge, so it needs `took_from` or `parent_id`.")
    blank = decisions.blank(caller, fields.kind) if fields.node_type == "decision" else _step(caller, fields.node_type)
    snapshot = project.snapshot()
    draft = _with_fields(snapshot, blank, fields)
    wanted = [
        (fields.parent_id, _edge_type(fields.edge_type), "" if fields.took_from else fields.why),
        (fields.took_from, "took_from", fields.why),
    ]
    links = [(snapshot.get(name).change_id, kind, why) for name, kind, why in wanted if name]
    call = call_digest(caller, draft, *chain.from_iterable(links))
    embedded = vectors.for_nodes(snapshot, [draft]) if draft.is_decision else []
    neighbours = similar.around(snapshot, draft, embedded) if draft.is_decision else Neighbours()
    with writing(project, caller) as change:
        if earlier := retried(change.project, call):
            return Created(earlier, retry=True)
        node = change.create(draft, call=call)
        edges = [_put_edge(change, change.snapshot.get(key), node, kind, why) for key, kind, why in links]
        change.add_vectors(embedded)
    return Created(node, edges, neighbours)


def _step(caller: Caller, node_type: str) -> Node:
    """A node of any type but decision, with nothing said yet."""
    return replace(decisions.blank(caller), node_type=node_type, status="pending", extra={IMPLIED_COMMIT: True})


def _with_fields(snapshot: Snapshot, node: Node, fields: NodeFields) -> Node:
    particular = fields.given - _OF_ANY_NODE
    if particular and not node.is_decision:
        raise InvalidError(
            f"Only a decision takes {', '.join(sorted(particular))}; this node's type is {node.node_type}."
        )
    node = with_fields(snapshot, node, fields)
    if fields.commit:
        extra = {name: value for name, value in node.extra.items() if name != IMPLIED_COMMIT}
        node = replace(node, commit=_commit(snapshot.project, fields.commit), extra=extra)
    return replace(node, extra=node.extra | {"prompt": fields.prompt}) if fields.prompt else node


def _commit(project: Project, revision: str) -> str:
    """A name such as HEAD will mean something else tomorrow, so only a hash is stored."""
    if project.checkout and revision.isprintable():
        revision = project.checkout.commit_named(revision) or revision
    if not re.fullmatch("[0-9a-fA-F]{7,64}", revision):
        raise InvalidError(f"{revision[:80]!r} is not a commit that is known here. Give its hash.")
    return revision.lower()


def update_node(project: Project, caller: Caller, reference: str, fields: NodeFields) -> Node:
    if not fields.model_fields_set & NodeFields.model_fields.keys():
        raise InvalidError("Give at least one field to change, such as title, status or confidence.")
    snapshot = project.snapshot()
    return decisions.revise_from(snapshot, caller, reference, lambda old: _with_fields(snapshot, old, fields))


def _edge_type(text: str) -> str:
    edge_type = edge_type_named(text)
    if edge_type == SUPERSEDES:
        raise InvalidError("A supersedes edge can't be linked by hand. Pivot, or add a decision that `supersedes` it.")
    if edge_type not in EDGE_TYPES:
        raise InvalidError(f"{text[:80]!r} is not an edge type. Use one of: {', '.join(EDGE_TYPES)}.")
    return edge_type


def link(project: Project, caller: Caller, source: str, target: str, edge_type: str, rationale: str = "") -> Linked:
    """Add an edge. One that is there already only takes the new rationale."""
    edge_type = _edge_type(edge_type)
    keys = [node.change_id for node in map(project.snapshot().get, (source, target))]
    with writing(project, caller) as change:
        above, below = map(change.snapshot.get, keys)
        if not existing(change, Edge(source=above.change_id, target=below.change_id, edge_type=edge_type)):
            refuse_cycle(change.snapshot, above, below)
        return _put_edge(change, above, below, edge_type, rationale.strip())


def _put_edge(change: Change, source: Node, target: Node, edge_type: str = "leads_to", rationale: str = "") -> Linked:
    edge = Edge(source=source.change_id, target=target.change_id, edge_type=edge_type, rationale=rationale)
    added = not existing(change, edge)
    return Linked(Arrow(upsert(change, edge), source, target), added, advice(source, target, edge_type))


def unlink(project: Project, caller: Caller, source: str, target: str, edge_type: str = "") -> list[Arrow]:
    """Remove the edges from one node to another: all, or those of a type."""
    above, below = map(project.snapshot().get, (source, target))
    edge_type = edge_type_named(edge_type)
    with writing(project, caller) as change:
        edges = [
            change.delete(edge)
            for edge in change.snapshot.edges([above.change_id])
            if (edge.source, edge.target) == (above.change_id, below.change_id) and edge_type in ("", edge.edge_type)
        ]
    if not edges and below.change_id in above.supersedes:
        raise RefusedError(f"{above.id} supersedes {below.id}. That is a field of the decision: edit its `supersedes`.")
    if not edges:
        raise NotFoundError(f"There is no such edge from {above.id} to {below.id}.")
    return [Arrow(edge, above, below) for edge in edges]


def pivot(project: Project, caller: Caller, reference: str, observation: str, fields: NodeFields) -> Pivoted:
    """Replace an approach in one commit: old → observation → revisit → new decision, which supersedes the old.

    The new decision keeps the old one's scope, files and themes. Its checks and constraints are its own.
    """
    observation = observation.strip()
    if not (observation and fields.decision):
        raise InvalidError("A pivot needs both what was observed and the new decision.")
    snapshot = project.snapshot()
    old = snapshot.get(reference)
    kept = replace(decisions.blank(caller), scope=old.scope, files=old.files, themes=old.themes)
    draft = _with_fields(snapshot, kept, fields)
    supersedes = tuple(dict.fromkeys([old.change_id, *draft.supersedes]))
    draft = replace(draft, rationale=draft.rationale or observation, supersedes=supersedes)
    call = call_digest(caller, draft, "pivot", observation)
    embedded = vectors.for_nodes(snapshot, [draft])
    with writing(project, caller) as change:
        earlier = retried(change.project, call)
        if not earlier:
            _stage_pivot(change, change.snapshot.get(old.change_id), observation, draft, call)
            change.add_vectors(embedded)
    new = (earlier or draft).change_id
    step_keys = _step_ids(new).values()
    nodes = change.project.snapshot().by_keys([old.change_id, *step_keys, new])
    steps = [nodes[key] for key in step_keys if key in nodes]
    return Pivoted(nodes.get(old.change_id, old), steps, nodes.get(new, earlier or draft), retry=bool(earlier))


def _step_ids(decision: str) -> dict[str, str]:
    """The change_ids of a pivot's other nodes follow from its decision's, so that a retry finds them."""
    return {name: str(uuid.uuid5(uuid.UUID(decision), name)) for name in ("observation", "revisit")}


def _stage_pivot(change: Change, old: Node, observation: str, draft: Node, call: str) -> None:
    if successors := change.snapshot.replacements(old):
        raise RefusedError(f"{old.id} has been replaced by {successors[0].id}. Pivot from that one.")
    titles = {"observation": observation, "revisit": f"Reconsider: {shorten(old.title)}"}
    seen, revisit = (
        change.create(replace(_step(change.caller, name), change_id=key, title=titles[name], status="completed"))
        for name, key in _step_ids(draft.change_id).items()
    )
    _put_edge(change, old, seen)
    _put_edge(change, seen, revisit, rationale="" if draft.rationale == observation else draft.rationale)
    _put_edge(change, revisit, change.create(draft, call=call))
