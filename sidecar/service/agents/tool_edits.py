"""The verdict on one call of an agent's tool, which may change several files. Each file's own repository judges it."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from sidecar.model.file_changes import Edit, FileChange, TooLargeError
from sidecar.model.records import Node
from sidecar.model.results import Finding, Problem
from sidecar.model.weakening import Weakening
from sidecar.relevance import lint, surfaces
from sidecar.relevance.rules import Rules
from sidecar.service.agents import edits, following, guard
from sidecar.service.agents.conversation import Conversation
from sidecar.workspace.project import Project
from sidecar.workspace.sidecar import Sidecar
from sidecar.workspace.snapshot import Snapshot


class JudgedCall(Struct):
    breaches: list[edits.Breach] = field(default_factory=list)
    held: dict[str, tuple[Node, ...]] = field(default_factory=dict)
    """By path: decisions that no check can enforce, which stop the call so that they are read."""
    is_exact: bool = True
    too_large: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    """Files that checks cover, where the call doesn't say what it will write."""
    homeless: list[str] = field(default_factory=list)
    """Files for which no project was found."""
    unchecked: list[str] = field(default_factory=list)
    """A sentence for each thing that the checks had to pass over, the first time in a conversation."""
    problems: list[Problem] = field(default_factory=list)
    weakened: list[Weakening] = field(default_factory=list)
    policy: str = "allow"
    """What is to be done about those."""

    @property
    def blocks(self) -> bool:
        return bool(self.held) or any(finding.blocks for breach in self.breaches for finding in breach.findings)


def judge(conversation: Conversation, folder: Path, changes: Sequence[FileChange], agent: str = "") -> JudgedCall:
    """`agent` names a subagent, which has read nothing that the others were told."""
    sidecar, call = Sidecar(conversation.home, folder), JudgedCall()
    by_project: dict[Project, list[FileChange]] = {}
    for change in changes:
        by_project.setdefault(sidecar.project_at(folder / (change.moved_to or change.path)), []).append(change)
    for project, some in by_project.items():
        snapshot = project.snapshot()
        _judge_in(snapshot, conversation, agent, folder, some, call)
        call.problems += [one for one in snapshot.problems if conversation.first("problem", one.path, one.message)]
        if project.checkout:
            following.into_edited(conversation, snapshot)
        elif not sidecar.project().checkout and not surfaces.denying(snapshot) and conversation.first("homeless"):
            call.homeless += [change.path for change in some]  # beside a project, such a file is only a scratch file
    return call


def _judge_in(
    snapshot: Snapshot,
    conversation: Conversation,
    agent: str,
    folder: Path,
    changes: list[FileChange],
    call: JudgedCall,
) -> None:
    def is_news(node: Node) -> bool:
        return conversation.first("held", agent, node.change_id)

    project = snapshot.project
    made: dict[str, Edit] = {}
    moves: dict[str, str] = {}
    verdicts = {}
    for change in changes:
        path = project.relative(folder / (change.moved_to or change.path))
        if not change.says_what_changes:
            verdicts[path] = edits.Verdict(held=edits.held(snapshot, path, is_news))
            if Rules(snapshot).book(path).covers(path) and conversation.first("unreadable", path):
                call.unreadable.append(path)
            continue
        try:
            _apply(project, folder, change, made, moves)
        except TooLargeError:
            call.too_large.append(path)
    verdicts |= {path: edits.judge(snapshot, path, edit, is_news) for path, edit in made.items()}
    findings = [finding for verdict in verdicts.values() for finding in verdict.findings]
    call.breaches += edits.breaches(snapshot, _not_moved(snapshot, findings, made, moves))
    for path in {finding.path for finding in findings if finding.blocks} & made.keys():
        conversation.deny((project.root or folder) / path, made[path].after or "")
    passed_over = (sentence for verdict in verdicts.values() for sentence in verdict.unchecked)
    call.unchecked += [sentence for sentence in passed_over if conversation.first("unchecked", sentence)]
    call.held |= {path: verdict.held for path, verdict in verdicts.items() if verdict.held}
    if not call.blocks and (weakened := guard.of_edits(snapshot, made, moves, conversation)):
        call.weakened += weakened
        call.policy = "deny" if call.policy == "deny" else guard.policy(project)
    call.is_exact &= all(edit.is_exact for edit in made.values())


def _apply(project: Project, folder: Path, change: FileChange, made: dict[str, Edit], moves: dict[str, str]) -> None:
    """Add a change to those `made` before it, as a patch may delete a file and then add it. `moves` is by new path."""

    def so_far(owner: Project, path: str) -> Edit:
        if owner is project and path in made:
            return made[path]
        return Edit(text := edits.on_disk(owner, path), text)

    origin = project.sidecar.project_at(folder / change.path) if change.moved_to else project
    path = origin.relative(folder / change.path)
    earlier = so_far(origin, path)
    edit = change.edit(earlier.after)
    if not change.moved_to:
        made[path] = replace(edit, before=earlier.before) if path in made else edit
        return
    target = project.relative(folder / change.moved_to)
    if origin is project:
        made[path], moves[target] = Edit(earlier.before, None), path
    made[target] = replace(edit, before=so_far(project, target).before)


def _not_moved(
    snapshot: Snapshot, findings: list[Finding], made: dict[str, Edit], moves: dict[str, str]
) -> list[Finding]:
    """An old violation that a call carries from one file to another is no new one."""
    if len(made) < 2 or not findings:
        return findings
    whole = (
        (moves.get(path, path), made[moves.get(path, path)].before, path, edit.after)
        for path, edit in made.items()
        if path in moves or path not in moves.values()
    )
    new = {(one.id, one.path, one.line) for one in lint.introduced_across(snapshot, whole)}
    return [one for one in findings if one.kind == "frozen" or (one.id, one.path, one.line) in new]
