"""What has been weakened lately."""

from datetime import UTC, datetime, timedelta

from sidecar.checks.rule import OWN_FOLDER
from sidecar.model.records import Value
from sidecar.model.weakening import Weakening
from sidecar.relevance import weakening
from sidecar.repo import commit_dates
from sidecar.workspace.snapshot import Snapshot

DAYS = 30
_MOST_COMMITS = 4


class Weakened(Value, frozen=True):
    changes: list[tuple[str, Weakening]]
    """Each with its decision's change_id, or nothing if that is gone."""


def of(snapshot: Snapshot) -> Weakened:
    """The working tree against HEAD, the start of the period, and the last few commits in it that changed checks.

    The start alone would miss a check that was both written and loosened since.
    """
    checkout = snapshot.project.checkout
    assert checkout
    start = datetime.now(UTC).replace(microsecond=0) - timedelta(days=DAYS)
    places = {node.path for node in snapshot.filed.values() if node.checks and not node.path.startswith(OWN_FOLDER)}
    commits = commit_dates.after(checkout, start, [OWN_FOLDER, *sorted(places)], _MOST_COMMITS)
    found: dict[tuple[str, str, str, int], Weakening] = {}
    for commit in dict.fromkeys(["HEAD", *commits, *commit_dates.last_before(checkout, start)]):
        found |= {(one.id, one.how, one.path, one.line): one for one in weakening.since(snapshot, commit)}
    return Weakened([("".join(node.key for node in snapshot.named(one.id)[:1]), one) for one in found.values()])
