"""What a decision says in a checkout that is older than its file.

The table's newest revision may be an edit of that file on any branch, so the default branch is asked instead.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from sidecar.disk.files import load_cached, save_cached
from sidecar.model.records import Node, Value
from sidecar.repo import branches
from sidecar.store.stored import Stored
from sidecar.workspace.standing import Place

if TYPE_CHECKING:
    from sidecar.workspace.project import Project


class _OnDefault(Value, frozen=True):
    tip: str
    keys: frozenset[str]
    made_by: str = ""
    nodes: dict[str, Node] = {}


def of(project: "Project", stored: Stored, standing: Mapping[str, Place]) -> dict[str, Node]:
    """By key. An edit that waits for the file counts, and so does a later state that a team server has heard of."""
    waiting = {key for key, place in standing.items() if place == "awaiting file"}
    if not (waiting and (default := _on_default(project, waiting))):
        return {}
    found = {}
    for key, filed in default.nodes.items():
        shared = stored.shared_record(key)
        if isinstance(shared, Node) and (shared.file_says or shared.followed.split(" ")[0] > default.made_by):
            found[key] = shared
        else:
            found[key] = filed
    return {key: node for key, node in found.items() if not node.deleted_at}


def _on_default(project: "Project", waiting: set[str]) -> _OnDefault | None:
    """It is kept on disk until the default branch moves, so a hook runs no git."""
    if not (project.git and project.files):
        return None
    committed, file = project.git.committed(), project.cache / "awaited"
    if not (keys := committed.by_default & waiting):
        return None
    saved = load_cached(file, _OnDefault)
    if not saved or (saved.tip, saved.keys) != (committed.tip, keys):
        nodes = {key: node for key, node in project.files.at_commit(committed.tip).nodes.items() if key in keys}
        saved = _OnDefault(committed.tip, keys, branches.end_of(project.git.checkout, committed.tip), nodes)
        save_cached(file, saved)
    return saved
