"""What a write has led to, read from the one snapshot that follows its commit."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sidecar.model.records import Node, Value
from sidecar.model.results import Added, Neighbours
from sidecar.model.wording import shorten
from sidecar.service.reading import Whole, whole
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from sidecar.relevance.tallies import Tally


class Written(Value, frozen=True):
    decision: Whole
    checks: "Sequence[Tally]" = ()
    notices: Sequence[str] = ()


class Addition(Value, frozen=True):
    written: Written | None
    """None when similar decisions held it back."""
    neighbours: Neighbours
    retry: bool


class Deleted(Value, frozen=True):
    deleted: list[str]
    notice: str


def plain(project: Project, node: Node) -> Written:
    return Written(whole(snapshot := project.snapshot(), snapshot.by_key(node.key) or node))


def written(project: Project, node: Node) -> Written:
    """A decision that was just written, with what its checks and anchors match today: a mistake shows at once."""
    snapshot, checks = project.snapshot(), []
    node = snapshot.by_key(node.key) or node
    if node.checks and node.in_force and project.root:
        from sidecar.relevance.tallies import trial

        checks = trial(snapshot, node)
    notices = [*_of_lineage(snapshot, node), *_of_package_names(project, checks)] if node.in_force else []
    if not node.in_force and any(not check.derived for check in node.checks):
        successors = ", ".join(one.id for one in snapshot.replacements(node))
        remedy = f"Give them to {successors}." if successors else f"`decide activate {node.id}` enforces them."
        notices.append(f"It is {node.status}, so its checks are not in force. {remedy}")
    if node.file_says:
        notices.append("Its file is not here. The next `decide sync` in a checkout that has the file writes this edit.")
    if node.elsewhere:
        notices.append(f"It belongs to the branch {node.branch}, so here it only advises.")
    if node.files and node.in_force:
        from sidecar.relevance.anchors import unmatched

        notices += [*_of_first_files(snapshot, node), *unmatched(project, node)]
    return Written(whole(snapshot, node), checks, notices)


def _of_lineage(snapshot: Snapshot, node: Node) -> Iterator[str]:
    """What is easy to miss while lint stays green: a successor inherits no checks."""
    kept = {(check.kind, check.summary) for check in node.checks}
    for old in snapshot.by_keys(node.supersedes).values() if node.supersedes else ():
        ended = [
            f"{c.kind} {c.summary}".strip() for c in old.checks if not c.derived and (c.kind, c.summary) not in kept
        ]
        if ended and not old.in_force:
            yield f"It supersedes {old.id}, so these checks no longer fire: {shorten(', '.join(ended))}."


def _of_package_names(project: Project, tallies: "Sequence[Tally]") -> Iterator[str]:
    """`django-viewflow` is imported as `viewflow`, and `django-redis` is not `redis`, so only the user can tell."""
    for check in (one.check for one in tallies if one.check.kind == "import" and not one.check.derived):
        from sidecar.checks import packages

        module = packages.guessed_python_module(check.match)
        may_be_python = module and not check.example and check.language in ("", "python")
        if may_be_python and project.checkout and any(path.endswith(".py") for path in project.checkout.files()):
            yield f"In Python, {check.match} finds `import {module}`. If its module has another name, forbid that too."


def _of_first_files(snapshot: Snapshot, node: Node) -> Iterator[str]:
    """With no files, a decision's checks cover every file. So adding one takes the others away."""
    if any(not check.files for check in node.checks):
        before = [one.record for one in snapshot.project.owner_of(node).log.stored.history(key=node.key, limit=2)][1:]
        if any(isinstance(old, Node) and old.checks and not old.files for old in before):
            yield (
                f"Its checks covered every file, and now cover only {shorten(', '.join(node.files))}. "
                f"`decide restore {node.id}` undoes this."
            )


def added(project: Project, outcome: Added) -> Addition:
    return Addition(written(project, outcome.node) if outcome.node else None, outcome.neighbours, outcome.retry)


def deleted(project: Project, nodes: list[Node]) -> Deleted:
    snapshot, notice = project.snapshot(), "`decide restore ID` undoes this."
    replaced = snapshot.by_keys([key for node in nodes for key in node.supersedes]).values()
    if back := [old.id for old in replaced if old.in_force]:
        notice += f" In force: {', '.join(back)}, which it had superseded."
    return Deleted([node.id for node in nodes], notice)
