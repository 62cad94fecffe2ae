"""Somewhere to go for every decision: its file in the repository, or else a page in the cache."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from sidecar.lsp import cards
from sidecar.lsp.projects import State
from sidecar.model.records import Node
from sidecar.service import Project, Snapshot, cached, editor_files

_FOOT = "\n---\n\nThis page is generated, and edits to it are lost. `decide edit` changes the decision.\n"


def address(project: Project, node: Node) -> str:
    """The URI of a decision. Call `write` before the editor opens it."""
    return (project.root / node.path if node.path and project.root else _page(project, node)).as_uri()


def link(state: State, node: Node, *, extension: bool) -> str:
    """What a click on a decision leads to: its page in the extension, and its file elsewhere."""
    if extension:
        # VS Code unquotes the arguments twice, which would make a fragment of the %23 in a folder's URI.
        return "command:decide.open?" + quote(json.dumps([state.target(node)]).replace("%", r"\u0025"))
    return address(state.project, node) + (f"#L{node.line}" if node.line else "")


def write(state: State, nodes: Iterable[Node]) -> None:
    for node in nodes:
        if not node.path:
            _write(state.snapshot, node.change_id)


@cached
def _write(snapshot: Snapshot, key: str) -> None:
    if not (node := snapshot.by_key(key)):
        return
    with suppress(OSError):  # with a read-only home, the hover still says it all
        editor_files.write(_page(snapshot.project, node), cards.page(snapshot, node) + _FOOT)


def _page(project: Project, node: Node) -> Path:
    return project.cache / "pages" / f"{quote(node.id[:60], safe='')}.md"
