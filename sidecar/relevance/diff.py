"""The change that `--diff` and `--staged` ask about."""

from functools import cached_property

from sidecar.checks import past_tree
from sidecar.checks.reading import Tree
from sidecar.model.errors import InvalidError
from sidecar.relevance.rules import tree_of
from sidecar.repo import changes, own_work
from sidecar.workspace.project import Project


class Diff:
    """From where HEAD left a revision, or from HEAD, to the working tree or the index.

    It remembers what git has said, so make one for each request.
    """

    def __init__(self, project: Project, revision: str = "", *, staged: bool = False) -> None:
        if not project.checkout:
            raise InvalidError("--diff and --staged need a git repository.")
        self.project, self.checkout, self.revision, self.staged = project, project.checkout, revision, staged
        self.base, self.is_fork = changes.fork_point(self.checkout, revision or "HEAD")

    @property
    def is_of_a_merge(self) -> bool:
        """Whether it holds what another branch brings, which is not this commit's doing."""
        return not self.revision and changes.is_merging(self.checkout)

    @cached_property
    def files(self) -> list[changes.FileChange]:
        return changes.changed(self.checkout, self.base, staged=self.staged)

    @cached_property
    def paths(self) -> list[str]:
        """Less the files that were only touched."""
        return sorted(own_work.changed_since(self.checkout, self.base, staged=self.staged))

    @cached_property
    def before(self) -> Tree:
        return past_tree.at_commit(self.checkout, self.base, None if self.staged else self.files)

    @cached_property
    def after(self) -> Tree:
        return past_tree.in_index(self.checkout) if self.staged else tree_of(self.project)
