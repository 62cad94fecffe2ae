"""Sharing a workspace through git: reconciling its table with `.decisions/`."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from sidecar.disk.files import Signature, read_text, signature, write_atomic
from sidecar.disk.repo_text import text_at
from sidecar.formats import config, conflicts, graph_file
from sidecar.model import clock
from sidecar.model.errors import DecideError, RefusedError
from sidecar.model.limits import IMPORT_BYTES
from sidecar.model.records import Caller, Edge, Entity, Node, Revision, Theme
from sidecar.model.results import Problem
from sidecar.repo import wiring
from sidecar.repo.checkout import Checkout
from sidecar.sharing import merge
from sidecar.sharing.graph_merges import GraphMerges, by_key
from sidecar.sharing.merging import Merge, by_handle, keep_in_history, renumber
from sidecar.sharing.renumbering import Clash, follow
from sidecar.sharing.sync_report import Report
from sidecar.workspace.cache import cached
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot
from sidecar.workspace.writing import Change, writing

_ATTRIBUTES = f"{config.FOLDER}/.gitattributes"
_READ = "read from file"


def sync(project: Project, caller: Caller, *, every_branch: bool = False) -> Report:
    """Take in what the files say, settle clashes of handles, and write what is not yet shared."""
    checkout, report = _checkout(project), Report()
    caller = replace(caller, via="sync")
    _repair_decisions(project, caller, report)
    with writing(project, caller) as change:
        clashes = _Reconciliation(change, checkout, report).run(every_branch)
    GraphMerges(checkout).note_sync()
    references = follow(change.project, clashes)
    report.references, report.unclear = references.updated, references.unclear
    report.problems += change.project.snapshot().problems
    if signature(checkout.root / graph_file.PATH):
        wiring.register_merge_driver(checkout)
    if report.written and checkout.paths("ls-files", "-z", "-oi", "--exclude-standard", "--", config.FOLDER):
        report.notice = f"Git ignores files in {config.FOLDER}/, so they won't reach anyone. See your .gitignore."
    return report


def preview(project: Project, caller: Caller, *, every_branch: bool = False) -> Report:
    """What `sync` would do. It writes nothing."""
    report = Report(is_preview=True, problems=list(project.snapshot().problems))
    _Reconciliation(Change(project, caller), _checkout(project), report).run(every_branch)
    return report


def unshared(project: Project) -> set[str]:
    """The change_ids of the nodes that `sync` would share from this branch, without those that we wrote as helpers."""
    if not (checkout := project.checkout):
        return set()
    return _to_share(project.snapshot(), checkout, checkout.branch(), signature(checkout.root / graph_file.PATH))


@cached
def _to_share(snapshot: Snapshot, checkout: Checkout, branch: str, _graph: Signature) -> set[str]:
    try:
        listed = {record.key for record in graph_file.read(_graph_text(checkout))}
    except DecideError:
        listed = set()
    return {node.key for node in _unshared(snapshot.each(), listed) if node.branch in ("", branch) and not node.helper}


def install_hook(project: Project) -> Path:
    return wiring.install_hook(_checkout(project))


def merge_files(base: Path, ours: Path, theirs: Path) -> None:
    """Git's merge driver for graph.json. The result replaces `ours`."""
    records, contests = merge.three_way(*(by_key(read_text(file, IMPORT_BYTES)) for file in (base, ours, theirs)))
    write_atomic(ours, graph_file.write(records).encode())
    if contests and (checkout := Checkout.containing(ours.resolve())):
        GraphMerges(checkout).report_later(contests)


def _checkout(project: Project) -> Checkout:
    if not project.checkout:
        raise RefusedError("Decisions are shared through a git repository. Run this in one, or pass its path.")
    return project.checkout


def _graph_text(checkout: Checkout) -> str:
    return text_at(checkout.root, graph_file.PATH, IMPORT_BYTES)


def _alike(one: Entity, other: Entity) -> bool:
    """The same revision, whoever is named as its author: a team server names the token that sent it."""
    return merge.same(replace(one, author=other.author), other)


def _unshared(nodes: Iterable[Node], listed: Collection[str]) -> Iterator[Node]:
    return (node for node in nodes if not (node.path or node.is_global or node.deleted_at or node.key in listed))


def _repair_decisions(project: Project, caller: Caller, report: Report) -> None:
    """Settle the conflicts in decision files. Where times can't tell which edit is later, a person must."""
    from sidecar.workspace.files.record_text import settled

    for path in sorted({problem.path for problem in project.snapshot().problems}):
        if found := settled(_checkout(project), path):
            text, contest = found
            with writing(project, caller) as change:
                _note(contest, change, report)
                change.files[path] = text.encode()
            report.repaired.append(path)


def _note(contest: merge.Contest, change: Change, report: Report) -> None:
    keep_in_history(change, earlier := contest.earlier, _READ)
    if contest.overruled and isinstance(earlier, Node) and not earlier.helper:
        report.overruled[earlier.id] = sorted({*report.overruled.get(earlier.id, ()), *contest.overruled})


class _Reconciliation:
    """Stages all that a sync does."""

    def __init__(self, change: Change, checkout: Checkout, report: Report) -> None:
        self._change = change
        self._checkout = checkout
        self._report = report
        self._merges = GraphMerges(checkout)
        self._stored = {record.key: record for record in change.snapshot.stored.records()}

    def run(self, every_branch: bool) -> list[Clash]:
        change, report = self._change, self._report
        text = _graph_text(self._checkout)
        listed, contests = self._merges.read(text)
        self._read_decisions()
        self._read_graph(listed)
        for contest in contests:
            _note(contest, change, report)
        report.received = len(self._staged())
        keys = {record.key for record in listed}
        clashes = self._settle_handles(keys)
        graph = self._share(keys, every_branch)
        graph |= {record.key: record for record in listed if _alike(graph[record.key], record)}
        if has_markers := conflicts.first_line(text):
            report.repaired.append(graph_file.PATH)
        if has_markers or len(graph) != len(listed) or any(graph[record.key] != record for record in listed):
            change.files[graph_file.PATH] = graph_file.write(graph.values()).encode()
            if wiring.ATTRIBUTE not in (attributes := text_at(self._checkout.root, _ATTRIBUTES)):
                change.files[_ATTRIBUTES] = f"{attributes.rstrip()}\n{wiring.ATTRIBUTE}\n".lstrip().encode()
        report.written = sorted(change.files)
        return [replace(c, nodes=tuple(self._current(node) for node in c.nodes)) for c in clashes]

    def _current(self, node: Node) -> Node:
        found = self._change.current(node.key)
        return found if isinstance(found, Node) else node

    def _staged(self) -> dict[str, Entity]:
        revisions = (entry for entry in self._change.entries if isinstance(entry, Revision) and not entry.lost)
        return {revision.record.key: revision.record for revision in revisions}

    def _records(self) -> list[Entity]:
        return list({**self._stored, **self._change.snapshot.filed, **self._staged()}.values())

    def _edited_by_hand(self, record: Entity) -> bool:
        """A person changes the words and leaves the time, so the table knows that time with other words."""
        if (stored := self._stored.get(record.key)) and _alike(stored, record):
            return False
        past = (revision.record for revision in self._change.snapshot.stored.history(key=record.key)) if stored else ()
        twins = [old for old in past if old.updated_at == record.updated_at]
        return not any(_alike(old, record) for old in twins) and (bool(twins) or not record.updated_at)

    def _read_decisions(self) -> None:
        """The file has the last word, so the table only takes note of it."""
        for node in self._change.snapshot.filed.values():
            stored = self._stored.get(node.key)
            if not node.is_adr and not (stored and merge.says_the_same(stored, node)):
                if self._edited_by_hand(node):
                    node = replace(node, updated_at=clock.after(stored.updated_at if stored else ""))
                self._change.keep(node, _READ)

    def _read_graph(self, listed: list[Entity]) -> None:
        change, merging = self._change, Merge(self._change, _READ)
        for record in listed:
            here = change.current(record.key)
            if here and (type(here) is not type(record) or (isinstance(here, Node) and here.is_decision)):
                raise RefusedError(
                    f"{graph_file.PATH} gives another record the change_id {record.key}. Remove its line."
                )
            if self._edited_by_hand(record):
                change.keep(record, _READ, lost=True)  # so that this version of the file is known if it comes again
                edit = replace(record, updated_at=clock.after(here.updated_at if here else ""))
                change.keep(edit, "edited by hand")
            elif not (here and _alike(here, record)):
                merging.take(self._with_unshared_edit(record, here) if here else record)

    def _with_unshared_edit(self, record: Entity, here: Entity) -> Entity:
        """A revision from graph.json, combined with any edit that was made here since the last sync."""
        if any(_alike(past.record, record) for past in self._change.snapshot.stored.history(key=record.key)):
            return record
        base = self._merges.last_synced.get(record.key)
        if not (base and base.updated_at < min(here.updated_at, record.updated_at)):
            return record
        both, contest = merge.combine(base, here, record)
        _note(contest, self._change, self._report)
        return both

    def _settle_handles(self, listed: Collection[str]) -> list[Clash]:
        """An ADR keeps its handle, then what is shared, then the older."""
        change = self._change
        nodes = [r for r in self._records() if isinstance(r, Node) and not r.deleted_at]
        holders = by_handle(node for node in nodes if not node.path or node.key in change.snapshot.filed)
        former = by_handle(
            old
            for key, node in change.snapshot.filed.items()
            if isinstance(old := self._stored.get(key), Node) and old.id != node.id
        )

        def seniority(node: Node) -> tuple[object, ...]:
            is_shared = bool(node.path) or node.key in listed
            return not node.is_adr, not node.is_decision, not is_shared, node.created_at or "9", node.key

        clashes = []
        for handle, rivals in sorted(holders.items()):
            for node in sorted(rivals, key=seniority)[1:]:
                if not node.is_adr:
                    self._report.renumbered.append((handle, renumber(change, node)))
            # One that a teammate has renumbered may still be cited here by the handle that it had.
            if len(decisions := [node for node in (*rivals, *former.get(handle, ())) if node.is_decision]) > 1:
                known = () if handle in former else (node.key for node in rivals if node.key in self._stored)
                clashes.append(Clash(handle, tuple(decisions), tuple(known)))
        return clashes

    def _share(self, listed: set[str], every_branch: bool) -> dict[str, Entity]:
        """Give decisions their files. Returns what graph.json is to hold."""
        records = self._records()
        nodes = {record.key: record for record in records if isinstance(record, Node)}
        shared = listed | self._change.snapshot.filed.keys()
        for node in _unshared(nodes.values(), listed):
            if not every_branch and node.branch not in ("", self._change.caller.branch):
                self._report.elsewhere += not node.helper
            elif ready := self._give_file(node) if node.is_decision else node:
                shared.add(node.key)
                self._report.shared += [] if node.helper else [ready]
        themes = {name.casefold() for key in shared & nodes.keys() for name in nodes[key].themes}

        def belongs(record: Entity) -> bool:
            if isinstance(record, Node):
                return record.key in shared and not record.is_decision
            if isinstance(record, Edge):
                return record.source in shared and record.target in shared
            return isinstance(record, Theme) and record.name.casefold() in themes

        return {r.key: merge.portable(r) for r in records if r.key in listed or (belongs(r) and not r.deleted_at)}

    def _give_file(self, node: Node) -> Node | None:
        from sidecar.formats.decision_file import path_for

        change, node = self._change, replace(node, path=path_for(node))
        if self._report.is_preview:  # it only names the file, and writing its text is most of a sync's work
            change.files[node.path] = b""
            return node
        try:
            change.files |= change.project.files.prepare(node) if change.project.files else {}
        except DecideError as error:
            self._report.problems.append(Problem(node.path, f"{node.id} was not shared. {error}"))
            return None
        return change.keep(node, "shared")
