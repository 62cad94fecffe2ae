"""The one way to change a workspace: take its lock, stage changes, commit them together."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from hashlib import sha256
from itertools import count
from typing import TypeVar, cast

import msgspec
from msgspec.structs import replace

from sidecar.checks.derive import derive
from sidecar.disk.home import digest
from sidecar.model import clock, handles, limits
from sidecar.model.errors import InvalidError, RefusedError, StoreError
from sidecar.model.records import Caller, Entity, Node, Revision, Vector
from sidecar.workspace.project import Project
from sidecar.workspace.registry import SCRATCH

E = TypeVar("E", bound=Entity)
RETRY_WINDOW = timedelta(seconds=60)


def new_change_id() -> str:
    return str(uuid.uuid4())


def within_limits(record: Entity) -> bytes:
    """Refuse a record that can't be stored. Otherwise return its encoding."""
    if isinstance(record, Node) and len(record.title) > limits.TITLE_CHARACTERS:
        raise InvalidError(f"The title is over {limits.TITLE_CHARACTERS:,} characters. Move detail to the rationale.")
    level: list[object] = [record.extra, getattr(record, "resolved_collision", None)]
    for _ in range(limits.NESTING):  # deeper data could be stored, and then overflow the stack of a reader
        inner = (
            value.values() if isinstance(value, dict) else value for value in level if isinstance(value, dict | list)
        )
        if not (level := [item for values in inner for item in values]):
            break
    else:
        raise InvalidError(f"The record's data is nested more than {limits.NESTING} deep.")
    try:
        encoded = msgspec.json.encode(record)
    except UnicodeEncodeError:
        raise InvalidError("The text is not valid Unicode: it holds half of a surrogate pair.") from None
    if len(encoded) > limits.RECORD_BYTES:
        raise InvalidError(f"The record is over {limits.RECORD_BYTES // limits.MB} MB. Attach long material instead.")
    return encoded


def call_digest(caller: Caller, draft: Node, *more: str) -> str:
    """Stands for a call that creates `draft`. `more` is any other argument that makes the call what it is."""
    content = within_limits(replace(draft, change_id=""))
    return sha256(msgspec.json.encode([caller, more]) + content).hexdigest()[:32]


def retried(project: Project, call: str) -> Node | None:
    """The node that this same call has just created, if it stands unchanged."""
    return project.log.refresh().created_by(call, clock.stamp(datetime.now(UTC) - RETRY_WINDOW))


class Change:
    """Staged revisions. `snapshot` is the project under the lock, and doesn't show them; `current` does."""

    def __init__(self, project: Project, caller: Caller) -> None:
        self.project = project
        self.snapshot = project.snapshot()
        self.caller = caller
        self.entries: list[Revision | Vector] = []
        self.files: dict[str, bytes | None] = {}
        self.wanted_numbers: dict[str, int] = {}
        """Local numbers that new nodes had in another tool. Each is kept if no higher one has been given out."""
        self._stored = cache(self.snapshot.stored.record)
        self._staged: dict[str, Entity] = {}
        self._highest: dict[str, int] = {}
        self._retired: dict[str, int] = {}
        self._number = self.snapshot.stored.highest_number()
        self._commit = ""
        if checkout := project.checkout:
            from sidecar.repo import identity

            branch = checkout.branch() if caller.branch is None else caller.branch
            self.caller = replace(caller, branch=branch, user=caller.user or identity.user_name(checkout))
            self._commit = identity.head_commit(checkout)

    def current(self, key: str) -> Entity | None:
        """A record with what is staged applied. It may be a tombstone, or a shared record with no file here."""
        return self._staged.get(key) or self.snapshot.filed.get(key) or self._stored(key)

    def create(self, record: E, *, call: str = "") -> E:
        """Stage a new record, with its author and times. A node also gets its handle, branch and commit."""
        earlier = None if isinstance(record, Node) else self.current(record.key)
        now = clock.after(earlier.updated_at) if earlier else clock.now()
        record = replace(record, author=record.author or self.caller.user, created_at=now, updated_at=now)
        if not isinstance(record, Node):
            return self._stage(record, "added", call=call)
        root = self.project.root
        node = replace(
            record,
            branch=record.branch or self.caller.branch or "",
            commit=record.commit or self._commit,
            folder=digest(root) if root and self.project.name == SCRATCH else "",
            path=self._path_of(record),
        )
        node = self._stage(node, "added", call=call)
        if node.path and self.project.files:
            self.files |= self.project.files.prepare(node)
        return node

    def update(self, record: E, action: str = "updated") -> E:
        """Stage an edit. A record that lives in a file has that file rewritten."""
        earlier = self.current(record.key)
        now = clock.after(earlier.updated_at if earlier else "")
        record = replace(record, updated_at=now, deleted_at=now if action == "deleted" else "")
        if isinstance(record, Node) and self.project.files and (path := self._path_of(record)):
            record = replace(record, path=path)
            if (filed := self.snapshot.filed.get(record.key)) and record.key not in self._staged:
                self._remember(filed)
            self.files |= self.project.files.prepare(record)
        return self._stage(record, action)

    def delete(self, record: E) -> E:
        return self.update(record, "deleted")

    def keep(self, record: E, action: str, *, lost: bool = False) -> E:
        """Stage a record from elsewhere, with its own times and handle. It touches no file."""
        return self._stage(record, action, lost=lost)

    def add_vectors(self, vectors: Iterable[Vector]) -> None:
        self.entries.extend(vectors)

    def next_handle(self, prefix: str) -> str:
        """A handle that no record, living or deleted, has had."""
        if self.project.is_global and not prefix.startswith(handles.GLOBAL_PREFIX):
            prefix = handles.GLOBAL_PREFIX + prefix
        if prefix not in self._retired:
            self._retired[prefix] = (
                self.project.files.highest_retired(prefix, self._commit) if self.project.files else 0
            )
        for number in count(max(self._highest_for(prefix), self._retired[prefix]) + 1):
            handle = handles.join(prefix, number)
            # A number too long to be counted, as after a hand-written ui-999999999, may have been given out already.
            if handles.split(handle)[1] or not (
                self.snapshot.named(handle) or self.snapshot.stored.named(handle, handle)
            ):
                break
        self._highest[prefix] = number
        return handle

    def _highest_for(self, prefix: str) -> int:
        if prefix not in self._highest:
            filed = (handles.split(node.id) for node in self.snapshot.filed.values() if node.id.startswith(prefix))
            numbers = [number for found, number in filed if found == prefix]
            self._highest[prefix] = max([self.snapshot.stored.highest_handle(prefix), *numbers])
        return self._highest[prefix]

    def _path_of(self, node: Node) -> str:
        """What retires a shared decision is shared with it. Otherwise a commit would leave neither in force."""
        shared = (self.snapshot.filed[key] for key in node.supersedes if key in self.snapshot.filed)
        retires = node.is_decision and node.in_force and any(old.status != "superseded" for old in shared)
        if node.path or not (retires and self.project.checkout):
            return node.path
        from sidecar.formats.decision_file import path_for

        return path_for(node)

    def _remember(self, filed: Node) -> None:
        """Put what a file says into history before we change it, in case the table has never seen that."""
        stored = self._stored(filed.key)
        if not isinstance(stored, Node) or stored != replace(filed, number=stored.number):
            self._stage(filed, "read from file")

    def _stage(self, record: E, action: str, *, call: str = "", lost: bool = False) -> E:
        within_limits(record)
        if isinstance(record, Node) and not lost:
            record = cast("E", self._completed(record))
        self.entries.append(Revision(0, clock.now(), action, self.caller, record, lost, call))
        if not lost:
            self._staged[record.key] = record
        return record

    def _completed(self, node: Node) -> Node:
        earlier = self._staged.get(node.key) or self._stored(node.key)
        if not isinstance(earlier, Node):
            self._number = max(self._number + 1, self.wanted_numbers.get(node.key, 0))
        handle = node.id or self.next_handle(handles.prefix_for(node))
        prefix, number = handles.split(handle)
        self._highest[prefix] = max(self._highest_for(prefix), number)
        written = replace(node, checks=tuple(check for check in node.checks if not check.derived))
        return replace(
            written,
            id=handle,
            number=earlier.number if isinstance(earlier, Node) else self._number,
            checks=written.checks + (derive(written) if node.is_decision else ()),
        )


@contextmanager
def writing(project: Project, caller: Caller) -> Iterator[Change]:
    """All that the block stages is committed at its end, or none of it. Keep slow work, like embedding, outside."""
    if project.checkout:
        try:
            name = project.sidecar.registry.claim(project.checkout)
        except OSError as error:
            raise StoreError(f"Can't write: {error}. DECIDE_HOME and the git folder must be writable.") from error
        if name != project.name:  # a namesake took the name a moment ago
            project = project.sidecar.project_at(project.checkout.root)
    elif project.root and any((folder / ".git").is_file() for folder in (project.root, *project.root.parents)):
        raise RefusedError("This worktree has lost its repository. Run `git worktree repair` in the main checkout.")
    with project.log.writing():
        change = Change(project, caller)
        yield change
        if change.files and project.files:  # first: a record marked as shared, with no file, would not be in force
            project.files.apply(change.files)
        project.log.append(change.entries)
    if change.entries and caller.via != "remote":
        project.sidecar.committed(project.name)
