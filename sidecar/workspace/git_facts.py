"""What standing needs to know from git. Each answer is kept on disk until a branch moves, so a hook runs no git."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from sidecar.disk.files import Signature, load_cached, save_cached
from sidecar.model.errors import DecideError
from sidecar.model.records import Value
from sidecar.repo import branches, history, reflog
from sidecar.repo.checkout import Checkout

State = tuple[Signature, ...]


class Branches(Value, frozen=True):
    default: str = ""
    references: tuple[str, ...] = ()
    local: tuple[reflog.LocalBranch, ...] = ()
    merged_until: dict[str, str] = {}
    """By name. It grows as branches are asked about."""

    def references_of(self, name: str) -> list[str]:
        """A branch's references, this clone's own first."""
        return [one for one in self.references if name == one.split("/", 2 + one.startswith("refs/remotes/"))[-1]]


class Committed(Value, frozen=True):
    """The names that have been committed, as `committed_names` reads them."""

    head: str = ""
    here: frozenset[str] = frozenset()
    """In this branch's history."""
    tip: str = ""
    """The default branch's commit. HEAD stands in for it where that branch is not known."""
    by_default: frozenset[str] = frozenset()
    """In the default branch's history."""
    removed_by_default: frozenset[str] = frozenset()
    """Those of the above that it no longer has."""
    elsewhere: frozenset[str] = frozenset()
    """In any other commit that has been seen, even of a branch that is gone."""
    on_branches: frozenset[str] = frozenset()
    """In the commits of this clone's branches and stashes that HEAD lacks."""
    has_decision_files: bool = False
    default_tip: str = ""
    """`tip`, unless it may well be another branch's, as in a CI job's checkout of a pull request."""


T = TypeVar("T", Branches, Committed)


class GitFacts:
    def __init__(self, checkout: Checkout, cache: Path) -> None:
        self.checkout = checkout
        self._cache = cache
        self._kept: dict[type, tuple[State, Branches | Committed]] = {}
        self._guard = threading.RLock()

    def branches(self) -> Branches:
        return self._current(Branches, lambda _: self._read_branches())

    def committed(self) -> Committed:
        return self._current(Committed, self._read_committed)

    def is_default(self, branch: str) -> bool:
        return branch in branches.USUAL_DEFAULTS or branch == self.branches().default

    def merged_until(self, branch: str) -> str:
        """The time up to which the work done on a branch has reached this checkout."""
        with self._guard:
            known = self.branches()
            if branch not in known.merged_until:
                with suppress(DecideError):
                    known.merged_until[branch] = merged_until(self.checkout, known, branch, "HEAD")
                    save_cached(self._cache / Branches.__name__, self._kept[Branches])
            return known.merged_until.get(branch, "")

    def _current(self, kind: type[T], read: Callable[[T], T]) -> T:
        """Where git is missing or fails, what was known before stands."""
        with self._guard:
            state, file = branches.state(self.checkout), self._cache / kind.__name__
            saved = self._kept.get(kind) or load_cached(file, tuple[State, kind]) or ((), kind())  # type: ignore[valid-type]
            value = saved[1]
            assert isinstance(value, kind)
            if saved[0] != state:
                with suppress(DecideError):
                    value = read(value)
                    save_cached(file, (state, value))
            self._kept[kind] = state, value
            return value

    def _read_branches(self) -> Branches:
        references = branches.references(self.checkout)
        own = [one.removeprefix("refs/heads/") for one in references if one.startswith("refs/heads/")]
        local = reflog.local_branches(self.checkout, own)
        return Branches(branches.default_name(self.checkout), tuple(references), local)

    def _read_committed(self, known: Committed) -> Committed:
        from sidecar.workspace import committed_names as names

        checkout = self.checkout
        if not (head := history.head(checkout)):
            return Committed()
        default = branches.default_commits(checkout, self.branches().default)[0]
        tip = default or head
        here = names.extended(checkout, known.here, known.head, head)
        by_default = here if tip == head else names.extended(checkout, known.by_default, known.tip, tip)
        others = names.in_commits(checkout, ["--branches", "--remotes", "--reflog", f"^{head}", f"^{tip}"])
        held = ["--branches", *branches.stashes(checkout), f"^{head}", f"^{tip}"] if others else []
        return Committed(
            head=head,
            here=here,
            tip=tip,
            by_default=by_default,
            removed_by_default=known.removed_by_default
            if tip == known.tip
            else by_default - names.present(checkout, tip),
            elsewhere=known.elsewhere | others | (known.here - here),
            on_branches=names.in_commits(checkout, held) if held else frozenset(),
            has_decision_files=names.has_decision_files(checkout, head),
            default_tip=tip if default or branches.may_be_on_default(checkout) else "",
        )


def merged_until(checkout: Checkout, known: Branches, branch: str, into: str) -> str:
    if references := known.references_of(branch):
        return branches.merged_until(checkout, references[0], into)
    return branches.last_merge(checkout, branch, into)
