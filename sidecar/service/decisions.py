"""Adding, changing and removing decisions."""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from sidecar.indexes import similar, vectors
from sidecar.model.errors import InvalidError, NotFoundError, RefusedError
from sidecar.model.query import Query
from sidecar.model.records import Caller, Node
from sidecar.model.results import Added
from sidecar.service.arguments import DecisionFields
from sidecar.service.drafts import with_fields
from sidecar.workspace import helpers
from sidecar.workspace.change import Change
from sidecar.workspace.project import Project
from sidecar.workspace.record_limits import within_limits
from sidecar.workspace.retries import call_digest, retried
from sidecar.workspace.snapshot import Snapshot
from sidecar.workspace.writing import new_change_id, writing


def add(project: Project, caller: Caller, fields: DecisionFields, *, force: bool, globally: bool = False) -> Added:
    """Record a decision. Without `force`, one that resembles a decision in force is held back."""
    if not fields.decision:
        raise InvalidError("Say what was decided: the decision can't be empty.")
    snapshot = project.snapshot()
    draft = with_fields(snapshot, blank(caller, fields.kind), fields)
    target = project.sidecar.global_project if globally else project
    if target.is_global and not all(old.is_global for old in snapshot.by_keys(draft.supersedes).values()):
        raise RefusedError("A global decision can supersede only global ones.")
    snapshot, call = snapshot if target is project else target.snapshot(), call_digest(caller, draft)
    if earlier := retried(target, call):
        return Added(earlier, retry=True)

    embedded = vectors.for_nodes(snapshot, [draft])
    neighbours = similar.around(snapshot, draft, embedded)
    if neighbours.similar and not force:
        earlier = retried(target.snapshot().project, call)  # the same call may have been running beside this one
        return Added(earlier, retry=True) if earlier else Added(None, neighbours)
    with writing(target, caller) as change:
        if earlier := retried(change.project, call):
            return Added(earlier, retry=True)
        node = change.create(draft, call=call)
        change.add_vectors(embedded)
    return Added(node, neighbours)


def blank(caller: Caller, kind: str | None = None) -> Node:
    """A decision with nothing said yet. A dead end starts out of force."""
    source = "agent" if caller.via == "mcp" else "user"
    status = "abandoned" if kind == "abandoned" else "active"
    return Node(change_id=new_change_id(), title="", source=source, status=status)


def revise(project: Project, caller: Caller, reference: str, edit: Callable[[Node], Node]) -> Node:
    return revise_from(project.snapshot(), caller, reference, edit)


def revise_from(snapshot: Snapshot, caller: Caller, reference: str, edit: Callable[[Node], Node]) -> Node:
    """Change one node. `edit` is applied again under the lock, so that another writer's edit is not undone."""
    project, seen = snapshot.project, snapshot.get(reference)
    owner = project.owner_of(seen)
    preview = edit(seen)
    within_limits(preview)
    embedded = vectors.for_nodes(snapshot if owner is project else owner.snapshot(), [preview])
    with writing(owner, caller) as change:
        shown = change.snapshot.get(seen.change_id)
        old = replace(shown, checks=written.checks) if isinstance(written := change.current(shown.key), Node) else shown
        new = edit(old)
        if new == old:
            return shown
        _refuse_circular_lineage(change.snapshot, new)
        if new.in_force and (successors := change.snapshot.replacements(old)):
            names = ", ".join(node.id for node in successors)
            raise RefusedError(f"{names} supersedes {old.id}. Delete or deprecate that, and {old.id} is back in force.")
        status_only = replace(new, status=old.status) == old
        action = {"active": "activated", "deprecated": "deprecated"}.get(new.status if status_only else "", "updated")
        new = change.update(new, action)
        if new.private != old.private:
            _pass_on_privacy(change, new)
        change.add_vectors(embedded)
    return new


def _pass_on_privacy(change: Change, decision: Node) -> None:
    """A goal or option that was stored repeats its decision's words, so it is as private as they are."""
    nodes = {node.key: node for node in change.snapshot.each()} | {decision.key: decision}
    for implied in helpers.implied_by([decision], nodes):
        stored = change.current(implied.key)
        if isinstance(stored, Node) and not (stored.path or stored.deleted_at):
            change.update(replace(stored, private=decision.private))


def _refuse_circular_lineage(snapshot: Snapshot, node: Node) -> None:
    seen: set[str] = set()
    keys = set(node.supersedes)
    while keys:
        if node.change_id in keys:
            raise RefusedError(f"{node.id} can't supersede itself, or a decision that supersedes it.")
        seen |= keys
        keys = {key for old in snapshot.by_keys(keys).values() for key in old.supersedes} - seen


def update(
    project: Project,
    caller: Caller,
    reference: str,
    fields: DecisionFields,
    *,
    confirm_checks: bool = False,
    extending: Collection[str] = (),
) -> Node:
    """Set the fields given. A list replaces the old one, unless its name is in `extending`."""
    if not confirm_checks and not fields.given:
        raise InvalidError("Give at least one field to change, such as decision, rationale, constraints or status.")

    snapshot = project.snapshot()

    def edit(node: Node) -> Node:
        old = confirmed(node) if confirm_checks else node
        new = with_fields(snapshot, old, fields)
        return replace(new, **{n: tuple(dict.fromkeys(getattr(old, n) + getattr(new, n))) for n in extending})

    return revise_from(snapshot, caller, reference, edit)


def confirmed(node: Node, matches: Collection[str] = ()) -> Node:
    """A node with its derived checks (all, or those with these matches) made into written ones that block."""
    chosen = [check for check in node.checks if check.derived and (not matches or check.match in matches)]
    if not chosen:
        raise RefusedError(f"{node.id} has no such derived check to confirm. `decide checks` lists them.")
    checks = (replace(c, derived=False, severity="warning") if c in chosen else c for c in node.checks)
    return replace(node, checks=tuple(checks))


def set_status(project: Project, caller: Caller, reference: str, status: str) -> Node:
    return update(project, caller, reference, DecisionFields.parse({"status": status}))


def delete(project: Project, caller: Caller, reference: str) -> Node:
    """Remove a node. It stays in history, from where `restore` brings it back with its edges."""
    seen = project.snapshot().get(reference)
    with writing(project.owner_of(seen), caller) as change:
        return remove(change, [change.snapshot.get(seen.change_id)])[0]


def remove(change: Change, nodes: list[Node]) -> list[Node]:
    """Delete some nodes. What one replaced comes back, unless it has a successor of its own to take over."""
    snapshot, gone = change.snapshot, {node.key for node in nodes}
    for node in nodes:
        heirs = [new for new in snapshot.replacements(node) if new.key not in gone and not new.is_adr]
        for heir in filter(None, (change.current(new.key) for new in heirs if node.supersedes)):
            assert isinstance(heir, Node)
            change.update(replace(heir, supersedes=tuple(dict.fromkeys((*heir.supersedes, *node.supersedes)))))
        for old in snapshot.by_keys(node.supersedes if node.in_force else ()).values():
            if old.key not in gone and gone >= {new.key for new in snapshot.successors(old)}:
                _unmark(change, old)
    return [replace(change.delete(node), id=node.id) for node in nodes]


def _unmark(change: Change, old: Node) -> None:
    """Format 1 stored `superseded` on the node that was replaced. It gets back the status that it had before."""
    written = change.current(old.key)
    if isinstance(written, Node) and written.status == "superseded" and not written.is_adr:
        past = (one.record for one in change.snapshot.stored.history(key=old.key) if not one.lost)
        statuses = (one.status for one in past if isinstance(one, Node) and one.status != "superseded")
        change.update(replace(old, status=next(statuses, "active")), "restored")


def in_scope(snapshot: Snapshot, scope: str) -> list[Node]:
    """The project's own decisions in a scope."""
    nodes = snapshot.nodes(Query(node_type="decision", scope=scope.strip())) if scope.strip() else []
    if own := snapshot.project.own(nodes):
        return own
    raise NotFoundError(f"No decision has the scope {scope!r}.")


def delete_scope(project: Project, caller: Caller, scope: str) -> list[Node]:
    with writing(project, caller) as change:
        return remove(change, in_scope(change.snapshot, scope))
