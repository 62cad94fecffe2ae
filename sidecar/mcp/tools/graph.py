"""Tools that read and write the decision graph."""

from typing import ClassVar, Literal

from pydantic import Field

from sidecar.mcp.tool import Call, ToolArguments, WriteArguments, tool
from sidecar.model.errors import InvalidError
from sidecar.model.graph import Direction
from sidecar.model.records import EDGE_TYPES
from sidecar.present import graph_json
from sidecar.present.shapes import Json
from sidecar.service.arguments import Confidence
from sidecar.service.graph import pulse, reads, writes
from sidecar.service.graph.reads import Selection
from sidecar.service.graph.writes import NewNode, NodeFields

MOST_NODES = 200


class AddNode(WriteArguments, NewNode):
    shown: ClassVar[tuple[str, ...]] = (
        *("node_type", "title", "description", "parent_id", "confidence", "files", "commit", "themes"),
        *("project", "branch"),
    )
    unlisted: ClassVar[tuple[str, ...]] = ("confidence", "themes")
    required: ClassVar[tuple[str, ...]] = ("title",)


class Observation(WriteArguments, NewNode):
    synonyms: ClassVar = {"related_to": "parent_id", "tags": "themes"}
    shown: ClassVar[tuple[str, ...]] = ("title", "description", "parent_id", "took_from", "why", "project", "branch")
    unlisted: ClassVar[tuple[str, ...]] = ("why",)
    required: ClassVar[tuple[str, ...]] = ("title",)

    node_type: Literal["observation"] = Field("observation", alias="node_type")


class AddEdge(WriteArguments):
    synonyms: ClassVar = {
        **dict.fromkeys(("from", "from_node_id"), "from_id"),
        **dict.fromkeys(("to", "to_node_id"), "to_id"),
        "type": "edge_type",
        "why": "rationale",
    }

    from_id: str
    to_id: str
    edge_type: str = Field("leads_to", json_schema_extra={"enum": list(EDGE_TYPES)})
    rationale: str = ""


class UpdateNode(WriteArguments, NodeFields):
    synonyms: ClassVar = {"node_id": "id"}
    shown: ClassVar[tuple[str, ...]] = ("id", "title", "description", "status", "confidence", "project", "branch")
    unlisted: ClassVar[tuple[str, ...]] = ("confidence",)

    id: str


class Pivot(WriteArguments, NodeFields):
    synonyms: ClassVar = {"from_id": "id", "new_approach": "decision", "reason": "rationale"}
    shown: ClassVar[tuple[str, ...]] = ("id", "observation", "decision", "rationale", "project", "branch")
    required: ClassVar[tuple[str, ...]] = ("decision",)

    id: str
    observation: str


class QueryNodes(ToolArguments):
    synonyms: ClassVar = {
        **{name: f"{name}_of" for name in ("ancestors", "descendants", "chain")},
        "type": "node_type",
        "query": "search",
    }
    unlisted: ClassVar[tuple[str, ...]] = ("min_confidence", "max_confidence", "theme", "depth")

    node_type: str = ""
    status: str = ""
    branch: str = ""
    theme: str = ""
    search: str = ""
    min_confidence: Confidence | None = None
    max_confidence: Confidence | None = None
    ancestors_of: str = ""
    descendants_of: str = ""
    chain_of: str = ""
    depth: int | None = Field(None, ge=1)
    limit: int = Field(50, ge=1)
    cursor: str = ""

    def selection(self) -> Selection:
        walks: dict[Direction, str] = {"up": self.ancestors_of, "down": self.descendants_of, "both": self.chain_of}
        given = [direction for direction, start in walks.items() if start] or ["both"]
        if len(given) > 1:
            raise InvalidError("Give only one of ancestors_of, descendants_of and chain_of.")
        filters = self.model_dump(include=set(Selection.__struct_fields__))
        return Selection(**filters, start=walks[given[0]], direction=given[0])


class Activity(ToolArguments):
    shown: ClassVar[tuple[str, ...]] = ("project",)

    branch: str = ""
    """Agents pass theirs on every call. The reply covers all branches."""


@tool(
    AddNode,
    "Add a step to the decision graph. Give an action its files.",
)
def add_node(call: Call, arguments: AddNode) -> Json:
    return graph_json.created(writes.add_node(call.project, call.caller, arguments))


@tool(
    Observation,
    "Add an observation to the graph. Search won't find it.",
)
def log_observation(call: Call, arguments: Observation) -> Json:
    return graph_json.created(writes.add_node(call.project, call.caller, arguments))


@tool(AddEdge, "Link two nodes, from the earlier to the later.")
def add_edge(call: Call, arguments: AddEdge) -> Json:
    ends = (arguments.from_id, arguments.to_id)
    return graph_json.linked(writes.link(call.project, call.caller, *ends, arguments.edge_type, arguments.rationale))


@tool(UpdateNode, "Change the given fields of a node.")
def update_node(call: Call, arguments: UpdateNode) -> Json:
    return graph_json.one(writes.update_node(call.project, call.caller, arguments.id, arguments))


@tool(Pivot, "Supersede decision `id` with a new one, given the observation that showed it wrong.")
def pivot(call: Call, arguments: Pivot) -> Json:
    return graph_json.pivoted(writes.pivot(call.project, call.caller, arguments.id, arguments.observation, arguments))


@tool(
    QueryNodes,
    "Find graph nodes and their edges, or walk from the id in ancestors_of, descendants_of or chain_of.",
)
def query_nodes(call: Call, arguments: QueryNodes) -> Json:
    limit = min(arguments.limit, MOST_NODES)
    return graph_json.page(reads.page(call.sidecar, call.reference, arguments.selection(), limit, arguments.cursor))


@tool(Activity, "See what other agents are doing on each branch.")
def check_activity(call: Call, arguments: Activity) -> Json:
    return graph_json.activity(pulse.activity(call.projects))
