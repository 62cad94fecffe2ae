"""Which of the table's records count in a project. Nothing else decides this.

A record with a file in the checkout is whatever that file says, so it has no place here.
"""

import os
from collections.abc import Collection, Iterable
from functools import cache
from typing import TYPE_CHECKING, Literal, TypeAlias

from sidecar.repo.branches import ALWAYS, USUAL_DEFAULTS
from sidecar.repo.reflog import LocalBranch
from sidecar.store.mirror import Origin
from sidecar.store.stored import Source, Stored
from sidecar.workspace.git_facts import GitFacts

if TYPE_CHECKING:
    from sidecar.workspace.project import Project

Place: TypeAlias = Literal["retired", "absent", "elsewhere", "lost file", "awaiting file"]
"""
- retired: it had a file in this branch's history, or the default branch has removed its file.
- absent: it was only seen in a file, on a branch that was looked at.
- elsewhere: it belongs to another branch. It is shown, but only advises, and supersedes nothing.
- lost file: it binds, though its file went before it was committed.
- awaiting file: it binds, and git will bring its file from another branch or working tree, or from a teammate.
"""
GONE = ("retired", "absent")


def of(project: "Project", stored: Stored, filed: Collection[str]) -> dict[str, Place]:
    """By key. Any other record of the table binds, and has never had a file."""
    if not project.root:  # a team server follows the default branch, so a file on its way there doesn't count yet
        return {one.key: "elsewhere" for one in stored.sources() if one.unmerged}
    if not (git := project.git):
        return {one.key: "absent" for one in stored.sources() if one.key not in filed}
    current = git.checkout.branch()
    others = {name for name in stored.branches() - {"", current, *USUAL_DEFAULTS} if not git.is_default(name)}
    local = project.local_branches() if others else {}
    trees = cache(lambda: [root for clone in project.clones() for root in clone.worktrees() if root != project.root])

    def place_of(source: Source) -> Place | None:
        """Only the machine that recorded it knows whether its branch has been renamed or deleted."""
        if source.origin == Origin.HERE:
            branch = name_now(local.get(source.branch, ()), source.created_at)
        else:
            branch = source.branch * bool(source.unmerged)
        is_another = source.branch in others and not (branch and (branch == current or git.is_default(branch)))
        place = _by_its_file(git, source, is_another) if source.name else None
        if place not in GONE and is_another and branch and git.merged_until(branch) <= source.created_at:
            return "elsewhere"
        if place == "lost file" and any(os.path.isfile(root / source.name) for root in trees()):
            return "awaiting file"
        return place

    unmerged = {name for name in others if any(git.merged_until(one.name) != ALWAYS for one in local.get(name, ()))}
    sources = (source for source in stored.sources(on=unmerged, unmerged_on=others) if source.key not in filed)
    return {source.key: place for source in sources if (place := place_of(source))}


def name_now(namesakes: Iterable[LocalBranch], recorded_at: str) -> str:
    """Today's name for the branch that had some name at a time. Empty if that branch has been deleted."""
    old_enough = [one for one in namesakes if one.started <= recorded_at]
    return max(old_enough, key=lambda one: one.started).name if old_enough else ""


def _by_its_file(git: GitFacts, source: Source, on_another_branch: bool) -> Place:
    """A file may have been renamed, so git is asked about the record's key as well."""
    committed, names = git.committed(), {source.name, source.key}
    on_default = names & committed.by_default
    if names & committed.here or (on_default and on_default <= committed.removed_by_default):
        return "retired"
    if source.origin == Origin.FILE:
        return "absent"
    by_default = source.followed or on_default
    if on_another_branch and (by_default or names & committed.elsewhere):
        return "elsewhere"
    is_coming = by_default or names & committed.on_branches or source.origin == Origin.SERVER
    return "awaiting file" if is_coming else "lost file"
