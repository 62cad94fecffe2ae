"""Keeping the table's records level with files: taking in the default branch's, and finding edits that a file lacks."""

from collections.abc import Iterator
from functools import cache, partial

from msgspec.structs import replace

from sidecar.formats.adr.names import Evidence
from sidecar.model import clock
from sidecar.model.edits import as_filed, carried, differences
from sidecar.model.limits import IMPORT_BYTES
from sidecar.model.records import READ_FROM_FILE, Entity, Node
from sidecar.repo import branches, changes, file_history, history
from sidecar.repo.checkout import Checkout
from sidecar.sharing import merge
from sidecar.store.mirror import Origin
from sidecar.workspace.git_facts import GitFacts, merged_until
from sidecar.workspace.snapshot import Snapshot
from sidecar.workspace.standing import name_now


def news(snapshot: Snapshot, *, for_a_server: bool) -> list[Entity]:
    """The records that the default branch has moved on, as they now stand.

    With no server, that matters only to those with an edit that is waiting for their file.
    """
    git, files = snapshot.project.git, snapshot.project.files
    if not (git and files and (tip := git.committed().default_tip)):
        return []
    shared = snapshot.stored.shared_records(None if for_a_server else ())
    shared = {key: one for key, one in shared.items() if for_a_server or one.file_says}
    if not (shared or for_a_server):
        return []
    committed, marker = files.at_commit(tip), f"{branches.end_of(git.checkout, tip)} {tip}"
    filed, may_follow = committed.nodes | committed.others, cache(partial(_may_follow, git, tip))
    unreadable = {problem.path for problem in committed.problems}
    found = [replace(file, followed=marker) for key, file in filed.items() if for_a_server and key not in shared]
    for key, record in shared.items():
        is_removed = record.name_in_git in git.committed().removed_by_default or getattr(record, "is_adr", False)
        file = filed.get(key) or (_removed(record) if record.path not in ("", *unreadable) and is_removed else None)
        if file and (new := _followed(snapshot, record, file, tip)) and may_follow(record.followed):
            later = clock.just_after(max(record.updated_at, file.updated_at))
            shared[key] = replace(_landed(new), followed=marker, updated_at=later)
            found.append(shared[key])
    return found + list(_closed(snapshot, git, shared) if for_a_server else ())


def _followed(snapshot: Snapshot, record: Entity, file: Entity, tip: str) -> Entity | None:
    base = record if record.file_says and _has_reached(snapshot, record, tip) else _base(snapshot, record, file)
    new = merge.on_new_file(record, base, file)
    return None if (record.followed or not new.path) and merge.same(new, record) else new


def _may_follow(git: GitFacts, tip: str, marker: str) -> bool:
    """A clone that is behind must not take a record back to what its own default branch says."""
    checkout, (time, _, commit) = git.checkout, marker.partition(" ")
    if not commit or history.descends(checkout, tip, commit):
        return True
    published = branches.default_commits(checkout, git.branches().default)[1]
    return bool(published and branches.end_of(checkout, published) > time) or branches.is_abandoned(checkout, commit)


def _landed(record: Entity) -> Entity:
    return replace(record, unmerged=False) if isinstance(record, Node) else record


def _closed(snapshot: Snapshot, git: GitFacts, shared: dict[str, Entity]) -> Iterator[Entity]:
    """The records whose branch has ended in a way that a teammate's git can't see."""
    waiting = {key: one for key, one in shared.items() if isinstance(one, Node) and one.unmerged and not one.deleted_at}
    known, local = git.branches(), snapshot.project.local_branches()
    published = branches.default_commits(git.checkout, known.default)[1] if waiting else ""

    @cache
    def merged(branch: str) -> str:
        is_pushed = any(one.startswith("refs/remotes/") for one in known.references_of(branch))
        return merged_until(git.checkout, known, branch, published) if published and not is_pushed else ""

    for source in snapshot.stored.sources(on={node.branch for node in waiting.values()}):
        if (node := waiting.pop(source.key, None)) and source.name not in git.committed().elsewhere:
            is_deleted = source.origin == Origin.HERE and not name_now(local.get(node.branch, ()), node.created_at)
            if is_deleted or git.is_default(node.branch) or merged(node.branch) > node.created_at:
                yield replace(node, unmerged=False, updated_at=clock.just_after(node.updated_at))


def unwritten(snapshot: Snapshot) -> Iterator[Entity]:
    """Each record of this checkout's files that lacks an edit made where the file was not, with that edit."""
    filed = snapshot.files.nodes | snapshot.files.others
    unreadable = {problem.path for problem in snapshot.problems}
    committed = snapshot.project.git.committed().here if snapshot.project.git else ()
    for key, record in snapshot.stored.shared_records(filed).items():
        is_retired = record.file_says and record.name_in_git in committed and record.path not in unreadable
        file = filed.get(key) or (_removed(record) if is_retired else None)
        if file and (record.file_says or not record.path) and not getattr(file, "is_adr", False):
            edit = differences(file, merge.combine(_base(snapshot, record, file), record, file)[0])
            if edit and not (record.file_says and _has_reached(snapshot, record, "HEAD")):
                yield replace(file, **edit, updated_at=clock.just_after(max(record.updated_at, file.updated_at)))


def _removed(record: Entity) -> Entity:
    now = clock.after(record.updated_at)
    return replace(as_filed(record), updated_at=now, deleted_at=now)


def _base(snapshot: Snapshot, record: Entity, file: Entity) -> Entity | None:
    """What a record's file said when it was last heard of. For one that nobody knew had a file, its time tells."""
    if record.path:
        return as_filed(record)
    past = (one.record for one in snapshot.stored.history(key=record.key) if one.action != READ_FROM_FILE)
    return next((old for old in past if old.updated_at == file.updated_at), None)


def _has_reached(snapshot: Snapshot, record: Entity, commit: str) -> bool:
    """Whether a record's waiting edit was committed at some time. If its file lacks it now, someone took it out."""
    assert snapshot.project.checkout
    filed = as_filed(record)
    return any(
        version.updated_at >= record.updated_at and not differences(version, carried(filed, record, version))
        if version
        else bool(record.deleted_at)
        for version in versions(snapshot.project.checkout, record.key, record.path, commit, record.updated_at)
    )


def versions(checkout: Checkout, key: str, path: str, commit: str, since: str = "") -> Iterator[Entity | None]:
    """A record as each of the commits that changed its file left it, newest first. None where it was removed."""
    from sidecar.workspace.files.record_text import parse

    for data in changes.blobs(checkout, file_history.versions(checkout, commit, path, since), IMPORT_BYTES):
        parsed = parse(path, data.decode("utf-8-sig", "replace").replace("\r\n", "\n"), Evidence.NONE) if data else None
        if not parsed:
            yield None
        else:
            yield from (record for record in (parsed.decision, *parsed.graph) if record and key in ("", record.key))
