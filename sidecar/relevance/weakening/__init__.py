"""What a change weakens. It compares what is enforced before and after, so the route that was taken doesn't matter."""

from collections.abc import Hashable, Sequence
from datetime import datetime

from msgspec.structs import replace

from sidecar.model.weakening import Weakening
from sidecar.relevance.diff import Diff
from sidecar.relevance.weakening import (
    baselining,
    carried,
    detours,
    escapes,
    hiding,
    lost_checks,
    respelling,
    sides,
    waiving,
)
from sidecar.relevance.weakening.edits import Edits
from sidecar.relevance.weakening.sides import Change, Side
from sidecar.repo import branches, unseen
from sidecar.repo.file_history import INDEX
from sidecar.workspace.snapshot import Snapshot


def of(change: Change) -> list[Weakening]:
    if not change.before.binding:
        return []
    edits = Edits(change)
    if change.before.binding != change.after.binding:
        change = replace(change, respelt=respelling.checks(change, edits))
    out_of_reach: dict[Hashable, Weakening] = {}
    for one in (one for route in (escapes, carried, detours, hiding) for one in route.found(change, edits)):
        out_of_reach.setdefault((one.id, one.how, one.path), one)
    return [
        *lost_checks.found(change, edits),
        *waiving.waived(change, edits),
        *baselining.baselined(change),
        *baselining.come_back(change),
        *out_of_reach.values(),
    ]


def between(before: Side, after: Side, changed: Sequence[tuple[str, str]], deadline: float = 0) -> list[Weakening]:
    """For a change that is known only by its files' texts."""
    return of(Change(before, after, changed, deadline))


def since(snapshot: Snapshot, revision: str = "", *, staged: bool = False) -> list[Weakening]:
    return in_diff(snapshot, Diff(snapshot.project, revision, staged=staged))


def in_diff(snapshot: Snapshot, diff: Diff) -> list[Weakening]:
    found = _since_base(snapshot, diff)
    if found and diff.is_of_a_merge:
        theirs = Diff(snapshot.project, "MERGE_HEAD", staged=diff.staged)
        ours = {(one.id, one.how, one.path) for one in _since_base(snapshot, theirs)}
        found = [one for one in found if (one.id, one.how, one.path) in ours]
    return found


def _since_base(snapshot: Snapshot, diff: Diff) -> list[Weakening]:
    checkout, files = diff.checkout, snapshot.project.files
    assert files
    unfiled = sides.unfiled_at(snapshot, moment := branches.end_of(checkout, diff.base))
    before = Side(snapshot, sides.counted(files.at_commit(diff.base), unfiled), diff.before)
    if not before.binding:
        return []
    changed = [(one.old, one.new) for one in diff.files]
    if diff.staged:
        records = files.at_commit(INDEX)
    elif ignored := [old for old, new in changed if not new and diff.after.is_file(old)]:  # no other clone has them
        records = files.with_contents(dict.fromkeys(ignored))
    else:
        records = snapshot.files
    after = Side(snapshot, sides.counted(records, sides.unfiled(snapshot)), diff.after)
    since_ns = 0 if diff.staged else int(datetime.fromisoformat(moment).timestamp() - 1) * 10**9
    hidden = unseen.since(checkout, diff.base, [old or new for old, new in changed], since_ns)
    return of(Change(before, after, changed, unseen=hidden))
