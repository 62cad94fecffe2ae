"""What a change weakens. It compares what is enforced before and after, so the route that was taken doesn't matter."""

from collections.abc import Hashable, Sequence
from datetime import datetime

from sidecar.checks.past_tree import at_commit, in_index
from sidecar.checks.reading import Tree
from sidecar.model.errors import InvalidError
from sidecar.model.weakening import Weakening
from sidecar.relevance.weakening import carried, escapes, excuses, hiding, lost_checks, sides
from sidecar.relevance.weakening.edits import Edits
from sidecar.relevance.weakening.sides import Change, Side
from sidecar.repo import branches, changes, unseen
from sidecar.repo.file_history import INDEX
from sidecar.workspace.snapshot import Snapshot


def of(change: Change) -> list[Weakening]:
    if not change.before.binding:
        return []
    edits = Edits(change)
    out_of_reach: dict[Hashable, Weakening] = {}
    for one in (*escapes.found(change, edits), *carried.found(change, edits), *hiding.found(change, edits)):
        out_of_reach.setdefault((one.id, one.how, one.path), one)
    return [
        *lost_checks.found(change),
        *excuses.waived(change, edits),
        *excuses.baselined(change),
        *out_of_reach.values(),
    ]


def between(before: Side, after: Side, changed: Sequence[tuple[str, str]], deadline: float = 0) -> list[Weakening]:
    """For a change that is known only by its files' texts."""
    return of(Change(before, after, changed, deadline))


def since(snapshot: Snapshot, revision: str = "", *, staged: bool = False) -> list[Weakening]:
    """From where HEAD left a revision, or from HEAD, to the working tree or the index."""
    if not (checkout := snapshot.project.checkout):
        raise InvalidError("--diff and --staged need a git repository.")
    found = _since_commit(snapshot, changes.fork_point(checkout, revision or "HEAD")[0], staged)
    if found and not revision and changes.is_merging(checkout):  # what the other branch brings is not this commit's
        ours = {(one.id, one.how, one.path) for one in _since_commit(snapshot, "MERGE_HEAD", staged)}
        found = [one for one in found if (one.id, one.how, one.path) in ours]
    return found


def _since_commit(snapshot: Snapshot, base: str, staged: bool) -> list[Weakening]:
    checkout, files = snapshot.project.checkout, snapshot.project.files
    assert checkout
    assert files
    unfiled = sides.unfiled_at(snapshot, moment := branches.end_of(checkout, base))
    before = Side(snapshot, sides.counted(files.at_commit(base), unfiled), at_commit(checkout, base))
    if not before.binding:
        return []
    changed = [(one.old, one.new) for one in changes.changed(checkout, base, staged=staged)]
    tree = in_index(checkout) if staged else Tree(checkout.root, checkout.files)
    if staged:
        records = files.at_commit(INDEX)
    elif ignored := [old for old, new in changed if not new and tree.is_file(old)]:  # no other clone will have them
        records = files.with_contents(dict.fromkeys(ignored))
    else:
        records = snapshot.files
    after = Side(snapshot, sides.counted(records, sides.unfiled(snapshot)), tree)
    since_ns = 0 if staged else int(datetime.fromisoformat(moment).timestamp() - 1) * 10**9
    return of(Change(before, after, changed, 0, unseen.since(checkout, base, [a or b for a, b in changed], since_ns)))
