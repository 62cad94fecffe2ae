"""The revisions and files that one write will commit together."""

from collections.abc import Collection, Iterable
from typing import TypeVar, cast

from msgspec.structs import replace

from sidecar.checks.derive import derive
from sidecar.disk.home import digest
from sidecar.formats.config import GRAPH
from sidecar.model import clock, edits, handles
from sidecar.model.errors import RefusedError
from sidecar.model.records import LOCAL_FIELDS, READ_FROM_FILE, Caller, Entity, Node, Revision, Vector
from sidecar.repo.branches import USUAL_DEFAULTS
from sidecar.workspace.helpers import retitled_option
from sidecar.workspace.ids import NewHandles
from sidecar.workspace.names import SCRATCH
from sidecar.workspace.project import Project
from sidecar.workspace.record_limits import within_limits
from sidecar.workspace.standing import name_now

E = TypeVar("E", bound=Entity)


class Change:
    """Staged revisions. `snapshot` is the project under the lock, and doesn't show them; `current` does.

    An edit of a record that has a file here goes into that file. Any other is kept beside what the record's file is
    known to say, if it has one somewhere, until a `sync` can write it there.
    """

    def __init__(self, project: Project, caller: Caller) -> None:
        self.project = project
        self.snapshot = project.snapshot()
        self.caller = caller
        self.entries: list[Revision | Vector] = []
        self.files: dict[str, bytes | None] = {}
        self.graph: dict[str, Entity] = {}
        """What is to be written into graph.json."""
        self.wanted_numbers: dict[str, int] = {}
        """Local numbers that new nodes had in another tool. Each is kept if no higher one has been given out."""
        self._loaded: dict[str, Entity | None] = {}
        self._staged: dict[str, Entity] = {}
        self._shared: dict[str, Entity] = {}
        self._number = self.snapshot.stored.highest_number()
        self._commit = ""
        if checkout := project.checkout:
            from sidecar.repo import identity

            branch = checkout.branch() if caller.branch is None else caller.branch
            user = caller.user or identity.user_name(checkout)
            self.caller = replace(caller, branch=branch, user=user, clone=digest(checkout.common_dir))
            self._commit = identity.head_commit(checkout)
        self._handles = NewHandles(self.snapshot, self._commit)

    def current(self, key: str) -> Entity | None:
        """A record as it is written, with what is staged applied. It may be deleted, or count for nothing here."""
        return self._staged.get(key) or self._filed(key) or self.snapshot.awaited.get(key) or self._stored(key)

    def shared(self, key: str) -> Entity | None:
        """A record without the edits that git carries."""
        return self._shared.get(key) or self.snapshot.stored.shared_record(key)

    def load(self, keys: Collection[str]) -> None:
        """Fetch in one query the table's records that are about to be changed."""
        self._loaded |= {record.key: record for record in self.snapshot.stored.records(keys)}

    def _stored(self, key: str) -> Entity | None:
        if key not in self._loaded:
            self._loaded[key] = self.snapshot.stored.record(key)
        return self._loaded[key]

    def _filed(self, key: str) -> Entity | None:
        return self.snapshot.files.nodes.get(key) or self.snapshot.files.others.get(key)

    def create(self, record: E, *, call: str = "") -> E:
        """Stage a new record, with its author and times. A node also gets its handle, branch and commit."""
        now, root = clock.now(), self.project.root
        record = replace(record, author=record.author or self.caller.user, created_at=now, updated_at=now)
        if not isinstance(record, Node):
            for key in record.nodes:
                if not (self.current(key) or self.snapshot.by_key(key)):
                    self.create(replace(self.snapshot.get(key), helper=False))
            return self.update(record, "added") if self.current(record.key) else self.keep(record, "added")
        branch = record.branch or self.caller.branch or ""
        folder = digest(root) if root and self.project.name == SCRATCH else ""
        node = replace(
            record,
            branch=branch,
            unmerged=self.is_side_branch(branch),
            commit=record.commit or self._commit,
            folder=folder,
        )
        return self.add(node, "added", call=call)

    def add(self, record: E, action: str, *, call: str = "") -> E:
        """Stage a record that is new here, as it is. A decision gets its file, if the repository shares them."""
        return self.keep(
            self._written(self._with_id(record)) if self.is_due_a_file(record) else record, action, call=call
        )

    def update(self, record: E, action: str = "updated") -> E:
        """Stage an edit. A record that has a file here has that file rewritten."""
        seen = cast("E | None", self.current(record.key))
        if not seen:
            if action == "deleted" or not isinstance(record, Node):
                raise RefusedError("That goal or option follows from its decision. Edit the decision instead.")
            return self.create(replace(record, helper=False))
        if option := retitled_option(seen, record, self.current):
            self.update(option)
        shared = cast("E | None", self.shared(record.key))
        now = clock.after(max(seen.updated_at, shared.updated_at if shared else ""))
        record = replace(self._underived(record, seen), updated_at=now, deleted_at=now if action == "deleted" else "")
        has_file = bool(self._filed(record.key)) or record.key in self.graph or seen.path in self.files
        comes_back = seen.path and self.project.files and action in ("added", "restored")
        if has_file or comes_back or (self.is_due_a_file(record) and not self.is_due_a_file(seen)):
            return self._through_file(seen, record, action)
        if isinstance(seen, Node) and seen.is_adr:
            raise RefusedError(f"{seen.id} is an ADR, and {seen.path} is not here. Change it through git.")
        return self.keep(_edited(shared or seen, seen, record, file=seen), action)

    def delete(self, record: E) -> E:
        return self.update(record, "deleted")

    def _through_file(self, seen: E, record: E, action: str) -> E:
        """Stage an edit that is written into a record's file. Once the default branch has the file, git carries it."""
        stored = self._stored(record.key)
        if self._filed(record.key) is seen and not (stored and not edits.differences(stored, seen)):
            self.keep(seen, READ_FROM_FILE, in_file=True)  # the table may never have seen what is about to change
        record, shared = self._written(record), cast("E | None", self.shared(record.key))
        git = self.project.git
        if shared and not (git and {record.name_in_git, record.key} & git.committed().by_default):
            return self.keep(_edited(shared, seen, record, file=record), action)
        if shared and (waiting := edits.differences(filed := edits.as_filed(shared), shared).keys()):
            newer = replace(edits.carried(seen, record, shared, waiting), updated_at=record.updated_at)
            self.keep(edits.with_file(newer, filed), action)  # or a sync would put the older edit back
        return self.keep(record, action, in_file=True)

    def give_file(self, record: E, action: str = "shared") -> E:
        """Write a record into the checkout's files as it stands."""
        filed = self._written(replace(record, file_says=""))
        return self.keep(replace(filed, updated_at=clock.just_after(record.updated_at)), action)

    def write_file(self, record: E, action: str) -> E:
        """Stage a change of a record's file that is no news to anyone else."""
        return self.keep(self._written(record), action, in_file=True)

    def keep(self, record: E, action: str, *, call: str = "", lost: bool = False, in_file: bool = False) -> E:
        """Stage a record as it is, with its own times. It touches no file."""
        within_limits(record)
        if isinstance(record, Node) and not lost:
            record = self._with_id(cast("E", self._completed(record)))
        self.entries.append(Revision(0, clock.now(), action, self.caller, record, lost, call, in_file))
        if not lost:
            self._staged[record.key] = record
            self._shared |= {} if in_file else {record.key: record}
        return record

    def add_vectors(self, vectors: Iterable[Vector]) -> None:
        self.entries.extend(vectors)

    def _underived(self, record: E, written: E) -> E:
        """An edit of a node as a snapshot showed it, without what the snapshot had worked out."""
        shown = self.snapshot.by_key(record.key)
        derived = [
            name for name in ("id", "status", "checks") if shown and getattr(shown, name) == getattr(record, name)
        ]
        kept = {name: getattr(written, name) for name in LOCAL_FIELDS if hasattr(written, name)}
        return replace(record, **kept, **{name: getattr(written, name) for name in derived})

    def is_side_branch(self, branch: str) -> bool:
        return branch not in ("", *USUAL_DEFAULTS) and not (self.project.git and self.project.git.is_default(branch))

    def is_due_a_file(self, record: Entity) -> bool:
        """Where decisions are shared. What replaces a filed one is too, or CI would go on enforcing that."""
        git = self.project.git
        if not (git and isinstance(record, Node) and record.is_decision and record.may_be_shared):
            return False
        replaces_a_file = record.in_force and any(key in self.snapshot.filed for key in record.supersedes)
        here = ("", git.checkout.branch())
        is_here = record.branch in here or self._branch_now(record) in here
        return is_here and (replaces_a_file or git.committed().has_decision_files)

    def _branch_now(self, node: Node) -> str:
        return name_now(self.project.local_branches().get(node.branch, ()), node.created_at)

    def _written(self, record: E) -> E:
        """Stage a record's file, and return the record with its path."""
        assert self.project.files
        if not (isinstance(record, Node) and record.is_decision):
            self.graph[record.key] = record = replace(record, path=GRAPH)
            return record
        if record.private:
            raise RefusedError(f"{record.id} has a file, so it can't be private. Delete it and record it again.")
        path, files = self.project.files.prepare(record)
        self.files |= files
        return replace(record, path=path)

    def _with_id(self, record: E) -> E:
        lacks_one = isinstance(record, Node) and not record.id
        return replace(record, id=self._handles.take(handles.prefix_for(cast("Node", record)))) if lacks_one else record

    def _completed(self, node: Node) -> Node:
        earlier = self._staged.get(node.key) or self._stored(node.key)
        if not isinstance(earlier, Node):
            self._number = max(self._number + 1, self.wanted_numbers.get(node.key, 0))
        self._handles.note(node.id)
        written = replace(node, checks=tuple(check for check in node.checks if not check.derived))
        return replace(
            written,
            number=earlier.number if isinstance(earlier, Node) else self._number,
            checks=written.checks + (derive(written) if node.is_decision else ()),
        )

    def write_files(self) -> None:
        """Afterwards, `files` has graph.json too."""
        if self.project.files and (self.files or self.graph):
            self.files |= self.project.files.prepare_graph(self.graph) if self.graph else {}
            self.project.files.apply(self.files)


def _edited(shared: E, seen: E, record: E, *, file: E) -> E:
    """The shared record after an edit from `seen` to `record`. `file` is what its file now says, if it has one.

    Edits that were waiting to reach the file go on waiting, until the default branch has them.
    """
    filed = edits.as_filed(shared)
    edited = replace(edits.carried(seen, record, edits.carried(filed, shared, seen)), updated_at=record.updated_at)
    edited = replace(
        edited,
        **{name: getattr(shared, name) for name in ("followed", "overruled", "unmerged") if hasattr(shared, name)},
    )
    return edits.with_file(edited, edits.carried(shared, filed, file)) if file.path else edited
