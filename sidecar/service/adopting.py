"""What may follow the saving of a decision's checks: giving it a file, and recording its old violations."""

from sidecar.model.records import Caller, Node
from sidecar.model.wording import counted
from sidecar.service import baseline
from sidecar.workspace.project import Project
from sidecar.workspace.writing import writing


def refuse_without_files(project: Project, *, with_baseline: bool) -> None:
    """Ask before the write, so that a refusal leaves nothing half done."""
    if with_baseline:
        baseline.root_of(project)


def adopt(project: Project, caller: Caller, node: Node, *, with_file: bool, with_baseline: bool) -> list[str]:
    """Returns sentences on what was baselined, and on anything that was asked and doesn't apply."""
    notices = []
    if with_file and not share(project, caller, node):
        notices.append("It got no file, as it is private, global or from another branch, or there is no checkout.")
    if with_baseline and node.in_force and node.enforcement == "checked":
        outcome = baseline.record(project, [node.change_id])
        notices += [f"Baselined {counted(sum(outcome.added.values()), 'violation')}.", *outcome.notices]
    elif with_baseline:
        notices.append("It has no written check in force, so nothing was baselined.")
    return notices


def share(project: Project, caller: Caller, node: Node) -> bool:
    """Give one decision its file, as `sync` gives all theirs. Returns whether it has one."""
    if not (project.checkout and node.may_be_shared):
        return False
    with writing(project, caller) as change:
        if node.key in change.snapshot.filed:
            return True
        written = change.current(node.key)
        if not written or change.snapshot.standing.get(node.key) not in (None, "lost file"):
            return False
        change.give_file(written)
    return True
