"""What an editor's sidebar, pick lists and pages show. It passes the snapshot that it last saw."""

import posixpath
from collections import Counter
from itertools import islice
from typing import NamedTuple

from sidecar.indexes.lookup import by_prefix, by_words
from sidecar.model.query import DECISIONS
from sidecar.model.records import Check, Node
from sidecar.relevance.anchors import places
from sidecar.workspace.cache import cached
from sidecar.workspace.snapshot import Snapshot
from sidecar.workspace.story import story

__all__ = ["by_prefix", "by_words", "places", "story"]

NOT_IN_FORCE = "out"
_ORDER = ("checked", "open", "guidance", NOT_IN_FORCE)


class Group(NamedTuple):
    is_adr: bool
    source: str
    """The folder or log that its decisions are in, or else where they are kept."""
    enforcement: str


class _Entry(NamedTuple):
    key: str
    label: str
    group: Group
    actions: tuple[str, ...]


def unshared(snapshot: Snapshot) -> set[str]:
    from sidecar.service import sync  # the editor starts without it

    return sync.unshared_keys(snapshot)


def actions(snapshot: Snapshot, node: Node) -> tuple[str, ...]:
    """What can be done to a decision as it stands."""
    possible = {
        "edit": True,
        "supersede": node.in_force,
        "deprecate": node.in_force or node.status == "proposed",
        "activate": not node.in_force and not (node.status == "superseded" and snapshot.replacements(node)),
        "delete": not node.is_adr,
    }
    return tuple(name for name, can in possible.items() if can)


def written_checks(snapshot: Snapshot, node: Node) -> list[Check]:
    """As their author wrote them. Those of another branch's decision are shown as only advising."""
    written = snapshot.as_written(node.change_id) if node.elsewhere else node
    return [check for check in (written if isinstance(written, Node) else node).checks if not check.derived]


def open_to(snapshot: Snapshot, action: str, text: str, limit: int) -> list[Node]:
    """The decisions that an action can be done to, and whose id and title hold some words."""
    words = text.casefold().split()
    found = (one for one in _entries(snapshot) if action in one.actions and all(word in one.label for word in words))
    return _nodes(snapshot, list(islice(found, limit)))


def groups(snapshot: Snapshot) -> dict[Group, int]:
    """How many decisions there are from each source, by enforcement.

    ADRs, which tend to be many, follow the others, with the largest source first. Those not in force come last.
    """
    sizes = Counter(one.group for one in _entries(snapshot))
    in_force = Counter(one.source for one in sizes.elements() if one.enforcement != NOT_IN_FORCE)

    def place(one: Group) -> tuple[bool, bool, int, str, int]:
        is_out = one.enforcement == NOT_IN_FORCE
        return is_out, one.is_adr, -in_force[one.source], one.source, _ORDER.index(one.enforcement)

    return {group: sizes[group] for group in sorted(sizes, key=place)}


def in_group(snapshot: Snapshot, source: str, enforcement: str, limit: int) -> list[Node]:
    found = (one for one in _entries(snapshot) if one.group[1:] == (source, enforcement))
    return _nodes(snapshot, list(islice(found, limit)))


def _nodes(snapshot: Snapshot, entries: list[_Entry]) -> list[Node]:
    nodes = snapshot.by_keys([one.key for one in entries])
    return [nodes[one.key] for one in entries if one.key in nodes]


@cached
def _entries(snapshot: Snapshot) -> list[_Entry]:
    """Those in force first, and then by id."""
    entries = [
        _Entry(node.change_id, f"{node.id} {node.title}".casefold(), _group(node), actions(snapshot, node))
        for node in snapshot.each(DECISIONS)
    ]
    return sorted(entries, key=lambda one: (one.group.enforcement == NOT_IN_FORCE, one.label))


def _group(node: Node) -> Group:
    if node.elsewhere:
        source = "Other branches"
    elif node.path:
        source = node.path if node.entry else (posixpath.dirname(node.path) or ".") + "/"
    else:
        source = "Global" if node.is_global else "Not in a file"
    return Group(
        node.is_adr and not source.startswith(".decisions/"),
        source,
        node.enforcement if node.in_force else NOT_IN_FORCE,
    )
