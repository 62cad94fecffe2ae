"""A selection of nodes."""

from typing import Literal

from sidecar.model.records import IN_FORCE, Node, Value


class Query(Value, frozen=True):
    """An empty field selects everything."""

    node_type: str = ""
    statuses: tuple[str, ...] = ()
    scope: str = ""
    branch: str = ""
    kind: str = ""
    intent_id: str = ""
    having: Literal["", "checks", "files", "surface"] = ""
    """A field that must not be empty."""

    def accepts(self, node: Node) -> bool:
        return (
            self.node_type in ("", node.node_type)
            and (not self.statuses or node.status in self.statuses)
            and self.scope.casefold() in ("", node.scope.casefold())
            and self.branch in ("", node.branch)
            and self.kind in ("", node.kind)
            and self.intent_id in ("", node.intent_id)
            and (not self.having or bool(getattr(node, self.having)))
        )


EVERY_NODE = Query()
DECISIONS = Query(node_type="decision")
BINDING = Query(node_type="decision", statuses=IN_FORCE)
BINDING_WITH_CHECKS = Query(node_type="decision", statuses=IN_FORCE, having="checks")
