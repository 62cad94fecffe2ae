"""The names that git's commits hold: paths under `.decisions/`, and the keys that its files give to records."""

from sidecar.formats.config import FOLDER, GRAPH
from sidecar.repo import file_history, history
from sidecar.repo.checkout import Checkout

_KEY = "change_id"


def extended(checkout: Checkout, names: frozenset[str], seen: str, commit: str) -> frozenset[str]:
    """The names in a commit's history, given those in the history of one that was seen before."""
    if seen == commit:
        return names
    if seen and history.descends(checkout, commit, seen):
        return names | in_commits(checkout, file_history.span(commit, seen))
    return in_commits(checkout, file_history.span(commit)) | present(checkout, commit)


def in_commits(checkout: Checkout, commits: list[str]) -> frozenset[str]:
    paths = file_history.touched(checkout, commits, FOLDER)
    keys = file_history.changed_values(checkout, commits, FOLDER, _KEY) if paths else set()
    graph = file_history.lines(checkout, commits, GRAPH) if GRAPH in paths else ""
    return frozenset(paths | keys | _keys(graph))


def present(checkout: Checkout, commit: str) -> frozenset[str]:
    blobs = file_history.blobs_at(checkout, commit, FOLDER)
    graph = checkout.text("cat-file", "blob", blobs[GRAPH]) if GRAPH in blobs else ""
    keys = file_history.values_at(checkout, commit, FOLDER, _KEY) if blobs else set()
    return frozenset(blobs.keys() | keys | _keys(graph))


def has_decision_files(checkout: Checkout, commit: str) -> bool:
    return any(path.endswith((".md", ".yaml")) for path in file_history.blobs_at(checkout, commit, FOLDER))


def _keys(lines: str) -> set[str]:
    if not lines:
        return set()
    from sidecar.formats.graph_file import keys_in

    return keys_in(lines)
