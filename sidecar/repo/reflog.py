"""What this clone's reflogs say of its branches. Git forgets entries after some months, so any may be missing."""

import re
from collections.abc import Iterator

from sidecar.model import clock
from sidecar.model.records import Value
from sidecar.repo.checkout import Checkout

_OWN_WORK = ("commit:", "commit (amend):", "commit (initial):", "cherry-pick:", "revert:", "am:")
_CREATED, _FIRST_COMMIT, _RENAMED = "branch: Created from ", "commit (initial):", "Branch: renamed refs/heads/"


class Move(Value, frozen=True):
    branch: str
    commit: str
    seconds: int
    cause: str

    @property
    def is_own_work(self) -> bool:
        return self.cause.startswith(_OWN_WORK)

    @property
    def is_push(self) -> bool:
        return self.cause == "update by push"

    @property
    def is_creation(self) -> bool:
        return self.cause.startswith((_CREATED, _FIRST_COMMIT))

    @property
    def starts_empty(self) -> bool:
        """One that was made from its namesake on a remote has work on it already."""
        return self.is_creation and not re.fullmatch(rf"{_CREATED}\S+/{re.escape(self.branch)}", self.cause)


class LocalBranch(Value, frozen=True):
    name: str
    earlier_names: tuple[str, ...] = ()
    started: str = ""
    """When it was made, if that is known. What was recorded under its name before then belongs to another branch."""


def moves(checkout: Checkout, *which: str) -> Iterator[Move]:
    """Newest first."""
    options = ("--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gD %gs")
    for line in checkout.text("log", *options, *which, "--", ok=(0, 128)).split("\n"):
        if found := re.fullmatch(r"(\w+) (?:refs/heads/)?(\S+)@\{(\d+)\} ?(.*)", line):
            yield Move(found[2], found[1], int(found[3]), found[4])


def local_branches(checkout: Checkout, names: list[str]) -> tuple[LocalBranch, ...]:
    earlier: dict[str, list[str]] = {}
    started = {}
    for move in moves(checkout, "--grep-reflog=^[Bb]ranch: ", "--branches"):
        if move.cause.startswith(_RENAMED):
            earlier.setdefault(move.branch, []).append(move.cause.removeprefix(_RENAMED).split()[0])
        elif move.starts_empty:
            started[move.branch] = clock.from_epoch(move.seconds)
    return tuple(LocalBranch(name, tuple(earlier.get(name, ())), started.get(name, "")) for name in names)


def first_branch(checkout: Checkout) -> str:
    """The branch on which the repository was begun, if that was in this clone."""
    firsts = moves(checkout, "-F", f"--grep-reflog={_FIRST_COMMIT}", "--branches")
    first = min(firsts, key=lambda move: move.seconds, default=None)
    return first.branch if first else ""
