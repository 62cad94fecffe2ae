"""Which of the table's records count in a project. Nothing else decides this.

A record with a file in the checkout is whatever that file says, so it has no place here.
"""

from collections.abc import Collection
from typing import TYPE_CHECKING, Literal, TypeAlias

from sidecar.repo.branches import ALWAYS, USUAL_DEFAULTS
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
- awaiting file: it binds, and git will bring its file from the default branch or from a teammate.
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
    undeleted = {name for name in others if project.has_branch(name)}

    def is_open(source: Source) -> bool:
        """Only the machine that recorded it knows whether its branch has been deleted."""
        stands = source.branch in undeleted if source.origin == Origin.HERE else source.unmerged
        return bool(stands) and git.merged_until(source.branch) <= source.created_at

    unmerged = {name for name in undeleted if git.merged_until(name) != ALWAYS}
    found: dict[str, Place] = {}
    for source in stored.sources(on=unmerged, unmerged_on=others):
        if source.key not in filed:
            place = _by_its_file(git, source, source.branch in others) if source.name else None
            if place not in GONE and source.branch in others and is_open(source):
                place = "elsewhere"
            if place:
                found[source.key] = place
    return found


def _by_its_file(git: GitFacts, source: Source, on_another_branch: bool) -> Place:
    committed = git.committed()
    if source.name in committed.here or source.name in committed.removed_by_default:
        return "retired"
    if source.origin == Origin.FILE:
        return "absent"
    by_default = source.followed or source.name in committed.by_default
    if on_another_branch and (by_default or source.name in committed.elsewhere):
        return "elsewhere"
    return "awaiting file" if by_default or source.origin == Origin.SERVER else "lost file"
