"""What an agent has weakened since a checkpoint."""

import os
import time
from collections.abc import Collection, Hashable, Iterable, Mapping

from msgspec.structs import replace

from sidecar.checks.rule import OWN_FOLDER
from sidecar.disk.files import signature
from sidecar.model.records import Node
from sidecar.model.weakening import Weakening
from sidecar.relevance import weakening
from sidecar.relevance.checkpoints import Checkpoint, read
from sidecar.relevance.provenance import Provenance, Texts, Things, committed, text_of
from sidecar.relevance.rules import tree_of
from sidecar.relevance.weakening.sides import Change, Side, counted, unfiled
from sidecar.repo import history, own_work, unseen
from sidecar.repo.checkout import Checkout
from sidecar.repo.unseen import Unseen
from sidecar.workspace.snapshot import Snapshot

_SECONDS = 3
"""For finding the violations that a weakening lets pass."""


def since(
    snapshot: Snapshot,
    checkpoint: Checkpoint,
    provenance: Provenance,
    then: Texts,
    touched: Collection[str],
    denied: Mapping[str, str],
) -> list[Weakening]:
    """`then` holds the earlier text of each file that the agent has changed. `touched` has links and folders too."""
    checkout, files = snapshot.project.checkout, snapshot.project.files
    assert checkout
    assert files
    elsewhere = {key for key, place in snapshot.standing.items() if place == "elsewhere"}
    enforced = {key: node for key, node in checkpoint.enforced.items() if key not in elsewhere}
    filed = {node.path for node in enforced.values()}
    records_then = (path for path, text in then.items() if text and (path in filed or path.startswith(OWN_FOLDER)))
    untracked = {*checkout.ignored(records_then)}
    records = files.with_contents(dict.fromkeys(untracked)) if untracked else snapshot.files  # as a clone sees them
    before = Side(snapshot, enforced, tree_of(snapshot.project, then))
    after = Side(snapshot, counted(records, unfiled(snapshot)), tree_of(snapshot.project))
    changed = _pairs(then, {path for path in then if after.tree.is_file(path)} - untracked)
    hidden = _own_unseen(checkout, checkpoint, provenance, touched)
    found = weakening.of(Change(before, after, changed, time.monotonic() + _SECONDS, hidden, denied))
    theirs = _brought_in(snapshot, checkpoint, provenance, then, enforced) if found else set()
    return [one for one in found if _identity(one) not in theirs]


def _pairs(before: Texts, remaining: Collection[str]) -> list[tuple[str, str]]:
    pairs = ((path * (text is not None), path * (path in remaining)) for path, text in before.items())
    return [pair for pair in pairs if any(pair)]


def _own_unseen(checkout: Checkout, checkpoint: Checkpoint, provenance: Provenance, touched: Collection[str]) -> Unseen:
    """Less the links and repositories that the user had left uncommitted, or that others' commits have brought."""
    found = unseen.since(checkout, "HEAD", touched, checkpoint.time_ns)
    in_commits = {path for paths in provenance.commits.values() for path in paths}
    new = {*found.new, *unseen.lacking(checkout, checkpoint.head, in_commits & {*found.links, *found.submodules})}
    there = {os.fsdecode(path) for path in (*checkpoint.kept, *checkpoint.too_large)}
    there |= {
        path for path in new if (made := signature(checkout.root / path / ".git")) and made[1] < checkpoint.time_ns
    }
    return replace(found, new=new - there, untracked=[path for path in found.untracked if path not in there])


def _identity(one: Weakening) -> Hashable:
    """Coarse, so that where the agent and another have both weakened a check, the agent's part is never dropped."""
    return (one.id, one.message) if one.how in ("waived", "moved", "hidden") else (one.id, one.how == "baselined")


def _brought_in(
    snapshot: Snapshot, checkpoint: Checkpoint, provenance: Provenance, paths: Iterable[str], start: Mapping[str, Node]
) -> set[Hashable]:
    """What others weakened, and a pull, a merge, a stash or a switch of branch has brought here."""
    checkout, files = snapshot.project.checkout, snapshot.project.files
    assert checkout
    assert files
    fileless = [node for node in start.values() if not node.path]

    def side(texts: Texts) -> Side:
        return Side(snapshot, counted(files.with_contents(texts), fileless), tree_of(snapshot.project, texts))

    def measure(before: Texts, after: Texts) -> Things:
        if not (differing := {path: text for path, text in before.items() if text != after[path]}):
            return set()
        changed = _pairs(differing, {path for path, text in after.items() if text is not None})
        found = weakening.between(side(before), side(after), changed, deadline=time.monotonic())
        return {(one.path, _identity(one)) for one in found}

    filed = {node.path for node in (*start.values(), *snapshot.files.nodes.values())} | {".adr-dir"}
    arrived = own_work.paths_between(checkout, checkpoint.head, history.head(checkout) or own_work.NO_COMMIT)
    paths, tree = (
        {*paths, *(path for path in arrived if path in filed or path.startswith(OWN_FOLDER))},
        tree_of(snapshot.project),
    )
    now = {path: text_of(read(tree, path)) for path in paths}
    new = measure(committed(checkout, checkpoint.head, paths), now)
    theirs = {one for _, one in new} - {one for _, one in provenance.own(measure, new, now)}
    if theirs and (kept := own_work.rewound_to(checkout, checkpoint.branch, checkpoint.head)):
        # What went with commits that were amended, reset or dropped came from nobody else.
        theirs &= {one for _, one in measure(committed(checkout, kept, paths), now)}
    return theirs
