"""What an agent has weakened since a checkpoint."""

import time
from collections.abc import Mapping

from sidecar.model.weakening import Weakening
from sidecar.relevance import weakening
from sidecar.relevance.checkpoints import Checkpoint
from sidecar.relevance.rules import Rules
from sidecar.relevance.weakening.sides import Side, counted, unfiled
from sidecar.repo import history
from sidecar.workspace.snapshot import Snapshot

_SECONDS = 3
"""For finding the violations that a weakening lets pass."""


def since(snapshot: Snapshot, checkpoint: Checkpoint, then: Mapping[str, str | None]) -> list[Weakening]:
    """`then` holds the earlier text of each file that the agent has changed."""
    checkout, rules = snapshot.project.checkout, Rules(snapshot)
    assert checkout
    elsewhere = {key for key, place in snapshot.standing.items() if place == "elsewhere"}
    enforced = {key: node for key, node in checkpoint.enforced.items() if key not in elsewhere}
    before = Side(snapshot, enforced, rules.tree_with(then))
    after = Side(snapshot, counted(snapshot.files, unfiled(snapshot)), rules.tree())
    changed = [(path * (text is not None), path * after.tree.is_file(path)) for path, text in then.items()]
    found = weakening.between(before, after, [pair for pair in changed if any(pair)], time.monotonic() + _SECONDS)
    if history.head(checkout) == checkpoint.head:
        return found
    return [one for one in found if one.path in then or not one.path or one.how == "hidden"]  # a pull brings others'
