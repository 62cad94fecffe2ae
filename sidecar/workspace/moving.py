"""Moving a clone to another workspace, with what was recorded in it."""

from msgspec.structs import replace

from sidecar.disk.home import digest
from sidecar.model.records import Entity, Node, Revision
from sidecar.repo.checkout import Checkout
from sidecar.store.log import Log
from sidecar.workspace.registry import Registry


def move_clone(registry: Registry, clone: Checkout, old: Log, new: Log, old_name: str, new_name: str) -> None:
    """Each record is in the new log before it leaves the old, so a crash loses none."""
    with old.writing():
        if (clone, old_name, new_name) not in registry.misplaced(clone):  # another process came first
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
