"""Graphs as an import leaves them, with none of the checks that a user's write gets."""

from sidecar.model.records import Edge, Node
from sidecar.workspace.writing import writing
from tests.support import CALLER

LONG_AGO = "2020-01-01T00:00:00.000000Z"


def node(key, node_type="action", at=LONG_AGO, **fields):
    return Node(**{"change_id": key, "title": key, "node_type": node_type, "created_at": at, "updated_at": at} | fields)


def edge(source, target, edge_type="leads_to", rationale=""):
    return Edge(source=source, target=target, edge_type=edge_type, rationale=rationale)


def load(repo, *records):
    with writing(repo.project(), CALLER) as change:
        for record in records:
            change.keep(record, "imported")


def titles(nodes):
    return [found["title"] for found in nodes]


def tangle(repo):
    """All that real graphs get wrong at once."""
    load(
        repo,
        node("a", "decision"),
        node("b", "feedback", status="done"),
        node("c", at=""),
        node("gone", deleted_at=LONG_AGO),
        *(edge("a", "b"), edge("b", "c", "considered"), edge("c", "a"), edge("c", "c")),
        *(edge("a", "missing"), edge("gone", "a"), edge("c", "gone")),
    )
