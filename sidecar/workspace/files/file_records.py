"""What the files of a checkout or a commit say."""

from functools import cached_property
from hashlib import sha256
from typing import TypeAlias

import msgspec

from sidecar.formats.config import FOLDER
from sidecar.model.records import Entity, Node
from sidecar.model.results import Problem

MANY_FILES = 1000
_Contents: TypeAlias = tuple[dict[str, Node], dict[str, Entity], dict[str, str]]


class FileRecords(msgspec.Struct, frozen=True, dict=True):
    """The records are decoded when they are first asked for, so a process that needs none pays nothing for them."""

    packed: memoryview
    version: str
    """Changes whenever any record does."""
    size: int
    adr_paths: frozenset[str]
    """The files outside `.decisions/` that hold records."""
    problems: tuple[Problem, ...]
    notices: tuple[Problem, ...]
    """What was left out or not understood, where that fails nothing."""

    @classmethod
    def of(
        cls, contents: _Contents, problems: tuple[Problem, ...] = (), notices: tuple[Problem, ...] = ()
    ) -> "FileRecords":
        packed, (nodes, _, digests) = msgspec.msgpack.encode(contents), contents
        paths = frozenset(node.path for node in nodes.values() if not node.path.startswith(f"{FOLDER}/"))
        records = cls(memoryview(packed), sha256(packed).hexdigest(), len(digests), paths, problems, notices)
        vars(records)["_contents"] = contents
        return records

    @cached_property
    def _contents(self) -> _Contents:
        return msgspec.msgpack.decode(self.packed, type=_Contents)

    @property
    def nodes(self) -> dict[str, Node]:
        """By change_id. Each has its `path`."""
        return self._contents[0]

    @property
    def others(self) -> dict[str, Entity]:
        """The edges, themes and deleted nodes of graph.json, by key."""
        return self._contents[1]

    @property
    def digests(self) -> dict[str, str]:
        """By key: changes whenever that record does."""
        return self._contents[2]


NO_FILES = FileRecords.of(({}, {}, {}))
