"""Moving a clone that belongs in another workspace, with what was recorded in it."""

from collections.abc import Iterator

from msgspec.structs import replace

from sidecar.disk.home import digest
from sidecar.model.origins import normalise_origin
from sidecar.model.records import Entity, Node, Revision
from sidecar.repo.checkout import Checkout
from sidecar.store.log import Log
from sidecar.workspace.registry import Registry


def misplaced(registry: Registry, checkout: Checkout) -> Iterator[tuple[Checkout, str, str]]:
    """The clones of a checkout's workspace that now belong in another, each with both names.

    A workspace stays with its first clone. A copy, or a clone of the same template, leaves once its origin differs
    from that one's, and comes back if the two agree again, as they do after a repository is renamed.
    """
    if not (own := registry.by_id(checkout)):
        return
    members = [member for member in registry.members() if member.workspace == own.workspace]
    if members == [own] and own.path == str(checkout.root) and not own.left:  # as nearly every request finds
        return
    clones = {member: one for member in members if (one := registry.checkout_of(member))}
    if own in clones and registry.is_copy(checkout, own):
        clones[replace(own, id="", joined=False)] = checkout
    for member, clone in list(clones.items())[0 if own.left else 1 :]:
        if member.left and _origin(registry, clone, member.left) == _first_origin(registry, member.left):
            yield clone, own.workspace, member.left
        elif not member.joined and _has_parted(registry, clone, own.workspace):
            yield clone, own.workspace, registry.match(clone, apart_from=own.workspace)


def _has_parted(registry: Registry, clone: Checkout, workspace: str) -> bool:
    """One that shares no commit with the first clone can only have been joined on purpose."""
    roots = [set(registry.identity(one).roots) for one in (clone, registry.root_of(workspace) or clone)]
    is_related = not (all(roots) and roots[0].isdisjoint(roots[1]))
    return is_related and _origin(registry, clone, workspace) not in ("", _first_origin(registry, workspace))


def _first_origin(registry: Registry, workspace: str) -> str | None:
    return _origin(registry, first, workspace) if (first := registry.root_of(workspace)) else None


def _origin(registry: Registry, clone: Checkout, workspace: str) -> str:
    """A clone of one of a workspace's own clones has that one's origin."""
    origin = registry.identity(clone).origin
    sources = (one for one in registry.checkouts(workspace) if normalise_origin(str(one.root)) == origin)
    return registry.identity(source).origin if (source := next(sources, None)) else origin


def move_clone(registry: Registry, clone: Checkout, old: Log, new: Log, old_name: str, new_name: str) -> None:
    """Each record is in the new log before it leaves the old, so a crash loses none."""
    with old.writing():
        if (clone, old_name, new_name) not in misplaced(registry, clone):  # another process came first
            return
        past = [revision for _, revision in old.stored.revisions_after(0)]
        first = {revision.record.key: revision.caller.clone for revision in reversed(past)}
        keys = {key for key, made_in in first.items() if made_in == digest(clone.common_dir)}
        with new.writing():
            numbers = {
                key: new.stored.highest_number() + n
                for n, key in enumerate(dict.fromkeys(r.record.key for r in past if r.record.key in keys), 1)
            }
            numbers |= new.stored.numbers(keys)
            moving = [one for one in past if one.record.key in keys]
            new.append([replace(one, record=_numbered(one.record, numbers[one.record.key])) for one in moving])
        registry.claim(clone, new_name, left=old_name)
        if keys:
            old.rewrite(lambda entries: (e for e in entries if not (isinstance(e, Revision) and e.record.key in keys)))


def _numbered(record: Entity, number: int) -> Entity:
    return replace(record, number=number) if isinstance(record, Node) else record
