"""Which of the things that are new in a checkout were written there. Pulls, merges and stashes bring new things too."""

from collections.abc import Callable, Collection, Hashable, Iterator
from typing import TypeAlias

from sidecar.checks import reading
from sidecar.relevance.checkpoints import Checkpoint
from sidecar.repo import changes, own_work
from sidecar.repo.checkout import Checkout

Texts: TypeAlias = dict[str, str | None]
"""By path. None where there is no file."""
Things: TypeAlias = set[tuple[str, Hashable]]
"""Violations or dependencies, each as its file and what identifies it there."""
Measure: TypeAlias = Callable[[Texts, Texts], Things]
"""What going from some texts to others brings in."""

_MOST_BRANCHES = 20


def committed(checkout: Checkout, revision: str, paths: Collection[str]) -> Texts:
    contents = changes.blobs(checkout, (f"{revision}:{path}" for path in paths))
    return dict(zip(paths, map(text_of, contents), strict=True))


def text_of(data: bytes | None) -> str | None:
    return None if data is None else reading.text_of(data)


class Provenance:
    def __init__(self, checkout: Checkout, checkpoint: Checkpoint) -> None:
        self._checkout, self._checkpoint = checkout, checkpoint
        made = own_work.commits_since(checkout, checkpoint.mark)
        self.commits = {commit: own_work.paths_of(checkout, commit) for commit in made}
        """Those written here since the checkpoint, with their files."""

    def own(self, measure: Measure, new: Things, now: Texts, *, in_working_tree: bool = True) -> Things:
        """Those of some new things that the agent wrote. `now` is the working tree's, or else a branch's."""
        if not new:
            return new
        written: Things = set()
        if in_working_tree:
            parents = own_work.parents(self._checkout)
            written = set.intersection(*(measure(committed(self._checkout, one, now), now) for one in parents))
        for commit, paths in self.commits.items():
            written |= self._between(measure, f"{commit}^", commit, now.keys() & paths)
        moved = {identity for _, identity in written - new}
        own = {thing for thing in new if thing in written or thing[1] in moved}
        paths = sorted({path for path, _ in own})
        for base, tip in self._brought_in(paths) if own else ():
            own -= self._between(measure, base, tip, paths)
        return own

    def _between(self, measure: Measure, base: str, tip: str, paths: Collection[str]) -> Things:
        return measure(committed(self._checkout, base, paths), committed(self._checkout, tip, paths))

    def _brought_in(self, paths: list[str]) -> Iterator[tuple[str, str]]:
        """Others' work that arrived as plain changes, each as the commit that it started from and its last one."""
        checkout, checkpoint = self._checkout, self._checkpoint
        remaining = own_work.stashes(checkout)
        for stash in checkpoint.stashes:
            parts = [(f"{stash}^", stash), (own_work.NO_COMMIT, f"{stash}^3")]  # tracked files, then untracked ones
            if stash not in remaining or self._is_applied(parts, None):
                yield from parts
        if (tip := own_work.being_squashed(checkout)) and (base := self._start_of(tip)):
            yield base, tip
        # Once committed, a squash leaves no trace but that a commit holds all of a branch's changes.
        commits = [commit for commit, files in self.commits.items() if not set(files).isdisjoint(paths)]
        tips = {*checkpoint.branches, *own_work.branch_tips(checkout)} if commits else ()
        for tip in own_work.unmerged_touching(checkout, tips, paths)[:_MOST_BRANCHES]:
            if (base := self._start_of(tip)) and any(self._is_applied([(base, tip)], commit) for commit in commits):
                yield base, tip

    def _start_of(self, tip: str) -> str:
        """Where a branch left HEAD's history. Empty if the agent has a commit on it."""
        base, commits = own_work.branched(self._checkout, tip)
        return base if self.commits.keys().isdisjoint(commits) else ""

    def _is_applied(self, parts: list[tuple[str, str]], commit: str | None) -> bool:
        """Whether a commit, or the working tree, has every line that some work added."""
        checkout = self._checkout
        for base, tip in parts:
            paths = own_work.paths_between(checkout, base, tip)
            before, after = committed(checkout, base, paths), committed(checkout, tip, paths)
            tree = reading.Tree(checkout.root)
            here = committed(checkout, commit, paths) if commit else {path: text_of(tree.read(path)) for path in paths}
            if any(_lines(after[path]) - _lines(before[path]) - _lines(here[path]) for path in paths):
                return False
        return True


def _lines(text: str | None) -> set[str]:
    return set((text or "").splitlines())
