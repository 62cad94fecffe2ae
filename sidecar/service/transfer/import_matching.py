"""Recognising, among the records of an import, those that are already here under another change_id."""

from collections.abc import Iterator

from msgspec.structs import replace

from sidecar.formats.bundle import Bundle, stable_id
from sidecar.model import clock
from sidecar.model.edits import differences
from sidecar.model.records import Document, Edge, Entity, Node
from sidecar.workspace.change import Change


class Known:
    def __init__(self, change: Change, overwrite: bool) -> None:
        self._change = change
        self._overwrite = overwrite
        stored = {record.key: record for record in change.snapshot.stored.records() if isinstance(record, Node)}
        self._nodes = stored | change.snapshot.filed
        self._by_mark: dict[tuple[str, ...], list[Node]] = {}
        for node in sorted(self._nodes.values(), key=lambda node: bool(node.deleted_at)):
            for mark in self._marks(node, loose=True):
                self._by_mark.setdefault(mark, []).append(node)

    def _marks(self, node: Node, *, loose: bool) -> list[tuple[str, ...]]:
        words = " ".join(node.title.replace("`", "").casefold().split())
        marks: list[tuple[str, ...]] = [("made", node.node_type, words, node.created_at)]
        if loose:
            marks += [("words", node.node_type, words, node.scope.casefold()), ("dated", node.id, node.created_at)]
            marks += [("handle", node.id)] if self._overwrite else []
        return [mark for mark in marks if node.id or mark[0] in ("made", "words")]

    def matched(self, bundle: Bundle) -> Iterator[Entity]:
        """The bundle's records, under the change_ids that they have here."""
        nodes = [record for record in bundle.records if isinstance(record, Node)]
        keys = {node.key: node.key for node in nodes if node.key in self._nodes and not bundle.loose_ids}
        taken = set(keys)
        marks = {node.key: self._marks(node, loose=bundle.loose_ids) for node in nodes if node.key not in keys}
        for kind in ("made", "words", "own", "dated", "handle"):  # the surer signs have first pick
            for key, its in marks.items():
                alike = (
                    [key]
                    if kind == "own"
                    else [n.key for m in its if m[0] == kind for n in self._by_mark.get(m, ())[:50]]
                )
                free = next((other for other in alike if other in self._nodes and other not in taken), None)
                if free and key not in keys:
                    taken.add(keys.setdefault(key, free))
        for key in marks.keys() - keys.keys():
            if key in taken:  # its change_id now stands for a record that moved to another id in the source
                keys[key] = stable_id(key, len(self._nodes))
        for record in bundle.records:
            yield self._dated(self._renamed(record, keys), bundle)

    def _renamed(self, record: Entity, keys: dict[str, str]) -> Entity:
        match record:
            case Node():
                supersedes = tuple(keys.get(key, key) for key in record.supersedes)
                return replace(record, change_id=keys.get(record.key, record.key), supersedes=supersedes)
            case Edge():
                return replace(
                    record, source=keys.get(record.source, record.source), target=keys.get(record.target, record.target)
                )
            case Document():
                return replace(record, node=keys.get(record.node, record.node))
        return record

    def _dated(self, record: Entity, bundle: Bundle) -> Entity:
        """A format that can't hold a whole record changes only the fields that it does hold."""
        here = self._change.current(record.key)
        created = record.created_at or (here.created_at if here else clock.now())
        record = replace(record, created_at=created, updated_at=record.updated_at or created)
        if not isinstance(record, Node) or bundle.carried is None:
            return record
        if not isinstance(here, Node):
            return record if "branch" in bundle.carried else replace(record, branch=self._change.caller.branch or "")
        merged = replace(here, **{name: getattr(record, name) for name in bundle.carried})
        merged = replace(merged, files=merged.files or here.files)  # without them, its checks would apply everywhere
        merged = replace(merged, checks=merged.checks or here.checks)
        if not differences(merged, here) and not (bundle.carried and here.deleted_at != record.deleted_at):
            return here
        return replace(merged, updated_at=record.updated_at, deleted_at=record.deleted_at, path="")
