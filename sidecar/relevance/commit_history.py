"""A digest of the checkout's recent commits, kept on disk and extended as HEAD moves."""

from itertools import dropwhile

from msgspec import field
from msgspec.structs import replace

from sidecar.model.records import Value
from sidecar.relevance.git_cache import Learned
from sidecar.repo import history
from sidecar.repo.checkout import Checkout
from sidecar.workspace.cache import cached
from sidecar.workspace.project import Project

MOST_COMMITS = 3_000
SWEEPING = 150
"""A commit that touches more files than this says nothing about any one of them."""


class Summary(Value, frozen=True, array_like=True):
    id: str
    size: int
    cites: tuple[str, ...]
    """What may be references to decisions, from its message."""


class Moves(Value, frozen=True):
    """How code has gone from one file to another, oldest first."""

    renames: tuple[tuple[str, str], ...] = ()
    """Old and new names. From the first rename on, a file that was added is listed too, with no old name."""
    splits: tuple[tuple[tuple[str, ...], tuple[str, ...]], ...] = ()
    """The paths that a commit did away with, and the files that it added. Their code may have moved there."""

    def after(self, commits: list[history.Commit]) -> "Moves":
        renames = (pair for one in commits for pair in (*(("", path) for path in one.added), *one.renames))
        splits = (
            (gone, commit.added)
            for commit in commits
            if 0 < len(commit.added) <= SWEEPING and (gone := (*commit.deleted, *(old for old, _ in commit.renames)))
        )
        return Moves(tuple(dropwhile(lambda pair: not pair[0], (*self.renames, *renames))), (*self.splits, *splits))


class CommitHistory(Value, frozen=True):
    head: str = ""
    commits: tuple[Summary, ...] = ()
    touched: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """Places in `commits`, by the name that a file has now."""
    committed: Moves = Moves()
    staged: Moves = Moves()

    @property
    def moves(self) -> Moves:
        return Moves(self.committed.renames + self.staged.renames, self.committed.splits + self.staged.splits)


@cached
def of(project: Project) -> Learned[CommitHistory]:
    return Learned(project, "history", CommitHistory, _caught_up)


def _caught_up(_project: Project, checkout: Checkout, past: CommitHistory) -> CommitHistory:
    head = history.head(checkout)
    if not head:
        return CommitHistory()
    if head != past.head:
        if not past.head or len(past.commits) > 2 * MOST_COMMITS or not history.descends(checkout, head, past.head):
            past = CommitHistory()
        past = _extended(past, history.log(checkout, head, past.head, MOST_COMMITS))
    return replace(past, head=head, staged=Moves().after([history.staged(checkout)]))


def _extended(past: CommitHistory, commits: list[history.Commit]) -> CommitHistory:
    from sidecar.search import spellings

    summaries = list(past.commits)
    touched = {path: list(places) for path, places in past.touched.items()}
    for commit in commits:
        touched |= {new: touched.pop(old) for old, new in commit.renames if old in touched}
        if len(commit.paths) <= SWEEPING:
            for path in commit.paths:
                touched.setdefault(path, []).append(len(summaries))
            summaries.append(Summary(commit.id, len(commit.paths), spellings.distinct(commit.message)))
    frozen = {path: tuple(places) for path, places in touched.items()}
    return CommitHistory(commits=tuple(summaries), touched=frozen, committed=past.committed.after(commits))
