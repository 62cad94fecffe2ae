"""Which of the things that are new in a checkout were written there. Pulls, merges and stashes bring new things too."""

from collections.abc import Callable, Collection, Hashable, Iterator
from typing import TypeAlias

from sidecar.checks import reading
from sidecar.relevance.checkpoints import Checkpoint, read
from sidecar.repo import changes, history, own_work
from sidecar.repo.checkout import Checkout

Texts: TypeAlias = dict[str, str | None]
"""By path. None where there is no file."""
Things: TypeAlias = set[tuple[str, Hashable]]
"""Violations or dependencies, each as its file and what identifies it there."""
Measure: TypeAlias = Callable[[Texts, Texts], Things]
"""What going from some texts to others brings in."""

_MOST_BRANCHES = 20
_INDEX = ":0"
"""In place of a commit, git reads this as what is staged."""


def committed(checkout: Checkout, revision: str, paths: Collection[str]) -> Texts:
    contents = changes.blobs(checkout, (f"{revision}:{path}" for path in paths))
    return dict(zip(paths, map(text_of, contents), strict=True))


def text_of(data: bytes | None) -> str | None:
    return None if data is None else reading.text_of(data)


class Provenance:
    def __init__(self, checkout: Checkout, checkpoint: Checkpoint) -> None:
        self._checkout, self._checkpoint = checkout, checkpoint
        written, self._resolved = own_work.commits_since(checkout, checkpoint.mark)
        made = dict.fromkeys((*written, *self._resolved, *self._authored("HEAD")))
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
            if not parents[1:] and (start := self._start_of_own_run()):  # a thing may take several commits to make
                written |= measure(committed(self._checkout, start, now), now)
        for commit, paths in self.commits.items():
            written |= self._written_in(measure, commit, sorted(now.keys() & paths))
        moved = {identity for _, identity in written - new}
        own = {thing for thing in new if thing in written or thing[1] in moved}
        paths = sorted({path for path, _ in own})
        for base, tip in self._brought_in(paths) if own else ():
            own -= self._between(measure, base, tip, paths)
        return own

    def _start_of_own_run(self) -> str:
        """The commit from which only the agent's own plain commits lead to HEAD, if any do."""
        start, commit = "", history.head(self._checkout) if self.commits else ""
        while commit in self.commits and commit not in self._resolved:
            commit, *merged = own_work.parents_of(self._checkout, commit)
            if merged:
                break
            start = commit
        return start

    def _authored(self, tip: str) -> list[str]:
        checkpoint = self._checkpoint
        return own_work.authored_since(self._checkout, tip, checkpoint.time_ns, (checkpoint.head, *checkpoint.branches))

    def _written_in(self, measure: Measure, commit: str, paths: list[str]) -> Things:
        """What a commit has that none of its sources had."""
        if not paths:
            return set()
        checkout, parents = self._checkout, own_work.parents_of(self._checkout, commit)
        found = []
        for parent in parents:  # one side of a merge may have renamed a file that the other changed
            renamed = own_work.paths_between(checkout, parent, commit, only_removed=True) if parents[1:] else []
            found.append(self._between(measure, parent, commit, {*paths, *renamed}))
        written = set.intersection(*found)
        for base, tip in self._others_work(paths) if written and commit in self._resolved else ():
            theirs = {identity for _, identity in self._between(measure, base, tip, paths)}
            written = {thing for thing in written if thing[1] not in theirs}
        return written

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
        # A committed squash, a soft reset or `cherry-pick -n` leaves no trace but that all of some work is here.
        commits = [commit for commit, files in self.commits.items() if not set(files).isdisjoint(paths)]
        visited = dict(own_work.visited(checkout, checkpoint.mark))
        for base, tip in self._others_work(paths):
            uncommitted = None if tip in visited else _INDEX  # git stages what it brings, except after a reset
            if any(self._is_applied([(base, tip)], commit) for commit in (uncommitted, *commits)):
                yield base, tip

    def _others_work(self, paths: list[str]) -> Iterator[tuple[str, str]]:
        """The branches and single commits that change some files, and are neither in HEAD nor the agent's."""
        checkout, checkpoint = self._checkout, self._checkpoint
        tips = {
            *checkpoint.branches,
            *own_work.branch_tips(checkout),
            *dict(own_work.visited(checkout, checkpoint.mark)),
        }
        commits = own_work.unmerged_touching(checkout, tips, paths)
        starts = {tip: self._start_of(tip) for tip in list(dict.fromkeys(commits.values()))[:_MOST_BRANCHES]}
        yield from ((base, tip) for tip, base in starts.items() if base)
        singles = [commit for commit, tip in commits.items() if starts.get(tip)]
        yield from ((f"{commit}^", commit) for commit in singles[:_MOST_BRANCHES])

    def _start_of(self, tip: str) -> str:
        """Where a branch left HEAD's history. Empty if the agent has a commit on it."""
        base, commits = own_work.branched(self._checkout, tip)
        return base if {*self.commits, *self._authored(tip)}.isdisjoint(commits) else ""

    def _is_applied(self, parts: list[tuple[str, str]], commit: str | None) -> bool:
        """Whether a commit, or the working tree, has every line that some work added, and most of them newly.

        A branch that was squashed in long ago is no excuse for putting back the one line that was taken out since.
        """
        checkout, tree = self._checkout, reading.Tree(self._checkout.root)
        added = arrived = 0
        for base, tip in parts:
            paths = own_work.paths_between(checkout, base, tip)
            before, after, then = (committed(checkout, one, paths) for one in (base, tip, self._checkpoint.head))
            here = committed(checkout, commit, paths) if commit else {path: text_of(read(tree, path)) for path in paths}
            for path in paths:
                lines = _lines(after[path]) - _lines(before[path])
                if lines - _lines(here[path]):
                    return False
                added, arrived = added + len(lines), arrived + len(lines - _lines(then[path]))
        return 2 * arrived > added


def _lines(text: str | None) -> set[str]:
    return set((text or "").splitlines())
