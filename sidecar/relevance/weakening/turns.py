"""What an agent has weakened since a checkpoint."""

import os
import time
from collections.abc import Collection, Hashable, Iterable, Mapping

from sidecar.checks.rule import OWN_FOLDER
from sidecar.disk.files import signature
from sidecar.model.records import Node
from sidecar.model.weakening import Weakening
from sidecar.relevance import weakening
from sidecar.relevance.checkpoints import Checkpoint, read
from sidecar.relevance.provenance import Provenance, Texts, Things, committed, text_of
from sidecar.relevance.rules import Rules
from sidecar.relevance.weakening.escapes import is_output
from sidecar.relevance.weakening.sides import Side, counted, unfiled
from sidecar.repo import history, own_work
from sidecar.repo.checkout import Checkout
from sidecar.workspace.snapshot import Snapshot

_SECONDS = 3
"""For finding the violations that a weakening lets pass."""


def since(snapshot: Snapshot, checkpoint: Checkpoint, provenance: Provenance, then: Texts) -> list[Weakening]:
    """`then` holds the earlier text of each file that the agent has changed."""
    checkout, files, rules = snapshot.project.checkout, snapshot.project.files, Rules(snapshot)
    assert checkout
    assert files
    elsewhere = {key for key, place in snapshot.standing.items() if place == "elsewhere"}
    enforced = {key: node for key, node in checkpoint.enforced.items() if key not in elsewhere}
    untracked = _ignored(checkout, [path for path, text in then.items() if text and path.startswith(OWN_FOLDER)])
    records = files.with_contents(dict.fromkeys(untracked)) if untracked else snapshot.files  # as a clone sees them
    before = Side(snapshot, enforced, rules.tree_with(then))
    after = Side(snapshot, counted(records, unfiled(snapshot)), rules.tree())
    changed = _pairs(then, {path for path in then if after.tree.is_file(path)} - untracked)
    changed += [(path, "") for path in _newly_excluded(checkout, checkpoint) if path not in then]
    found = weakening.between(before, after, changed, time.monotonic() + _SECONDS)
    theirs = _brought_in(snapshot, checkpoint, provenance, then, enforced) if found else set()
    return [one for one in found if _identity(one) not in theirs]


def _pairs(before: Texts, remaining: Collection[str]) -> list[tuple[str, str]]:
    pairs = ((path * (text is not None), path * (path in remaining)) for path, text in before.items())
    return [pair for pair in pairs if any(pair)]


def _ignored(checkout: Checkout, paths: Iterable[str]) -> set[str]:
    if not (asked := b"".join(os.fsencode(path) + b"\0" for path in paths)):
        return set()
    listed = checkout.run("--no-literal-pathspecs", "check-ignore", "-z", "--stdin", stdin=asked, ok=(0, 1, 128))
    return set(os.fsdecode(listed).split("\0")[:-1])


def _newly_excluded(checkout: Checkout, checkpoint: Checkpoint) -> list[str]:
    """The turn's files that `.git/info/exclude` hides, if the turn also changed that. No diff shows either."""

    def is_new(path: str) -> bool:
        found = signature(checkout.root / path)
        return bool(found and max(found[:2]) > checkpoint.time_ns)

    if not is_new(str(checkout.common_dir / "info/exclude")):
        return []
    unignored = checkout.paths("ls-files", "-z", "--others", "--exclude-per-directory=.gitignore")
    return sorted(_ignored(checkout, (path for path in unignored if not is_output(path) and is_new(path))))


def _identity(one: Weakening) -> Hashable:
    """Coarse, so that where the agent and another have both weakened a check, the agent's part is never dropped."""
    return (one.id, one.message) if one.how in ("waived", "moved", "hidden") else (one.id, one.how == "baselined")


def _brought_in(
    snapshot: Snapshot, checkpoint: Checkpoint, provenance: Provenance, paths: Iterable[str], start: Mapping[str, Node]
) -> set[Hashable]:
    """What others weakened, and a pull, a merge, a stash or a switch of branch has brought here."""
    checkout, files, rules = snapshot.project.checkout, snapshot.project.files, Rules(snapshot)
    assert checkout
    assert files
    fileless = [node for node in start.values() if not node.path]

    def side(texts: Texts) -> Side:
        return Side(snapshot, counted(files.with_contents(texts), fileless), rules.tree_with(texts))

    def measure(before: Texts, after: Texts) -> Things:
        if not (differing := {path: text for path, text in before.items() if text != after[path]}):
            return set()
        changed = _pairs(differing, {path for path, text in after.items() if text is not None})
        found = weakening.between(side(before), side(after), changed, deadline=time.monotonic())
        return {(one.path, _identity(one)) for one in found}

    filed = {node.path for node in (*start.values(), *snapshot.files.nodes.values())} | {".adr-dir"}
    arrived = own_work.paths_between(checkout, checkpoint.head, history.head(checkout) or own_work.NO_COMMIT)
    paths, tree = {*paths, *(path for path in arrived if path in filed or path.startswith(OWN_FOLDER))}, rules.tree()
    now = {path: text_of(read(tree, path)) for path in paths}
    new = measure(committed(checkout, checkpoint.head, paths), now)
    return {one for _, one in new} - {one for _, one in provenance.own(measure, new, now)}
