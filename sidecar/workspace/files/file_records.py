"""What the files of a checkout or a commit say."""

from sidecar.model.records import Entity, Node, Value
from sidecar.model.results import Problem


class FileRecords(Value, frozen=True):
    nodes: dict[str, Node]
    """By change_id. Each has its `path`."""
    others: dict[str, Entity]
    """The edges, themes and deleted nodes of graph.json, by key."""
    digests: dict[str, str]
    """By key: changes whenever that record does."""
    problems: tuple[Problem, ...] = ()
    notices: tuple[Problem, ...] = ()
    """What was left out or not understood, where that fails nothing."""


NO_FILES = FileRecords({}, {}, {})
