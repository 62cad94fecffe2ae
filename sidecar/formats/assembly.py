"""Putting a checkout's files together into one set of records. It parses nothing, so it is quick to import."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from posixpath import basename
from typing import Any

from msgspec.structs import replace

from sidecar.formats.adr import siblings, tally
from sidecar.formats.adr.lineage import Adr, Beside, settle, with_status
from sidecar.formats.adr.names import Evidence, is_log
from sidecar.formats.adr.notes import apart
from sidecar.formats.config import FOLDER, GRAPH, PATH
from sidecar.model import handles
from sidecar.model.records import STATUSES, Entity, Node, Value
from sidecar.model.results import Problem

OVERLAYS = f"{FOLDER}/overlays"
_A_NOTE = (
    "It is taken for a note beside the ADRs, and not for a decision.",
    "Entries that repeat an ADR's own file, or an entry of another log, are left out.",
)


class Overlay(Value, frozen=True):
    adr: str
    given: tuple[str, ...]
    """The fields of `values` that count. Lists add to the ADR's own, and the rest replace them."""
    values: Node
    without: Node
    was: str = ""
    """The ADR's status when the overlay's was set. If the ADR has moved on since, it has the last word."""

    def over(self, adr: Node) -> Node:
        changes: dict[str, Any] = {}
        for name in Node.__struct_fields__:
            own, value = getattr(adr, name), getattr(self.values, name)
            if isinstance(own, tuple):
                kept = [item for item in own if item not in getattr(self.without, name)]
                changes[name] = (*kept, *(item for item in value if item not in kept))
            elif name in self.given and (name != "status" or self.was in ("", own)):
                changes[name] = value
        return replace(adr, **changes)


class Parsed(Value, frozen=True):
    """What one file holds. All are empty for a file that turned out not to be a record."""

    adrs: tuple[Adr, ...] = ()
    decision: Node | None = None
    overlay: Overlay | None = None
    graph: tuple[Entity, ...] = ()
    problem: Problem | None = None
    notice: Problem | None = None
    beside: tuple[Beside, ...] = ()
    signs: tuple[tally.Sign, ...] = ()


def unreadable(fault: Problem, needed: Evidence) -> Parsed:
    """A file that may well be no record at all is reported, but fails nothing."""
    is_likely = needed < Evidence.BOTH or needed == Evidence.DECLARED_LOG or is_log(fault.path)
    return Parsed(problem=fault) if is_likely else Parsed(notice=fault)


class Assembly:
    def __init__(
        self,
        files: Mapping[str, Parsed],
        oldest_first: Callable[[list[str]], list[str]],
        statuses: Mapping[str, str] | None = None,
        dated: Callable[[list[Node]], list[Node]] = list,
    ) -> None:
        """`statuses` are the meanings of a repository's own status words. `dated` fills in missing dates."""
        self.problems = [file.problem for file in files.values() if file.problem]
        self.notices = [file.notice for file in files.values() if file.notice]
        """What was left out or not understood, where that fails nothing."""
        records, notes = apart([adr for file in files.values() for adr in file.adrs])
        beside = [one for file in files.values() for one in file.beside]
        records = siblings.with_statuses_beside(records, beside)
        records = [with_status(adr, statuses or {}) for adr in siblings.with_shared_labels(records)]
        self.notices += [*siblings.doubts(records), *siblings.copies(records), *siblings.surveys(records)]
        self.notices += dict.fromkeys(Problem(note.node.path, _A_NOTE[bool(note.node.entry)]) for note in notes)
        self.adrs = {node.address: node for node in dated(settle(records, oldest_first))}
        """By address, without their overlays."""
        self.overlays: dict[str, str] = {}
        """The path of each ADR's overlay."""
        self.nodes = {node.change_id: node for node in self.adrs.values()}
        self.others: dict[str, Entity] = {}
        """The edges, themes and deleted nodes of graph.json, by key."""
        for path, file in files.items():
            if file.overlay:
                self._add_overlay(path, file.overlay, files)
            elif file.decision:
                self._add_node(file.decision)
        self._add_graph(files[GRAPH].graph if GRAPH in files else ())
        self._follow_handles()
        self._note_amendments()
        self._note_doubtful_statuses({adr.node.key: adr.replaced_by for adr in records})
        self._note_unexplained_signs(files, [note.node for note in notes])

    def _note_doubtful_statuses(self, replaced_by: Mapping[str, str]) -> None:
        for node in self.nodes.values():
            if replaced_by.get(node.key) and node.in_force and not node.partly_superseded_by:
                message = f'It is superseded by "{replaced_by[node.key][:60]}", which is no record in force here, so '
                message += f"{node.id} stays in force. If it should not, set its status to Superseded."
                self.notices.append(Problem(node.path, message, node.line or 1))
            elif node.is_adr and node.status not in STATUSES:
                message = f'The status "{node.status_text[:60]}" is not understood, so {node.id} is not in force. '
                message += f"Say what it means under [adr.statuses] in {PATH}."
                (self.problems if node.checks else self.notices).append(Problem(node.path, message, node.line or 1))

    def _note_unexplained_signs(self, files: Mapping[str, Parsed], notes: list[Node]) -> None:
        signs = {path: file.signs for path, file in files.items() if file.signs}
        overlays = {address: files[path].overlay for address, path in self.overlays.items()}
        settled = [self.adrs[address].key for address, one in overlays.items() if one and "status" in one.given]
        self.notices += tally.unexplained(signs, self.nodes.values(), notes, settled)

    def _note_amendments(self) -> None:
        for new in [node for node in self.nodes.values() if node.partly_supersedes and node.in_force]:
            for old in filter(None, map(self.nodes.get, new.partly_supersedes)):
                if old.is_adr:
                    self.nodes[old.key] = replace(old, partly_superseded_by=(*old.partly_superseded_by, new.id))

    def _add_overlay(self, path: str, overlay: Overlay, files: Mapping[str, Parsed]) -> None:
        adr = self.adrs.get(overlay.adr)
        if not adr and overlay.adr not in files:  # it may have been moved or renamed
            adrs, text = self.adrs.values(), overlay.values.checked_against
            namesakes = [node for node in adrs if basename(node.address) == basename(overlay.adr)]
            namesakes = namesakes or [node for node in adrs if text and node.text_digest == text]
            adr = namesakes[0] if len(namesakes) == 1 else None
        if not adr:
            self.problems.append(
                Problem(path, f"There is no ADR at {overlay.adr}. Correct `adr`, or remove this file.")
            )
        elif adr.address in self.overlays:
            self.problems.append(Problem(path, f"{self.overlays[adr.address]} is for the same ADR. Keep one."))
        else:
            self.overlays[adr.address] = path
            self.nodes[adr.change_id] = overlay.over(adr)

    def _add_node(self, node: Node) -> None:
        if (first := self.nodes.setdefault(node.change_id, node)) is not node:
            message = f"{first.path} has the same change_id. If one is a new decision, remove its `change_id` line."
            self.problems.append(Problem(node.path, message))

    def _add_graph(self, records: tuple[Entity, ...]) -> None:
        for record in records:
            if isinstance(record, Node) and not record.deleted_at:
                self._add_node(record)
            elif record.key not in self.nodes:
                self.others[record.key] = record

    def _follow_handles(self) -> None:
        """People write `supersedes: adr-003`, and expect that to be all that it takes."""
        successors = [node for node in self.nodes.values() if not self.nodes.keys() >= {*node.supersedes}]
        holders = defaultdict(list)
        for node in self.nodes.values() if successors else ():
            for name in (node.id, handles.long(node)):
                holders[handles.normalise(name)].append(node)
        for node in successors:
            keys = []
            for name in node.supersedes:
                found = [] if name in self.nodes else holders[handles.normalise(name)]
                found = [old for old in found if old.change_id != node.change_id]
                keys.append(found[0].change_id if len(found) == 1 else name)
                if len(found) > 1:
                    choices = " or ".join(map(handles.long, found))
                    self.problems.append(Problem(node.path, f"It supersedes {name}, which two have. Write {choices}."))
            self.nodes[node.change_id] = replace(node, supersedes=tuple(keys))
