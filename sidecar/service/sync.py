"""Sharing a workspace through git."""

from pathlib import Path

from msgspec.structs import replace

from sidecar.formats.config import FOLDER, GRAPH, LITTER
from sidecar.formats.conflicts import FOR_A_PERSON, UNMERGED
from sidecar.model.edits import differences
from sidecar.model.errors import DecideError, RefusedError
from sidecar.model.records import READ_FROM_FILE, Caller, Node, Value
from sidecar.model.results import Problem
from sidecar.repo import wiring
from sidecar.repo.checkout import Checkout
from sidecar.sharing import conflicts, following, link, overruled, unshared
from sidecar.workspace.helpers import retitled_option
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot
from sidecar.workspace.writing import writing


class Synced(Value, frozen=True):
    """What a sync did, or would do."""

    is_preview: bool
    shared: list[Node]
    edited: list[str]
    """The ids whose files take an edit that was made where the file was not."""
    received: int
    """Records that the table took note of, for their history and local numbers."""
    left: unshared.Unshared
    problems: list[Problem]
    written: list[str] = []
    repaired: list[str] = []
    overruled: dict[str, list[str]] = {}
    """By id, the fields in which an edit lost to a later one that was made without seeing it."""
    is_ignored: bool = False
    unstaged: list[str] = []
    """Files whose change the commit that is being made would leave out."""

    @property
    def changes_files(self) -> bool:
        return bool(self.written or self.repaired)


def sync(project: Project, caller: Caller, *, every_branch: bool = False) -> Synced:
    """Repair conflicts, bring files up to date with edits made without them, and write what is not yet shared."""
    checkout, caller = _checkout(project), replace(caller, via="sync")
    repaired, lost = _repair(project, caller)
    with writing(project, caller) as change:
        snapshot, problems, shared = change.snapshot, [], []
        edited = list(following.unwritten(snapshot))
        for record in following.news(snapshot, for_a_server=is_linked(project)):
            change.keep(record, READ_FROM_FILE)
        for node in (seen := _unseen(snapshot)):
            change.keep(node, READ_FROM_FILE, in_file=True)
        for option in _retitled(snapshot, seen):
            change.update(option)
        left = unshared.of(snapshot, every_branch)
        edited_keys = {record.key for record in edited}
        change.load([record.key for record in left.records])
        for record in (*edited, *left.records):
            try:
                if record.key in snapshot.files.digests or record.key in edited_keys:
                    change.write_file(record, "written to its file")
                elif written := change.current(record.key):
                    shared.append(change.give_file(written))
            except DecideError as error:
                problems.append(Problem(record.path or FOLDER, f"{overruled.label(record)} was not written. {error}"))
    paths = sorted(change.files)
    project.snapshot()  # keeps what was just parsed, or the next hook would have to read every new file
    if (checkout.root / GRAPH).exists():
        wiring.register_merge_driver(checkout)
    ignored = checkout.paths("ls-files", "-z", "-oi", "--exclude-standard", "--", FOLDER) if paths else ()
    return Synced(
        is_preview=False,
        shared=[record for record in shared if isinstance(record, Node)],
        edited=list(map(overruled.label, edited)),
        received=len(seen),
        left=left,
        problems=[*problems, *map(_left_over, snapshot.problems), *conflicts.half_deleted(checkout)],
        written=paths,
        repaired=repaired,
        overruled=lost | overruled.unreported(project),
        is_ignored=not change.files.keys().isdisjoint(ignored),
    )


def _left_over(problem: Problem) -> Problem:
    return replace(problem, message=FOR_A_PERSON) if problem.message == UNMERGED else problem


def preview(project: Project, *, every_branch: bool = False, staged: bool = False) -> Synced:
    """What `sync` would do and, with `staged`, what is yet to be staged. It writes nothing."""
    from sidecar.formats.decision_file import path_for

    checkout, snapshot = _checkout(project), project.snapshot()
    edited, left = list(following.unwritten(snapshot)), unshared.of(snapshot, every_branch)
    shared = [record for record in left.records if isinstance(record, Node)]
    shared = [replace(node, path=path_for(node) if node.is_decision else GRAPH) for node in shared]
    seen = _unseen(snapshot)
    options = [option for option in _retitled(snapshot, seen) if option.key in snapshot.filed]
    paths = {record.path for record in (*edited, *shared, *options)}
    paths |= {GRAPH} if len(left.records) > len(shared) else set()
    repairs = [one.path for one in snapshot.problems if conflicts.repaired(checkout, snapshot.stored, one.path)]
    names = list(map(overruled.label, edited))
    problems = [*snapshot.problems, *conflicts.half_deleted(checkout)]
    done = Synced(True, shared, names, len(seen), left, problems, sorted(paths), repairs)
    return replace(done, unstaged=_unstaged(checkout)) if staged else done


def _unstaged(checkout: Checkout) -> list[str]:
    """Settings and the baseline count too, but not an editor's swap and lock files."""
    paths = checkout.paths("ls-files", "-z", "--others", "--modified", "--exclude-standard", "--", FOLDER)
    endings = (".md", ".yaml", ".yml", ".toml", ".txt", GRAPH)
    return sorted({path for path in paths if path.lower().endswith(endings) and not Path(path).name.startswith(LITTER)})


def unshared_keys(snapshot: Snapshot) -> set[str]:
    """The change_ids of the nodes that teammates can't see until a `sync`. With a team server, they see them all."""
    if not snapshot.project.checkout or is_linked(snapshot.project):
        return set()
    return {record.key for record in unshared.of(snapshot, False).records if isinstance(record, Node)}


def unshared_checks(snapshot: Snapshot) -> list[Node]:
    """The decisions that fail lint here and not in CI, for want of a `sync`. A team server doesn't help CI."""
    records = unshared.of(snapshot, False).records if snapshot.project.checkout else ()
    nodes = (record for record in records if isinstance(record, Node) and record.in_force)
    return [node for node in nodes if any(check.severity != "info" for check in node.checks)]


def is_linked(project: Project) -> bool:
    return link.file(project.sidecar.home, project.name).exists()


def install_hook(project: Project) -> Path:
    return wiring.install_hook(_checkout(project))


def merge_files(base: Path, ours: Path, theirs: Path) -> None:
    """Git's merge driver for graph.json."""
    conflicts.merge_graphs(base, ours, theirs)


def _checkout(project: Project) -> Checkout:
    if not project.checkout:
        raise RefusedError("Decisions are shared through a git repository. Run this in one, or pass its path.")
    return project.checkout


def _unseen(snapshot: Snapshot) -> list[Node]:
    """The filed nodes that say something else than the table last saw."""
    nodes = [node for node in snapshot.files.nodes.values() if not node.is_adr]
    known = {record.key: record for record in snapshot.stored.records([node.key for node in nodes])}
    return [node for node in nodes if not (old := known.get(node.key)) or not old.path or differences(old, node)]


def _retitled(snapshot: Snapshot, seen: list[Node]) -> list[Node]:
    """The stored options of those whose titles were edited by hand, with the new titles."""
    earlier = snapshot.stored.records([node.key for node in seen])
    options = (retitled_option(old, snapshot.files.nodes[old.key], snapshot.by_key) for old in earlier)
    return list(filter(None, options))


def _repair(project: Project, caller: Caller) -> tuple[list[str], dict[str, list[str]]]:
    """Settle conflict markers. Returns the files repaired, and by id the fields that were overruled in any merge."""
    checkout = _checkout(project)
    paths = sorted({problem.path for problem in project.snapshot().problems})
    repairs = {path: found for path in paths if (found := conflicts.repaired(checkout, project.log.stored, path))}
    contests = conflicts.unreported(checkout) + [one for _, some in repairs.values() for one in some]
    if repairs or contests:
        with writing(project, caller) as change:
            change.files |= {path: text.encode() for path, (text, _) in repairs.items()}
            for contest in contests:
                change.keep(contest.earlier, READ_FROM_FILE, lost=True)
    conflicts.forget(checkout)
    return list(repairs), {overruled.label(one.earlier): list(one.overruled) for one in contests if one.overruled}
