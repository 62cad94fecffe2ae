"""The end of an agent's turn. It is sent back once at most. What is still wrong after that goes to the user."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from sidecar.checks.reading import Tree
from sidecar.model import clock
from sidecar.model.file_changes import Edit, TooLargeError, normalised
from sidecar.model.query import DECISIONS
from sidecar.model.records import Node, Value
from sidecar.model.weakening import Weakening
from sidecar.relevance import anchors, audit, checkpoints, surfaces
from sidecar.relevance.checkpoints import Checkpoint
from sidecar.service.agents import edits, guard, turns
from sidecar.service.agents.conversation import Conversation
from sidecar.service.agents.edits import Breach
from sidecar.workspace.snapshot import Snapshot

MOST_UNCHECKED = 3
_MOST_FILES = 200
_MOST_CHECKOUTS = 20


class Unfinished(Value, frozen=True):
    """For the agent."""

    breaches: Sequence[Breach]
    due: Sequence[Node]
    """Decisions to compare with its changes."""
    dependencies: Sequence[str]
    """Packages that it added, with no decision to say why."""
    weakened: Sequence[Weakening]
    """Where only the user may weaken a check."""


class Finished(Value, frozen=True):
    """For the user."""

    breaches: Sequence[Breach]
    weakened: Sequence[Weakening]
    orphans: Sequence[str]
    unchecked: Sequence[str]
    outside_git: Sequence[str]
    """Folders that have checks, and can't be audited."""
    was_purged: bool = False
    """`decide purge` has erased the turn's checkpoints."""


class _Work(Value, frozen=True):
    """What a turn did in one checkout."""

    snapshot: Snapshot
    checkpoint: Checkpoint
    audit: audit.Audit

    def has_recorded(self, node: Node) -> bool:
        began = clock.from_epoch(self.checkpoint.time_ns / 1e9)
        return node.path in self.audit.paths or began < node.created_at <= clock.now()


def stop(conversation: Conversation, folders: Sequence[Path], *, is_continued: bool) -> Unfinished | Finished:
    """`is_continued` is the client's word that a hook has sent the agent back. That may be another hook or turn."""
    here = turns.snapshots_of(conversation, folders)
    works = list(_works(conversation, here))
    breaches = [breach for work in works for breach in _breaches(work, is_here=work.snapshot is here[0])]
    may_object = not (is_continued and conversation.knows("audited"))
    if may_object and (unfinished := _unfinished(conversation, works, breaches)):
        conversation.first("audited")
        for work in works:
            for path in {finding.path for finding in work.audit.blocking}:
                conversation.deny(work.checkpoint.folder / path, Tree(work.checkpoint.folder).text(path) or "")
        return unfinished
    was_purged = conversation.knows("purged")
    conversation.forget("purged")
    conversation.forget("turn")
    orphans = (text for work in works for text in audit.orphaned(work.snapshot, work.audit.paths))
    outside = (one for one in here if not one.project.checkout and surfaces.denying(one))
    return Finished(
        breaches,
        [one for work in works for one in work.audit.weakened],
        [text for text in orphans if conversation.first("orphaned", text)],
        [path for work in works for path in work.audit.unchecked],
        [root for one in outside if conversation.first("outside", root := str(one.project.root))],
        was_purged,
    )


def _works(conversation: Conversation, here: list[Snapshot]) -> Iterator[_Work]:
    """Where the agent began, edited and ended, and then the checkouts near those that no other agent is in."""
    for snapshot in here:
        if not conversation.knows("checkpoint", str(snapshot.project.root)):
            turns.enter(conversation, snapshot)
    sidecar, opened = here[0].project.sidecar, {one.project.root: one for one in here}
    waiting = list(filter(None, map(checkpoints.load, conversation.files("checkpoint"))))
    seen = {checkpoint.folder for checkpoint in waiting}
    for checkpoint in waiting:
        snapshot = opened.get(checkpoint.folder) or sidecar.project_at(checkpoint.folder).snapshot()
        if not snapshot.project.checkout or snapshot.project.root != checkpoint.folder:  # it has been removed
            continue
        found = audit.since(snapshot, checkpoint, conversation.denied(checkpoint.folder))
        yield _Work(snapshot, checkpoint, found)
        for folder in found.nearby:
            is_taken = folder in seen or conversation.another_has("checkpoint", str(folder), checkpoint.time_ns)
            if not is_taken and len(waiting) < _MOST_CHECKOUTS:
                opened[folder] = sidecar.project_at(folder).snapshot()
                waiting += filter(None, [checkpoints.take(opened[folder], checkpoint.time_ns)])
            seen.add(folder)


def _breaches(work: _Work, *, is_here: bool) -> Iterator[Breach]:
    folder = "" if is_here else f"in {work.checkpoint.folder}"
    yield from edits.breaches(work.snapshot, work.audit.blocking, folder)
    for branch, findings in work.audit.on_branches.items():
        blocking = (finding for finding in findings if finding.blocks)
        yield from edits.breaches(work.snapshot, blocking, f"on branch {branch} {folder}".strip())


def _unfinished(conversation: Conversation, works: list[_Work], breaches: list[Breach]) -> Unfinished | None:
    """None unless there is something that the agent hasn't been told."""
    due = {
        node.change_id: node for work in works for node in surfaces.governing(work.snapshot, "stop", work.audit.paths)
    }
    subjects = {(finding.id, finding.path) for breach in breaches for finding in breach.findings}
    weakening = (work for work in works if work.audit.weakened and guard.policy(work.snapshot.project) == "deny")
    refused = [one for work in weakening for one in work.audit.weakened]
    subjects |= {(one.id, one.how) for one in refused}
    news = [subject for subject in (*subjects, *zip(due)) if conversation.first("audited", *subject)]
    unread = (
        node
        for work in works
        for node in _unchecked(work)
        if not conversation.knows("held", "", node.change_id) and conversation.first("compared", node.change_id)
    )
    unchecked = list(islice(unread, MOST_UNCHECKED))
    dependencies = [name for name in _unexplained(works) if conversation.first("dependency", name)]
    return (
        Unfinished(breaches, [*due.values(), *unchecked], dependencies, refused)
        if news or unchecked or dependencies
        else None
    )


def _unchecked(work: _Work) -> Iterator[Node]:
    """The decisions with no check that are anchored to what changed. Those that name a file outright come first."""
    found = [
        (node, path)
        for path in work.audit.paths[:_MOST_FILES]
        for node in anchors.anchored(work.snapshot, path)
        if not surfaces.enforced(node) and "stop" not in node.surface and node.surface != ("recall",)
        if not work.has_recorded(node)
    ]
    for node, path in sorted(found, key=lambda pair: not any(file.startswith(pair[1]) for file in pair[0].files)):
        if not any("::" in file for file in node.files) or _reaches(work, node, path):
            yield node


def _reaches(work: _Work, node: Node, path: str) -> bool:
    project = work.snapshot.project
    assert project.checkout
    before = audit.texts_at(project.checkout, work.checkpoint, [path])[path]
    try:
        return edits.reaches(project, node, path, Edit(before and normalised(before), edits.on_disk(project, path)))
    except TooLargeError:
        return True


def _unexplained(works: list[_Work]) -> list[str]:
    """The packages that a turn added, unless it recorded a decision or one already names them."""
    added = [(work.snapshot, name) for work in works for name in work.audit.dependencies]
    if not added or any(work.has_recorded(node) for work in works for node in work.snapshot.nodes(DECISIONS)):
        return []

    from sidecar.service.agents import context

    return [name for snapshot, name in added if not context.is_decided(snapshot, name)]
