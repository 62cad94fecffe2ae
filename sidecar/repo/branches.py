"""Where a branch stands among the others."""

from datetime import UTC, datetime

from sidecar.model import clock
from sidecar.repo.checkout import Checkout

_TRUNKS = [f"refs/{place}/{name}" for place in ("remotes/origin", "heads") for name in ("HEAD", "main", "master")]


def trunk(checkout: Checkout) -> str:
    """The branch that others are merged into. Empty if there is none."""
    listed = checkout.text("for-each-ref", "--format=%(refname) %(symref)", *_TRUNKS).splitlines()
    targets = {names[0]: names[-1] for names in map(str.split, listed)}
    return next((targets[name] for name in _TRUNKS if name in targets), "")


def unmerged(checkout: Checkout) -> set[str]:
    """The local branches that have commits which HEAD lacks."""
    options = ("--format=%(refname:lstrip=2)", "--no-merged=HEAD")
    return set(checkout.text("for-each-ref", *options, "refs/heads", ok=(0, 128, 129)).split())


def commits_after(checkout: Checkout, commit: str) -> list[str]:
    return checkout.text("rev-list", f"{commit}..HEAD", "--", ok=(0, 128)).split()


def end_of(checkout: Checkout, commit: str) -> str:
    """The timestamp by which a commit had been made. git keeps whole seconds."""
    seconds = checkout.text("log", "-1", "--no-show-signature", "--format=%ct", commit, "--", ok=(0, 128))
    return clock.stamp(datetime.fromtimestamp(int(seconds or 0) + 1, UTC))
