"""What counts in a checkout and is not yet in its files."""

from sidecar.model.graph import ends
from sidecar.model.records import Entity, Node, Value
from sidecar.workspace.cache import cached
from sidecar.workspace.snapshot import Snapshot

_STEPS = ("action", "outcome", "observation", "revisit")


class Unshared(Value, frozen=True):
    records: list[Entity]
    elsewhere: int
    """Nodes that are left, because they belong to another branch."""
    awaited: int
    """Nodes that are left, because git will bring their files."""


@cached
def of(snapshot: Snapshot, every_branch: bool) -> Unshared:
    wanted = (None, "lost file", *(["elsewhere"] if every_branch else []))
    nodes = {node.key: node for node in snapshot.each()}
    edges = snapshot.edges()
    steps = {key for key, node in nodes.items() if node.node_type in _STEPS}
    linked = ends(edge for edge in edges if edge.source in steps or edge.target in steps)
    unfiled = [node for key, node in nodes.items() if key not in snapshot.filed and node.may_be_shared]
    unfiled = [node for node in unfiled if not node.helper or node.key in linked]  # format 1 stored every helper
    places = [snapshot.standing.get(node.key) for node in unfiled]
    new: list[Node] = [node for node, place in zip(unfiled, places, strict=True) if place in wanted]

    shared = snapshot.filed | {node.key: node for node in new}
    themes = {name.casefold() for node in shared.values() for name in node.themes}
    others: list[Entity] = [edge for edge in edges if edge.source in shared and edge.target in shared]
    others += [theme for theme in snapshot.themes() if theme.name.casefold() in themes]
    others = [
        one for one in others if one.key not in snapshot.files.others and snapshot.standing.get(one.key) in wanted
    ]
    return Unshared([*new, *others], 0 if every_branch else places.count("elsewhere"), places.count("awaiting file"))
